#pragma once

#include "scene/scene_state.hpp"

namespace keepsake::detail {

/// Destroys the owned Transient entities that are no longer below their part, and gives the `newcomers` that lack
/// theirs new ones. True if any came or went.
bool settle_transients(SceneState& state, Handles newcomers);

} // namespace keepsake::detail
