#include "prefab/spawn.hpp"

#include "clone/clone.hpp"
#include "prefab/scene_prefabs.hpp"

namespace keepsake::detail {

namespace {

const std::array<entt::id_type, 2> nested_pools{entt::type_hash<PrefabLink>::value(),
                                                entt::type_hash<OwnedTransient>::value()};

/// Makes the copies instances of the prefab, round by round.
void link_copies(SceneState& state, const PrefabRevision& prefab, Handles copies) {
    auto& prefabs = state.feature<ScenePrefabs>();
    auto& links = state.registry().storage<PrefabLink>();
    const EntityPool entities{state.registry()};
    const std::span<const std::size_t> parts = prefab.parts_of_subtree();
    std::vector<std::uint32_t> kinds(prefab.base()->parts().size());
    for (std::size_t part = 0; part < kinds.size(); ++part) {
        kinds[part] = prefabs.plain_kind(prefab, part);
    }
    for (; !copies.empty(); copies = copies.subspan(parts.size())) {
        for (std::size_t position = 0; position < parts.size(); ++position) {
            const std::size_t part = parts[position];
            if (part == nowhere || !entities.is_alive(copies[position])) {
                continue;
            }
            links.emplace(copies[position], prefabs.kinds()[kinds[part]], position == 0 ? entt::null : copies.front(),
                          kinds[part]);
            for (const std::size_t owned : prefab.unsaved(part).transients) {
                state.registry().emplace<OwnedTransient>(copies[owned], prefab.base(), part);
            }
        }
    }
}

} // namespace

Result<std::vector<Entity>> spawn_instances(Scene& scene, const PrefabRevision& prefab, std::size_t count) {
    return clone_tree(prefab.entity(0), count, {.into = &scene},
                      {.left_out = nested_pools,
                       .on_created = [&](Handles copies) { link_copies(SceneState::of(scene), prefab, copies); }});
}

Result<std::vector<Entity>> copy_prefab(Scene& workshop, const PrefabRevision& prefab,
                                        FunctionRef<void(entt::entity, std::size_t)> on_part) {
    const auto on_created = [&](Handles copies) {
        for (std::size_t position = 0; position < copies.size(); ++position) {
            if (const std::size_t part = prefab.parts_of_subtree()[position]; part != nowhere) {
                on_part(copies[position], part);
            }
        }
        if (!prefab.options().nested) {
            link_copies(SceneState::of(workshop), prefab, copies);
        }
    };
    return clone_tree(prefab.entity(0), 1, {.into = &workshop}, {.keeps_guids = true, .on_created = on_created});
}

} // namespace keepsake::detail
