#include "prefab/aquarium.hpp"

namespace keepsake::test::rollback_test {
namespace {

using namespace aquarium;

/// A game that goes back four ticks in each frame, and plays them again with what it has learnt since.
class Rollback : public testing::Test {
protected:
    Rollback() {
        prefabs.add("Carp", [](Entity root) { root.add<Glow>(); }).value();
        scene.use_prefabs(prefabs);
        scene.spawn_many("Carp", 50).value();
    }

    void record(Timeline& timeline, std::uint64_t tick, int news) {
        scene.each<Glow>([&](Glow& glow) { glow.strength += news; });
        scene.roots()[tick % 50].destroy();
        scene.spawn("Carp").value();
        past[tick] = scene.capture().value();
        ASSERT_OK(timeline.record(tick));
    }

    void play(Timeline& timeline, std::uint64_t frames) {
        for (std::uint64_t now = 0; now < frames; ++now) {
            const std::uint64_t first = now > 4 ? now - 4 : now;
            if (first != now) {
                EXPECT_TRUE(timeline.seek(first - 1)->exact);
            }
            for (std::uint64_t tick = first; tick <= now; ++tick) {
                record(timeline, tick, static_cast<int>(now));
            }
        }
    }

    void expect_the_past(Timeline& timeline) {
        for (const std::uint64_t tick : timeline.ticks()) {
            EXPECT_EQ(first_difference(past.at(tick), timeline.snapshot(tick).value(), {.order = true}), std::nullopt)
                << tick;
        }
    }

    Schema schema = make_schema();
    Prefabs prefabs{schema};
    Scene scene{schema};
    std::map<std::uint64_t, Snapshot> past;
};

TEST_F(Rollback, EveryTickIsAsItWasLastRecordedAlsoInAReplay) {
    Timeline timeline{scene, {.keyframe_interval = 7}};
    play(timeline, 30);
    ASSERT_EQ(timeline.size(), 30U);
    expect_the_past(timeline);
    Bytes replay;
    ASSERT_OK(timeline.save(replay));
    Timeline reel{scene};
    ASSERT_OK(reel.load(replay));
    ASSERT_EQ(reel.size(), 30U);
    expect_the_past(reel);
}

TEST_F(Rollback, ARewindFarBackGoesOnFromThere) {
    Timeline timeline{scene};
    play(timeline, 45);
    ASSERT_OK(timeline.seek(3));
    record(timeline, 4, 100);
    EXPECT_EQ(timeline.last_tick(), 4U);
    expect_the_past(timeline);
}

TEST_F(Rollback, ItStaysWithinItsBytes) {
    for (const std::size_t most : {std::size_t{30'000}, std::size_t{150'000}}) {
        Timeline timeline{scene, {.max_bytes = most, .keyframe_interval = 5}};
        play(timeline, most / 1000 + 20);
        EXPECT_LE(timeline.bytes(), most);
        EXPECT_GT(timeline.first_tick(), 0U);
        expect_the_past(timeline);
    }
}

TEST_F(Rollback, ASnapshotThatTheGameHoldsStaysAsItIs) {
    Timeline timeline{scene};
    play(timeline, 10);
    const Snapshot held = timeline.snapshot(9).value();
    const std::uint64_t sum = checksum(held);
    ASSERT_OK(timeline.seek(7));
    for (std::uint64_t tick = 8; tick < 20; ++tick) {
        record(timeline, tick, 1);
    }
    EXPECT_EQ(checksum(held), sum);
}

} // namespace
} // namespace keepsake::test::rollback_test
