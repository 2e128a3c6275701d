#include "spawner.hpp"

namespace bench {

Spawner::Spawner(ks::Scene& scene, const Catalog& catalog, Side side) : scene_{scene}, catalog_{catalog}, side_{side} {
    if (side == Side::keepsake) {
        scene.use_prefabs(catalog.prefabs());
    }
}

std::vector<ks::Entity> Spawner::spawn(std::size_t entities) {
    std::vector<ks::Entity> roots;
    while (entities != 0) {
        const Blueprint& blueprint = catalog_.blueprints()[turn_++ % catalog_.blueprints().size()];
        if (blueprint.parts.size() <= entities) {
            roots.push_back(side_ == Side::keepsake ? scene_.spawn(blueprint.name()).value()
                                                    : catalog_.build_by_hand(scene_, blueprint));
            override_fields(roots.back());
            entities -= blueprint.parts.size();
        }
    }
    return roots;
}

void Spawner::renew(std::span<const ks::Entity> roots, std::size_t entities) {
    const std::size_t before = scene_.entity_count();
    while (before - scene_.entity_count() < entities) {
        roots[random_.integer<std::size_t>(0, roots.size() - 1)].destroy();
    }
    spawn(before - scene_.entity_count());
}

void Spawner::override_fields(ks::Entity part) {
    part.get<Transform>().position = {random_.within(1000), random_.within(1000), random_.within(1000)};
    // Half of the parts have Health.
    if (auto* health = part.try_get<Health>(); health != nullptr && random_.integer(0, 1) == 0) {
        health->current = random_.integer(1, 99);
    }
    for (const ks::Entity child : part.children()) {
        override_fields(child);
    }
}

} // namespace bench
