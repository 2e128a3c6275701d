#include "support/support.hpp"

#include <chrono>
#include <functional>
#include <limits>
#include <map>
#include <set>

namespace keepsake::test::check_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using Describe = std::function<void(Schema&)>;

/// A release of a game, and what it saved in each format.
struct Release {
    Release(const Describe& describe, const std::function<void(Scene&)>& fill) {
        describe(schema);
        Scene scene{schema};
        fill(scene);
        for (const Format format : {Format::packed, Format::json, Format::msgpack}) {
            saves.push_back(saved(scene, {.format = format}));
        }
    }

    Schema schema;
    std::vector<Bytes> saves;
};

/// Through the text, as the command line has it.
SchemaFile file_of(const Schema& schema) {
    return SchemaFile::open(SchemaFile::of(schema).value().to_json()).value();
}

/// Whether all the data arrives. A clamp is a change that the game asked for.
bool arrives(ByteView save, const Schema& schema) {
    Scene scene{schema};
    const Result<LoadReport> loaded = scene.load(save);
    return loaded && std::ranges::all_of(loaded->warnings,
                                         [](const Warning& warning) { return warning.code == ErrorCode::clamped; });
}

template <class T>
struct Box {
    T value{};
};

enum class Mood : std::uint8_t { calm, angry };
enum class Temper : std::uint8_t { angry, sleepy, calm };
enum class Flags : std::uint16_t {};

struct Vec2 {
    float x = 0;
    float y = 0;
};
struct Vec3 {
    float x = 0;
    float y = 0;
    float z = 0;
};

/// A release for each type that one field could have. Each saves the extremes of its type.
class FieldTypes {
public:
    struct Entry {
        std::string name;
        std::unique_ptr<Release> release;
        SchemaFile file;
    };

    template <class T, class... Options>
    void add(std::string name, const std::vector<T>& values, const Options&... options) {
        const auto describe = [&](Schema& schema) {
            describe_parts(schema);
            schema.component<Box<T>>("Box").template field<&Box<T>::value>("value", options...);
        };
        auto release = std::make_unique<Release>(describe, [&](Scene& scene) {
            for (const T& value : values) {
                scene.create().add<Box<T>>().value = value;
            }
        });
        const SchemaFile file = file_of(release->schema);
        entries.push_back({std::move(name), std::move(release), file});
    }

    template <class T, class... Options>
    void add_number(std::string name, const Options&... options) {
        using Limit = std::numeric_limits<T>;
        add<T>(std::move(name), {Limit::lowest(), Limit::max(), Limit::epsilon()}, options...);
    }

    std::vector<Entry> entries;

private:
    static void describe_parts(Schema& schema) {
        schema.enumeration<Mood>("Mood").value(Mood::calm, "calm").value(Mood::angry, "angry");
        schema.enumeration<Temper>("Temper")
            .value(Temper::angry, "angry")
            .value(Temper::sleepy, "sleepy")
            .value(Temper::calm, "calm");
        schema.enumeration<Flags>("Flags");
        schema.type<Vec2>("Vec2").field<&Vec2::x>("x").field<&Vec2::y>("y");
        schema.type<Vec3>("Vec3").field<&Vec3::z>("z").field<&Vec3::y>("y").field<&Vec3::x>("x");
    }
};

