#include "format/json/json_reader.hpp"

#include "base/value_tools.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace keepsake::detail {
namespace {

template <class T>
KEEPSAKE_NOINLINE const char* parse_with_exponent(const char* first, const char* last, T& number) {
    return fast_float::from_chars(first, last, number).ptr;
}

/// Whether a double prints as the digits of this integer literal, as it does if a double is what wrote them.
bool keeps_digits(std::string_view literal, double number) {
    std::array<char, 320> text{};
    const auto print = [&](std::chars_format format) {
        return std::string{text.data(), std::to_chars(text.data(), text.data() + text.size(), number, format).ptr};
    };
    std::string shortest = print(std::chars_format::scientific);
    shortest.erase(shortest.find('e'));
    std::erase(shortest, '.');
    shortest.resize(literal.size(), '0');
    return literal == shortest || literal == print(std::chars_format::fixed);
}

std::string half_of_a_pair(std::string_view escape) {
    return concat(escape, " is half of a surrogate pair");
}

} // namespace

KEEPSAKE_NOINLINE bool JsonReader::fail(ErrorCode code, std::string message) {
    if (!error_) {
        error_ = SyntaxError{{code, std::move(message)}, offset()};
    }
    at_ = end_;
    return false;
}

KEEPSAKE_NOINLINE bool JsonReader::fail_expected(std::string_view what) {
    const std::string_view rest{at_, std::min<std::size_t>(static_cast<std::size_t>(end_ - at_), 24)};
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t\r\n,:[]{}", 1));
    return fail(ErrorCode::malformed,
                concat("expected ", what, ", found ",
                       rest.empty() ? "the end of the input" : concat("'", printable(word), "'")));
}

KEEPSAKE_NOINLINE char JsonReader::skip_space() {
    while (at_ != end_) {
        const char c = *at_;
        if (c == ' ' || c == '\n' || c == '\r' || c == '\t') {
            ++at_;
        } else if (c == '/' && take("//")) {
            at_ = std::find_if(at_, end_, [](char next) { return next == '\n' || next == '\r'; });
        } else if (const std::string_view rest{at_, end_}; c == '/' && rest.starts_with("/*")) {
            const std::size_t close = rest.find("*/", 2);
            if (close == std::string_view::npos) {
                fail(ErrorCode::malformed, "the comment is never closed");
            } else {
                at_ += close + 2;
            }
        } else {
            return c;
        }
    }
    return 0;
}

void JsonReader::finish() {
    next_char();
    if (at_ != end_) {
        fail_expected("the end of the input");
    }
}

template <class T>
const char* JsonReader::parse_real(T& number) {
    // fast_float also takes "inf", ".5", "01", "1.", "1.e3" and the start of "1e", none of which is JSON.
    const char* first = first_digit();
    if (first == nullptr) {
        return nullptr;
    }
    // Out of range it gives zero or infinity, and only later versions add an error.
    const char* end = fast_float::from_chars(first, end_, number, fast_float::chars_format::fixed).ptr;
    if (end[-1] == '.') {
        return nullptr;
    }
    if (is_exponent(end)) [[unlikely]] {
        const char* mark = std::exchange(end, parse_with_exponent(first, end_, number));
        end = end != mark ? end : nullptr;
    }
    // fast_float would branch on the sign, which is hard to predict.
    number = std::copysign(number, static_cast<T>(at_ - first));
    return end;
}

template <class T>
bool JsonReader::read_real(T& number) {
    const char* end = parse_real(number);
    if (end == nullptr || is_infinite(number)) {
        return false;
    }
    at_ = end;
    return true;
}

KEEPSAKE_NOINLINE KEEPSAKE_FLATTEN bool JsonReader::read(float& number) {
    return read_real(number);
}

KEEPSAKE_NOINLINE KEEPSAKE_FLATTEN bool JsonReader::read(double& number) {
    return read_real(number);
}

