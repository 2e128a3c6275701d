#include "prefab/pond.hpp"

namespace keepsake::test::patch_test {
namespace {

using namespace aquarium;
using testing::ElementsAre;
using testing::IsEmpty;

class PatchedPrefab : public EveryFormat, protected Pond {
protected:
    LoadReport reload() { return scene.load(save(scene)).value(); }
};
INSTANTIATE_TEST_SUITE_P(, PatchedPrefab, testing::ValuesIn(every_encoding), testing::PrintToStringParamName());

struct Box {
    int width = 0;
    int height = 0;
    int area = 0;
};

/// Version 2 keeps only the area.
Schema box_schema(std::uint32_t version) {
    Schema schema;
    auto box = schema.component<Box>("Box", {.version = version});
    if (version == 1) {
        box.field<&Box::width>("width").field<&Box::height>("height");
    } else {
        box.field<&Box::area>("area").migrate(1, 2, [](Value& data) {
            data["area"] = data.take("width").as<int>().value_or(0) * data.take("height").as<int>().value_or(0);
        });
    }
    return schema;
}

struct Boxes {
    Boxes(std::uint32_t version, Box box) : schema{box_schema(version)} {
        prefabs.add("Crate", [&](Entity root) { root.add<Box>(box); }).value();
        scene.use_prefabs(prefabs);
    }

    Schema schema;
    Prefabs prefabs{schema};
    Scene scene{schema};
};

TEST_P(PatchedPrefab, AMigrationOfTwoFieldsGetsBoth) {
    Boxes old{1, {.width = 2, .height = 3}};
    old.scene.spawn("Crate")->get<Box>().width = 5;
    old.scene.spawn("Crate")->set_name("Untouched");

    Boxes today{2, {.area = 7}};
    ASSERT_OK(today.scene.load(save(old.scene), {.strict = true}));
    EXPECT_EQ(today.scene.find("Crate").get<Box>().area, 15);
    EXPECT_EQ(today.scene.find("Untouched").get<Box>().area, 7);
    EXPECT_THAT(overrides(today.scene.find("Untouched")), IsEmpty());
}

TEST_P(PatchedPrefab, AMigrationThatReadsWhatAFileLeavesToThePrefabWarns) {
    Boxes today{2, {.area = 7}};
    const Bytes level = document(R"({"entities": [{"components": [
        {"type": "ks.Prefab", "data": {"name": "Crate"}}, {"type": "Box", "version": 1, "data": {"width": 5}}]}]})");
    EXPECT_THAT(today.scene.load(level)->warnings, ElementsAre(problem(ErrorCode::ambiguous, "migration", "Crate")));
    EXPECT_EQ(today.scene.find("Crate").get<Box>().area, 7);
}

TEST_P(PatchedPrefab, ASceneMigrationSeesWholeInstancesAndWhatItLeavesAloneFollowsThePrefab) {
    spawn("Nemo").get<Fish>().hp = 20;
    spawn("Dory");

    Schema later;
    describe(later);
    later.set_scene_version(2);
    std::vector<int> sizes;
    later.migrations().scene().from(1).to(2).run([&](Document& world) {
        sizes.push_back(world.find("Nemo").get("Fish")["size"].as<int>().value_or(0));
        world.find("Dory").get("Fish")["home"]["x"] = 8;
        world.find("Dory").remove("Shy");
    });
    Prefabs patched{later};
    ASSERT_OK(patched.add("Carp", [](Entity root) {
        root.add<Fish>(Fish{.hp = 11, .size = 4, .home = {5, 6}});
        root.add<Shy>();
    }));
    Scene game{later};
    game.use_prefabs(patched);
    ASSERT_OK(game.load(save(scene), {.strict = true}));

    EXPECT_THAT(sizes, ElementsAre(3));
    EXPECT_THAT(game.find("Nemo").get<Fish>(), testing::FieldsAre(20, 4, testing::FieldsAre(5, 6), 0));
    EXPECT_THAT(game.find("Dory").get<Fish>(), testing::FieldsAre(11, 4, testing::FieldsAre(8, 6), 0));
    EXPECT_THAT(overrides(game.find("Dory")), ElementsAre("-Shy", "Fish.home.x"));
    EXPECT_EQ(game.entity_count(), 2U);
}

TEST_P(PatchedPrefab, AnInheritedValueIsNotHeldToTodaysRange) {
    spawn("Nemo");
    Schema later;
    later.component<Fish>("Fish").field<&Fish::hp>("hp", range(0, 5));
    Prefabs patched{later};
    ASSERT_OK(patched.add("Carp", [](Entity root) { root.add<Fish>().hp = 4; }));
    Scene game{later};
    game.use_prefabs(patched);
    ASSERT_OK(game.load(save(scene), {.strict = true}));
    EXPECT_EQ(game.find("Nemo").get<Fish>().hp, 4);
}

