#include "support/support.hpp"

#include <keepsake/reflect.hpp>

#include <any>
#include <functional>

namespace keepsake::test::reflect_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Point {
    float x = 0;
    float y = 0;
};
struct Mark {};
struct Heavy {
    explicit Heavy(int tons) : weight{tons} {}
    int weight;
};

struct Mixed {
    int health = 100;
    char name[300] = {};
    Point corners[2];
    std::optional<Point> home;
    int* cache = nullptr;
    std::function<void()> on_death;
    std::any extra;
};
struct Place : Point {};
struct Marked : Mark {
    int first = 0;
    int second = 0;
};
struct Loaded {
    int count = 0;
    Heavy load;
};

// Of these, no member can be named.
struct Both : Point {
    float z = 0;
};
struct Packed {
    unsigned low : 3;
    unsigned high : 5;
};
struct Either {
    int kind;
    union {
        int whole;
        float real;
    };
};
struct Listed {
    Heavy load;
    int counts[3];
};

template <class T>
constexpr std::size_t members_of = detail::Reflection<T>::has_members ? detail::member_count<T> : 99;

static_assert(members_of<Mixed> == 7 && members_of<Place> == 2 && members_of<Marked> == 2 && members_of<Loaded> == 2 &&
              members_of<Mark> == 0);
static_assert(members_of<Both> == 99 && members_of<Packed> == 99 && members_of<Either> == 99 &&
              members_of<Listed> == 99 && members_of<Heavy> == 99 && members_of<std::array<int, 2>> == 99);

template <class T>
std::string json_of(const Schema& schema, T component) {
    Scene scene{schema};
    const Entity entity = scene.create();
    entity.add<T>(std::move(component));
    return to_json(entity.read(entity.components().front()).value());
}

std::vector<std::string> keys_of(const Schema& schema, std::string_view type) {
    std::vector<std::string> keys;
    const SchemaFile file = SchemaFile::of(schema).value();
    for (const auto& [key, field] : *file.content()["types"][type]["fields"].get_if<Value::Object>()) {
        keys.push_back(key);
    }
    return keys;
}

TEST(AllFields, MixWithThoseThatAreListedBeforeOrAfter) {
    Schema schema;
    schema.type<Point>("Point").all_fields();
    schema.component<Mixed>("Mixed")
        .field<&Mixed::cache>("cache", unsaved)
        .field<&Mixed::home>("base")
        .all_fields()
        .field<&Mixed::health>("health", range(0, 100))
        .field<&Mixed::on_death>("on_death", unsaved)
        .field<&Mixed::extra>("extra", unsaved);
    EXPECT_THAT(keys_of(schema, "Mixed"), ElementsAre("health", "name", "corners", "base"));
    Scene scene{schema};
    Mixed& mixed = scene.create("Hero").add<Mixed>();
    mixed.name[299] = 'x';
    mixed.corners[1].y = 4;
    ASSERT_OK(scene.load(saved_json(scene), {.strict = true}));
    EXPECT_EQ(scene.find("Hero").get<Mixed>().name[299], 'x');
    EXPECT_EQ(scene.find("Hero").get<Mixed>().corners[1].y, 4);
    EXPECT_THAT(scene.find("Hero").write("Mixed", Value::Object{{"health", 101}}),
                fails_with(ErrorCode::out_of_range, "Mixed.health"));
}

TEST(AllFields, SeeThroughBasesAndMembersWithoutADefault) {
    Schema schema;
    schema.component<Place>("Place").all_fields();
    schema.component<Marked>("Marked").all_fields();
    schema.component<Mark>("Mark").all_fields();
    schema.component<Loaded>("Loaded", made_by([] { return Loaded{0, Heavy{1}}; })).all_fields();
    schema.convert<Heavy, int>(&Heavy::weight, [](int tons) { return Heavy{tons}; });
    EXPECT_EQ(json_of(schema, Place{{1, 2}}), R"({"x":1,"y":2})");
    EXPECT_EQ(json_of(schema, Marked{{}, 3, 4}), R"({"first":3,"second":4})");
    EXPECT_EQ(json_of(schema, Loaded{5, Heavy{6}}), R"({"count":5,"load":6})");
}

