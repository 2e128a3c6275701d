#include "support/support.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

namespace keepsake::test::float_text_test {
namespace {

TEST(FloatText, IsWhatTheStandardLibraryWrites) {
    constexpr std::uint32_t prime_stride = 1009;
    std::size_t compared = 0;
    for (auto bits = std::bit_cast<std::uint32_t>(0.01F); bits < std::bit_cast<std::uint32_t>(1e6F);
         bits += prime_stride) {
        // With few bits too, where the digits end early or lie halfway.
        for (const float number : {std::bit_cast<float>(bits), -std::bit_cast<float>(bits & ~0xfffU)}) {
            std::array<char, 32> text{};
            if (std::trunc(number) != number) {
                ASSERT_EQ(to_json(number),
                          std::string(text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr));
                ++compared;
            }
        }
    }
    EXPECT_GT(compared, 300'000U);
}

} // namespace
} // namespace keepsake::test::float_text_test
