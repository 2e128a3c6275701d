#include "scene/game.hpp"

#include <cstdint>
#include <string>

namespace keepsake::test::load_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

KEEPSAKE_EVERY_FORMAT(Load);
KEEPSAKE_EVERY_FORMAT(LoadFilter);
KEEPSAKE_EVERY_FORMAT(FailedLoad);

/// What a game's listeners know of the Health components.
struct HealthWatcher {
    std::map<entt::entity, int> known;
    int calls = 0;

    void watch(entt::registry& registry) {
        registry.on_construct<Health>().connect<&HealthWatcher::learn>(*this);
        registry.on_update<Health>().connect<&HealthWatcher::learn>(*this);
        registry.on_destroy<Health>().connect<&HealthWatcher::forget>(*this);
    }
    void learn(entt::registry& registry, entt::entity handle) {
        known[handle] = registry.get<Health>(handle).current;
        ++calls;
    }
    void forget(entt::registry& /*registry*/, entt::entity handle) {
        known.erase(handle);
        ++calls;
    }
};

TEST_P(Load, ReplacesTheWholeWorld) {
    const Schema schema = game_schema();
    Scene level{schema};
    level.create("Orc").add<Health>(30);
    Scene scene{schema};
    const Entity hero = scene.create("Hero");
    hero.add<Position>();
    hero.add<Sprite>();
    hero.set_guid(Guid::from_text("hero"));
    scene.create("Sword").set_parent(hero);

    ASSERT_OK(scene.load(save(level)));

    ASSERT_THAT(names_in(scene), ElementsAre("Orc"));
    EXPECT_EQ(scene.find("Orc").get<Health>().current, 30);
    EXPECT_THAT(scene.find("Orc").children(), IsEmpty());
    EXPECT_THAT(order_of<Position>(scene), IsEmpty());
    EXPECT_THAT(order_of<Sprite>(scene), IsEmpty());
    EXPECT_FALSE(scene.find(Guid::from_text("hero")));
}

TEST_P(Load, AFileWithoutSceneDataTakesTheOldDataAway) {
    const Schema schema = game_schema();
    Scene scene{schema};
    scene.set_name("Village");
    scene.data()["weather"] = "rainy";
    scene.metadata()["chapter"] = 2;

    ASSERT_OK(scene.load(document(R"({"entities":[]})")));

    EXPECT_EQ(scene.data(), Value{Value::Object{}});
    EXPECT_EQ(scene.metadata(), Value{Value::Object{}});
    EXPECT_EQ(scene.name(), "");
}

TEST_P(Load, ReportsTheFileAndItsEntities) {
    Schema schema = game_schema();
    schema.set_scene_version(3);
    Scene scene{schema};

    const Result<LoadReport> report = scene.load(document(R"({"version":2,"timestamp":1500,"entities":[
        {"id":10,"name":"Hero","children":[{"id":20,"name":"Sword"}]},{"id":30,"name":"Orc"}]})"));

    ASSERT_OK(report);
    EXPECT_EQ(report->format, format());
    EXPECT_EQ(report->scene_version, 2U);
    EXPECT_EQ(report->time, (Date{1, 500'000'000}));
    EXPECT_THAT(names_of(report->entities), ElementsAre("Hero", "Sword", "Orc"));
    EXPECT_EQ(report->find(Id{20}), scene.find("Sword"));
    EXPECT_FALSE(report->find(Id{0}));
    EXPECT_FALSE(report->exact);
}

TEST_P(Load, AssignsGuidsOnlyWhereTheFileHasNone) {
    const Schema schema = game_schema();
    Scene scene{schema};

    ASSERT_OK(scene.load(document(R"({"entities":[{"name":"Hero","guid":"hero"},{"name":"Orc"},{"name":"Imp"}]})"),
                         {.assign_guids = true}));

    EXPECT_EQ(scene.find("Hero").guid(), Guid::from_text("hero"));
    EXPECT_EQ(scene.find(scene.find("Orc").guid()), scene.find("Orc"));
    EXPECT_EQ(scene.find(scene.find("Imp").guid()), scene.find("Imp"));
}

