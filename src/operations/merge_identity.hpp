#pragma once

#include "scene/commit/handle_plan.hpp"

namespace keepsake::detail {

/// Makes a snapshot's references name the ids that its entities get in a merge, and replaces the guids that the scene
/// has already, wherever they stand. Its shared objects get new keys. The rows' own ids stay, for messages.
void give_new_identity(SnapshotData& world, const IdIndex& index, const HandlePlan& plan, const SceneState& state,
                       Problems& problems);

} // namespace keepsake::detail
