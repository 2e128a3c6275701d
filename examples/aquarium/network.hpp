#pragma once

#include "rules.hpp"

#include <keepsake/websocket.hpp>

#include <optional>
#include <string>
#include <vector>

namespace aquarium {

inline constexpr std::uint16_t default_port = 7777;

/// Who else plays. Only the host simulates, loads and rewinds; a guest shows the host's world and sends its Helm.
/// Until host() or join(), it is a host that nobody can reach.
class Network {
public:
    explicit Network(ks::Scene& scene) : scene_{scene} {}
    Network(const Network&) = delete;
    Network& operator=(const Network&) = delete;

    /// `where` is empty, `PORT` or `ADDRESS:PORT`. Without an address, only this machine can join.
    /// Tools may attach and look; with `accept_edits` they may change the world too.
    ks::Result<void> host(std::string_view where, bool accept_edits = false);
    /// `HOST:PORT`. It fails only on a bad address; what happens to the connection shows in trouble().
    ks::Result<void> join(std::string_view where);
    /// Call it each frame.
    void poll();

    [[nodiscard]] bool is_guest() const { return client_.has_value(); }
    /// Whether the scene is the host's world of this moment.
    [[nodiscard]] bool in_step() const { return !client_ || client_->in_step(); }
    [[nodiscard]] std::uint64_t own_player();
    /// The host and its guests. A tool is no player.
    [[nodiscard]] std::vector<std::uint64_t> players();
    /// Where it listens or what it joins; empty if neither.
    [[nodiscard]] const std::string& address() const { return address_; }
    /// What is wrong at the moment; empty if nothing is.
    [[nodiscard]] const std::string& trouble() const { return trouble_; }

private:
    ks::Scene& scene_;
    std::string address_;
    std::string trouble_;
    bool has_joined_ = false;
    std::optional<ks::WebSocketServer> server_;
    std::optional<ks::WebSocketClient> client_;
};

} // namespace aquarium
