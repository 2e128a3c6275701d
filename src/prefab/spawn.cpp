#include "prefab/spawn.hpp"

#include "base/text.hpp"
#include "clone/clone.hpp"
#include "prefab/scene_prefabs.hpp"

namespace keepsake::detail {

Result<std::vector<Entity>> spawn_instances(Scene& scene, std::string_view prefab, std::size_t count,
                                            bool keeps_guids) {
    SceneState& state = SceneState::of(scene);
    const RevisionPtr revision = state.schema.is_verbatim() ? nullptr : state.feature<ScenePrefabs>().find(prefab);
    if (!revision) {
        return Error{ErrorCode::not_found, concat("there is no prefab ", quote(prefab))};
    }
    auto& prefabs = state.feature<ScenePrefabs>();
    Kinds kinds;
    for (const BasePart& part : revision->base()->parts()) {
        const std::uint32_t number =
            prefabs.add({std::string{prefab}, part.path, {}, true, revision->base(), kinds.size()});
        kinds.push_back(prefabs.kinds()[number]);
    }
    const auto add_links = [&](Handles copies) {
        auto& links = state.registry().storage<PrefabLink>();
        const EntityPool entities{state.registry()};
        const std::span<const std::size_t> parts = revision->parts_of_subtree();
        for (; !copies.empty(); copies = copies.subspan(parts.size())) {
            for (std::size_t position = 0; position < parts.size(); ++position) {
                if (parts[position] != nowhere && entities.is_alive(copies[position])) {
                    links.emplace(copies[position], kinds[parts[position]], position == 0 ? entt::null : copies.front(),
                                  PrefabLink::Unsaved::given);
                }
            }
        }
    };
    return clone_tree(revision->entity(0), count, {.into = &scene}, {keeps_guids, add_links});
}

} // namespace keepsake::detail
