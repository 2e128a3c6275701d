#include "support/support.hpp"

#include <map>
#include <memory>

namespace keepsake::test::shared_test {
namespace {

using testing::ElementsAre;

struct Chest {
    int gold = 0;
    entt::entity keeper = entt::null;
    int unsaved = 0;
};
struct Member {
    std::shared_ptr<Chest> chest;
    std::map<entt::entity, std::shared_ptr<Chest>> loans = {};
};

struct Node {
    static inline int alive = 0;
    Node() { ++alive; }
    Node(const Node& other) : number{other.number}, next{other.next}, previous{other.previous} { ++alive; }
    Node& operator=(const Node&) = default;
    ~Node() { --alive; }

    int number = 0;
    std::shared_ptr<Node> next;
    std::weak_ptr<Node> previous;
};
struct Route {
    std::vector<std::shared_ptr<Node>> stops;
};

struct Shape {
    Shape() = default;
    Shape(const Shape&) = default;
    Shape& operator=(const Shape&) = default;
    virtual ~Shape() = default;
};
struct Circle final : Shape {
    int radius = 1;
};
struct Drawing {
    std::shared_ptr<Shape> any;
    std::shared_ptr<const Circle> circle;
    std::shared_ptr<int> count;
};

Schema describe(bool shares = true) {
    Schema schema;
    schema.type<Chest>("Chest").field<&Chest::gold>("gold", range(0, 1000)).field<&Chest::keeper>("keeper");
    auto member = schema.component<Member>("Member");
    shares ? member.field<&Member::chest>("chest", shared).field<&Member::loans>("loans", shared)
           : member.field<&Member::chest>("chest");
    schema.type<Node>("Node")
        .field<&Node::number>("number")
        .field<&Node::next>("next", shared)
        .field<&Node::previous>("previous", shared)
        .validate([](const Node& node) { return node.number >= 0; });
    schema.component<Route>("Route").field<&Route::stops>("stops", shared);
    schema.base<Shape>("Shape", [](const Shape&) { return "Circle"; }).derived<Circle>();
    schema.type<Circle>("Circle").field<&Circle::radius>("radius");
    schema.component<Drawing>("Drawing")
        .field<&Drawing::any>("any", shared)
        .field<&Drawing::circle>("circle", shared)
        .field<&Drawing::count>("count", shared);
    return schema;
}

struct Guild {
    void populate() {
        const auto common = std::make_shared<Chest>(5);
        scene.create("Ann").add<Member>(common);
        scene.create("Bo").add<Member>(common);
        scene.create("Cy").add<Member>(std::make_shared<Chest>(5));
        common->keeper = scene.find("Bo").handle();
    }
    [[nodiscard]] std::shared_ptr<Chest>& chest(std::string_view of) const {
        return scene.find(of).get<Member>().chest;
    }
    void expect_shared(int gold) const {
        EXPECT_EQ(chest("Ann"), chest("Bo"));
        EXPECT_NE(chest("Ann"), chest("Cy"));
        EXPECT_EQ(chest("Ann")->gold, gold);
        EXPECT_EQ(chest("Ann")->keeper, scene.find("Bo").handle());
    }

