#include "net/session.hpp"

namespace keepsake::test::tool_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

enum class Rarity : std::uint8_t { common, mythic };
struct Odds {
    int one_in = 4096;
};
struct Drop {
    Rarity rarity = Rarity::common;
};
struct DropTable {
    std::vector<Odds> odds;
    Rarity best = Rarity::mythic;
};

const Schema& no_types() {
    static const Schema schema = Schema::verbatim();
    return schema;
}

Result<void> take_all(ClientId /*client*/, const Delta& /*changes*/) {
    return {};
}

/// A server of the first release passes over these keys, so it answers as today's does to a hello without them.
Result<void> meet_first_release(ReplicationServer& server, ClientId id, ReplicationClient& tool) {
    Value hello = from_json(tool.next_message()->bytes()).value();
    hello.erase("tool");
    hello.erase("protocols");
    Result<void> met = server.receive(id, to_json(hello));
    met = met ? server.flush() : met;
    for (std::optional<NetworkMessage> message; met && (message = server.next_message(id));) {
        met = tool.receive(message->bytes());
    }
    return met;
}

TEST(Tool, IsToldFromAPlayer) {
    Session game{{.describe_types = true}};
    const Guest& player = game.join();
    const Guest& tool = game.join({.is_tool = true}, {}, no_types());

    EXPECT_FALSE(game.server.is_tool(player.id));
    EXPECT_TRUE(game.server.is_tool(tool.id));
    EXPECT_THAT(player.heard, Not(HasSubstr("keepsakeSchema")));
    EXPECT_THAT(player.heard, Not(HasSubstr("acceptsChanges")));
    EXPECT_FALSE(tool.client.server_info().may_accept_changes);
}

TEST(Tool, GetsTheTypesOnlyIfTheServerDescribesThem) {
    Session silent;
    Session open{{.describe_types = true}};

    EXPECT_FALSE(silent.join({.is_tool = true}, {}, no_types()).client.server_info().schema_file);
    const ServerInfo& info = open.join({.is_tool = true}, {}, no_types()).client.server_info();
    ASSERT_TRUE(info.schema_file);
    EXPECT_EQ(info.schema_file->to_json(), SchemaFile::of(net_schema())->to_json());
}

TEST(Tool, LearnsNothingOfServerOnlyTypes) {
    Schema schema;
    schema.enumeration<Rarity>("Rarity").value(Rarity::common, "common").value(Rarity::mythic, "mythic");
    schema.type<Odds>("Odds").field<&Odds::one_in>("oneIn");
    schema.component<Drop>("Drop").field<&Drop::rarity>("rarity");
    schema.resource<DropTable>("DropTable").field<&DropTable::odds>("odds").field<&DropTable::best>("best");
    Scene scene{schema};
    ReplicationServer server{scene, {.server_only = {"DropTable"}, .describe_types = true}};
    Guest tool{server, {.is_tool = true}, {}, no_types()};
    tool.speak();
    tool.listen();

    ASSERT_TRUE(tool.client.server_info().schema_file);
    const Value& types = tool.client.server_info().schema_file->content()["types"];
    EXPECT_TRUE(types.contains("Drop") && types.contains("Rarity"));
    EXPECT_THAT(tool.heard, Not(testing::AnyOf(HasSubstr("DropTable"), HasSubstr("Odds"))));
}

TEST(Tool, FollowsAndEditsAWorldThatKeepsChanging) {
    Session game{{.accept = take_all}};
    const Entity hero = game.scene.create("Hero");
    hero.add<Position>();
    game.scene.registry().ctx().emplace<Vault>();
    Guest& tool = game.join({.send_changes = true, .is_tool = true}, {}, no_types());

    for (int tick = 1; tick <= 4; ++tick) {
        hero.get<Position>().x = tick;
        game.scene.registry().ctx().get<Vault>().gold = tick;
        ASSERT_OK(tool.scene.find("Hero").write("Position", Value::Object{{"y", 10 * tick}}));
        game.tick();
    }
    game.tick();

    EXPECT_EQ(hero.get<Position>().x, 4);
    EXPECT_EQ(hero.get<Position>().y, 40);
    EXPECT_EQ(tool.scene.find("Hero").read("Position").value()["x"], 4);
    EXPECT_EQ(std::as_const(tool.scene).data()["Vault"]["gold"], 4);
    EXPECT_THAT(tool.refusals, IsEmpty());
    EXPECT_THAT(tool.resyncs, IsEmpty());
}

TEST(Tool, LearnsTheSceneVersionFromAServerOfTheFirstRelease) {
    Schema schema;
    schema.set_scene_version(3);
    Scene world{schema};
    world.create("Hero");
    ReplicationServer server{world};
    Scene first{no_types()};
    ReplicationClient guess{first, {.is_tool = true}};

    EXPECT_THAT(meet_first_release(server, server.connect(), guess), fails_with(ErrorCode::version_mismatch, "3"));
    ASSERT_EQ(guess.server_info().scene_version, 3U);

    const Schema third = Schema::verbatim(3);
    Scene second{third};
    ReplicationClient tool{second, {.is_tool = true}};
    ASSERT_OK(meet_first_release(server, server.connect(), tool));
    EXPECT_TRUE(second.find("Hero"));
    EXPECT_TRUE(tool.server_info().may_accept_changes);
    EXPECT_FALSE(tool.server_info().schema_file);
}

TEST(Tool, IsHeldToTheGamesValidators) {
    Session game{{.accept = take_all}};
    game.scene.create("Hero").add<Health>();
    Guest& tool = game.join({.send_changes = true, .is_tool = true}, {}, no_types());

    ASSERT_OK(tool.scene.find("Hero").write("Health", Value::Object{{"current", 13}}));
    game.tick(2);

    EXPECT_THAT(tool.refusals, ElementsAre(problem(ErrorCode::rejected, "unlucky")));
    EXPECT_EQ(tool.scene.find("Hero").read("Health").value()["current"], 100);
}

} // namespace
} // namespace keepsake::test::tool_test
