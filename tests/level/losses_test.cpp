#include "level/placed.hpp"

namespace keepsake::test::losses_test {
namespace {

using namespace level;
using testing::ElementsAre;
using testing::IsEmpty;

class Losses : public EveryFormat {
protected:
    Losses() { build(game); }

    static void build(Scene& scene) {
        for (const char* key : {"barrel", "gate"}) {
            place(scene, key);
        }
    }
    /// What a save leaves of the level, to which a patch has added a well.
    [[nodiscard]] std::vector<std::string> left_by(ByteView bytes) const {
        Scene next_day{schema};
        build(next_day);
        place(next_day, "well");
        EXPECT_OK(next_day.load(bytes, {.strict = true}));
        return keys_of(next_day);
    }
    [[nodiscard]] std::vector<std::string> left_by(const Scene& scene) const {
        return left_by(save(scene, {.strict = true}));
    }
    [[nodiscard]] static Bytes encoded(const Snapshot& snapshot) {
        Bytes bytes;
        EXPECT_OK(encode(snapshot, bytes, GetParam().encode_options()));
        return bytes;
    }
    [[nodiscard]] static Snapshot decoded(ByteView bytes) {
        Snapshot snapshot;
        EXPECT_OK(decode(bytes, snapshot));
        return snapshot;
    }