TEST_P(PatchedPrefab, OverridesStayOnPartsThatAreRenamedAndMoved) {
    const Entity nemo = spawn("Nemo");
    child(nemo, "Fin").get<Glow>().strength = 9;
    child(nemo, "Tail").destroy();
    child(spawn("Dory"), "Fin").set_name("Lucky");
    edit([](Entity root) {
        const Entity fin = child(root, "Fin");
        fin.set_name("Flipper");
        child(root, "Tail").set_name("Fin");
        fin.set_parent(add_part(root, "Body"));
    });
    for (int round = 0; round < 2; ++round) {
        EXPECT_THAT(reload().warnings, IsEmpty());
        ASSERT_THAT(names_of(scene.find("Nemo").children()), ElementsAre("Body"));
        EXPECT_EQ(child(child(scene.find("Nemo"), "Body"), "Flipper").get<Glow>().strength, 9);
        ASSERT_THAT(names_of(scene.find("Dory").children()), ElementsAre("Fin", "Body"));
        EXPECT_EQ(child(scene.find("Dory"), "Fin").get<Glow>().strength, 2);
        EXPECT_EQ(scene.find("Lucky").parent().name(), "Body");
    }
}

void build_ray(Entity root, std::initializer_list<int> eyes, bool with_guids) {
    for (const int eye : eyes) {
        add_part(root, "Eye", eye).set_guid(with_guids ? Guid::from_text(std::to_string(eye)) : Guid{});
    }
}

TEST_P(PatchedPrefab, OfPartsWithOneNameTheRightOneGoes) {
    const std::array<std::function<void()>, 2> removals{
        [&] { edit([](Entity root) { root.children()[0].destroy(); }, "Ray"); },
        [&] { prefabs.add("Ray", [](Entity root) { build_ray(root, {2, 3}, true); }).value(); }};
    for (const std::function<void()>& remove_the_first : removals) {
        ASSERT_OK(
            prefabs.add("Ray", [&](Entity root) { build_ray(root, {1, 2, 3}, &remove_the_first != removals.data()); }));
        ASSERT_OK(scene.load(R"({"entities": []})"));
        spawn("Ray", "Ray").children()[1].get<Glow>().strength = 20;
        remove_the_first();
        EXPECT_THAT(reload().warnings, IsEmpty());
        const std::vector<Entity> eyes = scene.find("Ray").children();
        ASSERT_EQ(eyes.size(), 2U);
        EXPECT_EQ(eyes[0].get<Glow>().strength, 20);
        EXPECT_EQ(eyes[1].get<Glow>().strength, 3);
    }
}

TEST_P(PatchedPrefab, PartsThatOnlyTheirOrderTellsApartAreWarnedOf) {
    ASSERT_OK(prefabs.add("Ray", [](Entity root) { build_ray(root, {1, 2}, false); }));
    spawn("Ray", "Ray").children()[0].get<Glow>().strength = 20;
    ASSERT_OK(prefabs.add("Ray", [](Entity root) { build_ray(root, {2}, false); }));
    EXPECT_THAT(reload().warnings, ElementsAre(problem(ErrorCode::ambiguous, "Ray", "Eye", "guids")));
}

TEST_P(PatchedPrefab, InAFileAPartIsKnownByItsId) {
    const auto file = [](const std::string& parts) {
        return R"({"entities": [{"id": 1, "name": "Ray", "children": [)" + parts + "]}]}";
    };
    const auto part = [](int id, const std::string& name) {
        return R"({"id": )" + std::to_string(id) + R"(, "name": ")" + name +
               R"(", "components": [{"type": "Glow", "data": {}}]})";
    };
    ASSERT_OK(prefabs.load(file(part(2, "Eye") + "," + part(3, "Eye") + "," + part(4, "Wing"))));
    const std::vector<Entity> parts = spawn("Ray", "Ray").children();
    parts[1].get<Glow>().strength = 3;
    parts[2].get<Glow>().strength = 4;
    ASSERT_OK(prefabs.load(file(part(3, "Eye") + "," + part(4, "Sail"))));
    EXPECT_THAT(reload().warnings, IsEmpty());
    ASSERT_THAT(names_of(scene.find("Ray").children()), ElementsAre("Eye", "Sail"));
    EXPECT_EQ(scene.find("Eye").get<Glow>().strength, 3);
    EXPECT_EQ(scene.find("Sail").get<Glow>().strength, 4);
}

