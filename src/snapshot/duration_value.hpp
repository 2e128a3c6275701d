#pragma once

#include "layout/layout.hpp"

namespace keepsake::detail {

/// A duration as seconds, or a time point as a Date. Where those would not be exact it gives text that is.
[[nodiscard]] Value read_duration(const Layout& layout, ByteReader& in);

/// The way back. Fails, and writes nothing, unless the value is a whole number of ticks that fits.
Result<void> write_duration(const Layout& layout, const Value& value, ByteWriter& out);

} // namespace keepsake::detail
