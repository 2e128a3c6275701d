#pragma once

#include "delta/compare.hpp"

namespace keepsake::detail {

// The way from one snapshot to the next, position by position. Unlike a Delta it keeps pool order, gaps and the free
// list, and so gives back exactly the snapshot. docs/delta-formats.md specifies the bytes.

[[nodiscard]] Bytes make_step(const SnapshotData& before, const SnapshotData& after, const Comparison& comparison,
                              bool compress);

/// After an error the snapshot is of no use. It does not check how the tables fit together.
Result<void> take_step(SnapshotData& world, ByteView step, const Limits& limits, bool is_trusted);

/// Whether the step has edits of bytes, which a replay of version 1 cannot hold.
[[nodiscard]] bool has_edits(ByteView step) noexcept;

} // namespace keepsake::detail
