#include "migrate/patch.hpp"

#include <map>
#include <vector>

namespace keepsake::test::migration_test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

KEEPSAKE_EVERY_FORMAT(Migration);

struct Health {
    int current = 100;
    int max = 100;
};

struct Metres {
    int length = 0;
};

struct Route {
    Metres first;
    std::vector<Metres> rest = {};
    std::map<std::string, std::optional<Metres>> named = {};
};

struct Skill {
    int cost = 0;
    std::vector<Skill> next = {};
};

TypeBuilder<Health> describe_health(Schema& schema, std::uint32_t version, std::string_view key = "current") {
    return schema.component<Health>("Health", {.version = version})
        .field<&Health::current>(key)
        .field<&Health::max>("max");
}

TypeBuilder<Metres> describe_metres(Schema& schema, std::uint32_t version) {
    return schema.type<Metres>("Metres", {.version = version}).field<&Metres::length>("length");
}

TypeBuilder<Route> describe_route(Schema& schema, std::uint32_t version = 1) {
    return schema.component<Route>("Route", {.version = version})
        .field<&Route::first>("first")
        .field<&Route::rest>("rest")
        .field<&Route::named>("named");
}

/// Appends a decimal digit to a field, so that the result spells the steps that ran.
auto append(std::string key, int digit) {
    return [key = std::move(key), digit](Value& data) { data[key] = number(data[key]) * 10 + digit; };
}

/// Health goes from version 1 to 2, and gains the digit 2.
void describe_one_step(Patch& patch) {
    describe_health(patch.before, 1);
    describe_health(patch.after, 2).migrate(1, 2, append("current", 2));
}

TEST_P(Migration, RunsOnceByItselfOnASaveThatDeclaredNoVersion) {
    Patch patch{GetParam()};
    patch.before.component<Health>("Health").field<&Health::current>("hp");
    describe_health(patch.after, 2).migrate(1, 2, [](Value& data) { data["current"] = number(data.take("hp")) * 2; });

    const auto report = patch.load_strictly(patch.save(Health{40}));
    const auto again = patch.load_strictly(save(patch.scene()));

    ASSERT_OK(report);
    ASSERT_OK(again);
    EXPECT_THAT(report->migrations, ElementsAre(MigrationRun{"Health", 1, 2, 1}));
    EXPECT_THAT(again->migrations, IsEmpty());
    EXPECT_THAT(patch.hero<Health>(), FieldsAre(80, 100));
}

TEST_P(Migration, TakesTheFewestStepsWhereverTheyWereDeclared) {
    Patch patch{GetParam()};
    describe_health(patch.before, 1);
    patch.after.migrations().component("Health").from(2).to(5).run(append("current", 5));
    describe_health(patch.after, 6)
        .migrate(1, 2, append("current", 2))
        .migrate(1, 3, append("current", 3))
        .migrate(3, 4, append("current", 4))
        .migrate(4, 5, append("current", 0));
    patch.after.migrations().component("Health").from(5).to(6).run(append("current", 6));

    EXPECT_THAT(patch.after.migration_path("Health", 1).value(), ElementsAre(1, 2, 5, 6));
    const auto report = patch.load_strictly(patch.save(Health{1}));

    ASSERT_OK(report);
    EXPECT_EQ(patch.hero<Health>().current, 1256);
    EXPECT_THAT(report->migrations, ElementsAre(MigrationRun{"Health", 1, 2, 1}, MigrationRun{"Health", 2, 5, 1},
                                                MigrationRun{"Health", 5, 6, 1}));
}

TEST(MigrationPath, AnswersBeforeALoad) {
    Schema schema;
    schema.component<Health>("Health", {.version = 4, .formerly = {"Life"}}).migrate(2, 4, append("current", 4));

    EXPECT_THAT(schema.migration_path("Life", 2).value(), ElementsAre(2, 4));
    EXPECT_THAT(schema.migration_path("Health", 4).value(), ElementsAre(4));
    EXPECT_TRUE(schema.can_migrate("Health", 2));
    EXPECT_FALSE(schema.can_migrate("Health", 3));
    EXPECT_THAT(schema.migration_path("Health", 5), fails_with(ErrorCode::version_mismatch, "Health", "5", "4"));
    EXPECT_THAT(schema.migration_path("Mana", 1), fails_with(ErrorCode::unknown_type, "Mana"));
}

