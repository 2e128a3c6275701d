#pragma once

#include "scene/commit/handle_plan.hpp"

namespace keepsake::detail {

/// Makes an image's references name the ids that its entities get in a merge, and replaces the guids that the scene
/// has already, wherever they stand. The rows' own ids stay, for messages.
void give_new_identity(Image& image, const IdIndex& index, const Placement& placement, const SceneState& state,
                       Problems& problems);

} // namespace keepsake::detail
