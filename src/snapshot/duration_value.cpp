#include "snapshot/duration_value.hpp"

#include "base/date_tools.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "base/value_tools.hpp"

#include <array>
#include <charconv>
#include <numeric>

namespace keepsake::detail {
namespace {

/// Converts between seconds and counts of one layout's tick.
class Tick {
public:
    explicit Tick(const Layout& layout)
        : kind_{layout.number}, numerator_{layout.tick_numerator}, denominator_{layout.tick_denominator} {
        std::int64_t rest = denominator_;
        for (; rest % 10 == 0; rest /= 10) {
            ++decimals_;
        }
        is_decimal_ = is_integer(kind_) && numerator_ == 1 && rest == 1;
    }

    [[nodiscard]] Value seconds(const Value& count) const {
        const Result<std::int64_t> ticks = count.as<std::int64_t>();
        if (is_decimal_ && ticks) {
            const std::string text = decimal_text(*ticks);
            const Value number =
                *ticks % denominator_ == 0 ? Value{*ticks / denominator_} : Value{*number_from_text<double>(text)};
            return comes_back(number, count) ? number : Value{text};
        }
        const Value number = numerator_ == denominator_ ? count : Value{to_seconds(*count.as<double>())};
        return comes_back(number, count) ? number : spelled_out(count);
    }

    [[nodiscard]] Value spelled_out(const Value& count) const { return describe(count) + suffix(); }

    /// Nothing if the value is no whole number of ticks.
    [[nodiscard]] std::optional<Value> count_of(const Value& seconds) const {
        if (const auto* text = seconds.get_if<std::string>()) {
            return text->find('*') != std::string::npos ? parse_spelled_out(*text) : parse_decimal(*text);
        }
        if (seconds.kind() != Value::Kind::number) {
            return std::nullopt;
        }
        if (numerator_ == denominator_) {
            return seconds;
        }
        if (const std::optional<Value> exact = parse_decimal(fixed_text(seconds))) {
            return exact;
        }
        const double ticks =
            *seconds.as<double>() * static_cast<double>(denominator_) / static_cast<double>(numerator_);
        if (!is_integer(kind_)) {
            return kind_ == Kind::float32 && narrow(ticks) ? Value{*narrow(ticks)} : Value{ticks};
        }
        // The slack is for the rounding in a sum such as 0.1 + 0.2, or in a sixtieth of a second.
        const double nearest = std::round(ticks);
        return std::abs(ticks - nearest) <= std::abs(nearest) * 0x1p-50 ? std::optional<Value>{nearest} : std::nullopt;
    }

    [[nodiscard]] std::optional<Date> date(const Value& count) const {
        const Result<std::int64_t> ticks = count.as<std::int64_t>();
        if (!ticks) {
            return std::nullopt;
        }
        const auto [whole_part, rest] = divide_down(*ticks, denominator_);
        const std::optional<std::int64_t> seconds = multiply_add({whole_part, 0}, numerator_);
        const auto nanoseconds = static_cast<std::uint32_t>(rest * (nanoseconds_per_second / denominator_));
        return seconds ? std::optional{Date{*seconds, nanoseconds}} : std::nullopt;
    }

    [[nodiscard]] Result<Value> count_of(const Date& date) const {
        const std::int64_t nanoseconds_per_tick = nanoseconds_per_second / denominator_;
        if (date.seconds % numerator_ != 0 || date.nanoseconds % nanoseconds_per_tick != 0) {
            return not_whole(date);
        }
        if (const auto ticks =
                multiply_add({date.seconds / numerator_, date.nanoseconds / nanoseconds_per_tick}, denominator_)) {
            return Value{*ticks};
        }
        return Error{ErrorCode::out_of_range, concat(describe(date), " is beyond the range of its field")};
    }

    [[nodiscard]] Error not_whole(const Value& found) const {
        return mismatch(concat("a whole number of ticks of ", numerator_, "/", denominator_, " seconds"), found);
    }

private:
    [[nodiscard]] bool comes_back(const Value& seconds, const Value& count) const {
        const std::optional<Value> back = count_of(seconds);
        return back == count && (!is_integer(kind_) || whole(*back));
    }

    [[nodiscard]] double to_seconds(double ticks) const {
        return ticks * static_cast<double>(numerator_) / static_cast<double>(denominator_);
    }

    [[nodiscard]] std::string suffix() const { return concat("*", numerator_, "/", denominator_); }

    [[nodiscard]] std::string decimal_text(std::int64_t ticks) const {
        std::string digits =
            concat(ticks < 0 ? 0 - static_cast<std::uint64_t>(ticks) : static_cast<std::uint64_t>(ticks));
        digits.insert(0, decimals_ + 1 - std::min(digits.size(), decimals_ + 1), '0');
        if (decimals_ != 0) {
            digits.insert(digits.size() - decimals_, 1, '.');
        }
        return ticks < 0 ? concat("-", digits) : digits;
    }

