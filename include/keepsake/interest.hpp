#pragma once

/// @file
/// What each client of a ReplicationServer sees. For a guide, see docs/multiplayer.md.

#include <keepsake/entity.hpp>
#include <keepsake/fwd.hpp>

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace keepsake {

/// A place in the game's own units. A flat world leaves `z` out.
struct Point {
    /// The origin.
    constexpr Point() noexcept = default;
    /// From numbers of any type.
    template <class X, class Y, class Z = double>
    constexpr Point(X at_x, Y at_y, Z at_z = {}) noexcept
        : x{static_cast<double>(at_x)}, y{static_cast<double>(at_y)}, z{static_cast<double>(at_z)} {}

    double x = 0; ///< Along the first axis.
    double y = 0; ///< Along the second.
    double z = 0; ///< Along the third.
};

/// How an InterestGrid divides the world, and how its views end.
struct InterestGridOptions {
    /// The side of a cell, which changes only the speed. A third to a half of the views' radius is best.
    double cell = 64;
    /// An entity enters a view within the radius, and leaves it this much further out. Unless set, a twentieth of the
    /// radius.
    std::optional<double> margin = {};
};

namespace detail {

struct Roll;
struct ViewRule;

/// Reaches the points of one pool.
struct PointReader {
    /// Brings `points` up to date, in the pool's order, and lists the places that changed. Null if there is no pool.
    std::function<const entt::sparse_set*(const entt::registry&, std::vector<Point>& points,
                                          std::vector<std::size_t>& changed)>
        all;
    std::function<std::optional<Point>(const entt::registry&, entt::entity)> one;
};

struct GridRule {
    const Scene* scene = nullptr;
    PointReader read;
    InterestGridOptions options;
};

template <class Result, class Component>
std::remove_cvref_t<Component> argument_of(const std::function<Result(Component)>& function);

template <class Component, class Locate>
PointReader make_point_reader(Locate locate) {
    const auto all = [locate](const entt::registry& registry, std::vector<Point>& points,
                              std::vector<std::size_t>& changed) -> const entt::sparse_set* {
        const auto* pool = registry.storage<Component>();
        points.resize(pool != nullptr ? pool->size() : 0);
        for (std::size_t i = 0, count = points.size(); i < count; ++i) {
            if constexpr (entt::component_traits<Component>::in_place_delete) {
                if (pool->data()[i] == entt::tombstone) {
                    continue;
                }
            }
            const Point now = locate(pool->rbegin()[static_cast<std::ptrdiff_t>(i)]);
            if (Point& known = points[i]; now.x != known.x || now.y != known.y || now.z != known.z) {
                known = now;
                changed.push_back(i);
            }
        }
        return pool;
    };
    const auto one = [locate](const entt::registry& registry, entt::entity entity) {
        const auto* component = registry.try_get<Component>(entity);
        return component != nullptr ? std::optional<Point>{locate(*component)} : std::nullopt;
    };
    return {all, one};
}

} // namespace detail

/// Says where entities are, for ClientView::around. Make one, and give it to all such views: they share its cells.
/// Copies are the same grid, and a view keeps its grid alive.
class InterestGrid {
public:
    /// `locate(const Component&)` gives a Point. The server calls it for each such component at each tick, so the game
    /// marks nothing. It aborts unless the cell is above 0, and the margin at least 0.
    template <class Locate>
    InterestGrid(const Scene& scene, Locate locate, const InterestGridOptions& options = {})
        : InterestGrid{{&scene, detail::make_point_reader<decltype(detail::argument_of(std::function{locate}))>(locate),
                        options}} {}

private:
    friend class ClientView;
    explicit InterestGrid(detail::GridRule rule);

    std::shared_ptr<const detail::GridRule> rule_;
};

/// Entities that the game picks, for ClientView::of. Copies are the same set, so a view follows its changes.
class EntitySet {
public:
    EntitySet();
    /// With these in it.
    EntitySet(std::initializer_list<Entity> entities);
    /// The same from a list.
    explicit EntitySet(std::span<const Entity> entities);

    /// False if it was there already.
    bool insert(Entity entity);
    /// False if it was not there. An entity that is destroyed stays in the set until it is erased.
    bool erase(Entity entity);
    /// Takes all out.
    void clear();
    /// Whether that very entity is in it.
    [[nodiscard]] bool contains(Entity entity) const;
    /// How many are.
    [[nodiscard]] std::size_t size() const noexcept;

private:
    friend class ClientView;

    std::shared_ptr<detail::Roll> roll_;
};

/// Which entities a client sees. Clients that have copies of one view share the work for it, and mostly the bytes.
class ClientView {
public:
    /// All that are not Transient.
    ClientView() noexcept = default;
    /// Those for which this is true, asked anew at each interval. It must not change the scene.
    explicit ClientView(std::function<bool(Entity)> sees);

    /// The hierarchies and instances within `radius` of an entity, what the client owns, and what is shown to all.
    /// While the entity is dead or has no place, the view stays where it was. It aborts on a negative radius.
    [[nodiscard]] static ClientView around(const InterestGrid& grid, Entity centre, double radius);
    /// The hierarchies and instances of these entities, what the client owns, and what is shown to all.
    [[nodiscard]] static ClientView of(const EntitySet& entities);

    /// Asks the view's own rule, which knows of no margin and no owner. For what a client has been sent, see
    /// ReplicationServer::sees.
    [[nodiscard]] bool sees(Entity entity) const;

    friend bool operator==(const ClientView&, const ClientView&) noexcept = default;

private:
    friend struct detail::ViewRule;

    std::shared_ptr<const detail::ViewRule> rule_;
};

} // namespace keepsake
