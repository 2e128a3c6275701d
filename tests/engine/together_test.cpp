#include "engine/engine.hpp"
#include "net/guest.hpp"
#include "support/support.hpp"

#include <cstdlib>

namespace keepsake::test::together_test {
namespace {

using namespace engine;
using testing::HasSubstr;

struct Played : World {
    Played() { make_weather(scene); }

    Entity knight = make_knight(scene);
};

/// Something of every kind, as the engine would change it.
void play(Scene& scene) {
    entt::registry& registry = scene.registry();
    const Entity knight = scene.find("Knight");
    const Entity horse = scene.create("Horse");
    horse.add<Identity>(Uuid{77});
    attach(registry, knight.handle(), horse.handle());
    attach(registry, scene.find("Sword").handle(), horse.handle());
    knight.get<Body>().set_mass(90);
    knight.get<Body>().fixtures.emplace_back(3.0F);
    knight.get<Sprite>().texture = registry.ctx().get<Assets>().load("rider.png");
    knight.get<Quest>().giver = horse.handle();
    Brain& brain = knight.get<Brain>();
    brain.target = {registry, horse.handle()};
    brain.leader = {registry, horse.handle()};
    brain.orders.pop();
    registry.storage<Transform>(previous_pool).get(knight.handle()).position.x = 8;
    registry.emplace<Cell>(horse.handle(), Cell{4});
    scene.find("Shield").remove<Spark>();
    scene.find("Sword").get<std::string>() = "Glamdring";
    registry.ctx().get<Dice>().fast();
}

KEEPSAKE_EVERY_FORMAT(Engine);

TEST_P(Engine, IsSavedAndLoaded) {
    Played from;
    World to;
    ASSERT_OK(to.scene.load(save(from.scene, {.strict = true}), {.strict = true}));
    EXPECT_EQ(picture(to.scene), picture(from.scene));
    EXPECT_THAT(picture(to.scene), HasSubstr("brain top/Sword top/Shield top top/Shield"));
    const Sprite& sprite = to.scene.find("Knight").get<Sprite>();
    EXPECT_EQ(sprite.texture, to.scene.registry().ctx().get<Assets>().load("knight.png"));
    EXPECT_EQ(sprite.frames.back(), sprite.texture);
    EXPECT_EQ(to.scene.registry().ctx().get<Dice>().fast, from.scene.registry().ctx().get<Dice>().fast);
    EXPECT_THAT(to.scene.audit(), testing::IsEmpty());
}

TEST_P(Engine, IsMigrated) {
    const Played from;
    World to{2};
    ASSERT_OK(to.scene.load(save(from.scene), {.strict = true}));
    const Entity knight = to.scene.find("Knight");
    EXPECT_EQ(knight.get<Transform>().position.x, 150);
    EXPECT_EQ(to.scene.registry().storage<Transform>(previous_pool).get(knight.handle()).position.x, 50);
    EXPECT_EQ(knight.get<Body>().mass(), 80'000);
    EXPECT_EQ(knight.get<Body>().layers, Layer{1025});
}

TEST_P(Engine, IsMergedWithNewIds) {
    Played world;
    const Result<LoadReport> merged = world.scene.load(save(world.scene), {.strategy = Strategy::merge});
    ASSERT_OK(merged);
    const Entity twin = merged->find(world.knight.id());
    EXPECT_EQ(picture(twin), picture(world.knight));
    EXPECT_NE(twin.get<Identity>().uuid, world.knight.get<Identity>().uuid);
    Bytes bytes;
    EXPECT_OK(world.scene.save(bytes, {.strict = true}));
}

TEST_P(Engine, HasPrefabs) {
    World author;
    const Entity knight = make_knight(author.scene);
    World game;
    Prefabs prefabs{game.scene};
    ASSERT_OK(prefabs.load(save(author.scene), {.strict = true}));
    game.scene.use_prefabs(prefabs);
    const std::vector<Entity> army = game.scene.spawn_many("Knight", 3).value();
    EXPECT_EQ(picture(army[2]), picture(knight));
    EXPECT_NE(army[1].get<Identity>().uuid, army[2].get<Identity>().uuid);
    EXPECT_THAT(overrides(army[2]), testing::IsEmpty());
    attach(game.scene.registry(), army[1].handle(), army[0].handle());
    const Bytes bytes = save(game.scene, {.strict = true});

    const auto arm = [](Entity root) {
        const Entity bow = root.scene().create("Bow");
        bow.add<Identity>(Uuid{5});
        attach(root.scene().registry(), bow.handle(), root.handle());
        root.get<Body>().set_mass(85);
    };
    ASSERT_OK(prefabs.edit("Knight", arm));
    arm(knight);
    const Id last = army[2].id();
    const Id rider = army[1].id();
    ASSERT_OK(game.scene.load(bytes, {.strict = true}));
    EXPECT_EQ(picture(game.scene.find(last)), picture(knight));
    EXPECT_EQ(game.scene.entity(game.scene.find(rider).get<Family>().parent).get<Family>().children.size(), 4U);
    Bytes again;
    EXPECT_OK(game.scene.save(again, {.strict = true}));
}

TEST_P(Engine, IsReplicated) {
    Played host;
    ReplicationServer server{host.scene, {.checksum_interval = std::chrono::seconds{0}}};
    Guest guest{server, {.format = format()}, {}, schema()};
    guest.scene.registry().ctx().emplace<Assets>();
    guest.scene.create("Mine").add<Transient>();
    const auto tick = [&] {
        for (int round = 0; round < 2; ++round) {
            guest.speak();
            ASSERT_OK(server.flush());
            guest.listen();
        }
    };
    tick();
    EXPECT_EQ(picture(guest.scene.find("Knight")), picture(host.knight));
    play(host.scene);
    tick();
    guest.scene.find("Mine").destroy();
    EXPECT_EQ(picture(guest.scene), picture(host.scene));
    EXPECT_THAT(guest.resyncs, testing::IsEmpty());
}

TEST(EngineAsItRuns, IsUndoneAndRedone) {
    Played world;
    History history{world.scene};
    const std::string before = picture(world.scene);
    play(world.scene);
    const std::string played = picture(world.scene);
    ASSERT_NE(played, before);
    ASSERT_OK(history.commit("Play"));
    world.scene.find("Horse").destroy();
    ASSERT_OK(history.commit("Fall"));
    EXPECT_EQ(world.scene.entity_count(), 0U);

    ASSERT_OK(history.undo());
    EXPECT_EQ(picture(world.scene), played);
    ASSERT_OK(history.undo());
    EXPECT_EQ(picture(world.scene), before);
    ASSERT_OK(history.redo());
    EXPECT_EQ(picture(world.scene), played);
}

TEST(EngineAsItRuns, IsRewound) {
    Played world;
    Timeline timeline{world.scene};
    const std::string before = picture(world.scene);
    ASSERT_OK(timeline.record(0));
    play(world.scene);
    const std::string played = picture(world.scene);
    ASSERT_OK(timeline.record(1));
    ASSERT_OK(timeline.seek(0));
    EXPECT_EQ(picture(world.scene), before);
    ASSERT_OK(timeline.seek(1));
    EXPECT_EQ(picture(world.scene), played);
}

TEST(EngineAsItRuns, IsCloned) {
    Played world;
    for (const Entity copy : world.knight.clone_many(3).value()) {
        EXPECT_EQ(picture(copy), picture(world.knight));
        EXPECT_NE(copy.get<Identity>().uuid, world.knight.get<Identity>().uuid);
    }
    EXPECT_THAT(picture(world.scene), HasSubstr("12 entities, and the index is off by 0"));
    World other;
    other.scene.create("First");
    EXPECT_EQ(picture(world.knight.clone({.into = &other.scene, .strict = true}).value()), picture(world.knight));
}

TEST(EngineAsItRuns, IsCheckedWithoutItsAssets) {
    const Played world;
    EXPECT_THAT(validate(saved(world.scene), schema()).errors, testing::IsEmpty());
    const Result<SchemaFile> file = SchemaFile::of(schema());
    ASSERT_OK(file);
    EXPECT_THAT(validate(saved_json(world.scene), *file).errors, testing::IsEmpty());

    SaveSlots slots{MemoryStorage{}, {.check_converters = true, .check_in_background = true}};
    EXPECT_THAT(slots.save_async("quick", world.scene).wait().value().warnings, testing::IsEmpty());
}

TEST(EngineAsItRuns, PrefabsWithoutASceneSayWhatTheyLack) {
    World author;
    const Entity knight = make_knight(author.scene);
    Prefabs prefabs{schema()};
    EXPECT_THAT(prefabs.load(saved(author.scene)),
                fails_with(ErrorCode::invalid_argument, "Sprite.texture", "takes a scene"));
    EXPECT_OK(prefabs.add("Knight", knight));
}

// scripts/test-platforms gives each build one folder, to which it adds its own saves.
TEST(EngineAsItRuns, ExchangesSavesWithOtherBuilds) {
    Played own;
    play(own.scene);
    std::vector<std::filesystem::path> folders{KEEPSAKE_TEST_DATA "/engine"};
    if (const char* shared = std::getenv("KEEPSAKE_EXCHANGE_DIR");
        shared != nullptr && std::getenv("KEEPSAKE_EXCHANGE_AS") != nullptr) {
        for (const Encoding& encoding : every_encoding) {
            ASSERT_OK(own.scene.save_file(folders.emplace_back(shared) /
                                              (std::string{std::getenv("KEEPSAKE_EXCHANGE_AS")} + "." + encoding.name),
                                          encoding.save_options()));
        }
        folders.resize(2);
    }
    std::size_t count = 0;
    for (const std::filesystem::path& folder : folders) {
        for (const auto& file : std::filesystem::directory_iterator{folder}) {
            SCOPED_TRACE(file.path().string());
            World other;
            ASSERT_OK(other.scene.load_file(file.path(), {.strict = true}));
            EXPECT_EQ(picture(other.scene), picture(own.scene));
            EXPECT_EQ(other.scene.read_resource("Dice").value()["fast"],
                      own.scene.read_resource("Dice").value()["fast"]);
            ++count;
        }
    }
    EXPECT_GE(count, every_encoding.size());
}

} // namespace
} // namespace keepsake::test::together_test
