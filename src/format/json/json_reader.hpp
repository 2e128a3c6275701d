#pragma once

#include "base/byte_io.hpp"
#include "base/number.hpp"
#include "base/processor.hpp"
#include "base/text.hpp"
#include "format/document/precedent.hpp"
#include "format/document/syntax.hpp"

#include <keepsake/value.hpp>

#include <charconv>
#include <string>
#include <string_view>
#include <utility>

namespace keepsake::detail {

/// Reads JSON in one pass and in place, with comments, trailing commas, NaN and Infinity. See document/syntax.hpp.
class JsonReader {
public:
    explicit JsonReader(ByteView text) noexcept : begin_{text.text().data()}, at_{begin_}, end_{begin_ + text.size()} {}

    [[nodiscard]] const std::optional<SyntaxError>& error() const noexcept { return error_; }
    /// Of the next value, after peek().
    [[nodiscard]] std::size_t offset() const noexcept { return static_cast<std::size_t>(at_ - begin_); }
    void seek(std::size_t offset) noexcept { at_ = error_ ? end_ : begin_ + offset; }
    void retry(std::size_t offset) noexcept {
        error_.reset();
        seek(offset);
    }
    /// Set by scalar() for a number that is too large, or an integer that it had to round.
    [[nodiscard]] std::optional<Error> take_remark() { return std::exchange(remark_, std::nullopt); }

    /// From now on an escape that is half of a surrogate pair reads as U+FFFD. Until then it is an error.
    void mend_text() noexcept { mends_text_ = true; }
    void warn_of_mended_text(Problems& problems) const;

    Token peek() {
        switch (next_char()) {
        case '{':
            return Token::object;
        case '[':
            return Token::array;
        case 'n':
            return Token::null;
        default:
            if (at_ == end_) [[unlikely]] {
                fail_expected("a value");
                return Token::invalid;
            }
            return Token::scalar;
        }
    }

    Cursor enter() noexcept { return {0, *at_++ == '{'}; }

    bool next(Cursor& cursor) {
        const char close = cursor.is_object ? '}' : ']';
        if (end_ - at_ >= 2) [[likely]] {
            if (*at_ == close) {
                ++at_;
                return false;
            }
            if (const int comma = cursor.count != 0 ? 1 : 0; at_[comma] == '{' && (comma == 0 || *at_ == ',')) {
                at_ += comma;
                ++cursor.count;
                return true;
            }
        }
        return next_in_any_spelling(cursor, close);
    }

    bool take_key(std::string_view plain) {
        const std::size_t size = plain.size();
        if (next_char() != '"' || static_cast<std::size_t>(end_ - at_) < size + 3 || !starts_with_key(at_ + 1, plain) ||
            at_[size + 1] != '"' || at_[size + 2] != ':') {
            return false;
        }
        at_ += size + 3;
        return true;
    }

    bool take_again(ByteView text) noexcept {
        prefetch(at_, far_ahead);
        if (!goes_on_with(at_, static_cast<std::size_t>(end_ - at_), text)) {
            return false;
        }
        at_ += text.size();
        return true;
    }

    /// The view lasts until the next string is read.
    bool key(std::string_view& text) {
        if (!read(text)) [[unlikely]] {
            return fail_expected("a key in double quotes");
        }
        if (next_char() != ':') [[unlikely]] {
            return fail_expected("':'");
        }
        ++at_;
        return true;
    }

    bool read(std::string_view& text) {
        if (next_char() != '"') {
            return false;
        }
        const char* start = at_ + 1;
        const char* stop = start;
        while (stop != end_ && is_plain(*stop)) {
            ++stop;
        }
        if (stop == end_ || *stop != '"') [[unlikely]] {
            return read_escaped(text);
        }
        text = {start, stop};
        at_ = stop + 1;
        return true;
    }

    bool read(bool& flag) {
        flag = next_char() == 't';
        return flag ? take("true") : take("false");
    }

    template <std::integral T>
    bool read(T& number) {
        if (first_digit() == nullptr) {
            return false;
        }
        const auto [end, problem] = std::from_chars(at_, end_, number);
        if (problem != std::errc{} || char_at(end) == '.' || is_exponent(end)) {
            return false;
        }
        at_ = end;
        return true;
    }

    bool read(float& number);
    bool read(double& number);

    Value scalar();
    /// Checks that nothing follows the document.
    void finish();

private:
    static bool is_plain(char c) noexcept { return static_cast<signed char>(c) >= 0x20 && c != '"' && c != '\\'; }

    /// The first character that is no space or comment; 0 at the end.
    char next_char() {
        if (at_ != end_ && *at_ > '/') [[likely]] {
            return *at_;
        }
        return at_ != end_ && (*at_ == '"' || *at_ == ',') ? *at_ : skip_space();
    }

    bool take(std::string_view word) noexcept {
        const bool found = std::string_view{at_, end_}.starts_with(word);
        at_ += found ? word.size() : 0;
        return found;
    }

    /// 0 at the end.
    [[nodiscard]] char char_at(const char* at) const noexcept { return at != end_ ? *at : '\0'; }

    [[nodiscard]] bool is_exponent(const char* at) const noexcept { return (char_at(at) | 0x20) == 'e'; }

    /// Of the number that comes next; null unless it starts as JSON's numbers do. Consumes nothing.
    const char* first_digit() {
        const auto past_sign = [&] { return at_ + static_cast<int>(char_at(at_) == '-'); };
        const char* first = past_sign();
        if (!is_digit(char_at(first))) [[unlikely]] {
            next_char();
            first = past_sign();
        }
        // In one comparison, because a zero before a point is too common to branch on.
        const unsigned digit = static_cast<unsigned char>(char_at(first) - '0');
        return digit < 10 && digit >= static_cast<unsigned>(is_digit(char_at(first + 1))) ? first : nullptr;
    }

    KEEPSAKE_NOINLINE bool next_in_any_spelling(Cursor& cursor, char close) {
        char c = next_char();
        if (cursor.count++ != 0 && c != close) {
            if (c != ',') [[unlikely]] {
                return fail_expected(cursor.is_object ? "',' or '}'" : "',' or ']'");
            }
            ++at_;
            c = next_char();
        }
        if (c == close) {
            ++at_;
            return false;
        }
        return true;
    }

    char skip_space();
    /// Returns the end of the number that comes next, or null if it is not sound. Consumes nothing.
    template <class T>
    const char* parse_real(T& number);
    template <class T>
    bool read_real(T& number);
    Value read_number();
    bool read_escaped(std::string_view& text);
    void read_escape();
    char16_t read_code_unit();
    bool fail(ErrorCode code, std::string message);
    bool fail_expected(std::string_view what);

    const char* begin_;
    const char* at_;
    const char* end_;
    std::string unescaped_;
    std::optional<SyntaxError> error_;
    std::optional<Error> remark_;
    bool mends_text_ = false;
    /// Where the first half of a pair was, and the last so far, so that text which is read again does not count again.
    std::size_t first_mended_ = nowhere;
    std::size_t last_mended_ = 0;
    std::size_t mended_count_ = 0;
};

} // namespace keepsake::detail
