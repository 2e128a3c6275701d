#include "migrate/patch.hpp"

#include <array>
#include <map>
#include <memory>
#include <set>
#include <variant>
#include <vector>

namespace keepsake::test::rename_test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

KEEPSAKE_EVERY_FORMAT(WithoutCode);

struct Point {
    int x = 0;
    int y = 0;
};

struct Wider {
    std::int64_t y = 0;
    int z = 7;
    double x = 0;
};

struct Mod {
    int depth = 0;
};

enum class OldMood : std::uint8_t { calm, cross, furious, bored };
enum class Mood { calm, sleepy, angry };

template <class E>
struct Moods {
    E one{};
    std::optional<E> maybe = {};
    std::vector<E> list = {};
    std::set<E> set = {};
    std::map<E, int> keys = {};
    std::map<std::string, E> values = {};
    std::array<E, 2> pair = {};
};

template <class E>
void describe_moods(Schema& schema) {
    using T = Moods<E>;
    schema.component<T>("Moods")
        .template field<&T::one>("one")
        .template field<&T::maybe>("maybe")
        .template field<&T::list>("list")
        .template field<&T::set>("set")
        .template field<&T::keys>("keys")
        .template field<&T::values>("values")
        .template field<&T::pair>("pair");
}

void describe_moods(Patch& patch) {
    using enum OldMood;
    patch.before.enumeration<OldMood>("Temper")
        .value(calm, "calm")
        .value(cross, "cross")
        .value(furious, "furious")
        .value(bored, "bored");
    patch.after.enumeration<Mood>("Mood", formerly("Temper"))
        .value(Mood::calm, "calm")
        .value(Mood::sleepy, "sleepy")
        .value(Mood::angry, "angry", formerly("cross", "furious"))
        .retired("bored");
    describe_moods<OldMood>(patch.before);
    describe_moods<Mood>(patch.after);
}

TypeBuilder<Point> with_x_and_y(TypeBuilder<Point> type) {
    return type.field<&Point::x>("x").field<&Point::y>("y");
}

TEST_P(WithoutCode, FieldsMayBeAddedReorderedAndWidenedAndEnumValuesInserted) {
    Patch patch{GetParam()};
    with_x_and_y(patch.before.component<Point>("Point"));
    patch.before.enumeration<OldMood>("Mood").value(OldMood::calm, "calm").value(OldMood::cross, "angry");
    describe_box<OldMood>(patch.before);
    describe_box<Mood>(patch.after);
    patch.after.enumeration<Mood>("Mood")
        .value(Mood::calm, "calm")
        .value(Mood::sleepy, "sleepy")
        .value(Mood::angry, "angry");
    patch.after.component<Wider>("Point").field<&Wider::y>("y").field<&Wider::z>("z").field<&Wider::x>("x");

    ASSERT_OK(patch.load_strictly(patch.save(Point{1, -2}, Box<OldMood>{OldMood::cross})));

    EXPECT_THAT(patch.hero<Wider>(), FieldsAre(-2, 7, 1.0));
    EXPECT_EQ(patch.hero<Box<Mood>>().value, Mood::angry);
}

TEST_P(WithoutCode, NumbersNarrowOnlyWhenTheyFit) {
    Patch patch{GetParam()};
    describe_box<double>(patch.before);
    describe_box<std::uint8_t>(patch.after);

    ASSERT_OK(patch.load_strictly(patch.save(Box<double>{255})));
    EXPECT_THAT(patch.load(patch.save(Box<double>{256})),
                fails_with(ErrorCode::out_of_range, "Hero", "Box.value", "256"));
    EXPECT_THAT(patch.load(patch.save(Box<double>{-1})), fails_with(ErrorCode::out_of_range, "-1"));
    EXPECT_THAT(patch.load(patch.save(Box<double>{1.5})), fails_with(ErrorCode::type_mismatch, "1.5"));
    EXPECT_EQ(patch.hero<Box<std::uint8_t>>().value, 255);
}

TEST_P(WithoutCode, BytesThatBecomeNumbersAreHeldToTheirRange) {
    using Levels = Box<std::vector<std::uint8_t>>;
    Patch patch{GetParam()};
    describe_box<Bytes>(patch.before);
    patch.after.component<Levels>("Box").field<&Levels::value>("value", range(0, 9));

    ASSERT_OK(patch.load_strictly(patch.save(Box<Bytes>{{std::byte{9}}})));
    EXPECT_THAT(patch.load(patch.save(Box<Bytes>{{std::byte{1}, std::byte{10}}})),
                fails_with(ErrorCode::out_of_range, "Box.value[1]"));
    EXPECT_THAT(patch.hero<Levels>().value, ElementsAre(9));
}

