#include "base/text.hpp"
#include "base/unwind.hpp"
#include "websocket/network.hpp"

#include <keepsake/websocket.hpp>

#include <list>

namespace keepsake {
namespace detail {
namespace {

/// Connections that are not admitted yet. Beyond that the oldest goes, so idle ones cannot lock the door.
constexpr std::size_t most_strangers = 128;
/// For a dropped client to take its last message.
constexpr std::chrono::seconds time_to_leave{2};

} // namespace

/// A token bucket.
class Allowance {
public:
    Allowance(std::size_t per_second, std::size_t at_once)
        : per_second_{static_cast<double>(per_second)}, at_once_{static_cast<double>(at_once)}, left_{at_once_} {}

    /// What came during a long frame is not the client's fault, so that frame's share goes on top.
    void pass(float dt) noexcept { left_ = std::min(left_, at_once_) + per_second_ * static_cast<double>(dt); }
    bool spend(std::size_t amount) noexcept { return (left_ -= static_cast<double>(amount)) >= 0; }

private:
    double per_second_;
    double at_once_;
    double left_;
};

class WebSocketServerState {
public:
    WebSocketServerState(Scene& scene, WebSocketServerOptions options)
        : options_{std::move(options)}, replication_{scene, options_.replication} {}

    Result<void> listen() {
        const Result<std::uint16_t> bound = network_.listen(options_.address, options_.port);
        options_.port = bound.value_or(0);
        return bound ? Result<void>{} : bound.error();
    }

    Result<void> poll() {
        const float dt = stopwatch_.lap();
        for (Caller& caller : callers_) {
            caller.messages.pass(dt);
            caller.bytes.pass(dt);
        }
        take_callers();

        Result<void> updated = replication_.update(dt);
        const auto tend_all = [this] {
            for (Caller& caller : callers_) {
                // What it had sent, or was to get, may be lost. It can call again.
                on_exception([&] { tend(caller); }, [&] { caller.socket->cut({ErrorCode::io, "the server failed"}); });
            }
        };
        network_.run(tend_all, [this](const Error& reason) {
            std::ranges::for_each(callers_, [&](Caller& caller) { caller.socket->cut(reason); });
        });
        sweep();
        return updated;
    }

    [[nodiscard]] std::uint16_t port() const noexcept { return options_.port; }
    [[nodiscard]] ReplicationServer& replication() noexcept { return replication_; }

private:
    struct Caller {
        std::shared_ptr<Socket> socket;
        Allowance messages;
        Allowance bytes;
        /// For the handshake, or for leaving.
        std::optional<Clock::time_point> deadline;
        /// Once it is admitted.
        std::optional<ClientId> client = {};
        bool has_joined = false;
    };

    [[nodiscard]] std::size_t admitted() const {
        return static_cast<std::size_t>(
            std::ranges::count_if(callers_, [](const Caller& caller) { return caller.client.has_value(); }));
    }

    void take_callers() {
        const std::size_t largest = options_.replication.max_message_bytes;
        for (std::size_t taken = 0; taken < most_strangers / 2; ++taken) {
            std::shared_ptr<Socket> socket = network_.take_caller({largest, options_.ping_interval});
            if (!socket) {
                return;
            }
            if (callers_.size() - admitted() >= most_strangers) {
                const auto oldest = std::ranges::find_if(callers_, [](const Caller& caller) { return !caller.client; });
                oldest->socket->cut({ErrorCode::limit_exceeded, "too many connections"});
                callers_.erase(oldest);
            }
            callers_.push_back({std::move(socket),
                                {options_.max_messages_per_second, options_.max_messages_per_second},
                                {options_.max_bytes_per_second, std::max(options_.max_bytes_per_second, largest)},
                                Clock::now() + options_.handshake_timeout});
        }
    }

