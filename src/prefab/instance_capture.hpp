#pragma once

#include "scene/scene_state.hpp"
#include "snapshot/snapshot_data.hpp"

namespace keepsake::detail {

/// All the parts of the instance that this one belongs to, itself included.
[[nodiscard]] std::vector<entt::entity> parts_of_instance(SceneState& state, entt::entity part);

/// Captures some parts, and their children as bare entities, in time for their number. References to the dead are null,
/// and those to other entities stay as they are.
[[nodiscard]] SnapshotData capture_parts(SceneState& state, Handles parts, Problems& problems);

} // namespace keepsake::detail
