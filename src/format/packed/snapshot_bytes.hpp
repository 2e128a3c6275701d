#pragma once

#include "snapshot/snapshot_data.hpp"

namespace keepsake::detail {

// A snapshot in the packed format exactly as it is, dangling references included, for the library's own use.

void pack_snapshot(const SnapshotData& world, bool compress, Bytes& out);

/// Checks the rows, but not how the tables fit together. The snapshot owns them.
Result<SnapshotData> unpack_snapshot(ByteView bytes, const Limits& limits);

/// For bytes that the library has just made itself.
[[nodiscard]] Limits without_size_limits(Limits limits) noexcept;

} // namespace keepsake::detail
