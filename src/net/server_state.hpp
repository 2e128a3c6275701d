#pragma once

#include "net/peer.hpp"
#include "net/tool_handshake.hpp"

namespace keepsake::detail {

/// server_tick.cpp has what it sends, and server_receiving.cpp what it hears.
class ServerState {
public:
    using Handler = std::function<void(ClientId, const void*)>;

    ServerState(SceneState& state, ReplicationServerOptions options) : state_{state}, options_{std::move(options)} {}

    ClientId connect(ClientView view);
    void disconnect(ClientId client);
    Result<void> receive(ClientId client, ByteView message);
    [[nodiscard]] std::optional<NetworkMessage> next_message(ClientId client);
    Result<void> update(float dt);
    Result<void> flush();

    void listen(const Binding* type, Handler handler);
    /// To nobody in particular means to all who take it.
    Result<void> send(std::optional<ClientId> client, const Binding* type, const void* message);

    [[nodiscard]] const std::map<ClientId, Peer>& peers() const noexcept { return peers_; }
    [[nodiscard]] Peer* find(ClientId client);
    [[nodiscard]] Ownership& ownership() noexcept { return ownership_; }
    [[nodiscard]] const Scene& scene() const noexcept { return state_.scene; }
    [[nodiscard]] std::uint64_t tick() const noexcept { return tick_; }

private:
    Result<void> serve_all();
    Result<void> check_server_only() const;
    void drop_unheard_broadcasts();
    void assign_broadcast(Peer& peer, Survey& survey);
    [[nodiscard]] Peer::Context context() noexcept { return {options_, census_, failure_}; }

    Result<void> handle(Peer& peer, ByteView message);
    Result<void> greet(Peer& peer, const Value& hello);
    [[nodiscard]] std::uint64_t unused_ids() const;
    Result<void> take_changes(Peer& peer, const Value& header, ByteView body);
    Result<void> take_mail(ClientId client, Result<std::vector<Received>> mail);
    /// Whether the client may name the entity.
    [[nodiscard]] bool is_in_view(ClientId client, Id id);
    [[nodiscard]] Limits limits_for_clients() const noexcept;

    SceneState& state_;
    ReplicationServerOptions options_;
    Pace pace_{options_.interval};
    std::uint64_t tick_ = 0;
    /// What update() has let pass; nothing before its first call.
    std::optional<double> seconds_;
    std::string session_ = hex_text(random_number());
    std::uint64_t last_client_ = 0;
    MessageTypes message_types_{state_};
    std::map<const MessageType*, std::shared_ptr<const Handler>> handlers_;
    Ownership ownership_{state_};
    /// Only while there are clients.
    std::unique_ptr<Survey> survey_;
    std::list<Broadcast> broadcasts_;
    std::map<ClientId, Peer> peers_;

    LevelCensus census_;
    ToolWelcome tool_welcome_;
    /// For the next flush to report.
    Result<void> failure_;
};

[[nodiscard]] Error no_such_client(ClientId client);

} // namespace keepsake::detail
