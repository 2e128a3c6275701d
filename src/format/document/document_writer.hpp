#pragma once

#include "snapshot/snapshot_data.hpp"

#include <keepsake/executor.hpp>

namespace keepsake::detail {

/// The snapshot must not dangle. Both stop early once the output is past the limit of input.
void write_json(const SnapshotData& world, bool pretty, const Limits& limits, ByteWriter& out,
                const Executor& executor);
void write_msgpack(const SnapshotData& world, const Limits& limits, ByteWriter& out, const Executor& executor);

} // namespace keepsake::detail
