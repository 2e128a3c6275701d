#pragma once

#include "delta/delta_data.hpp"
#include "snapshot/snapshot_data.hpp"

namespace keepsake::detail {

/// Applies a delta to a snapshot that owns its rows, checking it change by change. After an error the snapshot is of no
/// use.
void patch_snapshot(SnapshotData& world, const DeltaData& delta, Problems& problems);

} // namespace keepsake::detail
