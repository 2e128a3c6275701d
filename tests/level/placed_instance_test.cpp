#include "level/placed.hpp"

namespace keepsake::test::placed_instance_test {
namespace {

using namespace level;

class PlacedInstance : public EveryFormat {
protected:
    PlacedInstance() {
        EXPECT_OK(prefabs.add("Clam", [](Entity root) {
            root.add<Fish>(Fish{.hp = 10, .size = 1});
            root.add<Shy>();
            root.add<Follows>();
            const Entity pearl = root.scene().create("Pearl");
            pearl.set_parent(root);
            pearl.add<Glow>(1);
            pearl.add<Sprite>(1);
        }));
        played.use_prefabs(prefabs);
        game.use_prefabs(prefabs);
    }

    static Entity build(Scene& scene) {
        const Entity clam = scene.spawn("Clam").value();
        clam.add<Placed>("clam");
        return clam;
    }
    static Bytes level_with(std::string_view fish) {
        return document(R"({"entities": [{"components": [{"type": "ks.Placed", "data": {"key": "clam"}},
            {"type": "ks.Prefab", "data": {"name": "Clam"}}, {"type": "Fish", "data": )" +
                        std::string{fish} + "}]}]}");
    }
    static Fish& fish_of(Scene& scene) { return *scene.registry().storage<Fish>().begin(); }