TEST_P(Migration, ANewerVersionIsRefusedByName) {
    Patch patch{GetParam()};
    describe_health(patch.before, 3);
    describe_health(patch.after, 2);

    EXPECT_THAT(patch.load(patch.save(Health{})),
                fails_with(ErrorCode::version_mismatch, "Health", "version 3", "newer", "version 2"));
}

TEST_P(Migration, AVersionWithoutAPathIsRefusedByName) {
    Patch patch{GetParam()};
    describe_health(patch.before, 1);
    describe_health(patch.after, 3).migrate(2, 3, append("current", 3));

    EXPECT_THAT(patch.load(patch.save(Health{})),
                fails_with(ErrorCode::version_mismatch, "Health", "version 1", "no migration", "version 3"));
}

TEST_P(Migration, AFailureNamesItsPlaceAndLeavesTheSceneUnchanged) {
    Patch patch{GetParam()};
    describe_health(patch.before, 1);
    describe_health(patch.after, 2).migrate(1, 2, [](const Value& data) {
        return data["current"] == 0 ? reject("the dead stay dead") : Result<void>{};
    });
    Scene old{patch.before};
    old.create("Hero").add<Health>(5);
    old.create("Ghost").add<Health>(0);
    old.create("Wraith").add<Health>(0);
    patch.scene().create("Live").add<Health>(7);
    const Bytes live = saved(patch.scene());

    EXPECT_THAT(patch.load(save(old)),
                fails_with(ErrorCode::rejected, "Ghost", "Health from version 1 to 2", "the dead stay dead"));
    EXPECT_EQ(saved(patch.scene()), live);
    EXPECT_THAT(validate(save(old), patch.after).errors,
                ElementsAre(problem(ErrorCode::rejected, "Ghost"), problem(ErrorCode::rejected, "Wraith")));
}

TEST_P(Migration, ItsResultIsCheckedLikeAnySavedData) {
    Patch patch{GetParam()};
    describe_health(patch.before, 1);
    patch.after.component<Health>("Health", {.version = 2})
        .field<&Health::current>("current", range(0, 100))
        .retired("max")
        .migrate(1, 2, [](Value& data) {
            const int choice = number(data["current"]);
            data["current"] = choice == 0 ? Value{"full"} : Value{101};
            data = choice == 2 ? Value{2} : data;
            return choice != 3;
        });

    EXPECT_THAT(patch.load(patch.save(Health{0})), fails_with(ErrorCode::type_mismatch, "Health.current", "full"));
    EXPECT_THAT(patch.load(patch.save(Health{1})), fails_with(ErrorCode::out_of_range, "Health.current", "101"));
    EXPECT_THAT(patch.load(patch.save(Health{2})), fails_with(ErrorCode::rejected, "Health", "left no object"));
    EXPECT_THAT(patch.load(patch.save(Health{3})), fails_with(ErrorCode::rejected, "Health from version 1 to 2"));
}

TEST_P(Migration, MovingAFieldThatTheSaveLacksLeavesTheDefault) {
    Patch patch{GetParam()};
    patch.before.component<Health>("Health").field<&Health::max>("max");
    patch.before.component<Route>("Route");
    describe_health(patch.after, 2).migrate(1, 2, [](Value& data) { data["current"] = data.take("hp"); });
    describe_metres(patch.after, 1);
    describe_route(patch.after, 2).migrate(1, 2, [](Value& data) { data["first"]["length"] = data.take("length"); });

    ASSERT_OK(patch.load_strictly(patch.save(Health{1, 120}, Route{})));

    EXPECT_THAT(patch.hero<Health>(), FieldsAre(100, 120));
    EXPECT_THAT(patch.load(document(
                    R"({"entities": [{"components": [{"type": "Health", "version": 2, "data": {"max": null}}]}]})")),
                fails_with(ErrorCode::type_mismatch, "Health.max", "null"));
}

TEST_P(Migration, SeesRetiredAndFormerKeysAsTheyWereSaved) {
    Patch patch{GetParam()};
    describe_health(patch.before, 1, "hp");
    patch.after.component<Health>("Life", {.version = 2, .formerly = {"Health"}})
        .field<&Health::current>("current", formerly("hp"))
        .retired("max");
    patch.after.migrations().component("Health").from(1).to(2).run(
        [](Value& data) { data["hp"] = number(data["hp"]) * 100 / number(data["max"]); });

    ASSERT_OK(patch.load_strictly(patch.save(Health{5, 20})));

    EXPECT_THAT(patch.json(), HasSubstr(R"({"type":"Life","version":2,"data":{"current":25}})"));
}

