#pragma once

#include "snapshot/snapshot_data.hpp"

namespace keepsake::detail {

// An image in the packed format exactly as it is, dangling references included, for the library's own use.

void pack_image(const Image& image, bool compress, Bytes& out);

/// Checks the rows, but not how the tables fit together. The image owns them.
Result<Image> unpack_image(ByteView bytes, const Limits& limits);

/// For bytes that the library has just made itself.
[[nodiscard]] Limits without_size_limits(Limits limits) noexcept;

} // namespace keepsake::detail