    const Schema schema = make_schema();
    Scene game{schema};
};
INSTANTIATE_TEST_SUITE_P(, Losses, testing::ValuesIn(every_encoding), testing::PrintToStringParamName());

TEST_P(Losses, ACheckpointKeepsThemThroughAChangeOfLevel) {
    game.find("barrel").destroy();
    const Snapshot checkpoint = game.capture().value();
    ASSERT_OK(game.load(R"({"entities": [{"name": "dungeon"}]})", {.keep_placed = false}));
    ASSERT_OK(game.restore(checkpoint));
    EXPECT_THAT(left_by(game), ElementsAre("gate", "well"));
}

TEST_P(Losses, AnEncodedSnapshotHasThemAndStillEqualsItsCapture) {
    game.find("barrel").destroy();
    const Snapshot captured = game.capture().value();
    const Snapshot read = decoded(encoded(captured));
    EXPECT_TRUE(format() != Format::packed || checksum(read) == checksum(captured));
    EXPECT_TRUE(diff(captured, read)->empty());
    EXPECT_THAT(left_by(encoded(read)), ElementsAre("gate", "well"));

    Scene other{schema};
    ASSERT_OK(other.restore(read, {.strict = true}));
    EXPECT_THAT(left_by(other), ElementsAre("gate", "well"));
}

TEST_P(Losses, AVerbatimScenePassesOnThoseOfASnapshot) {
    game.registry().clear();
    const Schema verbatim = Schema::verbatim();
    Scene tool{verbatim};
    ASSERT_OK(tool.restore(game.capture().value()));
    EXPECT_THAT(left_by(save(tool)), ElementsAre("well"));
}

TEST_P(Losses, ASnapshotDoesNotLearnOfLaterOnes) {
    game.find("barrel").destroy();
    const Snapshot before = game.capture().value();
    place(game, "well").destroy();
    EXPECT_THAT(left_by(encoded(before)), ElementsAre("gate", "well"));
    ASSERT_OK(game.restore(before));
    EXPECT_THAT(left_by(game), ElementsAre("gate", "well"));
}

TEST_P(Losses, RewindingPastTheCreationOfAnEntityIsNoLoss) {
    const Snapshot before = game.capture().value();
    place(game, "well");
    ASSERT_OK(game.restore(before));
    EXPECT_THAT(left_by(game), ElementsAre("barrel", "gate", "well"));
}

TEST_P(Losses, EachTickOfATimelineAndOfItsReplayHasItsOwn) {
    Timeline timeline{game};
    const Snapshot start = game.capture().value();
    ASSERT_OK(timeline.record(0));
    game.find("barrel").destroy();
    ASSERT_OK(timeline.record(1));
    place(game, "well").destroy();
    ASSERT_OK(timeline.record(2));
    ASSERT_OK(game.restore(start));
    game.find("gate").destroy();
    ASSERT_OK(timeline.record(3));

    Bytes replay;
    ASSERT_OK(timeline.save(replay));
    Scene theatre{schema};
    Timeline reel{theatre};
    ASSERT_OK(reel.load(replay));
    for (const auto& [line, scene] : {std::pair{&timeline, &game}, std::pair{&reel, &theatre}}) {
        ASSERT_OK(line->seek(2));
        EXPECT_THAT(left_by(*scene), ElementsAre("gate"));
        ASSERT_OK(line->seek(1));
        EXPECT_THAT(left_by(*scene), ElementsAre("gate", "well"));
        ASSERT_OK(line->seek(3));
        EXPECT_THAT(left_by(*scene), ElementsAre("barrel", "well"));
        ASSERT_OK(line->seek(0));
        EXPECT_THAT(left_by(*scene), ElementsAre("barrel", "gate", "well"));
    }
}

TEST_P(Losses, AReplayHasThoseFromBeforeItsFirstTick) {
    game.find("barrel").destroy();
    Timeline timeline{game};
    for (const std::uint64_t tick : {0U, 1U, 1U, 2U}) {
        ASSERT_OK(timeline.record(tick));
    }
    Bytes replay;
    ASSERT_OK(timeline.save(replay));
    Scene theatre{schema};
    build(theatre);
    Timeline reel{theatre};
    ASSERT_OK(reel.load(replay));
    for (const std::uint64_t tick : reel.ticks()) {
        ASSERT_OK(reel.seek(tick));
        EXPECT_THAT(left_by(theatre), ElementsAre("gate", "well"));
    }
}

TEST_P(Losses, UndoingTheLifeOfAnEntityLeavesNoRecord) {
    for (const HistoryOptions& scope : {HistoryOptions{}, HistoryOptions{.entities = [](Entity) { return true; }}}) {
        Scene scene{schema};
        build(scene);
        History history{scene, scope};
        const Entity well = place(scene, "well");
        ASSERT_OK(history.commit("Dig"));
        well.destroy();
        ASSERT_OK(history.commit("Fill"));
        ASSERT_OK(history.go_to(0));
        EXPECT_THAT(left_by(scene), ElementsAre("barrel", "gate", "well"));
        ASSERT_OK(history.go_to(2));
        EXPECT_THAT(left_by(scene), ElementsAre("barrel", "gate"));
    }
}

TEST_P(Losses, UndoingALoadBringsBackThoseFromBeforeIt) {
    const Bytes quick = save(game);
    game.find("barrel").destroy();
    History history{game};
    ASSERT_OK(game.load(quick));
    ASSERT_OK(history.undo());
    EXPECT_THAT(left_by(game), ElementsAre("gate", "well"));
}

TEST_P(Losses, TheInverseOfACreationIsNoLoss) {
    Tracker tracker{game, {.keep_old_values = true}};
    place(game, "well");
    ASSERT_OK(game.apply(tracker.commit()->inverse().value()));
    EXPECT_THAT(left_by(game), ElementsAre("barrel", "gate", "well"));
}

TEST_P(Losses, ABaselineAndItsDeltasBringThem) {
    for (const bool compressed : {false, true}) {
        Scene played{schema};
        build(played);
        played.find("barrel").destroy();
        Tracker tracker{played, {.compress_baseline = compressed}};
        const Snapshot baseline = tracker.baseline().value();
        const Bytes first_save = save(played);
        played.find("gate").destroy();
        const Delta delta = tracker.commit().value();

        Scene follower{schema};
        ASSERT_OK(follower.restore(baseline));
        ASSERT_OK(follower.apply(delta));
        EXPECT_THAT(left_by(follower), ElementsAre("well"));
        EXPECT_THAT(left_by(encoded(patch(baseline, delta).value())), ElementsAre("well"));
        EXPECT_THAT(left_by(encoded(patch(decoded(first_save), delta).value())), ElementsAre("well"));
    }
}

TEST_P(Losses, ADeltaBetweenTwoSavesBringsThem) {
    const Bytes first = save(game);
    place(game, "well").destroy();
    Bytes delta;
    ASSERT_OK(encode(diff(decoded(first), decoded(save(game))).value(), delta, {.format = format()}));
    Scene follower{schema};
    ASSERT_OK(follower.load(first));
    ASSERT_OK(follower.apply(delta));
    EXPECT_THAT(left_by(follower), ElementsAre("barrel", "gate"));
}

TEST_P(Losses, MergesKeepThoseOfBothSides) {
    const Snapshot base = game.capture().value();
    game.find("barrel").destroy();
    const Snapshot ours = game.capture().value();
    ASSERT_OK(game.restore(base));
    game.find("gate").destroy();
    EXPECT_THAT(left_by(encoded(merge(base, ours, game.capture().value())->snapshot)), ElementsAre("well"));

    Scene other{schema};
    place(other, "well").destroy();
    ASSERT_OK(other.load(save(game), {.strategy = Strategy::merge}));
    EXPECT_THAT(left_by(other), ElementsAre("barrel"));
}

TEST_P(Losses, ClearingTheRegistryOrThePoolDestroys) {
    game.registry().clear();
    EXPECT_THAT(left_by(game), ElementsAre("well"));
    build(game);
    EXPECT_THAT(left_by(game), ElementsAre("barrel", "gate", "well"));
    game.registry().storage<Placed>().clear();
    EXPECT_THAT(left_by(game), ElementsAre("well"));
}

TEST_P(Losses, TheyAreHeardOfInARegistryOrPoolThatReplacedTheFirst) {
    game.registry() = entt::registry{};
#if ENTT_VERSION_MAJOR == 3 && ENTT_VERSION_MINOR == 13 // It hears only once the scene has used the registry.
    ASSERT_OK(game.capture());
#endif
    build(game);
    game.find("barrel").destroy();
    EXPECT_THAT(left_by(game), ElementsAre("gate", "well"));

#if ENTT_VERSION_MAJOR > 3 || ENTT_VERSION_MINOR >= 14 // An earlier one can do neither.
    entt::registry prepared;
    prepared.emplace<Placed>(prepared.create(), "barrel");
    prepared.emplace<Placed>(prepared.create(), "gate");
    prepared.destroy(prepared.view<Placed>().front());
    game.registry().swap(prepared);
    EXPECT_THAT(left_by(game), ElementsAre("barrel", "well"));

    game.registry().reset(entt::type_hash<Placed>::value());
    build(game);
    place(game, "well").destroy();
    EXPECT_THAT(left_by(game), ElementsAre("barrel", "gate"));
#endif
}

TEST_P(Losses, ASaveWarnsOfEntitiesThatWentWithTheirRegistry) {
    game.set_name("Reef");
    place(game, "well");
    game.registry() = entt::registry{};
    place(game, "gate");
    Bytes bytes;
    EXPECT_THAT(game.save(bytes, options())->warnings, ElementsAre(problem(ErrorCode::not_saved, "2 of the Placed")));
    game.set_name("Cave");
    EXPECT_THAT(game.save(bytes, options())->warnings, IsEmpty());
}

TEST_P(Losses, ARegistryThatWasSwappedOutOutlivesItsScene) {
    entt::registry old;
    {
        Scene scene{schema};
        build(scene);
        scene.registry().swap(old);
    }
    old.emplace<Placed>(old.create(), "well");
    old.clear();
    EXPECT_THAT(left_by(Scene{schema, old}), IsEmpty());
}

TEST_P(Losses, ThoseOfALongGameSurviveItsRespawns) {
    game.find("barrel").destroy();
    std::vector<Snapshot> held;
    for (int life = 0; life < 1000; ++life) {
        game.find("gate").destroy();
        held.push_back(game.capture().value());
        place(game, "gate");
    }
    EXPECT_THAT(left_by(game), ElementsAre("gate", "well"));
    EXPECT_THAT(left_by(encoded(held[700])), ElementsAre("well"));
}

} // namespace
} // namespace keepsake::test::losses_test
