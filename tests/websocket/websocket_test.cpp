#include "net/world.hpp"
#include "support/support.hpp"
#include "websocket/peers.hpp"

#include <keepsake/checksum.hpp>
#include <keepsake/file.hpp>
#include <keepsake/tracker.hpp>
#include <keepsake/websocket.hpp>

#include <list>
#include <thread>

namespace keepsake::test::websocket_test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

constexpr std::string_view hello = R"({"type":"hello","protocol":1,"sendsChanges":true})";

class WebSocket : public testing::Test {
protected:
    struct Player {
        Scene scene{net_schema()};
        std::optional<WebSocketClient> client;
        std::vector<Error> disconnects;
    };

    WebSocket() { hero.add<Position>(); }

    void listen(WebSocketServerOptions options = {}) {
        options.replication.interval = 5ms;
        options.on_leave = [this](ClientId, const Error& reason) { leaves.push_back(reason); };
        server.emplace(WebSocketServer::listen(scene, std::move(options)).value());
        url = std::string{"ws://127.0.0.1:"}.append(std::to_string(server->port()));
    }

    Player& join(WebSocketClientOptions options = {}) {
        Player& player = players.emplace_back();
        options.first_retry = 5ms;
        options.longest_retry = 50ms;
        options.on_disconnect = [&player](const Error& reason) { player.disconnects.push_back(reason); };
        player.client.emplace(WebSocketClient::connect(player.scene, url, std::move(options)).value());
        return player;
    }

    /// Plays frames until the condition holds. The limit only keeps a failure from hanging.
    bool until(const std::function<bool()>& holds) {
        const auto limit = std::chrono::steady_clock::now() + 60s;
        while (!holds()) {
            if (std::chrono::steady_clock::now() > limit) {
                return false;
            }
            EXPECT_OK(server ? server->poll() : Result<void>{});
            for (Player& player : players) {
                static_cast<void>(player.client->poll());
            }
            std::this_thread::sleep_for(1ms);
        }
        return true;
    }

    /// Whether a new change reaches the player.
    bool follows(Player& player) {
        ++hero.get<Position>().x;
        return until([&] { return player.client->in_step() && mirrors(player.scene, scene); });
    }

    Scene scene{net_schema()};
    Entity hero = scene.create("Hero");
    std::optional<WebSocketServer> server;
    std::string url;
    std::vector<Error> leaves;
    std::list<Player> players;
};