TEST_P(WithoutCode, FieldsAndComponentsMayBeRenamedMoreThanOnce) {
    Patch patch{GetParam()};
    with_x_and_y(patch.before.component<Point>("Spot"));
    patch.after.component<Point>("Position", formerly("Place", "Spot"))
        .field<&Point::x>("east", formerly("right", "x"))
        .field<&Point::y>("y");

    ASSERT_OK(patch.load_strictly(patch.save(Point{1, 2})));

    EXPECT_THAT(patch.hero<Point>(), FieldsAre(1, 2));
    EXPECT_THAT(patch.json(),
                AllOf(HasSubstr(R"({"type":"Position","version":1,"data":{"east":1,"y":2}})"), Not(HasSubstr("Spot"))));
}

TEST_P(WithoutCode, AFilterGoesByTodaysName) {
    Patch patch{GetParam()};
    with_x_and_y(patch.before.component<Point>("Spot"));
    describe_box<int>(patch.before);
    with_x_and_y(patch.after.component<Point>("Position", formerly("Spot")));
    describe_box<int>(patch.after);
    const Bytes bytes = patch.save(Point{1, 2}, Box<int>{3});

    ASSERT_OK(patch.load(bytes, {.components = {"Position"}}));

    EXPECT_THAT(patch.hero<Point>(), FieldsAre(1, 2));
    EXPECT_FALSE(patch.scene().find("Hero").has<Box<int>>());
    EXPECT_THAT(patch.load(bytes, {.components = {"Spot"}}),
                fails_with(ErrorCode::invalid_argument, "Spot", "Position"));
}

TEST_P(WithoutCode, ResourcesMayBeRenamedAndRetired) {
    Patch patch{GetParam()};
    with_x_and_y(patch.before.resource<Point>("Spawn"));
    patch.before.resource<Mod>("Weather").field<&Mod::depth>("snow");
    patch.after.resource<Point>("Start", formerly("Spawn"))
        .field<&Point::x>("east", formerly("x"))
        .field<&Point::y>("y");
    patch.after.retired("Weather");
    Scene old{patch.before};
    old.registry().ctx().emplace<Point>(1, 2);
    old.registry().ctx().emplace<Mod>(3);

    ASSERT_OK(patch.load_strictly(save(old)));

    EXPECT_THAT(patch.scene().registry().ctx().get<Point>(), FieldsAre(1, 2));
    EXPECT_THAT(patch.json(), AllOf(HasSubstr(R"("sceneData":{"Start":{"east":1,"y":2}})"), Not(HasSubstr("Weather"))));
}

TEST_P(WithoutCode, NestedTypesAndTheirFieldsMayBeRenamedInsideContainers) {
    using Routes = std::map<std::string, std::vector<std::optional<Point>>>;
    Patch patch{GetParam()};
    with_x_and_y(patch.before.type<Point>("Spot", {.version = 2}));
    patch.after.type<Point>("Position", {.version = 2, .formerly = {"Spot"}})
        .field<&Point::x>("east", formerly("x"))
        .retired("y");
    describe_box<Routes>(patch.before);
    describe_box<Routes>(patch.after);

    ASSERT_OK(patch.load_strictly(patch.save(Box<Routes>{{{"home", {std::nullopt, Point{1, 2}}}}})));

    EXPECT_THAT(patch.hero<Box<Routes>>().value,
                ElementsAre(Pair("home", ElementsAre(testing::Eq(std::nullopt), testing::Optional(FieldsAre(1, 0))))));
}

TEST_P(WithoutCode, EnumValuesMayBeRenamedAndMerged) {
    using enum OldMood;
    Patch patch{GetParam()};
    describe_moods(patch);

    ASSERT_OK(patch.load_strictly(patch.save(Moods<OldMood>{
        cross, furious, {cross, furious}, {calm, cross, furious}, {{cross, 1}}, {{"a", furious}}, {calm, cross}})));

    EXPECT_THAT(patch.hero<Moods<Mood>>(),
                FieldsAre(Mood::angry, Mood::angry, ElementsAre(Mood::angry, Mood::angry),
                          ElementsAre(Mood::calm, Mood::angry), ElementsAre(Pair(Mood::angry, 1)),
                          ElementsAre(Pair("a", Mood::angry)), ElementsAre(Mood::calm, Mood::angry)));
}

TEST_P(WithoutCode, KeysThatMergeAreRefusedRatherThanOneLost) {
    Patch patch{GetParam()};
    describe_moods(patch);

    EXPECT_THAT(patch.load(patch.save(Moods<OldMood>{.keys = {{OldMood::cross, 1}, {OldMood::furious, 2}}})),
                fails_with(ErrorCode::duplicate, "Moods.keys"));
}

