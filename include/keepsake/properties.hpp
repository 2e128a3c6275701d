#pragma once

/// @file
/// An entity's properties. They are ordinary components that it has only while they differ from the default, so views
/// can use them: `registry.view<Position>(entt::exclude<ks::Inactive>)`. Its guid is a component of type Guid.

#include <entt/entity/fwd.hpp>

#include <cstdint>
#include <string>

namespace keepsake {

/// What people, messages and Scene::find call the entity.
struct Name {
    /// It need not be unique.
    std::string value;
};

/// A number to group entities by.
struct Tag {
    /// Its meaning is the game's. An entity without a Tag has 0.
    std::int64_t value = 0;
};

/// A number for the game to order its updates by. Queries do not sort by it.
struct UpdateOrder {
    /// An entity without an UpdateOrder has 0.
    std::int32_t value = 0;
};

/// Marks an entity that is not active. It is still saved, and queries still find it.
struct Inactive {};

/// Marks an entity that is not enabled, a flag apart from Inactive. It is still saved, and queries still find it.
struct Disabled {};

/// The entity belongs to the level, which knows it by this key. A load lays the saved state over it and keeps the
/// entity; see docs/save-games.md.
struct Placed {
    /// Saves find the entity by it, so it must stay the same from one build of the level to the next.
    std::string key;

    /// EnTT connects this by its name, so every registry knows which keys it has lost. Not for the game to call.
    static void on_destroy(entt::registry& registry, entt::entity entity);
};

/// The entity is never saved or captured, and it survives a load.
struct Transient {};

/// A ReplicationClient gives this to each entity that its server has too. It is never saved or cloned.
struct Replicated {};

} // namespace keepsake
