#include "level/placed.hpp"

namespace keepsake::test::copies_test {
namespace {

using namespace level;
using testing::ElementsAre;

KEEPSAKE_EVERY_FORMAT(PlacedCopy);

/// Three coins, whose sprites count from 0.
std::vector<Entity> build_coins(Scene& scene) {
    std::vector<Entity> coins = place(scene, "coin").clone_many(2).value();
    coins.insert(coins.begin(), scene.find("coin"));
    int frame = 0;
    std::ranges::for_each(coins, [&](Entity coin) { coin.get<Sprite>().frame = frame++; });
    return coins;
}

TEST_P(PlacedCopy, IsNotTakenForItsOriginal) {
    const Schema schema = make_schema();
    Scene played{schema};
    const Entity original = place(played, "slime");
    original.clone()->set_name("split");
    original.destroy();

    Scene game{schema};
    place(game, "slime");
    ASSERT_OK(game.load(save(played), {.strict = true}));
    EXPECT_THAT(names_of(game.roots()), ElementsAre("split"));
    EXPECT_FALSE(game.find("split").has<Sprite>());
}

TEST_P(PlacedCopy, ALevelThatIsBuiltByCloningMatchesItsSaves) {
    const Schema schema = make_schema();
    Scene game{schema};
    std::vector<Entity> coins = build_coins(game);
    EXPECT_THAT(keys_of(game), ElementsAre("coin", "coin#copy1", "coin#copy2"));
    coins[1].destroy();
    coins[2].get<Fish>().hp = 40;
    const Bytes bytes = save(game);

    game.registry().clear();
    game.create("Shifts the ids");
    coins = build_coins(game);
    ASSERT_OK(game.load(bytes, {.strict = true}));
    ASSERT_TRUE(coins[0] && !coins[1] && coins[2]);
    EXPECT_EQ(coins[2].get<Fish>().hp, 40);
}

TEST_P(PlacedCopy, ALevelThatIsBuiltByCloningMatchesASaveInWhichKeysRepeat) {
    const Schema schema = make_schema();
    Bytes bytes = document(R"({"entities": [
        {"id": 0, "components": [{"type": "ks.Placed", "data": {"key": "coin"}}, {"type": "Fish", "data": {"hp": 30}}]},
        {"id": 2, "components": [{"type": "ks.Placed", "data": {"key": "coin"}}, {"type": "Fish", "data": {"hp": 40}}]}],
        "sceneData": {"ks.Level": {"destroyed": ["urn"], "types": ["Fish"]}}})");
    for (int session = 0; session < 2; ++session) {
        Scene game{schema};
        const std::vector<Entity> coins = build_coins(game);
        ASSERT_OK(place(game, "urn").clone());
        ASSERT_OK(game.load(bytes, {.strict = true}));
        ASSERT_THAT(keys_of(game), ElementsAre("coin", "coin#copy2"));
        EXPECT_EQ(coins[0].get<Fish>().hp, 30);
        EXPECT_EQ(coins[2].get<Fish>().hp, 40);
        bytes = save(game);
    }
}

TEST_P(PlacedCopy, OneThatAPatchAddsSurvivesAnOlderSave) {
    const Schema schema = make_schema();
    Scene played{schema};
    place(played, "coin");
    Scene game{schema};
    build_coins(game);
    ASSERT_OK(game.load(save(played)));
    EXPECT_EQ(game.entity_count(), 3U);
}

TEST_P(PlacedCopy, OneThatThePlayMadeGoesWithAQuickLoad) {
    const Schema schema = make_schema();
    Scene played{schema};
    const Entity slime = place(played, "slime");
    const Bytes earlier = save(played);
    ASSERT_OK(slime.clone());
    const Bytes later = save(played);
    ASSERT_OK(played.load(earlier));
    EXPECT_THAT(keys_of(played), ElementsAre("slime"));

    Scene game{schema};
    place(game, "slime");
    ASSERT_OK(game.load(later));
    ASSERT_OK(game.load(earlier));
    EXPECT_THAT(keys_of(game), ElementsAre("slime"));
}

