#include "net/interest/view_rule.hpp"

#include "prefab/placed_parts.hpp"
#include "prefab/prefab.hpp"

#include <keepsake/prefabs.hpp>

#include <cmath>

namespace keepsake {
namespace detail {
namespace {

/// The entity, and all that Groups would have above it.
std::vector<Entity> line_above(Entity entity) {
    std::vector<Entity> line;
    while (entity && std::ranges::find(line, entity) == line.end()) {
        line.push_back(entity);
        const Entity parent = entity.parent();
        entity = parent ? parent : entity.scene().entity(instance_root(entity.scene().registry(), entity.handle()));
    }
    return line;
}

bool is_group_near(const ViewRule& rule, const Point& centre, Entity leader) {
    for (std::vector<Entity> waiting{leader}; !waiting.empty();) {
        const Entity next = waiting.back();
        waiting.pop_back();
        if (const std::optional<Point> place = rule.grid->read.one(rule.grid->scene->registry(), next.handle());
            !place || !is_finite(*place)) {
            std::ranges::copy(next.children(), std::back_inserter(waiting));
            // The parts of an instance that have no parent go with its root.
            const entt::registry& registry = next.scene().registry();
            for (const entt::entity handle : prefab_of(next).empty() ? Handles{} : instance_entities(registry)) {
                const Entity part = next.scene().entity(handle);
                if (part != leader && instance_root(registry, handle) == next.handle() && !part.parent()) {
                    waiting.push_back(part);
                }
            }
        } else if (squared_distance(centre, *place) <= rule.radius * rule.radius) {
            return true;
        }
    }
    return false;
}

} // namespace

std::optional<Point> place_above(const GridRule& grid, Entity entity) {
    std::optional<Point> place;
    for (const Entity above : line_above(entity)) {
        const std::optional<Point> own = grid.read.one(grid.scene->registry(), above.handle());
        place = own && is_finite(*own) ? own : place;
    }
    return place;
}

bool is_finite(const Point& point) noexcept {
    return std::isfinite(point.x) && std::isfinite(point.y) && std::isfinite(point.z);
}

} // namespace detail

InterestGrid::InterestGrid(detail::GridRule rule) : rule_{std::make_shared<detail::GridRule>(std::move(rule))} {
    const auto& [cell, margin] = rule_->options;
    detail::require(cell > 0 && std::isfinite(cell), "the cell of an InterestGrid must be above 0");
    detail::require(margin.value_or(0) >= 0, "the margin of an InterestGrid must be at least 0");
}

EntitySet::EntitySet() : roll_{std::make_shared<detail::Roll>()} {}

EntitySet::EntitySet(std::initializer_list<Entity> entities) : EntitySet{std::span{entities}} {}

EntitySet::EntitySet(std::span<const Entity> entities) : EntitySet{} {
    std::ranges::for_each(entities, [this](Entity entity) { insert(entity); });
}

bool EntitySet::insert(Entity entity) {
    return roll_->set(entity.handle(), true);
}

bool EntitySet::erase(Entity entity) {
    return roll_->set(entity.handle(), false);
}

void EntitySet::clear() {
    *roll_ = {{}, roll_->version + 1};
}

bool EntitySet::contains(Entity entity) const {
    return roll_->handles.contains(entity.handle());
}

std::size_t EntitySet::size() const noexcept {
    return roll_->handles.size();
}

ClientView::ClientView(std::function<bool(Entity)> sees)
    : rule_{sees ? std::make_shared<detail::ViewRule>(detail::ViewRule{.predicate = std::move(sees)}) : nullptr} {}

ClientView ClientView::around(const InterestGrid& grid, Entity centre, double radius) {
    detail::require(radius >= 0, "the radius of a view must be at least 0");
    ClientView view;
    view.rule_ = std::make_shared<detail::ViewRule>(
        detail::ViewRule{.grid = grid.rule_, .centre = centre.handle(), .radius = radius});
    return view;
}

ClientView ClientView::of(const EntitySet& entities) {
    ClientView view;
    view.rule_ = std::make_shared<detail::ViewRule>(detail::ViewRule{.roll = entities.roll_});
    return view;
}

bool ClientView::sees(Entity entity) const {
    if (!rule_ || rule_->predicate) {
        return !rule_ || rule_->predicate(entity);
    }
    if (!entity) {
        return false;
    }
    const Entity leader = detail::line_above(entity).back();
    const auto is_in_group = [&](entt::entity handle) {
        const Entity other = entity.scene().entity(handle);
        return other && detail::line_above(other).back() == leader;
    };
    if (rule_->roll) {
        return std::ranges::any_of(rule_->roll->handles, is_in_group);
    }
    const std::optional<Point> centre = detail::place_above(*rule_->grid, entity.scene().entity(rule_->centre));
    return is_in_group(rule_->centre) || (centre && detail::is_group_near(*rule_, *centre, leader));
}

} // namespace keepsake
