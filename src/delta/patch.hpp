#pragma once

#include "delta/delta_data.hpp"
#include "snapshot/snapshot_data.hpp"

namespace keepsake::detail {

/// Applies a delta to a snapshot that owns its rows, checking it change by change. After an error the snapshot is of no
/// use.
void patch_snapshot(SnapshotData& world, const DeltaData& delta, Problems& problems);

/// Whether the change's old value, if it has one, is what is there. References pass, as in RowMixer::agrees.
[[nodiscard]] bool agrees(const Value* present, const ValueChange& change, const DeltaData& delta);

} // namespace keepsake::detail
