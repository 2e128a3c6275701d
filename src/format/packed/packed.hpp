#pragma once

#include "format/decoded.hpp"

namespace keepsake::detail {

/// The snapshot must not dangle. Returns the size of the content before compression.
std::uint64_t write_packed(const SnapshotData& world, bool compress, ByteWriter& out, const Executor& executor = {});

[[nodiscard]] Error content_too_large(const Limits& limits);

/// Tables that were not compressed borrow their rows from `file`.
void read_packed(ByteView file, const ReadRequest& request, Decoded& result, Problems& problems);

} // namespace keepsake::detail
