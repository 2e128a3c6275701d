#include "net/match.hpp"

#include <keepsake/interpolator.hpp>

namespace keepsake::test::smooth_test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

constexpr float frame = 1 / 60.0F;

class Smooth : public testing::Test, public Match {
protected:
    /// The server sends in one frame of six.
    void play_frame() {
        ASSERT_OK(guest.client.update(frame));
        guest.speak();
        ASSERT_OK(server.update(frame));
        guest.listen();
    }

    Entity hero = place("Hero", 0);
    Guest& guest = join();
    Entity copy = guest.scene.find("Hero");
};

TEST_F(Smooth, UpdatesCarryTheServersTickAndTime) {
    for (int i = 1; i <= 60; ++i) {
        hero.get<Spot>().x = i > 30 ? 1 : 0;
        play_frame();
    }
    EXPECT_EQ(server.tick(), 11);
    EXPECT_EQ(guest.client.server_tick(), 7);
    EXPECT_EQ(guest.client.server_time(), 700ms);
    const Guest& late = join();
    EXPECT_EQ(late.client.server_tick(), 12);
    hero.get<Spot>().x = 2;
    tick();
    EXPECT_EQ(late.client.server_tick(), server.tick());
    EXPECT_EQ(late.client.server_time(), 1100ms);
}

TEST_F(Smooth, AnInterpolatorMovesEvenlyBetweenUpdatesAndFromRest) {
    Interpolator<Spot> smooth{guest.client};
    smooth.field<&Spot::x>();
    float drawn = 0;
    for (int i = 0; i < 400; ++i) {
        const bool walks = i >= 120 && i < 300;
        hero.get<Spot>().x += walks ? 0.5F : 0;
        hero.get<Spot>().y = 3;
        play_frame();
        smooth.update(frame);
        const float step = smooth.get(copy).x - std::exchange(drawn, smooth.get(copy).x);
        ASSERT_GE(step, 0) << i;
        ASSERT_LE(step, 0.56F) << i;
        ASSERT_TRUE(i < 140 || i >= 300 || step > 0.44F) << i << ": " << step;
        ASSERT_TRUE(i >= 120 || drawn == 0) << i;
    }
    EXPECT_EQ(drawn, 90);
    EXPECT_EQ(smooth.get(copy).y, 3);

    copy.get<Spot>().x = 5;
    smooth.update(frame);
    EXPECT_EQ(smooth.get(copy).x, 5);
}

TEST_F(Smooth, AnAngleTakesTheShorterWayAndASnapNone) {
    Interpolator<Spot> smooth{guest.client};
    smooth.angle<&Spot::z>(360);
    hero.get<Spot>().z = 350;

    for (int i = 0; i < 90; ++i) {
        hero.get<Spot>().z = i < 40 ? 350 : 10;
        play_frame();
        i == 20 ? smooth.snap(copy) : void();
        smooth.update(frame);
        if (i > 20) {
            ASSERT_LE(std::abs(std::remainder(smooth.get(copy).z, 360.0F)), 10) << i;
        }
    }
    EXPECT_EQ(smooth.get(copy).z, 10);
}

class Prediction : public testing::TestWithParam<bool>, public Match {};
INSTANTIATE_TEST_SUITE_P(, Prediction, testing::Bool());

TEST_P(Prediction, HandsOverTheServersValueWithTheLastInputAndNeverResyncs) {
    const Entity hero = place("Hero", 0);
    // There is a wall at 2.
    server.on<Stride>(
        [&](ClientId, const Stride& stride) { hero.get<Spot>().x = std::min(hero.get<Spot>().x + stride.x, 2.0F); });
    Guest& guest = join({}, {.send_changes = GetParam()});
    const Entity copy = guest.scene.find("Hero");
    std::vector<std::pair<float, std::uint64_t>> told;
    ASSERT_OK(guest.client.predict<Spot>(
        copy, [&](Entity, const Spot& spot, std::uint64_t last_taken) { told.emplace_back(spot.x, last_taken); }));

    for (int input = 0; input < 3; ++input) {
        ASSERT_OK(guest.client.send(Stride{1}));
        copy.get<Spot>().x += 1;
        tick(2);
    }
    ASSERT_OK(guest.client.update(60));
    guest.reconnect();
    tick();
    EXPECT_THAT(told, ElementsAre(Pair(0, 0), Pair(1, 1), Pair(2, 2), Pair(2, 3)));
    EXPECT_EQ(copy.get<Spot>().x, 3);

    copy.get<Spot>().x = 77;
    ASSERT_OK(guest.client.stop_predicting<Spot>(copy));
    tick();
    EXPECT_EQ(copy.get<Spot>().x, 2);
    EXPECT_THAT(guest.resyncs, IsEmpty());
    EXPECT_THAT(guest.refusals, IsEmpty());
}

TEST_F(Smooth, PredictionNeedsAReplicatedEntityAndProtocol2) {
    const auto ignore = [](Entity, const Spot&, std::uint64_t) {};
    EXPECT_THAT(guest.client.predict<Spot>(guest.scene.create(), ignore), fails_with(ErrorCode::invalid_argument));
    Guest& page = join({}, {.format = Format::json});
    EXPECT_THAT(page.client.predict<Spot>(page.scene.find("Hero"), ignore), fails_with(ErrorCode::version_mismatch));
}

class AtRest : public testing::TestWithParam<std::uint32_t> {};
INSTANTIATE_TEST_SUITE_P(, AtRest, testing::Values(1U, 2U));

TEST_P(AtRest, AReplicaThatGoesWrongIsPutRightAndOtherwiseNothingIsSent) {
    Match match{{}};
    match.place("Door", 1);
    match.place("Gate", 2);
    Guest& guest = match.join({}, {.max_protocol = GetParam()});
    const auto wait = [&] {
        const auto before = std::pair{guest.said, guest.heard.size()};
        for (int second = 0; second < 12; ++second) {
            EXPECT_OK(guest.client.update(1));
            match.tick();
        }
        return before != std::pair{guest.said, guest.heard.size()};
    };
    EXPECT_FALSE(wait());
    guest.scene.find("Door").get<Spot>().x = 9;
    guest.scene.find("Gate").destroy();
    // In protocol 2 the client has all that it needs.
    EXPECT_EQ(wait(), GetParam() == 1);
    EXPECT_TRUE(match.is_shown(guest));
    EXPECT_THAT(guest.resyncs, ElementsAre(problem(ErrorCode::wrong_base, "checksum")));
}

} // namespace
} // namespace keepsake::test::smooth_test
