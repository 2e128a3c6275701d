#pragma once

#include "level/level.hpp"
#include "scene/scene_state.hpp"

#include <vector>

namespace keepsake::detail {

/// The live entities that stay through a load with a guid which the save gives to another, and a warning for each. Two
/// with one guid could not be saved, and the save's other guids may refer to its own. So these must give theirs up.
[[nodiscard]] std::vector<entt::entity> find_guid_clashes(const SceneState& state, const SnapshotData& world,
                                                          const entt::sparse_set& kept_entities,
                                                          const LevelOverlay& level, Problems& problems);
void drop_guids(entt::registry& registry, Handles entities);

} // namespace keepsake::detail
