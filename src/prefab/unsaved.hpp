#pragma once

#include "scene/scene_state.hpp"

namespace keepsake::detail {

/// Gives the parts that a load, a restore or a delta has brought the components and members of today's prefabs that are
/// not saved. Those that have them already are left alone.
void give_unsaved(SceneState& state, Handles entities);

} // namespace keepsake::detail
