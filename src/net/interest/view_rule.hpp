#pragma once

#include <keepsake/interest.hpp>

#include <cstdint>
#include <set>

namespace keepsake::detail {

/// Entities that the game has named.
struct Roll {
    std::set<entt::entity> handles;
    /// Rises with each change.
    std::uint64_t version = 1;

    /// False if that changes nothing.
    bool set(entt::entity handle, bool is_in) {
        const bool changes = is_in ? handles.insert(handle).second : handles.erase(handle) != 0;
        version += changes ? 1 : 0;
        return changes;
    }
};

/// What a ClientView holds: one of a predicate, a roll and a grid.
struct ViewRule {
    std::function<bool(Entity)> predicate = {};
    std::shared_ptr<const Roll> roll = {};
    std::shared_ptr<const GridRule> grid = {};
    entt::entity centre = entt::null;
    double radius = 0;

    /// Null for the view of everything.
    [[nodiscard]] static const ViewRule* of(const ClientView& view) noexcept { return view.rule_.get(); }
    /// Whether hierarchies and instances come whole, and with them what is owned or shown to all.
    [[nodiscard]] static bool is_by_group(const ClientView& view) noexcept {
        return view.rule_ && !view.rule_->predicate;
    }
};

/// The topmost place on the way up from the entity.
[[nodiscard]] std::optional<Point> place_above(const GridRule& grid, Entity entity);
[[nodiscard]] bool is_finite(const Point& point) noexcept;

[[nodiscard]] inline double squared_distance(const Point& from, const Point& to) noexcept {
    const Point way{to.x - from.x, to.y - from.y, to.z - from.z};
    return way.x * way.x + way.y * way.y + way.z * way.z;
}

} // namespace keepsake::detail