FieldTypes field_types() {
    using Seconds = std::chrono::duration<int>;
    using Milliseconds = std::chrono::milliseconds;
    using Days = std::chrono::sys_time<std::chrono::duration<int, std::ratio<86400>>>;
    using Time = std::chrono::sys_seconds;
    constexpr int most = std::numeric_limits<int>::max();
    FieldTypes types;
    types.add<bool>("bool", {true});
    types.add_number<std::uint8_t>("uint8");
    types.add_number<int>("int32");
    types.add_number<std::uint64_t>("uint64");
    types.add_number<float>("float");
    types.add_number<double>("double");
    types.add<int>("int32 in [0, 100]", {0, 100}, range(0, 100));
    types.add<int>("int32 in [-1, 300]", {-1, 300}, range(-1, 300));
    types.add_number<int>("int32 clamped", clamp(0, 100));
    types.add_number<std::uint8_t>("uint8 clamped", clamp(0, 10));
    types.add<float>("float in [0, 0.1]", {0, 1e-4F, 0.1F}, range(0, 0.1));
    types.add<double>("double in [0, 0.1]", {0, 1e-4, 0.1}, range(0, 0.1));
    types.add<std::string>("string", {"any text"});
    types.add<Bytes>("bytes", {Bytes{}, Bytes(3, std::byte{255})});
    types.add<Guid>("guid", {Guid::from_text("any")});
    types.add<entt::entity>("entity", {entt::null, entt::entity{0}});
    types.add<Value>("value", {Value{"text"}, Value{1.5}, Value::Array{}});
    types.add<Mood>("Mood", {Mood::calm, Mood::angry});
    types.add<Temper>("Temper", {Temper::sleepy});
    types.add<Flags>("Flags", {Flags{0}, Flags{65535}});
    types.add<Seconds>("int32 seconds", {Seconds::min(), Seconds::max()});
    types.add<Milliseconds>("milliseconds", {Milliseconds{1}, Milliseconds::max()});
    types.add<Days>("days", {Days::min(), Days::max()});
    types.add<Time>("time", {Time{Seconds{1}}});
    types.add<Vec2>("Vec2", {{1.5F, 2}});
    types.add<Vec3>("Vec3", {{1.5F, 2, 3}});
    types.add<std::optional<int>>("optional<int32>", {std::nullopt, -most, most});
    types.add<std::vector<std::uint8_t>>("list<uint8>", {{}, {255, 255, 0}});
    types.add<std::vector<int>>("list<int32>", {{}, {-most, most, most}});
    types.add<std::set<int>>("set<int32>", {{}, {-most, 0, most}});
    types.add<std::array<int, 2>>("array<int32,2>", {{most, most}});
    types.add<std::pair<std::uint8_t, int>>("tuple<uint8,int32>", {{255, -most}, {1, 1}});
    types.add<std::map<std::string, double>>("map<string,double>", {{{"any", 1e300}}});
    types.add<std::variant<int, std::string>>("variant<int32,string>", {most, "text"});
    types.add<std::variant<std::string, Vec2, std::int64_t>>("variant<string,Vec2,int64>", {Vec2{}, "text"});
    return types;
}

TEST(SchemaCheck, AgreesWithRealLoadsOnEveryChangeOfAFieldsType) {
    const FieldTypes types = field_types();
    for (const FieldTypes::Entry& before : types.entries) {
        for (const FieldTypes::Entry& after : types.entries) {
            const ValidationReport report = check_schema(before.file, after.file);
            SCOPED_TRACE(before.name + " to " + after.name + testing::PrintToString(report.errors));
            const bool warns_of_longest_times = testing::Matches(
                testing::Contains(problem(ErrorCode::breaking_change, "longest times")))(report.warnings);
            for (const Bytes& save : before.release->saves) {
                const bool loads = arrives(save, after.release->schema);
                EXPECT_EQ(report.ok() && !warns_of_longest_times, loads);
                EXPECT_EQ(validate(save, after.file).ok(), validate(save, after.release->schema).ok());
            }
            EXPECT_TRUE(&before != &after || (report.ok() && report.warnings.empty()));
        }
    }
}

struct Player {
    int health = 0;
    int armour = 0;
    Vec2 home;
    Mood mood = Mood::calm;
    std::map<Mood, int> memories;
    std::variant<int, Vec3> goal;
};
struct Enemy {};
struct Ally {};
struct Weather {
    int rain = 0;
};

/// Makes each description of the game from one, by the parts that differ.
struct Game {
    using Fields = std::function<void(TypeBuilder<Player>&)>;

    TypeOptions player = {};
    Fields stats = [](auto& type) {
        type.template field<&Player::health>("health").template field<&Player::armour>("armour");
    };
    Fields goal = [](auto& type) { type.template field<&Player::goal>("goal"); };
    Describe vec2 = [](Schema& schema) { schema.type<Vec2>("Vec2").field<&Vec2::x>("x").field<&Vec2::y>("y"); };
    Describe vec3 = [](Schema& schema) { schema.type<Vec3>("Vec3").field<&Vec3::z>("z"); };
    Describe mood = [](Schema& schema) {
        schema.enumeration<Mood>("Mood").value(Mood::calm, "calm").value(Mood::angry, "angry");
    };
    Describe tags = [](Schema& schema) {
        schema.component<Enemy>("Enemy");
        schema.component<Ally>("Ally");
    };
    Describe weather = [](Schema& schema) { schema.resource<Weather>("Weather").field<&Weather::rain>("rain"); };
    Describe more = [](Schema&) {};

    void operator()(Schema& schema) const {
        TypeBuilder<Player> type = schema.component<Player>("Player", player);
        type.field<&Player::home>("home").field<&Player::mood>("mood").field<&Player::memories>("memories");
        stats(type);
        goal(type);
        for (const Describe& describe : {vec2, vec3, mood, tags, weather, more}) {
            describe(schema);
        }
    }
};

