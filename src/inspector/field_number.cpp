#include "inspector/field_number.hpp"

#include "inspector/field_text.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace keepsake::detail::panels {
namespace {

template <class T>
struct Bounds {
    T min;
    T max;
};

/// Those of the range, else of the type.
template <class T>
Bounds<T> bounds_of(const FieldType& type) {
    Bounds<T> all{std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()};
    if constexpr (std::integral<T>) {
        all = {all.min >> (64 - type.bits), all.max >> (64 - type.bits)};
    }
    if (type.range == nullptr) {
        return all;
    }
    return {(*type.range)[0].as<T>().value_or(all.min), (*type.range)[1].as<T>().value_or(all.max)};
}

template <std::integral T>
std::errc read_whole(std::string_view text, T& number) {
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
    return end == text.data() + text.size() ? problem : std::errc::invalid_argument;
}

/// Too small a number is zero, as in a document.
template <std::floating_point T>
std::errc read_whole(std::string_view text, T& number) {
    const auto [end, problem] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
    if (problem == std::errc::invalid_argument || end != text.data() + text.size()) {
        return std::errc::invalid_argument;
    }
    const bool is_too_large = std::isinf(number) && text.find_first_of("iI") == std::string_view::npos;
    return is_too_large ? std::errc::result_out_of_range : std::errc{};
}

template <class T>
Result<Value> parse_as(const FieldType& type, std::string_view text) {
    const auto [min, max] = bounds_of<T>(type);
    // from_chars takes no sign for an unsigned type, but a negative number is only out of its range.
    const bool is_negative = text.starts_with('-');
    const bool drops_sign = is_negative && std::is_unsigned_v<T>;
    T number{};
    const std::errc problem = read_whole(text.substr(drops_sign ? 1 : 0), number);
    if (problem == std::errc::invalid_argument) {
        return Error{ErrorCode::type_mismatch,
                     std::string{std::integral<T> ? "expected an integer" : "expected a number"} + ", found \"" +
                         display_text(text) + '"'};
    }
    const bool fits = problem == std::errc{} && !(drops_sign && number != 0);
    if (fits && ((number >= min && number <= max) || (!std::integral<T> && type.range == nullptr))) {
        return Value{number};
    }
    if (type.clamps) {
        return Value{(fits ? number > max : !is_negative) ? max : min};
    }
    return Error{ErrorCode::out_of_range,
                 display_text(text) + " is outside the range " + number_text(min) + " to " + number_text(max)};
}

/// 0 unless the range is short enough for a slider.
double slider_span(const FieldType& type) {
    const auto [min, max] = bounds_of<double>(type);
    return type.range != nullptr && max - min <= 1e7 ? max - min : 0;
}

template <class T>
Value dragged_integer(const FieldType& type, T start, double distance) {
    const auto [min, max] = bounds_of<T>(type);
    const auto from = static_cast<std::uint64_t>(std::clamp(start, min, max));
    const auto steps = static_cast<std::uint64_t>(std::min(std::round(std::abs(distance)), 1e18));
    // Differences of unsigned numbers are exact for the signed too.
    return static_cast<T>(distance < 0 ? from - std::min(steps, from - static_cast<std::uint64_t>(min))
                                       : from + std::min(steps, static_cast<std::uint64_t>(max) - from));
}

} // namespace

std::string number_text(const Value& number) {
    return number.visit([]<class T>(const T& held) -> std::string {
        if constexpr (std::is_arithmetic_v<T> && !std::same_as<T, bool>) {
            std::array<char, 64> text{};
            char* const end = text.data() + text.size();
            if constexpr (std::floating_point<T>) {
                // 100000 rather than the shorter 1e+05.
                if (std::abs(held) >= T{1} / 10'000 && std::abs(held) < T{10'000'000}) {
                    return {text.data(), std::to_chars(text.data(), end, held, std::chars_format::fixed).ptr};
                }
            }
            return {text.data(), std::to_chars(text.data(), end, held).ptr};
        } else {
            return {};
        }
    });
}

Result<Value> parse_number(const FieldType& type, std::string_view text) {
    text.remove_prefix(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
    if (type.kind == FieldType::Kind::float32) {
        return parse_as<float>(type, text);
    }
    if (type.kind == FieldType::Kind::integer) {
        return type.is_signed ? parse_as<std::int64_t>(type, text) : parse_as<std::uint64_t>(type, text);
    }
    if (type.kind == FieldType::Kind::number && text != "-0") {
        if (Result<Value> whole =
                text.starts_with('-') ? parse_as<std::int64_t>(type, text) : parse_as<std::uint64_t>(type, text)) {
            return whole;
        }
    }
    return parse_as<double>(type, text);
}

Value dragged_number(const FieldType& type, const Value& start, float pixels, float width) {
    const double from = start.as<double>().value_or(0);
    double per_pixel = slider_span(type) / static_cast<double>(std::max(width, 1.0F));
    const bool holds_integer = start.visit([]<class T>(const T&) { return std::integral<T>; });
    if (type.kind == FieldType::Kind::integer || (type.is_loose() && holds_integer)) {
        const double distance = static_cast<double>(pixels) * (per_pixel > 0 ? per_pixel : 0.25);
        if (type.is_loose() ? start.as<std::int64_t>().has_value() : type.is_signed) {
            return dragged_integer(type, start.as<std::int64_t>().value_or(0), distance);
        }
        return dragged_integer(type, start.as<std::uint64_t>().value_or(0), distance);
    }
    if (!std::isfinite(from)) {
        return start;
    }
    if (per_pixel <= 0) {
        per_pixel = std::max(from != 0 && std::abs(from) < 1 ? 0.01 : 0.1, std::abs(from) / 500);
    }
    // Round to what one pixel is worth, so that a drag leaves short numbers.
    const double scale = std::pow(10.0, std::clamp(std::ceil(-std::log10(per_pixel)), 0.0, 15.0));
    const double to = std::round((from + static_cast<double>(pixels) * per_pixel) * scale) / scale + 0.0;
    if (type.kind == FieldType::Kind::float32) {
        const auto [min, max] = bounds_of<float>(type);
        return static_cast<float>(std::clamp<double>(to, min, max));
    }
    const auto [min, max] = bounds_of<double>(type);
    return std::clamp(to, min, max);
}

std::optional<float> slider_fraction(const FieldType& type, const Value& number) {
    const double span = slider_span(type);
    const double fraction = span > 0 ? (number.as<double>().value_or(0) - bounds_of<double>(type).min) / span : 0;
    return span > 0 ? std::optional{fraction > 0 ? static_cast<float>(std::min(fraction, 1.0)) : 0.0F} : std::nullopt;
}

} // namespace keepsake::detail::panels
