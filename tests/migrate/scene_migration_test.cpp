#include "migrate/patch.hpp"

#include <functional>
#include <vector>

namespace keepsake::test::scene_migration_test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

KEEPSAKE_EVERY_FORMAT(SceneMigration);

struct Stats {
    int health = 0;
    int mana = 0;
};

struct Mana {
    int points = 0;
};

struct Dice {
    int sides = 6;
};

using Target = Box<entt::entity>;

void describe_game(Schema& schema) {
    schema.component<Stats>("Stats").field<&Stats::health>("health").field<&Stats::mana>("mana");
    schema.resource<Dice>("Dice").field<&Dice::sides>("sides");
    describe_box<entt::entity>(schema);
}

/// Hero has Stats, aims at Rat, and holds Sword and then Shield. Rat holds Flea.
Bytes old_world(const Encoding& encoding, std::uint32_t version = 1) {
    Schema schema;
    schema.set_scene_version(version);
    describe_game(schema);
    Scene scene{schema};
    scene.set_name("Village");
    const Entity hero = scene.create("Hero");
    const Entity rat = scene.create("Rat");
    hero.add<Stats>(80, 5);
    rat.add<Stats>(3, 0);
    hero.add<Target>(rat.handle());
    hero.set_guid(Guid::from_text("hero"));
    scene.create("Sword").set_parent(hero);
    scene.create("Shield").set_parent(hero);
    scene.create("Flea").set_parent(rat);
    scene.data()["gold"] = 12;
    scene.metadata()["chapter"] = 1;
    scene.registry().ctx().emplace<Dice>(20);
    return saved(scene, encoding.save_options());
}

void add_step(Schema& schema, std::function<void(Document&)> step) {
    schema.set_scene_version(2);
    schema.migrations().scene().from(1).to(2).run(std::move(step));
}

/// The game as it was, with Mana and one scene migration.
void describe_patch(Patch& patch, std::function<void(Document&)> step) {
    describe_game(patch.after);
    patch.after.component<Mana>("Mana", {.version = 2}).field<&Mana::points>("points").migrate(1, 2, [](Value& data) {
        data["points"] = number(data["points"]) * 10;
    });
    add_step(patch.after, std::move(step));
}

void split_off_mana(Document& scene) {
    for (const DocumentEntity entity : scene.with("Stats")) {
        entity.add("Mana", 1)["points"] = entity.get("Stats").take("mana");
    }
}

template <class Entities>
std::vector<std::string> names(const Entities& entities) {
    std::vector<std::string> all;
    all.reserve(entities.size());
    for (const auto& entity : entities) {
        all.emplace_back(entity.name());
    }
    return all;
}

TEST_P(SceneMigration, SeesTheWholeSave) {
    Patch patch{GetParam()};
    describe_patch(patch, [](Document& scene) {
        const DocumentEntity hero = scene.find("Hero");
        EXPECT_EQ(scene.name(), "Village");
        EXPECT_THAT(names(scene.entities()), ElementsAre("Hero", "Rat", "Sword", "Shield", "Flea"));
        EXPECT_THAT(names(scene.with("Stats")), ElementsAre("Hero", "Rat"));
        EXPECT_THAT(names(hero.children()), ElementsAre("Sword", "Shield"));
        EXPECT_THAT(hero.components(), ElementsAre("Box", "Stats"));
        EXPECT_EQ(hero.version("Stats"), 1U);
        EXPECT_EQ(hero.version("Mana"), 0U);
        EXPECT_EQ(hero.try_get("Mana"), nullptr);
        EXPECT_EQ(hero.get("Stats"), Value(Value::Object{{"health", 80}, {"mana", 5}}));
        EXPECT_EQ(scene.find(hero.get("Box")["value"].as<Id>().value()), scene.find("Flea").parent());
        EXPECT_EQ(scene.find(Guid::from_text("hero")), hero);
        EXPECT_FALSE(hero.parent() || scene.find("Nobody") || scene.find(Id{99}) || scene.find(Guid{}));
        EXPECT_EQ(scene.data(), Value(Value::Object{{"gold", 12}, {"Dice", Value::Object{{"sides", 20}}}}));
        EXPECT_EQ(scene.resource_version("Dice"), 1U);
        EXPECT_EQ(scene.resource_version("gold"), 0U);
        EXPECT_EQ(scene.metadata()["chapter"], 1);
    });

    const auto report = patch.load_strictly(old_world(GetParam()));

    ASSERT_OK(report);
    EXPECT_THAT(report->migrations, ElementsAre(MigrationRun{"", 1, 2, 1}));
    EXPECT_EQ(report->scene_version, 1U);
    EXPECT_EQ(patch.json(), ByteView{old_world({.format = Format::json}, 2)}.text());
}

