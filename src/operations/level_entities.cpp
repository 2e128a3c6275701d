#include "operations/level_entities.hpp"

#include "operations/level_instances.hpp"
#include "prefab/placed_parts.hpp"
#include "prefab/prefab.hpp"
#include "prefab/unsaved.hpp"

namespace keepsake {
namespace detail {

std::optional<LevelName> level_name(const entt::registry& registry, entt::entity entity) {
    if (const auto* placed = registry.try_get<Placed>(entity)) {
        return name_of_key(placed->key);
    }
    const entt::entity root = instance_root(registry, entity);
    const auto* placed = root != entt::null ? registry.try_get<Placed>(root) : nullptr;
    return placed != nullptr ? std::optional{name_of_part(name_of_key(placed->key), part_path(registry, entity))}
                             : std::nullopt;
}

std::vector<LevelEntity> level_entities(const SceneState& state) {
    const entt::registry& registry = state.registry();
    const entt::sparse_set transients = state.transients();
    std::vector<LevelEntity> entities;
    if (const auto* pool = registry.storage<Placed>()) {
        entities.reserve(pool->size());
        for (const auto& [entity, placed] : pool->reach()) {
            if (!transients.contains(entity)) {
                entities.push_back({name_of_key(placed.key), entity});
            }
        }
    }
    for (const entt::entity entity : has_placed_instances(registry) ? instance_entities(registry) : Handles{}) {
        if (const std::optional<LevelName> name = level_name(registry, entity);
            name && !registry.all_of<Placed>(entity) && !transients.contains(entity)) {
            entities.push_back({*name, entity});
        }
    }
    return entities;
}

LevelNames::LevelNames(const SnapshotData& world) {
    const PlacedKeys placed{world};
    for (const auto& [id, key] : placed.entries()) {
        ids.push_back(id);
        names.push_back(Id{name_of_key(key)});
    }
    const IdIndex roots{ids};
    for_each_part(world, [&](Id part, Id root, std::string_view path) {
        if (roots.contains(root) && !roots.contains(part)) {
            ids.push_back(part);
            names.push_back(Id{name_of_part(bits_of(names[roots.find(root)]), path)});
        }
    });
}

std::optional<KeptLevel::Revival> find_revived(SceneState& state, std::span<const Staged> written,
                                               const LevelOverlay* load) {
    if (const auto* kept = state.find_feature<KeptLevel>();
        kept == nullptr || !kept->serves(state) || (load != nullptr && !load->is_same_level())) {
        return std::nullopt;
    }
    std::vector<entt::entity> arrived;
    for (const Staged& staged : written) {
        const TableType& type = *staged.type().table;
        for (const entt::entity entity : is_built_in(type.name) ? staged.added() : Handles{}) {
            // Each counts once: by its key if it has one, and else as a part.
            if (state.registry().all_of<Placed>(entity) != is_link_type(type) &&
                (load == nullptr || !load->is_matched(entity))) {
                arrived.push_back(entity);
            }
        }
    }
    return state.feature<KeptLevel>().pair_up(state, arrived, level_name);
}

} // namespace detail

Result<void> Scene::keep_level() {
    using namespace detail;
    require(!state_->committing, "a listener or hook must not keep the level during a load");
    Result<void> kept = state_->feature<KeptLevel>().keep(*state_, level_entities(*state_), is_as_given);
    if (kept) {
        LevelPlay& play = state_->feature<LevelLosses>().play();
        play.has_begun = false;
        play.instances = nullptr;
        play.copies.clear();
        play.instances = authored_instances(*state_);
        play.has_begun = true;
    }
    return kept;
}

} // namespace keepsake
