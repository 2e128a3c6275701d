#include "prefab/aquarium.hpp"

namespace keepsake::test::identity_test {
namespace {

using namespace aquarium;

/// Every third id is too wide for a handle, and every third is the handle that another entity gets.
class ForeignIds : public testing::Test {
protected:
    ForeignIds() {
        std::string json = R"({"entities": [)";
        for (std::uint64_t i = 0; i < count; ++i) {
            json += (i == 0 ? R"({"id": )" : R"(, {"id": )") + std::to_string(id_of(i)) +
                    R"(, "components": [{"type": "Glow", "data": {"strength": )" + std::to_string(i) +
                    R"(}}, {"type": "Follows", "data": {"leader": {"__entityRef": {"id": )" +
                    std::to_string(id_of((i + 1) % count)) + "}}}}]}";
        }
        scene.create("Camera").add<Transient>();
        scene.load(json + "]}", {.strict = true}).value();
    }

    static std::uint64_t id_of(std::uint64_t i) { return i % 3 == 1 ? (i << 40) + 7 : i; }
    Entity entity(std::uint64_t i) { return scene.find(Id{id_of(i)}); }

    void play(std::uint64_t turn) {
        entity(turn + 20).get<Glow>().strength = -1;
        entity(turn + 40).set_parent(entity(turn + 41));
        entity(turn * 3).destroy();
        scene.create("New").add<Follows>(entity(turn + 60).handle());
    }

    static constexpr std::uint64_t count = 300;
    Schema schema = make_schema();
    Scene scene{schema};
};

TEST_F(ForeignIds, APackedSaveKeepsThemAndTheHandles) {
    const entt::entity handle = entity(4).handle();
    const Snapshot before = scene.capture().value();
    EXPECT_TRUE(scene.load(saved(scene))->exact);
    EXPECT_EQ(entity(4).handle(), handle);
    EXPECT_EQ(entity(3).get<Follows>().leader, handle);
    EXPECT_EQ(first_difference(before, scene.capture().value(), {.order = true}), std::nullopt);
}

TEST_F(ForeignIds, DeltasNameEntitiesByThem) {
    Scene replica{schema};
    ASSERT_OK(replica.load(saved(scene)));
    Tracker tracker{scene};
    for (std::uint64_t turn = 0; turn < 5; ++turn) {
        play(turn);
        ASSERT_OK(replica.apply(tracker.commit().value()));
        EXPECT_EQ(replica.find(Id{id_of(turn + 20)}).get<Glow>().strength, -1);
        EXPECT_EQ(first_difference(scene.capture().value(), replica.capture().value()), std::nullopt);
    }
}

TEST_F(ForeignIds, ATimelineAndItsReplayGoBackExactly) {
    Timeline timeline{scene};
    std::vector<Snapshot> past;
    for (std::uint64_t turn = 0; turn < 5; ++turn) {
        past.push_back(scene.capture().value());
        ASSERT_OK(timeline.record(turn));
        play(turn);
    }
    Bytes replay;
    ASSERT_OK(timeline.save(replay));
    Timeline reel{scene};
    ASSERT_OK(reel.load(replay));
    for (Timeline* line : {&timeline, &reel}) {
        for (const std::uint64_t turn : {3U, 0U, 4U}) {
            EXPECT_TRUE(line->seek(turn)->exact);
            EXPECT_EQ(first_difference(past[turn], scene.capture().value(), {.order = true}), std::nullopt);
        }
    }
}

TEST_F(ForeignIds, ASnapshotKeepsItsIdsWhenTheSceneGetsOthers) {
    const Snapshot before = scene.capture().value();
    const std::uint64_t sum = checksum(before);

    ASSERT_OK(scene.load(R"({"entities": [{"id": 99999999999}]})"));
    EXPECT_EQ(checksum(before), sum);
    ASSERT_OK(scene.restore(before));
    EXPECT_EQ(entity(4).get<Glow>().strength, 4);
}

} // namespace
} // namespace keepsake::test::identity_test
