#pragma once

/// @file
/// Safe display of text that came from a file.

#include <string>
#include <string_view>

namespace keepsake {

/// Text from a file made safe for a terminal or a log: control codes, direction overrides and bytes that are not
/// UTF-8 become escapes such as `\x1b`.
[[nodiscard]] std::string printable(std::string_view text);

} // namespace keepsake