TEST_P(Load, AFileIsReadByItsContentAndNotItsName) {
    const Schema schema = game_schema();
    Scene level{schema};
    level.create("Hero");
    const TempFolder folder;
    ASSERT_OK(level.save_file(folder / "level.json", options()));
    Scene scene{schema};

    ASSERT_OK(scene.load_file(folder / "level.json"));

    EXPECT_THAT(names_in(scene), ElementsAre("Hero"));
}

TEST_P(Load, FillsPoolsOfSeveralPages) {
    const Schema schema = game_schema();
    Scene before{schema};
    const std::vector<entt::entity> handles = create_handles(before, 2500);
    for (const entt::entity handle : handles) {
        before.entity(handle).add<Position>().x = static_cast<float>(entt::to_entity(handle));
        before.entity(handle).add<Label>(std::to_string(entt::to_entity(handle)));
    }
    Scene after{schema};

    ASSERT_OK(after.load(save(before)));

    for (const entt::entity handle : handles) {
        const Entity original = before.entity(handle);
        ASSERT_EQ(after.find(original.id()).get<Position>(), original.get<Position>());
        ASSERT_EQ(after.find(original.id()).get<Label>().text, original.get<Label>().text);
    }
}

TEST_P(Load, KeepsTheGamesListenersGroupAndContext) {
    struct Window {
        int width = 0;
    };
    const Schema schema = game_schema();
    Scene level{schema};
    level.create("Rock").add<Position>(9.0F, 9.0F);
    level.create("Ghost").add<Health>(1);
    for (const int value : {30, 40}) {
        const Entity orc = level.create("Orc " + std::to_string(value));
        orc.add<Position>().x = static_cast<float>(value);
        orc.add<Health>(value);
    }
    HealthWatcher watcher;
    entt::registry registry;
    watcher.watch(registry);
    const auto group = registry.group<Position, Health>();
    const Window& window = registry.ctx().emplace<Window>(640);
    Scene scene{schema, registry};
    for (int i = 0; i < 6; ++i) {
        const Entity old = scene.create();
        old.add<Position>();
        old.add<Health>(99);
    }

    ASSERT_OK(scene.load(save(level)));

    const auto handle = [&](const char* name) { return scene.find(name).handle(); };
    EXPECT_EQ(watcher.known,
              (std::map<entt::entity, int>{{handle("Ghost"), 1}, {handle("Orc 30"), 30}, {handle("Orc 40"), 40}}));
    std::vector<entt::entity> members;
    for (const auto [member, position, health] : group.each()) {
        members.push_back(member);
        EXPECT_EQ(position.x, static_cast<float>(health.current));
    }
    EXPECT_THAT(members, UnorderedElementsAre(handle("Orc 30"), handle("Orc 40")));
    EXPECT_EQ(registry.ctx().find<Window>(), &window);

    scene.find("Rock").add<Health>(5);
    EXPECT_EQ(watcher.known[handle("Rock")], 5);
    EXPECT_EQ(group.size(), 3U);
}

TEST_P(Load, AListenerMayAddAComponentThatTheFileHasToo) {
    const Schema schema = game_schema();
    Scene level{schema};
    const Entity orc = level.create("Orc");
    orc.add<Health>(30);
    orc.add<Position>(1.0F, 2.0F);
    Scene scene{schema};
    scene.registry().on_construct<Health>().connect<&entt::registry::get_or_emplace<Position>>();
    scene.registry().on_construct<Position>().connect<&entt::registry::get_or_emplace<Health>>();

    ASSERT_OK(scene.load(save(level)));

    EXPECT_EQ(scene.find("Orc").get<Health>().current, 30);
    EXPECT_EQ(scene.find("Orc").get<Position>(), (Position{1, 2}));
    EXPECT_EQ(scene.registry().storage<Health>().size(), 1U);
    EXPECT_EQ(scene.registry().storage<Position>().size(), 1U);
}

void drop_loot(entt::registry& registry, entt::entity /*dying*/) {
    registry.emplace<Name>(registry.create(), "Loot");
}

