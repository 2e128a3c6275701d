#include "support/support.hpp"

#include <map>

namespace keepsake::test::large_fields_test {
namespace {

struct Tiles {
    int edits = 0;
    std::vector<int> cells;
    std::map<std::string, int> signs;
    std::vector<entt::entity> guards;
};

struct Terrain {
    std::array<std::uint16_t, 4096> heights{};
};

const Schema& schema() {
    static const Schema described = [] {
        Schema made;
        made.component<Tiles>("Tiles")
            .field<&Tiles::edits>("edits")
            .field<&Tiles::cells>("cells")
            .field<&Tiles::signs>("signs")
            .field<&Tiles::guards>("guards");
        made.resource<Terrain>("Terrain").field<&Terrain::heights>("heights");
        return made;
    }();
    return described;
}

constexpr std::size_t little = 2048;

struct World {
    explicit World(int cells = 20'000) {
        Tiles& made = map.add<Tiles>();
        for (int i = 0; i < cells; ++i) {
            made.cells.push_back(i * 7919 % 200);
        }
        for (int i = 0; i < 1000; ++i) {
            made.signs["sign " + std::to_string(i)] = i;
            scene.data()["seen"].push_back(i);
        }
        scene.registry().ctx().emplace<Terrain>();
    }

    [[nodiscard]] Tiles& tiles() const { return map.get<Tiles>(); }
    [[nodiscard]] std::uint64_t sum() const { return checksum(scene.capture().value()); }

    /// One small change of each kind.
    void change(int number) {
        const auto at = static_cast<std::size_t>(number * 37 % 1000);
        switch (number % 6) {
        case 0:
            tiles().cells[at] = -number - 1;
            break;
        case 1:
            tiles().cells.insert(tiles().cells.begin() + number, 5);
            break;
        case 2:
            tiles().signs["sign " + std::to_string(at) + "b"] = 1;
            break;
        case 3:
            tiles().signs.erase(std::next(tiles().signs.begin(), number % 500));
            break;
        case 4:
            ++scene.registry().ctx().get<Terrain>().heights[at];
            break;
        default:
            scene.data()["seen"][at] = -number;
        }
        ++tiles().edits;
    }

