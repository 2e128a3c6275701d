#include "prefab/aquarium.hpp"

#include <cmath>

namespace keepsake::test::prefab_test {
namespace {

using namespace aquarium;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

void build_fish(Entity fish) {
    fish.add<Fish>(Fish{.hp = 10, .size = 3, .home = {1, 2}, .texture = 77});
    fish.add<Shy>();
    fish.add<Sprite>(5);
    fish.set_tag(4);
    for (const char* name : {"Fin", "Fin", "Tail"}) {
        const Entity part = fish.scene().create(name);
        part.set_parent(fish);
        part.add<Follows>(fish.handle());
        part.add<Sprite>(6);
    }
}

class Prefab : public EveryFormat {
protected:
    Prefab() {
        prefabs_.add("Fish", build_fish).value();
        scene_.use_prefabs(prefabs_);
    }

    Entity spawn(const char* name) {
        const Entity fish = scene_.spawn("Fish").value();
        fish.set_name(name);
        return fish;
    }
    LoadReport reload() { return scene_.load(save(scene_)).value(); }
    void edit(const std::function<void(Entity)>& change) { prefabs_.edit("Fish", change).value(); }
    Fish& fish(const char* name) { return scene_.find(name).get<Fish>(); }
    Scene& scene() { return scene_; }
    Prefabs& prefabs() { return prefabs_; }
    [[nodiscard]] const Schema& schema() const { return schema_; }

private:
    Schema schema_ = make_schema();
    Prefabs prefabs_{schema_};
    Scene scene_{schema_};
};
INSTANTIATE_TEST_SUITE_P(, Prefab, testing::ValuesIn(every_encoding), testing::PrintToStringParamName());

TEST_P(Prefab, ALoadBringsBackWhatIsNotSaved) {
    spawn("Nemo");
    EXPECT_THAT(reload().warnings, IsEmpty());

    const Entity nemo = scene().find("Nemo");
    EXPECT_EQ(prefab_of(nemo), "Fish");
    EXPECT_EQ(nemo.get<Sprite>().frame, 5);
    EXPECT_EQ(nemo.get<Fish>().texture, 77);
    EXPECT_EQ(nemo.get<Fish>().hp, 10);
    EXPECT_EQ(nemo.tag(), 4);
    ASSERT_THAT(names_of(nemo.children()), ElementsAre("Fin", "Fin", "Tail"));
    EXPECT_EQ(nemo.children()[1].get<Sprite>().frame, 6);
    EXPECT_EQ(nemo.children()[1].get<Follows>().leader, nemo.handle());
}

TEST_P(Prefab, APeerThatLoadsASaveIsInStep) {
    spawn("Nemo").get<Fish>().home.y = 9;
    const Snapshot live = scene().capture().value();
    reload();
    const Snapshot loaded = scene().capture().value();

    EXPECT_EQ(first_difference(live, loaded), std::nullopt);
    EXPECT_EQ(checksum(live), checksum(loaded));
    fish("Nemo").home.y = 8;
    EXPECT_NE(checksum(live), checksum(scene().capture().value()));
}

TEST_P(Prefab, ADocumentHoldsThePrefabOnceAndOfEachInstanceOnlyTheOverrides) {
    spawn("Nemo").get<Fish>().home.y = 9;
    spawn("Dory");
    const std::string json{ByteView{converted(save(scene()), every_encoding.front())}.text()};
    const std::string entities = json.substr(0, json.find("componentTypeRegistry"));
    EXPECT_THAT(entities, HasSubstr(R"("data":{"home":{"y":9}})"));
    EXPECT_THAT(entities, HasSubstr("Fish.home.y"));
    EXPECT_THAT(entities, testing::AllOf(Not(HasSubstr("hp")), Not(HasSubstr("leader")), Not(HasSubstr("Shy"))));
    EXPECT_NE(json.find(R"("hp":10)"), std::string::npos);
    EXPECT_EQ(json.find(R"("hp":10)"), json.rfind(R"("hp":10)"));
}

TEST_P(Prefab, AnOverrideStaysOneWhenThePrefabCatchesUp) {
    spawn("Nemo").get<Fish>().hp = 20;
    spawn("Dory");
    edit([](Entity root) { root.get<Fish>().hp = 20; });
    reload();
    EXPECT_EQ(fish("Dory").hp, 20);

    edit([](Entity root) { root.get<Fish>().hp = 10; });
    reload();
    EXPECT_EQ(fish("Nemo").hp, 20);
    EXPECT_EQ(fish("Dory").hp, 10);
}

TEST_P(Prefab, AnOverrideThatASaveHasSeenStaysOneWhenItIsSetBack) {
    spawn("Nemo").get<Fish>().hp = 20;
    Tracker tracker{scene()};
    EXPECT_THAT(save(scene()), Not(IsEmpty()));
    EXPECT_TRUE(tracker.changes()->empty());

    fish("Nemo").hp = 10;
    edit([](Entity root) { root.get<Fish>().hp = 50; });
    reload();
    EXPECT_EQ(fish("Nemo").hp, 10);
}

TEST_P(Prefab, ANewFieldFollowsThePrefabAfterTheLevelIsResaved) {
    const Schema earlier = make_schema(true);
    Prefabs old_prefabs{earlier};
    ASSERT_OK(old_prefabs.add("Fish", build_fish));
    Scene old_level{earlier};
    old_level.use_prefabs(old_prefabs);
    old_level.spawn("Fish")->get<Fish>().hp = 42;

    ASSERT_OK(scene().load(save(old_level)));
    EXPECT_EQ(fish("Fish").size, 3);
    const Bytes resaved = save(scene());
    edit([](Entity root) { root.get<Fish>().size = 8; });
    ASSERT_OK(scene().load(resaved));
    EXPECT_EQ(fish("Fish").size, 8);
    EXPECT_EQ(fish("Fish").hp, 42);
}

TEST_P(Prefab, AddedAndRemovedComponentsAndDestroyedChildrenAreKept) {
    const Entity nemo = spawn("Nemo");
    nemo.add<Glow>(2);
    nemo.remove<Shy>();
    nemo.set_tag(0);
    nemo.children()[0].destroy();
    scene().create("Hat").set_parent(nemo, 0);
    for (int round = 0; round < 2; ++round) {
        EXPECT_THAT(reload().warnings, IsEmpty());
        const Entity loaded = scene().find("Nemo");
        EXPECT_EQ(loaded.get<Glow>().strength, 2);
        EXPECT_FALSE(loaded.has<Shy>());
        EXPECT_EQ(loaded.tag(), 0);
        EXPECT_THAT(names_of(loaded.children()), ElementsAre("Hat", "Fin", "Tail"));
    }
}

TEST_P(Prefab, PartsAndComponentsComeAndGoWithThePrefab) {
    spawn("Nemo");
    spawn("Dory").children()[2].add<Glow>(9);
    edit([](Entity root) {
        root.children()[2].destroy();
        root.remove<Shy>();
        root.add<Glow>(1);
        const Entity eye = root.scene().create("Eye");
        eye.set_parent(root);
        eye.add<Sprite>(8);
        root.add<Follows>(eye.handle());
    });
    EXPECT_THAT(reload().warnings, ElementsAre(problem(ErrorCode::not_found, "Tail", "Fish")));

    const Entity nemo = scene().find("Nemo");
    ASSERT_THAT(names_of(nemo.children()), ElementsAre("Fin", "Fin", "Eye"));
    EXPECT_EQ(nemo.children()[2].get<Sprite>().frame, 8);
    EXPECT_EQ(nemo.get<Follows>().leader, nemo.children()[2].handle());
    EXPECT_TRUE(nemo.has<Glow>() && !nemo.has<Shy>());
    EXPECT_EQ(scene().find("Tail").get<Glow>().strength, 9);
}

TEST_P(Prefab, AMissingPrefabIsReportedAndItsInstanceKept) {
    const Entity nemo = spawn("Nemo");
    nemo.get<Fish>().hp = 20;
    nemo.remove<Shy>();
    nemo.children()[0].destroy();

    Scene without{schema()};
    EXPECT_THAT(without.load(save(scene()), {.strict = true}), fails_with(ErrorCode::not_found, "\"Fish\""));
    EXPECT_THAT(without.load(save(scene()))->warnings, ElementsAre(problem(ErrorCode::not_found, "\"Fish\"")));
    EXPECT_EQ(without.find("Nemo").get<Fish>().hp, 20);
    without.find("Nemo").get<Fish>().home.x = 7;

    ASSERT_OK(scene().load(save(without), {.strict = true}));
    EXPECT_EQ(fish("Nemo").hp, 20);
    EXPECT_EQ(fish("Nemo").home.x, 7);
    EXPECT_EQ(fish("Nemo").size, 3);
    EXPECT_FALSE(scene().find("Nemo").has<Shy>());
    EXPECT_THAT(names_of(scene().find("Nemo").children()), ElementsAre("Fin", "Tail"));
}

TEST_P(Prefab, OverridesAreMigrated) {
    spawn("Nemo").get<Fish>().hp = 20;
    spawn("Dory").get<Fish>().home.x = 5;

    Schema later;
    describe_all_but_size(later, {.version = 2}).field<&Fish::size>("bulk").migrate(1, 2, [](Value& data) {
        data["bulk"] = data.take("hp");
    });
    Prefabs today{later};
    ASSERT_OK(today.add("Fish", build_fish));
    Scene game{later};
    game.use_prefabs(today);
    ASSERT_OK(game.load(save(scene())));
    EXPECT_EQ(game.find("Nemo").get<Fish>().size, 20);
    EXPECT_EQ(game.find("Nemo").get<Fish>().hp, 10);
    EXPECT_EQ(game.find("Dory").get<Fish>().size, 3);
}

TEST_P(Prefab, ALevelNeedsToSayNoMoreThanTheName) {
    const auto level = [](const std::string& hp) {
        return document(
            R"({"entities": [{"components": [{"type": "ks.Prefab", "data": {"name": "Fish"}}, {"type": "Fish", "data": {"hp": )" +
            hp + "}}]}]}");
    };
    ASSERT_OK(scene().load(level("33"), {.strict = true}));
    EXPECT_EQ(fish("Fish").hp, 33);
    EXPECT_EQ(fish("Fish").size, 3);
    EXPECT_EQ(scene().find("Tail").get<Follows>().leader, scene().find("Fish").handle());

    EXPECT_THAT(scene().load(level("10000")), fails_with(ErrorCode::out_of_range, "Fish.hp"));
    EXPECT_EQ(fish("Fish").hp, 33);
}

TEST_P(Prefab, MergedAndClonedInstancesAreWholeAndApart) {
    spawn("Nemo").clone()->get<Fish>().hp = 30;
    ASSERT_OK(scene().load(save(scene()), {.strategy = Strategy::merge}));
    reload();

    std::vector<int> health;
    for (const Entity root : scene().roots()) {
        health.push_back(root.get<Fish>().hp);
        ASSERT_EQ(root.children().size(), 3U);
        EXPECT_EQ(root.children()[2].get<Follows>().leader, root.handle());
    }
    EXPECT_THAT(health, testing::UnorderedElementsAre(10, 10, 30, 30));
}

TEST_P(Prefab, SavingWhatWasLoadedGivesTheSameBytesAndPackedTheSameOrder) {
    scene().create("Wild").add<Fish>();
    spawn("Nemo").get<Fish>().hp = 20;
    scene().create("Wilder").add<Fish>();
    spawn("Dory");
    const auto order = [&] {
        return std::vector(scene().registry().view<Fish>().begin(), scene().registry().view<Fish>().end());
    };
    const std::vector<entt::entity> before = order();
    const Bytes first = save(scene());

    const bool exact = scene().load(first)->exact;
    EXPECT_EQ(save(scene()), first);
    EXPECT_EQ(exact, format() == Format::packed);
    EXPECT_TRUE(!exact || order() == before);
}

TEST_P(Prefab, ADecodedSaveIsCompletedByARestoreToo) {
    spawn("Nemo").get<Fish>().hp = 20;
    Snapshot snapshot;
    ASSERT_OK(decode(save(scene()), snapshot));
    scene().find("Nemo").destroy();
    ASSERT_OK(scene().restore(snapshot));
    EXPECT_EQ(fish("Nemo").size, 3);
    EXPECT_EQ(scene().find("Nemo").get<Sprite>().frame, 5);
}

TEST_P(Prefab, UndoAndRewindBringBackTheSpriteAndLeaveTheOthers) {
    const Entity nemo = spawn("Nemo");
    const Entity dory = spawn("Dory");
    dory.get<Sprite>().frame = 99;
    History history{scene()};
    const Snapshot past = scene().capture().value();

    nemo.destroy();
    ASSERT_OK(history.undo());
    EXPECT_EQ(nemo.get<Sprite>().frame, 5);
    EXPECT_EQ(nemo.get<Fish>().texture, 77);

    nemo.destroy();
    ASSERT_OK(scene().restore(past));
    EXPECT_EQ(nemo.children()[0].get<Sprite>().frame, 6);
    EXPECT_EQ(dory.get<Sprite>().frame, 99);
}

TEST_P(Prefab, PartsThatOutliveTheirRootKeepTheirReferencesToEachOther) {
    edit([](Entity root) {
        root.children()[0].get<Follows>().leader = root.children()[2].handle();
        root.children()[2].remove<Follows>();
        root.children()[1].destroy();
    });
    const Entity nemo = spawn("Nemo");
    const Bytes filtered = save(scene(), {.entities = [&](Entity entity) { return entity != nemo; }, .strict = true});
    for (const Entity part : nemo.children()) {
        part.set_parent({});
    }
    nemo.destroy();
    for (const Bytes& bytes : {filtered, save(scene(), {.strict = true})}) {
        ASSERT_OK(scene().load(bytes, {.strict = true}));
        EXPECT_EQ(scene().entity_count(), 2U);
        EXPECT_EQ(scene().find("Fin").get<Follows>().leader, scene().find("Tail").handle());
        EXPECT_EQ(scene().find("Fin").get<Sprite>().frame, 6);
    }
}

TEST_P(Prefab, ACloneOfAPartIsAPartToo) {
    const Entity nemo = spawn("Nemo");
    nemo.children()[2].clone()->add<Glow>(1);
    EXPECT_THAT(reload().warnings, IsEmpty());
    const std::vector<Entity> parts = scene().find("Nemo").children();
    ASSERT_THAT(names_of(parts), ElementsAre("Fin", "Fin", "Tail", "Tail"));
    EXPECT_TRUE(!parts[2].has<Glow>() && parts[3].has<Glow>() && parts[3].has<Sprite>());
    EXPECT_EQ(parts[3].get<Follows>().leader, scene().find("Nemo").handle());
}

TEST_P(Prefab, ALoadFilterSeesThePrefabsTagAndWhatItRefusesStaysOut) {
    spawn("Nemo");
    spawn("Dory").set_tag(5);
    const Bytes bytes = save(scene());
    ASSERT_OK(scene().load(bytes, {.entities = [](const SavedEntity& saved) { return saved.name != "Tail"; }}));
    EXPECT_THAT(names_of(scene().find("Nemo").children()), ElementsAre("Fin", "Fin"));

    ASSERT_OK(scene().load(bytes, {.entities = [](const SavedEntity& saved) { return saved.tag == 4; }}));
    EXPECT_THAT(names_of(scene().roots()), ElementsAre("Nemo"));
}

TEST_P(Prefab, MinusZeroIsAnOverrideOfZero) {
    edit([](Entity root) { root.get<Fish>().home.x = 0; });
    spawn("Nemo").get<Fish>().home.x = -0.0F;
    reload();
    EXPECT_TRUE(std::signbit(fish("Nemo").home.x));
}

TEST_P(Prefab, AnInstanceThatIsNoLongerTransientStaysSo) {
    ASSERT_OK(prefabs().add("Ghost", [](Entity root) {
        root.add<Transient>();
        root.add<Glow>(3);
    }));
    scene().spawn("Ghost")->remove<Transient>();
    reload();
    EXPECT_FALSE(scene().find("Ghost").has<Transient>());
    EXPECT_EQ(scene().find("Ghost").get<Glow>().strength, 3);
}

TEST_P(Prefab, AComponentRemovedWhileThePrefabIsMissingStaysRemoved) {
    spawn("Nemo").get<Fish>().hp = 20;
    Scene without{schema()};
    ASSERT_OK(without.load(save(scene())));
    without.find("Nemo").remove<Fish>();
    ASSERT_OK(scene().load(save(without)));
    EXPECT_FALSE(scene().find("Nemo").has<Fish>());
    EXPECT_TRUE(scene().find("Nemo").has<Shy>());
}

TEST_P(Prefab, OverridesPassThroughAProgramThatDoesNotKnowThem) {
    spawn("Nemo").get<Fish>().size = 9;
    scene().find("Nemo").add<Glow>(2);
    const Schema earlier = make_schema(true);
    Prefabs old_prefabs{earlier};
    ASSERT_OK(old_prefabs.add("Fish", build_fish));
    Scene old_game{earlier};
    old_game.use_prefabs(old_prefabs);
    ASSERT_OK(old_game.load(save(scene())));

    ASSERT_OK(scene().load(save(old_game), {.strict = true}));
    EXPECT_EQ(fish("Nemo").size, 9);
    EXPECT_EQ(scene().find("Nemo").get<Glow>().strength, 2);
}

TEST_P(Prefab, OverridesAndRemovalsFollowARenamedType) {
    spawn("Nemo").get<Fish>().hp = 20;
    spawn("Dory").remove<Fish>();
    Schema later;
    later.component<Fish>("Swimmer", {.formerly = {"Fish"}}).field<&Fish::hp>("hp").field<&Fish::size>("size");
    Prefabs today{later};
    ASSERT_OK(today.add("Fish", [](Entity root) { root.add<Fish>().size = 8; }));
    Scene game{later};
    game.use_prefabs(today);
    ASSERT_OK(game.load(save(scene())));
    EXPECT_EQ(game.find("Nemo").get<Fish>().hp, 20);
    EXPECT_EQ(game.find("Nemo").get<Fish>().size, 8);
    EXPECT_FALSE(game.find("Dory").has<Fish>());
}

TEST_P(Prefab, AnAsyncSaveHoldsTheOverridesOfItsMoment) {
    SaveSlots slots{MemoryStorage{}};
    spawn("Nemo").get<Fish>().hp = 20;
    const PendingSave pending = slots.save_async("auto", scene());
    scene().find("Nemo").destroy();
    edit([](Entity root) { root.get<Fish>().size = 8; });
    ASSERT_OK(slots.load("auto", scene()));
    EXPECT_EQ(fish("Nemo").hp, 20);
    EXPECT_EQ(fish("Nemo").size, 8);
}

TEST_P(Prefab, AGroupThatOwnsAnInstancesComponentsIsWholeAfterALoad) {
    const auto group = scene().registry().group<Fish, Sprite>();
    spawn("Nemo").get<Fish>().hp = 20;
    scene().create("Wild").add<Fish>();
    spawn("Dory");
    reload();
    std::vector<int> health;
    group.each([&](const Fish& swimmer, const Sprite& sprite) { health.push_back(swimmer.hp + sprite.frame); });
    EXPECT_THAT(health, testing::UnorderedElementsAre(25, 15));
}

TEST_P(Prefab, ALinkWithAWrongRootHarmsNoOtherInstance) {
    ASSERT_OK(scene().load(document(R"({"entities": [
        {"id": 1, "name": "A", "components": [
            {"type": "ks.Prefab", "data": {"name": "Fish", "root": {"__entityRef": {"id": 2}}}}]},
        {"id": 2, "name": "B", "components": [{"type": "ks.Prefab", "data": {"name": "Fish"}}]},
        {"id": 3, "name": "C", "components": [
            {"type": "ks.Prefab", "data": {"name": "Eel", "part": "Fin", "root": {"__entityRef": {"id": 1}}}}]}
    ]})")));
    for (int round = 0; round < 2; ++round) {
        for (const Entity root : {scene().find("A"), scene().find("B")}) {
            ASSERT_THAT(names_of(root.children()), ElementsAre("Fin", "Fin", "Tail"));
            EXPECT_EQ(root.children()[0].get<Follows>().leader, root.handle());
        }
        reload();
    }
}

TEST_P(Prefab, AMalformedLinkIsRefused) {
    for (const std::string field :
         {R"("overrides": "-Shy")", R"("overrides": [5])", R"("whole": "no")", R"("part": 5)", R"("root": "x")"}) {
        const std::string json =
            R"({"entities": [{"components": [{"type": "ks.Prefab", "data": {"name": "Fish", )" + field + "}}]}]}";
        EXPECT_THAT(scene().load(document(json)), fails_with(ErrorCode::type_mismatch, "ks.Prefab")) << field;
    }
    EXPECT_EQ(scene().entity_count(), 0U);
}

TEST_P(Prefab, ALibraryLoadsFromAFileWholeOrNotAtAll) {
    Scene source{schema()};
    source.create("Mine").add<Glow>(3);
    source.create("Rock");
    ASSERT_OK(prefabs().load(save(source)));
    EXPECT_THAT(prefabs().names(), ElementsAre("Fish", "Mine", "Rock"));
    EXPECT_EQ(scene().spawn("Mine")->get<Glow>().strength, 3);

    source.create("Weed");
    source.create("Rock");
    EXPECT_THAT(prefabs().load(save(source), {.source = "things"}), fails_with(ErrorCode::duplicate, "things", "Rock"));
    EXPECT_FALSE(prefabs().contains("Weed"));
    EXPECT_TRUE(prefabs().remove("Mine"));
    EXPECT_THAT(scene().spawn("Mine"), fails_with(ErrorCode::not_found, "Mine"));
}

TEST_P(Prefab, AComponentThatTheSchemaLacksIsRefused) {
    EXPECT_THAT(prefabs().add("Odd", [](Entity root) { root.add<Vec2>(); }),
                fails_with(ErrorCode::unknown_type, "Odd", "Vec2"));
    EXPECT_FALSE(prefabs().contains("Odd"));
}

} // namespace

} // namespace keepsake::test::prefab_test
