#pragma once

#include "scene/scene_state.hpp"

namespace keepsake::detail {

/// Destroys the owned Transient entities that are no longer below their part, and gives the `newcomers` that lack
/// theirs new ones. True if any came or went. With `only_below`, only the children of those are looked at.
bool settle_transients(SceneState& state, Handles newcomers, std::optional<Handles> only_below);

} // namespace keepsake::detail
