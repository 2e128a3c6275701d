#include "support/support.hpp"

#include <keepsake/glm.hpp>
#include <keepsake/reflect.hpp>
#include <keepsake/schema_file.hpp>

#include <entt/entity/handle.hpp>
#include <glm/glm.hpp>

#include <bitset>
#include <queue>
#include <random>
#include <unordered_map>

namespace keepsake::test::types_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Session {
    int level = 0;
};

struct Body {
    explicit Body(int kilos) : mass{kilos} {}
    int mass;
    std::string name;
};

struct Shape {
    virtual ~Shape() = default;
};
struct Ball : Shape {
    explicit Ball(int size) : radius{size} {}
    int radius;
};

struct Everywhere {
    std::optional<Body> maybe;
    std::variant<int, Body> either;
    std::unique_ptr<Body> owned;
    std::shared_ptr<Body> common;
    std::list<std::pair<int, Body>> pairs;
    std::unique_ptr<Shape> shape;
};

KEEPSAKE_EVERY_FORMAT(GameTypes);

TEST_P(GameTypes, AnyFieldTypeIsAComponentOrAResource) {
    Schema schema;
    schema.type<Session>("Session").all_fields();
    schema.component<std::string>("Label");
    schema.component<std::vector<entt::entity>>("Party");
    schema.component<int>("Score").whole(clamp(0, 10));
    schema.component<Session>("Lobby");
    schema.resource<std::shared_ptr<Session>>("Current");
    schema.resource<double>("Time");
    Scene from{schema};
    const Entity hero = from.create("Hero");
    hero.add<std::string>("Bob");
    hero.add<std::vector<entt::entity>>().push_back(hero.handle());
    hero.add<int>(12);
    hero.add<Session>(2);
    from.registry().ctx().emplace<std::shared_ptr<Session>>(std::make_shared<Session>(Session{3}));
    from.registry().ctx().emplace<double>(1.5);

    Scene to{schema};
    to.create("First");
    ASSERT_OK(to.load(save(from), {.strategy = Strategy::merge}));
    const Entity copy = to.find("Hero").clone().value();
    EXPECT_EQ(copy.get<std::string>(), "Bob");
    EXPECT_THAT(copy.get<std::vector<entt::entity>>(), ElementsAre(copy.handle()));
    EXPECT_EQ(copy.get<int>(), 10);
    EXPECT_EQ(copy.get<Session>().level, 2);
    EXPECT_EQ(to.registry().ctx().get<std::shared_ptr<Session>>()->level, 3);
    EXPECT_EQ(to.registry().ctx().get<double>(), 1.5);
}

TEST_P(GameTypes, NeedNoDefaultConstructorWhereverTheySit) {
    Schema schema;
    schema.resource<Body>("Body", made_by([] { return Body{0}; })).field<&Body::mass>("mass");
    schema.type<Ball>("Ball", made_by([] { return Ball{0}; })).field<&Ball::radius>("radius");
    schema.base<Shape>("Shape", [](const Shape&) { return "Ball"; }).derived<Ball>();
    schema.component<Everywhere>("Everywhere").all_fields();
    Scene from{schema};
    from.registry().ctx().emplace<Body>(9);
    from.create("Hero").add<Everywhere>(Everywhere{Body{1},
                                                   Body{2},
                                                   std::make_unique<Body>(3),
                                                   std::make_shared<Body>(4),
                                                   {{0, Body{5}}},
                                                   std::make_unique<Ball>(6)});
    Scene to{schema};
    ASSERT_OK(to.load(save(from), {.strict = true}));
    EXPECT_EQ(to.registry().ctx().get<Body>().mass, 9);
    const Result<Entity> copy = to.find("Hero").clone();
    ASSERT_OK(copy);
    const Everywhere& all = copy->get<Everywhere>();
    EXPECT_THAT((std::array{all.maybe.value().mass, std::get<Body>(all.either).mass, all.owned->mass, all.common->mass,
                            all.pairs.front().second.mass, static_cast<Ball&>(*all.shape).radius}),
                ElementsAre(1, 2, 3, 4, 5, 6));
}

struct Pinned {
    static constexpr bool in_place_delete = true;
    explicit Pinned(int number) : value{number} {}
    int value;
};