TEST_P(SceneMigration, EditsSceneDataMetadataAndResources) {
    Patch patch{GetParam()};
    patch.after.resource<Mana>("Well", {.version = 3}).field<&Mana::points>("points").migrate(2, 3, [](Value& data) {
        data["points"] = number(data["points"]) + 1;
    });
    describe_game(patch.after);
    add_step(patch.after, [](Document& scene) {
        scene.set_name("Town");
        scene.metadata()["act"] = scene.metadata().take("chapter");
        scene.data()["Dice"]["sides"] = 8;
        scene.data()["mayor"] = scene.find("Rat").id();
        scene.add_resource("Well", 2, Value::Object{{"points", scene.data().take("gold")}});
    });

    ASSERT_OK(patch.load_strictly(old_world(GetParam())));

    Scene& scene = patch.scene();
    EXPECT_EQ(scene.name(), "Town");
    EXPECT_EQ(scene.metadata(), Value(Value::Object{{"act", 1}}));
    EXPECT_EQ(scene.data(), Value(Value::Object{{"mayor", scene.find("Rat").id()}}));
    EXPECT_EQ(scene.registry().ctx().get<Dice>().sides, 8);
    EXPECT_EQ(scene.registry().ctx().get<Mana>().points, 13);
}

TEST_P(SceneMigration, SplitsAComponentBeforeComponentMigrationsRun) {
    Patch patch{GetParam()};
    describe_patch(patch, split_off_mana);

    const auto report = patch.load_strictly(old_world(GetParam()));

    ASSERT_OK(report);
    EXPECT_THAT(patch.hero<Stats>(), FieldsAre(80, 0));
    EXPECT_EQ(patch.hero<Mana>().points, 50);
    EXPECT_THAT(report->migrations, ElementsAre(MigrationRun{"", 1, 2, 1}, MigrationRun{"Mana", 1, 2, 2}));
}

TEST_P(SceneMigration, MergesARetiredComponentOfAnyVersion) {
    Patch patch{GetParam()};
    std::vector<std::uint32_t> versions;
    patch.after.component<Stats>("Stats", {.version = 2})
        .field<&Stats::mana>("mana")
        .migrate(1, 2, [](Value&) {})
        .on_load([&](Entity, Stats&, std::uint32_t version) { versions.push_back(version); });
    patch.after.retired("Mana");
    patch.after.migrations().component("Mana").from(1).to(2).run([](Value& data) { data["points"] = data.take("mp"); });
    add_step(patch.after, [](Document& scene) {
        for (const DocumentEntity entity : scene.with("Mana")) {
            ASSERT_OK(entity.migrate("Mana", 2));
            ASSERT_OK(entity.migrate("Stats", 2));
            EXPECT_EQ(entity.version("Mana"), 2U);
            EXPECT_THAT(entity.migrate("Mana", 3), fails_with(ErrorCode::version_mismatch, "Mana"));
            entity.get("Stats")["mana"] = entity.get("Mana")["points"];
        }
    });

    ASSERT_OK(patch.load_strictly(document(R"({"entities": [
        {"name": "Hero", "components": [{"type": "Stats"}, {"type": "Mana", "data": {"mp": 4}}]},
        {"name": "Rat", "components": [{"type": "Stats"}, {"type": "Mana", "version": 2, "data": {"points": 6}}]}]})")));

    EXPECT_EQ(patch.hero<Stats>().mana, 4);
    EXPECT_EQ(patch.scene().find("Rat").get<Stats>().mana, 6);
    EXPECT_THAT(versions, ElementsAre(1, 1));
    EXPECT_THAT(patch.json(), Not(HasSubstr("Mana")));
}

