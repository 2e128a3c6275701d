#pragma once

#include <keepsake/detail/copyable.hpp>
#include <keepsake/detail/description.hpp>
#include <keepsake/detail/standard_types.hpp>

#include <algorithm>
#include <bit>

// What Schema::hierarchy and Schema::identity gather. scene/engine_sync.hpp keeps them in step with the scene.

namespace keepsake::detail {

using EntitySpan = std::span<const entt::entity>;

struct EngineComponent {
    /// What holds for the component unless the game describes it.
    TypeDescription fallback;
    /// The members that the scene keeps, each as its offset in a given component and its size.
    std::vector<std::function<std::pair<std::size_t, std::size_t>(const void* component)>> members;
    /// It has no other members, so the library can make all of it again.
    bool holds_no_more = false;
    /// Adds a copy of `source`, which `edit` sees first. Null if the type may not be copyable.
    void (*add_copy)(entt::sparse_set& pool, entt::entity entity, const void* source,
                     FunctionRef<void(void*)> edit) = nullptr;
};

struct EngineHierarchy : EngineComponent {
    std::function<entt::entity(const Entity& entity, const void* component)> parent;
    /// Appends them. Empty if the engine keeps only parents.
    std::function<void(const Entity& entity, const void* component, std::vector<entt::entity>& out)> children;
    /// Adds, changes or removes the component.
    std::function<void(const Entity& entity, entt::entity parent, EntitySpan children)> link;
    /// Sets them in a component that is about to be added. It may be empty.
    std::function<void(const Entity& entity, void* component, entt::entity parent, EntitySpan children)> fill;
};

struct EngineIdentity : EngineComponent {
    std::function<Guid(const void* component)> get;
    std::function<void(void* component, const Guid& guid)> fill;
    /// Adds, changes or removes the component.
    std::function<void(const Entity& entity, const Guid& guid)> put;
    /// Removes the component, and returns what puts it back with another id.
    std::function<std::function<void(const Guid& guid)>(const Entity& entity)> take_out;
    /// Whether anything listens for the component to come or go.
    bool (*is_heard)(entt::registry& registry) = nullptr;
    /// What the engine's id holds of a guid.
    std::function<Guid(const Guid& guid)> narrow;
    /// For the type of the id, unless the game describes that. It has no binding for a number or a text.
    TypeDescription conversion;
};

template <class Link>
concept EntityLink =
    std::is_same_v<Link, entt::entity> || std::is_same_v<Link, Entity> || is_a<Link, entt::basic_handle>;

template <EntityLink Link>
entt::entity target_of_link(const Link& link) {
    if constexpr (std::is_same_v<Link, entt::entity>) {
        return link;
    } else if constexpr (std::is_same_v<Link, Entity>) {
        return link.handle();
    } else {
        return link.entity();
    }
}

template <EntityLink Link>
Link link_to([[maybe_unused]] const Entity& owner, entt::entity target) {
    if constexpr (std::is_same_v<Link, entt::entity>) {
        return target;
    } else if constexpr (std::is_same_v<Link, Entity>) {
        return target == entt::null ? Link{} : entity_in(owner.scene(), target);
    } else {
        return target == entt::null ? Link{} : Link{registry_of(owner.scene()), target};
    }
}

template <class Component>
void describe_engine_component(EngineComponent& engine, bool holds_no_more) {
    TypeDescription& type = engine.fallback;
    type.role = TypeRole::runtime;
    type.name = entt::type_name<Component>::value();
    type.pool_id = type.type_id = entt::type_hash<Component>::value();
    type.pool_cloning = &pool_clone_ops<Component>;
    type.is_cloned = !holds_no_more;
    type.is_implied = true;
    engine.holds_no_more = holds_no_more;
    if constexpr (!std::is_empty_v<Component> && surely_copyable<Component>()) {
        engine.add_copy = [](entt::sparse_set& pool, entt::entity entity, const void* source,
                             FunctionRef<void(void*)> edit) {
            Component copy = as<Component>(source);
            edit(std::addressof(copy));
            static_cast<entt::storage_for_t<Component>&>(pool).emplace(entity, std::move(copy));
        };
    }
}

template <class Component, class Member>
void add_engine_member(EngineComponent& engine, Member Component::* member) {
    engine.members.emplace_back([member](const void* component) {
        const auto* first = reinterpret_cast<const char*>(std::addressof(as<Component>(component).*member));
        return std::pair{static_cast<std::size_t>(first - static_cast<const char*>(component)), sizeof(Member)};
    });
}

/// Whether a struct has these two members and no other. A small one may hide in what looks like padding.
template <class Component, class First, class Second>
inline constexpr bool is_only = sizeof(Component) == sizeof(First) + sizeof(Second) ||
  (std::is_aggregate_v<Component> && sizeof(Component) - sizeof(First) - sizeof(Second) < alignof(Component) &&
   requires { Component{{}, {}}; } && !requires { Component{{}, {}, {}}; });

template <class Component>
Component blank_component(const Factories* factories) {
    require(factories->can_make(binding_of<Component>),
            "the library must be able to add this component: describe it with keepsake::made_by",
            entt::type_name<Component>::value());
    return make_blank<Component>(factories);
}

/// Signals only a real change. `fill` is for a new component too.
template <class Component, class IsRight, class Fill>
void put_component(const Entity& entity, const Factories* factories, bool is_needed, IsRight is_right, Fill fill) {
    auto& pool = registry_of(entity.scene()).storage<Component>();
    if (pool.contains(entity.handle())) {
        if (!is_right(pool.get(entity.handle()))) {
            pool.patch(entity.handle(), fill);
        }
    } else if (is_needed) {
        Component fresh = blank_component<Component>(factories);
        fill(fresh);
        pool.emplace(entity.handle(), std::move(fresh));
    }
}

template <class Component, class Link>
EngineHierarchy describe_parent_member(const Factories* factories, Link Component::* parent) {
    EngineHierarchy engine;
    describe_engine_component<Component>(engine, sizeof(Component) == sizeof(Link));
    add_engine_member(engine, parent);
    engine.parent = [parent](const Entity&, const void* component) {
        return target_of_link(as<Component>(component).*parent);
    };
    engine.fill = [parent](const Entity& entity, void* component, entt::entity above, EntitySpan) {
        as<Component>(component).*parent = link_to<Link>(entity, above);
    };
    engine.link = [parent, factories](const Entity& entity, entt::entity above, EntitySpan) {
        const auto is_right = [&](const Component& component) { return target_of_link(component.*parent) == above; };
        // Engines take the presence of such a component to mean that there is a parent.
        if (const auto* present = entity.try_get<Component>();
            sizeof(Component) == sizeof(Link) && above == entt::null && present != nullptr && !is_right(*present)) {
            entity.remove<Component>();
        }
        put_component<Component>(entity, factories, above != entt::null, is_right,
                                 [&](Component& component) { component.*parent = link_to<Link>(entity, above); });
    };
    return engine;
}

template <class Component, class Link, class List>
EngineHierarchy describe_family_members(const Factories* factories, Link Component::* parent,
                                        List Component::* children) {
    using Child = typename List::value_type;
    EngineHierarchy engine = describe_parent_member(factories, parent);
    engine.holds_no_more = is_only<Component, Link, List>;
    // Even a root without children may have it, and the engine may count on that.
    engine.fallback.is_cloned = engine.add_copy != nullptr || !engine.holds_no_more;
    add_engine_member(engine, children);
    engine.children = [children](const Entity&, const void* component, std::vector<entt::entity>& out) {
        for (const Child& child : as<Component>(component).*children) {
            out.push_back(target_of_link(child));
        }
    };
    const auto fill = [parent, children](const Entity& entity, void* component, entt::entity above, EntitySpan below) {
        as<Component>(component).*parent = link_to<Link>(entity, above);
        List& list = as<Component>(component).*children;
        list.clear();
        for (const entt::entity child : below) {
            list.push_back(link_to<Child>(entity, child));
        }
    };
    engine.fill = fill;
    engine.link = [=](const Entity& entity, entt::entity above, EntitySpan below) {
        const auto is_right = [&](const Component& component) {
            return target_of_link(component.*parent) == above &&
                   std::ranges::equal(component.*children, below, {}, target_of_link<Child>);
        };
        put_component<Component>(entity, factories, above != entt::null || !below.empty(), is_right,
                                 [&](Component& component) { fill(entity, std::addressof(component), above, below); });
    };
    return engine;
}

template <class Component, class Uuid, class From>
std::function<void(const Guid&)> take_out_id(const Entity& entity, Uuid Component::* id, From from) {
    auto& pool = registry_of(entity.scene()).storage<Component>();
    Component& present = pool.get(entity.handle());
    std::shared_ptr<Component> held;
    // The listeners are to see the old id.
    if constexpr (surely_copyable<Component>()) {
        held = std::make_shared<Component>(std::as_const(present));
    } else {
        Uuid old = present.*id;
        held = std::make_shared<Component>(std::move(present));
        present.*id = std::move(old); // NOLINT(bugprone-use-after-move)
    }
    pool.erase(entity.handle());
    return [&pool, entity, held, id, from](const Guid& guid) {
        (*held).*id = std::invoke(from, guid);
        if (entity && !pool.contains(entity.handle())) {
            pool.emplace(entity.handle(), std::move(*held));
        }
    };
}

template <class Component, class Uuid, class To, class From>
EngineIdentity describe_id_member(const Factories* factories, Uuid Component::* id, To to, From from) {
    EngineIdentity engine;
    describe_engine_component<Component>(engine, sizeof(Component) == sizeof(Uuid));
    add_engine_member(engine, id);
    engine.get = [id, to](const void* component) -> Guid { return std::invoke(to, as<Component>(component).*id); };
    engine.fill = [id, from](void* component, const Guid& guid) {
        as<Component>(component).*id = std::invoke(from, guid);
    };
    engine.put = [=](const Entity& entity, const Guid& guid) {
        const auto is_right = [&](const Component& component) { return std::invoke(to, component.*id) == guid; };
        if (const auto* present = entity.try_get<Component>();
            sizeof(Component) == sizeof(Uuid) && !guid && present != nullptr && !is_right(*present)) {
            entity.remove<Component>();
        }
        put_component<Component>(entity, factories, static_cast<bool>(guid), is_right,
                                 [&](Component& component) { component.*id = std::invoke(from, guid); });
    };
    engine.narrow = [to, from](const Guid& guid) -> Guid { return std::invoke(to, Uuid(std::invoke(from, guid))); };
    engine.is_heard = [](entt::registry& registry) {
        if constexpr (auto& pool = registry.storage<Component>(); requires { pool.on_destroy(); }) {
            return !pool.on_construct().empty() || !pool.on_destroy().empty();
        } else {
            return false;
        }
    };
    if constexpr (std::is_move_constructible_v<Component>) {
        engine.take_out = [id, from](const Entity& entity) { return take_out_id(entity, id, from); };
    }
    if constexpr (!std::is_arithmetic_v<Uuid> && !std::is_same_v<Uuid, std::string> && !std::is_same_v<Uuid, Guid> &&
                  !is_std_array<Uuid>) {
        describe_conversion<Uuid, Guid>(engine.conversion, to, from);
    }
    return engine;
}

template <class Uuid>
concept PlainId =
    std::is_trivially_copyable_v<Uuid> && (sizeof(Uuid) == 8 || sizeof(Uuid) == 16) && !std::is_pointer_v<Uuid>;

/// Eight bytes are a number, which the guid's last sixteen digits spell.
template <PlainId Uuid>
Guid guid_of_id(const Uuid& id) {
    if constexpr (sizeof(Uuid) == sizeof(Guid)) {
        return std::bit_cast<Guid>(id);
    } else {
        Guid guid;
        auto number = std::bit_cast<std::uint64_t>(id);
        for (auto byte = guid.bytes.rbegin(); number != 0; number >>= 8) {
            *byte++ = static_cast<std::uint8_t>(number);
        }
        return guid;
    }
}

template <PlainId Uuid>
Uuid id_of_guid(const Guid& guid) {
    if constexpr (sizeof(Uuid) == sizeof(Guid)) {
        return std::bit_cast<Uuid>(guid);
    } else {
        std::uint64_t number = 0;
        for (const std::uint8_t byte : guid.bytes) {
            number = number << 8 | byte;
        }
        return std::bit_cast<Uuid>(number);
    }
}

} // namespace keepsake::detail