TEST_P(Load, WhatListenersCreateWhileTheOldWorldGoesGoesWithIt) {
    const Schema schema = game_schema();
    Scene scene{schema};
    scene.create("Orc").add<Enemy>();
    scene.create("Imp").add<Enemy>();
    scene.registry().on_destroy<Enemy>().connect<&drop_loot>();

    ASSERT_OK(scene.load(save(scene)));

    EXPECT_THAT(names_in(scene), ElementsAre("Imp", "Orc"));
}

TEST_P(Load, AHookSeesTheWholeWorld) {
    struct Aim {
        entt::entity at = entt::null;
    };
    std::vector<std::string> seen;
    Schema schema = game_schema();
    schema.component<Aim>("Aim", {.version = 4})
        .field<&Aim::at>("at")
        .on_load([&](Entity archer, Aim& aim, std::uint32_t version) {
            const Entity target = archer.scene().entity(aim.at);
            seen = {std::string{archer.name()}, std::string{archer.parent().name()}, target.get<Label>().text,
                    archer.scene().data()["weather"].as<std::string>().value(), std::to_string(version)};
            archer.add<Sprite>(7);
        });
    Scene level{schema};
    const Entity archer = level.create("Archer");
    const Entity apple = level.create();
    apple.add<Label>("apple");
    archer.add<Aim>(apple.handle());
    archer.set_parent(level.create("Tower"));
    level.data()["weather"] = "windy";
    Scene scene{schema};

    ASSERT_OK(scene.load(save(level)));

    EXPECT_THAT(seen, ElementsAre("Archer", "Tower", "apple", "windy", "4"));
    EXPECT_EQ(scene.find("Archer").get<Sprite>().texture, 7);
}

TEST_P(LoadFilter, OtherTypesAreNeitherLoadedNorCheckedNorCarried) {
    const Schema schema = game_schema();
    Scene scene{schema};

    ASSERT_OK(scene.load(document(R"({"entities":[{"name":"Orc","components":[{"type":"Position","data":{"x":1}},
        {"type":"Health","data":{"current":9000}},{"type":"Cheat"}]}]})"),
                         {.components = {"Position"}, .strict = true}));

    EXPECT_EQ(scene.find("Orc").get<Position>().x, 1);
    EXPECT_FALSE(scene.find("Orc").has<Health>());
    EXPECT_THAT(saved_json(scene), testing::Not(testing::HasSubstr("Cheat")));
}

TEST_P(LoadFilter, AMisspeltTypeIsRefusedRatherThanLoadingNothing) {
    const Schema schema = game_schema();
    Scene scene{schema};
    scene.create().add<Health>();

    EXPECT_THAT(scene.load(save(scene), {.components = {"Helth"}}), fails_with(ErrorCode::invalid_argument, "Helth"));
}

TEST_P(LoadFilter, SeesWhatTheFileSaysOfAnEntity) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const auto is_the_sword = [](const SavedEntity& entity) {
        return entity.id == Id{20} && entity.parent == Id{10} && entity.name == "Sword" && entity.tag == 3 &&
               entity.guid == Guid::from_text("sword");
    };

    ASSERT_OK(
        scene.load(document(R"({"entities":[{"id":10,"children":[{"id":20,"name":"Sword","tag":3,"guid":"sword"}]}]})"),
                   {.entities = is_the_sword}));

    EXPECT_THAT(names_in(scene), ElementsAre("Sword"));
}

TEST_P(LoadFilter, AnEntityLeftOutIsNoLongerAParentOrATarget) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const Entity hero = scene.create("Hero");
    const Entity dog = scene.create("Dog");
    hero.add<Position>();
    dog.set_parent(hero);
    dog.add<Target>(hero.handle());

    const Result<LoadReport> report =
        scene.load(save(scene), {.entities = [](const SavedEntity& entity) { return entity.name != "Hero"; }});

    ASSERT_OK(report);
    EXPECT_THAT(report->warnings, ElementsAre(problem(ErrorCode::dangling_reference, "Dog", "Target.entity")));
    EXPECT_FALSE(report->exact);
    ASSERT_THAT(names_of(scene.roots()), ElementsAre("Dog"));
    EXPECT_EQ(scene.find("Dog").get<Target>().entity, no_entity);
    EXPECT_THAT(order_of<Position>(scene), IsEmpty());
}

