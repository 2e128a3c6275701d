#include "net/client_state.hpp"

#include <keepsake/replication.hpp>

namespace keepsake {

ReplicationClient::ReplicationClient(Scene& scene, ReplicationClientOptions options)
    : state_{std::make_unique<detail::ClientState>(detail::SceneState::of(scene), std::move(options))} {}

ReplicationClient::ReplicationClient(ReplicationClient&& other) noexcept = default;
ReplicationClient& ReplicationClient::operator=(ReplicationClient&& other) noexcept = default;
ReplicationClient::~ReplicationClient() = default;

void ReplicationClient::restart() {
    state_->restart();
}

Result<void> ReplicationClient::receive(ByteView message) {
    return state_->receive(message);
}

std::optional<NetworkMessage> ReplicationClient::next_message() {
    return state_->next_message();
}

Result<void> ReplicationClient::update(float dt) {
    return state_->update(dt);
}

Result<void> ReplicationClient::flush() {
    return state_->flush();
}

void ReplicationClient::listen(const detail::Binding* type, std::function<void(const void*)> handler) {
    state_->listen(type, std::move(handler));
}

Result<std::uint64_t> ReplicationClient::post(const detail::Binding* type, const void* message) {
    return state_->send(type, message);
}

Result<void> ReplicationClient::add_prediction(Entity entity, const detail::Binding* type,
                                               std::function<void(Entity, const void*, std::uint64_t)> handler) {
    return state_->predict(entity, type, std::move(handler));
}

Result<void> ReplicationClient::remove_prediction(Entity entity, const detail::Binding* type) {
    return state_->stop_predicting(entity, type);
}

std::uint64_t ReplicationClient::last_taken() const noexcept {
    return state_->last_taken();
}

std::uint64_t ReplicationClient::server_tick() const noexcept {
    return state_->moment().tick;
}

std::chrono::milliseconds ReplicationClient::server_time() const noexcept {
    return std::chrono::milliseconds{static_cast<std::int64_t>(state_->moment().milliseconds)};
}

std::uint32_t ReplicationClient::protocol() const noexcept {
    return state_->protocol();
}

Scene& ReplicationClient::scene() const noexcept {
    return state_->scene();
}

bool ReplicationClient::in_step() const noexcept {
    return state_->in_step();
}

bool ReplicationClient::awaits_answer() const noexcept {
    return state_->awaits_answer();
}

ClientId ReplicationClient::id() const noexcept {
    return state_->id();
}

const ServerInfo& ReplicationClient::server_info() const noexcept {
    return state_->server_info();
}

} // namespace keepsake