TEST_P(SceneMigration, CreatesEntitiesAndMovesComponentsInAnyKindOfLoad) {
    Patch patch{GetParam()};
    describe_patch(patch, [](Document& scene) {
        const DocumentEntity hero = scene.find("Hero");
        const DocumentEntity soul = scene.create("Soul");
        EXPECT_TRUE(soul.set_parent(hero, 1));
        EXPECT_FALSE(hero.set_parent(soul));
        EXPECT_TRUE(hero.move("Stats", soul));
        EXPECT_FALSE(hero.move("Stats", soul));
        EXPECT_TRUE(scene.find("Rat").remove("Stats"));
        EXPECT_TRUE(scene.find("Flea").set_parent({}));
        hero.get("Box")["value"] = soul.id();
    });
    const auto expect_soul = [](Entity hero) {
        ASSERT_THAT(names(hero.children()), ElementsAre("Sword", "Soul", "Shield"));
        EXPECT_EQ(hero.get<Target>().value, hero.children()[1].handle());
        EXPECT_THAT(hero.children()[1].get<Stats>(), FieldsAre(80, 5));
        EXPECT_FALSE(hero.has<Stats>() || hero.scene().find("Rat").has<Stats>() || hero.scene().find("Flea").parent());
    };
    Snapshot snapshot;
    ASSERT_OK(decode(old_world(GetParam()), snapshot));

    for (const Strategy strategy : {Strategy::replace, Strategy::merge}) {
        const auto report = patch.load(old_world(GetParam()), {.strategy = strategy, .strict = true});
        ASSERT_OK(report);
        EXPECT_EQ(report->entities.size(), 6U);
        expect_soul(report->find(Id{0}));
    }
    ASSERT_OK(patch.scene().restore(snapshot, {.strict = true}));
    expect_soul(patch.scene().find("Hero"));
    EXPECT_EQ(patch.scene().entity_count(), 6U);
}

TEST_P(SceneMigration, DestroyingTakesTheSubtreeAndNullsReferences) {
    Patch patch{GetParam()};
    describe_patch(patch, [](Document& scene) {
        const DocumentEntity flea = scene.find("Flea");
        scene.find("Rat").destroy();
        scene.find("Sword").destroy();
        scene.create("Mayfly").destroy();
        EXPECT_FALSE(flea || scene.find("Rat"));
        EXPECT_THAT(names(scene.with("Stats")), ElementsAre("Hero"));
    });

    const auto report = patch.load(old_world(GetParam()));

    ASSERT_OK(report);
    EXPECT_THAT(names(report->entities), ElementsAre("Hero", "Shield"));
    EXPECT_THAT(names(patch.scene().find("Hero").children()), ElementsAre("Shield"));
    EXPECT_EQ(patch.hero<Target>().value, entt::entity{entt::null});
    EXPECT_THAT(report->warnings, ElementsAre(problem(ErrorCode::dangling_reference, "Hero", "Box.value")));
}

