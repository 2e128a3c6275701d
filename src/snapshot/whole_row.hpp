#pragma once

#include "snapshot/table.hpp"

namespace keepsake::detail {

/// Writes a partial row (see ObjectReader) without its marks. False if it lacks a field; what it wrote is then of no
/// use.
[[nodiscard]] bool write_whole_row(const Layout& layout, ByteReader& in, ByteWriter& out);

} // namespace keepsake::detail