Value JsonReader::read_number() {
    double number = 0;
    const char* end = parse_real(number);
    if (end == nullptr) {
        fail_expected("a value");
        return {};
    }
    const std::string_view literal{std::exchange(at_, end), end};
    if (const std::optional<Integer> integer = whole_literal(literal);
        integer && integer->negative == literal.starts_with('-')) {
        return integer->to_value();
    }
    if (is_infinite(number)) {
        remark_ = {ErrorCode::out_of_range, concat(excerpt(literal), " is too large for a double")};
        number = 0;
    } else if (literal.find_first_of(".eE") == std::string_view::npos && !keeps_digits(literal, number)) {
        remark_ = {ErrorCode::ambiguous,
                   concat(excerpt(literal), " is beyond 64 bits and was rounded to ", describe(number))};
    }
    return number;
}

Value JsonReader::scalar() {
    if (std::string_view text; read(text)) {
        return text;
    }
    if (bool flag = false; read(flag)) {
        return flag;
    }
    if (take("null")) {
        return {};
    }
    if (take("NaN")) {
        return std::numeric_limits<double>::quiet_NaN();
    }
    if (const bool negative = take("-Infinity"); negative || take("Infinity")) {
        return (negative ? -1 : 1) * std::numeric_limits<double>::infinity();
    }
    return read_number();
}

KEEPSAKE_NOINLINE bool JsonReader::read_escaped(std::string_view& text) {
    const char* opening = at_++;
    unescaped_.clear();
    while (at_ != end_ && *at_ != '"') {
        const char* special = std::find_if(at_, end_, [](char c) { return c == '"' || c == '\\' || (c & 0xe0) == 0; });
        if (const std::size_t size = utf8_prefix({at_, special}); size != 0) {
            unescaped_.append(at_, size);
            at_ += size;
        } else if (at_ != special) {
            fail(ErrorCode::malformed,
                 concat("the byte ", printable({at_, 1}), " is not UTF-8; save the file as UTF-8"));
        } else if (*at_ == '\\') {
            read_escape();
        } else {
            fail(ErrorCode::malformed, *at_ == '\n' || *at_ == '\r'
                                           ? "the string is not closed on its line"
                                           : concat("a string holds the control code ", printable({at_, 1})));
        }
    }
    if (at_ == end_) {
        at_ = opening;
        return fail(ErrorCode::malformed, "the input ends inside this string");
    }
    ++at_;
    text = unescaped_;
    return true;
}

void JsonReader::read_escape() {
    constexpr std::string_view escapes = "\"\\/bfnrt";
    constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
    if (const std::size_t which = end_ - at_ > 1 ? escapes.find(at_[1]) : std::string_view::npos;
        which != std::string_view::npos) {
        unescaped_ += meanings[which];
        at_ += 2;
        return;
    }
    const char* start = at_;
    std::array<char16_t, 2> units{read_code_unit()};
    if (append_utf16(unescaped_, {units.data(), 1}) == 1) {
        return;
    }
    const char* next = at_;
    units[1] = std::string_view{at_, end_}.starts_with("\\u") ? read_code_unit() : u'\0';
    if (append_utf16(unescaped_, {units.data(), 2}) == 2) {
        return;
    }
    at_ = start;
    if (!mends_text_ || error_) {
        fail(ErrorCode::malformed, half_of_a_pair(concat("\\u", hex(units[0], 4))));
        return;
    }
    if (offset() > last_mended_) {
        last_mended_ = offset();
        first_mended_ = std::min(first_mended_, last_mended_);
        ++mended_count_;
    }
    unescaped_ += "\xef\xbf\xbd";
    at_ = next;
}

void JsonReader::warn_of_mended_text(Problems& problems) const {
    if (mended_count_ != 0) {
        problems.warn_once(
            "half of a pair",
            {ErrorCode::ambiguous, half_of_a_pair({begin_ + first_mended_, 6}) + ", and was read as U+FFFD"},
            {first_mended_}, mended_count_);
    }
}

char16_t JsonReader::read_code_unit() {
    const std::string_view escape = std::string_view{at_, end_}.substr(0, 6);
    if (escape.size() != 6 || escape[1] != 'u' ||
        std::ranges::any_of(escape.substr(2), [](char c) { return hex_value(c) < 0; })) {
        fail_expected(R"(an escape such as \n or \u00e9 (write \\ for a backslash))");
        return 0;
    }
    std::uint16_t code = 0;
    std::from_chars(at_ + 2, at_ + escape.size(), code, 16);
    at_ += escape.size();
    return code;
}

} // namespace keepsake::detail