TEST_P(SceneMigration, SetsAndClearsProperties) {
    Patch patch{GetParam()};
    describe_patch(patch, [](Document& scene) {
        const DocumentEntity plain = scene.find("plain");
        const DocumentEntity odd = scene.find("odd");
        const auto swap = [&](auto get, auto set) {
            const auto first = (plain.*get)();
            (plain.*set)((odd.*get)());
            (odd.*set)(first);
        };
        swap(&DocumentEntity::name, &DocumentEntity::set_name);
        swap(&DocumentEntity::tag, &DocumentEntity::set_tag);
        swap(&DocumentEntity::active, &DocumentEntity::set_active);
        swap(&DocumentEntity::enabled, &DocumentEntity::set_enabled);
        swap(&DocumentEntity::update_order, &DocumentEntity::set_update_order);
        swap(&DocumentEntity::guid, &DocumentEntity::set_guid);
        EXPECT_EQ(scene.find("odd"), plain);
    });

    ASSERT_OK(patch.load_strictly(document(R"({"entities": [{"id": 0, "name": "plain"},
        {"id": 1, "name": "odd", "tag": -4, "active": false, "enabled": false, "updateOrder": 9, "guid": "old well"}]})")));

    const auto properties = [&](Id id) {
        const Entity entity = patch.scene().find(id);
        return std::tuple{entity.name(),    entity.tag(),          entity.active(),
                          entity.enabled(), entity.update_order(), entity.guid()};
    };
    EXPECT_THAT(properties(Id{0}), FieldsAre("odd", -4, false, false, 9, Guid::from_text("old well")));
    EXPECT_THAT(properties(Id{1}), FieldsAre("plain", 0, true, true, 0, Guid{}));
    EXPECT_THAT(patch.json(), Not(HasSubstr("old well")));
}

TEST_P(SceneMigration, SeesWhatFiltersLeaveOutAndTheyApplyToItsResult) {
    Patch patch{GetParam()};
    describe_patch(patch, [](Document& scene) {
        split_off_mana(scene);
        scene.find("Rat").set_name("Mouse");
    });

    ASSERT_OK(
        patch.load(old_world(GetParam()), {.components = {"Mana"},
                                           .entities = [](const SavedEntity& entity) { return entity.name != "Mouse"; },
                                           .scene_data = false,
                                           .strict = true}));

    EXPECT_EQ(patch.hero<Mana>().points, 50);
    EXPECT_FALSE(patch.scene().find("Hero").has<Stats>());
    EXPECT_THAT(names(patch.scene().roots()), ElementsAre("Hero", "Flea"));
    EXPECT_TRUE(patch.scene().data().empty());
}

TEST_P(SceneMigration, SeesNumbersAsSavedRatherThanInTodaysType) {
    Patch patch{GetParam()};
    describe_box<double>(patch.before);
    describe_box<float>(patch.after);
    add_step(patch.after, [](Document& scene) {
        Value& value = scene.find("Hero").get("Box")["value"];
        value = value.as<double>().value() - 1e9;
    });

    ASSERT_OK(patch.load_strictly(patch.save(Box<double>{1e9 + 0.5})));

    EXPECT_EQ(patch.hero<Box<float>>().value, 0.5F);
}

TEST_P(SceneMigration, ANestedTypeKeepsItsVersionInAComponentThatIsNew) {
    Patch patch{GetParam()};
    patch.before.type<Mana>("Mana", {.version = 2}).field<&Mana::points>("points");
    describe_box<Mana>(patch.before);
    using Pool = Box<std::vector<Mana>>;
    patch.after.type<Mana>("Mana", {.version = 3}).field<&Mana::points>("points").migrate(2, 3, [](Value& data) {
        data["points"] = number(data["points"]) * 10;
    });
    patch.after.component<Pool>("Pool").field<&Pool::value>("all");
    patch.after.retired("Box");
    add_step(patch.after, [](Document& scene) {
        const DocumentEntity hero = scene.find("Hero");
        hero.add("Pool", 1)["all"] = Value::Array{hero.get("Box")["value"], at_version(3, {{"points", 2}})};
    });

    ASSERT_OK(patch.load_strictly(patch.save(Box<Mana>{{1}})));

    EXPECT_THAT(patch.hero<Pool>().value, ElementsAre(FieldsAre(10), FieldsAre(2)));
}