TEST_P(Migration, CarriesWhatItDoesNotKnow) {
    Patch patch{GetParam()};
    describe_health(patch.before, 1);
    patch.after.component<Health>("Health", {.version = 2})
        .field<&Health::current>("current")
        .migrate(1, 2, append("current", 2));

    const auto report = patch.load(patch.save(Health{1, 20}));

    ASSERT_OK(report);
    EXPECT_THAT(report->warnings, ElementsAre(problem(ErrorCode::unknown_field, "Health.max")));
    EXPECT_THAT(patch.json(), HasSubstr(R"("version":2,"data":{"current":12,"max":20})"));
}

TEST_P(Migration, OneFileMayHoldSeveralVersionsAndOnLoadIsToldEach) {
    Patch patch{GetParam()};
    std::map<std::string, std::pair<std::uint32_t, int>> seen;
    describe_health(patch.after, 3)
        .migrate(1, 2, append("current", 2))
        .migrate(2, 3, append("current", 3))
        .on_load([&](Entity entity, Health& health, std::uint32_t version) {
            seen[std::string{entity.name()}] = {version, health.current};
        });

    ASSERT_OK(patch.load_strictly(document(R"({"entities": [
        {"name": "a", "components": [{"type": "Health", "data": {"current": 1}}]},
        {"name": "b", "components": [{"type": "Health", "version": 2, "data": {"current": 1}}]},
        {"name": "c", "components": [{"type": "Health", "version": 3, "data": {"current": 1}}]}]})")));

    EXPECT_THAT(seen, ElementsAre(Pair("a", Pair(1, 123)), Pair("b", Pair(2, 13)), Pair("c", Pair(3, 1))));
}

TEST_P(Migration, SeesNothingOfTheRowBefore) {
    Patch patch{GetParam()};
    describe_health(patch.before, 1);
    describe_health(patch.after, 2).migrate(1, 2, [](Value& data) {
        EXPECT_EQ(to_json(data), R"({"current":)" + to_json(data["current"]) + R"(,"max":100})");
        // Enough to pass the size at which an object gets an index.
        for (const bool adds : {true, false}) {
            for (int i = 0; i < number(data["current"]); ++i) {
                const std::string key = std::to_string(i);
                EXPECT_EQ(adds ? std::exchange(data[key], key) : data.take(key), adds ? Value{} : key);
            }
        }
        data["max"] = number(data.take("current"));
    });
    Scene old{patch.before};
    for (const int count : {3, 2, 40, 14, 15, 0, 3}) {
        old.create().add<Health>(count);
    }

    ASSERT_OK(patch.load_strictly(save(old)));

    for (const auto [entity, health] : old.with<Health>()) {
        EXPECT_THAT(patch.scene().find(entity.id()).get<Health>(), FieldsAre(100, health.current));
    }
}

TEST_P(Migration, RunsForResources) {
    Patch patch{GetParam()};
    patch.before.resource<Metres>("Depth").field<&Metres::length>("length");
    patch.after.resource<Metres>("Depth", {.version = 2})
        .field<&Metres::length>("length")
        .migrate(1, 2, append("length", 2));
    Scene old{patch.before};
    old.registry().ctx().emplace<Metres>(1);

    ASSERT_OK(patch.load_strictly(save(old)));
    ASSERT_OK(patch.load_strictly(save(patch.scene())));

    EXPECT_EQ(patch.scene().registry().ctx().get<Metres>().length, 12);
}

TEST_P(Migration, ReferencesThatItMovesFollowAMerge) {
    using Target = Box<entt::entity>;
    Patch patch{GetParam()};
    patch.before.component<Target>("Box").field<&Target::value>("foe");
    describe_box<std::vector<entt::entity>>(patch.after, {.version = 2}).migrate(1, 2, [](Value& data) {
        data["value"] = Value::Array{data.take("foe"), Id{99}};
    });
    Scene old{patch.before};
    const Entity rat = old.create("Rat");
    old.create("Hero").add<Target>(rat.handle());

    for (const Strategy strategy : {Strategy::replace, Strategy::merge}) {
        const auto report = patch.load(save(old), {.strategy = strategy});

        ASSERT_OK(report);
        EXPECT_THAT(report->entities[1].get<Box<std::vector<entt::entity>>>().value,
                    ElementsAre(report->find(rat.id()).handle(), entt::entity{entt::null}));
        EXPECT_THAT(report->warnings, ElementsAre(problem(ErrorCode::dangling_reference, "Box.value[1]")));
    }
}

