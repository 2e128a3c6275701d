#pragma once

#include "scene/scene_state.hpp"

namespace keepsake::detail {

// What a load carries has its own copy of each shared object that it leads to. The game may know the same object
// through another holder, and change it.

/// After a load of `world`: keeps such objects alive, as the missing holders would.
void hold_carried_objects(SceneState& state, SnapshotData& world, bool forgets_earlier);

/// For a save: brings the carried copies in `world` up to the objects. It leaves their pointers as they are.
void refresh_carried_objects(const SceneState& state, SnapshotData& world);

} // namespace keepsake::detail
