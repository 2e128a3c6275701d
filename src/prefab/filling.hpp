#pragma once

#include "prefab/prefab_record.hpp"

namespace keepsake::detail {

/// Makes the instances of a save with full links as they were when it was written, from the prefabs that it remembers.
/// A scene migration then sees them as it sees any entity.
void fill_from_saved_prefabs(SnapshotData& world, const SavedPrefabs& saved);

} // namespace keepsake::detail
