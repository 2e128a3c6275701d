#include "level/placed.hpp"

namespace keepsake::test::kept_level_test {
namespace {

using namespace level;

KEEPSAKE_EVERY_FORMAT(KeptLevel);

void expect_whole(Entity barrel) {
    ASSERT_TRUE(barrel.has<Sprite>());
    EXPECT_EQ(barrel.get<Sprite>().frame, 5);
    EXPECT_EQ(barrel.get<Fish>().texture, 77);
    EXPECT_EQ(barrel.get<Fish>().hp, 20);
}

TEST_P(KeptLevel, ALoadAnUndoAndARewindReviveAnEntityWhole) {
    Schema schema;
    int whole_in_hook = 0;
    describe(schema).on_load(
        [&](Entity entity, Fish& fish) { whole_in_hook += entity.has<Sprite>() && fish.texture == 77; });
    Scene game{schema};
    place(game, "barrel");
    ASSERT_OK(game.keep_level());
    game.find("barrel").get<Fish>().hp = 20;
    const Bytes quick = save(game);
    const Snapshot before = game.capture().value();

    game.find("barrel").destroy();
    ASSERT_OK(game.load(quick));
    expect_whole(game.find("barrel"));

    game.find("barrel").destroy();
    ASSERT_OK(game.restore(before));
    expect_whole(game.find("barrel"));

    History history{game};
    game.find("barrel").destroy();
    ASSERT_OK(history.undo());
    expect_whole(game.find("barrel"));
    EXPECT_EQ(whole_in_hook, 3);
}

TEST_P(KeptLevel, AnEntityThatStaysKeepsWhatThePlayGaveIt) {
    const Schema schema = make_schema();
    Scene game{schema};
    const Entity gate = place(game, "gate");
    const Entity barrel = place(game, "barrel");
    ASSERT_OK(game.keep_level());
    const Bytes quick = save(game);
    gate.get<Fish>().texture = 1;
    gate.remove<Sprite>();
    barrel.destroy();
    ASSERT_OK(game.load(quick));
    EXPECT_EQ(gate.get<Fish>().texture, 1);
    EXPECT_FALSE(gate.has<Sprite>());
}

TEST_P(KeptLevel, EachOfSeveralWithOneKeyGetsItsOwn) {
    const Schema schema = make_schema();
    Scene game{schema};
    place(game, "coin");
    const Entity second = place(game, "coin");
    second.set_name("second");
    second.get<Sprite>().frame = 2;
    ASSERT_OK(game.keep_level());
    const Bytes quick = save(game);
    second.destroy();
    ASSERT_OK(game.load(quick));
    EXPECT_EQ(game.find("second").get<Sprite>().frame, 2);
}

TEST_P(KeptLevel, AnInstanceComesBackAsTheLevelHadItAndNotAsItsPrefab) {
    const Schema schema = make_schema();
    Prefabs prefabs{schema};
    ASSERT_OK(prefabs.add("Clam", [](Entity root) {
        root.add<Fish>().texture = 1;
        const Entity pearl = root.scene().create("Pearl");
        pearl.set_parent(root);
        pearl.add<Sprite>(1);
    }));
    Scene game{schema};
    game.use_prefabs(prefabs);
    const Entity clam = game.spawn("Clam").value();
    clam.add<Placed>("clam");
    clam.get<Fish>().texture = 2;
    game.find("Pearl").get<Sprite>().frame = 3;
    ASSERT_OK(game.keep_level());
    const Bytes quick = save(game);
    clam.destroy();
    ASSERT_OK(game.load(quick));
    EXPECT_EQ(game.find("Clam").get<Fish>().texture, 2);
    EXPECT_EQ(game.find("Pearl").get<Sprite>().frame, 3);
}

TEST_P(KeptLevel, AnUnsavedReferenceLeadsToTheLiveEntity) {
    Schema schema;
    schema.component<Follows>("Follows").field<&Follows::leader>("leader", unsaved);
    Scene game{schema};
    game.create("Camera");
    const Entity gate = game.create("gate");
    gate.add<Placed>("gate");
    const Entity lever = game.create("lever");
    lever.add<Placed>("lever");
    lever.add<Follows>(gate.handle());
    ASSERT_OK(game.keep_level());
    const Bytes quick = save(game);
    lever.destroy();
    ASSERT_OK(game.load(quick));
    EXPECT_EQ(game.find("lever").get<Follows>().leader, gate.handle());
}

TEST_P(KeptLevel, AnotherLevelGetsNothingOfIt) {
    const Schema schema = make_schema();
    Scene cave{schema};
    place(cave, "gate");
    for (const bool by_name : {true, false}) {
        Scene game{schema};
        game.set_name("Reef");
        place(game, "gate");
        ASSERT_OK(game.keep_level());
        cave.set_name(by_name ? "Cave" : "");
        ASSERT_OK(game.load(save(cave), {.keep_placed = by_name}));
        EXPECT_FALSE(game.find("gate").has<Sprite>());
    }
}

TEST_P(KeptLevel, AComponentThatTheSchemaLacksIsRefusedAndTheEarlierCopyStays) {
    struct Stranger {
        int number = 0;
    };
    const Schema schema = make_schema();
    Scene game{schema};
    const Entity barrel = place(game, "barrel");
    ASSERT_OK(game.keep_level());
    barrel.add<Stranger>();
    barrel.get<Fish>().hp = 20;
    EXPECT_THAT(game.keep_level(), fails_with(ErrorCode::unknown_type, "barrel", "Stranger"));
    const Bytes quick = save(game);
    barrel.destroy();
    ASSERT_OK(game.load(quick));
    expect_whole(game.find("barrel"));
}

TEST(RewoundLevel, PlacedEntitiesStayThroughARewindPastALoad) {
    const Schema schema = make_schema();
    Scene game{schema};
    const Entity gate = place(game, "gate");
    game.create("plain").add<Sprite>(1);
    Timeline timeline{game};
    ASSERT_OK(timeline.record(0));
    gate.get<Fish>().hp = 1;
    Bytes bytes;
    ASSERT_OK(game.save(bytes));
    ASSERT_OK(game.load(bytes));
    game.find("plain").add<Sprite>(2);

    ASSERT_OK(timeline.seek(0));

    EXPECT_EQ(game.find("gate").get<Fish>().hp, 10);
    EXPECT_TRUE(game.find("gate").has<Sprite>());
    EXPECT_FALSE(game.find("plain").has<Sprite>());
}

TEST(RewoundLevel, AReplayFindsPlacedEntitiesUnderOtherHandles) {
    const Schema schema = make_schema();
    Scene played{schema};
    Scene theatre{schema};
    theatre.create("Camera").add<Transient>();
    for (Scene* scene : {&played, &theatre}) {
        int frame = 0;
        for (const char* key : {"gate", "barrel", "well"}) {
            place(*scene, key).get<Sprite>().frame = ++frame;
        }
    }
    played.find("barrel").add<Follows>(played.find("well").handle());
    Timeline timeline{played};
    ASSERT_OK(timeline.record(0));
    played.find("gate").destroy();
    ASSERT_OK(timeline.record(1));
    Bytes replay;
    ASSERT_OK(timeline.save(replay));
    Timeline reel{theatre};
    ASSERT_OK(reel.load(replay));

    ASSERT_OK(reel.seek(0));
    EXPECT_EQ(theatre.find("gate").get<Sprite>().frame, 1);
    ASSERT_OK(reel.seek(1));

    EXPECT_FALSE(theatre.find("gate"));
    EXPECT_EQ(theatre.find("barrel").get<Sprite>().frame, 2);
    EXPECT_EQ(theatre.find("well").get<Sprite>().frame, 3);
    EXPECT_EQ(theatre.find("barrel").get<Follows>().leader, theatre.find("well").handle());
}

} // namespace
} // namespace keepsake::test::kept_level_test
