#pragma once

/// @file
/// Replication over WebSockets. All in this header needs the CMake target keepsake::websocket. Nothing in it blocks,
/// and all callbacks run inside poll(), on the scene's thread. They must not call poll().

#include <keepsake/replication.hpp>
#include <keepsake/result.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace keepsake {

namespace detail {
class WebSocketClientState;
class WebSocketServerState;
} // namespace detail

/// Who asks to connect.
struct Applicant {
    /// What it will be called if it is admitted.
    ClientId client{};
    /// From the header `Authorization: Bearer ...`, or else from `?token=...`, which is all that a browser can send.
    std::string token;
    /// The site whose page connects. Other programs send none, or any that they like.
    std::string origin;
    /// Without the query.
    std::string path;
    /// Its IP address, or that of the proxy.
    std::string address;
};

/// Where a WebSocketServer listens, whom it admits, and how much it takes from each.
struct WebSocketServerOptions {
    /// An IP address of this machine. `0.0.0.0` opens the server to the network.
    std::string address = "127.0.0.1";
    /// With 0 the system picks one.
    std::uint16_t port = 0;
    /// Returns what the client may see, or `reject("why")`. Without it, all are admitted but web pages.
    std::function<Result<ClientView>(const Applicant& applicant)> admit = {};
    /// After the handshake.
    std::function<void(ClientId client)> on_join = {};
    /// For each that was admitted, whether or not it joined.
    std::function<void(ClientId client, const Error& reason)> on_leave = {};

    /// While this many are admitted, others are refused with HTTP status 503.
    std::size_t max_clients = 256;
    /// From each client, on average; a second's worth may come at once. Pings count as messages.
    std::size_t max_messages_per_second = 240;
    /// One message of the largest size may always come at once.
    std::size_t max_bytes_per_second = std::size_t{4} << 20;
    /// From the connection to the client's hello.
    std::chrono::milliseconds handshake_timeout{5000};
    /// A client that is silent for this long gets a ping, and as long again to answer it.
    std::chrono::milliseconds ping_interval{10'000};
    /// For the ReplicationServer inside.
    ReplicationServerOptions replication = {};
};

/// A ReplicationServer on a port. The scene must outlive it.
class WebSocketServer {
public:
    /// Opens the port; clients are served by poll(). It fails if the address cannot be bound, or as
    /// ReplicationServer::flush does.
    static Result<WebSocketServer> listen(Scene& scene, WebSocketServerOptions options = {});

    WebSocketServer(WebSocketServer&& other) noexcept;
    WebSocketServer& operator=(WebSocketServer&& other) noexcept;
    /// Cuts all connections, and their clients try again.
    ~WebSocketServer();

    /// Call it each frame. It fails as ReplicationServer::flush does; nothing that a client does makes it fail.
    Result<void> poll();

    /// The one in use, which the system picked if the options said 0.
    [[nodiscard]] std::uint16_t port() const noexcept;
    /// For clients(), set_view(), drop() and flush().
    [[nodiscard]] ReplicationServer& replication() noexcept;

private:
    explicit WebSocketServer(std::unique_ptr<detail::WebSocketServerState> state) noexcept;

    std::unique_ptr<detail::WebSocketServerState> state_;
};

/// How a WebSocketClient identifies itself, waits and tries again.
struct WebSocketClientOptions {
    /// Printable ASCII, for the server's `admit`.
    std::string token = {};
    /// Whether to try again when the server cannot be reached or the connection is lost.
    bool reconnect = true;
    /// The wait before trying again starts here and doubles, less a random part of up to half.
    std::chrono::milliseconds first_retry{250};
    /// Where the doubling stops.
    std::chrono::milliseconds longest_retry{10'000};
    /// From the start of an attempt to the server's welcome.
    std::chrono::milliseconds handshake_timeout{5000};
    /// A server that is silent for this long gets a ping, and as long again to answer it.
    std::chrono::milliseconds ping_interval{10'000};
    /// A snapshot is one message.
    std::size_t max_message_bytes = std::size_t{512} << 20;
    /// An attempt has failed, or the connection is lost.
    std::function<void(const Error& reason)> on_disconnect = {};
    /// For the ReplicationClient inside.
    ReplicationClientOptions replication = {};
    /// For `wss://`: the PEM text of the authorities to trust in place of the system's.
    std::string trusted_certificates = {};
};

/// A ReplicationClient with a connection. The scene must outlive it, and keeps its entities while there is none.
class WebSocketClient {
public:
    /// `ws://host:port/path`, `wss://host:port/path` or `host:port`. It fails on its arguments, and on `wss://` in a
    /// build without OpenSSL; poll() makes the connection. For `wss://` it reads the trusted certificates.
    static Result<WebSocketClient> connect(Scene& scene, std::string_view url, WebSocketClientOptions options = {});

    WebSocketClient(WebSocketClient&& other) noexcept;
    WebSocketClient& operator=(WebSocketClient&& other) noexcept;
    /// It waits for a look-up of the host's name, if one is under way.
    ~WebSocketClient();

    /// Call it each frame. It fails as ReplicationClient::flush does, and from the moment that it has given up.
    Result<void> poll();

    /// Whether it is connected and the world has arrived.
    [[nodiscard]] bool in_step() const noexcept;
    /// The server has refused or dropped the client, its certificate is wrong, or `reconnect` is off and the connection
    /// has failed.
    [[nodiscard]] bool has_given_up() const noexcept;
    /// For id(), awaits_answer() and flush().
    [[nodiscard]] ReplicationClient& replication() noexcept;

private:
    explicit WebSocketClient(std::unique_ptr<detail::WebSocketClientState> state) noexcept;

    std::unique_ptr<detail::WebSocketClientState> state_;
};

} // namespace keepsake
