#include "net/match.hpp"

#include <keepsake/schema.hpp>

namespace keepsake::test::messages_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

class Messages : public testing::TestWithParam<ReplicationClientOptions>, public Match {
protected:
    Messages() : Match{{.checksum_interval = {}, .max_backlog_bytes = 100'000, .max_message_bytes = 5000}} {
        server.on<Fire>([this](ClientId from, const Fire& fire) {
            EXPECT_EQ(from, guest.id);
            fired.emplace_back(fire.target, fire.power);
        });
        guest.client.on<Hit>([this](const Hit& hit) {
            const Entity victim = guest.scene.entity(hit.victim);
            hits.emplace_back(hit.cry, victim ? victim.get<Spot>().x : -1);
        });
    }

    Entity hero = place("Hero", 0);
    Entity wolf = place("Wolf", 5);
    Entity bear = place("Bear", 500);
    Guest& guest = join(ClientView::around(grid, hero, 20), GetParam());
    std::vector<std::pair<entt::entity, int>> fired;
    std::vector<std::pair<std::string, float>> hits;
};
INSTANTIATE_TEST_SUITE_P(, Messages,
                         testing::Values(ReplicationClientOptions{}, ReplicationClientOptions{.send_changes = true},
                                         ReplicationClientOptions{.max_protocol = 1},
                                         ReplicationClientOptions{.format = Format::json},
                                         ReplicationClientOptions{.format = Format::msgpack}));

TEST_P(Messages, EveryInputArrivesOnceAndInOrder) {
    for (int input = 0; input < 300; ++input) {
        ASSERT_EQ(guest.client.send(Fire{.power = 20 + input % 80}).value(), input + 1);
        input % 100 == 3 ? tick() : void();
    }
    tick();
    ASSERT_EQ(fired.size(), 300);
    for (std::size_t input = 0; input < fired.size(); ++input) {
        ASSERT_EQ(fired[input].second, 20 + input % 80);
    }
}

TEST_P(Messages, AClientCanNameOnlyWhatItSees) {
    const Entity own = guest.scene.create("Cursor");
    const entt::entity seen = guest.scene.find("Wolf").handle();
    ASSERT_OK(guest.client.send(Fire{seen, 1}));
    ASSERT_OK(guest.client.send(Fire{own.handle(), 2}));
    guest.speak();
    wolf.get<Spot>().x = 100;
    ASSERT_OK(server.flush());
    ASSERT_OK(guest.client.send(Fire{seen, 3}));
    guest.speak();
    const entt::entity null = entt::null;
    EXPECT_THAT(fired, ElementsAre(Pair(wolf.handle(), 1), Pair(null, 2), Pair(null, 3)));
}

TEST_P(Messages, ComeAfterTheStateThatTheyWereSentWith) {
    const Entity crow = place("Crow", 7);
    ASSERT_OK(server.send(guest.id, Hit{crow.handle(), "caw"}));
    ASSERT_OK(server.send_to_all(Hit{bear.handle(), "roar"}));
    tick();
    EXPECT_THAT(hits, ElementsAre(Pair("caw", 7), Pair("roar", -1)));
}

TEST_P(Messages, BringTheEntitiesThatTheyNamePastABudget) {
    server.set_budget(guest.id, 10);
    place("Hare", 1);
    const Entity crow = place("Crow", 19);
    ASSERT_OK(server.send(guest.id, Hit{crow.handle(), "caw"}));
    tick();
    EXPECT_THAT(hits, ElementsAre(Pair("caw", 19)));
}

TEST_P(Messages, OutlastTheUpdatesThatASlowClientLoses) {
    for (int turn = 0; turn < 50; ++turn) {
        wolf.get<Spot>().y += 0.125F;
        ASSERT_OK(server.send(guest.id, Hit{wolf.handle(), std::to_string(turn)}));
        ASSERT_OK(server.flush());
    }
    guest.listen();
    ASSERT_EQ(hits.size(), 50);
    EXPECT_THAT(hits.back(), Pair("49", 5));
    EXPECT_TRUE(is_shown(guest));
}

TEST_P(Messages, AClientThatNeverReadsThemIsDropped) {
    Result<void> sent;
    for (int turn = 0; turn < 200 && sent; ++turn) {
        sent = server.send(guest.id, Hit{.cry = std::string(1000, 'a')});
        ASSERT_OK(server.flush());
    }
    EXPECT_THAT(sent, fails_with(ErrorCode::limit_exceeded, "100000 bytes of messages"));
    EXPECT_FALSE(server.has_joined(guest.id));
}

TEST_P(Messages, ThatAreRefusedGoBackToTheClientAndTheRestArrive) {
    for (const int power : {101, 13, 7}) {
        ASSERT_OK(guest.client.send(Fire{.power = power}));
    }
    ASSERT_OK(guest.client.send(Stride{}));
    EXPECT_THAT(guest.client.send(Hit{.cry = std::string(5000, 'a')}),
                fails_with(ErrorCode::limit_exceeded, "Hit", "5000"));
    tick();
    EXPECT_EQ(fired.size(), 1);
    EXPECT_THAT(guest.refusals,
                ElementsAre(problem(ErrorCode::out_of_range, "Fire.power"), problem(ErrorCode::rejected, "unlucky"),
                            problem(ErrorCode::rejected, "takes no message Stride")));
}

TEST_P(Messages, AHandlerMayAnswerAndDisconnect) {
    server.on<Stride>([&](ClientId from, const Stride& stride) {
        stride.x < 0 ? server.disconnect(from) : server.send(from, Hit{.cry = "ouch"}).value();
    });
    ASSERT_OK(guest.client.send(Stride{1}));
    tick();
    EXPECT_THAT(hits, ElementsAre(Pair("ouch", -1)));
    ASSERT_OK(guest.client.send(Stride{-1}));
    ASSERT_OK(guest.client.send(Fire{}));
    while (const auto message = guest.client.next_message()) {
        static_cast<void>(server.receive(guest.id, message->bytes()));
    }
    EXPECT_THAT(fired, IsEmpty());
}

struct Blast {
    int strength = 0;
};

TEST(Message, OfAnEarlierBuildIsMigratedAndOneThatThePeerLacksIsNotSent) {
    Schema later;
    later.message<Blast>("Blast", {.version = 2, .formerly = {"Fire"}})
        .field<&Blast::strength>("strength")
        .migrate(1, 2, [](Value& data) { data["strength"] = data.take("power"); });
    Scene world{later};
    ReplicationServer server{world};
    int strength = 0;
    server.on<Blast>([&](ClientId, const Blast& blast) { strength = blast.strength; });
    Guest guest{server, {}, {}, match_schema()};
    EXPECT_THAT(guest.client.send(Fire{}), fails_with(ErrorCode::io, "not joined"));
    guest.speak();
    guest.listen();

    ASSERT_OK(guest.client.send(Fire{.power = 8}));
    guest.speak();
    EXPECT_EQ(strength, 8);
    EXPECT_THAT(guest.client.send(Stride{}), fails_with(ErrorCode::unknown_type, "the server has no message Stride"));
    EXPECT_THAT(server.send(guest.id, Blast{}), fails_with(ErrorCode::unknown_type, "the client has no message Blast"));
}

TEST(Message, AsABrowserWritesIt) {
    Match match;
    const Entity wolf = match.place("Wolf", 5);
    match.server.on<Fire>([&](ClientId from, const Fire& fire) {
        match.server.send(from, Hit{fire.target, std::to_string(fire.power)}).value();
    });
    const ClientId page = match.server.connect();
    ASSERT_OK(match.server.receive(page, R"({"type":"hello","protocol":1,"format":"json","messages":["Hit"]})"));
    ASSERT_OK(match.server.receive(page, "{\"type\":\"message\"}\n"
                                         R"({"type":"Fire","data":{"target":{"__entityRef":{"id":0}},"power":3}})"));
    ASSERT_OK(match.server.flush());
    std::string last;
    while (const auto message = match.server.next_message(page)) {
        last = message->bytes().text();
    }
    EXPECT_EQ(wolf.id(), Id{0});
    EXPECT_EQ(last, "{\"type\":\"message\"}\n"
                    R"({"type":"Hit","version":1,"data":{"victim":{"__entityRef":{"id":0}},"cry":"3"}})");
}

} // namespace
} // namespace keepsake::test::messages_test
