#pragma once

#include <keepsake/id.hpp>
#include <keepsake/text.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace keepsake::detail {

struct Character {
    char32_t code = 0;
    /// 0 if the text does not start with valid UTF-8.
    std::size_t size = 0;
};

[[nodiscard]] Character first_character(std::string_view text) noexcept;
/// The size of the longest start of the text that is valid UTF-8.
[[nodiscard]] std::size_t utf8_prefix(std::string_view text) noexcept;
[[nodiscard]] bool is_utf8(std::string_view text) noexcept;
/// Whether text can be the name of a type, field or enum value. The bound keeps a file from multiplying its size
/// through a name that every row repeats.
[[nodiscard]] inline bool is_name(std::string_view text) noexcept {
    return !text.empty() && text.size() <= 255 && is_utf8(text);
}
/// Appends UTF-16 as UTF-8, up to the first half of a surrogate pair that stands alone. Returns how many units it took.
std::size_t append_utf16(std::string& out, std::u16string_view units);

/// Whether a terminal would act on the character rather than show it.
[[nodiscard]] constexpr bool is_control(char32_t code) noexcept {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

[[nodiscard]] constexpr bool is_digit(char c) noexcept {
    return c >= '0' && c <= '9';
}
/// Printable ASCII without quotes or backslashes, which every format holds as it is.
[[nodiscard]] constexpr bool is_plain_text(std::string_view text) noexcept {
    bool plain = true;
    for (const char c : text) {
        plain = static_cast<unsigned char>(c - 0x20) < 0x5f && c != '"' && c != '\\' && plain;
    }
    return plain;
}
/// -1 for anything but a hex digit.
[[nodiscard]] constexpr int hex_value(char c) noexcept {
    const int lower = c | 0x20;
    return is_digit(c) ? c - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}
/// Lower case, padded to `digits`.
[[nodiscard]] std::string hex(std::uint32_t number, std::size_t digits);
[[nodiscard]] std::string lower_case(std::string_view text);

/// Text from a file for a message: printable, and cut short if it is long.
[[nodiscard]] std::string excerpt(std::string_view text);
[[nodiscard]] std::string quote(std::string_view text);

[[nodiscard]] inline bool contains(std::span<const std::string> names, std::string_view name) {
    return std::ranges::find(names, name) != names.end();
}

/// Whether two names differ only by case or spaces.
[[nodiscard]] bool is_near_miss(std::string_view name, std::string_view known);

/// `; did you mean "known"?` if one of `candidates` is a near miss, else nothing.
template <class Range, class NameOf>
[[nodiscard]] std::string suggestion(std::string_view name, const Range& candidates, NameOf name_of) {
    for (const auto& candidate : candidates) {
        if (is_near_miss(name, name_of(candidate))) {
            return "; did you mean " + quote(name_of(candidate)) + "?";
        }
    }
    return {};
}

inline void append_to(std::string& out, std::string_view text) {
    out += text;
}
inline void append_to(std::string& out, std::integral auto number) {
    out += std::to_string(number);
}
inline void append_to(std::string& out, Id id) {
    append_to(out, static_cast<std::uint64_t>(id));
}

/// Joins text, integers and ids.
template <class... Parts>
[[nodiscard]] std::string concat(const Parts&... parts) {
    std::string out;
    (append_to(out, parts), ...);
    return out;
}

} // namespace keepsake::detail