TEST_P(Migration, DoesNotRunOnWhatAFilterLeavesOut) {
    Patch patch{GetParam()};
    describe_one_step(patch);
    describe_box<int>(patch.before, {.version = 9});
    describe_box<int>(patch.after);
    Scene old{patch.before};
    old.create("Hero").add<Health>(1);
    old.create("Rat").add<Health>(2);
    old.find("Hero").add<Box<int>>();

    const auto report = patch.load(save(old), {.components = {"Health"}, .entities = [](const SavedEntity& entity) {
                                                   return entity.name == "Hero";
                                               }});

    ASSERT_OK(report);
    EXPECT_THAT(report->migrations, ElementsAre(MigrationRun{"Health", 1, 2, 1}));
    EXPECT_EQ(patch.hero<Health>().current, 12);
}

TEST_P(Migration, RunsInEachRestoreOfAnOldSnapshot) {
    Patch patch{GetParam()};
    describe_one_step(patch);
    Snapshot decoded;
    ASSERT_OK(decode(patch.save(Health{1}), decoded));
    Scene old{patch.before};
    ASSERT_OK(old.restore(decoded));

    for (const Snapshot& snapshot : {decoded, decoded, old.capture().value()}) {
        ASSERT_OK(patch.scene().restore(snapshot, {.strict = true}));
        EXPECT_EQ(std::exchange(patch.hero<Health>().current, 0), 12);
    }
}

TEST(MigrationOfPacked, KeepsTheOrderOfThePool) {
    Patch patch{Encoding{}};
    describe_one_step(patch);
    Scene old{patch.before};
    const std::vector entities{old.create(), old.create(), old.create(), old.create()};
    for (const std::size_t index : {2U, 0U, 3U, 1U}) {
        entities[index].add<Health>();
    }
    entities[0].destroy();

    const auto report = patch.load_strictly(saved(old));

    ASSERT_OK(report);
    EXPECT_TRUE(report->exact);
    EXPECT_TRUE(std::ranges::equal(patch.scene().registry().view<Health>(), old.registry().view<Health>()));
    EXPECT_EQ(patch.scene().create().handle(), old.create().handle());
}

TEST_P(Migration, OfANestedTypeReachesEveryValueOfIt) {
    Patch patch{GetParam()};
    describe_metres(patch.before, 2);
    describe_route(patch.before);
    describe_metres(patch.after, 3).migrate(1, 2, append("length", 2)).migrate(2, 3, append("length", 3));
    describe_route(patch.after);
    const Bytes bytes = patch.save(Route{{1}, {{2}}, {{"a", Metres{3}}, {"b", {}}}});

    for (const Encoding& other : every_encoding) {
        const auto report = patch.load_strictly(converted(bytes, other));

        ASSERT_OK(report);
        EXPECT_THAT(report->migrations, ElementsAre(MigrationRun{"Metres", 2, 3, 3}));
        EXPECT_THAT(
            patch.json(),
            HasSubstr(
                R"({"first":{"length":13},"rest":[{"length":23}],"named":{"__type":"Map","value":[["a",{"length":33}],["b",null]]}})"));
    }
}

TEST_P(Migration, ANewerNestedTypeIsRefusedWithItsPlace) {
    Patch patch{GetParam()};
    describe_metres(patch.before, 2);
    describe_route(patch.before);
    describe_metres(patch.after, 1);
    describe_route(patch.after);

    EXPECT_THAT(patch.load(patch.save(Route{})),
                fails_with(ErrorCode::version_mismatch, "Route.first", "Metres", "version 2", "version 1"));
}

