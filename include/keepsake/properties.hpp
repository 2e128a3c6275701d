#pragma once

#include <entt/entity/fwd.hpp>

#include <cstdint>
#include <string>

// An entity's properties are ordinary components that it has only while they differ from the default, so views can
// use them: `registry.view<Position>(entt::exclude<ks::Inactive>)`. Its guid is a component of type Guid.

namespace keepsake {

struct Name {
    std::string value;
};

struct Tag {
    std::int64_t value = 0;
};

struct UpdateOrder {
    std::int32_t value = 0;
};

struct Inactive {};

struct Disabled {};

/// The entity belongs to the level, which knows it by this key. A load lays the saved state over it and keeps the
/// entity; see docs/save-games.md.
struct Placed {
    std::string key;

    /// EnTT connects this by its name, so every registry knows which keys it has lost. Not for the game to call.
    static void on_destroy(entt::registry& registry, entt::entity entity);
};

/// The entity is never saved or captured, and it survives a load.
struct Transient {};

/// A ReplicationClient gives this to each entity that its server has too. It is never saved or cloned.
struct Replicated {};

} // namespace keepsake
