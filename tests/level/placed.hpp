#pragma once

#include "prefab/aquarium.hpp"

namespace keepsake::test::level {

using namespace aquarium;

/// Its name is its key.
inline Entity place(Scene& scene, const char* key) {
    const Entity entity = scene.create(key);
    entity.add<Placed>(key);
    entity.add<Fish>(Fish{.hp = 10, .size = 3, .texture = 77});
    entity.add<Sprite>(5);
    entity.add<Shy>();
    return entity;
}

/// Sorted.
inline std::vector<std::string> keys_of(const Scene& scene) {
    std::vector<std::string> keys;
    scene.each<Placed>([&](Entity, const Placed& placed) { keys.push_back(placed.key); });
    std::ranges::sort(keys);
    return keys;
}

} // namespace keepsake::test::level
