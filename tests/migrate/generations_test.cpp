#include "migrate/patch.hpp"
#include "migrate/probes.hpp"

#include <map>
#include <vector>

namespace keepsake::test::generations_test {
namespace {

// One game in three generations. tests/data/generations holds what `play` saved in the first two.

using testing::ElementsAre;
using testing::FieldsAre;
using testing::Pair;

struct Target {
    entt::entity entity = entt::null;
};

namespace first {

enum class Class : std::uint8_t { fighter, mage };

struct Spot {
    std::int16_t x = 0;
    std::int16_t y = 0;
};

struct Unit {
    std::string name;
    Class role = Class::fighter;
    std::uint8_t hp = 0;
    Spot at;
    std::vector<std::string> items;
    bool blinking = false;
};

struct Debug {};

Schema describe() {
    Schema schema;
    schema.enumeration<Class>("Class").value(Class::fighter, "fighter").value(Class::mage, "mage");
    schema.type<Spot>("Spot").field<&Spot::x>("x").field<&Spot::y>("y");
    schema.component<Unit>("Unit")
        .field<&Unit::name>("name")
        .field<&Unit::role>("class")
        .field<&Unit::hp>("hp")
        .field<&Unit::at>("at")
        .field<&Unit::items>("items")
        .field<&Unit::blinking>("blinking");
    schema.component<Target>("Target").field<&Target::entity>("entity");
    schema.component<Debug>("Debug");
    schema.component<Box<OldBake>>("Light").field<&Box<OldBake>::value>("bake", archived);
    schema.archive_versions().add(lighting, "Lighting", four_coefficients);
    return schema;
}

void play(Scene& scene) {
    const Entity hero = scene.create("Hero");
    const Entity witch = scene.create("Witch");
    hero.add<Unit>(Unit{"Ada", Class::fighter, 200, {3, -4}, {"rope", "gem", "rope"}, true});
    witch.add<Unit>(Unit{"Zoë", Class::mage, 31, {-32768, 0}, {}, false});
    hero.add<Target>(witch.handle());
    witch.add<Debug>();
    scene.create("Sun").add<Box<OldBake>>(old_bake);
    scene.data()["gold"] = 120;
}

} // namespace first

// Health leaves Unit, items are counted, positions go from tiles to pixels, and mages become wizards.
namespace second {

enum class Class : std::uint8_t { thief, fighter, wizard, bard };

struct Spot {
    std::int32_t x = 0;
    std::int32_t y = 0;
};

struct Unit {
    std::string name;
    Class role = Class::fighter;
    Spot at;
    std::map<std::string, int> items;
};

struct Health {
    int current = 0;
    int max = 0;
};

void count_items(Value& unit) {
    Value counts = Value::Object{};
    for (const Value& item : *unit["items"].get_if<Value::Array>()) {
        Value& count = counts[item.as<std::string>().value()];
        count = count.as<int>().value_or(0) + 1;
    }
    unit["items"] = counts;
}

void tiles_to_pixels(Value& spot) {
    spot["x"] = number(spot["x"]) * 16;
    spot["y"] = number(spot["y"]) * 16;
}

void split_off_health(Document& scene) {
    for (const DocumentEntity entity : scene.with("Unit")) {
        entity.add("Health", 1, Value::Object{{"current", entity.get("Unit").take("hp")}, {"max", 250}});
    }
}

/// What both later generations have.
void describe_history(Schema& schema) {
    schema.migrations().component("Unit").from(1).to(2).run(count_items);
    schema.migrations().type("Spot").from(1).to(2).run(tiles_to_pixels);
    schema.migrations().scene().from(1).to(2).run(split_off_health);
    schema.retired("Debug");
}

Schema describe() {
    Schema schema;
    schema.set_scene_version(2);
    describe_history(schema);
    schema.enumeration<Class>("Class")
        .value(Class::thief, "thief")
        .value(Class::fighter, "fighter")
        .value(Class::wizard, "wizard", formerly("mage"))
        .value(Class::bard, "bard");
    schema.type<Spot>("Spot", {.version = 2}).field<&Spot::x>("x").field<&Spot::y>("y");
    schema.component<Unit>("Unit", {.version = 2})
        .field<&Unit::at>("at")
        .field<&Unit::name>("name")
        .field<&Unit::role>("class")
        .field<&Unit::items>("items")
        .retired("blinking");
    schema.component<Health>("Health").field<&Health::current>("current").field<&Health::max>("max");
    schema.component<Target>("Target").field<&Target::entity>("entity");
    schema.component<Box<OldBake>>("Light").field<&Box<OldBake>::value>("bake", archived);
    schema.archive_versions().add(lighting, "Lighting", four_coefficients);
    return schema;
}

/// Goes on from a save of the first generation.
void play(Scene& scene) {
    const Entity bard = scene.create("Bard");
    bard.add<Unit>(Unit{"Finn", Class::bard, {5, 7}, {{"lute", 1}}});
    bard.add<Health>(10, 40);
    bard.set_parent(scene.find("Hero"));
}

} // namespace second

// Types and fields are renamed, health counts damage, gold becomes a resource, bards go, and probes grow.
namespace third {

enum class Class : std::uint8_t { wizard, fighter, thief };

struct Position {
    float x = 0;
    float y = 0;
    float z = 1;
};

struct Character {
    std::string name;
    Class role = Class::thief;
    Position position;
    std::map<std::string, int> items;
    int level = 1;
};

struct Health {
    std::int64_t damage = 0;
    std::uint8_t max = 0;
};

struct Purse {
    int coins = 0;
};

Schema describe() {
    Schema schema;
    schema.set_scene_version(3);
    second::describe_history(schema);
    schema.migrations().scene().from(2).to(3).run([](Document& scene) {
        scene.add_resource("Purse", 1, Value::Object{{"coins", scene.data().take("gold")}});
        scene.create("Shop").add("Aim", 1)["entity"] = scene.find("Hero").id();
    });
    schema.enumeration<Class>("Class")
        .value(Class::wizard, "wizard", formerly("mage"))
        .value(Class::fighter, "fighter")
        .value(Class::thief, "thief")
        .retired("bard");
    schema.type<Position>("Position", {.version = 2, .formerly = {"Spot"}})
        .field<&Position::x>("x")
        .field<&Position::y>("y")
        .field<&Position::z>("z");
    schema.component<Character>("Character", {.version = 2, .formerly = {"Unit"}})
        .field<&Character::name>("name")
        .field<&Character::role>("class")
        .field<&Character::position>("position", formerly("at"))
        .field<&Character::items>("items")
        .field<&Character::level>("level")
        .retired("blinking");
    schema.component<Health>("Health", {.version = 2})
        .field<&Health::damage>("damage")
        .field<&Health::max>("max")
        .migrate(1, 2,
                 [](Value& health) { health["damage"] = number(health["max"]) - number(health.take("current")); });
    schema.component<Target>("Aim", formerly("Target")).field<&Target::entity>("entity");
    schema.resource<Purse>("Purse").field<&Purse::coins>("coins");
    schema.component<Box<NewBake>>("Light").field<&Box<NewBake>::value>("bake", archived);
    schema.archive_versions().add(lighting, "Lighting", nine_coefficients);
    return schema;
}

void expect_world(Scene& scene, bool has_bard) {
    const Entity hero = scene.find("Hero");
    const Entity witch = scene.find("Witch");
    ASSERT_EQ(scene.entity_count(), has_bard ? 5U : 4U);
    EXPECT_THAT(hero.get<Character>(), FieldsAre("Ada", Class::fighter, FieldsAre(48, -64, 1),
                                                 ElementsAre(Pair("gem", 1), Pair("rope", 2)), 1));
    EXPECT_THAT(witch.get<Character>(), FieldsAre("Zoë", Class::wizard, FieldsAre(-524'288, 0, 1), ElementsAre(), 1));
    EXPECT_THAT(hero.get<Health>(), FieldsAre(50, 250));
    EXPECT_THAT(witch.get<Health>(), FieldsAre(219, 250));
    EXPECT_EQ(hero.get<Target>().entity, witch.handle());
    EXPECT_EQ(scene.find("Shop").get<Target>().entity, hero.handle());
    EXPECT_EQ(scene.find("Sun").get<Box<NewBake>>().value, widened_bake);
    EXPECT_EQ(scene.registry().ctx().get<Purse>().coins, 120);
    EXPECT_TRUE(scene.data().empty());
    if (has_bard) {
        const Entity bard = scene.find("Bard");
        EXPECT_THAT(bard.get<Character>(),
                    FieldsAre("Finn", Class::thief, FieldsAre(5, 7, 1), ElementsAre(Pair("lute", 1)), 1));
        EXPECT_THAT(bard.get<Health>(), FieldsAre(30, 40));
        EXPECT_EQ(bard.parent(), hero);
    }
}

} // namespace third

TEST(Generations, CommittedSavesOfTheFirstTwoLoadInTheThird) {
    const Schema schema = third::describe();
    for (const std::string generation : {"first", "second"}) {
        for (const char* extension : {".json", ".msgpack", ".keep", ".zstd.keep"}) {
            const std::string name = generation + extension;
            SCOPED_TRACE(name);
            Scene scene{schema};

            ASSERT_OK(scene.load_file(KEEPSAKE_TEST_DATA "/generations/" + name, {.strict = true}));

            third::expect_world(scene, generation == "second");
        }
    }
}

KEEPSAKE_EVERY_FORMAT(OnePlayer);

TEST_P(OnePlayer, TakesASaveThroughEveryGeneration) {
    const std::array schemas{first::describe(), second::describe(), third::describe()};
    Scene oldest{schemas[0]};
    Scene middle{schemas[1]};
    Scene newest{schemas[2]};

    first::play(oldest);
    ASSERT_OK(middle.load(save(oldest), {.strict = true}));
    second::play(middle);
    ASSERT_OK(newest.load(save(middle), {.strict = true}));
    const auto again = newest.load(save(newest), {.strict = true});

    ASSERT_OK(again);
    EXPECT_THAT(again->migrations, testing::IsEmpty());
    third::expect_world(newest, true);
    EXPECT_THAT(middle.load(save(newest)), fails_with(ErrorCode::version_mismatch, "newer"));
}

} // namespace

} // namespace keepsake::test::generations_test
