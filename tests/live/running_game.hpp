#pragma once

#include "support/support.hpp"

#include <keepsake/websocket.hpp>

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>

namespace keepsake::test {

struct Stats {
    int hp = 100;
    /// The game raises it each frame.
    std::uint64_t age = 0;
    entt::entity friend_of = entt::null;
};
/// A resource.
struct Weather {
    int rain = 0;
};

/// A game of scene version 3 on a thread and a free port of loopback. It has a Placed "Hero", and a "Wolf" from a
/// prefab.
class RunningGame {
public:
    explicit RunningGame(WebSocketServerOptions options = {});
    RunningGame(const RunningGame&) = delete;
    RunningGame& operator=(const RunningGame&) = delete;
    ~RunningGame();

    /// Options with which it takes every edit and describes its types.
    [[nodiscard]] static WebSocketServerOptions open_to_tools();

    [[nodiscard]] std::uint16_t port() const { return server_->port(); }
    [[nodiscard]] std::string address() const { return "ws://127.0.0.1:" + std::to_string(port()); }
    /// The game stands still for as long as the job runs.
    void between_frames(const std::function<void(Scene&)>& job);
    [[nodiscard]] Stats stats_of(std::string_view name);

private:
    Scene scene_;
    std::optional<WebSocketServer> server_;
    std::mutex frame_;
    std::atomic<bool> is_over_ = false;
    std::thread thread_;
};

} // namespace keepsake::test
