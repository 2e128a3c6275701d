#include "format/json/json_text.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace keepsake::detail {

Result<ByteView> as_utf8(ByteView input, std::string& converted) {
    const std::string_view text = input.text();
    const bool big_endian = text.starts_with("\xfe\xff");
    if (!big_endian && !text.starts_with("\xff\xfe")) {
        return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
    }
    std::u16string units(text.size() / 2 - 1, u'\0');
    std::memcpy(units.data(), text.data() + 2, units.size() * 2);
    if (big_endian) {
        std::ranges::transform(units, units.begin(), [](char16_t unit) { return std::rotl<std::uint16_t>(unit, 8); });
    }
    if (const std::size_t end = 2 + 2 * append_utf16(converted, units); end != text.size()) {
        return Error{ErrorCode::malformed, concat("byte ", end, ": the UTF-16 text has half a character")};
    }
    return converted;
}

LineCounter::Position LineCounter::at(std::size_t offset) noexcept {
    if (offset < offset_) {
        *this = LineCounter{text_};
    }
    for (; offset_ < std::min(offset, text_.size()); ++offset_) {
        const char c = text_[offset_];
        if (c == '\n' || (c == '\r' && !text_.substr(offset_).starts_with("\r\n"))) {
            position_ = {position_.line + 1, 1};
        } else if ((c & 0xc0) != 0x80) { // Not utfcpp, which counts only valid text: a comment may hold any bytes.
            ++position_.column;
        }
    }
    return position_;
}

} // namespace keepsake::detail
