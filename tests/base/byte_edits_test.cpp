#include "base/byte_edits.hpp"
#include "support/support.hpp"

#include <random>

namespace keepsake::test::byte_edits_test {
namespace {

using namespace detail;

/// With few `values`, much of it repeats, as in a tile map.
Bytes noise(std::mt19937& random, std::size_t size, unsigned values) {
    Bytes bytes(size);
    for (std::byte& byte : bytes) {
        byte = static_cast<std::byte>(random() % values);
    }
    return bytes;
}

Bytes with_changes(Bytes bytes, std::mt19937& random, std::size_t count) {
    for (; count != 0; --count) {
        const auto at = bytes.begin() + static_cast<std::ptrdiff_t>(random() % (bytes.size() + 1));
        const Bytes put = noise(random, random() % 12, 256);
        const auto end = at + std::min<std::ptrdiff_t>(bytes.end() - at, static_cast<std::ptrdiff_t>(random() % 12));
        bytes.insert(bytes.erase(at, end), put.begin(), put.end());
    }
    return bytes;
}

TEST(ByteEdits, LeadThereAndBackAndJoin) {
    std::mt19937 random{1};
    for (int round = 0; round < 300; ++round) {
        const Bytes first = noise(random, random() % 3000, round % 3 == 0 ? 2 : 256);
        const Bytes second = with_changes(first, random, random() % 8);
        const Bytes third = with_changes(second, random, random() % 8);
        const Bytes one = find_edits(first, second, SIZE_MAX).value();
        const Bytes other = find_edits(second, third, SIZE_MAX).value();

        ASSERT_TRUE(edits_fit(one, first.size()));
        ASSERT_EQ(edited(first, one), second) << round;
        ASSERT_EQ(edited(second, reversed_edits(first, one)), first) << round;
        ASSERT_EQ(edited(first, joined_edits(one, other)), third) << round;
    }
}

TEST(ByteEdits, AreAboutAsLargeAsTheChanges) {
    std::mt19937 random{2};
    for (const unsigned values : {3U, 256U}) {
        const Bytes before = noise(random, 200'000, values);
        EXPECT_LT(find_edits(before, with_changes(before, random, 20), SIZE_MAX).value().size(), 20U * 32) << values;
    }
}

TEST(ByteEdits, AreNotFoundPastTheirLimit) {
    std::mt19937 random{3};
    EXPECT_EQ(find_edits(noise(random, 50'000, 256), noise(random, 50'000, 256), 25'000), std::nullopt);
}

TEST(ByteEdits, ThatReachPastTheEndDoNotFit) {
    const Bytes edits = find_edits(Bytes(100), Bytes(90), SIZE_MAX).value();
    EXPECT_TRUE(edits_fit(edits, 100));
    EXPECT_FALSE(edits_fit(edits, 99));
    EXPECT_FALSE(edits_fit(ByteView{edits}.first(edits.size() - 1), 100));
}

} // namespace
} // namespace keepsake::test::byte_edits_test
