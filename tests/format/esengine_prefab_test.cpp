#include "support/support.hpp"

namespace keepsake::test::esengine_prefab_test {
namespace {

using testing::HasSubstr;

struct Hp {
    int now = 0;
};

struct Wields {
    entt::entity weapon = entt::null;
    Guid by_guid;
};

const Schema& orc_schema() {
    static const Schema schema = [] {
        Schema made;
        made.component<Hp>("Hp").field<&Hp::now>("now");
        made.component<Wields>("Wields").field<&Wields::weapon>("weapon").field<&Wields::by_guid>("byGuid");
        return made;
    }();
    return schema;
}

const Guid orc_guid = Guid::from_text("91675a8a-d76b-4a52-858f-0b0847dd167c");
const Guid axe_guid = Guid::from_text("120c3f16-3fd4-46b2-a850-6c56c8ba58fe");

std::string esengine_file(const std::string& name) {
    return read_text(KEEPSAKE_TEST_DATA "/esengine/2.11.2/" + name);
}

/// An orc with the id `id` and its axe, with the guids that all instances have.
std::string orc(int id, int instance, const std::string& weapon) {
    const std::string mark =
        R"({"type": "PrefabInstance", "data": {"rootInstanceEntityId": )" + std::to_string(instance) + "}}";
    const std::string axe = '"' + axe_guid.to_string() + '"';
    return R"({"id": )" + std::to_string(id) + R"(, "guid": "orc", "components": [)" + mark +
           R"(, {"type": "Wields", "data": {"byGuid": )" + axe + R"(, "weapon": {"__entityRef": {)" + weapon +
           R"("guid": )" + axe + R"(}}}}], "children": [{"id": )" + std::to_string(id + 1) + R"(, "guid": )" + axe +
           R"(, "components": [)" + mark + "]}]}";
}

std::string level(const std::string& first, const std::string& second) {
    return R"({"entities": [)" + first + ", " + second + "]}";
}

TEST(EsenginePrefabs, APrefabFileCanBeSpawned) {
    Prefabs prefabs{orc_schema()};
    ASSERT_OK(prefabs.load(esengine_file("orc.prefab")));
    Scene scene{orc_schema()};
    scene.use_prefabs(prefabs);

    const Result<Entity> first = scene.spawn("Orc");
    const Result<Entity> second = scene.spawn("Orc");

    ASSERT_OK(first);
    ASSERT_OK(second);
    EXPECT_EQ(first->get<Hp>().now, 30);
    EXPECT_EQ(second->children().at(0).name(), "Axe");
    EXPECT_EQ(second->children().at(0).get<Hp>().now, 30);
    EXPECT_NE(first->guid(), second->guid());
}

TEST(EsenginePrefabs, LaterInstancesGetGuidsOfTheirOwn) {
    Scene scene{orc_schema()};
    Scene again{orc_schema()};

    const auto loaded = scene.load(esengine_file("two-instances.ecs"));
    ASSERT_OK(again.load(esengine_file("two-instances.ecs")));

    ASSERT_OK(loaded);
    EXPECT_THAT(loaded->warnings, testing::Contains(testing::Field(&Warning::message, HasSubstr("it gets a new one"))));
    const std::vector<Entity> orcs = scene.roots();
    ASSERT_EQ(orcs.size(), 2U);
    EXPECT_EQ(orcs[0].guid(), orc_guid);
    EXPECT_EQ(orcs[0].children().at(0).guid(), axe_guid);
    EXPECT_NE(orcs[1].guid(), orc_guid);
    EXPECT_NE(orcs[1].children().at(0).guid(), axe_guid);
    EXPECT_EQ(orcs[1].guid(), again.roots().at(1).guid());
}

TEST(EsenginePrefabs, ReferencesStayInsideTheirInstance) {
    for (const std::string weapon : {"", R"("id": 65537, )"}) {
        Scene scene{orc_schema()};
        ASSERT_OK(scene.load(level(orc(1, 1, weapon), orc(3, 3, weapon))));

        ASSERT_EQ(scene.roots().size(), 2U);
        for (const Entity& one : scene.roots()) {
            EXPECT_EQ(one.get<Wields>().weapon, one.children().at(0).handle());
            EXPECT_EQ(one.get<Wields>().by_guid, one.children().at(0).guid());
        }
    }
}

TEST(EsenginePrefabs, AReferenceWithTheRightIdMayLeadIntoAnotherInstance) {
    Scene scene{orc_schema()};

    ASSERT_OK(scene.load(level(orc(1, 1, R"("id": 4, )"), orc(3, 3, R"("id": 2, )"))));

    const std::vector<Entity> orcs = scene.roots();
    EXPECT_EQ(orcs.at(0).get<Wields>().weapon, orcs.at(1).children().at(0).handle());
    EXPECT_EQ(orcs.at(1).get<Wields>().weapon, orcs.at(0).children().at(0).handle());
}

TEST(EsenginePrefabs, OtherDuplicateGuidsStayErrors) {
    for (const std::string& other : {orc(3, 1, ""), std::string{R"({"id": 3, "guid": "orc"})"}}) {
        Scene scene{orc_schema()};

        const auto loaded = scene.load(level(orc(1, 1, ""), other));

        ASSERT_FALSE(loaded);
        EXPECT_THAT(loaded.error().message, HasSubstr("duplicate guid"));
    }
}

} // namespace
} // namespace keepsake::test::esengine_prefab_test