TEST_P(Migration, TheHolderGoesFirstAndSaysWhichVersionItBuilt) {
    Patch patch{GetParam()};
    describe_metres(patch.before, 2);
    describe_route(patch.before);
    describe_metres(patch.after, 3).migrate(1, 2, append("length", 2)).migrate(2, 3, append("length", 3));
    describe_route(patch.after, 2).migrate(1, 2, [](Value& data, const SavedVersions& versions) {
        EXPECT_EQ(versions.of("Metres"), 2U);
        EXPECT_EQ(versions.of("Absent"), 1U);
        data["rest"] = Value::Array{data["first"], at_version(1, {{"length", 5}}), at_version(3, {{"length", 6}})};
    });

    ASSERT_OK(patch.load_strictly(patch.save(Route{{4}})));

    EXPECT_THAT(patch.hero<Route>().rest, ElementsAre(FieldsAre(43), FieldsAre(523), FieldsAre(6)));
}

TEST_P(Migration, ReachesEachLevelOfARecursiveTypeOnceEvenIfTheSceneHurriesItsRoot) {
    for (const bool hurries : {false, true}) {
        Patch patch{GetParam()};
        patch.before.component<Skill>("Skill").field<&Skill::cost>("cost").field<&Skill::next>("next");
        patch.after.component<Skill>("Skill", {.version = 3})
            .field<&Skill::cost>("cost")
            .field<&Skill::next>("next")
            .migrate(1, 2, append("cost", 2))
            .migrate(2, 3, append("cost", 3));
        patch.after.set_scene_version(2);
        patch.after.migrations().scene().from(1).to(2).run(
            [hurries](Document& scene) { return scene.find("Hero").migrate("Skill", hurries ? 3 : 1); });

        ASSERT_OK(patch.load_strictly(patch.save(Skill{4, {{5, {{6}}}}})));

        EXPECT_THAT(patch.json(), HasSubstr(R"({"cost":423,"next":[{"cost":523,"next":[{"cost":623,"next":[]}]}]})"));
    }
}

enum class Mood { calm, angry };

TEST(MigrationDeathTest, MistakesInADescriptionAbort) {
    const auto use = [](void (*describe)(Schema&)) {
        Schema schema;
        describe(schema);
        const Scene scene{schema};
    };
    static const auto step = append("current", 0);

    EXPECT_DEATH(use([](Schema& schema) { describe_health(schema, 2).migrate(2, 1, step); }), "to a later one.*Health");
    EXPECT_DEATH(use([](Schema& schema) { schema.migrations().component("Health").to(2).run(step); }), "1 or more");
    EXPECT_DEATH(use([](Schema& schema) { describe_health(schema, 1).migrate(1, 2, step); }),
                 "past the current version.*Health");
    EXPECT_DEATH(use([](Schema& schema) { describe_health(schema, 2).migrate(1, 2, step).migrate(1, 2, step); }),
                 "declared twice.*Health");
    EXPECT_DEATH(use([](Schema& schema) { schema.migrations().component("Helth").from(1).to(2).run(step); }),
                 "neither described nor retired.*Helth");
    EXPECT_DEATH(use([](Schema& schema) { schema.migrations().scene().from(1).to(2).run([](Document&) {}); }),
                 "past the current version.*the scene");
    EXPECT_DEATH(use([](Schema& schema) {
                     schema.enumeration<Mood>("Mood");
                     schema.migrations().type("Mood").from(1).to(2).run(step);
                 }),
                 "only structs.*Mood");
    EXPECT_DEATH(use([](Schema& schema) { describe_health(schema, 1).retired("max"); }), "used twice.*Health.max");
    EXPECT_DEATH(use([](Schema& schema) { describe_health(schema, 1, "__version"); }), "reserve.*__version");
    EXPECT_DEATH(use([](Schema& schema) {
                     describe_health(schema, 1);
                     schema.retired("Health");
                 }),
                 "used twice.*Health");
    EXPECT_DEATH(use([](Schema& schema) {
                     describe_health(schema, 1);
                     schema.type<Metres>("Metres", formerly("Health"));
                 }),
                 "used twice.*Health");
    EXPECT_DEATH(
        use([](Schema& schema) {
            schema.enumeration<Mood>("Mood").value(Mood::calm, "calm").value(Mood::angry, "angry", formerly("calm"));
        }),
        "used twice.*Mood.calm");
    EXPECT_DEATH(use([](Schema& schema) {
                     const Scene early{schema};
                     schema.migrations().component("Health").from(1).to(2).run(step);
                 }),
                 "fixed");
}

} // namespace

} // namespace keepsake::test::migration_test
