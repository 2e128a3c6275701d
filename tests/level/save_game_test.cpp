#include "level/placed.hpp"

namespace keepsake::test::save_game_test {
namespace {

using namespace level;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

KEEPSAKE_EVERY_FORMAT(SaveGame);

TEST_P(SaveGame, SavedStateIsLaidOverTheLevel) {
    const Schema earlier = make_schema(true);
    Scene played{earlier};
    const Entity chest = place(played, "chest");
    chest.get<Fish>().hp = 20;
    chest.remove<Shy>();
    place(played, "door").destroy();
    played.create("Loot").add<Follows>(chest.handle());

    const Schema schema = make_schema();
    Scene game{schema};
    const Entity patched_in = place(game, "statue");
    place(game, "door");
    game.create("Stale");
    const Entity live_chest = place(game, "chest");
    live_chest.add<Glow>(4);
    patched_in.add<Follows>(live_chest.handle());
    patched_in.set_parent(live_chest);
    ASSERT_OK(game.load(save(played), {.strict = true}));

    EXPECT_THAT(names_of(game.roots()), UnorderedElementsAre("chest", "Loot"));
    ASSERT_EQ(game.find("chest"), live_chest);
    EXPECT_EQ(live_chest.get<Fish>().hp, 20);
    EXPECT_EQ(live_chest.get<Fish>().size, 3);
    EXPECT_EQ(live_chest.get<Fish>().texture, 77);
    EXPECT_EQ(live_chest.get<Sprite>().frame, 5);
    EXPECT_EQ(live_chest.get<Glow>().strength, 4);
    EXPECT_FALSE(live_chest.has<Shy>());
    EXPECT_EQ(game.find("Loot").get<Follows>().leader, live_chest.handle());
    EXPECT_EQ(patched_in.get<Follows>().leader, live_chest.handle());
    EXPECT_EQ(patched_in.parent(), live_chest);
    EXPECT_THAT(game.data(), Value{Value::Object{}});
}

TEST_P(SaveGame, AComponentThatAPatchAddedNeverComesToReferToAStranger) {
    Schema earlier;
    Scene played{earlier};
    played.create("chest").add<Placed>("chest");
    played.create("Stranger");

    const Schema schema = make_schema();
    Scene game{schema};
    const Entity chest = place(game, "chest");
    chest.add<Follows>(game.create("Cleared").handle());
    ASSERT_OK(game.load(save(played)));
    EXPECT_EQ(chest.get<Follows>().leader, entt::entity{entt::null});
}

TEST_P(SaveGame, WhatWasDestroyedStaysDestroyedThroughLaterSaves) {
    const Schema schema = make_schema();
    Bytes bytes;
    for (int session = 0; session < 3; ++session) {
        Scene game{schema};
        const Entity door = place(game, "door");
        place(game, "chest");
        session == 0 ? door.destroy() : static_cast<void>(game.load(bytes).value());
        EXPECT_THAT(names_of(game.roots()), ElementsAre("chest"));
        bytes = save(game);
    }
}

TEST_P(SaveGame, AQuickLoadBringsBackWhatWasDestroyedSinceTheSave) {
    const Schema schema = make_schema();
    Scene game{schema};
    const Entity door = place(game, "door");
    const Bytes quick = save(game);
    door.destroy();
    ASSERT_OK(game.load(quick));
    EXPECT_EQ(game.find("door").get<Fish>().hp, 10);
    EXPECT_EQ(save(game), quick);
}

TEST_P(SaveGame, ANewGameHasTheLevelAsAuthored) {
    const Schema schema = make_schema();
    Scene game{schema};
    place(game, "door");
    place(game, "chest");
    const Bytes level = save(game);
    const Snapshot authored = game.capture().value();

    game.find("door").destroy();
    game.find("chest").get<Fish>().hp = 0;
    game.find("chest").add<Glow>();
    game.create("Loot");
    ASSERT_OK(game.load(save(game)));
    ASSERT_OK(game.load(level));
    EXPECT_EQ(first_difference(authored, game.capture().value()), std::nullopt);
}

TEST_P(SaveGame, AnotherLevelReplacesThisOne) {
    const Schema schema = make_schema();
    Scene cave{schema};
    place(cave, "bat");
    for (const bool by_name : {true, false}) {
        Scene game{schema};
        place(game, "door");
        game.set_name("Reef");
        cave.set_name(by_name ? "Cave" : "");
        ASSERT_OK(game.load(save(cave), {.keep_placed = by_name}));
        EXPECT_THAT(names_of(game.roots()), ElementsAre("bat"));
    }
}

TEST_P(SaveGame, APlacedInstanceKeepsItsEntityAndItsOwnSprite) {
    const Schema schema = make_schema();
    Prefabs prefabs{schema};
    ASSERT_OK(prefabs.add("Clam", [](Entity root) {
        root.add<Fish>().hp = 10;
        root.add<Sprite>(1);
    }));
    Scene game{schema};
    game.use_prefabs(prefabs);
    const Entity clam = game.spawn("Clam").value();
    clam.add<Placed>("clam");
    clam.get<Sprite>().frame = 2;
    const Bytes bytes = save(game);
    clam.get<Fish>().hp = 0;

    ASSERT_OK(game.load(bytes));
    EXPECT_EQ(clam.get<Fish>().hp, 10);
    EXPECT_EQ(clam.get<Sprite>().frame, 2);
}

TEST_P(SaveGame, OnSaveEditsACopyOrLeavesTheEntityOut) {
    Schema schema;
    describe(schema).on_save([](Entity, Fish& copy) {
        copy.size *= 2;
        return copy.hp > 0;
    });
    Scene game{schema};
    const Entity lively = place(game, "lively");
    const Entity dying = place(game, "dying");
    dying.get<Fish>().hp = 0;
    game.create("Bubble").set_parent(dying);
    const Bytes bytes = save(game);
    EXPECT_EQ(lively.get<Fish>().size, 3);
    EXPECT_EQ(game.capture()->entity_count(), 3U);

    ASSERT_OK(game.load(bytes));
    EXPECT_EQ(game.entity_count(), 1U);
    EXPECT_EQ(lively.get<Fish>().size, 6);
}

TEST_P(SaveGame, BeforeLoadSeesTheOldWorldAndOnlyWhenTheLoadSucceeds) {
    std::vector<std::string> calls;
    Schema schema;
    describe(schema)
        .before_load([&](Entity entity, Fish& fish) {
            calls.push_back(std::string{entity.name()} + " " + std::to_string(fish.hp) + " of " +
                            std::to_string(entity.scene().entity_count()));
        })
        .on_load([&](Entity entity, Fish& fish) {
            calls.push_back("loaded " + std::string{entity.name()} + " " + std::to_string(fish.hp));
        });
    Scene game{schema};
    place(game, "door");
    const Bytes bytes = save(game);
    game.find("door").get<Fish>().hp = 7;
    game.create("Wild").add<Fish>();
    const Entity cursor = game.create("Cursor");
    cursor.add<Fish>();
    cursor.add<Transient>();

    EXPECT_FALSE(game.load("{}"));
    EXPECT_THAT(calls, IsEmpty());
    ASSERT_OK(game.load(bytes));
    EXPECT_THAT(calls, ElementsAre("door 7 of 3", "Wild 1 of 3", "loaded door 10"));
}

TEST_P(SaveGame, ARegionIsSavedAndMergedBackWhileTheRestPlaysOn) {
    const Schema schema = make_schema();
    Scene game{schema};
    const Entity home = place(game, "home");
    home.set_guid(Guid::random());
    const Entity player = game.create("Player");
    player.set_guid(Guid::random());
    player.add<Follows>().friend_of = home.guid();
    home.add<Follows>().friend_of = player.guid();
    const Bytes away = save(game, {.entities = [&](Entity entity) { return entity == player; }, .scene_data = false});
    player.destroy();
    game.create("Newcomer");

    ASSERT_OK(game.load(away, {.strategy = Strategy::merge, .strict = true}));
    EXPECT_EQ(game.find(game.find("Player").get<Follows>().friend_of), home);
    EXPECT_EQ(game.find(home.get<Follows>().friend_of), game.find("Player"));
    EXPECT_EQ(game.entity_count(), 3U);
}

TEST_P(SaveGame, AnInstanceThatAPatchPlacedKeepsItsParts) {
    const Schema schema = make_schema();
    Scene played{schema};
    place(played, "door");
    Prefabs prefabs{schema};
    ASSERT_OK(prefabs.add("Clam", [](Entity root) { root.scene().create("Pearl").set_parent(root); }));
    Scene game{schema};
    game.use_prefabs(prefabs);
    const Entity clam = game.spawn("Clam").value();
    clam.add<Placed>("clam");
    place(game, "door");

    ASSERT_OK(game.load(save(played)));
    EXPECT_THAT(names_of(clam.children()), ElementsAre("Pearl"));
    ASSERT_OK(game.load(save(game)));
    EXPECT_THAT(names_of(clam.children()), ElementsAre("Pearl"));
    EXPECT_EQ(game.entity_count(), 3U);
}

TEST_P(SaveGame, AReferenceToADestroyedPlacedEntityDoesNotPassToAnotherWithItsId) {
    const Schema schema = make_schema();
    Scene played{schema};
    played.create("Loot");
    place(played, "door").destroy();
    Scene game{schema};
    const Entity door = place(game, "door");
    const Entity lever = place(game, "lever");
    lever.add<Follows>(door.handle());
    lever.set_parent(door);

    ASSERT_OK(game.load(save(played)));
    EXPECT_TRUE(lever.get<Follows>().leader == entt::null);
    EXPECT_FALSE(lever.parent());
}

TEST_P(SaveGame, OfSeveralWithOneKeyTheDestroyedOneGoes) {
    const Schema schema = make_schema();
    Bytes bytes;
    for (const bool is_first_session : {true, false}) {
        Scene game{schema};
        const Entity first = place(game, "coin");
        place(game, "coin").get<Sprite>().frame = 2;
        is_first_session ? first.destroy() : static_cast<void>(game.load(bytes).value());
        EXPECT_EQ(game.entity_count(), 1U);
        EXPECT_EQ(game.find("coin").get<Sprite>().frame, 2);
        bytes = save(game);
    }
}

TEST_P(SaveGame, ANewGameFromALevelThatOmitsFieldsKeepsNothingOfThePlay) {
    const Schema schema = make_schema();
    const Bytes level = document(R"({"entities": [{"name": "chest", "components": [
        {"type": "ks.Placed", "data": {"key": "chest"}}, {"type": "Fish", "data": {"size": 2}}]}]})");
    Scene game{schema};
    ASSERT_OK(game.load(level));
    game.find("chest").get<Fish>().hp = 50;
    ASSERT_OK(game.load(level, {.keep_placed = false}));
    EXPECT_EQ(game.find("chest").get<Fish>().hp, 1);
}

