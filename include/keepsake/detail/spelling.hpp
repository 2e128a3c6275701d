#pragma once

#include <cstddef>
#include <string_view>

namespace keepsake::detail {

/// The name that a compiler's text of a member or an enum's value ends with; empty for a value that has none.
[[nodiscard]] constexpr std::string_view name_in_spelling(const char* text, std::size_t size) {
    const auto is_in_name = [](char c) {
        return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || (c & 0x80) != 0;
    };
#if defined(_MSC_VER) && !defined(__clang__)
    size -= sizeof "(void)" - 1;
#endif
    while (text[size - 1] == ']' || text[size - 1] == '}' || text[size - 1] == ')' || text[size - 1] == '>') {
        --size;
    }
    std::size_t start = size;
    while (is_in_name(text[start - 1])) {
        --start;
    }
    return start == size || (text[start] >= '0' && text[start] <= '9') ? std::string_view{}
                                                                       : std::string_view{text + start, size - start};
}

} // namespace keepsake::detail
