#include "scene/engine_sync.hpp"
#include "scene/hierarchy.hpp"
#include "scene/scene_state.hpp"

#include <keepsake/entity.hpp>

#include <algorithm>

namespace keepsake {
namespace {

/// A property at its default is no component at all.
template <class Property>
void set_property(const Entity& entity, bool is_default, Property property = {}) {
    if (is_default) {
        entity.remove<Property>();
    } else {
        entity.add<Property>(std::move(property));
    }
}

template <class Property>
const Property& property_of(const entt::registry& registry, entt::entity handle) {
    static const Property unset{};
    const auto* property = registry.try_get<Property>(handle);
    return property != nullptr ? *property : unset;
}

detail::EngineSync engine_of(const Entity& entity) {
    detail::require(static_cast<bool>(entity), "the entity is null or was destroyed");
    return detail::EngineSync{detail::SceneState::of(entity.scene())};
}

} // namespace

Scene& Entity::scene() const {
    detail::require(core_ != nullptr, "a null entity has no scene");
    return const_cast<Scene&>(static_cast<const Scene&>(*core_));
}

Id Entity::id() const {
    return core_ != nullptr ? scene().state_->ids.id_of(handle_) : no_id;
}

void Entity::destroy() const {
    if (!*this) {
        return;
    }
    entt::registry& registry = live_registry();
    detail::EngineSync engine = engine_of(*this);
    const std::vector<entt::entity> doomed = engine.subtree(handle_);
    if (detail::Hierarchy hierarchy{registry}; engine.has_hierarchy()) {
        const entt::entity above = hierarchy.parent(handle_);
        hierarchy.detach(handle_);
        engine.give_links({&above, 1});
    }
    // Listeners may destroy some of them first, or this very Entity.
    std::for_each(doomed.rbegin(), doomed.rend(), [&registry](entt::entity handle) {
        if (registry.valid(handle)) {
            registry.destroy(handle);
        }
    });
}

std::string_view Entity::name() const {
    return property_of<Name>(live_registry(), handle_).value;
}

void Entity::set_name(std::string_view name) const {
    set_property(*this, name.empty(), Name{std::string{name}});
}

std::int64_t Entity::tag() const {
    return property_of<Tag>(live_registry(), handle_).value;
}

void Entity::set_tag(std::int64_t tag) const {
    set_property(*this, tag == 0, Tag{tag});
}

bool Entity::active() const {
    return !live_registry().all_of<Inactive>(handle_);
}

void Entity::set_active(bool active) const {
    set_property<Inactive>(*this, active);
}

bool Entity::enabled() const {
    return !live_registry().all_of<Disabled>(handle_);
}

void Entity::set_enabled(bool enabled) const {
    set_property<Disabled>(*this, enabled);
}

std::int32_t Entity::update_order() const {
    return property_of<UpdateOrder>(live_registry(), handle_).value;
}

void Entity::set_update_order(std::int32_t order) const {
    set_property(*this, order == 0, UpdateOrder{order});
}

Guid Entity::guid() const {
    return engine_of(*this).guid(handle_);
}

void Entity::set_guid(const Guid& guid) const {
    detail::EngineSync engine = engine_of(*this);
    const entt::entity handle = handle_;
    set_property(*this, !guid, guid);
    engine.give_id(handle);
}

Entity Entity::parent() const {
    const entt::entity above = engine_of(*this).parent(handle_);
    return scene().entity(above);
}

std::vector<Entity> Entity::children() const {
    engine_of(*this).take_children(handle_);
    std::vector<entt::entity> handles;
    detail::Hierarchy{live_registry()}.children(handle_, handles);
    std::vector<Entity> children;
    children.reserve(handles.size());
    for (const entt::entity handle : handles) {
        children.push_back({core_, handle});
    }
    return children;
}

bool Entity::set_parent(Entity parent, std::size_t index) const {
    detail::Hierarchy hierarchy{live_registry()};
    detail::require(parent == Entity{} || (parent && parent.core_ == core_),
                    "the parent was destroyed, or is in another scene");
    detail::EngineSync engine = engine_of(*this);
    engine.take_family(handle_);
    engine.take_family(hierarchy.parent(handle_));
    engine.take_family(parent.handle_);
    if (parent && index != SIZE_MAX) {
        engine.take_children(parent.handle_);
    }
    if (parent && hierarchy.is_within(parent.handle_, handle_)) {
        return false;
    }
    const std::array changed{handle_, hierarchy.parent(handle_), parent.handle_};
    parent ? hierarchy.attach(handle_, parent.handle_, index) : hierarchy.detach(handle_);
    engine.give_links(changed);
    return true;
}

} // namespace keepsake