    void consider(Caller& caller) {
        Socket& socket = *caller.socket;
        if (admitted() >= options_.max_clients) {
            return socket.refuse(503, {ErrorCode::limit_exceeded, "the server is full"});
        }
        constexpr std::string_view scheme = "bearer ";
        const auto& [target, origin, authorization, address] = socket.request;
        const Applicant applicant{replication_.connect(),
                                  lower_case(authorization).starts_with(scheme) ? authorization.substr(scheme.size())
                                                                                : query_parameter(target, "token"),
                                  origin, target.substr(0, target.find('?')), address};
        // Any site that the player visits could otherwise read the world from a server on loopback.
        const auto ask = [&] {
            return options_.admit   ? options_.admit(applicant)
                   : origin.empty() ? Result<ClientView>{ClientView{}}
                                    : reject("this server admits no web pages");
        };
        const Result<ClientView> view = on_exception(ask, [&] { replication_.disconnect(applicant.client); });
        if (!view) {
            replication_.disconnect(applicant.client);
            return socket.refuse(403, view.error());
        }
        replication_.set_view(applicant.client, *view);
        caller.client = applicant.client;
        socket.accept();
    }

    void hear(Caller& caller, ClientId client) {
        Socket& socket = *caller.socket;
        bool is_allowed = caller.messages.spend(std::exchange(socket.control_frames, 0));
        for (const Bytes& message : std::exchange(socket.inbox, {})) {
            is_allowed = is_allowed && caller.messages.spend(1) && caller.bytes.spend(message.size());
            if (is_allowed && replication_.receive(client, message) && !std::exchange(caller.has_joined, true)) {
                caller.deadline.reset();
                if (options_.on_join) {
                    options_.on_join(client);
                }
            }
        }
        if (!is_allowed) {
            replication_.drop(client, {ErrorCode::limit_exceeded,
                                       concat("the client sends more than ", options_.max_messages_per_second,
                                              " messages or ", options_.max_bytes_per_second, " bytes a second")});
        }
    }

    void tend(Caller& caller) {
        Socket& socket = *caller.socket;
        if (socket.state == Socket::State::asking) {
            consider(caller);
        }
        if (!caller.client) {
            return;
        }
        if (!socket.inbox.empty() || socket.control_frames != 0) {
            hear(caller, *caller.client);
        }
        const std::optional<Error> dropped = replication_.drop_reason(*caller.client);
        if (dropped && !caller.deadline) {
            caller.deadline = Clock::now() + time_to_leave;
        }
        if (!socket.can_send()) {
            return;
        }
        if (std::optional<NetworkMessage> message = replication_.next_message(*caller.client)) {
            socket.send(std::move(*message));
        } else if (dropped) {
            socket.close(*dropped);
        }
    }

    void sweep() {
        const Clock::time_point now = Clock::now();
        callers_.remove_if([&](Caller& caller) {
            if (caller.deadline && now > *caller.deadline) {
                caller.socket->cut({ErrorCode::io, "the handshake took too long"});
            }
            if (caller.socket->state != Socket::State::closed) {
                return false;
            }
            if (caller.client) {
                const Error reason =
                    replication_.drop_reason(*caller.client).value_or(caller.socket->error.value_or(Error{}));
                // Once only, even if the callback throws.
                const ClientId client = *std::exchange(caller.client, std::nullopt);
                replication_.disconnect(client);
                if (options_.on_leave) {
                    options_.on_leave(client, reason);
                }
            }
            return true;
        });
    }

    WebSocketServerOptions options_;
    ReplicationServer replication_;
    Network network_;
    Stopwatch stopwatch_;
    /// Oldest first.
    std::list<Caller> callers_;
};

} // namespace detail

Result<WebSocketServer> WebSocketServer::listen(Scene& scene, WebSocketServerOptions options) {
    auto state = std::make_unique<detail::WebSocketServerState>(scene, std::move(options));
    // With no clients, a flush only checks the options.
    Result<void> ready = state->replication().flush();
    ready = ready ? state->listen() : ready;
    return ready ? Result<WebSocketServer>{WebSocketServer{std::move(state)}} : ready.error();
}

WebSocketServer::WebSocketServer(std::unique_ptr<detail::WebSocketServerState> state) noexcept
    : state_{std::move(state)} {}
WebSocketServer::WebSocketServer(WebSocketServer&& other) noexcept = default;
WebSocketServer& WebSocketServer::operator=(WebSocketServer&& other) noexcept = default;
WebSocketServer::~WebSocketServer() = default;

Result<void> WebSocketServer::poll() {
    return state_->poll();
}

std::uint16_t WebSocketServer::port() const noexcept {
    return state_->port();
}

ReplicationServer& WebSocketServer::replication() noexcept {
    return state_->replication();
}

} // namespace keepsake
