#pragma once

#include "snapshot/snapshot_data.hpp"

#include <keepsake/fwd.hpp>

namespace keepsake::detail {

/// Drops the game's components and resources, which leaves a world that built_in_schema() can load.
void keep_built_ins(SnapshotData& world);

struct BuiltInCheck {
    /// Of built_in_schema(). May be null.
    const Prefabs* prefabs = nullptr;
    /// Also reports the mistakes in a level that a load lets pass.
    bool finds_mistakes = false;
};

/// Takes the library's own types through the steps of a load, which need no type of the game. The world must have no
/// dangling references, and is good only for wording the messages afterwards.
void check_built_ins(SnapshotData& world, const BuiltInCheck& check, Problems& problems);

} // namespace keepsake::detail