TEST_P(PlacedCopy, NeverGetsTheKeyOfOneThatWasDestroyed) {
    const Schema schema = make_schema();
    Scene game{schema};
    const std::vector<Entity> coins = build_coins(game);
    coins[2].destroy();
    ASSERT_OK(game.load(save(game)));
    const Snapshot before = game.capture().value();
    for (int attempt = 0; attempt < 2; ++attempt) {
        EXPECT_EQ(coins[1].clone()->get<Placed>().key, "coin#copy3");
        ASSERT_OK(game.restore(before));
    }
}

TEST_P(PlacedCopy, WhatADesignerDuplicatesSurvivesAnOlderSave) {
    const Schema schema = make_schema();
    Scene played{schema};
    place(played, "gate");
    const Bytes level = save(played);
    const Bytes released = document(R"({"entities": [{"components": [{"type": "ks.Placed", "data": {"key": "gate"}}]}],
        "sceneData": {"ks.Level": {"destroyed": [], "types": []}}})");
    played.find("gate").destroy();

    const Schema verbatim = Schema::verbatim();
    Scene editor{verbatim};
    ASSERT_OK(editor.load(level));
    ASSERT_OK(editor.find("gate").clone()->clone());

    Scene game{schema};
    ASSERT_OK(game.load(save(editor), {.strict = true}));
    ASSERT_OK(game.load(released));
    EXPECT_THAT(keys_of(game), ElementsAre("gate", "gate#edit1", "gate#edit2"));
    ASSERT_OK(game.load(save(played)));
    EXPECT_THAT(keys_of(game), ElementsAre("gate#edit1", "gate#edit2"));
}

TEST(PlacedCopyInAVerbatimScene, SeesEveryChangeOfKeysBetweenClones) {
    const Schema verbatim = Schema::verbatim();
    Scene editor{verbatim};
    const Entity gate = editor.create("gate");
    const auto key_of_clone = [&] { return gate.clone()->read("ks.Placed").value()["key"].as<std::string>().value(); };
    ASSERT_OK(gate.write("ks.Placed", Value::Object{{"key", "gate"}}));
    EXPECT_EQ(key_of_clone(), "gate#edit1");
    EXPECT_EQ(key_of_clone(), "gate#edit2");

    const Entity third = gate.clone().value();
    ASSERT_OK(third.write("ks.Placed", Value::Object{{"key", "gate#edit7"}}));
    gate.clone()->destroy();
    EXPECT_EQ(key_of_clone(), "gate#edit8");

    editor.data()["ks.Level"]["destroyed"] = Value::Array{"gate#edit20"};
    EXPECT_EQ(key_of_clone(), "gate#edit21");
}

TEST(PlacedCopyInAVerbatimScene, ThousandsDoNotEachReadEveryKey) {
    const Schema verbatim = Schema::verbatim();
    Scene editor{verbatim};
    const Entity coin = editor.create("coin");
    ASSERT_OK(coin.write("ks.Placed", Value::Object{{"key", "coin"}}));
    // A scan for each clone would read 600 million keys, and outlast the test's time limit.
    constexpr std::size_t count = 20'000;
    const std::vector<Entity> coins = coin.clone_many(count).value();
    Entity last;
    for (const Entity each : coins) {
        last = each.clone().value();
    }
    EXPECT_EQ(last.read("ks.Placed").value()["key"], "coin#edit" + std::to_string(2 * count));
}

TEST(PlacedCopyInAnotherScene, KeepsItsKeyWhileThatIsFree) {
    const Schema schema = make_schema();
    Scene workshop{schema};
    Scene game{schema};
    ASSERT_OK(place(workshop, "gate").clone_many(2, {.into = &game}));
    place(game, "well");
    ASSERT_OK(place(workshop, "well").clone({.into = &game}));
    EXPECT_THAT(keys_of(game), ElementsAre("gate", "gate#copy1", "well", "well#copy1"));
}

} // namespace
} // namespace keepsake::test::copies_test