    Schema schema = describe();
    Scene scene{schema};
};

/// A ring of nodes, of which the route holds every `stride`th.
void add_ring(Scene& scene, int count, int stride) {
    Route& route = scene.create("Route").add<Route>();
    const auto first = std::make_shared<Node>();
    std::shared_ptr<Node> node = first;
    for (int i = 0; i < count; ++i, node = node->next) {
        node->number = i;
        node->next = i + 1 < count ? std::make_shared<Node>() : first;
        node->next->previous = node;
        if (i % stride == 0) {
            route.stops.push_back(node);
        }
    }
}

/// Returns how many nodes it had in order.
int break_ring(const Scene& scene) {
    int count = 0;
    for (std::shared_ptr<Node> node = scene.find("Route").get<Route>().stops.front(); node->next;
         node = std::exchange(node->next, nullptr)) {
        count += node->number == count && (node->next->previous.lock() == node) ? 1 : 0;
    }
    return count;
}

KEEPSAKE_EVERY_FORMAT(Shared);

TEST_P(Shared, OneObjectLoadsAsOne) {
    Guild guild;
    guild.populate();
    Guild other;
    ASSERT_OK(other.scene.load(save(guild.scene), {.strict = true}));
    other.expect_shared(5);
    EXPECT_NE(other.chest("Ann"), guild.chest("Ann"));
    EXPECT_EQ(save(other.scene), save(guild.scene));
    EXPECT_TRUE(
        validate(save(guild.scene), SchemaFile::open(SchemaFile::of(guild.schema)->to_json()).value(), {.strict = true})
            .ok());
}

TEST_P(Shared, AQuickLoadKeepsTheObjectForThoseThatStayAndAMergeDoesNot) {
    Guild guild;
    guild.populate();
    const Bytes bytes = save(guild.scene);
    const std::shared_ptr<Chest> held = guild.chest("Ann");
    held->gold = 9;

    const LoadReport merged = guild.scene.load(bytes, {.strategy = Strategy::merge}).value();
    EXPECT_EQ(merged.entities[0].get<Member>().chest, merged.entities[1].get<Member>().chest);
    EXPECT_EQ(merged.entities[0].get<Member>().chest->gold, 5);
    EXPECT_EQ(held->gold, 9);

    ASSERT_OK(guild.scene.load(bytes));
    guild.expect_shared(5);
    EXPECT_EQ(guild.chest("Ann"), held);
}

TEST_P(Shared, AnyHolderAloneHasAllOfIt) {
    Guild guild;
    guild.populate();
    Guild other;
    ASSERT_OK(other.scene.load(save(guild.scene),
                               {.entities = [](const SavedEntity& entity) { return entity.name == "Bo"; }}));
    EXPECT_EQ(other.chest("Bo")->gold, 5);
}

TEST_P(Shared, AnEntryThatGoesWithItsKeyTakesNothingAlong) {
    Guild guild;
    const Entity gone = guild.scene.create();
    const Entity lender = guild.scene.create("Lender");
    const auto chest = std::make_shared<Chest>(7);
    lender.add<Member>().loans = {{gone.handle(), chest}, {lender.handle(), chest}};
    gone.destroy();
    Guild other;
    ASSERT_OK(other.scene.load(save(guild.scene), {.strict = true}));
    EXPECT_EQ(other.scene.find("Lender").get<Member>().loans.begin()->second->gold, 7);
}

TEST_P(Shared, ALongRingStaysARingAndTakesNoMoreThanItsNodes) {
    for (const int stride : {1, 1000}) {
        Guild guild;
        add_ring(guild.scene, 400, stride);
        const Bytes bytes = save(guild.scene);
        Guild other;
        ASSERT_OK(other.scene.load(bytes, {.strict = true}));

        EXPECT_LT(bytes.size(), 400U * 900);
        EXPECT_EQ(break_ring(other.scene), 400);
        break_ring(guild.scene);
    }
    EXPECT_EQ(Node::alive, 0);
}

TEST_P(Shared, ALoadThatFailsLeavesNoCycleBehind) {
    Guild guild;
    add_ring(guild.scene, 3, 1);
    add_ring(guild.scene, 2, 1);
    const std::shared_ptr<Node> bad = guild.scene.registry().get<Route>(entt::entity{1}).stops.back();
    bad->number = -1;
    const int before = Node::alive;

    EXPECT_THAT(Guild{}.scene.load(save(guild.scene)), fails_with(ErrorCode::rejected, "Route.stops"));
    EXPECT_EQ(Node::alive, before);
    break_ring(guild.scene);
    bad->next.reset();
}

TEST_P(Shared, PointersOfSeveralTypesLeadToOneObject) {
    Guild guild;
    const auto circle = std::make_shared<Circle>();
    circle->radius = 3;
    const auto count = std::make_shared<int>(8);
    guild.scene.create("One").add<Drawing>(circle, nullptr, count);
    guild.scene.create("Two").add<Drawing>(nullptr, circle, count);
    Guild other;
    ASSERT_OK(other.scene.load(save(guild.scene), {.strict = true}));

    const Drawing& one = other.scene.find("One").get<Drawing>();
    const Drawing& two = other.scene.find("Two").get<Drawing>();
    EXPECT_EQ(one.any, two.circle);
    EXPECT_EQ(two.circle->radius, 3);
    EXPECT_EQ(one.count, two.count);
    EXPECT_EQ(*one.count, 8);
}

TEST_P(Shared, SavesFromBeforeAFieldWasSharedLoadAsTheyDid) {
    const Schema by_value = describe(false);
    Scene earlier{by_value};
    earlier.create("Ann").add<Member>(std::make_shared<Chest>(1));
    earlier.create("Bo").add<Member>(std::make_shared<Chest>(2));
    Guild guild;
    ASSERT_OK(guild.scene.load(save(earlier), {.strict = true}));

    EXPECT_EQ(guild.chest("Ann")->gold, 1);
    EXPECT_EQ(guild.chest("Bo")->gold, 2);
    EXPECT_TRUE(check_schema(SchemaFile::of(by_value).value(), SchemaFile::of(guild.schema).value()).ok());
    EXPECT_FALSE(check_schema(SchemaFile::of(guild.schema).value(), SchemaFile::of(by_value).value()).ok());
}

TEST(SharedObject, StaysOneThroughUndoAndRewind) {
    Guild guild;
    guild.populate();
    const std::shared_ptr<Chest> held = guild.chest("Ann");
    held->unsaved = 3;
    History history{guild.scene};
    Timeline timeline{guild.scene};
    ASSERT_OK(timeline.record(0));
    const auto play = [&] {
        held->gold = 50;
        guild.chest("Cy") = held;
        guild.scene.find("Ann").destroy();
    };

    play();
    ASSERT_OK(history.undo());
    guild.expect_shared(5);
    play();
    ASSERT_OK(timeline.seek(0));
    guild.expect_shared(5);
    EXPECT_EQ(guild.chest("Ann"), held);
    EXPECT_EQ(held->unsaved, 3);
}

TEST(SharedObject, AnEditByNameReachesEveryHolder) {
    Guild guild;
    guild.populate();
    Value member = guild.scene.find("Ann").read("Member").value();
    member["chest"]["gold"] = 2000;
    EXPECT_THAT(guild.scene.find("Ann").write("Member", member),
                fails_with(ErrorCode::out_of_range, "Member.chest", "gold"));
    member["chest"]["gold"] = 20;
    ASSERT_OK(guild.scene.find("Ann").write("Member", member));
    guild.expect_shared(20);
}

TEST(SharedObject, ItsKeyIsNoPartOfAChecksum) {
    Guild one;
    Guild other;
    one.populate();
    other.populate();
    EXPECT_EQ(checksum(one.scene.capture().value()), checksum(other.scene.capture().value()));
    EXPECT_EQ(first_difference(one.scene.capture().value(), other.scene.capture().value()), std::nullopt);
}

TEST(SharedObject, CopiesThatDisagreeAndKeysWithoutAnObjectAreReported) {
    Guild guild;
    const Result<LoadReport> loaded = guild.scene.load(R"({"entities": [
        {"name": "Ann", "components": [{"type": "Member", "data": {"chest": {"__shared": 1, "gold": 5}}}]},
        {"name": "Bo", "components": [{"type": "Member", "data": {"chest": {"__shared": 1, "gold": 6}}}]},
        {"name": "Cy", "components": [{"type": "Member", "data": {"chest": {"__shared": 2}}}]}]})");
    ASSERT_OK(loaded);