    Scene scene{schema()};
    Entity map = scene.create("Map");
};

TEST(LargeFields, AStepCostsWhatChangedAndIsUndoneAndRedone) {
    World world;
    History history{world.scene};
    std::vector<std::uint64_t> sums{world.sum()};
    for (int step = 0; step < 12; ++step) {
        const std::size_t before = history.bytes();
        world.change(step);
        ASSERT_OK(history.commit("Paint"));
        EXPECT_LT(history.bytes() - before, little) << step;
        sums.push_back(world.sum());
    }
    for (const std::size_t position : {0U, 12U, 5U}) {
        ASSERT_OK(history.go_to(position));
        EXPECT_EQ(world.sum(), sums[position]);
    }
    EXPECT_LT(history.bytes(), 12 * little);
}

TEST(LargeFields, AStrokeIsOneSmallStep) {
    World world;
    const std::uint64_t before = world.sum();
    History history{world.scene};
    for (int frame = 0; frame < 30; ++frame) {
        world.change(frame);
        ASSERT_OK(history.commit("Stroke", {.merge = true}));
    }
    EXPECT_EQ(history.size(), 1U);
    EXPECT_LT(history.bytes(), 2 * little);
    ASSERT_OK(history.undo());
    EXPECT_EQ(world.sum(), before);
}

void scribble(entt::registry& registry, entt::entity entity) {
    ++registry.get<Tiles>(entity).cells[19'000];
}

TEST(LargeFields, UndoGoesOnThoughAListenerChangesTheField) {
    World world;
    const std::vector<int> before = world.tiles().cells;
    History history{world.scene};
    for (const std::size_t cell : {1U, 2U, 3U}) {
        world.tiles().cells[cell] = -1;
        ASSERT_OK(history.commit("Paint"));
    }
    const std::vector<int> after = world.tiles().cells;
    world.scene.registry().on_update<Tiles>().connect<&scribble>();
    ASSERT_OK(history.go_to(1));
    world.scene.registry().on_update<Tiles>().disconnect<&scribble>();

    ASSERT_OK(history.undo());
    EXPECT_TRUE(world.tiles().cells == before);
    ASSERT_OK(history.go_to(3));
    EXPECT_TRUE(world.tiles().cells == after);
}

TEST(LargeFields, TheReferencesInThemFollowAnIdThatChanges) {
    World world;
    const Entity guard = world.scene.create("Guard");
    world.tiles().guards.resize(500, guard.handle());
    History history{world.scene, {.entities = [](Entity entity) { return entity.name() != "Stranger"; }}};
    for (const std::size_t post : {1U, 2U, 3U}) {
        world.tiles().guards[post] = entt::null;
        ASSERT_OK(history.commit("Dismiss"));
    }
    Scene sender{schema()};
    sender.create().add<Transient>();
    Tracker tracker{sender};
    ASSERT_EQ(sender.create("Stranger").id(), guard.id());
    ASSERT_OK(world.scene.apply(tracker.commit().value()));

    ASSERT_OK(history.go_to(0));
    EXPECT_TRUE(world.tiles().guards == std::vector(500, guard.handle()));
}

TEST(LargeFields, ATickCostsWhatChangedAndIsSoughtAlsoInAReplay) {
    World world;
    Timeline timeline{world.scene, {.keyframe_interval = 5}};
    std::vector<std::uint64_t> sums;
    for (int tick = 0; tick < 18; ++tick) {
        const std::size_t before = timeline.bytes();
        world.change(tick);
        ASSERT_OK(timeline.record(static_cast<std::uint64_t>(tick)));
        EXPECT_TRUE(tick == 0 || timeline.bytes() - before < little) << tick;
        sums.push_back(world.sum());
    }
    Bytes replay;
    ASSERT_OK(timeline.save(replay));
    EXPECT_LT(replay.size(), saved(world.scene).size() + 18 * little);
    World theatre{0};
    Timeline reel{theatre.scene};
    ASSERT_OK(reel.load(replay));

    for (const std::uint64_t tick : {17U, 0U, 9U, 10U, 4U}) {
        ASSERT_OK(timeline.seek(tick));
        ASSERT_OK(reel.seek(tick));
        EXPECT_EQ(world.sum(), sums[tick]);
        EXPECT_EQ(theatre.sum(), sums[tick]);
    }
}

TEST(LargeFields, ARowThatMovesInItsPoolStaysSmall) {
    World world;
    const Entity second = world.map.clone().value();
    Timeline timeline{world.scene};
    ASSERT_OK(timeline.record(0));
    const std::size_t before = timeline.bytes();
    world.map.destroy();
    second.get<Tiles>().cells[5] = -1;
    ASSERT_OK(timeline.record(1));
    const std::uint64_t sum = world.sum();

    EXPECT_LT(timeline.bytes() - before, little);
    EXPECT_EQ(checksum(timeline.snapshot(1).value()), sum);
}

TEST(LargeFields, AMapThatFillsMostOfATimelineLeavesItManyTicks) {
    World world{100'000};
    const TimelineOptions options{.max_bytes = saved(world.scene).size() * 64 / 50, .keyframe_interval = 20};
    Timeline timeline{world.scene, options};
    for (std::uint64_t tick = 0; tick < 500; ++tick) {
        std::fill_n(world.tiles().cells.begin() + static_cast<std::ptrdiff_t>(tick * 150), 20, -1);
        ASSERT_OK(timeline.record(tick));
        ASSERT_LE(timeline.bytes(), options.max_bytes);
        ASSERT_GE(timeline.size(), std::min<std::size_t>(tick, 40)) << tick;
    }
    const std::uint64_t first = timeline.first_tick().value();
    ASSERT_OK(timeline.seek(first));
    EXPECT_EQ(world.tiles().cells[first * 150], -1);
    EXPECT_NE(world.tiles().cells[first * 150 + 150], -1);
}

KEEPSAKE_EVERY_FORMAT(Splices);

TEST_P(Splices, GoThroughBytesAndJoinAndInvertAndPatch) {
    World world;
    World mirror;
    const Snapshot start = world.scene.capture().value();
    Tracker tracker{world.scene, {.keep_old_values = true, .splices = true}};
    Delta all;
    for (int step = 0; step < 8; ++step) {
        world.change(step);
        Bytes bytes;
        ASSERT_OK(encode(tracker.commit().value(), bytes, {.format = format(), .compress = GetParam().compress}));
        EXPECT_LT(bytes.size(), little);
        Delta read;
        ASSERT_OK(decode(bytes, read));
        ASSERT_OK(mirror.scene.apply(bytes));
        ASSERT_EQ(mirror.sum(), world.sum());
        all = all.then(read).value();
    }

    Snapshot untyped;
    ASSERT_OK(decode(save(World{}.scene), untyped));
    Scene patched{schema()};
    ASSERT_OK(patched.restore(patch(untyped, all).value()));
    EXPECT_EQ(checksum(patched.capture().value()), world.sum());
    ASSERT_OK(mirror.scene.apply(all.inverse().value()));
    EXPECT_EQ(mirror.sum(), checksum(start));
}

TEST(Splice, IsListedAsAPartOfItsField) {
    World world;
    Tracker tracker{world.scene, {.splices = true}};
    world.change(0);
    const Delta delta = tracker.commit().value();

    EXPECT_EQ(delta.stats(), DeltaStats{.components_updated = 1});
    ASSERT_EQ(delta.changes().size(), 1U);
    EXPECT_EQ(to_string(delta.changes().front()),
              "~ entity 0 \"Map\", Tiles.edits: 1\n~ entity 0 \"Map\", Tiles.cells: (a part of it)");
}

TEST(Splice, IsRefusedByAFieldThatDiffers) {
    World world;
    World mirror;
    Tracker tracker{world.scene, {.splices = true}};
    world.change(0);
    mirror.tiles().cells.back() = -5;
    const std::uint64_t before = mirror.sum();

    EXPECT_THAT(mirror.scene.apply(tracker.commit().value()),
                fails_with(ErrorCode::wrong_base, "entity 0, Tiles.cells"));
    EXPECT_EQ(mirror.sum(), before);
}

TEST(Splice, JoinsWithChangesOfTheWholeField) {
    for (const bool keep_old_values : {false, true}) {
        World world;
        World mirror;
        const std::uint64_t start = world.sum();
        Tracker tracker{world.scene, {.keep_old_values = keep_old_values, .splices = true}};
        world.change(0);
        Delta all = tracker.commit().value();
        world.tiles().cells.assign(3000, 1'000'000);
        all = all.then(tracker.commit().value()).value();
        world.change(6);
        all = all.then(tracker.commit().value()).value();

        ASSERT_OK(mirror.scene.apply(all));
        EXPECT_EQ(mirror.sum(), world.sum());
        if (keep_old_values) {
            ASSERT_OK(mirror.scene.apply(all.inverse().value()));
            EXPECT_EQ(mirror.sum(), start);
        }
    }
}

TEST(LargeFields, StoredReplaysAndDeltasOpen) {
    World expected;
    for (int number = 0; number < 6; ++number) {
        expected.change(number);
    }
    World theatre{0};
    Timeline reel{theatre.scene};
    ASSERT_OK(reel.load_file(KEEPSAKE_TEST_DATA "/format-2/edits.replay.keep"));
    ASSERT_OK(reel.seek(6));
    EXPECT_EQ(theatre.sum(), expected.sum());

    for (const char* file :
         {KEEPSAKE_TEST_DATA "/format-2/splices.delta.keep", KEEPSAKE_TEST_DATA "/format-2/splices.delta.json"}) {
        World world;
        ASSERT_OK(world.scene.apply(read_file(file).value()));
        EXPECT_EQ(world.sum(), expected.sum());
    }
}

} // namespace
} // namespace keepsake::test::large_fields_test
