#pragma once

#include "scene/commit/handle_plan.hpp"

namespace keepsake::detail {

/// Makes a snapshot's references name the ids that its entities get in a merge, and replaces the `renewed` guids
/// wherever they stand. Its shared objects get new keys. The rows' own ids stay, for messages.
void give_new_identity(SnapshotData& world, const IdIndex& index, const HandlePlan& plan, std::span<const Guid> renewed,
                       SceneState& state, Problems& problems);

} // namespace keepsake::detail
