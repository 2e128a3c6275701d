// Equally many instances of each prefab, into an empty world.

#include "../bare_components.hpp"
#include "../cases.hpp"
#include "../check.hpp"
#include "catalog.hpp"
#include "census.hpp"

#include <optional>
#include <span>

namespace bench {
namespace {

/// What `count` instances of each prefab sum up to.
std::uint64_t content_of_instances(const Catalog& catalog, std::size_t count) {
    ks::Scene scene{games_schema};
    for (const Blueprint& blueprint : catalog.blueprints()) {
        catalog.build_by_hand(scene, blueprint);
    }
    return take_census(scene).content * count;
}

/// The entities of `count` instances, part by part.
struct Batch {
    [[nodiscard]] std::span<const entt::entity> of(std::size_t part) const {
        return std::span{entities}.subspan(part * count, count);
    }

    std::size_t count;
    std::vector<entt::entity> entities;
};

void link_batch(entt::registry& registry, const Blueprint& blueprint, const Batch& batch) {
    const std::vector<Part>& parts = blueprint.parts;
    auto& pool = registry.storage<Links>();
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const auto child_of = [&](std::size_t parent) -> const entt::entity* {
            for (std::size_t later = i + 1; later < parts.size(); ++later) {
                if (parts[later].parent == parent) {
                    return batch.of(later).data();
                }
            }
            return nullptr;
        };
        const entt::entity* own = batch.of(i).data();
        const entt::entity* parents = i != 0 ? batch.of(parts[i].parent).data() : nullptr;
        const entt::entity* first_children = child_of(i);
        const entt::entity* nexts = i != 0 ? child_of(parts[i].parent) : nullptr;
        for (std::size_t n = 0; n < batch.count; ++n) {
            const auto nth = [n](const entt::entity* entities) {
                return entities != nullptr ? entities[n] : entt::null;
            };
            pool.emplace(own[n], nth(parents), nth(first_children), nth(nexts));
        }
    }
}

/// The entities in one call, then each component of each part in one.
void spawn_on_entt(entt::registry& registry, const Catalog& catalog, const Blueprint& blueprint, std::size_t count) {
    Batch batch{count, std::vector<entt::entity>(count * blueprint.parts.size())};
    registry.create(batch.entities.begin(), batch.entities.end());
    const entt::registry& models = catalog.models();
    for (std::size_t i = 0; i < blueprint.parts.size(); ++i) {
        const Part& part = blueprint.parts[i];
        const std::span own = batch.of(i);
        registry.insert(own.begin(), own.end(), ks::Name{part.name});
        for_each_part_component_type([&]<class T>() {
            if (!models.all_of<T>(part.model)) {
                return;
            }
            if constexpr (std::is_same_v<T, Target>) {
                auto& pool = registry.storage<Target>();
                const std::span targets = batch.of(blueprint.target_of(i));
                for (std::size_t n = 0; n < count; ++n) {
                    pool.emplace(own[n], targets[n]);
                }
            } else if constexpr (std::is_empty_v<T>) {
                registry.insert<T>(own.begin(), own.end());
            } else {
                registry.insert(own.begin(), own.end(), models.get<T>(part.model));
            }
        });
    }
    if (blueprint.parts.size() > 1) {
        link_batch(registry, blueprint, batch);
    }
}

void time_spawn_on_entt(benchmark::State& state, std::size_t size) {
    const Catalog& catalog = Catalog::with_meshes();
    const std::size_t count = size / Catalog::part_count;
    std::optional<entt::registry> registry;

    for ([[maybe_unused]] const auto iteration : state) {
        state.PauseTiming();
        registry.emplace();
        state.ResumeTiming();
        for (const Blueprint& blueprint : catalog.blueprints()) {
            spawn_on_entt(*registry, catalog, blueprint, count);
        }
    }

    check(take_census(*registry).content == content_of_instances(catalog, count), "EnTT spawned other entities");
}

void time_spawn_many(benchmark::State& state, std::size_t size) {
    const Catalog& catalog = Catalog::with_meshes();
    const std::size_t count = size / Catalog::part_count;
    std::optional<ks::Scene> scene;

    for ([[maybe_unused]] const auto iteration : state) {
        state.PauseTiming();
        scene.emplace(games_schema).use_prefabs(catalog.prefabs());
        state.ResumeTiming();
        for (const Blueprint& blueprint : catalog.blueprints()) {
            check(scene->spawn_many(blueprint.name(), count).value().size() == count, "instances are missing");
        }
    }

    check(take_census(*scene) ==
              Census{.content = content_of_instances(catalog, count), .instance_parts = count * Catalog::part_count},
          "spawn_many made other entities");
}

} // namespace

void add_spawn_cases() {
    add_case("spawn/keepsake", time_spawn_many, {reference_size});
    add_case("spawn/entt", time_spawn_on_entt, {reference_size});
}

} // namespace bench
