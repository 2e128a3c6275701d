#pragma once

/// @file
/// The versions of the library and of its packed format. See docs/compatibility.md.

#include <cstdint>
#include <string_view>

namespace keepsake {

/// The library's version, such as "0.1.0".
[[nodiscard]] std::string_view version() noexcept;

/// The packed format version that this library writes wherever that will do.
inline constexpr std::uint16_t packed_format_version = 1;
/// The newest that it reads: that of a save with a thumbnail, and of a replay with small changes of large rows.
inline constexpr std::uint16_t newest_packed_format_version = 2;

} // namespace keepsake
