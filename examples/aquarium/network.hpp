#pragma once

#include "rules.hpp"

#include <keepsake/interpolator.hpp>
#include <keepsake/websocket.hpp>

#include <optional>
#include <string>
#include <vector>

namespace aquarium {

inline constexpr std::uint16_t default_port = 7777;

/// Who else plays. Only the host simulates, loads and rewinds; a guest shows the host's world and sends its keys.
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
    void poll(float dt = 0);
    /// For a guest, each frame.
    void send_keys(Vec2 thrust);

    /// Where to draw an entity that has a Transform. For a guest that is between two of the host's updates.
    [[nodiscard]] Vec2 place_of(ks::Entity entity) const;
    /// How far the Clock has probably run since the last update; 0 for the host.
    [[nodiscard]] float ticks_ahead() const { return ticks_ahead_; }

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

    /// Why the host last refused a message.
    [[nodiscard]] const std::string& refusal() const { return refusal_; }

private:
    ks::Scene& scene_;
    std::string address_;
    std::string trouble_;
    std::string refusal_;
    bool has_joined_ = false;
    std::optional<ks::WebSocketServer> server_;
    std::optional<ks::WebSocketClient> client_;
    std::optional<ks::Interpolator<Transform>> smooth_;
    std::uint64_t last_tick_ = 0;
    float ticks_ahead_ = 0;
    Vec2 sent_thrust_;
    std::uint64_t last_sent_ = 0;
};

} // namespace aquarium
