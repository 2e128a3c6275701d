#pragma once

#include "snapshot/snapshot_data.hpp"

namespace keepsake::detail {

/// Every row belongs to an entity of the snapshot, and no entity has a type twice.
void check_membership(const SnapshotData& world, const IdIndex& index, Problems& problems);

/// Parents are entities of the snapshot, form no cycle, and are not too many above each other.
void check_hierarchy(const SnapshotData& world, Problems& problems);

/// No guid comes twice.
void check_guids(const SnapshotData& world, Problems& problems);

} // namespace keepsake::detail
