#pragma once

#include "delta/compare.hpp"

namespace keepsake::detail {

// The way from one image to the next, position by position. Unlike a Delta it keeps pool order, gaps and the free list,
// and so gives back exactly the image. docs/delta-formats.md specifies the bytes.

[[nodiscard]] Bytes make_step(const Image& before, const Image& after, const Comparison& comparison, bool compress);

/// After an error the image is of no use. It does not check how the tables fit together.
Result<void> take_step(Image& image, ByteView step, const Limits& limits);

} // namespace keepsake::detail
