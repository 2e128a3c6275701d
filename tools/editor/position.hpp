#pragma once

#include <keepsake/detail/inspector_host.hpp>
#include <keepsake/entity.hpp>
#include <keepsake/schema_file.hpp>
#include <keepsake/value.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace ks = keepsake;

namespace editor {

struct Point {
    double x = 0;
    double y = 0;

    friend Point operator+(Point left, Point right) { return {left.x + right.x, left.y + right.y}; }
    friend Point operator-(Point left, Point right) { return {left.x - right.x, left.y - right.y}; }
    friend bool operator==(Point, Point) = default;
};

/// Where an entity is, perhaps from its parent, and where in its components that is said.
struct Position {
    std::string type;
    /// Empty if x and y are the component's own fields.
    std::string field;
    Point point;
    bool has_z = false;
};

/// `{"x": 1, "y": 2}` or `[1, 2]`, perhaps with more. Both are finite.
std::optional<Point> as_point(const ks::Value& value);

/// The position in a component, if it has one under a usual name.
std::optional<Position> find_position(std::string_view type, const ks::Value& fields);

/// Changes x and y, and nothing else.
ks::Result<void> write_position(ks::detail::InspectorHost& host, ks::Entity entity, const Position& position, Point to);

/// Whether x is a float or a double; nothing if the schema does not say.
std::optional<bool> takes_fractions(const ks::SchemaFile& schema, const Position& position);

} // namespace editor
