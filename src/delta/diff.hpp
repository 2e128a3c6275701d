#pragma once

#include "delta/compare.hpp"
#include "delta/delta_data.hpp"

namespace keepsake::detail {

struct DiffRequest {
    bool keep_old_values = false;
    bool structure_only = false;
    /// Leaves the unchanged fields out of updates.
    bool sparse = false;
    /// For a delta that only the scene of both snapshots will see.
    bool keeps_short_rows = false;
};

/// Entities match by id. The stream, the names and dangling references are left to the caller.
[[nodiscard]] DeltaData make_delta(const SnapshotData& before, const SnapshotData& after, const Comparison& comparison,
                                   const DiffRequest& request);

/// Nulls the delta's references to entities that are not there on their side of it, and gives it the warnings.
void null_dangling(DeltaData& delta, FunctionRef<bool(Id)> is_there_after);

/// All that differs between two snapshots that do not dangle, with the names of the entities.
[[nodiscard]] DeltaData diff_by_id(const SnapshotData& before, const SnapshotData& after, bool keep_old_values);

} // namespace keepsake::detail