TEST_P(SaveGame, OnSaveMayCreateAndDestroy) {
    Schema schema;
    describe(schema).on_save([](Entity entity, Fish& copy) {
        if (copy.hp == 0) {
            Scene& scene = entity.scene();
            entity.destroy();
            scene.find("Spinner").destroy();
            scene.create("Toast").add<Transient>();
        }
        return copy.hp > 0;
    });
    Scene game{schema};
    game.create("Spinner").add<Transient>();
    place(game, "dying").get<Fish>().hp = 0;
    place(game, "lively");

    Scene loaded{schema};
    ASSERT_OK(loaded.load(save(game)));
    EXPECT_THAT(names_of(loaded.roots()), ElementsAre("lively"));
}

TEST_P(SaveGame, BeforeLoadMayDestroyAPlacedEntity) {
    Schema schema;
    describe(schema).before_load([](Entity entity, Fish&) { entity.destroy(); });
    Scene game{schema};
    place(game, "door").set_parent(place(game, "wall"));
    ASSERT_OK(game.load(save(game)));
    EXPECT_EQ(game.entity_count(), 2U);
    EXPECT_EQ(game.find("door").get<Fish>().hp, 10);
    EXPECT_EQ(game.find("door").parent(), game.find("wall"));
}

TEST_P(SaveGame, ADestroyedKeyNeedNotBeUnicode) {
    const Schema schema = make_schema();
    Scene played{schema};
    place(played, "\xff").destroy();
    Scene game{schema};
    place(game, "\xff");
    ASSERT_OK(game.load(save(played)));
    EXPECT_EQ(game.entity_count(), 0U);
}