TEST(AllFields, NameEachMemberThatCannotBeSaved) {
    Schema schema;
    schema.component<Mixed>("Mixed").all_fields();
    const auto mistake = [](const auto&... facts) { return problem(ErrorCode::invalid_argument, facts...); };
    EXPECT_THAT(schema.mistakes(), ElementsAre(mistake("Mixed.corners", "Point", "not described"),
                                               mistake("Mixed.home", "Point"), mistake("Mixed.cache", "raw pointer"),
                                               mistake("Mixed.on_death", "function"), mistake("Mixed.extra", "any")));
}

enum class Step : std::int16_t { back = -100, stay = 0, leap = 200, flight = 900 };
enum Loose { first, second }; // NOLINT(performance-enum-size, cppcoreguidelines-use-enum-class): as C has them
enum class Letter : char { a = 'a' };

TEST(AllValues, MixWithThoseThatAreListed) {
    Schema schema;
    schema.enumeration<Step>("Steps").all_values().value(Step::stay, "rest");
    schema.enumeration<Loose>("Looseness").all_values();
    schema.enumeration<Letter>("Letters").all_values();
    schema.component<std::tuple<std::vector<Step>, Loose, Letter>>("All");
    EXPECT_EQ(
        json_of(schema, std::tuple{std::vector{Step::back, Step::stay, Step::leap, Step::flight}, second, Letter::a}),
        R"({"value":[["back","rest","leap",900],"second","a"]})");
}

TEST(AllValues, TakeAWiderRange) {
    Schema schema;
    schema.enumeration<Step>("Steps").all_values<890, 910>();
    schema.component<Step>("Step");
    EXPECT_EQ(json_of(schema, Step::flight), R"({"value":"flight"})");
}

enum class Layer : std::int8_t { none = 0, ground = 1, water = 2, lava = 4, wet = 3, top = -128 };
enum class MovedLayer : std::uint32_t { sea = 1, top = 2, ground = 1U << 31 };

Schema layers() {
    Schema schema;
    schema.enumeration<Layer>("Layers").all_values().flags();
    schema.component<Layer>("Layer");
    return schema;
}

TEST(Flags, AreSavedByTheirNames) {
    const Schema schema = layers();
    EXPECT_EQ(json_of(schema, Layer{5}), R"({"value":"ground|lava"})");
    EXPECT_EQ(json_of(schema, Layer{3}), R"({"value":"wet"})");
    EXPECT_EQ(json_of(schema, Layer{-111}), R"({"value":"ground|top|16"})");
    EXPECT_EQ(json_of(schema, Layer{16}), R"({"value":16})");
}

TEST(Flags, AreReadAsPeopleTypeThem) {
    const Schema schema = layers();
    Scene scene{schema};
    const Entity hero = scene.create("Hero");
    const auto write = [&](Value flags) { return hero.write("Layer", Value::Object{{"value", std::move(flags)}}); };
    for (const Value& typed :
         {Value{"lava | ground"}, Value{Value::Array{"ground", "lava"}}, Value{5}, Value{"ground|4"}}) {
        hero.add<Layer>();
        ASSERT_OK(write(typed));
        EXPECT_EQ(hero.get<Layer>(), Layer{5});
    }
    EXPECT_THAT(write("lava|grond"), fails_with(ErrorCode::type_mismatch, "Layer.value", "grond", "\"ground\""));
    EXPECT_THAT(write("ground|256"), fails_with(ErrorCode::out_of_range, "256"));
}

KEEPSAKE_EVERY_FORMAT(FlagsInFiles);

