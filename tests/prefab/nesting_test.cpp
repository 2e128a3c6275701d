#include "prefab/pond.hpp"

namespace keepsake::test::nesting_test {
namespace {

using namespace aquarium;
using testing::ElementsAre;
using testing::IsEmpty;

class NestedPrefab : public EveryFormat, protected Pond {
protected:
    LoadReport reload() { return scene.load(save(scene)).value(); }
};
INSTANTIATE_TEST_SUITE_P(, NestedPrefab, testing::ValuesIn(every_encoding), testing::PrintToStringParamName());

void build_school(Entity root) {
    for (const char* name : {"Leader", "Follower"}) {
        const Entity carp = root.scene().spawn("Carp").value();
        carp.set_name(name);
        carp.set_parent(root);
    }
    child(root, "Leader").get<Fish>().hp = 40;
}

TEST_P(NestedPrefab, AnEditOfTheInnerOneReachesEveryInstanceUnlessAnOuterOneOverridesIt) {
    ASSERT_OK(prefabs.add("School", build_school, {.nested = true}));
    ASSERT_OK(prefabs.add("Fossil", build_school));
    child(spawn("Saved", "School"), "Follower").get<Fish>().size = 7;
    edit([](Entity root) {
        root.get<Fish>() = {.hp = 20, .size = 4};
        root.get<Sprite>().frame = 6;
        child(root, "Fin").set_name("Flipper");
        add_part(root, "Eye");
    });
    EXPECT_THAT(reload().warnings, IsEmpty());

    for (const Entity school : {scene.find("Saved"), spawn("Fresh", "School")}) {
        const Entity follower = child(school, "Follower");
        EXPECT_EQ(child(school, "Leader").get<Fish>().hp, 40);
        EXPECT_EQ(follower.get<Fish>().hp, 20);
        EXPECT_EQ(follower.get<Fish>().size, school.name() == "Saved" ? 7 : 4);
        EXPECT_EQ(follower.get<Sprite>().frame, 6);
        ASSERT_THAT(names_of(follower.children()), ElementsAre("Flipper", "Tail", "Eye"));
        EXPECT_EQ(child(follower, "Flipper").get<Follows>().leader, follower.handle());
    }
    EXPECT_EQ(child(spawn("Old", "Fossil"), "Follower").get<Fish>().hp, 10);
}

TEST_P(NestedPrefab, AVariantKeepsItsOwnValuesAndUnsavedComponents) {
    const Entity gold = spawn("Goldfish");
    gold.get<Fish>().size = 1;
    gold.get<Sprite>().frame = 9;
    child(gold, "Tail").destroy();
    ASSERT_OK(prefabs.add("Goldfish", gold, {.nested = true}));
    edit([](Entity root) { root.add<Glow>(3); }, "Goldfish");
    edit([](Entity root) {
        root.get<Fish>() = {.hp = 20, .size = 4};
        root.get<Sprite>().frame = 6;
    });
    spawn("Goldie", "Goldfish");
    reload();

    const Entity goldie = scene.find("Goldie");
    EXPECT_EQ(prefab_of(goldie), "Goldfish");
    EXPECT_THAT(goldie.get<Fish>(), testing::FieldsAre(20, 1, testing::_, 77));
    EXPECT_EQ(goldie.get<Sprite>().frame, 9);
    EXPECT_EQ(goldie.get<Glow>().strength, 3);
    EXPECT_THAT(names_of(goldie.children()), ElementsAre("Fin"));
    EXPECT_THAT(overrides(goldie), IsEmpty());
}

std::string instance(const std::string& name, const std::string& prefab, const std::string& more = "") {
    return R"({"name": ")" + name + R"(", "components": [{"type": "ks.Prefab", "data": {"name": ")" + prefab + "\"}}" +
           more + "]}";
}

std::string holder(const std::string& name, const std::string& prefab) {
    return R"({"name": ")" + name + R"(", "children": [)" + instance("Inner", prefab) + "]}";
}

TEST_P(NestedPrefab, AFileHasThemInAnyOrder) {
    const std::string lamp =
        R"({"name": "Lamp", "components": [{"type": "Fish", "data": {"hp": 4, "size": 5}}], "children": [{"name": "Wick"}]})";
    const std::string dim = instance("Dim", "Lamp", R"(, {"type": "Fish", "data": {"hp": 1}})");
    const auto file = [&](const std::string& entities) { return document(R"({"entities": [)" + entities + "]}"); };
    const auto check = [&] {
        const Entity inner = child(scene.spawn("Hut").value(), "Inner");
        EXPECT_THAT(inner.get<Fish>(), testing::FieldsAre(1, 5, testing::_, 0));
        EXPECT_THAT(names_of(inner.children()), ElementsAre("Wick"));
    };
    const Bytes outer_first = file(holder("Hut", "Dim") + "," + dim + "," + lamp);
    // The second time, the library has earlier states of them.
    for (int round = 0; round < 2; ++round) {
        ASSERT_OK(prefabs.load(outer_first, {.strict = true}));
        check();
    }

    Prefabs apart{schema};
    scene.use_prefabs(apart);
    EXPECT_THAT(apart.load(file(holder("Hut", "Dim")))->warnings, ElementsAre(problem(ErrorCode::not_found, "Dim")));
    ASSERT_OK(apart.load(file(dim)));
    ASSERT_OK(apart.load(file(lamp)));
    check();
}

TEST_P(NestedPrefab, AFileThatKeepsakeSavedHasThemToo) {
    Scene file{schema};
    file.use_prefabs(prefabs);
    file.create("Carp").add<Fish>().hp = 33;
    file.spawn("Carp")->set_parent(file.create("Bowl"));
    Prefabs shipped{schema};
    ASSERT_OK(shipped.load(save(file), {.strict = true}));
    scene.use_prefabs(shipped);
    const Entity inner = child(scene.spawn("Bowl").value(), "Carp");
    EXPECT_EQ(inner.get<Fish>().hp, 33);
    EXPECT_THAT(inner.children(), IsEmpty());
}

TEST_P(NestedPrefab, ACycleIsRefusedByName) {
    const Bytes file = document(R"({"entities": [)" + holder("Hen", "Egg") + "," + holder("Egg", "Hen") + "]}");
    EXPECT_THAT(prefabs.load(file, {.source = "farm"}), fails_with(ErrorCode::cycle, "farm", "Hen", "Egg"));
    ASSERT_OK(prefabs.add("School", build_school, {.nested = true}));
    EXPECT_THAT(
        prefabs.add("Carp", [](Entity root) { root.scene().spawn("School")->set_parent(root); }, {.nested = true}),
        fails_with(ErrorCode::cycle, "Carp", "School"));
    EXPECT_THAT(prefabs.names(), ElementsAre("Carp", "School"));
    EXPECT_EQ(spawn("Nemo").get<Fish>().hp, 10);
}

void build_rocket(Entity root) {
    const Entity flame = add_part(add_part(root, "Nozzle"), "Flame");
    flame.add<Transient>();
    flame.add<Follows>(root.handle());
    add_part(flame, "Spark").add<Transient>();
}

TEST_P(NestedPrefab, OwnedTransientsNeitherPileUpNorGoMissing) {
    ASSERT_OK(prefabs.add("Rocket", build_rocket, {.owns_transients = true}));
    ASSERT_OK(
        prefabs.add("Pad", [](Entity root) { root.scene().spawn("Rocket")->set_parent(root); }, {.nested = true}));
    const Snapshot empty = scene.capture().value();
    spawn("Pad", "Pad");
    const Snapshot launched = scene.capture().value();
    const Bytes bytes = save(scene);
    const auto check = [](const Scene& world) {
        EXPECT_EQ(world.entity_count(), 5U);
        ASSERT_TRUE(world.find("Spark"));
        const Entity flame = world.find("Spark").parent();
        EXPECT_EQ(flame.parent(), world.find("Nozzle"));
        EXPECT_EQ(flame.get<Follows>().leader, world.find("Rocket").handle());
    };

    EXPECT_EQ(scene.load(bytes)->exact, format() == Format::packed);
    check(scene);
    History history{scene};
    scene.find("Pad").destroy();
    ASSERT_OK(history.undo());
    check(scene);
    ASSERT_OK(scene.restore(empty));
    EXPECT_EQ(scene.entity_count(), 0U);
    ASSERT_OK(scene.restore(launched));
    check(scene);

    Scene next_day{schema};
    next_day.use_prefabs(prefabs);
    ASSERT_OK(next_day.load(bytes));
    check(next_day);
}

} // namespace
} // namespace keepsake::test::nesting_test
