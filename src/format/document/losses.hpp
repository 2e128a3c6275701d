#pragma once

#include "snapshot/snapshot_data.hpp"

namespace keepsake::detail {

/// Warns of whatever packed keeps and a scene document of this snapshot would not.
void warn_of_document_losses(const SnapshotData& world, Problems& problems);

/// Fails for a map or set whose keys a document could not tell apart.
void check_document_keys(const SnapshotData& world, Problems& problems);

} // namespace keepsake::detail
