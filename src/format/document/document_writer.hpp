#pragma once

#include "snapshot/snapshot_data.hpp"

#include <keepsake/executor.hpp>

namespace keepsake::detail {

/// The image must not dangle. Both stop early once the output is past the limit of input.
void write_json(const Image& image, bool pretty, const Limits& limits, ByteWriter& out, const Executor& executor);
void write_msgpack(const Image& image, const Limits& limits, ByteWriter& out, const Executor& executor);

} // namespace keepsake::detail