TEST(GameType, WithoutADefaultKeepsTheHolesOfItsPool) {
    Schema schema;
    schema.component<Pinned>("Pinned", made_by([] { return Pinned{0}; })).field<&Pinned::value>("value");
    Scene from{schema};
    const Entity gone = from.create();
    gone.add<Pinned>(1);
    from.create("Hero").add<Pinned>(2);
    gone.destroy();
    Scene to{schema};
    EXPECT_TRUE(to.load(saved(from)).value().exact);
    EXPECT_EQ(to.registry().storage<Pinned>().index(to.find("Hero").handle()), 1U);
}

/// A world with one component, and what a document holds for it.
template <class T>
struct Holding {
    static Schema described() {
        Schema types;
        types.component<T>("Thing");
        return types;
    }
    std::string json() const { return to_json(hero.read("Thing").value()); }
    Result<EditReport> write(Value value) const {
        return hero.write("Thing", Value::Object{{"value", std::move(value)}});
    }

    Schema schema = described();
    Scene scene{schema};
    Entity hero = scene.create("Hero");
    T& thing = hero.add<T>();
};

TEST(GameType, ABitsetMayGrowAndRefusesBitsThatItLacks) {
    const Holding<std::bitset<4>> bits;
    ASSERT_OK(bits.write("10"));
    EXPECT_EQ(bits.json(), R"({"value":"0010"})");
    EXPECT_THAT(bits.write("10000"), fails_with(ErrorCode::out_of_range, "Thing.value", "bit 4"));
    EXPECT_THAT(bits.write("12"), fails_with(ErrorCode::type_mismatch, "ones and zeros"));
}

TEST(GameType, AHashedStringIsItsValue) {
    const Holding<entt::hashed_string> name;
    ASSERT_OK(name.write(entt::hashed_string::value("walk")));
    EXPECT_EQ(name.thing, entt::hashed_string{"walk"});
    EXPECT_STREQ(name.thing.data(), "");
}

TEST(GameType, ARandomEngineRefusesAStateThatWouldReadOutOfBounds) {
    const Holding<std::ranlux24_base> engine;
    Value state = engine.hero.read("Thing").value()["value"];
    state[state.size() - 1] = 24;
    EXPECT_THAT(engine.write(state), fails_with(ErrorCode::out_of_range, "no such state"));
    EXPECT_THAT(engine.write(Value::Array{1, 2}), fails_with(ErrorCode::type_mismatch, "26 numbers"));
}

struct ByFirst {
    bool operator()(const std::pair<int, int>& left, const std::pair<int, int>& right) const {
        return left.first < right.first;
    }
};

TEST(GameType, APriorityQueueKeepsTheOrderOfItsTies) {
    Holding<std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, ByFirst>> queue;
    for (int i = 0; i < 20; ++i) {
        queue.thing.emplace(i % 3, i);
    }
    auto before = queue.thing;
    ASSERT_OK(queue.scene.load(saved_json(queue.scene)));
    for (auto& after = queue.scene.find("Hero").get<decltype(before)>(); !before.empty(); before.pop(), after.pop()) {
        ASSERT_EQ(after.top(), before.top());
    }
}

TEST(GameType, AnUnorderedMultimapIsASortedListOfPairs) {
    const Holding<std::unordered_multimap<int, std::string>> map;
    map.thing = {{2, "b"}, {1, "c"}, {2, "a"}};
    EXPECT_EQ(map.json(), R"({"value":[[1,"c"],[2,"a"],[2,"b"]]})");
    ASSERT_OK(map.write(Value::Array{Value::Array{5, "x"}, Value::Array{5, "x"}}));
    EXPECT_EQ(map.thing.count(5), 2U);
}

TEST(GameType, AHandleOfAnotherRegistryFailsTheSave) {
    const Holding<entt::handle> handle;
    entt::registry other;
    handle.thing = {other, other.create()};
    Bytes bytes;
    EXPECT_THAT(handle.scene.save(bytes), fails_with(ErrorCode::rejected, "Hero", "Thing.value", "another registry"));
}

TEST(GameType, GlmIsSavedByTheNamesOfItsParts) {
    const Holding<glm::ivec2> cell;
    cell.thing = {3, -4};
    EXPECT_EQ(cell.json(), R"({"x":3,"y":-4})");
    const Holding<std::tuple<glm::dmat2, glm::bvec2, glm::lowp_vec2, glm::vec2>> many;
    std::get<0>(many.thing)[1][0] = 5;
    EXPECT_THAT(many.json(), HasSubstr(R"([{"column0":{"x":0,"y":0},"column1":{"x":5,"y":0}},{"x":false,)"));
    EXPECT_OK(SchemaFile::of(many.schema));
}

