#pragma once

#include "snapshot/snapshot_data.hpp"

#include <optional>

namespace keepsake::detail {

/// The snapshot without the properties that say nothing: unset values, and the spelling of a guid that was replaced.
/// That is the snapshot itself, or a copy in `storage`, which may hold the snapshot already.
[[nodiscard]] const SnapshotData& without_idle_rows(const SnapshotData& world, std::optional<SnapshotData>& storage);

/// The snapshot without what only packed can tell apart, so that it compares equal to its conversions: no dangling
/// references, no properties at their unset value, and the same nested versions for all rows of a table.
/// That is the snapshot itself, or a copy in `storage`.
[[nodiscard]] const SnapshotData& made_comparable(const SnapshotData& world, std::optional<SnapshotData>& storage);

} // namespace keepsake::detail
