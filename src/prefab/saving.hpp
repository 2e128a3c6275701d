#pragma once

#include "scene/scene_state.hpp"

namespace keepsake::detail {

/// Whether the scene has any instance of a prefab.
[[nodiscard]] bool has_instances(const SceneState& state);

/// Leaves the instances of a captured snapshot, which must not dangle, only their overrides. The scene remembers those.
void keep_only_overrides(SceneState& state, SnapshotData& world, const SaveOptions& options, Problems& problems);

} // namespace keepsake::detail
