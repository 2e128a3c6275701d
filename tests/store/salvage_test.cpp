#include "store/game.hpp"

namespace keepsake::test::salvage_test {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

const Thumbnail picture{8, 4, Bytes(std::size_t{8} * 4 * 4, std::byte{0x5a})};

Bytes slot_bytes(bool compress = false) {
    MemoryStorage storage;
    SaveSlots{storage}
        .save("slot", Game{80, 2}, {.title = "Mill", .thumbnail = picture}, {.compress = compress})
        .value();
    return storage.read("slot", 0, {}).value().bytes;
}

Bytes flipped(Bytes bytes, std::size_t at) {
    bytes[at] ^= static_cast<std::byte>(1U << at % 8);
    return bytes;
}

std::size_t offset_of_pixels(ByteView save) {
    return save.text().find("ZZZZZZZZ") + 5;
}

bool is_lost(const SalvageReport& report, std::string_view name) {
    return std::ranges::count(report.lost, name, &LostSection::name) != 0;
}

/// Whatever is not listed as lost must be there.
void expect_rest(const Snapshot& rest, const SalvageReport& report) {
    Scene scene{game_schema()};
    ASSERT_OK(scene.restore(rest));
    EXPECT_EQ(scene.registry().view<Follows>().size(), is_lost(report, "Follows") ? 0U : 2U);
    EXPECT_EQ(static_cast<bool>(scene.find("Hero")), !is_lost(report, "name"));
    const auto health = scene.registry().view<Health>();
    ASSERT_EQ(health.size(), is_lost(report, "Health") ? 0U : 1U);
    EXPECT_TRUE(health.empty() || health.get<Health>(health.front()).current == 80);
}

TEST(Salvage, AnyFlippedBitCostsAtMostItsSectionAndALoadRefusesIt) {
    for (const bool compress : {false, true}) {
        const Bytes sound = slot_bytes(compress);
        for (std::size_t at = 0; at < sound.size() && !testing::Test::HasFailure(); ++at) {
            SCOPED_TRACE(at);
            const Bytes damaged = flipped(sound, at);
            Snapshot rest;
            const Result<SalvageReport> report = salvage(damaged, rest);

            EXPECT_FALSE(Scene{game_schema()}.load(damaged));
            ASSERT_OK(report);
            EXPECT_EQ(report->lost.size() + (report->lost.empty() ? report->warnings.size() : 0), 1U);
            expect_rest(rest, *report);
        }
    }
}

TEST(Salvage, ACutFileKeepsTheSectionsBeforeTheCut) {
    const Bytes sound = slot_bytes();
    std::size_t most_lost = 0;
    for (std::size_t size = sound.size() - 1; size > offset_of_pixels(sound) && !testing::Test::HasFailure(); --size) {
        Snapshot rest;
        const Result<SalvageReport> report = salvage(ByteView{sound}.first(size), rest);
        ASSERT_OK(report) << size;
        EXPECT_GE(report->lost.size(), std::max<std::size_t>(most_lost, 1));
        most_lost = report->lost.size();
        expect_rest(rest, *report);
    }
    Snapshot rest;
    EXPECT_THAT(salvage(ByteView{sound}.first(40), rest), fails_with(ErrorCode::damaged, "cut short", "header"));
}

TEST(Salvage, AThumbnailIsLostAlone) {
    const Bytes sound = slot_bytes();
    Snapshot rest;
    const SalvageReport report = salvage(flipped(sound, offset_of_pixels(sound)), rest).value();

    EXPECT_THAT(report.lost, ElementsAre(Field(&LostSection::name, "thumbnail")));
    EXPECT_THAT(report.warnings, IsEmpty());
    EXPECT_THAT(salvage(flipped(sound, offset_of_pixels(sound)), rest, {.strict = true}),
                fails_with(ErrorCode::damaged, "thumbnail"));
}

TEST(Salvage, AReleasedSlotSurvivesItsThumbnail) {
    const Bytes sound = read_file(KEEPSAKE_TEST_DATA "/format-1/slot.keep").value();
    Snapshot rest;
    const Result<SalvageReport> report = salvage(flipped(sound, ByteView{sound}.text().find("rgbaRGBA")), rest);
    ASSERT_OK(report);

    EXPECT_THAT(report->lost, ElementsAre(Field(&LostSection::name, "thumbnail")));
    EXPECT_EQ(rest.entity_count(), 3U);
}

TEST(Salvage, APlacedEntityKeepsWhatTheLevelGaveOfALostType) {
    Game game{80};
    game.find("Hero").add<Placed>("hero");
    game.find("Hero").get<Health>().current = 0x5a5a5a5a;
    const Bytes sound = saved(game);
    Snapshot rest;
    ASSERT_OK(salvage(flipped(sound, ByteView{sound}.text().find("ZZZZ")), rest));
    Bytes bytes;
    ASSERT_OK(encode(rest, bytes));

    game.health() = 100;
    ASSERT_OK(game.load(bytes));
    EXPECT_EQ(game.health(), 100);
}

TEST(Salvage, ASoundSaveLosesNothing) {
    Snapshot rest;
    const SalvageReport report = salvage(saved_json(Game{80, 2}), rest).value();
    EXPECT_THAT(report.lost, IsEmpty());
    expect_rest(rest, report);
}

TEST(SlotFormat2, OpensWhole) {
    MemoryStorage storage;
    const Bytes stored = read_file(KEEPSAKE_TEST_DATA "/format-2/slot.keep").value();
    ASSERT_OK(storage.write("slot", stored, {}));
    SaveSlots slots{storage};

    EXPECT_EQ(inspect(stored)->format_version, 2);
    expect_format_1_slot(slots, "slot");
}

} // namespace
} // namespace keepsake::test::salvage_test
