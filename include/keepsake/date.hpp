#pragma once

/// @file
/// The time of a save, and dates inside a Value.

#include <keepsake/result.hpp>

#include <chrono>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace keepsake {

/// A moment in UTC, to the nanosecond, with the range that no single std::chrono type has.
struct Date {
    std::int64_t seconds = 0;      ///< Since 1970-01-01, without leap seconds.
    std::uint32_t nanoseconds = 0; ///< Below 1,000,000,000.

    /// By the system clock, which may jump backwards.
    [[nodiscard]] static Date now();

    /// Rounded down to the nanosecond.
    template <class Duration>
    [[nodiscard]] static Date from(std::chrono::sys_time<Duration> time) {
        // Toward zero first: the second before the first time point is beyond Duration.
        const auto whole = std::chrono::time_point_cast<std::chrono::seconds>(time);
        const auto rest = std::chrono::floor<std::chrono::nanoseconds>(time - whole).count();
        const int borrow = rest < 0 ? 1 : 0;
        return {whole.time_since_epoch().count() - borrow, static_cast<std::uint32_t>(rest + borrow * 1'000'000'000)};
    }

    /// Reads ISO 8601: a date, then optionally `T` or a space, a time, and `Z` or an offset. No zone means UTC.
    [[nodiscard]] static Result<Date> parse(std::string_view text);

    /// Rounded down to Duration, which must have the range for it.
    template <class Duration = std::chrono::system_clock::duration>
    [[nodiscard]] std::chrono::sys_time<Duration> time_point() const {
        const std::chrono::seconds borrow{seconds < 0 && Duration::period::den != 1 ? 1 : 0};
        return std::chrono::sys_time<Duration>{
            std::chrono::floor<Duration>(std::chrono::seconds{seconds} + borrow) +
            std::chrono::floor<Duration>(std::chrono::nanoseconds{nanoseconds} - borrow)};
    }

    /// Such as `2025-10-09T08:30:00.250Z`, with 3, 6 or 9 decimals.
    [[nodiscard]] std::string to_string() const;

    friend auto operator<=>(const Date&, const Date&) = default;
};

} // namespace keepsake
