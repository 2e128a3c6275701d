#include "format/document/marks.hpp"

#include "base/date_tools.hpp"
#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "format/json/base64.hpp"
#include "snapshot/references.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace keepsake::detail {
namespace {

constexpr std::array<std::string_view, 3> delta_keys{"entityChanges", "componentChanges", "sceneDataChanges"};

/// Turns the numbers of pending references into the ids that the document gave.
class IdResolver final : public ReferenceMapper {
public:
    IdResolver(const PendingReferences& pending, Problems& problems)
        : ReferenceMapper{[&pending](Id number) { return pending[static_cast<std::size_t>(number)].id; }, problems},
          pending_{pending} {}

private:
    [[nodiscard]] std::string name_target(Id number) const override {
        return concat("the guid ", pending_[static_cast<std::size_t>(number)].guid.to_string());
    }

    const PendingReferences& pending_;
};

constexpr std::size_t all_levels = SIZE_MAX;

Result<Unmarked> leaf(Value value) {
    return Unmarked{std::move(value), all_levels};
}

Result<Unmarked> reference(const Value& object, PendingReferences& pending) {
    const Value& target = object["__entityRef"];
    const Value& id = target["id"];
    const Value& guid = target["guid"];
    if (object.size() != 1 || (id.is_null() && guid.is_null() && !target.is_null())) {
        return Error{ErrorCode::malformed, R"(a reference must be {"__entityRef": {"id": ..., "guid": ...}}, or null)"};
    }
    if (target.is_null()) {
        return leaf({});
    }
    const Result<std::uint64_t> number = id.is_null() ? static_cast<std::uint64_t>(no_id) : id.as<std::uint64_t>();
    const Result<std::string> text = guid.is_null() ? "" : guid.as<std::string>();
    if (!number || !text) {
        return number ? text.error() : number.error();
    }
    return leaf(defer(pending, {Id{*number}, text->empty() ? Guid{} : Guid::from_text(*text)}));
}

Result<Unmarked> number(Value content) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (content == "NaN") {
        return leaf(std::numeric_limits<double>::quiet_NaN());
    }
    if (content == "Infinity" || content == "-Infinity") {
        return leaf(content == "Infinity" ? infinity : -infinity);
    }
    return content.kind() == Value::Kind::number ? leaf(std::move(content))
                                                 : mismatch(R"("NaN", "Infinity" or "-Infinity")", content);
}

Result<Bytes> base64(const Value& content) {
    const auto* text = content.get_if<std::string>();
    std::optional<Bytes> bytes = text != nullptr ? from_base64(*text) : std::nullopt;
    return bytes ? Result<Bytes>{std::move(*bytes)} : mismatch("base64", content);
}

Result<Unmarked> bytes(Value content) { // NOLINT(performance-unnecessary-value-param): one signature for all marks
    Result<Bytes> decoded = base64(content);
    return decoded ? leaf(std::move(*decoded)) : decoded.error();
}

Result<Unmarked> extension(Value content) {
    const Result<std::int8_t> type = std::as_const(content)[0].as<std::int8_t>();
    Result<Bytes> data = base64(std::as_const(content)[1]);
    if (!type || *type == timestamp_extension || !data || content.size() != 2) {
        return mismatch("[type, base64]", content);
    }
    return leaf(Value::Extension{*type, std::move(*data)});
}

Result<Unmarked> date(Value content) {
    const auto* text = content.get_if<std::string>();
    if (text == nullptr) {
        return content.kind() == Value::Kind::date ? leaf(std::move(content)) : mismatch("a date as text", content);
    }
    const Result<ParsedDate> parsed = parse_date(*text);
    if (!parsed) {
        return parsed.error();
    }
    return Unmarked{parsed->date, all_levels,
                    parsed->zone_assumed ? std::optional{assumed_zone_warning(*text)} : std::nullopt};
}

Result<Unmarked> distinct(Value map_or_set, std::size_t levels) {
    if (const Value* key = repeated_key(map_or_set)) {
        return Error{ErrorCode::duplicate, concat("duplicate key ", describe(*key))};
    }
    return Unmarked{std::move(map_or_set), levels};
}

Result<Unmarked> set(Value content) {
    auto* elements = content.get_if<Value::Array>();
    if (elements == nullptr) {
        return mismatch("an array", content);
    }
    Value::Set result;
    result.elements = std::move(*elements);
    return distinct(std::move(result), 1);
}

Result<Unmarked> map(Value content) {
    auto* pairs = content.get_if<Value::Array>();
    if (pairs == nullptr) {
        return mismatch("an array of [key, value]", content);
    }
    Value::Map result;
    for (Value& pair : *pairs) {
        if (pair.kind() != Value::Kind::array || pair.size() != 2) {
            return mismatch("[key, value]", pair);
        }
        result.entries.emplace_back(std::move(pair[0]), std::move(pair[1]));
    }
    return distinct(std::move(result), pairs->empty() ? 1 : 2);
}

