#include "world/conformance.hpp"

namespace keepsake::test::world {
namespace {

using namespace std::chrono_literals;

TEST_P(World, GivesARegionToOneServerAtATime) {
    Server one{*database};
    Server two{*database, {.server = "two", .scene_data = false}};
    one.load({"0"});
    put(one.scene, "Hero", 5);
    EXPECT_THAT(two.store.load("0"), fails_with(ErrorCode::conflict, "region \"0\"", "\"one\""));
    Scene scene{game_schema()};
    EXPECT_THAT(WorldStore::open(database->connect(), scene, {.region_of = region_of, .server = "three"}),
                fails_with(ErrorCode::conflict, "scene data"));
    ASSERT_OK(one.store.unload("0"));
    ASSERT_OK(one.store.wait());
    two.load({"0"});
    EXPECT_TRUE(two["Hero"]);
}

TEST_P(World, FencesOutAServerWhoseLeaseHasRunOut) {
    Server one{*database, {.lease = 1h}};
    one.load({"0", "1"});
    put(one.scene, "Hero", 5, 10);
    put(one.scene, "Chest", 105, 10);
    one.save();
    database->run("UPDATE keepsake_servers SET expires = 0");
    Server two{*database, {.server = "two", .scene_data = false}};
    two.load({"0"});
    one["Hero"].get<Purse>().gold = 0;
    one["Chest"].get<Purse>().gold = 20;
    static_cast<void>(one.store.commit());
    EXPECT_THAT(one.store.wait(), fails_with(ErrorCode::conflict, "lost its regions"));
    EXPECT_THAT(one.store.commit(), fails_with(ErrorCode::conflict));
    EXPECT_THAT(one.store.load("2"), fails_with(ErrorCode::conflict));
    two.load({"1"});
    EXPECT_EQ(two["Chest"].get<Purse>().gold, 10);
}

TEST_P(World, HandsAnEntityToAnotherServerOnce) {
    Server one{*database, {.lease = 3s}};
    one.load({"0"});
    befriend(put(one.scene, "Ann", 5), put(one.scene, "Bob", 5));
    {
        Server two{*database, {.server = "two", .scene_data = false}};
        two.load({"1"});
        one["Bob"].get<Place>().x = 105;
        one.save();
        EXPECT_EQ(two.update_until([](const WorldUpdate& all) { return !all.arrived.empty(); }).arrived.at(0).region,
                  "1");
    }
    // It went down before it had committed Bob.
    Server two{*database, {.server = "two", .scene_data = false}};
    two.load({"1"});
    EXPECT_EQ(two.scene.entity_count(), 1U);
    two["Bob"].get<Place>().x = 5;
    two.save();
    one.update_until([&](const WorldUpdate&) { return static_cast<bool>(one["Bob"]); });
    EXPECT_EQ(one["Ann"].get<Friend>().ref.get(one.scene), one["Bob"]);

    one["Bob"].get<Place>().x = 105;
    one.save();
    two.update_until([&](const WorldUpdate&) { return static_cast<bool>(two["Bob"]); });
    two["Bob"].destroy();
    two.save();
    one.update_until(
        [&](const WorldUpdate&) { return one["Ann"].get<Friend>().ref.presence(one.scene) == Presence::gone; });
    EXPECT_EQ(database->connect().export_all().value().snapshot.entity_count(), 1U);
}

} // namespace
} // namespace keepsake::test::world