struct Texture;
struct Material {
    Texture* diffuse = nullptr;
    std::shared_ptr<Texture> normal;
    long double shine = 0;
};

TEST(GameType, ThatCannotWorkIsNamedByItsMember) {
    Schema schema;
    schema.component<Material>("Material").all_fields();
    const auto mistake = [](const auto&... facts) { return problem(ErrorCode::invalid_argument, facts...); };
    EXPECT_THAT(schema.mistakes(),
                ElementsAre(mistake("Material.diffuse", "raw pointer", "Schema::convert"),
                            mistake("Material.normal", "incomplete"), mistake("Material.shine", "64 bits")));
}

struct Tree {
    std::vector<Tree> branches;
};
struct StoredTree {
    std::vector<Tree> below;
};

TEST(Converter, MayLeadBackToItsTypeThroughAStruct) {
    Schema schema;
    schema.convert<Tree, StoredTree>([](const Tree& tree) { return StoredTree{tree.branches}; },
                                     [](StoredTree stored) { return Tree{std::move(stored.below)}; });
    schema.type<StoredTree>("StoredTree").all_fields();
    schema.component<Tree>("Tree");
    Scene scene{schema};
    scene.create("Oak").add<Tree>().branches.emplace_back().branches.resize(2);
    ASSERT_OK(scene.load(saved(scene)));
    EXPECT_EQ(scene.find("Oak").get<Tree>().branches.at(0).branches.size(), 2U);
}

TEST(Converter, MustNotGoInACircleOrTakeTheLibrarysTypes) {
    Schema schema;
    schema.convert<Session, Session>(std::identity{}, [](Session session) { return session; });
    schema.convert<std::string, int>([](const std::string&) { return 0; }, [](int) { return std::string{}; });
    schema.component<Session>("Session");
    EXPECT_THAT(schema.mistakes(), testing::UnorderedElementsAre(problem(ErrorCode::invalid_argument, "circle"),
                                                                 problem(ErrorCode::invalid_argument, "as it is")));
}

TEST(Converter, ThatRefusesFailsTheLoadAtItsPlace) {
    Schema schema;
    schema.convert<Session, int>(&Session::level, [](int level) {
        return level < 5 ? Result<Session>{Session{level}} : reject("no such level");
    });
    schema.component<std::vector<Session>>("Sessions");
    Scene scene{schema};
    scene.create("Hero").add<std::vector<Session>>() = {{1}, {7}};
    EXPECT_THAT(scene.load(saved(scene)),
                fails_with(ErrorCode::rejected, "Hero", "Sessions.value[1]", "no such level"));
}

TEST(GamesOwnValue, KeepsAMemberThatLooksLikeTheKeyOfASharedObject) {
    const Holding<Value> held;
    held.thing = Value::Object{{"__shared", 7}, {"owner", held.hero.id()}};
    const Entity twin = held.hero.clone().value();
    EXPECT_EQ(twin.get<Value>()["owner"], twin.id());
    Scene from{held.schema};
    from.data()["__shared"] = 7;
    EXPECT_EQ(held.hero.clone({.into = &from}).value().get<Value>()["__shared"], 7);
    Scene to{held.schema};
    ASSERT_OK(to.load(saved(from), {.strategy = Strategy::merge}));
    EXPECT_EQ(to.find("Hero").get<Value>()["__shared"], 7);
    EXPECT_EQ(to.data()["__shared"], 7);
}

TEST(Glm, MayGoFromASchemaWithItsLastField) {
    struct Flat {
        glm::vec2 size{0};
    };
    struct Scaled {
        float scale = 1;
    };
    Schema before;
    before.component<Flat>("Shape").field<&Flat::size>("size");
    Schema after;
    after.component<Scaled>("Shape").field<&Scaled::scale>("scale").retired("size");
    EXPECT_THAT(check_schema(SchemaFile::of(before).value(), SchemaFile::of(after).value()).errors, testing::IsEmpty());
}

} // namespace
} // namespace keepsake::test::types_test
