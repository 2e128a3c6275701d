#include "condition.hpp"

#include <keepsake/format.hpp>

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>

namespace cli {
namespace {

struct Comparison {
    std::string_view sign;
    bool (*holds)(std::partial_ordering);
};

/// Each comes before any that it starts with.
constexpr std::array<Comparison, 7> comparisons{{
    {"==", [](std::partial_ordering order) { return std::is_eq(order); }},
    {"!=", [](std::partial_ordering order) { return !std::is_eq(order); }},
    {"<=", [](std::partial_ordering order) { return std::is_lteq(order); }},
    {">=", [](std::partial_ordering order) { return std::is_gteq(order); }},
    {"=", [](std::partial_ordering order) { return std::is_eq(order); }},
    {"<", [](std::partial_ordering order) { return std::is_lt(order); }},
    {">", [](std::partial_ordering order) { return std::is_gt(order); }},
}};

template <class T>
std::optional<std::partial_ordering> order_as(const ks::Value& left, const ks::Value& right) {
    const ks::Result<T> one = left.as<T>();
    const ks::Result<T> other = right.as<T>();
    return one && other ? std::optional<std::partial_ordering>{*one <=> *other} : std::nullopt;
}

/// Numbers, texts and dates have an order among their own kind. Integers are compared exactly.
std::partial_ordering order_of(const ks::Value& left, const ks::Value& right) {
    if (left == right) {
        return std::partial_ordering::equivalent;
    }
    for (const auto order : {order_as<std::int64_t>, order_as<std::uint64_t>, order_as<double>, order_as<std::string>,
                             order_as<ks::Date>}) {
        if (const std::optional<std::partial_ordering> found = order(left, right); found && !std::is_eq(*found)) {
            return *found;
        }
    }
    return std::partial_ordering::unordered;
}

std::string_view without_spaces(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// The first sign that is not inside a quoted name.
std::size_t find_sign(std::string_view text) {
    bool is_quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (!is_quoted && std::string_view{"=!<>"}.find(text[at]) != std::string_view::npos) {
            return at;
        }
        is_quoted = is_quoted != (text[at] == '"');
        at += is_quoted && text[at] == '\\' ? 1U : 0U;
    }
    return text.size();
}

} // namespace

ks::Result<ks::FieldTest> parse_condition(std::string_view text) {
    const std::size_t at = find_sign(text);
    ks::FieldTest test{std::string{without_spaces(text.substr(0, at))}};
    if (at == text.size()) {
        return test;
    }
    const std::string place = "--where " + std::string{text};
    const auto comparison = std::ranges::find_if(
        comparisons, [&](const Comparison& each) { return text.substr(at).starts_with(each.sign); });
    if (comparison == comparisons.end()) {
        return ks::Error{ks::ErrorCode::invalid_argument, place + ": expected one of == != < <= > >="};
    }
    ks::Result<ks::Value> value =
        ks::from_json(text.substr(at + comparison->sign.size()), {.source = "value", .strict = true});
    if (!value) {
        return ks::Error{ks::ErrorCode::invalid_argument,
                         place + ": " + value.error().message + "; the value is JSON, so text needs double quotes"};
    }
    test.accepts = [holds = comparison->holds, wanted = std::move(*value)](const ks::Value& found) {
        return holds(order_of(found, wanted));
    };
    return test;
}

} // namespace cli