TEST_P(LoadFilter, LiveSceneDataCanBeKept) {
    const Schema schema = game_schema();
    Scene scene{schema};
    scene.data()["weather"] = "rainy";

    ASSERT_OK(
        scene.load(document(R"({"entities":[],"sceneData":{"weather":"sunny","bats":12}})"), {.scene_data = false}));

    EXPECT_EQ(scene.data(), Value(Value::Object{{"weather", "rainy"}}));
}

TEST_P(FailedLoad, LeavesNoTraceWhateverTheStrategy) {
    const Schema schema = game_schema();
    Scene level{schema};
    level.set_name("Cave");
    level.data()["weather"] = "damp";
    for (int i = 0; i < 10; ++i) {
        level.create().add<Health>();
    }
    level.create("Cheater").add<Health>(9000);
    HealthWatcher watcher;
    Scene scene{schema};
    scene.set_name("Village");
    scene.data()["weather"] = "rainy";
    const Health& health = scene.create("Hero").add<Health>(80);
    scene.create().destroy();
    watcher.watch(scene.registry());
    const Bytes before = saved(scene); // Packed, so it covers pool order and the free list.

    for (const Strategy strategy : {Strategy::replace, Strategy::merge}) {
        EXPECT_THAT(scene.load(save(level), {.strategy = strategy, .assign_guids = true}),
                    fails_with(ErrorCode::out_of_range, "Cheater", "Health.current"));

        EXPECT_EQ(saved(scene), before);
        EXPECT_EQ(scene.find("Hero").try_get<Health>(), &health);
        EXPECT_EQ(watcher.calls, 0);
    }
}

TEST_P(FailedLoad, ANewerSceneOrComponentIsRefusedWithBothVersions) {
    Schema schema = game_schema();
    schema.set_scene_version(41);
    Scene scene{schema};
    scene.create("Hero");

    EXPECT_THAT(scene.load(document(R"({"version":42,"entities":[]})")),
                fails_with(ErrorCode::version_mismatch, "41", "42"));
    EXPECT_THAT(scene.load(document(R"({"entities":[{"components":[{"type":"Health","version":73}]}]})")),
                fails_with(ErrorCode::version_mismatch, "Health", "73", "1"));

    EXPECT_THAT(names_in(scene), ElementsAre("Hero"));
}

TEST(CrowdedLoad, MoreEntitiesThanHandlesIsAnErrorAndNotAnAssertion) {
    if (sizeof(entt::entity) > sizeof(std::uint32_t)) {
        GTEST_SKIP() << "wide handles outlast the memory";
    }
    const Schema schema = game_schema();
    Scene scene{schema};
    std::vector<entt::entity> crowd(entt::entt_traits<entt::entity>::entity_mask - 1);
    scene.registry().create(crowd.begin(), crowd.end());

    EXPECT_THAT(scene.load(R"({"entities":[{},{}]})", {.strategy = Strategy::merge}),
                fails_with(ErrorCode::limit_exceeded, "1048575"));
    EXPECT_EQ(scene.entity_count(), crowd.size());
    EXPECT_OK(scene.load(R"({"entities":[{}]})", {.strategy = Strategy::merge}));
}

TEST_P(FailedLoad, NamesItsSource) {
    const Schema schema = game_schema();
    Scene scene{schema};
    scene.create().add<Health>(9000);
    const TempFolder folder;
    ASSERT_OK(scene.save_file(folder / "village.sav", options()));

    EXPECT_THAT(scene.load_file(folder / "village.sav"), fails_with(ErrorCode::out_of_range, "village.sav"));
    EXPECT_THAT(scene.load_file(folder / "village.sav", {.source = "slot 1"}),
                fails_with(ErrorCode::out_of_range, "slot 1"));
    EXPECT_THAT(scene.load_file(folder / "missing.sav"), fails_with(ErrorCode::not_found, "missing.sav"));
}

} // namespace
} // namespace keepsake::test::load_test
