#include "inspector/field_text.hpp"

#include "inspector/field_number.hpp"

#include <keepsake/guid.hpp>
#include <keepsake/text.hpp>

#include <imgui.h>
#include <utf8/unchecked.h>

#include <algorithm>
#include <charconv>

namespace keepsake::detail::panels {
namespace {

void append_hex(std::string& out, unsigned char byte) {
    constexpr std::string_view digits = "0123456789abcdef";
    out += digits[byte >> 4U];
    out += digits[byte & 15U];
}

/// Takes two digits from the front.
std::optional<unsigned char> take_hex(std::string_view& text) {
    unsigned char byte = 0;
    const std::string_view digits = text.substr(0, 2);
    if (std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr - digits.data() != 2) {
        return std::nullopt;
    }
    text.remove_prefix(2);
    return byte;
}

/// Empty unless the text starts with valid UTF-8.
std::string_view leading_character(std::string_view text) {
    const std::string_view longest = text.substr(0, 4);
    auto end = longest.begin();
    if (utf8::find_invalid(end, longest.end()) != end) {
        utf8::unchecked::next(end);
    }
    return {longest.begin(), end};
}

/// The length of the first character, or 0 if a text field would hide or replace it.
std::size_t typable_length(std::string_view text) {
    const std::string_view character = leading_character(text);
    const bool fits = character.size() < 4 || sizeof(ImWchar) == 4;
    return fits && printable(character) == character ? character.size() : 0;
}

bool needs_escapes(std::string_view text) {
    while (!text.empty() && typable_length(text) != 0) {
        text.remove_prefix(typable_length(text));
    }
    return !text.empty();
}

std::string with_escapes(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        const std::size_t length = typable_length(text);
        if (text[0] == '\\' || text[0] == '\n' || text[0] == '\t') {
            out += text[0] == '\\' ? "\\\\" : text[0] == '\n' ? "\\n" : "\\t";
        } else if (length == 0) {
            append_hex(out += "\\x", static_cast<unsigned char>(text[0]));
        } else {
            out += text.substr(0, length);
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return out;
}

Result<Value> without_escapes(std::string_view text) {
    std::string out;
    for (std::size_t slash = text.find('\\'); slash != std::string_view::npos; slash = text.find('\\')) {
        out += text.substr(0, slash);
        const char letter = slash + 1 < text.size() ? text[slash + 1] : '\0';
        text.remove_prefix(std::min(slash + 2, text.size()));
        if (letter == '\\' || letter == 'n' || letter == 't') {
            out += letter == 'n' ? '\n' : letter == 't' ? '\t' : '\\';
        } else if (const std::optional<unsigned char> byte = letter == 'x' ? take_hex(text) : std::nullopt) {
            out += static_cast<char>(*byte);
        } else {
            return Error{ErrorCode::malformed, R"(in this text a backslash starts \n, \t, \x1b or \\)"};
        }
    }
    return Value{out.append(text)};
}

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

Result<Value> parse_bytes(std::string_view text) {
    Bytes bytes;
    while (!(text = trimmed(text)).empty()) {
        const std::optional<unsigned char> byte = take_hex(text);
        if (!byte) {
            return Error{ErrorCode::malformed, "expected pairs of hex digits, found \"" + display_text(text) + '"'};
        }
        bytes.push_back(std::byte{*byte});
    }
    return Value{std::move(bytes)};
}

} // namespace

std::string field_text(const Value& value) {
    if (const auto* text = value.get_if<std::string>()) {
        return needs_escapes(*text) ? with_escapes(*text) : *text;
    }
    if (const auto* bytes = value.get_if<Bytes>()) {
        std::string out;
        for (const std::byte byte : *bytes) {
            append_hex(out += out.empty() ? "" : " ", static_cast<unsigned char>(byte));
        }
        return out;
    }
    const auto* date = value.get_if<Date>();
    return date != nullptr ? date->to_string() : number_text(value);
}

Result<Value> parse_field(const FieldType& type, const std::string& text, const Value& old) {
    switch (type.kind) {
    case FieldType::Kind::string:
        return needs_escapes(text_in(old)) ? without_escapes(text) : Value{text};
    case FieldType::Kind::bytes:
        return parse_bytes(text);
    case FieldType::Kind::guid: {
        const Result<Guid> guid = trimmed(text).empty() ? Guid{} : Guid::parse(trimmed(text));
        return guid ? Result<Value>{guid->to_string()} : guid.error();
    }
    case FieldType::Kind::date: {
        const Result<Date> date = Date::parse(trimmed(text));
        return date ? Result<Value>{*date} : date.error();
    }
    default:
        return parse_number(type, trimmed(text));
    }
}

std::string display_text(std::string_view text) {
    constexpr std::size_t longest = 200;
    std::size_t length = std::min(text.size(), longest);
    // A character that the cut would split is left out.
    for (std::size_t start = longest - 3; start < length; ++start) {
        length = start + leading_character(text.substr(start)).size() > longest ? start : length;
    }
    return printable(text.substr(0, length)) + (length < text.size() ? "..." : "");
}

bool mentions(std::string_view text, std::string_view part) {
    const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : +letter; };
    return part.empty() || !std::ranges::search(text, part, {}, lower, lower).empty();
}

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
    std::string text = std::to_string(count);
    for (std::size_t at = text.size(); at > 3;) {
        text.insert(at -= 3, 1, ',');
    }
    return text.append(" ").append(count == 1 ? one : many);
}

} // namespace keepsake::detail::panels