    /// Without an exponent; empty if that would be longer than any count of ticks.
    [[nodiscard]] static std::string fixed_text(const Value& number) {
        if (const std::optional<Integer> integer = whole(number)) {
            return describe(integer->to_value());
        }
        std::array<char, 2 * max_number_size> text{};
        const auto [end, error] =
            std::to_chars(text.data(), text.data() + text.size(), *number.as<double>(), std::chars_format::fixed);
        return error == std::errc{} ? std::string{text.data(), end} : "";
    }

    [[nodiscard]] std::optional<Value> parse_decimal(std::string_view text) const {
        const std::size_t point = std::min(text.find('.'), text.size());
        const std::string_view fraction = text.substr(std::min(point + 1, text.size()));
        if (!is_decimal_ || point == 0 || !is_digit(text[point - 1]) || fraction.size() > decimals_) {
            return std::nullopt;
        }
        return parse_count(concat(text.substr(0, point), fraction, std::string(decimals_ - fraction.size(), '0')));
    }

    /// `count*numerator/denominator`, in this tick or in the one that the field had before.
    [[nodiscard]] std::optional<Value> parse_spelled_out(std::string_view text) const {
        const std::size_t times = text.find('*');
        const std::size_t over = text.find('/', times);
        if (text.substr(times) == suffix()) {
            return parse_count(text.substr(0, times));
        }
        const auto count = number_from_text<std::int64_t>(text.substr(0, times));
        auto up = number_from_text<std::int64_t>(text.substr(times + 1, over - times - 1)).value_or(0);
        auto down =
            over != std::string_view::npos ? number_from_text<std::int64_t>(text.substr(over + 1)).value_or(0) : 0;
        if (!count || up <= 0 || down <= 0) {
            return std::nullopt;
        }
        const std::int64_t common_up = std::gcd(up, numerator_);
        const std::int64_t common_down = std::gcd(down, denominator_);
        const auto factor = multiply_add({up / common_up, 0}, denominator_ / common_down);
        const auto divisor = multiply_add({down / common_down, 0}, numerator_ / common_up);
        return factor && divisor && *count % *divisor == 0 ? multiply_add({*count / *divisor, 0}, *factor)
                                                           : std::nullopt;
    }

    [[nodiscard]] std::optional<Value> parse_count(std::string_view text) const {
        if (kind_ == Kind::float32) {
            return number_from_text<float>(text);
        }
        if (kind_ == Kind::float64) {
            return number_from_text<double>(text);
        }
        return text.starts_with('-') ? std::optional<Value>{number_from_text<std::int64_t>(text)}
                                     : number_from_text<std::uint64_t>(text);
    }

    Kind kind_;
    std::int64_t numerator_;
    std::int64_t denominator_;
    /// Whether a tick is 10^-decimals_ seconds.
    bool is_decimal_ = false;
    std::size_t decimals_ = 0;
};

Result<Value> count_of(const Layout& layout, const Value& value) {
    const Tick tick{layout};
    if (const auto* date = value.get_if<Date>(); date != nullptr && layout.kind == Kind::date) {
        return tick.count_of(*date);
    }
    // A bare number is no date: it could be seconds or milliseconds.
    const bool is_text = value.kind() == Value::Kind::string;
    if (layout.kind == Kind::date && !(is_text && value.get_if<std::string>()->find('*') != std::string::npos)) {
        return mismatch("a date such as \"2025-10-09T08:30:00Z\"", value);
    }
    if (std::optional<Value> count = tick.count_of(value)) {
        return std::move(*count);
    }
    return value.kind() == Value::Kind::number ? tick.not_whole(value) : mismatch("a number of seconds", value);
}

} // namespace

Value read_duration(const Layout& layout, ByteReader& in) {
    const Tick tick{layout};
    const Value count = read_number(layout.number, in);
    if (layout.kind == Kind::duration) {
        return tick.seconds(count);
    }
    const std::optional<Date> date = tick.date(count);
    return date ? Value{*date} : tick.spelled_out(count);
}

Result<void> write_duration(const Layout& layout, const Value& value, ByteWriter& out) {
    const Result<Value> count = count_of(layout, value);
    if (!count) {
        return count.error();
    }
    Result<void> written = write_number(layout.number, *count, out);
    if (!written && written.error().code == ErrorCode::out_of_range) {
        return Error{ErrorCode::out_of_range, concat(describe(value), " is beyond the range of its field")};
    }
    return written;
}

} // namespace keepsake::detail
