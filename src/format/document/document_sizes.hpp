#pragma once

#include <keepsake/inspect.hpp>

namespace keepsake::detail {

/// Of a valid document, whose components are known to take `components` bytes.
[[nodiscard]] SizeInfo document_sizes(ByteView document, Format format, bool is_plain_data, std::uint64_t components);

} // namespace keepsake::detail
