#include "position.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

namespace editor {
namespace {

/// Lower case, without `_`, a namespace, or the likes of `Local`, `2D` and `Component` around it.
std::string bare_name(std::string_view name) {
    std::string bare;
    for (const char c : name.substr(name.find_last_of(":.") + 1)) {
        if (c != '_') {
            bare += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
        }
    }
    for (const std::string_view end : {"component", "2d", "3d"}) {
        bare.resize(bare.size() - (bare.ends_with(end) ? end.size() : 0));
    }
    return bare.starts_with("local") ? bare.substr(5) : bare;
}

bool names_a_position(std::string_view name) {
    constexpr std::array<std::string_view, 5> names{"position", "pos", "translation", "location", "transform"};
    return std::ranges::find(names, bare_name(name)) != names.end();
}

/// 0 is x, 1 is y and 2 is z.
template <class Value>
Value* axis_of(Value& point, std::size_t axis) {
    if (auto* array = point.template get_if<ks::Value::Array>()) {
        return axis < array->size() && array->size() <= 4 ? &(*array)[axis] : nullptr;
    }
    Value* lower = point.find(std::string_view{"xyz"}.substr(axis, 1));
    return lower != nullptr ? lower : point.find(std::string_view{"XYZ"}.substr(axis, 1));
}

std::optional<double> number_at(const ks::Value& point, std::size_t axis) {
    // Far enough below the largest double that sums and differences stay finite.
    constexpr double farthest = 1e15;
    const ks::Value* value = axis_of(point, axis);
    const double number = value != nullptr && value->kind() == ks::Value::Kind::number
                              ? value->as<double>().value_or(HUGE_VAL)
                              : HUGE_VAL;
    return std::abs(number) < farthest ? std::optional{number} : std::nullopt;
}

} // namespace

std::optional<Point> as_point(const ks::Value& value) {
    const std::optional<double> x = number_at(value, 0);
    const std::optional<double> y = x ? number_at(value, 1) : x;
    return y ? std::optional{Point{*x, *y}} : std::nullopt;
}

std::optional<Position> find_position(std::string_view type, const ks::Value& fields) {
    const auto* members = fields.get_if<ks::Value::Object>();
    if (members == nullptr) {
        return std::nullopt;
    }
    if (const std::optional<Point> point = as_point(fields); point && names_a_position(type)) {
        return Position{std::string{type}, {}, *point, axis_of(fields, 2) != nullptr};
    }
    for (const auto& [key, value] : *members) {
        const std::optional<Point> point = as_point(value);
        if (point && (names_a_position(key) || (members->size() == 1 && key == "value" && names_a_position(type)))) {
            return Position{std::string{type}, key, *point, axis_of(value, 2) != nullptr};
        }
    }
    return std::nullopt;
}

ks::Result<void> write_position(ks::detail::InspectorHost& host, ks::Entity entity, const Position& position,
                                Point to) {
    ks::Result<ks::Value> fields = host.read(entity, position.type);
    if (!fields) {
        return fields.error();
    }
    ks::Value* point = position.field.empty() ? &*fields : fields->find(position.field);
    const std::optional<Point> from = point != nullptr ? as_point(*point) : std::nullopt;
    if (!from) {
        return ks::Error{ks::ErrorCode::not_found, position.type + " no longer has a position"};
    }
    const auto set = [&](std::size_t axis, double before, double after) {
        if (before != after) {
            const bool is_whole = after == std::trunc(after) && std::abs(after) < 1e18;
            *axis_of(*point, axis) = is_whole ? ks::Value{static_cast<std::int64_t>(after)} : ks::Value{after};
        }
    };
    set(0, from->x, to.x);
    set(1, from->y, to.y);
    const ks::Result<ks::EditReport> written = host.write(entity, position.type, *fields, {});
    return written ? ks::Result<void>{} : written.error();
}

std::optional<bool> takes_fractions(const ks::SchemaFile& schema, const Position& position) {
    const ks::Value& types = schema.content()["types"];
    const ks::Value component{position.type};
    const ks::Value& point =
        position.field.empty() ? component : types[position.type]["fields"][position.field]["type"];
    const ks::Value* number = &point["array"];
    if (const auto* name = point.get_if<std::string>()) {
        const ks::Value* x = axis_of(types[*name]["fields"], 0);
        number = x != nullptr ? &(*x)["type"] : number;
    }
    const auto* kind = number->get_if<std::string>();
    return kind != nullptr ? std::optional{*kind == "float" || *kind == "double"} : std::nullopt;
}

} // namespace editor
