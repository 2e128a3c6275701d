#include "operations/kept_guids.hpp"

#include "base/text.hpp"

namespace keepsake::detail {

std::vector<entt::entity> find_guid_clashes(const SceneState& state, const SnapshotData& world,
                                            const entt::sparse_set& kept_entities, const LevelOverlay& level,
                                            Problems& problems) {
    std::vector<entt::entity> keepers;
    if (world.find(Property::guid) == nullptr || problems.failed()) {
        return keepers;
    }
    const auto guid_of = [&](entt::entity entity) { return state.scene.entity(entity).guid(); };
    const entt::sparse_set transients = state.transients();
    for (const entt::entity entity : kept_entities) {
        if (!transients.contains(entity) && guid_of(entity)) {
            keepers.push_back(entity);
        }
    }
    if (const Handles matches = level.matches(); !matches.empty()) {
        const PropertyLookup saved{world, Property::guid};
        for (std::size_t position = 0; position < matches.size(); ++position) {
            if (matches[position] != entt::null && !saved.has(world.entities[position]) && guid_of(matches[position])) {
                keepers.push_back(matches[position]);
            }
        }
    }
    const std::map<Guid, Id> arriving = keepers.empty() ? std::map<Guid, Id>{} : ids_by_guid(world);
    std::erase_if(keepers, [&](entt::entity entity) { return !arriving.contains(guid_of(entity)); });
    for (const entt::entity entity : keepers) {
        problems.warn(
            {ErrorCode::duplicate, concat("the level's entity ", quote(state.scene.entity(entity).name()),
                                          " has its guid ", guid_of(entity).to_string(), " too, and loses it")},
            {.entity = arriving.at(guid_of(entity))});
    }
    return keepers;
}

void drop_guids(entt::registry& registry, Handles entities) {
    for (const entt::entity entity : entities) {
        if (registry.valid(entity)) {
            registry.remove<Guid, GuidText>(entity);
        }
    }
}

} // namespace keepsake::detail
