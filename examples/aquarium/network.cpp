#include "network.hpp"

#include <charconv>

namespace aquarium {
namespace {

constexpr std::chrono::milliseconds interval{50};

ks::Result<ks::WebSocketServerOptions> parse_address(std::string_view where) {
    ks::WebSocketServerOptions options{.port = default_port};
    if (where.empty()) {
        return options;
    }
    std::string_view port = where;
    if (const std::size_t colon = where.rfind(':'); colon != std::string_view::npos) {
        const bool in_brackets = where.starts_with('[') && where.substr(0, colon).ends_with(']');
        options.address = in_brackets ? where.substr(1, colon - 2) : where.substr(0, colon);
        port = where.substr(colon + 1);
    }
    const auto [end, problem] = std::from_chars(port.data(), port.data() + port.size(), options.port);
    if (problem != std::errc{} || end != port.data() + port.size()) {
        return ks::Error{ks::ErrorCode::invalid_argument,
                         "--host " + std::string{where} + ": expected PORT or ADDRESS:PORT, with a port up to 65535"};
    }
    return options;
}

} // namespace

ks::Result<void> Network::host(std::string_view where, bool accept_edits) {
    ks::Result<ks::WebSocketServerOptions> options = parse_address(where);
    if (!options) {
        return options.error();
    }
    options->replication.interval = interval;
    options->replication.describe_types = true;
    options->replication.accept = [this, accept_edits](ks::ClientId client, const ks::Delta&) -> ks::Result<void> {
        if (!server_->replication().is_tool(client)) {
            return ks::reject("a guest may only steer");
        }
        return accept_edits ? ks::Result<void>{} : ks::reject("the aquarium was started without --accept-edits");
    };
    ks::Result<ks::WebSocketServer> server = ks::WebSocketServer::listen(scene_, *options);
    if (!server) {
        return server.error();
    }
    server_ = std::move(*server);
    server_->replication().on<Steer>([this](ks::ClientId guest, const Steer& keys) {
        steer(scene_, static_cast<std::uint64_t>(guest), keys.thrust);
    });
    const bool is_ipv6 = options->address.find(':') != std::string::npos;
    address_ = (is_ipv6 ? "[" + options->address + "]" : options->address) + ":" + std::to_string(server_->port());
    return {};
}

ks::Result<void> Network::join(std::string_view where) {
    const auto on_disconnect = [this](const ks::Error& reason) {
        trouble_ =
            (has_joined_ ? "Lost the host; trying again. " : "Cannot reach the host; trying again. ") + reason.message;
    };
    const auto on_refused = [this](const ks::Error& reason) { refusal_ = reason.message; };
    ks::Result<ks::WebSocketClient> client = ks::WebSocketClient::connect(
        scene_, where, {.on_disconnect = on_disconnect, .replication = {.on_refused = on_refused}});
    if (!client) {
        return client.error();
    }
    client_ = std::move(*client);
    smooth_.emplace(client_->replication(), ks::InterpolatorOptions{.delay = 2 * interval})
        .field<&Transform::position>();
    address_ = where;
    return {};
}

void Network::poll(float dt) {
    const ks::Result<void> polled = server_ ? server_->poll() : client_ ? client_->poll() : ks::Result<void>{};
    if (!polled) {
        trouble_ = polled.error().message;
    } else if (in_step()) {
        has_joined_ = true;
        trouble_.clear();
    }
    if (smooth_) {
        smooth_->update(dt);
        constexpr float most_ahead = std::chrono::duration<float>{interval}.count() * ticks_per_second;
        const bool is_news = std::exchange(last_tick_, tick_of(scene_)) != tick_of(scene_);
        ticks_ahead_ = is_news ? 0 : std::min(ticks_ahead_ + dt * ticks_per_second, most_ahead);
    }
}

void Network::send_keys(Vec2 thrust) {
    const Helm* helm = client_ && in_step() ? submarine_of(scene_, own_player()).try_get<Helm>() : nullptr;
    if (helm == nullptr || !client_) {
        return;
    }
    // The host's helm can differ from what it was sent, as after a rewind.
    ks::ReplicationClient& client = client_->replication();
    if (thrust != sent_thrust_ || (thrust != helm->thrust && client.last_taken() == last_sent_)) {
        last_sent_ = client.send(Steer{sent_thrust_ = thrust}).value_or(last_sent_);
    }
}

Vec2 Network::place_of(ks::Entity entity) const {
    return (smooth_ ? smooth_->get(entity) : entity.get<Transform>()).position;
}

std::uint64_t Network::own_player() {
    return client_ ? static_cast<std::uint64_t>(client_->replication().id()) : host_player;
}

std::vector<std::uint64_t> Network::players() {
    std::vector<std::uint64_t> all{host_player};
    if (server_) {
        for (const ks::ClientId guest : server_->replication().clients()) {
            if (!server_->replication().is_tool(guest)) {
                all.push_back(static_cast<std::uint64_t>(guest));
            }
        }
    }
    return all;
}

} // namespace aquarium
