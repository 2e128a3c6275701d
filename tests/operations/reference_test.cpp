#include "scene/game.hpp"

#include <utility>

namespace keepsake::test::reference_test {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;
using testing::SizeIs;

KEEPSAKE_EVERY_FORMAT(Reference);

TEST_P(Reference, MayPointForwardsBackwardsAtItselfOrNowhere) {
    const Schema schema = game_schema();
    Scene before{schema};
    const Entity cat = before.create("Cat");
    const Entity dog = before.create("Dog");
    const Entity snake = before.create("Snake");
    cat.add<Target>(dog.handle());
    dog.add<Target>(cat.handle());
    snake.add<Target>(snake.handle());
    before.create("Sloth").add<Target>();
    Scene after{schema};

    ASSERT_OK(after.load(save(before, {.strict = true}), {.strict = true}));

    EXPECT_EQ(target_of(after.find("Cat")), after.find("Dog"));
    EXPECT_EQ(target_of(after.find("Dog")), after.find("Cat"));
    EXPECT_EQ(target_of(after.find("Snake")), after.find("Snake"));
    EXPECT_EQ(after.find("Sloth").get<Target>().entity, no_entity);
}

TEST_P(Reference, IsRemappedWhereverItSits) {
    const Schema schema = game_schema();
    Scene level{schema};
    const entt::entity saved_orc = level.create("Orc").handle();
    const Entity saved_imp = level.create("Imp");
    level.create("Hero").add<Links>(Links{
        .list = {saved_imp.handle(), no_entity, saved_orc},
        .maybe = saved_orc,
        .set = {saved_orc, saved_imp.handle()},
        .threat = {{saved_orc, 5}, {saved_imp.handle(), 1}},
        .orders = {{saved_orc, Target{saved_imp.handle()}}},
        .note = Value::Map{{saved_imp.id(), Value::Array{saved_imp.id()}}},
    });
    level.data()["boss"] = saved_imp.id();
    Scene scene{schema};
    // The free slots now come in falling order, so the keys change places.
    for (const entt::entity handle : create_handles(scene, 10)) {
        scene.entity(handle).destroy();
    }

    ASSERT_OK(scene.load(save(level), {.strategy = Strategy::merge, .strict = true}));

    const entt::entity orc = scene.find("Orc").handle();
    const Entity imp = scene.find("Imp");
    const Links& links = scene.find("Hero").get<Links>();
    EXPECT_THAT(links.list, ElementsAre(imp.handle(), no_entity, orc));
    EXPECT_EQ(links.maybe, orc);
    EXPECT_EQ(links.set, (std::set{orc, imp.handle()}));
    EXPECT_EQ(links.threat.at(orc), 5);
    EXPECT_EQ(links.threat.at(imp.handle()), 1);
    EXPECT_EQ(links.orders.at(orc).entity, imp.handle());
    EXPECT_EQ(links.note, Value(Value::Map{{imp.id(), Value::Array{imp.id()}}}));
    EXPECT_EQ(scene.data()["boss"], imp.id());
}

TEST_P(Reference, ToADeadOrUnsavedEntityBecomesNullEvenInABusyScene) {
    const Schema schema = game_schema();
    Scene level{schema};
    const Entity dead = level.create();
    const Entity cursor = level.create();
    cursor.add<Transient>();
    level.create("Mourner").add<Target>(dead.handle());
    level.create("Watcher").add<Target>(cursor.handle());
    dead.destroy();
    ASSERT_EQ(entt::to_entity(level.create("Heir").handle()), entt::to_entity(dead.handle()));
    Bytes bytes;

    const Result<SaveReport> report = level.save(bytes, options());

    ASSERT_OK(report);
    EXPECT_THAT(report->warnings,
                testing::UnorderedElementsAre(problem(ErrorCode::dangling_reference, "Mourner", "Target.entity"),
                                              problem(ErrorCode::dangling_reference, "Watcher", "Target.entity")));
    EXPECT_EQ(level.find("Watcher").get<Target>().entity, cursor.handle()) << "a save changes nothing";
    for (const Strategy strategy : {Strategy::replace, Strategy::merge}) {
        Scene busy{schema};
        ASSERT_THAT(create_handles(busy, 10), Contains(dead.handle()));
        ASSERT_OK(busy.load(bytes, {.strategy = strategy}));
        EXPECT_EQ(busy.find("Mourner").get<Target>().entity, no_entity);
        EXPECT_EQ(busy.find("Watcher").get<Target>().entity, no_entity);
    }
}

// Only a file that someone edited has one: every writer here makes it null.
TEST(ReferenceInJson, ToAnIdThatTheFileLacksNeverReachesALiveEntity) {
    const Schema schema = game_schema();
    Scene scene{schema};
    ASSERT_EQ(scene.create("Bystander").id(), Id{0});
    const char* edited = R"({"entities":[{"id":5,"name":"Hero","components":[
        {"type":"Target","data":{"entity":{"__entityRef":{"id":0}}}}]}]})";

    const Result<LoadReport> report = scene.load(edited, {.strategy = Strategy::merge});

    ASSERT_OK(report);
    EXPECT_EQ(scene.find("Hero").get<Target>().entity, no_entity);
    EXPECT_THAT(report->warnings, ElementsAre(problem(ErrorCode::dangling_reference, "Hero", "Target.entity")));
}

