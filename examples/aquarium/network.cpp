#include "network.hpp"

#include <charconv>

namespace aquarium {
namespace {

/// Keepsake does not interpolate, and this world is small enough to send each frame.
constexpr std::chrono::milliseconds each_frame{10};

ks::Result<void> only_own_helm(const ks::Scene& scene, ks::ClientId guest, const ks::Delta& changes) {
    const ks::Id own = submarine_of(scene, static_cast<std::uint64_t>(guest)).id();
    for (const ks::Change& change : changes.changes()) {
        if (change.operation != ks::Operation::component_updated || change.subject != "Helm" || change.entity != own) {
            return ks::reject("a guest may only steer its own submarine");
        }
    }
    return {};
}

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
    options->replication.interval = each_frame;
    options->replication.describes_types = true;
    options->replication.accept = [this, accept_edits](ks::ClientId client, const ks::Delta& changes) {
        if (!server_->replication().is_tool(client)) {
            return only_own_helm(scene_, client, changes);
        }
        return accept_edits ? ks::Result<void>{} : ks::reject("the aquarium was started without --accept-edits");
    };
    ks::Result<ks::WebSocketServer> server = ks::WebSocketServer::listen(scene_, *options);
    if (!server) {
        return server.error();
    }
    server_ = std::move(*server);
    const bool is_ipv6 = options->address.find(':') != std::string::npos;
    address_ = (is_ipv6 ? "[" + options->address + "]" : options->address) + ":" + std::to_string(server_->port());
    return {};
}

ks::Result<void> Network::join(std::string_view where) {
    const auto on_disconnect = [this](const ks::Error& reason) {
        trouble_ =
            (has_joined_ ? "Lost the host; trying again. " : "Cannot reach the host; trying again. ") + reason.message;
    };
    ks::Result<ks::WebSocketClient> client = ks::WebSocketClient::connect(
        scene_, where, {.on_disconnect = on_disconnect, .replication = {.send_changes = true, .interval = each_frame}});
    if (!client) {
        return client.error();
    }
    client_ = std::move(*client);
    address_ = where;
    return {};
}

void Network::poll() {
    const ks::Result<void> polled = server_ ? server_->poll() : client_ ? client_->poll() : ks::Result<void>{};
    if (!polled) {
        trouble_ = polled.error().message;
    } else if (in_step()) {
        has_joined_ = true;
        trouble_.clear();
    }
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
