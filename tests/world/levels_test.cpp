// Where the Placed entities of a level meet regions.

#include "net/guest.hpp"
#include "world/sqlite.hpp"

namespace keepsake::test::world::levels_test {
namespace {

using testing::ElementsAre;

class Levels : public testing::Test {
protected:
    static Entity place(Scene& scene, const std::string& key, std::int32_t x, std::int32_t gold = 0) {
        const Entity entity = put(scene, key, x, gold);
        entity.add<Placed>(key);
        return entity;
    }

    SqliteBackend database;
};

TEST_F(Levels, ThatAPatchHasMovedAcrossABorderBringNothingTwice) {
    {
        Server game{database};
        place(game.scene, "Chest", 95, 1000);
        place(game.scene, "Boss", 95);
        game.load({"0"});
        game.save();
        game["Chest"].get<Purse>().gold = 0;
        game["Boss"].destroy();
        game.save();
    }
    for (const bool is_first : {true, false}) {
        Server game{database};
        befriend(place(game.scene, "Lever", 105), place(game.scene, "Chest", 105, 1000));
        place(game.scene, "Boss", 105);
        EXPECT_EQ(game.store.load("1").value().warnings.size(), is_first ? 1U : 0U);
        game.load({"0"});
        EXPECT_EQ(game.scene.entity_count(), 2U);
        EXPECT_EQ(game["Lever"].get<Friend>().ref.get(game.scene).get<Purse>().gold, 0);
        game.save();
    }
}

TEST_F(Levels, OfAReplicaKeepWhatIsAwayAndLoseWhatAnyRunDestroyed) {
    const auto build = [](Scene& scene) {
        for (const char* key : {"Boss", "Chest", "Nomad", "Well"}) {
            place(scene, key, 5);
        }
    };
    {
        Server game{database};
        build(game.scene);
        game.load({"0"});
        game.save();
        game["Boss"].destroy();
        game["Nomad"].get<Place>().x = 105;
        game.save();
    }
    Server game{database};
    build(game.scene);
    game.load({"0"});
    ReplicationServer server{game.scene};
    Guest guest{server, {}, {}, game_schema()};
    build(guest.scene);
    const Entity chest = guest.scene.find("Chest");
    const Entity nomad = guest.scene.find("Nomad");
    const auto tick = [&] {
        guest.speak();
        EXPECT_OK(server.flush());
        guest.listen();
        return std::pair{chest.has<Replicated>(), nomad.has<Replicated>()};
    };
    EXPECT_EQ(tick(), std::pair(true, false));
    EXPECT_FALSE(guest.scene.find("Boss"));

    ASSERT_OK(game.store.unload("0"));
    EXPECT_EQ(tick(), std::pair(false, false));
    game.load({"0", "1"});
    EXPECT_EQ(tick(), std::pair(true, true));
    game["Well"].destroy();
    tick();
    EXPECT_EQ(guest.scene.entity_count(), 2U);
    EXPECT_THAT(guest.resyncs, testing::IsEmpty());
}

TEST_F(Levels, TakeNothingThatThePlayHasMade) {
    {
        Server game{database};
        const Entity chest = place(game.scene, "Chest", 105);
        const Entity crate = place(game.scene, "Crate", 5);
        game.load({"0"});
        place(game.scene, "Sword", 105).set_parent(put(game.scene, "Hero", 105));
        for (const std::int32_t x : {205, 305}) {
            crate.clone().value().get<Place>().x = x;
            game.save();
        }
        put(game.scene, "Coin", 5).set_parent(chest);
        ASSERT_OK(game.store.close());
    }
    Server game{database};
    game.load({"0", "1", "2", "3"});
    EXPECT_THAT(game["Hero"].children(), ElementsAre(game["Sword"]));
    EXPECT_TRUE(game["Coin"]);
    EXPECT_EQ(game.scene.entity_count(), 6U);
}

TEST_F(Levels, BuiltTooLateStopTheCommit) {
    for (const bool is_first : {true, false}) {
        Server game{database};
        game.load({"0"});
        const Entity late = place(game.scene, "Bank", 5);
        if (!is_first) {
            EXPECT_THAT(game.store.commit(), fails_with(ErrorCode::duplicate, "Bank", "before that is loaded"));
            late.destroy();
        }
        game.save();
        EXPECT_EQ(game.scene.entity_count(), 1U);
    }
}

TEST_F(Levels, OfAGameInProgressAreImportedAsTheyAre) {
    const auto build = [](Scene& scene) {
        place(scene, "Chest", 5, 1000).add<int>();
        place(scene, "Vase", 5);
    };
    Scene played{game_schema()};
    build(played);
    played.find("Chest").get<Purse>().gold = 0;
    played.find("Vase").destroy();
    const WorldStoreOptions importing{.region_of = region_of, .import_scene = true};
    ASSERT_OK(WorldStore::open(database.connect(), played, importing).value().close());
    EXPECT_THAT(WorldStore::open(database.connect(), played, importing),
                fails_with(ErrorCode::invalid_argument, "has regions"));

    Server game{database};
    build(game.scene);
    ASSERT_OK(game.store.load("0"));
    EXPECT_THAT(game.scene.roots(), ElementsAre(game["Chest"]));
    EXPECT_EQ(game["Chest"].get<Purse>().gold, 0);
    EXPECT_TRUE(game["Chest"].has<int>());
}

TEST_F(Levels, LoseWhatAWalkerHasLost) {
    for (const bool is_first : {true, false}) {
        Server game{database};
        const Entity cart = place(game.scene, "Cart", 5);
        place(game.scene, "Wheel", 0).set_parent(cart);
        befriend(place(game.scene, "Smith", 205), game["Wheel"]);
        if (is_first) {
            game.load({"0", "2"});
            game.save();
            game["Wheel"].destroy();
            cart.get<Place>().x = 105;
        } else {
            game.load({"1", "2"});
            EXPECT_EQ(cart.get<Place>().x, 105);
            EXPECT_FALSE(game["Wheel"]);
        }
        game.save();
    }
}

} // namespace
} // namespace keepsake::test::world::levels_test