TEST_P(Reference, ToAnEntityThatAMergeLeavesOutNeverReachesItsLiveTwin) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const Entity orc = scene.create("Orc");
    const Entity hero = scene.create("Hero");
    hero.add<Target>(orc.handle());
    const auto is_hero = [](const SavedEntity& entity) { return entity.name == "Hero"; };

    const Result<LoadReport> report = scene.load(save(scene), {.strategy = Strategy::merge, .entities = is_hero});

    ASSERT_OK(report);
    EXPECT_EQ(report->find(hero.id()).get<Target>().entity, no_entity);
    EXPECT_THAT(report->warnings, ElementsAre(problem(ErrorCode::dangling_reference, "Hero", "Target.entity")));
}

TEST_P(Reference, ADanglingKeyIsDroppedAndADanglingValueIsNull) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const entt::entity orc = scene.create("Orc").handle();
    const Entity imp = scene.create();
    const Entity bat = scene.create();
    scene.create("Hero").add<Links>(Links{
        .list = {imp.handle(), orc},
        .set = {orc, imp.handle(), bat.handle()},
        .threat = {{orc, 5}, {imp.handle(), 1}, {bat.handle(), 2}},
        .orders = {{orc, Target{imp.handle()}}},
    });
    scene.data()["boss"] = imp.id();
    scene.data()["bounties"] = Value::Map{{imp.id(), 10}, {bat.id(), 20}};
    imp.destroy();
    bat.destroy();
    Bytes bytes;

    const Result<SaveReport> report = scene.save(bytes, options());
    ASSERT_OK(report);
    ASSERT_OK(scene.load(bytes, {.strict = true}));

    EXPECT_THAT(report->warnings, Each(problem(ErrorCode::dangling_reference)));
    EXPECT_THAT(report->warnings, Contains(problem(ErrorCode::dangling_reference, "Hero", "Links.threat")));
    EXPECT_THAT(report->warnings, Contains(problem(ErrorCode::dangling_reference, "boss")));
    const entt::entity loaded_orc = scene.find("Orc").handle();
    const Links& links = scene.find("Hero").get<Links>();
    EXPECT_THAT(links.list, ElementsAre(no_entity, loaded_orc));
    EXPECT_THAT(links.set, ElementsAre(loaded_orc));
    EXPECT_THAT(links.threat, ElementsAre(Pair(loaded_orc, 5)));
    EXPECT_THAT(links.orders, ElementsAre(Pair(loaded_orc, Target{})));
    EXPECT_EQ(scene.data(), Value(Value::Object{{"boss", nullptr}, {"bounties", Value::Map{}}}));
}

TEST_P(Reference, ADanglingOneFailsAStrictSave) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const Entity orc = scene.create();
    scene.create("Hero").add<Target>(orc.handle());
    orc.destroy();
    Bytes bytes(10);

    EXPECT_THAT(scene.save(bytes, options({.strict = true})),
                fails_with(ErrorCode::dangling_reference, "Hero", "Target.entity"));
    EXPECT_THAT(bytes, IsEmpty());
}

TEST_P(Reference, ASnapshotKeepsADanglingOneUntilItIsEncoded) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const Entity orc = scene.create();
    scene.create("Hero").add<Target>(orc.handle());
    orc.destroy();
    const Snapshot snapshot = scene.capture().value();
    scene.find("Hero").add<Target>();

    ASSERT_OK(scene.restore(snapshot));
    EXPECT_EQ(scene.find("Hero").get<Target>().entity, orc.handle());

    Bytes bytes;
    const Result<SaveReport> report = encode(snapshot, bytes, GetParam().encode_options());
    ASSERT_OK(report);
    EXPECT_THAT(report->warnings, ElementsAre(problem(ErrorCode::dangling_reference, "Hero", "Target.entity")));
    ASSERT_OK(scene.load(bytes, {.strict = true}));
    EXPECT_EQ(scene.find("Hero").get<Target>().entity, no_entity);
}

TEST_P(Reference, WarningsStopAtTheLimitAndCountTheRest) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const Entity orc = scene.create();
    for (int i = 0; i < 50; ++i) {
        scene.create().add<Target>(orc.handle());
    }
    orc.destroy();
    Bytes bytes;

    const Result<SaveReport> report = scene.save(bytes, options({.limits = {.max_problems = 3}}));

    ASSERT_OK(report);
    ASSERT_THAT(report->warnings, SizeIs(4));
    EXPECT_THAT(report->warnings.back().message, testing::HasSubstr("47"));
}

} // namespace
} // namespace keepsake::test::reference_test