void populate(Scene& scene) {
    const Entity hero = scene.create("Hero");
    hero.add<Player>() = {80, 5, {1, 2}, Mood::angry, {{Mood::calm, 1}, {Mood::angry, 2}}, Vec3{}};
    hero.add<Enemy>();
    hero.add<Ally>();
    scene.registry().ctx().emplace<Weather>();
}

/// Checks the change from the last release to `next`, and that loads of what the first one saved bear the verdict out.
ValidationReport verdict(const std::vector<Game>& releases, const Game& next) {
    const Release first{releases.front(), populate};
    Schema last;
    releases.back()(last);
    Schema schema;
    next(schema);
    ValidationReport report = check_schema(file_of(last), file_of(schema));
    for (const Bytes& save : first.saves) {
        EXPECT_TRUE(arrives(save, last));
        EXPECT_EQ(arrives(save, schema), report.ok()) << testing::PrintToString(report.errors);
    }
    return report;
}

ValidationReport verdict(const Game& next) {
    return verdict({Game{}}, next);
}

template <class... Facts>
auto breaks(const Facts&... facts) {
    return testing::Field(&ValidationReport::errors, ElementsAre(problem(ErrorCode::breaking_change, facts...)));
}

template <class... Facts>
auto only_warns(const Facts&... facts) {
    return testing::FieldsAre(IsEmpty(), ElementsAre(problem(ErrorCode::breaking_change, facts...)));
}

auto passes() {
    return testing::FieldsAre(IsEmpty(), IsEmpty());
}

template <class... Options>
Game::Fields health_as(const char* key, const Options&... options) {
    return [=](TypeBuilder<Player>& type) {
        type.field<&Player::armour>("armour").field<&Player::health>(key, options...);
    };
}

Describe steps(const char* type, const std::vector<std::pair<std::uint32_t, std::uint32_t>>& versions) {
    return [=](Schema& schema) {
        for (const auto& [from, to] : versions) {
            schema.migrations().type(type).from(from).to(to).run([](Value&) {});
        }
    };
}

Describe scene_at(std::uint32_t version, const std::vector<std::uint32_t>& migrated_from = {}) {
    return [=](Schema& schema) {
        schema.set_scene_version(version);
        for (const std::uint32_t from : migrated_from) {
            schema.migrations().scene().from(from).to(from + 1).run(
                [](Document& scene) { scene.find("Hero").remove("Ally"); });
        }
    };
}

void only_enemy(Schema& schema) {
    schema.component<Enemy>("Enemy");
}

TEST(SchemaCheck, AFieldMayOnlyGoWithARenameARetirementOrAMigration) {
    const auto drop = [](Schema& schema) {
        schema.migrations().component("Player").from(1).to(2).run([](Value& data) { data.erase("health"); });
    };
    EXPECT_THAT(verdict({.stats = health_as("hp")}),
                breaks("Player.health: the field is gone", R"(ks::formerly("health"))", R"(.retired("health"))"));
    EXPECT_THAT(verdict({.stats = health_as("hp", formerly("health"))}), passes());
    EXPECT_THAT(verdict({.stats = health_as("health", unsaved)}), passes());
    EXPECT_THAT(verdict({.stats = [](auto& type) { type.retired("health").retired("armour"); }}), passes());
    EXPECT_THAT(verdict({.player = {.version = 2}, .stats = health_as("hp"), .more = drop}), passes());
}

TEST(SchemaCheck, TwoFieldsOrComponentsCannotBecomeOne) {
    EXPECT_THAT(
        verdict(
            {.stats = [](TypeBuilder<Player>& type) { type.field<&Player::health>("health", formerly("armour")); }}),
        breaks("Player.armour", "both became \"health\""));
    EXPECT_THAT(verdict({.tags = [](Schema& schema) { schema.component<Enemy>("Enemy", formerly("Ally")); }}),
                breaks("both became Enemy", "scene migration"));
}

TEST(SchemaCheck, ATighterRangeBreaksAndAClampWarns) {
    EXPECT_THAT(verdict({.stats = health_as("health", range(0, 50))}),
                breaks("Player.health: the range tightened from any int32 to [0, 50]", "ks::clamp",
                       "raise the version of Player to 2 and add .migrate(1, 2, ...)"));
    EXPECT_THAT(verdict({.stats = health_as("health", clamp(0, 50))}), only_warns("Player.health", "clamped"));
}

