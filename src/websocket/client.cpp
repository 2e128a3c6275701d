#include "base/text.hpp"
#include "base/unwind.hpp"
#include "net/protocol.hpp"
#include "websocket/network.hpp"

#include <keepsake/websocket.hpp>

namespace keepsake {
namespace detail {

class WebSocketClientState {
public:
    WebSocketClientState(Scene& scene, Url url, WebSocketClientOptions options)
        : url_{std::move(url)}, options_{std::move(options)}, replication_{scene, options_.replication} {}

    Result<void> set_up_tls() {
        return url_.has_tls ? network_.set_up_tls(options_.trusted_certificates) : Result<void>{};
    }

    Result<void> poll() {
        if (given_up_) {
            return *given_up_;
        }
        if (!socket_ && Clock::now() >= deadline_) {
            call();
        }
        Result<void> updated = replication_.update(stopwatch_.lap());
        const auto cut = [this](const Error& reason) {
            if (socket_) {
                socket_->inbox.clear();
                socket_->cut(reason);
            }
        };
        // Messages may be lost with an exception. The next connection starts from a snapshot.
        network_.run(
            [&] { on_exception([&] { tend(); }, [&] { cut({ErrorCode::io, "an exception ended an update"}); }); }, cut);
        if (socket_ && replication_.id() == ClientId{} && Clock::now() > deadline_) {
            hang_up({ErrorCode::io, "the handshake took too long"}, true);
        }
        return given_up_ ? *given_up_ : updated;
    }

    [[nodiscard]] bool has_given_up() const noexcept { return given_up_.has_value(); }
    [[nodiscard]] ReplicationClient& replication() noexcept { return replication_; }

private:
    void call() {
        deadline_ = Clock::now() + options_.handshake_timeout;
        socket_ = network_.call(url_, options_.token, {options_.max_message_bytes, options_.ping_interval});
        if (!socket_) {
            hang_up({ErrorCode::io, "the system has no room for another connection"}, true);
        }
    }

    void tend() {
        if (!socket_) {
            return;
        }
        for (const Bytes& message : std::exchange(socket_->inbox, {})) {
            if (const Result<void> received = replication_.receive(message); !received) {
                return hang_up(received.error(), false);
            }
        }
        if (replication_.in_step()) {
            wait_ = options_.first_retry;
        }
        if (socket_->state == Socket::State::closed) {
            const Error reason = socket_->error.value_or(Error{});
            return hang_up(reason, reason.code == ErrorCode::io);
        }
        if (std::optional<NetworkMessage> message = socket_->can_send() ? replication_.next_message() : std::nullopt) {
            socket_->send(std::move(*message));
        }
    }

    void hang_up(const Error& cause, bool may_pass) {
        const Error reason{cause.code, concat(url_.authority, ": ", cause.message)};
        if (socket_) {
            std::exchange(socket_, nullptr)->cut(reason);
        }
        replication_.restart();
        if (!may_pass || !options_.reconnect) {
            given_up_ = reason;
        }
        // Clients that lost their server together should not come back together.
        deadline_ = Clock::now() + wait_ - wait_ * static_cast<int>(random_number() % 128) / 256;
        wait_ = std::min(wait_ * 2, options_.longest_retry);
        if (options_.on_disconnect) {
            options_.on_disconnect(reason);
        }
    }

    Url url_;
    WebSocketClientOptions options_;
    ReplicationClient replication_;
    Network network_;
    Stopwatch stopwatch_;
    std::shared_ptr<Socket> socket_;
    /// For the handshake, or without a socket for the next attempt.
    Clock::time_point deadline_;
    std::chrono::milliseconds wait_ = options_.first_retry;
    std::optional<Error> given_up_;
};

} // namespace detail

Result<WebSocketClient> WebSocketClient::connect(Scene& scene, std::string_view url, WebSocketClientOptions options) {
    Result<detail::Url> parsed = detail::parse_url(url);
    if (!parsed) {
        return parsed.error();
    }
    if (!detail::is_printable_ascii(options.token) || options.token.size() > 4096) {
        return Error{ErrorCode::invalid_argument, "a token is at most 4096 characters of printable ASCII"};
    }
    const std::string authority = parsed->authority;
    auto state = std::make_unique<detail::WebSocketClientState>(scene, std::move(*parsed), std::move(options));
    if (const Result<void> ready = state->set_up_tls(); !ready) {
        return Error{ready.error().code, detail::concat("cannot connect to ", authority, ": ", ready.error().message)};
    }
    return WebSocketClient{std::move(state)};
}

WebSocketClient::WebSocketClient(std::unique_ptr<detail::WebSocketClientState> state) noexcept
    : state_{std::move(state)} {}
WebSocketClient::WebSocketClient(WebSocketClient&& other) noexcept = default;
WebSocketClient& WebSocketClient::operator=(WebSocketClient&& other) noexcept = default;
WebSocketClient::~WebSocketClient() = default;

Result<void> WebSocketClient::poll() {
    return state_->poll();
}

bool WebSocketClient::in_step() const noexcept {
    return state_->replication().in_step();
}

bool WebSocketClient::has_given_up() const noexcept {
    return state_->has_given_up();
}

ReplicationClient& WebSocketClient::replication() noexcept {
    return state_->replication();
}

} // namespace keepsake
