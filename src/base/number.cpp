#include "base/number.hpp"

#include "base/everyday_float.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

namespace keepsake::detail {
namespace {

template <class T>
char* write_shortest(char* out, T number) noexcept {
    if (is_small_integer(number)) {
        return write_signed(out, static_cast<std::int64_t>(number));
    }
    if (number == 0) {
        // Many readers take "-0" for the integer 0.
        return std::copy_n("-0.0", 4, out);
    }
    return std::to_chars(out, out + max_number_size, number).ptr;
}

/// `fallback` where the decimal is beyond To.
template <class To, class From>
To through_decimal(From number, To fallback) noexcept {
    std::array<char, max_number_size> text{};
    return number_from_text<To>({text.data(), write_shortest(text.data(), number)}).value_or(fallback);
}

/// Whether a cast to float could round otherwise than the decimal that the double was read from.
bool may_round_twice(double number) noexcept {
    constexpr std::uint64_t dropped_bits = (std::uint64_t{1} << 29) - 1;
    constexpr std::uint64_t halfway = std::uint64_t{1} << 28;
    return (std::bit_cast<std::uint64_t>(number) & dropped_bits) == halfway ||
           (number != 0 && std::abs(number) < static_cast<double>(std::numeric_limits<float>::min()));
}

} // namespace

char* write_signed(char* out, std::int64_t number) noexcept {
    return std::to_chars(out, out + max_number_size, number).ptr;
}

char* write_unsigned(char* out, std::uint64_t number) noexcept {
    return std::to_chars(out, out + max_number_size, number).ptr;
}

char* write_real(char* out, float number) noexcept {
    char* end = write_everyday_float(out, number);
    return end != nullptr ? end : write_shortest(out, number);
}

char* write_real(char* out, double number) noexcept {
    return write_shortest(out, number);
}

template <class T>
std::optional<T> number_from_text(std::string_view text) noexcept {
    const char* first = text.data();
    const char* end = first + text.size();
    T number{};
    if constexpr (std::integral<T>) {
        const auto [stop, problem] = std::from_chars(first, end, number);
        return problem == std::errc{} && stop == end ? std::optional{number} : std::nullopt;
    } else {
        // Every version of fast_float gives infinity for too large a number, and only later ones say so.
        const auto [stop, problem] = fast_float::from_chars(first, end, number);
        const bool is_too_large = is_infinite(number) && text.find_first_of("iI") == std::string_view::npos;
        return problem != std::errc::invalid_argument && stop == end && !is_too_large ? std::optional{number}
                                                                                      : std::nullopt;
    }
}

template std::optional<float> number_from_text(std::string_view) noexcept;
template std::optional<double> number_from_text(std::string_view) noexcept;
template std::optional<std::int64_t> number_from_text(std::string_view) noexcept;
template std::optional<std::uint64_t> number_from_text(std::string_view) noexcept;

double widen(float number) noexcept {
    const auto exact = static_cast<double>(number);
    return !is_finite(number) || is_small_integer(number) ? exact : through_decimal(number, exact);
}

std::optional<float> narrow(double number) noexcept {
    constexpr double rounds_to_infinity = 0x1.ffffffp127;
    if (!is_finite(number)) {
        return static_cast<float>(number);
    }
    if (std::abs(number) >= rounds_to_infinity) {
        return std::nullopt;
    }
    const auto nearest = static_cast<float>(number);
    return may_round_twice(number) ? through_decimal(number, nearest) : nearest;
}

std::optional<Integer> whole_literal(std::string_view literal) noexcept {
    const bool negative = literal.starts_with('-');
    literal.remove_prefix(negative ? 1 : 0);
    const std::size_t mark = std::min(literal.find_first_of("eE"), literal.size());
    std::string_view exponent_text = literal.substr(std::min(mark + 1, literal.size()));
    exponent_text.remove_prefix(exponent_text.starts_with('+') ? 1 : 0);
    int exponent = 0;
    if (!exponent_text.empty() &&
        std::from_chars(exponent_text.data(), exponent_text.data() + exponent_text.size(), exponent).ec !=
            std::errc{}) {
        return std::nullopt;
    }

    std::int64_t whole_digits = static_cast<std::int64_t>(std::min(literal.find('.'), mark)) + exponent;
    std::uint64_t magnitude = 0;
    const auto push = [&](unsigned digit) {
        const bool fits = magnitude <= (UINT64_MAX - digit) / 10;
        magnitude = magnitude * 10 + digit;
        return fits;
    };
    for (const char c : literal.substr(0, mark)) {
        if (c != '.' && !(whole_digits-- > 0 ? push(static_cast<unsigned>(c - '0')) : c == '0')) {
            return std::nullopt;
        }
    }
    for (; whole_digits > 0 && magnitude != 0; --whole_digits) {
        if (!push(0)) {
            return std::nullopt;
        }
    }
    if (negative && magnitude > std::uint64_t{1} << 63) {
        return std::nullopt;
    }
    return Integer{negative ? 0 - magnitude : magnitude, negative && magnitude != 0};
}

std::optional<Integer> whole(double number) noexcept {
    // -2^63 itself is left out: it is what the literals just below the range of int64 round to.
    if (!(number > -0x1p63 && number < 0x1p64) || std::trunc(number) != number) {
        return std::nullopt;
    }
    if (std::abs(number) < exact_integers<double>) {
        return Integer{static_cast<std::uint64_t>(static_cast<std::int64_t>(number)), number < 0};
    }
    std::array<char, max_number_size> text{};
    return whole_literal({text.data(), write_real(text.data(), number)});
}

std::optional<Integer> whole(const Value& value) noexcept {
    return value.visit([]<class T>(const T& content) -> std::optional<Integer> {
        if constexpr (std::is_same_v<T, std::int64_t> || std::is_same_v<T, std::uint64_t>) {
            return Integer{static_cast<std::uint64_t>(content), std::cmp_less(content, 0)};
        } else if constexpr (std::is_same_v<T, float>) {
            return whole(widen(content));
        } else if constexpr (std::is_same_v<T, double>) {
            return whole(content);
        } else {
            return std::nullopt;
        }
    });
}

std::weak_ordering compare_numbers(const Value& left, const Value& right) {
    const std::optional<Integer> a = whole(left);
    const std::optional<Integer> b = whole(right);
    if (a && b) {
        return std::pair{!a->negative, a->bits} <=> std::pair{!b->negative, b->bits};
    }
    const double x = left.as<double>().value();
    const double y = right.as<double>().value();
    if (is_nan(x) || is_nan(y)) {
        return is_nan(x) <=> is_nan(y);
    }
    if (x != y) {
        return x < y ? std::weak_ordering::less : std::weak_ordering::greater;
    }
    // An integer that rounds up to 2^64 is still below it.
    return x > 0 ? b.has_value() <=> a.has_value() : std::weak_ordering::equivalent;
}

} // namespace keepsake::detail
