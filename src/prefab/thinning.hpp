#pragma once

#include "prefab/kind.hpp"
#include "snapshot/snapshot_data.hpp"

namespace keepsake::detail {

/// Leaves the instances of a save with short links only what their kinds override. Rows that go or become partial leave
/// gaps, so that a load can put them back in their places.
void keep_only_overrides(SnapshotData& world, const Kinds& kinds);

/// The same with links that were taken out of the world, in the tables for which `wanted` is true.
void keep_only_overrides(SnapshotData& world, const Table& links, const Kinds& kinds,
                         FunctionRef<bool(const Table&)> wanted);

} // namespace keepsake::detail
