#include "format/rewrite/original_text.hpp"

#include "base/text.hpp"
#include "format/detect.hpp"
#include "format/json/json_text.hpp"

#include <utf8/unchecked.h>

#include <iterator>

namespace keepsake::detail {

Bytes encoded_like(std::string_view original, std::string_view text) {
    const bool big_endian = original.starts_with("\xfe\xff");
    if (!big_endian && !original.starts_with("\xff\xfe")) {
        return to_bytes(concat(original.starts_with("\xef\xbb\xbf") ? original.substr(0, 3) : "", text));
    }
    std::u16string units{u'\xfeff'};
    utf8::unchecked::utf8to16(text.begin(), text.end(), std::back_inserter(units));
    Bytes bytes;
    bytes.reserve(2 * units.size());
    for (const char16_t unit : units) {
        bytes.push_back(static_cast<std::byte>(big_endian ? unit >> 8 : unit & 0xff));
        bytes.push_back(static_cast<std::byte>(big_endian ? unit & 0xff : unit >> 8));
    }
    return bytes;
}

void warn_of_comments(std::string_view text, std::span<const std::string_view> comments, std::string_view fate,
                      std::string_view source, const Limits& limits, std::vector<Warning>& warnings) {
    const std::string name = source.empty() ? "<input>" : printable(source);
    LineCounter lines{text};
    for (const std::string_view comment : comments.first(std::min(comments.size(), limits.max_problems))) {
        const auto [line, column] = lines.at(static_cast<std::size_t>(comment.data() - text.data()));
        warnings.push_back(
            {ErrorCode::not_saved, concat(name, ":", line, ":", column, ": the comment ", quote(comment), " ", fate)});
    }
    if (comments.size() > limits.max_problems) {
        warnings.push_back({ErrorCode::limit_exceeded, concat(name, ": ", comments.size() - limits.max_problems,
                                                              " more not listed (max_problems)")});
    }
}

std::string_view json_text_of(ByteView bytes, std::string& converted) {
    const bool is_json = detect_format(bytes, FileKind::scene).value_or(Format::packed) == Format::json;
    return is_json ? as_utf8(bytes, converted).value_or({}).text() : std::string_view{};
}

} // namespace keepsake::detail