    EXPECT_THAT(loaded->warnings, ElementsAre(problem(ErrorCode::ambiguous, "Bo", "shared object 1"),
                                              problem(ErrorCode::dangling_reference, "Cy", "shared object 2")));
    EXPECT_EQ(guild.chest("Bo"), guild.chest("Ann"));
    EXPECT_EQ(guild.chest("Bo")->gold, 5);
    EXPECT_EQ(guild.chest("Cy"), nullptr);
}

TEST(SharedObject, OneKeyForTwoTypesIsRefused) {
    EXPECT_THAT(Guild{}.scene.load(R"({"entities": [{"components": [
        {"type": "Member", "data": {"chest": {"__shared": 1, "gold": 5}}},
        {"type": "Route", "data": {"stops": [{"__shared": 1, "number": 5}]}}]}]})"),
                fails_with(ErrorCode::type_mismatch, "shared object 1"));
}

TEST(SharedObject, PlainDataKeepsItToo) {
    const Schema schema = describe();
    const auto node = std::make_shared<Node>();
    Bytes bytes;
    ASSERT_OK(save_data(schema, Route{{node, node}}, bytes));
    Route route;
    ASSERT_OK(load_data(schema, route, bytes));
    ASSERT_EQ(route.stops.size(), 2U);
    EXPECT_EQ(route.stops[0], route.stops[1]);
}

TEST(SharedObject, StoredSavesOpen) {
    for (const char* file : {KEEPSAKE_TEST_DATA "/format-2/shared.keep", KEEPSAKE_TEST_DATA "/format-2/shared.json"}) {
        Guild guild;
        ASSERT_OK(guild.scene.load_file(file, {.strict = true}));
        guild.expect_shared(5);
        EXPECT_EQ(break_ring(guild.scene), 3);
    }
}

} // namespace
} // namespace keepsake::test::shared_test
