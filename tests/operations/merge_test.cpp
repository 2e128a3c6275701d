#include "scene/game.hpp"

#include <set>

namespace keepsake::test::merge_test {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

KEEPSAKE_EVERY_FORMAT(Merge);

const LoadOptions merge{.strategy = Strategy::merge};

TEST_P(Merge, AddsToTheWorldUnderNewIds) {
    const Schema schema = game_schema();
    Scene level{schema};
    const Entity saved_orc = level.create("Orc");
    saved_orc.add<Health>(30);
    Scene scene{schema};
    const Entity hero = scene.create("Hero");
    hero.add<Health>(80);
    ASSERT_EQ(hero.id(), saved_orc.id());

    const Result<LoadReport> report = scene.load(save(level), merge);

    ASSERT_OK(report);
    const Entity orc = report->find(saved_orc.id());
    EXPECT_THAT(report->entities, ElementsAre(orc));
    EXPECT_FALSE(report->exact);
    EXPECT_NE(orc.id(), hero.id());
    EXPECT_EQ(orc.get<Health>().current, 30);
    EXPECT_EQ(hero.get<Health>().current, 80);
}

TEST_P(Merge, ReferencesFollowTheirOwnCopy) {
    const Schema schema = game_schema();
    Scene level{schema};
    const Entity saved_guard = level.create("Guard");
    const Entity saved_dog = level.create("Dog");
    saved_guard.set_guid(Guid::from_text("guard"));
    saved_dog.set_guid(Guid::from_text("dog"));
    saved_dog.set_parent(saved_guard);
    saved_dog.add<Target>(saved_guard.handle());
    level.data()["weather"] = "sunny";
    const Bytes bytes = save(level);
    Scene scene{schema};
    scene.data()["weather"] = "rainy";

    ASSERT_OK(scene.load(bytes, merge));
    ASSERT_OK(scene.load(bytes, merge));
    Scene reloaded{schema};
    ASSERT_OK(reloaded.load(save(scene), {.strict = true}));

    ASSERT_THAT(names_of(reloaded.roots()), ElementsAre("Guard", "Guard"));
    std::set<Guid> guids;
    for (const Entity guard : reloaded.roots()) {
        ASSERT_THAT(names_of(guard.children()), ElementsAre("Dog"));
        const Entity dog = guard.children().front();
        EXPECT_EQ(target_of(dog), guard);
        guids.insert({guard.guid(), dog.guid()});
    }
    EXPECT_THAT(guids, SizeIs(4));
    EXPECT_FALSE(guids.contains(Guid{}));
    EXPECT_EQ(reloaded.data()["weather"], "rainy");
}

TEST_P(Merge, OnlyAGuidThatClashesIsRenewed) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const Entity live = scene.create("Live");
    live.set_guid(Guid::from_text("taken"));

    ASSERT_OK(scene.load(
        document(R"({"entities":[{"name":"Clash","guid":"taken"},{"name":"Free","guid":"free"},{"name":"None"}]})"),
        merge));

    EXPECT_EQ(scene.find(Guid::from_text("taken")), live);
    EXPECT_EQ(scene.find(Guid::from_text("free")), scene.find("Free"));
    EXPECT_EQ(scene.find(scene.find("Clash").guid()), scene.find("Clash"));
    EXPECT_FALSE(scene.find("None").guid());
    EXPECT_OK(scene.load(save(scene), {.strict = true})) << "the old spelling must go with the old guid";
}

TEST_P(Merge, AGuidFieldFollowsOnlyATargetThatWasCopiedToo) {
    const Schema schema = game_schema();
    Scene level{schema};
    level.create("Cellar").set_guid(Guid::from_text("cellar"));
    const Entity trapdoor = level.create("Trapdoor");
    const Entity gate = level.create("Gate");
    trapdoor.add<Door>(Guid::from_text("cellar"));
    gate.add<Door>(Guid::from_text("town"));
    const Bytes bytes = save(level);
    Scene scene{schema};
    scene.create("Town").set_guid(Guid::from_text("town"));

    const LoadReport first = scene.load(bytes, merge).value();
    const LoadReport second = scene.load(bytes, merge).value();

    for (const LoadReport* copy : {&first, &second}) {
        EXPECT_EQ(scene.find(copy->find(trapdoor.id()).get<Door>().leads_to), copy->find(level.find("Cellar").id()));
        EXPECT_EQ(copy->find(gate.id()).get<Door>().leads_to, Guid::from_text("town"));
    }
}

TEST_P(Merge, AGuidFieldStaysWhenItsTargetIsFilteredOut) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const Entity cellar = scene.create("Cellar");
    cellar.set_guid(Guid::from_text("cellar"));
    scene.create("Trapdoor").add<Door>(cellar.guid());

    const Result<LoadReport> report =
        scene.load(save(scene), {.strategy = Strategy::merge,
                                 .entities = [](const SavedEntity& entity) { return entity.name == "Trapdoor"; }});

    ASSERT_OK(report);
    ASSERT_THAT(report->entities, SizeIs(1));
    EXPECT_EQ(report->entities.front().get<Door>().leads_to, cellar.guid());
}

TEST_P(Merge, LiveSceneDataNameAndMetadataWin) {
    const Schema schema = game_schema();
    Scene level{schema};
    level.set_name("Cave");
    level.data() = Value::Object{{"weather", "damp"}, {"bats", 12}};
    level.metadata()["author"] = "Ada";
    Scene scene{schema};
    scene.set_name("Village");
    scene.data()["weather"] = "rainy";
    scene.metadata()["author"] = "Grace";

    ASSERT_OK(scene.load(save(level), merge));

    EXPECT_EQ(scene.name(), "Village");
    EXPECT_EQ(scene.data(), Value(Value::Object{{"weather", "rainy"}, {"bats", 12}}));
    EXPECT_EQ(scene.metadata()["author"], "Grace");
}

TEST_P(Merge, LeavesTheReferencesOfLiveEntitiesAlone) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const Entity orc = scene.create("Orc");
    const Entity hero = scene.create("Hero");
    hero.add<Target>(orc.handle());
    const Entity camera = scene.create("Camera");
    camera.add<Camera>();
    camera.add<Target>(hero.handle());

    ASSERT_OK(scene.load(save(scene), merge));

    EXPECT_EQ(scene.entity_count(), 5U);
    EXPECT_EQ(target_of(hero), orc);
    EXPECT_EQ(target_of(camera), hero);
}

} // namespace
} // namespace keepsake::test::merge_test