Result<Unmarked> object(Value content) {
    Result<Unmarked> pairs = map(std::move(content));
    if (!pairs) {
        return pairs;
    }
    Value::Object result;
    for (auto& [key, value] : pairs->value.get_if<Value::Map>()->entries) {
        const Result<std::string> text = key.as<std::string>();
        if (!text) {
            return text.error();
        }
        result[*text] = std::move(value);
    }
    return Unmarked{std::move(result), pairs->levels};
}

} // namespace

Result<Unmarked> unmark(Value marked, PendingReferences& pending) {
    if (marked.contains("__entityRef")) {
        return reference(marked, pending);
    }
    using NamedMark = std::pair<std::string_view, Result<Unmarked> (*)(Value)>;
    constexpr std::array<NamedMark, 7> marks{{{"Number", number},
                                              {"Bytes", bytes},
                                              {"Extension", extension},
                                              {"Date", date},
                                              {"Set", set},
                                              {"Map", map},
                                              {"Object", object}}};
    const auto mark = std::ranges::find(marks, marked["__type"].as<std::string>().value_or(""), &NamedMark::first);
    if (mark == marks.end()) {
        return Unmarked{std::move(marked)};
    }
    if (marked.size() != 2 || !marked.contains("value")) {
        return Error{ErrorCode::malformed,
                     concat("a ", mark->first, R"( must have the keys "__type" and "value", and no other)")};
    }
    return mark->second(marked.take("value"));
}

void resolve_by_id(Value& value, const PendingReferences& pending, Problems& problems) {
    IdResolver{pending, problems}.edit(value, {.offset = 0, .subject = "the document"});
}

bool spells_hierarchy(const Value& data) {
    const auto is_id = [](const Value& id) { return id.as<std::uint64_t>().has_value(); };
    const Value* parent = data.find("parentId");
    const auto* children = data["childIds"].get_if<Value::Array>();
    return data.size() == 2 && parent != nullptr && (parent->is_null() || is_id(*parent)) && children != nullptr &&
           std::ranges::all_of(*children, is_id);
}

Result<std::optional<Date>> timestamp_of(const Value& value) {
    if (value.is_null()) {
        return std::nullopt;
    }
    if (const auto* text = value.get_if<std::string>()) {
        const Result<Date> parsed = Date::parse(*text);
        return parsed ? Result<std::optional<Date>>{*parsed} : parsed.error();
    }
    if (const auto* time = value.get_if<Date>()) {
        return *time;
    }
    const Result<double> real = value.as<double>();
    const Result<std::int64_t> milliseconds = Value{std::floor(real.value_or(0))}.as<std::int64_t>();
    if (!real || !milliseconds) {
        return mismatch("milliseconds since 1970", value);
    }
    const auto [seconds, rest] = divide_down(value.as<std::int64_t>().value_or(*milliseconds), 1000);
    return Date{seconds, static_cast<std::uint32_t>(rest * 1'000'000)};
}

bool is_delta_key(std::string_view key) {
    return std::ranges::find(delta_keys, key) != delta_keys.end();
}

std::optional<FileKind> kind_of_document(const Value& keys) {
    if (keys.contains("entities")) {
        return FileKind::scene;
    }
    if (std::ranges::any_of(delta_keys, [&](std::string_view key) { return keys.contains(key); })) {
        return FileKind::delta;
    }
    return keys.contains("type") && keys.contains("data") ? std::optional{FileKind::plain_data} : std::nullopt;
}

Error wrong_document(FileKind expected, const Value& keys) {
    if (const std::optional<FileKind> kind = kind_of_document(keys)) {
        return wrong_kind(expected, *kind);
    }
    const std::string_view needed = expected == FileKind::scene   ? R"("entities")"
                                    : expected == FileKind::delta ? R"("entityChanges")"
                                                                  : R"("type" and "data")";
    if (!keys.is_null() && keys.kind() != Value::Kind::object) {
        return {ErrorCode::wrong_kind, concat("expected ", describe(expected), ", found ", describe(keys))};
    }
    std::string message = concat("expected ", describe(expected), ", found ",
                                 keys.empty() ? "an empty object," : "an object", " without ", needed);
    for_each_child(keys, [&](const Value&, const PathStepView& step) {
        if (const auto key = std::get<std::string_view>(step); is_near_miss(key, "entities")) {
            message += concat("; it has ", quote(key));
        }
    });
    return {ErrorCode::wrong_kind, message};
}

} // namespace keepsake::detail
