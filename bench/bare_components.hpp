#pragma once

#include <entt/entity/entity.hpp>

#include <cstdint>

// What a game on bare EnTT has in place of Keepsake's hierarchy and prefabs.

namespace bench {

struct Links {
    entt::entity parent = entt::null;
    entt::entity first_child = entt::null;
    entt::entity next = entt::null;
};

struct PrefabLink {
    std::uint16_t prefab = 0;
    std::uint16_t part = 0;
    entt::entity root = entt::null;
};

} // namespace bench