TEST_F(WebSocket, ClientsFollowInEveryFormat) {
    std::vector<ClientId> joined;
    listen({.on_join = [&](ClientId client) { joined.push_back(client); }});
    // More than one write takes.
    hero.add<Secret>(std::string(300'000, 'x'));
    for (const Format format : {Format::packed, Format::json, Format::msgpack}) {
        Player& player = join({.replication = {.format = format}});
        ASSERT_TRUE(follows(player) && follows(player));
        EXPECT_EQ(player.client->replication().id(), joined.back());
    }
    EXPECT_EQ(server->replication().clients(), joined);
}

TEST_F(WebSocket, TheHookAdmitsByTokenAndOriginAndChoosesTheView) {
    std::vector<Applicant> applicants;
    listen({.admit = [&](const Applicant& applicant) -> Result<ClientView> {
        applicants.push_back(applicant);
        return applicant.token == "open sesame&" ? Result<ClientView>{all_but_hidden()} : reject("wrong token");
    }});
    scene.create("Spy").add<Hidden>();
    Player& friendly = join({.token = "open sesame&"});
    Player& stranger = join({.token = "guess"});
    ASSERT_TRUE(until([&] { return friendly.client->in_step() && stranger.client->has_given_up(); }));
    EXPECT_TRUE(mirrors(friendly.scene, scene, all_but_hidden()));
    EXPECT_THAT(stranger.client->poll(), fails_with(ErrorCode::rejected, "403", "wrong token"));
    EXPECT_EQ(stranger.scene.entity_count(), 0);

    RawClient page{server->port()};
    page.upgrade("/room?a=b&token=open+sesame%26", "Origin: https://example.com\r\n");
    ASSERT_TRUE(until([&] { return page.has_heard("101 Switching"); }));
    EXPECT_EQ(applicants.back().origin, "https://example.com");
    EXPECT_EQ(applicants.back().path, "/room");
    EXPECT_EQ(applicants.back().address, "127.0.0.1");
}

TEST_F(WebSocket, WithoutAHookWebPagesAreRefused) {
    listen();
    RawClient page{server->port()};
    page.upgrade("/", "Origin: https://example.com\r\n");
    EXPECT_TRUE(until([&] { return page.has_heard("403") && page.is_cut(); }));
}

TEST_F(WebSocket, BadMessagesDropThatClientAloneAndChangeNothing) {
    listen({.max_messages_per_second = 20,
            .replication = {.accept = [](ClientId, const Delta&) { return Result<void>{}; }}});
    Player& bystander = join();
    ASSERT_TRUE(follows(bystander));
    const std::string before = saved_json(scene);

    std::string flood;
    for (int i = 0; i < 2000; ++i) {
        flood += RawClient::frame(R"({"type":"resync"})");
    }
    const std::vector<std::pair<std::string, ProblemMatcher>> offences{
        {RawClient::frame("{not JSON"), problem(ErrorCode::malformed)},
        {RawClient::frame("{\"type\":\"changes\"}\n{\"entityChanges\":7}"),
         problem(ErrorCode::type_mismatch, "the changes")},
        {RawClient::frame("\xff\xfe"), problem(ErrorCode::malformed)},
        {"\x81\x02hi", problem(ErrorCode::malformed, "mask")},
        // Only the head of a frame of a terabyte.
        {std::string{"\x82\xff\0\0\1\0\0\0\0\0\0\0\0\0", 14}, problem(ErrorCode::limit_exceeded, "1048576")},
        {flood, problem(ErrorCode::limit_exceeded, "20 messages")}};
    for (const auto& [bytes, reason] : offences) {
        std::optional<RawClient> offender{server->port()};
        offender->upgrade();
        ASSERT_TRUE(until([&] { return offender->has_heard("\r\n\r\n"); }));
        offender->say(RawClient::frame(hello) + bytes);
        // The head of a closing frame.
        ASSERT_TRUE(until([&] { return offender->has_heard("\x88\x02"); }));
        offender.reset();
        ASSERT_TRUE(until([&] { return !leaves.empty(); }));
        EXPECT_THAT(std::exchange(leaves, {}), ElementsAre(reason));
    }
    for (const char* request : {"\x16\x03\x01 not HTTP\r\n\r\n", "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"}) {
        RawClient lost{server->port()};
        lost.say(request);
        ASSERT_TRUE(until([&] { return lost.is_cut(); }));
    }
    EXPECT_EQ(saved_json(scene), before);
    EXPECT_TRUE(follows(bystander));
    EXPECT_THAT(bystander.disconnects, testing::IsEmpty());
}

TEST_F(WebSocket, AClientGivesUpOnAWorldBeyondItsLimit) {
    listen();
    hero.add<Secret>(std::string(5000, 'x'));
    Player& player = join({.max_message_bytes = 4000});
    ASSERT_TRUE(until([&] { return player.client->has_given_up(); }));
    EXPECT_THAT(player.client->poll(), fails_with(ErrorCode::limit_exceeded, "4000 bytes"));
}

TEST_F(WebSocket, AHandshakeThatIsNeverFinishedIsCut) {
    listen({.handshake_timeout = 50ms});
    RawClient silent{server->port()};
    RawClient without_hello{server->port()};
    without_hello.upgrade();
    EXPECT_TRUE(until([&] { return silent.is_cut() && without_hello.is_cut(); }));
}

TEST_F(WebSocket, OnlyAClientThatAnswersPingsStays) {
    listen({.ping_interval = 200ms});
    Player& idle = join();
    ASSERT_TRUE(follows(idle));
    RawClient mute{server->port()};
    mute.upgrade();
    ASSERT_TRUE(until([&] { return mute.has_heard("\r\n\r\n"); }));
    mute.say(RawClient::frame(hello));
    ASSERT_TRUE(until([&] { return !leaves.empty(); }));
    EXPECT_THAT(leaves, ElementsAre(problem(ErrorCode::io, "ping")));
    EXPECT_THAT(server->replication().clients(), ElementsAre(idle.client->replication().id()));
}

TEST_F(WebSocket, AClientWaitsForAFullServerAndNotAfterBeingDropped) {
    listen({.max_clients = 1});
    Player& first = join();
    ASSERT_TRUE(follows(first));
    Player& second = join();
    ASSERT_TRUE(until([&] { return !second.disconnects.empty(); }));
    EXPECT_THAT(second.disconnects.front(), problem(ErrorCode::io, "the server is full"));

    server->replication().drop(first.client->replication().id(), reject("time is up"));
    EXPECT_TRUE(follows(second));
    EXPECT_THAT(first.client->poll(), fails_with(ErrorCode::rejected, "time is up"));
}

TEST_F(WebSocket, AClientComesBackAfterARestartAndKeepsItsEntities) {
    listen();
    Player& player = join();
    Player& quitter = join({.reconnect = false});
    ASSERT_TRUE(follows(player) && follows(quitter));
    const Entity copy = player.scene.find("Hero");
    const std::uint16_t port = server->port();
    EXPECT_THAT(WebSocketServer::listen(scene, {.port = port}).error(), problem(ErrorCode::io, "cannot listen"));
    server.reset();
    listen({.port = port});

    EXPECT_TRUE(follows(player));
    EXPECT_EQ(player.scene.find("Hero"), copy);
    EXPECT_EQ(player.disconnects.size(), 1);
    EXPECT_TRUE(until([&] { return quitter.client->has_given_up(); }));
}

TEST_F(WebSocket, BadArgumentsAreRefusedAtOnce) {
    for (const char* bad : {"", "http://localhost:1", "localhost:0", "localhost:65536", "localhost:x", "ws://:1", "::1",
                            "localhost:1/a b"}) {
        EXPECT_THAT(WebSocketClient::connect(scene, bad).error(),
                    problem(ErrorCode::invalid_argument, "cannot connect"))
            << bad;
    }
    // Nothing connects before a poll.
    for (const char* good : {"localhost:1", "WS://[::1]:1/a?b=ws://c", "ws://localhost?a"}) {
        EXPECT_OK(WebSocketClient::connect(scene, good)) << good;
    }
    EXPECT_THAT(WebSocketClient::connect(scene, "localhost:1", {.token = "a\r\nb"}).error(),
                problem(ErrorCode::invalid_argument, "token"));
    EXPECT_THAT(WebSocketServer::listen(scene, {.address = "here"}).error(),
                problem(ErrorCode::invalid_argument, "here"));
    EXPECT_THAT(WebSocketServer::listen(scene, {.replication = {.server_only = {"Typo"}}}).error(),
                problem(ErrorCode::invalid_argument, "Typo"));
}

/// Edits while the phase is "play", says when it has stopped, and saves its world at the "end". Odd seats only watch.
bool play_as_client(const std::string& url, unsigned seat, unsigned seed, const std::filesystem::path& file) {
    Scene scene{net_schema()};
    std::mt19937 random{seed};
    bool never_resynced = true;
    const bool edits = seat % 2 == 0;
    auto client =
        WebSocketClient::connect(scene, url,
                                 {.token = seat % 3 == 0 ? "filtered" : "",
                                  .handshake_timeout = 60s,
                                  .replication = {.format = static_cast<Format>(seat / 2 % 3),
                                                  .send_changes = edits,
                                                  .share = [](Entity) { return true; },
                                                  .interval = 10ms,
                                                  .on_resync = [&](const Error&) { never_resynced = false; }}})
            .value();
    for (const Value& data = scene.data(); data["phase"] != "end"; std::this_thread::sleep_for(10ms)) {
        if (edits && data["phase"] == "play") {
            edit_at_random(scene, random);
        } else if (edits && data["phase"] == "stop" && client.replication().flush() &&
                   !client.replication().awaits_answer()) {
            scene.data()[std::to_string(seat)] = "stopped";
        }
        if (!client.poll()) {
            return false;
        }
    }
    return never_resynced && scene.save_file(file);
}

TEST_F(WebSocket, EightProcessesWithRandomEditsJoinsAndKillsEndEqual) {
    const ClientView filtered = all_but_hidden();
    int offered = 0;
    listen({.admit = [&](const Applicant& applicant) { return applicant.token.empty() ? ClientView{} : filtered; },
            .handshake_timeout = 60s,
            .replication = {.checksum_interval = 50ms, .accept = [&](ClientId, const Delta&) {
                                return ++offered % 7 != 0 ? Result<void>{} : reject("not now");
                            }}});
    const TempFolder folder;
    const auto file_of = [&](unsigned seat) { return folder.path() / std::to_string(seat); };
    std::mt19937 random{7};
    std::array<std::optional<Child>, 8> seats;
    const auto start = [&](unsigned seat) {
        seats[seat].emplace(
            [&, seed = static_cast<unsigned>(random())] { return play_as_client(url, seat, seed, file_of(seat)); });
    };
    const auto play_until = [&](const std::function<bool()>& holds) {
        return until([&] {
            if (random() % 4 == 0) {
                edit_at_random(scene, random);
            }
            return holds();
        });
    };

    scene.data()["phase"] = "play";
    for (unsigned round = 0; round < 16; ++round) {
        // Once all seats are taken, this kills a process.
        start(round < seats.size() ? round : static_cast<unsigned>(random() % seats.size()));
        ASSERT_TRUE(play_until([&, goal = offered + 5] { return offered >= goal; }));
    }
    scene.data()["phase"] = "stop";
    ASSERT_TRUE(until([&] {
        return std::ranges::all_of(std::array{"0", "2", "4", "6"},
                                   [&](const char* seat) { return scene.data().contains(seat); });
    }));
    scene.data()["phase"] = "end";
    for (unsigned seat = 0; seat < seats.size(); ++seat) {
        ASSERT_TRUE(until([&] { return seats[seat]->has_ended(); }));
        ASSERT_TRUE(seats[seat]->has_succeeded()) << seat;
        Snapshot theirs;
        ASSERT_OK(decode(read_file(file_of(seat)).value(), theirs));
        const Tracker ours{scene, {.entities = [&](Entity entity) { return seat % 3 != 0 || filtered.sees(entity); }}};
        EXPECT_EQ(first_difference(ours.baseline().value(), theirs), std::nullopt) << seat;
    }
}

TEST_F(WebSocket, AnESEngineSceneInNodeFollows) {
    listen({.replication = {.server_only = {"Grudges"}}});
    std::mt19937 random{3};
    const auto edit = [&](int times) {
        for (; times > 0; --times) {
            edit_at_random(scene, random);
        }
    };
    for (const char* format : {"json", "msgpack"}) {
        SCOPED_TRACE(format);
        const TempFolder folder;
        const std::filesystem::path file = folder.path() / "world.json";
        scene.data()["phase"] = "play";
        edit(60);
        Child node{[&] {
            return execlp("node", "node", KEEPSAKE_PEERS_DIR "/esengine_replica.mjs", url.c_str(), format, file.c_str(),
                          nullptr) == 0;
        }};
        ASSERT_TRUE(until([&] { return !server->replication().clients().empty() || node.has_ended(); }));
        for (int tick = 0; tick < 40; ++tick) {
            edit(4);
            ASSERT_OK(server->replication().flush());
            ASSERT_OK(server->poll());
        }
        scene.data()["phase"] = "end";
        ASSERT_TRUE(until([&] { return node.has_ended() && server->replication().clients().empty(); }));
        ASSERT_TRUE(node.has_succeeded()) << "run `npm ci` in tests/peers, or use scripts/test";

        const Value theirs = from_json(read_file(file).value()).value();
        const auto id_of = [](Entity entity) {
            return entity ? Value{static_cast<std::uint64_t>(entity.id())} : Value{};
        };
        Value ours = Value::Object{{"weather", std::as_const(scene).data()["weather"]}};
        for (const auto [handle] : scene.registry().storage<entt::entity>().each()) {
            const Entity entity = scene.entity(handle);
            const auto* position = entity.try_get<Position>();
            const auto* follower = entity.try_get<Follower>();
            ours[to_json(id_of(entity))] =
                Value::Array{entity.name(),
                             id_of(entity.parent()),
                             entity.has<Hidden>(),
                             position != nullptr ? Value::Array{position->x, position->y} : Value{},
                             entity.has<Health>() ? entity.get<Health>().current : Value{},
                             follower != nullptr ? id_of(scene.entity(follower->target)) : Value{}};
        }
        EXPECT_EQ(theirs, ours);
    }
}

} // namespace

} // namespace keepsake::test::websocket_test