TEST(SchemaCheck, AComponentOrResourceMayOnlyGoWithARenameARetirementOrASceneMigration) {
    EXPECT_THAT(verdict({.tags = only_enemy}), breaks("Ally: the component is gone", R"(schema.retired("Ally"))"));
    EXPECT_THAT(verdict({.weather = [](Schema&) {}}), breaks("Weather: the resource is gone"));
    EXPECT_THAT(verdict({.tags = only_enemy, .more = [](Schema& schema) { schema.type<Ally>("Ally"); }}),
                breaks("Ally: it is no longer a component"));
    EXPECT_THAT(verdict({.tags = only_enemy, .more = [](Schema& schema) { schema.retired("Ally"); }}), passes());
    EXPECT_THAT(verdict({.tags = only_enemy,
                         .more = [](Schema& schema) { schema.component<Ally>("Friend", formerly("Ally")); }}),
                passes());
    EXPECT_THAT(verdict({.tags = only_enemy, .more = scene_at(2)}), breaks("Ally"));
    EXPECT_THAT(verdict({.tags = only_enemy, .more = scene_at(2, {1})}),
                only_warns("Ally", "the scene migration must see to that"));
}

TEST(SchemaCheck, AnEnumValueMayOnlyGoWithARenameOrARetirement) {
    const auto moods = [](const std::function<void(EnumBuilder<Mood>)>& values) {
        return Game{.mood = [=](Schema& schema) { values(schema.enumeration<Mood>("Mood")); }};
    };
    EXPECT_THAT(verdict(moods([](auto mood) { mood.value(Mood::calm, "calm"); })),
                breaks("Mood.angry: the enum value is gone", R"(.retired("angry"))"));
    EXPECT_THAT(verdict(moods([](auto mood) { mood.value(Mood::calm, "calm").retired("angry"); })), passes());
    EXPECT_THAT(verdict(moods(
                    [](auto mood) { mood.value(Mood::angry, "calm").value(Mood::calm, "cross", formerly("angry")); })),
                passes());
    EXPECT_THAT(verdict(moods([](auto mood) { mood.value(Mood::calm, "calm", formerly("angry")); })),
                breaks("Player.memories[key]", "two keys may become one"));
}

TEST(SchemaCheck, AnAlternativeMayOnlyGoWithARenameOrARetirement) {
    const Game::Fields only_numbers = [](TypeBuilder<Player>& type) {
        type.field<&Player::goal>(
            "goal", stored_as<std::variant<int>>([](const auto&) { return 0; }, [](auto&&) { return 0; }));
    };
    EXPECT_THAT(verdict({.goal = only_numbers}), breaks("Player.goal", R"(the alternative "Vec3" is gone)"));
    EXPECT_THAT(verdict({.goal = only_numbers, .vec3 = [](Schema& schema) { schema.retired("Vec3"); }}), passes());
    EXPECT_THAT(verdict({.vec3 = [](Schema& schema) { schema.type<Vec3>("Place").field<&Vec3::z>("z"); }}),
                breaks(R"(ks::formerly("Vec3"))"));
    EXPECT_THAT(
        verdict({.vec3 = [](Schema& schema) { schema.type<Vec3>("Place", formerly("Vec3")).field<&Vec3::z>("z"); }}),
        passes());
}

TEST(SchemaCheck, ANestedChangeTakesItsOwnMigrationOrItsHolders) {
    const auto without_y = [](std::uint32_t version) {
        return [=](Schema& schema) { schema.type<Vec2>("Vec2", {.version = version}).field<&Vec2::x>("x"); };
    };
    const auto own = [](Schema& schema) {
        schema.migrations().type("Vec2").from(1).to(2).run([](Value& data) { data.erase("y"); });
    };
    const auto holders = [](Schema& schema) {
        schema.migrations().type("Player").from(1).to(2).run([](Value& data) { data["home"].erase("y"); });
    };
    EXPECT_THAT(verdict({.vec2 = without_y(1)}), breaks("Vec2.y"));
    EXPECT_THAT(verdict({.vec2 = without_y(2)}), breaks("Vec2: the version rose from 1 to 2"));
    EXPECT_THAT(verdict({.vec2 = without_y(2), .more = own}), passes());
    EXPECT_THAT(verdict({.player = {.version = 2}, .vec2 = without_y(1), .more = holders}),
                only_warns("Vec2.y", "plain data"));
}