TEST_P(PatchedPrefab, InstancesOfTwoStatesOfAPrefabShareASave) {
    spawn("Old");
    edit([](Entity root) { root.get<Fish>().hp = 20; });
    spawn("New").get<Fish>().size = 9;
    const Bytes bytes = save(scene);

    Scene without{schema};
    ASSERT_OK(without.load(bytes));
    EXPECT_EQ(without.find("Old").get<Fish>().hp, 10);
    EXPECT_EQ(without.find("New").get<Fish>().hp, 20);

    edit([](Entity root) { root.get<Fish>().hp = 30; });
    ASSERT_OK(scene.load(bytes, {.strict = true}));
    EXPECT_EQ(scene.find("Old").get<Fish>().hp, 30);
    EXPECT_EQ(scene.find("New").get<Fish>().hp, 30);
}

TEST_P(PatchedPrefab, AProgramWithoutThePrefabOrAFieldMakesNothingAnOverride) {
    spawn("Nemo").get<Fish>().size = 9;
    const Schema earlier = make_schema(true);
    Scene old_game{earlier};
    ASSERT_OK(old_game.load(save(scene)));
    EXPECT_EQ(old_game.find("Nemo").get<Fish>().hp, 10);
    edit([](Entity root) {
        root.get<Fish>().hp = 50;
        child(root, "Tail").get<Glow>().strength = 6;
    });
    ASSERT_OK(scene.load(save(old_game), {.strict = true}));
    EXPECT_EQ(scene.find("Nemo").get<Fish>().hp, 50);
    EXPECT_EQ(scene.find("Tail").get<Glow>().strength, 6);
    EXPECT_THAT(overrides(scene.find("Nemo")), ElementsAre("Fish.size"));
}

TEST_P(PatchedPrefab, DefaultsDoNotStickToALevelWhosePrefabIsMissing) {
    const Schema earlier = make_schema(true);
    Scene old_game{earlier};
    ASSERT_OK(old_game.load(document(R"({"entities": [{"name": "Nemo", "components": [
        {"type": "ks.Prefab", "data": {"name": "Carp"}}, {"type": "Fish", "data": {"size": 9}}]}]})")));
    ASSERT_OK(scene.load(save(old_game), {.strict = true}));
    EXPECT_EQ(scene.find("Nemo").get<Fish>().hp, 10);
    EXPECT_EQ(scene.find("Nemo").get<Fish>().size, 9);
    EXPECT_THAT(names_of(scene.find("Nemo").children()), ElementsAre("Fin", "Tail"));
}

TEST_P(PatchedPrefab, AnEditThatWasUndoneOrRewoundIsNoOverride) {
    const Entity nemo = spawn("Nemo");
    History history{scene};
    Timeline timeline{scene};
    ASSERT_OK(timeline.record(0));
    const std::array<std::function<void()>, 2> ways_back{[&] { history.undo().value(); },
                                                         [&] { timeline.seek(0).value(); }};
    for (const std::function<void()>& go_back : ways_back) {
        nemo.get<Fish>().hp = 99;
        ASSERT_OK(history.commit("Edit"));
        EXPECT_THAT(save(scene), testing::Not(IsEmpty()));
        go_back();
        EXPECT_THAT(overrides(nemo), IsEmpty());
    }
    edit([](Entity root) { root.get<Fish>().hp = 50; });
    reload();
    EXPECT_EQ(scene.find("Nemo").get<Fish>().hp, 50);
}

TEST_P(PatchedPrefab, APartThatUndoRevivesAfterAnEditOverridesNothing) {
    const Entity nemo = spawn("Nemo");
    History history{scene};
    nemo.destroy();
    edit([](Entity root) { root.get<Fish>().hp = 50; });
    ASSERT_OK(history.undo());
    EXPECT_THAT(overrides(nemo), IsEmpty());
    reload();
    EXPECT_EQ(scene.find("Nemo").get<Fish>().hp, 50);
}