TEST_P(WithoutCode, ARetiredEnumValueLeavesContainersAndOtherFieldsTakeTheirDefault) {
    using enum OldMood;
    Patch patch{GetParam()};
    describe_moods(patch);

    ASSERT_OK(patch.load_strictly(patch.save(Moods<OldMood>{
        bored, bored, {bored, cross}, {bored}, {{bored, 1}, {calm, 2}}, {{"a", bored}}, {cross, bored}})));

    EXPECT_THAT(patch.hero<Moods<Mood>>(),
                FieldsAre(Mood::calm, std::nullopt, ElementsAre(Mood::angry), ElementsAre(),
                          ElementsAre(Pair(Mood::calm, 2)), ElementsAre(), ElementsAre(Mood::calm, Mood::calm)));
}

TEST_P(WithoutCode, AnEnumValueThatVanishesUnannouncedIsAnError) {
    Patch patch{GetParam()};
    patch.before.enumeration<OldMood>("Mood").value(OldMood::bored, "bored");
    patch.after.enumeration<Mood>("Mood").value(Mood::calm, "calm");
    describe_box<OldMood>(patch.before);
    describe_box<Mood>(patch.after);

    EXPECT_THAT(patch.load(patch.save(Box<OldMood>{OldMood::bored})),
                fails_with(ErrorCode::type_mismatch, "Box.value", "bored"));
}

TEST_P(WithoutCode, AlternativesMayBeReorderedRenamedWidenedAndRetired) {
    using Old = std::vector<std::variant<std::int16_t, float, Point, Mod, std::vector<Point>>>;
    using New = std::vector<std::variant<std::vector<Point>, Point, double, std::int64_t>>;
    Patch patch{GetParam()};
    with_x_and_y(patch.before.type<Point>("Spot"));
    patch.before.type<Mod>("Mod");
    describe_box<Old>(patch.before);
    with_x_and_y(patch.after.type<Point>("Position", formerly("Spot")));
    patch.after.retired("Mod");
    describe_box<New>(patch.after);

    ASSERT_OK(patch.load_strictly(
        patch.save(Box<Old>{{std::int16_t{-3}, 0.1F, Mod{}, Point{1, 2}, std::vector{Point{3, 4}}}})));

    using testing::VariantWith;
    EXPECT_THAT(patch.hero<Box<New>>().value,
                ElementsAre(VariantWith<std::int64_t>(-3), VariantWith<double>(0.1),
                            VariantWith<Point>(FieldsAre(1, 2)),
                            VariantWith<std::vector<Point>>(ElementsAre(FieldsAre(3, 4)))));
}

struct Shape {
    virtual ~Shape() = default;
    int size = 0;
};
struct Circle : Shape {};
struct Star : Shape {};

TEST_P(WithoutCode, DerivedClassesMayBeRenamedAndRetired) {
    using Shapes = std::vector<std::shared_ptr<Shape>>;
    Patch patch{GetParam()};
    patch.before.base<Shape>("Shape", [](const Shape& shape) { return shape.size == 0 ? "Star" : "Disc"; })
        .derived<Circle>()
        .derived<Star>();
    patch.before.type<Circle>("Disc").field<&Shape::size>("size");
    patch.before.type<Star>("Star");
    patch.after.base<Shape>("Shape", [](const Shape&) { return "Circle"; }).derived<Circle>();
    patch.after.type<Circle>("Circle", formerly("Disc")).field<&Shape::size>("radius", formerly("size"));
    patch.after.retired("Star");
    describe_box<Shapes>(patch.before);
    describe_box<Shapes>(patch.after);
    Shapes shapes;
    shapes.push_back(std::make_shared<Star>());
    shapes.emplace_back(std::make_shared<Circle>())->size = 5;

    ASSERT_OK(patch.load_strictly(patch.save(Box<Shapes>{shapes})));

    EXPECT_THAT(patch.hero<Box<Shapes>>().value,
                ElementsAre(testing::IsNull(), testing::Pointee(testing::Field(&Shape::size, 5))));
}

TEST_P(WithoutCode, RetiredFieldsAndComponentsAreNotCarried) {
    Patch patch{GetParam()};
    with_x_and_y(patch.before.component<Point>("Point"));
    patch.before.component<Mod>("Mod").field<&Mod::depth>("depth");
    patch.after.component<Point>("Point").field<&Point::x>("x").retired("y");
    patch.after.retired("Mod");

    ASSERT_OK(patch.load_strictly(patch.save(Point{1, 2}, Mod{3})));

    EXPECT_THAT(patch.json(), AllOf(HasSubstr(R"("data":{"x":1})"), Not(HasSubstr("Mod"))));
}