TEST_P(FlagsInFiles, SurviveBeingMovedRenamedAndRetired) {
    const Schema before = layers();
    Scene from{before};
    from.create("Hero").add<Layer>(Layer{-121});
    Schema after;
    after.enumeration<MovedLayer>("Layers")
        .value(MovedLayer::sea, "sea", formerly("water"))
        .retired("lava")
        .all_values()
        .flags();
    after.component<MovedLayer>("Layer");
    Scene to{after};
    ASSERT_OK(to.load(save(from), {.strict = true}));
    EXPECT_EQ(to.find("Hero").get<MovedLayer>(), MovedLayer{0x8000'0003});
}

TEST(Flags, CannotBeGivenUp) {
    Schema after;
    after.enumeration<Layer>("Layers").all_values();
    after.component<Layer>("Layer");
    EXPECT_THAT(check_schema(SchemaFile::of(layers()).value(), SchemaFile::of(after).value()).errors,
                ElementsAre(problem(ErrorCode::breaking_change, "no longer flags")));
}

struct Health {
    int current = 100;
    bool is_hit = false;
    float flash = 0;
};
struct Sprite {
    int texture = 0;
};
struct Camera {
    float zoom = 1;
};

TEST(Audit, NamesAllThatNoSaveWouldHold) {
    Schema schema;
    schema.component<Health>("Health").field<&Health::current>("current").field<&Health::flash>("flash", unsaved);
    schema.component<Both>("Both").field<&Both::x>("x").field<&Both::y>("y");
    schema.type<Point>("Point").all_fields();
    Scene scene{schema};
    const Entity hero = scene.create("Hero");
    hero.add<Sprite>();
    hero.add<Point>();
    scene.registry().storage<Health>(9).emplace(hero.handle());
    scene.registry().ctx().emplace<Point>();
    const auto lost = [](const auto&... facts) { return problem(ErrorCode::not_saved, facts...); };
    EXPECT_THAT(scene.audit(), testing::UnorderedElementsAre(lost("Sprite", "1 entity", "Schema::runtime"),
                                                             lost("Point", "Schema::component"),
                                                             lost("Health", "named pool 9"), lost("Point", "context"),
                                                             lost("Health.is_hit"), lost("Both", "bytes 8 to 11")));
}

TEST(Audit, IsSilentOnWhatTheSchemaSays) {
    Schema schema;
    schema.component<Health>("Health").all_fields();
    schema.component<Health>("Armour", named(8));
    schema.runtime<Health>(named(9));
    schema.runtime<Sprite>();
    Scene scene{schema};
    Prefabs prefabs{schema};
    ASSERT_OK(prefabs.add("Hero", [](Entity root) { root.add<Sprite>(); }));
    scene.use_prefabs(prefabs);
    ASSERT_OK(scene.load(R"({"entities": [{"name": "Old", "components": [{"type": "Gone", "data": {}}]}]})"));
    const Entity hero = scene.spawn("Hero").value();
    hero.add<Placed>("hero");
    scene.registry().storage<Health>(8).emplace(hero.handle());
    scene.registry().storage<Health>(9).emplace(hero.handle());
    const Entity eye = scene.create();
    eye.set_parent(hero);
    eye.add<Transient>();
    eye.add<Camera>();
    EXPECT_THAT(scene.audit(), IsEmpty());
    EXPECT_THAT(saved_json(scene, {.strict = true}), HasSubstr("Armour"));
}

TEST(SchemaMistakesDeathTest, AreAllReportedAtOnce) {
    Schema schema;
    schema.component<Health>("Health").field<&Health::current>("hp", range(1, 0)).field<&Health::flash>("hp");
    schema.component<Sprite>("Health");
    schema.component<Heavy>("Heavy");
    schema.migrations().type("Nothing").from(1).to(2).run([](Value&) {});
    EXPECT_EQ(schema.mistakes().size(), 5U);
    EXPECT_DEATH_IF_SUPPORTED(Scene{schema}, "5 mistakes.*Health.hp.*used twice.*made_by: Heavy.*Nothing.*minimum");
}

struct Script {
    std::int32_t kept = 0;
    std::any state;
};
struct Register {
    std::int32_t kept = 0;
    volatile std::int32_t status = 0;
};
struct MadeOfAnything {
    MadeOfAnything() = default;
    template <class Anything>
    MadeOfAnything(Anything /*anything*/) {} // NOLINT(google-explicit-constructor)
    std::int32_t hidden = 0;
};
struct Heir : MadeOfAnything {
    std::int32_t kept = 0;
};

TEST(Reflection, LetsTypesThatItCannotSeeIntoListTheirFields) {
    Schema schema;
    schema.component<Script>("Script").field<&Script::kept>("kept");
    schema.component<Register>("Register").field<&Register::kept>("kept");
    schema.component<Heir>("Heir").field<&Heir::kept>("kept");
    EXPECT_THAT(Scene{schema}.audit(), testing::ElementsAre(problem(ErrorCode::not_saved, "Script.state"),
                                                            problem(ErrorCode::not_saved, "Register", "bytes 4 to 7"),
                                                            problem(ErrorCode::not_saved, "Heir", "bytes 0 to 3")));
}

} // namespace
} // namespace keepsake::test::reflect_test
