#pragma once

#include "websocket/url.hpp"

#include <keepsake/detail/function_ref.hpp>
#include <keepsake/replication.hpp>

#include <chrono>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

namespace keepsake::detail {

// All that the rest sees of Boost.Beast and OpenSSL, which only network.cpp includes.

using Clock = std::chrono::steady_clock;

struct SocketOptions {
    std::size_t max_message_bytes = 0;
    std::chrono::milliseconds ping_interval{};
};

/// One connection. It moves on only within Network::run.
class Socket {
public:
    enum class State : std::uint8_t {
        connecting,
        /// A client's request awaits accept() or refuse().
        asking,
        open,
        closing,
        closed,
    };

    struct Request {
        std::string target;
        std::string origin;
        std::string authorization;
        std::string address;
    };

    Socket() = default;
    Socket(const Socket&) = delete;
    Socket& operator=(const Socket&) = delete;
    virtual ~Socket() = default;

    virtual void accept() = 0;
    virtual void refuse(unsigned http_status, const Error& reason) = 0;
    /// Only while can_send().
    virtual void send(NetworkMessage message) = 0;
    /// Says goodbye first. Only while can_send().
    virtual void close(const Error& reason) = 0;
    virtual void cut(const Error& reason) = 0;

    [[nodiscard]] bool can_send() const noexcept { return state == State::open && !sending; }

    State state = State::connecting;
    Request request;
    /// Why it is closing or closed. ErrorCode::io if trying again might help.
    std::optional<Error> error;
    /// Its owner empties the one and resets the other.
    std::deque<Bytes> inbox;
    std::size_t control_frames = 0;

protected:
    std::optional<NetworkMessage> sending;
};

/// It must outlive its sockets.
class Network {
public:
    Network();
    Network(const Network&) = delete;
    Network& operator=(const Network&) = delete;
    ~Network();

    /// Gives the port.
    Result<std::uint16_t> listen(const std::string& address, std::uint16_t port);
    /// Null if nobody else is waiting.
    [[nodiscard]] std::shared_ptr<Socket> take_caller(const SocketOptions& options);
    /// It must have succeeded before a call() to a URL with TLS. Without PEM text, the system's authorities are
    /// trusted.
    Result<void> set_up_tls(std::string_view trusted_certificates);
    /// Null if the system has no resources for it.
    [[nodiscard]] std::shared_ptr<Socket> call(const Url& url, const std::string& token, const SocketOptions& options);

    /// Lets the sockets and `tend` take turns, until nothing is left to do at once or the frame has had its share.
    /// `give_up` runs if a socket's step throws, since that socket would never move again.
    void run(FunctionRef<void()> tend, FunctionRef<void(const Error&)> give_up);

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

/// The seconds between calls.
class Stopwatch {
public:
    float lap() noexcept {
        const Clock::time_point now = Clock::now();
        return std::chrono::duration<float>{now - std::exchange(last_, now)}.count();
    }

private:
    Clock::time_point last_ = Clock::now();
};

} // namespace keepsake::detail
