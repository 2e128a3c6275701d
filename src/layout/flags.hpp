#pragma once

#include "layout/layout.hpp"

// As a Value, a combination of flags is a text such as `ground|water`. Bits without a name are a number at its end.

namespace keepsake::detail {

/// Empty if none of the bits has a name.
[[nodiscard]] std::string flags_text(const Layout& layout, std::uint64_t bits);
/// Without the spaces around them. An empty text has none.
[[nodiscard]] std::vector<std::string_view> split_flags(std::string_view text);
/// Nothing unless the part is a number.
[[nodiscard]] std::optional<std::uint64_t> unnamed_flags(std::string_view part);
[[nodiscard]] bool is_flag_name(std::string_view name);
/// Those that the enum's number has.
[[nodiscard]] std::uint64_t flag_bits(const Layout& layout) noexcept;

} // namespace keepsake::detail