TEST_P(SaveGame, AFieldThatAPatchAddedKeepsItsReferenceToAnEntityThatThePatchAdded) {
    Schema earlier;
    earlier.component<Follows>("Follows").field<&Follows::friend_of>("friendOf");
    Scene played{earlier};
    played.create("Loot");
    const Entity old_lever = played.create("lever");
    old_lever.add<Placed>("lever");
    old_lever.add<Follows>();

    const Schema schema = make_schema();
    Scene game{schema};
    const Entity gate = place(game, "gate");
    const Entity lever = place(game, "lever");
    lever.add<Follows>(gate.handle());
    ASSERT_OK(game.load(save(played), {.strict = true}));
    EXPECT_EQ(lever.get<Follows>().leader, gate.handle());
    EXPECT_EQ(game.entity_count(), 3U);
}

TEST(SaveGameOfFormat1, IsReadOverTodaysLevelAndPrefabs) {
    const Schema schema = make_schema();
    Prefabs prefabs{schema};
    ASSERT_OK(prefabs.add("Fish", [](Entity root) {
        root.add<Fish>(Fish{.hp = 10, .size = 3, .home = {1, 2}});
        root.add<Shy>();
        root.add<Sprite>(5);
        for (const char* name : {"Fin", "Fin", "Tail/Tip"}) {
            const Entity part = root.scene().create(name);
            part.set_parent(root);
            part.add<Follows>(root.handle());
        }
    }));
    ASSERT_OK(prefabs.edit("Fish", [](Entity root) { root.get<Fish>().home = {5, 6}; }));

    for (const std::string name : {"game.json", "game.keep"}) {
        SCOPED_TRACE(name);
        Scene game{schema};
        game.use_prefabs(prefabs);
        place(game, "well");
        place(game, "door");
        const Entity chest = place(game, "chest");
        ASSERT_OK(game.load_file(KEEPSAKE_TEST_DATA "/format-1/" + name, {.strict = true}));

        ASSERT_THAT(names_of(game.roots()), UnorderedElementsAre("well", "chest", "Nemo"));
        EXPECT_EQ(chest.get<Fish>().hp, 20);
        EXPECT_TRUE(chest.has<Sprite>() && !chest.has<Shy>());
        const Entity nemo = game.find("Nemo");
        EXPECT_EQ(prefab_of(nemo), "Fish");
        EXPECT_EQ(nemo.tag(), 7);
        EXPECT_EQ(nemo.get<Fish>().home.x, 5);
        EXPECT_EQ(nemo.get<Fish>().home.y, 9);
        EXPECT_EQ(nemo.get<Glow>().strength, 2);
        EXPECT_TRUE(nemo.has<Sprite>() && !nemo.has<Shy>());
        ASSERT_THAT(names_of(nemo.children()), ElementsAre("Fin", "Tail/Tip"));
        EXPECT_EQ(nemo.children()[0].get<Follows>().leader, nemo.handle());
        EXPECT_EQ(nemo.children()[1].get<Follows>().leader, chest.handle());
    }
}

TEST_P(SaveGame, ABrokenRecordOfTheLevelIsRefused) {
    const Schema schema = make_schema();
    Scene game{schema};
    const Entity door = place(game, "door");
    EXPECT_THAT(game.load(document(R"({"entities": [], "sceneData": {"ks.Level": {"destroyed": "door"}}})")),
                fails_with(ErrorCode::type_mismatch, "ks.Level", "destroyed"));
    EXPECT_THAT(game.load(document(R"({"entities": [], "sceneData": {"ks.Level": ["door"]}})")),
                fails_with(ErrorCode::type_mismatch, "ks.Level"));
    EXPECT_TRUE(door);
}

} // namespace

} // namespace keepsake::test::save_game_test
