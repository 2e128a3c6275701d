#include "net/server_state.hpp"

#include <keepsake/replication.hpp>

namespace keepsake {
namespace {

void require_own(const detail::ServerState& server, Entity entity) {
    detail::require(!entity || &entity.scene() == &server.scene(), "the entity is not of the server's scene");
}

} // namespace

ReplicationServer::ReplicationServer(Scene& scene, ReplicationServerOptions options)
    : state_{std::make_unique<detail::ServerState>(detail::SceneState::of(scene), std::move(options))} {}

ReplicationServer::ReplicationServer(ReplicationServer&& other) noexcept = default;
ReplicationServer& ReplicationServer::operator=(ReplicationServer&& other) noexcept = default;
ReplicationServer::~ReplicationServer() = default;

ClientId ReplicationServer::connect(ClientView view) {
    return state_->connect(std::move(view));
}

void ReplicationServer::disconnect(ClientId client) {
    state_->disconnect(client);
}

void ReplicationServer::drop(ClientId client, Error reason) {
    if (detail::Peer* peer = state_->find(client)) {
        peer->drop(std::move(reason));
    }
}

void ReplicationServer::set_view(ClientId client, ClientView view) {
    if (detail::Peer* peer = state_->find(client); peer != nullptr && peer->view != view) {
        peer->view = std::move(view);
        if (peer->broadcast != nullptr) {
            peer->kept = peer->broadcast->feed.known_ids();
        }
        peer->leave_broadcast();
    }
}

void ReplicationServer::set_budget(ClientId client, std::size_t bytes) {
    if (detail::Peer* peer = state_->find(client)) {
        peer->budget = bytes;
    }
}

void ReplicationServer::set_owner(Entity entity, ClientId client) {
    require_own(*state_, entity);
    state_->ownership().set_owner(entity.handle(), state_->find(client) != nullptr ? client : ClientId{});
}

ClientId ReplicationServer::owner(Entity entity) const {
    return entity ? state_->ownership().owner_of(entity.handle()) : ClientId{};
}

void ReplicationServer::show_to_all(Entity entity, bool is_shown) {
    require_own(*state_, entity);
    state_->ownership().show_to_all(entity.handle(), is_shown);
}

bool ReplicationServer::sees(ClientId client, Entity entity) const {
    const detail::Peer* peer = state_->find(client);
    return entity && peer != nullptr && peer->has(entity.id());
}

void ReplicationServer::listen(const detail::Binding* type, std::function<void(ClientId, const void*)> handler) {
    state_->listen(type, std::move(handler));
}

Result<void> ReplicationServer::post(std::optional<ClientId> client, const detail::Binding* type, const void* message) {
    return state_->send(client, type, message);
}

std::uint64_t ReplicationServer::tick() const noexcept {
    return state_->tick();
}

Result<void> ReplicationServer::receive(ClientId client, ByteView message) {
    return state_->receive(client, message);
}

std::optional<NetworkMessage> ReplicationServer::next_message(ClientId client) {
    return state_->next_message(client);
}

Result<void> ReplicationServer::update(float dt) {
    return state_->update(dt);
}

Result<void> ReplicationServer::flush() {
    return state_->flush();
}

std::vector<ClientId> ReplicationServer::clients() const {
    std::vector<ClientId> joined;
    for (const auto& [client, peer] : state_->peers()) {
        if (peer.has_joined()) {
            joined.push_back(client);
        }
    }
    return joined;
}

bool ReplicationServer::has_joined(ClientId client) const {
    const auto* peer = state_->find(client);
    return peer != nullptr && peer->has_joined();
}

bool ReplicationServer::is_tool(ClientId client) const {
    const auto* peer = state_->find(client);
    return peer != nullptr && peer->has_joined() && peer->terms->is_tool;
}

std::optional<Error> ReplicationServer::drop_reason(ClientId client) const {
    const auto* peer = state_->find(client);
    return peer != nullptr ? peer->drop_reason : std::nullopt;
}

} // namespace keepsake
