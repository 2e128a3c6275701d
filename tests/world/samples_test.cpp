#include "world/sqlite.hpp"

namespace keepsake::test::world::samples_test {
namespace {

void build(Scene& scene) {
    Prefabs prefabs{game_schema()};
    prefabs
        .add("Guard",
             [](Entity guard) {
                 guard.add<Place>();
                 guard.add<Purse>(10);
             })
        .value();
    scene.use_prefabs(prefabs);
    for (const char* key : {"Chest", "Vase"}) {
        put(scene, key, 5, 1000).add<Placed>(key);
    }
}

void write_sample(SqliteBackend& database) {
    Server game{database};
    build(game.scene);
    game.load({"0", "1"});
    befriend(game.scene.spawn("Guard").value(), put(game.scene, "Ann", 105));
    game.scene.data()["day"] = 3;
    game.save();
    game["Chest"].get<Purse>().gold = 0;
    game["Vase"].destroy();
    befriend(game["Ann"], put(game.scene, "Bob", 205, 7));
    game.save();
}

TEST(Samples, OfFormat1Load) {
    SqliteBackend database;
    if (const char* file = std::getenv("KEEPSAKE_WRITE_SAMPLE")) { // NOLINT(concurrency-mt-unsafe)
        SqliteBackend written;
        write_sample(written);
        written.run("VACUUM INTO '" + std::string{file} + "'");
    }
    std::filesystem::copy_file(KEEPSAKE_WORLD_SAMPLE, database.path());
    Server game{database};
    build(game.scene);
    game.load({"0", "1", "2"});
    EXPECT_EQ(game.scene.entity_count(), 4U);
    EXPECT_EQ(game.scene.data()["day"], 3);
    EXPECT_EQ(game["Chest"].get<Purse>().gold, 0);
    EXPECT_EQ(game["Guard"].get<Purse>().gold, 10);
    EXPECT_EQ(game["Guard"].get<Friend>().ref.get(game.scene).get<Friend>().ref.get(game.scene).get<Purse>().gold, 7);
}

} // namespace
} // namespace keepsake::test::world::samples_test
