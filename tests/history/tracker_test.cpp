#include "delta/play.hpp"

#include <cmath>
#include <limits>

namespace keepsake::test::tracker_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Tracking : public testing::Test {
protected:
    Tracking() {
        scene.set_name("Village");
        hero.add<Health>(80);
        hero.add<Position>(1.0F, 2.0F);
    }

    Scene scene{plain_schema()};
    Entity hero = scene.create("Hero");
};

TEST_F(Tracking, FindsExactlyThreeChangesAmongTenThousandEntities) {
    const std::vector<entt::entity> handles = create_handles(scene, 10'000);
    scene.registry().insert<Position>(handles.begin(), handles.end());
    scene.registry().insert<Health>(handles.begin(), handles.end());
    Tracker tracker{scene};

    scene.entity(handles[9]).get<Position>().y = 4;
    scene.entity(handles[4999]).remove<Health>();
    scene.entity(handles[6999]).destroy();
    const Delta delta = must(tracker.commit());

    EXPECT_EQ(delta.stats(), (DeltaStats{.entities_removed = 1, .components_removed = 1, .components_updated = 1}));
    EXPECT_THAT(lines_of(delta), ElementsAre("~ entity 10, Position.y: 4", "- entity 5000, Health", "- entity 7000"));
    EXPECT_LT(encoded(delta, {}).size(), 200U);
}

TEST_F(Tracking, FindsNothingInAnIdleWorldWithANaNOrASortedPool) {
    hero.get<Position>().x = std::numeric_limits<float>::quiet_NaN();
    scene.data()["odds"] = std::numeric_limits<double>::quiet_NaN();
    scene.create().add<Health>(90);
    Tracker tracker{scene};
    scene.create().destroy();
    scene.registry().sort<Health>([](Health a, Health b) { return a.current < b.current; });

    const Delta delta = must(tracker.commit());

    EXPECT_TRUE(delta.empty());
    EXPECT_EQ(delta.stats().total(), 0U);
    EXPECT_EQ(delta.version(), delta.base_version());
}

TEST_F(Tracking, ListsEveryKindOfChangeWithItsOldValue) {
    const Entity ghost = scene.create("Ghost");
    scene.data()["fog"] = true;
    hero.add<Body>();
    Tracker tracker{scene, {.keep_old_values = true}};

    const Entity sword = scene.create("Sword");
    sword.set_parent(hero);
    sword.add<Target>(hero.handle());
    ghost.destroy();
    hero.set_tag(3);
    hero.get<Body>().at.y = 0.1F;
    hero.remove<Health>();
    scene.data().erase("fog");
    scene.data()["score"] = 5;
    scene.set_name("Town");
    const Delta delta = must(tracker.commit());

    EXPECT_THAT(lines_of(delta),
                ElementsAre(R"(~ entity 0 "Hero", tag: 0 -> 3)", R"(~ entity 0 "Hero", Body.at.y: 0 -> 0.1)",
                            R"(- entity 0 "Hero", Health: {current: 80})", R"(- entity 1 "Ghost")",
                            "+ entity 2 \"Sword\"\n+ entity 2 \"Sword\", parent: entity 0",
                            R"(+ entity 2 "Sword", Target: {entity: entity 0})", "- sceneData.fog: true",
                            "~ sceneData.score: 5", R"(~ scene.name: "Village" -> "Town")"));
    EXPECT_EQ(delta.stats(), (DeltaStats{1, 1, 1, 1, 1, 1, 1, 1, 1}));
    EXPECT_EQ(delta.scene_name(), "Town");
    EXPECT_GT(delta.time().seconds, 0);
    EXPECT_EQ(to_string(delta.changes().front().operation), "entity_updated");
}

TEST_F(Tracking, CountsOneMoveAmongSiblingsOnce) {
    for (int i = 0; i < 20; ++i) {
        scene.create().set_parent(hero);
    }
    Tracker tracker{scene};

    hero.children().front().set_parent(hero, 15);

    EXPECT_EQ(must(tracker.commit()).stats(), (DeltaStats{.entities_updated = 1}));
}

TEST_F(Tracking, MovesItsBaselineOnlyWhenToldAndApartFromOtherTrackers) {
    Tracker tracker{scene};
    Tracker other{scene};
    hero.get<Health>().current = 50;

    EXPECT_EQ(must(tracker.changes()).version(), 2U);
    EXPECT_EQ(tracker.version(), 1U);
    EXPECT_EQ(must(tracker.commit()).base_version(), 1U);
    EXPECT_TRUE(must(tracker.changes()).empty());
    hero.get<Position>().x = 7;
    ASSERT_OK(tracker.rebase());

    EXPECT_EQ(tracker.version(), 3U);
    EXPECT_TRUE(must(tracker.changes()).empty());
    EXPECT_TRUE(same(must(tracker.baseline()), scene));
    EXPECT_EQ(must(other.changes()).stats().total(), 2U);
}

TEST_F(Tracking, NeedsANewBaselineAfterAClear) {
    Tracker tracker{scene};
    const std::size_t held = tracker.bytes();

    tracker.clear();

    EXPECT_FALSE(tracker.has_baseline());
    EXPECT_LT(tracker.bytes(), held);
    EXPECT_THAT(tracker.changes(), fails_with(ErrorCode::invalid_argument, "rebase"));
    EXPECT_THAT(tracker.baseline(), fails_with(ErrorCode::invalid_argument, "rebase"));
    ASSERT_OK(tracker.rebase());
    EXPECT_TRUE(must(tracker.changes()).empty());
}

TEST_F(Tracking, OfStructureOnlySeesNoValues) {
    scene.data()["score"] = 1;
    Tracker tracker{scene, {.structure_only = true}};
    hero.get<Health>().current = 50;
    hero.set_tag(4);
    scene.data()["score"] = 2;
    hero.remove<Position>();
    scene.create("Bat").add<Enemy>();

    EXPECT_THAT(lines_of(must(tracker.commit())),
                ElementsAre(R"(- entity 0 "Hero", Position)", R"(+ entity 1 "Bat")", R"(+ entity 1 "Bat", Enemy: {})"));
}

TEST_F(Tracking, CanIgnoreSceneData) {
    Tracker tracker{scene, {.scene_data = false}};
    scene.data()["score"] = 2;
    scene.metadata()["author"] = "me";
    scene.set_name("Town");
    scene.registry().ctx().emplace<Dice>();

    EXPECT_THAT(lines_of(must(tracker.commit())), IsEmpty());
}

TEST_F(Tracking, CanKeepToSomeTypesAndRefusesAMisspeltOne) {
    Tracker tracker{scene, {.components = {"Health"}}};
    hero.get<Health>().current = 50;
    hero.get<Position>().x = 7;

    EXPECT_THAT(lines_of(must(tracker.commit())), ElementsAre(R"(~ entity 0 "Hero", Health.current: 50)"));
    EXPECT_THAT(Tracker(scene, {.components = {"health"}}).changes(),
                fails_with(ErrorCode::invalid_argument, "\"health\"", "\"Health\""));
}

TEST_F(Tracking, SendsNothingOfAHiddenEntityAndThenAllOfIt) {
    const Entity hunter = scene.create("Hunter");
    hunter.add<Target>(hero.handle());
    Tracker tracker{scene, {.entities = [](Entity entity) { return entity.active(); }}};
    Scene client{plain_schema()};
    ASSERT_OK(client.restore(must(tracker.baseline())));

    hero.set_active(false);
    ASSERT_OK(client.apply(must(tracker.commit())));
    EXPECT_THAT(names_in(client), ElementsAre("Hunter"));
    hero.get<Health>().current = 5;
    EXPECT_TRUE(must(tracker.commit()).empty());
    hero.set_active(true);
    const Delta shown = must(tracker.commit());
    ASSERT_OK(client.apply(shown));

    EXPECT_EQ(shown.stats(), (DeltaStats{.entities_added = 1, .components_added = 2}));
    EXPECT_TRUE(same(client, scene));
    EXPECT_EQ(target_of(client.find("Hunter")), client.find("Hero"));
}

TEST_F(Tracking, WithACompressedBaselineHoldsLess) {
    const std::vector<entt::entity> handles = create_handles(scene, 5000);
    scene.registry().insert<Position>(handles.begin(), handles.end());
    const Tracker plain{scene};
    Tracker small{scene, {.compress_baseline = true}};
    hero.get<Health>().current = 50;

    EXPECT_EQ(must(small.changes()).stats().total(), 1U);
    EXPECT_LT(small.bytes() * 10, plain.bytes());
}

TEST_F(Tracking, NullsAReferenceToATransientEntityWithAWarning) {
    const Entity camera = scene.create();
    camera.add<Camera>();
    Tracker tracker{scene};
    hero.add<Target>(camera.handle());

    const Delta delta = must(tracker.commit());

    EXPECT_THAT(lines_of(delta), ElementsAre(R"(+ entity 0 "Hero", Target: {entity: null})"));
    ASSERT_EQ(delta.warnings().size(), 1U);
    EXPECT_THAT(delta.warnings().front(), problem(ErrorCode::dangling_reference, "Hero", "Target.entity"));
    Bytes bytes;
    EXPECT_THAT(encode(delta, bytes, {.strict = true}), fails_with(ErrorCode::dangling_reference, "Hero"));
}

TEST_F(Tracking, KeepsItsBaselineWhenTheWorldIsPastALimit) {
    Tracker tracker{scene, {.limits = {.max_nesting = 4}}};
    hero.get<Health>().current = 50;
    Value deep = 1;
    for (int i = 0; i < 8; ++i) {
        deep = Value::Array{deep, 1};
    }
    hero.add<Links>().note = deep;

    EXPECT_THAT(tracker.commit(), fails_with(ErrorCode::limit_exceeded, "Hero", "max_nesting"));
    hero.remove<Links>();
    EXPECT_THAT(lines_of(must(tracker.commit())), ElementsAre(R"(~ entity 0 "Hero", Health.current: 50)"));
}

TEST_F(Tracking, GivesDeltasThatComposeOnlyInOrderAndInvertOnlyWithOldValues) {
    Tracker tracker{scene};
    Tracker other{scene};
    hero.get<Health>().current = 50;
    const Entity spark = scene.create();
    const Delta first = must(tracker.commit());
    hero.get<Health>().current = 20;
    spark.destroy();
    const Delta second = must(tracker.commit());

    const Delta both = must(first.then(second));

    EXPECT_THAT(lines_of(both), ElementsAre(R"(~ entity 0 "Hero", Health.current: 20)"));
    EXPECT_EQ(both.base_version(), 1U);
    EXPECT_EQ(both.version(), 3U);
    EXPECT_THAT(second.then(first), fails_with(ErrorCode::wrong_base, "version 1", "version 3"));
    EXPECT_THAT(first.then(must(other.commit())), fails_with(ErrorCode::wrong_base, "different trackers"));
    EXPECT_THAT(first.inverse(), fails_with(ErrorCode::invalid_argument, "keep_old_values"));
}

TEST(Diff, MatchesEntitiesByGuidBeforeId) {
    const Snapshot before = snapshot_of(R"({"entities":[{"id":1,"guid":"a","name":"A"},{"id":2,"guid":"b","tag":1}]})");
    const Snapshot after = snapshot_of(R"({"entities":[{"id":2,"guid":"a","name":"A"},{"id":1,"guid":"b","tag":2}]})");

    EXPECT_THAT(lines_of(must(diff(before, after))), ElementsAre("~ entity 2, tag: 2"));
}

TEST_F(Tracking, FirstDifferenceCountsOtherBytesOnlyWhereTheChecksumDoes) {
    hero.add<Links>().note = 2.0F;
    hero.get<Position>().x = 0;
    const Snapshot before = must(scene.capture());

    hero.get<Links>().note = 2;
    EXPECT_EQ(first_difference(before, must(scene.capture())), std::nullopt);
    hero.get<Position>().x = -0.0F;
    EXPECT_NE(first_difference(before, must(scene.capture())), std::nullopt);
}

TEST(Desync, IsNotFoundInPropertiesThatADocumentLeavesOut) {
    Scene scene{plain_schema()};
    ASSERT_OK(scene.load(std::string_view{R"({"entities":[{"id":0,"guid":"old well","name":"Well"},{"id":1}]})"}));
    scene.find("Well").set_guid(Guid::from_text("new well"));
    scene.registry().emplace<Name>(entt::entity{1});
    Scene peer{plain_schema()};
    ASSERT_OK(peer.load(saved(scene, {.format = Format::json})));

    EXPECT_EQ(first_difference(must(scene.capture()), must(peer.capture())), std::nullopt);
    EXPECT_EQ(checksum(must(scene.capture())), checksum(must(peer.capture())));
}

TEST_F(Tracking, AJoinedDeltaThatChangesNothingHasAWayBack) {
    Scene peer{plain_schema()};
    ASSERT_OK(peer.load(saved(scene)));
    Tracker tracker{scene, {.keep_old_values = true}};
    const Entity spark = scene.create();
    const Delta came = must(tracker.commit());
    spark.destroy();
    const Delta both = must(came.then(must(tracker.commit())));

    ASSERT_OK(peer.apply(both));
    ASSERT_OK(peer.apply(must(both.inverse())));
    EXPECT_OK(peer.apply(came));
}

TEST_F(Tracking, FirstDifferenceNamesTheFieldOrTheOrder) {
    scene.create().add<Health>(90);
    const Snapshot before = must(scene.capture());
    scene.registry().sort<Health>([](Health a, Health b) { return a.current < b.current; });
    const Snapshot sorted = must(scene.capture());
    hero.get<Health>().current = 50;

    EXPECT_EQ(first_difference(before, sorted), std::nullopt);
    EXPECT_EQ(first_difference(before, sorted, {.order = true}),
              "~ the order of the pool of Health, position 0: 0 -> 1");
    EXPECT_EQ(first_difference(before, must(scene.capture())), R"(~ entity 0 "Hero", Health.current: 80 -> 50)");
}

} // namespace

} // namespace keepsake::test::tracker_test