    const Schema schema = make_schema();
    Prefabs prefabs{schema};
    Scene played{schema};
    Scene game{schema};
};
INSTANTIATE_TEST_SUITE_P(, PlacedInstance, testing::ValuesIn(every_encoding), testing::PrintToStringParamName());

TEST_P(PlacedInstance, AFieldIsTheSavesThenTheLevelsAndThenThePrefabs) {
    build(played).get<Fish>().hp = 20;
    const Bytes bytes = save(played);

    ASSERT_OK(prefabs.edit("Clam", [](Entity root) { root.get<Fish>() = {.hp = 11, .size = 2, .home = {3, 4}}; }));
    const Entity clam = build(game);
    clam.get<Fish>() = {.hp = 30, .size = 5, .home = {3, 4}};
    clam.set_tag(6);
    game.find("Pearl").get<Glow>().strength = 7;
    ASSERT_OK(game.load(bytes, {.strict = true}));
    EXPECT_EQ(clam.get<Fish>().hp, 20);
    EXPECT_EQ(clam.get<Fish>().size, 5);
    EXPECT_EQ(clam.get<Fish>().home.y, 4);
    EXPECT_EQ(clam.tag(), 6);
    EXPECT_EQ(game.find("Pearl").get<Glow>().strength, 7);
}

TEST_P(PlacedInstance, APatchChangesOrDropsAnOverrideThatThePlayLeftAlone) {
    ASSERT_OK(played.load(level_with(R"({"hp": 20, "size": 2, "home": {"x": 8}})")));
    fish_of(played).hp = 25;
    ASSERT_OK(game.load(level_with(R"({"hp": 30, "size": 3})")));
    ASSERT_OK(game.load(save(played), {.strict = true}));
    EXPECT_EQ(fish_of(game).hp, 25);
    EXPECT_EQ(fish_of(game).size, 3);
    EXPECT_EQ(fish_of(game).home.x, 0);

    const Bytes second_save = save(game);
    ASSERT_OK(prefabs.edit("Clam", [](Entity root) { root.get<Fish>().home.x = 9; }));
    ASSERT_OK(game.load(level_with(R"({"size": 4})"), {.keep_placed = false}));
    ASSERT_OK(game.load(second_save, {.strict = true}));
    EXPECT_EQ(fish_of(game).hp, 25);
    EXPECT_EQ(fish_of(game).size, 4);
    EXPECT_EQ(fish_of(game).home.x, 9);
}

TEST_P(PlacedInstance, ASaveWithoutItsLevelHasTheLevelsOverrides) {
    ASSERT_OK(played.load(level_with(R"({"size": 2})")));
    ASSERT_OK(game.load(save(played), {.strict = true}));
    EXPECT_EQ(fish_of(game).size, 2);
}

TEST_P(PlacedInstance, AQuickLoadDropsWhatOnlyThePlayOrALaterSaveOverrode) {
    const Entity first = build(played);
    const Bytes earlier = save(played);
    first.get<Fish>().hp = 20;
    const Bytes later = save(played);
    ASSERT_OK(played.load(earlier));
    EXPECT_EQ(first.get<Fish>().hp, 10);

    build(game).get<Fish>().size = 5;
    game.create("gate").add<Placed>("gate");
    ASSERT_OK(game.load(later));
    fish_of(game).home.x = 3;
    fish_of(game).size = 6;
    ASSERT_OK(game.load(earlier));
    EXPECT_EQ(fish_of(game).hp, 10);
    EXPECT_EQ(fish_of(game).home.x, 0);
    EXPECT_EQ(fish_of(game).size, 5);

    game.find("Clam").destroy();
    ASSERT_OK(game.load(earlier));
    EXPECT_EQ(fish_of(game).size, 5);
}

TEST_P(PlacedInstance, PlayBeforeTheFirstLoadIsNotTakenForALevelThatWasLoadedOrKept) {
    build(played);
    const Bytes bytes = save(played);
    ASSERT_OK(game.load(level_with("{}")));
    fish_of(game).hp = 20;
    ASSERT_OK(game.load(bytes));
    EXPECT_EQ(fish_of(game).hp, 10);

    game.registry().clear();
    build(game);
    ASSERT_OK(game.keep_level());
    fish_of(game).hp = 20;
    ASSERT_OK(game.load(bytes));
    EXPECT_EQ(fish_of(game).hp, 10);
}

TEST_P(PlacedInstance, APatchAddsAndRemovesComponents) {
    build(played).remove<Follows>();
    ASSERT_OK(played.keep_level());
    const Entity clam = build(game);
    clam.add<Glow>(4);
    clam.remove<Shy>();
    ASSERT_OK(game.load(save(played), {.strict = true}));
    ASSERT_TRUE((clam.has<Glow, Follows>()));
    EXPECT_EQ(clam.get<Glow>().strength, 4);
    EXPECT_FALSE(clam.has<Shy>());

    clam.remove<Glow>();
    clam.remove<Follows>();
    clam.add<Shy>();
    ASSERT_OK(game.load(save(game), {.strict = true}));
    EXPECT_FALSE(clam.has<Glow>() || clam.has<Follows>());
    EXPECT_TRUE(clam.has<Shy>());
}

TEST_P(PlacedInstance, AnOverrideOfTheLevelMayReferToWhatAPatchAdded) {
    build(played).add<Follows>(place(played, "gate").handle());
    ASSERT_OK(played.keep_level());
    played.create("Loot");
    const Entity well = place(game, "well");
    place(game, "gate");
    const Entity clam = build(game);
    clam.add<Follows>(well.handle());
    ASSERT_OK(game.load(save(played), {.strict = true}));
    EXPECT_EQ(clam.get<Follows>().leader, well.handle());

    clam.get<Follows>().leader = game.find("Loot").handle();
    ASSERT_OK(game.load(save(game), {.strict = true}));
    EXPECT_EQ(clam.get<Follows>().leader, game.find("Loot").handle());
}

TEST_P(PlacedInstance, AContainerOfStructsIsOneField) {
    struct Route {
        std::map<std::string, std::vector<std::optional<Vec2>>> stops;
        int speed = 0;
    };
    Schema routes = make_schema();
    routes.component<Route>("Route").field<&Route::stops>("stops").field<&Route::speed>("speed");
    Prefabs library{routes};
    ASSERT_OK(library.add("Clam", [](Entity root) { root.add<Route>(); }));
    Scene before{routes};
    Scene after{routes};
    before.use_prefabs(library);
    after.use_prefabs(library);
    build(before).get<Route>().stops["day"] = {std::nullopt, Vec2{1, 2}};
    const Entity clam = build(after);
    clam.get<Route>() = {{{"night", {Vec2{}}}}, 3};

    ASSERT_OK(after.load(save(before), {.strict = true}));
    ASSERT_EQ(clam.get<Route>().stops.size(), 1U);
    EXPECT_EQ(clam.get<Route>().stops.at("day").at(1).value().y, 2);
    EXPECT_EQ(clam.get<Route>().speed, 3);
}

TEST_P(PlacedInstance, ItsPartsKeepTheirEntitiesAndWhatIsUnsaved) {
    played.create("Shifts the ids");
    build(played);
    played.find("Pearl").get<Glow>().strength = 9;
    const Entity clam = build(game);
    const Entity pearl = game.find("Pearl");
    pearl.get<Sprite>().frame = 2;
    ASSERT_OK(game.load(save(played), {.strict = true}));
    ASSERT_EQ(clam.children(), std::vector{pearl});
    EXPECT_EQ(pearl.get<Glow>().strength, 9);
    EXPECT_EQ(pearl.get<Sprite>().frame, 2);

    played.find("Pearl").destroy();
    ASSERT_OK(game.load(save(played), {.strict = true}));
    EXPECT_FALSE(game.find("Pearl"));
}

TEST_P(PlacedInstance, GoingBackToThePrefabsValueIsThePlaysDoing) {
    const Entity clam = build(game);
    clam.get<Fish>() = {.hp = 20, .size = 2, .home = {5, 6}};
    ASSERT_OK(game.keep_level());
    clam.get<Fish>().hp = 10;
    ASSERT_OK(revert(clam, "Fish.size"));
    clam.get<Fish>().home.x = 7;
    ASSERT_OK(prefabs.apply(clam, "Fish.home.x"));

    for (int round = 0; round < 2; ++round) {
        ASSERT_OK(game.load(save(game), {.strict = true}));
        EXPECT_EQ(clam.get<Fish>().hp, 10);
        EXPECT_EQ(clam.get<Fish>().size, 1);
        EXPECT_THAT(clam.get<Fish>().home, testing::FieldsAre(7, 6));
    }
}

TEST_P(PlacedInstance, OneThatIsRevivedHasTheUnsavedComponentsOfTodaysPrefab) {
    const Entity clam = build(game);
    ASSERT_OK(game.keep_level());
    ASSERT_OK(prefabs.edit("Clam", [](Entity root) { root.children().at(0).get<Sprite>().frame = 2; }));
    ASSERT_OK(game.refresh_prefabs());
    const Bytes bytes = save(game);
    clam.destroy();

    ASSERT_OK(game.load(bytes));

    EXPECT_EQ(game.find("Pearl").get<Sprite>().frame, 2);
}

TEST_P(PlacedInstance, AnOverrideStaysTheLevelsThroughRenamesAndMigrations) {
    struct Body {
        double health = 1;
        int length = 1;
    };
    build(played).get<Fish>() = {.hp = 20, .size = 2};
    ASSERT_OK(played.keep_level());
    const Bytes untouched = save(played);
    fish_of(played).size = 7;

    Schema later;
    later.component<Body>("Body", {.version = 2, .formerly = {"Fish"}})
        .field<&Body::health>("health")
        .field<&Body::length>("length", formerly("size"))
        .migrate(1, 2, [](Value& data) {
            data["health"] = data.take("hp").as<double>().value_or(0) / 100;
            data.erase("home");
        });
    Prefabs library{later};
    ASSERT_OK(library.add("Clam", [](Entity root) { root.add<Body>(0.1, 1); }));
    Scene patched{later};
    patched.use_prefabs(library);
    const Entity clam = build(patched);
    clam.get<Body>() = {0.3, 3};

    ASSERT_OK(patched.load(untouched));
    EXPECT_THAT(clam.get<Body>(), testing::FieldsAre(0.3, 3));
    ASSERT_OK(patched.load(save(played)));
    EXPECT_THAT(clam.get<Body>(), testing::FieldsAre(0.3, 7));
}

TEST_P(PlacedInstance, AnOverrideStaysTheLevelsOnAPartThatIsRenamed) {
    build(played).children().at(0).get<Glow>().strength = 2;
    ASSERT_OK(played.keep_level());
    const Bytes bytes = save(played);
    const Entity old_pearl = played.find("Pearl");
    ASSERT_OK(prefabs.edit("Clam", [](Entity root) { root.children().at(0).set_name("Gem"); }));
    const Entity gem = build(game).children().at(0);
    gem.get<Glow>().strength = 3;

    ASSERT_OK(game.load(bytes, {.strict = true}));
    EXPECT_EQ(gem.get<Glow>().strength, 3);
    ASSERT_OK(played.load(bytes, {.strict = true}));
    EXPECT_EQ(played.find("Gem"), old_pearl);
    EXPECT_EQ(old_pearl.get<Glow>().strength, 2);
}

TEST_P(PlacedInstance, APatchBringsBackAPartThatTheLevelLacked) {
    build(played).children().at(0).destroy();
    ASSERT_OK(played.keep_level());
    const Entity pearl = build(game).children().at(0);
    pearl.get<Glow>().strength = 3;
    ASSERT_OK(game.load(save(played), {.strict = true}));
    ASSERT_EQ(game.find("Clam").children(), std::vector{pearl});
    EXPECT_EQ(pearl.get<Glow>().strength, 3);
    EXPECT_THAT(overrides(game.find("Clam")), testing::Not(testing::Contains("/Pearl")));
}

TEST_P(PlacedInstance, APatchRemovesAPartUnlessThePlayHasChangedIt) {
    const Entity pearl = build(played).children().at(0);
    pearl.get<Glow>().strength = 2;
    ASSERT_OK(played.keep_level());
    build(game).children().at(0).destroy();
    ASSERT_OK(game.keep_level());
    ASSERT_OK(game.load(save(played), {.strict = true}));
    EXPECT_FALSE(game.find("Pearl"));

    pearl.get<Glow>().strength = 3;
    ASSERT_OK(game.load(save(played), {.strict = true}));
    EXPECT_EQ(game.find("Pearl").get<Glow>().strength, 3);
}

TEST_P(PlacedInstance, APatchPlacesAnotherPrefabUnderTheKey) {
    const Entity clam = build(played);
    ASSERT_OK(played.keep_level());
    clam.get<Fish>().hp = 4;
    ASSERT_OK(prefabs.add("Crab", [](Entity root) {
        root.add<Fish>(Fish{.hp = 50, .size = 5});
        root.scene().create("Claw").set_parent(root);
    }));
    const Entity crab = game.spawn("Crab").value();
    crab.add<Placed>("clam");

    ASSERT_OK(game.load(save(played), {.strict = true}));
    EXPECT_EQ(prefab_of(crab), "Crab");
    EXPECT_EQ(crab.get<Fish>().hp, 4);
    EXPECT_EQ(crab.get<Fish>().size, 5);
    EXPECT_FALSE(crab.has<Shy>());
    EXPECT_THAT(names_of(crab.children()), testing::ElementsAre("Claw"));
}

} // namespace
} // namespace keepsake::test::placed_instance_test
