#pragma once

#include "base/byte_io.hpp"
#include "base/number.hpp"
#include "base/processor.hpp"
#include "format/document/precedent.hpp"
#include "format/document/syntax.hpp"
#include "format/msgpack/markers.hpp"

#include <keepsake/value.hpp>

namespace keepsake::detail {

/// Reads MessagePack in one pass and in place. See document/syntax.hpp.
class MsgpackReader {
public:
    explicit MsgpackReader(ByteView bytes) noexcept : begin_{bytes.data()}, at_{begin_}, end_{begin_ + bytes.size()} {}

    [[nodiscard]] const std::optional<SyntaxError>& error() const noexcept { return error_; }
    [[nodiscard]] std::size_t offset() const noexcept { return static_cast<std::size_t>(at_ - begin_); }
    void seek(std::size_t offset) noexcept { at_ = error_ ? end_ : begin_ + offset; }
    void retry(std::size_t offset) noexcept {
        error_.reset();
        seek(offset);
    }
    [[nodiscard]] static std::optional<Error> take_remark() noexcept { return std::nullopt; }
    static void mend_text() noexcept {}
    static void warn_of_mended_text(Problems& /*problems*/) noexcept {}

    Token peek() {
        const std::uint8_t first = marker();
        if (at_ == end_) [[unlikely]] {
            fail_cut_short();
            return Token::invalid;
        }
        return msgpack::is_map(first)     ? Token::object
               : msgpack::is_array(first) ? Token::array
               : first == msgpack::nil    ? Token::null
                                          : Token::scalar;
    }

    Cursor enter() {
        const std::uint8_t first = take_marker();
        const std::size_t count =
            first < msgpack::fixstr ? first & 0x0fU : static_cast<std::size_t>(big_endian(2U << (first & 1U)));
        if (count > left()) [[unlikely]] {
            fail_count(count);
            return {};
        }
        return {count, msgpack::is_map(first)};
    }

    bool next(Cursor& cursor) const noexcept { return cursor.count-- != 0 && !error_; }

    bool take_key(std::string_view plain) {
        const std::size_t size = plain.size();
        if (size >= 32 || marker() != (msgpack::fixstr | size) || left() <= size || !starts_with_key(at_ + 1, plain)) {
            return false;
        }
        at_ += size + 1;
        return true;
    }

    bool take_again(ByteView text) noexcept {
        prefetch(at_, far_ahead);
        if (!goes_on_with(at_, left(), text)) {
            return false;
        }
        at_ += text.size();
        return true;
    }

    /// False, with nothing consumed, if the key is not text.
    bool key(std::string_view& text) { return read(text); }

    bool read(std::string_view& text) {
        const std::uint8_t first = marker();
        if (msgpack::among(first, msgpack::fixstr, 32)) [[likely]] {
            ++at_;
            text = bytes(first & 0x1fU).text();
        } else if (msgpack::among(first, msgpack::str8, 3)) {
            text = sized_bytes(msgpack::str8).text();
        } else {
            return false;
        }
        return true;
    }

    bool read(bool& flag) {
        flag = marker() == msgpack::yes;
        return msgpack::among(marker(), msgpack::no, 2) && take_marker() != 0;
    }

    template <class T>
        requires std::is_arithmetic_v<T>
    bool read(T& number) {
        const std::size_t start = offset();
        if (Integer integer; read_integer(integer)) {
            number = integer.negative ? static_cast<T>(static_cast<std::int64_t>(integer.bits))
                                      : static_cast<T>(integer.bits);
            if constexpr (std::is_integral_v<T>) {
                if (!integer.fits(std::numeric_limits<T>::min(), std::numeric_limits<T>::max())) {
                    seek(start);
                    return false;
                }
            }
            return true;
        }
        if constexpr (std::is_floating_point_v<T>) {
            if (marker() == (sizeof(T) == 4 ? msgpack::float32 : msgpack::float64)) {
                number = read_real<T>();
                return true;
            }
        }
        return false;
    }

    Value scalar();
    /// Checks that nothing follows the document.
    void finish();

private:
    [[nodiscard]] std::size_t left() const noexcept { return static_cast<std::size_t>(end_ - at_); }
    /// At the end, the one marker that is never used.
    [[nodiscard]] std::uint8_t marker() const noexcept {
        return at_ != end_ ? std::to_integer<std::uint8_t>(*at_) : 0xc1;
    }
    std::uint8_t take_marker() noexcept { return std::to_integer<std::uint8_t>(*at_++); }

    ByteView bytes(std::uint64_t count) {
        if (count > left()) [[unlikely]] {
            fail_cut_short();
            return {at_, 0};
        }
        return {std::exchange(at_, at_ + count), static_cast<std::size_t>(count)};
    }

    std::uint64_t big_endian(std::size_t size) {
        std::uint64_t number = 0;
        for (const std::byte byte : bytes(size)) {
            number = number << 8 | std::to_integer<std::uint64_t>(byte);
        }
        return number;
    }

    /// Takes a marker of the family that starts at `narrowest`, and the number that follows it.
    std::uint64_t sized_number(std::uint8_t narrowest) {
        return big_endian(std::size_t{1} << (take_marker() - narrowest));
    }
    ByteView sized_bytes(std::uint8_t narrowest) { return bytes(sized_number(narrowest)); }

    template <class T>
    T read_real() {
        ++at_;
        using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
        return std::bit_cast<T>(static_cast<Bits>(big_endian(sizeof(T))));
    }

    bool read_integer(Integer& integer) {
        const std::uint8_t first = marker();
        if (first < msgpack::fixmap || first >= msgpack::negative_fixint) {
            integer = {static_cast<std::uint64_t>(static_cast<std::int8_t>(take_marker())),
                       first >= msgpack::negative_fixint};
        } else if (msgpack::among(first, msgpack::uint8, 4)) {
            integer = {sized_number(msgpack::uint8), false};
        } else if (msgpack::among(first, msgpack::int8, 4)) {
            const int unused_bits = 64 - (8 << (first - msgpack::int8));
            const std::int64_t number =
                static_cast<std::int64_t>(sized_number(msgpack::int8) << unused_bits) >> unused_bits;
            integer = {static_cast<std::uint64_t>(number), number < 0};
        } else {
            return false;
        }
        return true;
    }

    Value read_extension(std::uint64_t size);
    void fail(std::string message);
    void fail_cut_short();
    void fail_count(std::size_t count);

    const std::byte* begin_;
    const std::byte* at_;
    const std::byte* end_;
    std::optional<SyntaxError> error_;
};

} // namespace keepsake::detail