TEST_P(PatchedPrefab, AReplayShowsInstancesAsTheyWereRecorded) {
    Timeline timeline{scene};
    ASSERT_OK(timeline.record(0));
    spawn("Nemo").get<Fish>().size = 9;
    ASSERT_OK(timeline.record(1));
    Bytes replay;
    ASSERT_OK(timeline.save(replay));
    edit([](Entity root) { root.get<Fish>().hp = 50; });

    Scene theatre{schema};
    theatre.use_prefabs(prefabs);
    Timeline reel{theatre};
    ASSERT_OK(reel.load(replay));
    for (const std::uint64_t tick : {0U, 1U}) {
        EXPECT_EQ(first_difference(*timeline.snapshot(tick), *reel.snapshot(tick)), std::nullopt);
    }
    ASSERT_OK(reel.seek(1));
    EXPECT_EQ(theatre.find("Nemo").get<Fish>().hp, 10);
    EXPECT_EQ(theatre.find("Nemo").get<Sprite>().frame, 5);
    ASSERT_OK(theatre.load(save(theatre)));
    EXPECT_THAT(theatre.find("Nemo").get<Fish>(), testing::FieldsAre(50, 9, testing::_, 77));
}

TEST_P(PatchedPrefab, AHandleThatAnotherInstanceHasHadGetsItsOwnUnsavedComponentsBack) {
    ASSERT_OK(prefabs.add("Eel", [](Entity root) { root.add<Sprite>(8); }));
    const Snapshot empty = scene.capture().value();
    const Entity first = spawn("Nemo");
    const Snapshot with_carp = scene.capture().value();
    ASSERT_OK(scene.restore(empty));
    ASSERT_EQ(spawn("Slim", "Eel"), first);
    ASSERT_OK(scene.restore(with_carp));
    EXPECT_EQ(first.get<Sprite>().frame, 5);
    EXPECT_EQ(first.get<Fish>().texture, 77);
}

TEST_P(PatchedPrefab, AnInstanceWrittenByHandIsLikeOneThatWasSpawned) {
    edit([](Entity root) {
        child(root, "Tail").set_guid(Guid::random());
        child(root, "Fin").get<Follows>().friend_of = child(root, "Tail").guid();
    });
    ASSERT_OK(scene.load(document(R"({"entities": [
        {"name": "A", "components": [{"type": "ks.Prefab", "data": {"name": "Carp"}}], "children": [{"components": [
            {"type": "ks.Prefab", "data": {"name": "Carp", "part": "Fin"}}, {"type": "Glow", "data": {"strength": 9}}]}]},
        {"name": "B", "components": [{"type": "ks.Prefab", "data": {"name": "Carp"}}]}]})"),
                         {.strict = true}));
    for (const Entity root : {scene.find("A"), scene.find("B"), spawn("C")}) {
        ASSERT_THAT(names_of(root.children()), ElementsAre("Fin", "Tail"));
        const Follows& follows = child(root, "Fin").get<Follows>();
        EXPECT_EQ(follows.leader, root.handle());
        EXPECT_EQ(scene.find(follows.friend_of), child(root, "Tail"));
    }
    EXPECT_THAT(overrides(child(scene.find("A"), "Fin")), ElementsAre("Glow.strength"));
    EXPECT_THAT(overrides(child(scene.find("C"), "Fin")), IsEmpty());
}

TEST_P(PatchedPrefab, WhatAHandWrittenInstanceMisspellsIsWarnedOf) {
    const auto report = scene.load(document(R"({"entities": [{"name": "A", "components": [
        {"type": "ks.Prefab", "data": {"name": "Carp", "overrides": ["-shy", "/tail"]}}]}]})"));
    EXPECT_THAT(report->warnings, ElementsAre(problem(ErrorCode::not_found, "A", "-shy", "\"Shy\""),
                                              problem(ErrorCode::not_found, "A", "/tail", "\"Tail\"")));
}

TEST_P(PatchedPrefab, ARenamedPrefabLoadsByItsFormerName) {
    spawn("Nemo").get<Fish>().size = 9;
    Prefabs patched{schema};
    patched.formerly("Koi", "Carp");
    ASSERT_OK(patched.add("Koi", [](Entity root) { root.add<Fish>().hp = 50; }));
    scene.use_prefabs(patched);
    EXPECT_THAT(reload().warnings, IsEmpty());
    EXPECT_EQ(prefab_of(scene.find("Nemo")), "Koi");
    EXPECT_THAT(scene.find("Nemo").get<Fish>(), testing::FieldsAre(50, 9, testing::_, 0));
}

TEST_P(PatchedPrefab, ABrokenRecordOfThePrefabsIsRefused) {
    for (const std::string record :
         {R"([1])", R"({"prefabs": {"Carp": 5}})", R"({"prefabs": {"Carp": [{"parts": [{}]}]}})"}) {
        EXPECT_THAT(scene.load(document(R"({"entities": [], "sceneData": {"ks.Prefabs": )" + record + "}}")),
                    fails_with(ErrorCode::malformed, "ks.Prefabs"))
            << record;
    }
}

} // namespace
} // namespace keepsake::test::patch_test
