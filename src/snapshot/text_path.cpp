#include "snapshot/text_path.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"

#include <charconv>

namespace keepsake::detail {
namespace {

Error no_path(std::string_view text, std::string_view why) {
    return {ErrorCode::invalid_argument, concat(quote(text), " is no path: ", why)};
}

/// Takes a name in quotes, or else one that ends at any of `ends`. Nothing if there is none.
std::optional<std::string> take_path_name(std::string_view& text, std::string_view ends) {
    std::string name;
    if (!text.starts_with('"')) {
        name = text.substr(0, text.find_first_of(ends));
        text.remove_prefix(name.size());
        return name.empty() ? std::nullopt : std::optional{name};
    }
    for (std::size_t at = 1; at < text.size(); ++at) {
        if (text[at] == '"') {
            text.remove_prefix(at + 1);
            return name;
        }
        at += text[at] == '\\' && at + 1 < text.size() ? 1U : 0U;
        name += text[at];
    }
    return std::nullopt;
}

template <class T>
std::optional<T> whole_number_in(std::string_view digits) {
    T number = 0;
    const char* end = digits.data() + digits.size();
    const auto [stop, problem] = std::from_chars(std::to_address(digits.begin()), end, number);
    return problem == std::errc{} && stop == end ? std::optional{number} : std::nullopt;
}

Value* follow_step(Value& value, const PathStep& step) {
    const auto* index = std::get_if<std::size_t>(&step);
    if (auto* map = value.get_if<Value::Map>()) {
        const Value key = index != nullptr ? Value{*index} : Value{*std::get_if<std::string>(&step)};
        const auto found = std::ranges::find(map->entries, key, &std::pair<Value, Value>::first);
        return found != map->entries.end() ? &found->second : nullptr;
    }
    auto* set = value.get_if<Value::Set>();
    Value::Array* elements = set != nullptr ? &set->elements : value.get_if<Value::Array>();
    return index != nullptr && elements != nullptr && *index < elements->size() ? &(*elements)[*index] : nullptr;
}

} // namespace

Result<Path> parse_steps(std::string_view text) {
    Path steps;
    for (std::string_view rest = text; steps.empty() || !rest.empty();) {
        if (!steps.empty() && rest.starts_with('[')) {
            const std::size_t close = rest.find(']');
            const std::optional<std::size_t> index = whole_number_in<std::size_t>(rest.substr(1, close - 1));
            if (!index || close == std::string_view::npos) {
                return no_path(text, "expected an index such as [0]");
            }
            steps.emplace_back(*index);
            rest.remove_prefix(close + 1);
            continue;
        }
        if (!steps.empty() && !rest.starts_with('.')) {
            return no_path(text, concat("expected '.' or '[' before ", quote(rest)));
        }
        rest.remove_prefix(steps.empty() ? 0 : 1);
        std::optional<std::string> key = take_path_name(rest, ".[");
        if (!key) {
            return no_path(text, "a name is missing, or its closing quote");
        }
        steps.emplace_back(std::move(*key));
    }
    return steps;
}

Result<TextPath> parse_text_path(std::string_view text) {
    std::string_view rest = text;
    std::optional<std::string> name = take_path_name(rest, "/");
    if (!name || !rest.starts_with('/') || rest.size() == 1) {
        return no_path(text, "expected one like Hero/Health.current, #7/Health or data/weather");
    }
    TextPath path{.name = std::move(*name)};
    if (text.starts_with("data/")) {
        path.owner = TextPath::Owner::scene_data;
    } else if (text.starts_with('#')) {
        const std::optional<std::uint64_t> id = whole_number_in<std::uint64_t>(std::string_view{path.name}.substr(1));
        if (!id) {
            return no_path(text, "expected an id after #; put a name that starts with # in double quotes");
        }
        path.owner = TextPath::Owner::numbered_entity;
        path.id = Id{*id};
    }
    Result<Path> steps = parse_steps(rest.substr(1));
    if (!steps) {
        return steps.error();
    }
    path.steps = std::move(*steps);
    return path;
}

Reached follow_steps(Value& value, std::span<const PathStep> steps) {
    Reached reached{&value, steps};
    while (!reached.rest.empty()) {
        const auto [key, count] =
            longest_name(reached.rest, [&](const std::string& name) { return reached.value->contains(name); });
        Value* next = count != 0 ? reached.value->find(key) : follow_step(*reached.value, reached.rest.front());
        if (next == nullptr) {
            break;
        }
        reached = {next, reached.rest.subspan(std::max<std::size_t>(count, 1))};
    }
    return reached;
}

Error dead_end(const Reached& reached) {
    const Value& value = *reached.value;
    const auto* key = std::get_if<std::string>(&reached.rest.front());
    const auto* object = value.get_if<Value::Object>();
    if (key != nullptr && object != nullptr) {
        const auto key_of = [](const Value::Object::Member& member) -> const std::string& { return member.first; };
        return {ErrorCode::not_found, concat("there is no key ", quote(*key), suggestion(*key, *object, key_of))};
    }
    const std::string step = key != nullptr
                                 ? concat("key ", quote(*key))
                                 : concat("element [", *std::get_if<std::size_t>(&reached.rest.front()), "]");
    return {ErrorCode::not_found,
            concat("there is no ", step, " in ", describe(value), value.empty() ? "" : concat(" of ", value.size()))};
}

} // namespace keepsake::detail