TEST_P(SceneMigration, StepsChainAndGapsAreRefused) {
    Patch patch{GetParam()};
    describe_game(patch.after);
    patch.after.set_scene_version(5);
    for (const auto& [from, to] : {std::pair{2U, 3U}, {3U, 4U}, {2U, 4U}, {4U, 5U}}) {
        patch.after.migrations().scene().from(from).to(to).run(
            [step = to](Document& scene) { scene.data()["steps"].push_back(step); });
    }

    ASSERT_OK(patch.load_strictly(old_world(GetParam(), 2)));
    ASSERT_OK(patch.load_strictly(save(patch.scene())));

    EXPECT_EQ(patch.scene().data()["steps"], Value(Value::Array{4, 5}));
    EXPECT_THAT(patch.after.scene_migration_path(3).value(), ElementsAre(3, 4, 5));
    EXPECT_FALSE(patch.after.can_migrate_scene(1));
    EXPECT_THAT(patch.load(old_world(GetParam(), 1)),
                fails_with(ErrorCode::version_mismatch, "scene", "version 1", "version 5"));
    EXPECT_THAT(patch.load(old_world(GetParam(), 6)),
                fails_with(ErrorCode::version_mismatch, "scene", "version 6", "newer"));
}

TEST_P(SceneMigration, AFailureLeavesTheSceneAndTheSnapshotUnchanged) {
    Patch patch{GetParam()};
    describe_game(patch.after);
    patch.after.set_scene_version(2);
    patch.after.migrations().scene().from(1).to(2).run([](Document& scene) {
        scene.data()["gold"] = 0;
        scene.find("Hero").destroy();
        return reject("no king");
    });
    patch.scene().create("Live").add<Stats>(1, 2);
    const Bytes live = saved(patch.scene());
    Snapshot snapshot;
    ASSERT_OK(decode(old_world(GetParam()), snapshot));
    const auto failure = fails_with(ErrorCode::rejected, "scene from version 1 to 2", "no king");

    EXPECT_THAT(patch.load(old_world(GetParam())), failure);
    EXPECT_THAT(patch.scene().restore(snapshot), failure);
    EXPECT_THAT(validate(old_world(GetParam()), patch.after).errors, ElementsAre(failure));
    EXPECT_EQ(saved(patch.scene()), live);
    EXPECT_EQ(snapshot.data()["gold"], 12);
}

TEST_P(SceneMigration, WhatItLeavesIsCheckedLikeAnySave) {
    const auto load_after = [](std::function<void(Document&)> step) {
        Patch patch{GetParam()};
        describe_patch(patch, std::move(step));
        return patch.load(old_world(GetParam()));
    };

    EXPECT_THAT(load_after([](Document& scene) { scene.find("Rat").set_guid(scene.find("Hero").guid()); }),
                fails_with(ErrorCode::duplicate, "guid"));
    EXPECT_THAT(load_after([](Document& scene) { scene.find("Rat").get("Stats")["mana"] = "lots"; }),
                fails_with(ErrorCode::type_mismatch, "Rat", "Stats.mana", "lots"));
    EXPECT_THAT(load_after([](Document& scene) { scene.create("Imp").add("Mana", 3); }),
                fails_with(ErrorCode::version_mismatch, "Imp", "Mana"));
    EXPECT_THAT(load_after([](Document& scene) { scene.data() = 7; }),
                fails_with(ErrorCode::type_mismatch, "sceneData"));
}

TEST(DocumentDeathTest, MistakesAbort) {
    const auto load_with = [](std::function<void(Document&)> step) {
        Patch patch{Encoding{}};
        describe_patch(patch, std::move(step));
        static_cast<void>(patch.load(old_world({})));
    };

    EXPECT_DEATH(load_with([](Document& scene) { scene.find("Nobody").set_tag(1); }), "null or was destroyed");
    EXPECT_DEATH(load_with([](Document& scene) { scene.find("Hero").get("Mana") = 1; }), "does not have.*Mana");
    EXPECT_DEATH(load_with([](Document& scene) { scene.find("Hero").add("Mana", 0); }), "version from 1.*Mana");
}

} // namespace

} // namespace keepsake::test::scene_migration_test
