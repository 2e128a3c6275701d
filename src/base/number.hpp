#pragma once

#include <keepsake/value.hpp>

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

namespace keepsake::detail {

/// Room for any number that write_real or std::to_chars writes.
inline constexpr std::size_t max_number_size = 32;

// In place of std::isnan and its kin. Those are inline, and where they are not inlined the linker may take the copy
// that the game compiled with -ffast-math, for which every number is finite.

[[nodiscard]] constexpr std::uint32_t magnitude_bits(float number) noexcept {
    return std::bit_cast<std::uint32_t>(number) << 1;
}
[[nodiscard]] constexpr std::uint64_t magnitude_bits(double number) noexcept {
    return std::bit_cast<std::uint64_t>(number) << 1;
}
template <std::floating_point T>
inline constexpr auto infinity_bits = magnitude_bits(std::numeric_limits<T>::infinity());

template <std::floating_point T>
[[nodiscard]] constexpr bool is_finite(T number) noexcept {
    return magnitude_bits(number) < infinity_bits<T>;
}
template <std::floating_point T>
[[nodiscard]] constexpr bool is_infinite(T number) noexcept {
    return magnitude_bits(number) == infinity_bits<T>;
}
template <std::floating_point T>
[[nodiscard]] constexpr bool is_nan(T number) noexcept {
    return magnitude_bits(number) > infinity_bits<T>;
}

/// Below this every integer is a T of its own.
template <std::floating_point T>
inline constexpr T exact_integers = static_cast<T>(std::uint64_t{1} << std::numeric_limits<T>::digits);

/// Whether a number is the same as the integer that documents then hold. Negative zero is not.
template <std::floating_point T>
[[nodiscard]] bool is_small_integer(T number) noexcept {
    return std::abs(number) < exact_integers<T> && static_cast<T>(static_cast<std::int64_t>(number)) == number &&
           (number != 0 || !std::signbit(number));
}

char* write_signed(char* out, std::int64_t number) noexcept;
char* write_unsigned(char* out, std::uint64_t number) noexcept;
/// Returns the end of the text.
template <std::integral T>
char* write_integer(char* out, T number) noexcept {
    if constexpr (std::is_signed_v<T>) {
        return write_signed(out, number);
    } else {
        return write_unsigned(out, number);
    }
}

/// The shortest text that reads back as this finite number. Returns its end.
char* write_real(char* out, float number) noexcept;
char* write_real(char* out, double number) noexcept;

/// All of `text` as a number, as std::from_chars spells it; nothing if it is none, or too large for T. One too small
/// for a float is zero. T is float, double, std::int64_t or std::uint64_t.
template <class T>
[[nodiscard]] std::optional<T> number_from_text(std::string_view text) noexcept;

/// The double that a float's shortest decimal reads as: 0.1f gives 0.1.
[[nodiscard]] double widen(float number) noexcept;
/// The float that a double's shortest decimal reads as; nothing if it is too large.
[[nodiscard]] std::optional<float> narrow(double number) noexcept;

/// An integer from -2^63 to 2^64 - 1.
struct Integer {
    /// Two's complement.
    std::uint64_t bits = 0;
    bool negative = false;

    [[nodiscard]] bool fits(std::int64_t min, std::uint64_t max) const noexcept {
        return negative ? static_cast<std::int64_t>(bits) >= min : bits <= max;
    }
    [[nodiscard]] Value to_value() const noexcept {
        return negative ? Value{static_cast<std::int64_t>(bits)} : Value{bits};
    }
};

/// Nothing for a fraction, or a number beyond 64 bits. `literal` is a sound JSON number; a double means its shortest.
[[nodiscard]] std::optional<Integer> whole_literal(std::string_view literal) noexcept;
[[nodiscard]] std::optional<Integer> whole(double number) noexcept;
[[nodiscard]] std::optional<Integer> whole(const Value& value) noexcept;

/// Orders two numbers exactly, whatever their types. NaN comes last and equals itself.
[[nodiscard]] std::weak_ordering compare_numbers(const Value& left, const Value& right);

} // namespace keepsake::detail
