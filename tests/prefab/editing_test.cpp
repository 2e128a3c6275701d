#include "prefab/pond.hpp"

namespace keepsake::test::editing_test {
namespace {

using namespace aquarium;
using testing::ElementsAre;
using testing::IsEmpty;

class LiveInstance : public testing::Test, protected Pond {};

Entity change_everything(Entity root) {
    root.get<Fish>().hp = 20;
    root.get<Fish>().home.y = 9;
    root.remove<Shy>();
    root.add<Glow>(4);
    root.set_tag(6);
    child(root, "Tail").destroy();
    return root;
}

TEST_F(LiveInstance, ListsItsOverridesWithoutASave) {
    EXPECT_THAT(overrides(change_everything(spawn("Nemo"))),
                ElementsAre("-Shy", "/Tail", "@tag", "Fish.home.y", "Fish.hp", "Glow.strength"));
    EXPECT_THAT(overrides(scene.find("Fin")), IsEmpty());
    EXPECT_THAT(overrides(scene.create()), IsEmpty());
}

TEST_F(LiveInstance, RevertsOneOverrideAtATime) {
    const Entity nemo = change_everything(spawn("Nemo"));
    nemo.get<Fish>().texture = 1;
    EXPECT_THAT(saved(scene), testing::Not(IsEmpty()));

    ASSERT_OK(revert(nemo, "Fish.hp"));
    EXPECT_THAT(nemo.get<Fish>(), testing::FieldsAre(10, 3, testing::FieldsAre(1, 9), 1));
    for (const char* path : {"Fish.home", "-Shy", "/Tail", "@tag", "Glow"}) {
        ASSERT_OK(revert(nemo, path));
    }
    EXPECT_THAT(overrides(nemo), IsEmpty());
    EXPECT_TRUE(nemo.has<Shy>() && !nemo.has<Glow>() && nemo.tag() == 0);
    EXPECT_EQ(child(nemo, "Tail").get<Glow>().strength, 2);

    edit([](Entity root) { root.get<Fish>().hp = 50; });
    ASSERT_OK(scene.load(saved(scene)));
    EXPECT_EQ(scene.find("Nemo").get<Fish>().hp, 50);
}

TEST_F(LiveInstance, ARevertCanBeUndoneAndAWrongOneChangesNothing) {
    const Entity nemo = change_everything(spawn("Nemo"));
    const std::vector<std::string> before = overrides(nemo);
    EXPECT_THAT(revert(nemo, "Fish.size"), fails_with(ErrorCode::not_found, "Nemo", "Fish.size"));
    EXPECT_THAT(revert(scene.create(), "Fish"), fails_with(ErrorCode::invalid_argument, "instance"));
    History history{scene};
    ASSERT_OK(revert(nemo));
    EXPECT_THAT(overrides(nemo), IsEmpty());
    ASSERT_OK(history.undo());
    EXPECT_EQ(overrides(nemo), before);
    EXPECT_EQ(nemo.get<Fish>().hp, 20);
}

TEST_F(LiveInstance, AnOverrideThatIsAppliedBelongsToThePrefab) {
    const Entity nemo = change_everything(spawn("Nemo"));
    ASSERT_OK(prefabs.apply(nemo, "Fish.hp"));
    EXPECT_THAT(spawn("Dory").get<Fish>(), testing::FieldsAre(20, 3, testing::FieldsAre(1, 2), 77));
    EXPECT_THAT(overrides(nemo), ElementsAre("-Shy", "/Tail", "@tag", "Fish.home.y", "Glow.strength"));

    nemo.add<Follows>(scene.find("Dory").handle());
    EXPECT_THAT(prefabs.apply(nemo, ""), fails_with(ErrorCode::dangling_reference, "Follows.leader"));
    nemo.get<Follows>().leader = child(nemo, "Fin").handle();
    ASSERT_OK(prefabs.apply(nemo, ""));
    EXPECT_THAT(overrides(nemo), IsEmpty());
    const Entity heir = spawn("Heir");
    EXPECT_TRUE(!heir.has<Shy>() && heir.tag() == 6 && heir.get<Glow>().strength == 4);
    ASSERT_THAT(names_of(heir.children()), ElementsAre("Fin"));
    EXPECT_EQ(heir.get<Follows>().leader, child(heir, "Fin").handle());
}

TEST_F(LiveInstance, ARefreshIsOneChangeInPlaceThatCanBeUndone) {
    const Entity nemo = spawn("Nemo");
    const Entity dory = spawn("Dory");
    const Entity camera = scene.create("Camera");
    const Id camera_id = camera.id();
    camera.add<Transient>();
    nemo.get<Fish>().hp = 20;
    nemo.get<Sprite>().frame = 9;
    child(nemo, "Fin").get<Follows>().leader = camera.handle();
    History history{scene};
    const Snapshot before = scene.capture().value();
    edit([](Entity root) {
        root.get<Fish>() = {.hp = 50, .size = 4};
        root.get<Sprite>().frame = 6;
        child(root, "Tail").destroy();
        add_part(root, "Eye").add<Sprite>(8);
    });

    EXPECT_EQ(scene.refresh_prefabs()->entities.size(), 2U);
    EXPECT_THAT(nemo.get<Fish>(), testing::FieldsAre(20, 4, testing::_, 77));
    EXPECT_THAT(dory.get<Fish>(), testing::FieldsAre(50, 4, testing::_, 77));
    EXPECT_EQ(nemo.get<Sprite>().frame, 9);
    EXPECT_EQ(dory.get<Sprite>().frame, 6);
    ASSERT_THAT(names_of(nemo.children()), ElementsAre("Fin", "Eye"));
    EXPECT_EQ(child(nemo, "Eye").get<Sprite>().frame, 8);
    EXPECT_EQ(child(nemo, "Fin").get<Follows>().leader, camera.handle());
    EXPECT_EQ(camera.id(), camera_id);
    EXPECT_THAT(scene.refresh_prefabs()->entities, IsEmpty());

    ASSERT_OK(history.commit("Refresh"));
    ASSERT_OK(history.undo());
    EXPECT_EQ(first_difference(before, scene.capture().value()), std::nullopt);
    EXPECT_THAT(overrides(dory), IsEmpty());
}

TEST_F(LiveInstance, ManyAreSpawnedEachWithItsOwnParts) {
    const std::vector<Entity> roots = scene.spawn_many("Carp", 100).value();
    ASSERT_EQ(roots.size(), 100U);
    for (const Entity root : roots) {
        EXPECT_EQ(child(root, "Fin").get<Follows>().leader, root.handle());
        EXPECT_EQ(prefab_of(child(root, "Tail")), "Carp");
        EXPECT_THAT(overrides(child(root, "Fin")), IsEmpty());
    }
    EXPECT_THAT(scene.spawn_many("Carp", 0).value(), IsEmpty());
    EXPECT_THAT(scene.spawn_many("Eel", 2), fails_with(ErrorCode::not_found, "Eel"));
}

TEST_F(LiveInstance, ItsDeltasAndSnapshotsHaveTheLinkSpelledOut) {
    Tracker tracker{scene};
    const Entity nemo = spawn("Nemo");
    nemo.get<Fish>().hp = 20;
    Bytes delta;
    ASSERT_OK(encode(tracker.commit().value(), delta, {.format = Format::json}));
    EXPECT_THAT(std::string{ByteView{delta}.text()}, testing::HasSubstr(R"("name":"Carp","part":"Fin")"));

    Scene other{schema};
    other.use_prefabs(prefabs);
    ASSERT_OK(other.apply(delta));
    EXPECT_EQ(checksum(other.capture().value()), checksum(scene.capture().value()));
    EXPECT_THAT(overrides(other.find("Nemo")), ElementsAre("Fish.hp"));
    EXPECT_EQ(other.find("Nemo").get<Sprite>().frame, 5);
}

TEST_F(LiveInstance, ACloneInAnotherSceneIsAnInstanceThere) {
    const Entity nemo = spawn("Nemo");
    nemo.get<Fish>().hp = 20;
    nemo.get<Sprite>().frame = 9;
    Scene other{schema};
    other.use_prefabs(prefabs);
    const Entity copy = nemo.clone({.into = &other}).value();
    EXPECT_THAT(overrides(copy), ElementsAre("Fish.hp"));
    ASSERT_OK(other.restore(scene.capture().value()));
    EXPECT_EQ(other.find("Nemo").get<Fish>().hp, 20);
    EXPECT_THAT(overrides(other.find("Fin")), IsEmpty());
}

} // namespace
} // namespace keepsake::test::editing_test
