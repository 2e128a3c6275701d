#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace keepsake::detail {

/// The eight decimal digits of a number below 10^8, one to a byte, in the order that they are written.
[[nodiscard]] constexpr std::uint64_t eight_digits(std::uint32_t number) noexcept {
    const std::uint64_t fours = number / 10'000 | std::uint64_t{number % 10'000} << 32;
    const std::uint64_t hundreds = fours * 10'486 >> 20 & 0x0000'007f'0000'007f;
    const std::uint64_t pairs = hundreds | (fours - hundreds * 100) << 16;
    const std::uint64_t tens = pairs * 103 >> 10 & 0x000f'000f'000f'000f;
    return tens | (pairs - tens * 10) << 8;
}

/// What std::to_chars writes for a float with a fraction from 1/8 to 65,536, with hardly a branch to mispredict; null
/// for any other. `out` needs room for 32 characters.
///
/// The fraction is scaled so that the span of numbers that read back as this float is from 1 to 10 wide. If a multiple
/// of ten lies in the span, it is the only one, and the shortest. Otherwise the nearest whole number is.
///
/// It is proved by trying every float against std::to_chars. After a change, run tests/base/everyday_float_proof.cpp
/// again: `cmake --build build/release --target prove_everyday_float`.
inline char* write_everyday_float(char* out, float number) noexcept {
    const auto bits = std::bit_cast<std::uint32_t>(number);
    const std::uint32_t fraction_bits = 150 - (bits >> 23 & 0xffU);
    if (fraction_bits < 8 || fraction_bits > 26) {
        return nullptr;
    }
    const std::uint32_t mantissa = (bits & 0x7f'ffffU) | 0x80'0000U;
    const std::uint32_t whole_part = mantissa >> fraction_bits;
    const std::uint32_t fraction = mantissa - (whole_part << fraction_bits);
    if (fraction == 0) {
        return nullptr;
    }

    static constexpr std::array<std::uint32_t, 9> powers{1,       10,        100,        1'000,      10'000,
                                                         100'000, 1'000'000, 10'000'000, 100'000'000};
    const std::uint32_t decimals = (fraction_bits * 1233 >> 12) + 1; // 1233 / 4096 is about log10(2).
    const std::uint64_t scale = powers[decimals];
    const std::uint64_t middle = fraction * scale;
    const std::uint64_t below = (middle - scale / 2) >> fraction_bits;
    const std::uint64_t last_ten = ((middle + scale / 2) >> fraction_bits) / 10 * 10;
    const std::uint64_t to_even = (std::uint64_t{1} << (fraction_bits - 1)) - 1 + (middle >> fraction_bits & 1);
    const std::uint64_t nearest = (middle + to_even) >> fraction_bits;
    const std::uint64_t shortest = nearest + (last_ten - nearest) * (last_ten > below ? 1 : 0);

    const std::uint64_t whole_digits = eight_digits(whole_part);
    const std::uint64_t fraction_digits = eight_digits(static_cast<std::uint32_t>(shortest) * powers[8 - decimals]);
    const int padding = std::countr_zero(whole_digits | std::uint64_t{1} << 56) / 8;
    constexpr std::uint64_t zeros = 0x3030'3030'3030'3030;
    const std::uint64_t whole_text = (whole_digits | zeros) >> 8 * padding;
    const std::uint64_t fraction_text = fraction_digits | zeros;
    *out = '-';
    out += bits >> 31;
    std::memcpy(out, &whole_text, 8);
    out += 8 - padding;
    *out++ = '.';
    std::memcpy(out, &fraction_text, 8);
    return out + 8 - std::countl_zero(fraction_digits) / 8;
}

} // namespace keepsake::detail
