#pragma once

#include "delta/splices.hpp"
#include "snapshot/renumber.hpp"

#include <vector>

namespace keepsake::detail {

// A history's steps hold small changes of large fields as splices. The nearest step on either side of its position
// finds the whole field in the baseline, and each further one in the step before it. These keep that chain whole.

/// The steps of a history, each list from its position outward.
struct StepsAround {
    std::vector<DeltaData*> done;
    std::vector<DeltaData*> undone;
};

/// For a baseline that is about to move from `base` to `live`, which `taken` alone should explain. Where a listener or
/// a converter has made a field end up otherwise, the steps that counted on it get it whole. `taken` has no splices.
void secure_splices(const StepsAround& steps, const SnapshotData& base, const DeltaData& taken,
                    const SnapshotData& live);

/// Gives the steps' entities other ids. `base` must still have the old ones.
void renumber_steps(const StepsAround& steps, const SnapshotData& base, const IdMap& new_ids);

} // namespace keepsake::detail
