#pragma once

#include "delta/delta_data.hpp"
#include "snapshot/snapshot_data.hpp"

namespace keepsake::detail {

/// Makes changes fit a world that has moved on since they were made: they win field by field, but those to an entity or
/// a component that is gone are dropped. Gives the world with them, or fails if the two make a cycle or a duplicate.
Result<SnapshotData> rebase(DeltaData& changes, const SnapshotData& world, const Limits& limits);

} // namespace keepsake::detail
