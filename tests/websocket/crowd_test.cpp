#include "net/match.hpp"
#include "websocket/peers.hpp"

#include <keepsake/websocket.hpp>

#include <malloc.h>
#include <sys/resource.h>

#include <cmath>

namespace keepsake::test::crowd_test {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t crowd_size = 200;

/// 0 under a sanitizer, which has a heap of its own.
std::size_t heap_in_use() {
    const auto heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

class WebSocketCrowd : public testing::Test {
protected:
    struct Player {
        Scene scene{match_schema()};
        std::optional<WebSocketClient> client;
        int sent = 0;
        int answered = 0;
    };

    WebSocketCrowd() {
        // Each client has a few descriptors for its own event loop.
        rlimit files{};
        getrlimit(RLIMIT_NOFILE, &files);
        files.rlim_cur = std::max<rlim_t>(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 4096));
        setrlimit(RLIMIT_NOFILE, &files);

        const auto admit = [this](const Applicant& applicant) -> Result<ClientView> {
            if (applicant.token == "everything") {
                return ClientView{};
            }
            const Entity avatar = avatars[applicant.client] = scene.create("Avatar");
            avatar.add<Spot>(static_cast<float>(random() % 400), static_cast<float>(random() % 100));
            avatar.add<Purse>(static_cast<int>(applicant.client));
            server->replication().set_owner(avatar, applicant.client);
            return ClientView::around(grid, avatar, 20);
        };
        const auto on_leave = [this](ClientId client, const Error&) {
            if (const auto gone = avatars.extract(client)) {
                gone.mapped().destroy();
            }
        };
        server.emplace(WebSocketServer::listen(scene, {.admit = admit,
                                                       .on_leave = on_leave,
                                                       .replication = {.interval = 0ms, .max_backlog_bytes = 1 << 20}})
                           .value());
        server->replication().on<Stride>([this](ClientId from, const Stride& stride) {
            avatars.at(from).get<Spot>().x += stride.x;
            server->replication().send(from, Hit{avatars.at(from).handle(), "moved"}).value();
        });
    }

    void join() {
        Player& player = players.emplace_back();
        const auto fail = [](const Error& cause) { ADD_FAILURE() << cause.message; };
        const Format format = players.size() % 20 == 0 ? Format::json : Format::packed;
        player.client.emplace(
            WebSocketClient::connect(
                player.scene, "127.0.0.1:" + std::to_string(server->port()),
                {.handshake_timeout = 60s, .on_disconnect = fail, .replication = {.format = format, .on_resync = fail}})
                .value());
        player.client->replication().on<Hit>(
            [&player](const Hit& hit) { player.answered += player.scene.entity(hit.victim).has<Purse>() ? 1 : 0; });
    }

    void poll() {
        ASSERT_OK(server->poll());
        for (Player& player : players) {
            ASSERT_OK(player.client->poll());
        }
    }

    /// The limit only keeps a failure from hanging.
    bool until(const std::function<bool(Player&)>& holds) {
        const auto limit = std::chrono::steady_clock::now() + 120s;
        while (!std::ranges::all_of(players, holds) && std::chrono::steady_clock::now() < limit && !HasFailure()) {
            poll();
        }
        return std::ranges::all_of(players, holds);
    }

    /// One is cut off without a word and another joins, some walk, and the noise changes.
    void play(int rounds) {
        for (; rounds > 0; --rounds) {
            players.erase(std::next(players.begin(), static_cast<std::ptrdiff_t>(random() % players.size())));
            join();
            for (Player& player : players) {
                if (player.client->in_step() && random() % 8 == 0) {
                    ASSERT_OK(player.client->replication().send(Stride{static_cast<float>(random() % 9) - 4}));
                    ++player.sent;
                }
            }
            std::ranges::generate(noise.get<Bag>().items, [this] { return static_cast<int>(random()); });
            poll();
        }
        ASSERT_TRUE(until([this](Player& player) { return is_equal(player); }));
    }

    bool is_equal(Player& player) {
        const ClientId id = player.client->replication().id();
        if (!player.client->in_step() || player.answered != player.sent || avatars.size() != players.size()) {
            return false;
        }
        std::size_t seen = 0;
        for (const auto& [owner, avatar] : avatars) {
            const Spot& eye = avatars.at(id).get<Spot>();
            const Spot& place = avatar.get<Spot>();
            const float distance = std::hypot(place.x - eye.x, place.y - eye.y);
            const Entity copy = player.scene.find(avatar.id());
            if (copy ? distance > 21 || copy.get<Spot>().x != place.x || copy.has<Purse>() != (owner == id)
                     : distance <= 20) {
                return false;
            }
            seen += copy ? 1U : 0U;
        }
        return seen == player.scene.entity_count();
    }

    std::mt19937 random{18};
    Scene scene{match_schema()};
    /// It has no place, so only a view of everything gets it.
    Entity noise = scene.create("Noise");
    InterestGrid grid{scene, [](const Spot& spot) { return Point{spot.x, spot.y}; }, {.cell = 10}};
    std::map<ClientId, Entity> avatars;
    std::optional<WebSocketServer> server;
    std::list<Player> players;
};

TEST_F(WebSocketCrowd, AllEndEqualAndMemoryIsLevelWithJoinsKillsAndOneThatNeverReads) {
    noise.add<Bag>(std::vector<int>(100'000));
    const RawClient deaf{server->port()};
    deaf.upgrade("/?token=everything");
    while (players.size() < crowd_size) {
        join();
        players.size() % 25 == 0 ? poll() : void();
    }
    deaf.say(RawClient::frame(R"({"type":"hello","protocol":1,"protocols":[2]})"));
    ASSERT_TRUE(until([](Player& player) { return player.client->in_step(); }));

    play(30);
    const std::size_t early = heap_in_use();
    // The one that never reads is due 24 MB in these.
    play(60);
    EXPECT_EQ(server->replication().clients().size(), crowd_size + 1);
    EXPECT_LE(heap_in_use(), early + (std::size_t{4} << 20));
}

} // namespace
} // namespace keepsake::test::crowd_test
