#pragma once

#include "scene/scene_state.hpp"

namespace keepsake::detail {

/// Gives the Placed copies of a clone keys that the scene has not used. One from another scene keeps its key if that is
/// free.
void give_copies_keys(SceneState& state, ComponentCloner& copies, bool crosses_scenes);

} // namespace keepsake::detail