TEST(SchemaCheck, AVersionMayOnlyRiseAndOnlyAlongAPath) {
    EXPECT_THAT(verdict({.player = {.version = 3}, .more = steps("Player", {{2, 3}})}),
                breaks("Player: the version rose from 1 to 3", ".migrate(1, 2, ...)"));
    EXPECT_THAT(verdict({.player = {.version = 3}, .more = steps("Player", {{1, 2}, {2, 3}})}), passes());
    EXPECT_THAT(verdict({{.player = {.version = 2}}}, {}), breaks("Player: the version fell from 2 to 1"));
    EXPECT_THAT(verdict({{.more = scene_at(2)}}, {}), breaks("the scene: the version fell from 2 to 1"));
    EXPECT_THAT(verdict({.more = scene_at(9)}), passes());
    EXPECT_THAT(verdict({.more = scene_at(3, {2})}),
                breaks("the scene: no migration leads from version 1", "from(1).to(2)"));
}

TEST(SchemaCheck, WhatTheOldSchemaCouldStillLoadCountsToo) {
    const auto retire_ally = [](Schema& schema) { schema.retired("Ally"); };
    EXPECT_THAT(verdict({{}, {.stats = health_as("hp", formerly("health"))}}, {.stats = health_as("hp")}),
                breaks(R"(Player.hp: its former name "health" is no longer known)"));
    EXPECT_THAT(verdict({{}, {.tags = only_enemy, .more = retire_ally}}, {.tags = only_enemy}),
                breaks("Ally: the type is no longer retired"));
    EXPECT_THAT(verdict({{}, {.tags = only_enemy, .more = retire_ally}}, {}), only_warns("Ally", "in use again"));
    EXPECT_THAT(verdict({{}, {.player = {.version = 2}, .more = steps("Player", {{1, 2}})}},
                        {.player = {.version = 3}, .more = steps("Player", {{2, 3}})}),
                breaks("Player: saves of version 1 no longer load"));
    // The first scene migration ends the time in which any older scene version loaded.
    EXPECT_THAT(verdict({{}, {.more = scene_at(3)}}, {.more = scene_at(4, {3})}), breaks("from version 1 through 2"));
}

const Guid lighting = Guid::from_text("lighting");

struct Bake {
    int probes = 0;
};

void serialize(Archive& archive, Bake& bake) {
    archive << bake.probes;
    if (bake.probes != 0) {
        archive.use_version(lighting);
    }
}

TEST(SchemaCheck, AnArchiveSubsystemMayNeitherVanishNorFall) {
    const auto with_lighting = [](const Guid& guid, std::int32_t version) {
        return [=](Schema& schema) {
            schema.archive_versions().add(guid, "Lighting", version);
            schema.component<Box<Bake>>("Bake").field<&Box<Bake>::value>("value", archived);
        };
    };
    const Release old{with_lighting(lighting, 2),
                      [](Scene& scene) { scene.create().add<Box<Bake>>().value.probes = 1; }};
    const auto check = [&](const Describe& describe) {
        Schema schema;
        describe(schema);
        ValidationReport report = check_schema(file_of(old.schema), file_of(schema));
        for (const Bytes& save : old.saves) {
            EXPECT_EQ(arrives(save, schema), report.ok());
            EXPECT_EQ(validate(save, file_of(schema)).ok(), report.ok());
        }
        return report;
    };
    EXPECT_THAT(check(with_lighting(lighting, 3)), passes());
    EXPECT_THAT(check(with_lighting(lighting, 1)), breaks("\"Lighting\": the version fell from 2 to 1"));
    EXPECT_THAT(check(with_lighting(Guid::from_text("other"), 2)), breaks(lighting.to_string(), "is gone"));
    EXPECT_THAT(check([](Schema& schema) { schema.retired("Bake"); }), only_warns("Lighting", "is gone"));
}

TEST(SchemaCheck, ASceneMigrationDoesNotCoverPlainData) {
    Schema before;
    before.type<Weather>("Settings").field<&Weather::rain>("rain");
    before.dictionary("Profile");
    Schema after;
    after.type<Weather>("Settings").field<&Weather::rain>("rain", range(0, 1));
    scene_at(2, {1})(after);
    Weather settings{5};
    Bytes save;
    ASSERT_OK(save_data(before, settings, save));

    EXPECT_THAT(check_schema(file_of(before), file_of(after)).errors,
                ElementsAre(problem(ErrorCode::breaking_change, "Profile: the type is gone"),
                            problem(ErrorCode::breaking_change, "Settings.rain")));
    EXPECT_THAT(load_data(after, settings, save), fails_with(ErrorCode::out_of_range));
}

} // namespace

} // namespace keepsake::test::check_test
