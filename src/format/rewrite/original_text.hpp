#pragma once

#include <keepsake/bytes.hpp>
#include <keepsake/error.hpp>
#include <keepsake/limits.hpp>

#include <span>
#include <string>
#include <string_view>
#include <vector>

// From the bytes of a person's file to its text, and back.

namespace keepsake::detail {

/// UTF-8 without a BOM, which may lie in `converted`. Empty unless the bytes are JSON.
[[nodiscard]] std::string_view json_text_of(ByteView bytes, std::string& converted);
/// With the BOM and in the encoding of `original`. For UTF-16 the text must be valid UTF-8.
[[nodiscard]] Bytes encoded_like(std::string_view original, std::string_view text);

/// `comments` are views of `text`, in order.
void warn_of_comments(std::string_view text, std::span<const std::string_view> comments, std::string_view fate,
                      std::string_view source, const Limits& limits, std::vector<Warning>& warnings);

} // namespace keepsake::detail