TEST_P(WithoutCode, ACarriedFieldThatMayMissANestedMigrationIsWarnedOf) {
    using Spot = Box<int>;
    struct Trip {
        Spot from;
        Spot to;
    };
    Patch trips{GetParam()};
    trips.before.type<Spot>("Spot").field<&Spot::value>("value");
    trips.before.component<Trip>("Trip").field<&Trip::from>("from").field<&Trip::to>("to");
    trips.after.type<Spot>("Spot", {.version = 2}).field<&Spot::value>("value").migrate(1, 2, [](Value& spot) {
        spot["value"] = number(spot["value"]) * 10;
    });
    trips.after.component<Trip>("Trip").field<&Trip::from>("from");

    const auto report = trips.load(trips.save(Trip{{1}, {2}}));

    ASSERT_OK(report);
    EXPECT_EQ(trips.hero<Trip>().from.value, 10);
    EXPECT_THAT(report->warnings, testing::Contains(problem(ErrorCode::ambiguous, "Spot", "version 2 instead of 1")));
}

TEST_P(WithoutCode, AFieldThatWasCarriedCanStillBeRetired) {
    Patch patch{GetParam()};
    patch.before.component<Point>("Point").field<&Point::x>("x");
    patch.after.component<Point>("Point").field<&Point::x>("x").retired("y");
    Scene old{patch.before};
    ASSERT_OK(old.load(R"({"entities": [{"components": [{"type": "Point", "data": {"x": 1, "y": 2}}]}]})"));

    ASSERT_OK(patch.load_strictly(save(old)));

    EXPECT_THAT(patch.json(), HasSubstr(R"("data":{"x":1})"));
}

TEST_P(WithoutCode, AModsDataSurvivesAGameWithoutTheModAndIsMigratedWhenItReturns) {
    Patch patch{GetParam()};
    with_x_and_y(patch.before.type<Point>("Point", {.version = 2}));
    describe_box<Point>(patch.before, {.version = 4});
    with_x_and_y(patch.after.type<Point>("Point", {.version = 3})).migrate(2, 3, [](Value& data) {
        data["y"] = number(data["y"]) * 10;
    });
    describe_box<Point>(patch.after, {.version = 4});
    const Schema without_mod;
    Scene plain{without_mod};
    ASSERT_OK(plain.load(patch.save(Box<Point>{{1, 2}})));
    plain.create("Newcomer");

    ASSERT_OK(patch.load_strictly(save(plain)));

    EXPECT_THAT(patch.hero<Box<Point>>().value, FieldsAre(1, 20));
}

TEST_P(WithoutCode, NewNamesWinAfterATripThroughTheOlderProgram) {
    Patch patch{GetParam()};
    with_x_and_y(patch.before.component<Point>("Point"));
    patch.before.component<Mod>("Well").field<&Mod::depth>("depth");
    patch.before.resource<Wider>("Spawn").field<&Wider::z>("z");
    patch.after.component<Point>("Point").field<&Point::x>("east", formerly("x")).field<&Point::y>("y");
    patch.after.component<Mod>("Shaft", formerly("Well")).field<&Mod::depth>("depth");
    patch.after.resource<Wider>("Start", formerly("Spawn")).field<&Wider::z>("z");
    const Entity hero = patch.scene().create("Hero");
    hero.add<Point>(1, 2);
    hero.add<Mod>(30);
    patch.scene().registry().ctx().emplace<Wider>().z = 8;

    Scene old{patch.before};
    ASSERT_OK(old.load(save(patch.scene())));
    old.find("Hero").get<Point>().y = 5;
    old.find("Hero").add<Mod>(4);
    old.registry().ctx().emplace<Wider>();
    const auto report = patch.load(save(old));

    ASSERT_OK(report);
    EXPECT_THAT(patch.hero<Point>(), FieldsAre(1, 5));
    EXPECT_EQ(patch.hero<Mod>().depth, 30);
    EXPECT_EQ(patch.scene().registry().ctx().get<Wider>().z, 8);
    EXPECT_THAT(report->warnings, testing::UnorderedElementsAre(problem(ErrorCode::ambiguous, "east", "\"x\""),
                                                                problem(ErrorCode::ambiguous, "Well", "Shaft"),
                                                                problem(ErrorCode::ambiguous, "Spawn", "Start")));
}

} // namespace

} // namespace keepsake::test::rename_test
