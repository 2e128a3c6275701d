#include "base/text.hpp"

// The rest of utfcpp throws. These calls do not, and those in `unchecked` get only text that was found valid.
#include <utf8/unchecked.h>

#include <algorithm>
#include <iterator>

namespace keepsake {
namespace detail {
namespace {

/// The number of units before the first surrogate without its partner. utfcpp reports one only by throwing.
std::size_t utf16_prefix(std::u16string_view units) noexcept {
    const auto is_high = [](char16_t unit) { return unit >= 0xd800 && unit < 0xdc00; };
    const auto is_low = [](char16_t unit) { return unit >= 0xdc00 && unit < 0xe000; };
    if (units.empty() || is_low(units.front())) {
        return 0;
    }
    const auto odd = std::ranges::adjacent_find(units, [&](char16_t a, char16_t b) { return is_high(a) != is_low(b); });
    const std::size_t last = std::min(static_cast<std::size_t>(odd - units.begin()), units.size() - 1);
    return is_high(units[last]) ? last : last + 1;
}

} // namespace

Character first_character(std::string_view text) noexcept {
    constexpr std::size_t longest = 4;
    if (utf8_prefix(text.substr(0, longest)) == 0) {
        return {};
    }
    const char* end = text.data();
    const char32_t code = utf8::unchecked::next(end);
    return {code, static_cast<std::size_t>(end - text.data())};
}

std::size_t utf8_prefix(std::string_view text) noexcept {
    return static_cast<std::size_t>(utf8::find_invalid(text.begin(), text.end()) - text.begin());
}

bool is_utf8(std::string_view text) noexcept {
    return utf8::is_valid(text.begin(), text.end());
}

std::size_t append_utf16(std::string& out, std::u16string_view units) {
    const std::u16string_view valid = units.substr(0, utf16_prefix(units));
    utf8::unchecked::utf16to8(valid.begin(), valid.end(), std::back_inserter(out));
    return valid.size();
}

std::string hex(std::uint32_t number, std::size_t digits) {
    std::string out(digits, '0');
    for (auto digit = out.rbegin(); digit != out.rend(); ++digit, number >>= 4) {
        *digit = "0123456789abcdef"[number & 0xf];
    }
    return out;
}

std::string lower_case(std::string_view text) {
    std::string out{text};
    for (char& c : out) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
    }
    return out;
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t longest = 80;
    std::size_t size = 0;
    while (size < text.size() && size < longest) {
        size += std::max<std::size_t>(first_character(text.substr(size)).size, 1);
    }
    return printable(text.substr(0, size)) + (size < text.size() ? "..." : "");
}

std::string quote(std::string_view text) {
    return concat("\"", excerpt(text), "\"");
}

bool is_near_miss(std::string_view name, std::string_view known) {
    const auto folded = [](std::string_view text) {
        std::string out = lower_case(text);
        for (const std::string_view space : {" ", "\t", "\xc2\xa0"}) {
            for (std::size_t at = out.rfind(space); at != std::string::npos; at = out.rfind(space, at)) {
                out.erase(at, space.size());
            }
        }
        return out;
    };
    return name != known && name.size() < known.size() + 64 && folded(name) == folded(known);
}

} // namespace detail

std::string printable(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        const auto [code, size] = detail::first_character(text);
        if (size != 0 && !detail::is_control(code)) {
            out += text.substr(0, size);
        } else if (size > 1) {
            out += "\\u" + detail::hex(code, 4);
        } else {
            out += "\\x" + detail::hex(static_cast<unsigned char>(text[0]), 2);
        }
        text.remove_prefix(std::max<std::size_t>(size, 1));
    }
    return out;
}

} // namespace keepsake
