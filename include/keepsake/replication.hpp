#pragma once

/// @file
/// Replication over any transport that delivers whole messages in order. For sockets, see websocket.hpp; for a guide,
/// docs/replication.md.

#include <keepsake/apply.hpp>
#include <keepsake/bytes.hpp>
#include <keepsake/delta.hpp>
#include <keepsake/entity.hpp>
#include <keepsake/format.hpp>
#include <keepsake/fwd.hpp>
#include <keepsake/limits.hpp>
#include <keepsake/properties.hpp>
#include <keepsake/result.hpp>
#include <keepsake/schema_file.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keepsake {

namespace detail {
class ClientState;
class ServerState;
} // namespace detail

/// From 1. A server never gives one twice.
enum class ClientId : std::uint64_t {};

/// Bytes for the transport. Copies share their memory, and any threads may read it.
class NetworkMessage {
public:
    /// Takes the bytes over. `is_text` is not checked.
    NetworkMessage(Bytes bytes, bool is_text)
        : bytes_{std::make_shared<const Bytes>(std::move(bytes))}, is_text_{is_text} {}

    /// Send them as one message. The view lasts as long as any copy of this.
    [[nodiscard]] ByteView bytes() const noexcept { return *bytes_; }
    /// Whether all of it is UTF-8.
    [[nodiscard]] bool is_text() const noexcept { return is_text_; }

private:
    std::shared_ptr<const Bytes> bytes_;
    bool is_text_;
};

/// Which entities a client sees. Clients that have copies of one view share its diff and its encoding.
class ClientView {
public:
    /// All that are not Transient.
    ClientView() noexcept = default;
    /// Those for which this is true, asked anew at each interval. It must not change the scene.
    explicit ClientView(std::function<bool(Entity)> sees)
        : sees_{sees ? std::make_shared<const std::function<bool(Entity)>>(std::move(sees)) : nullptr} {}

    /// Asks the view's function; true if it has none.
    [[nodiscard]] bool sees(Entity entity) const { return !sees_ || (*sees_)(entity); }

    friend bool operator==(const ClientView&, const ClientView&) noexcept = default;

private:
    std::shared_ptr<const std::function<bool(Entity)>> sees_;
};

/// What a ReplicationServer sends and accepts, and how often.
struct ReplicationServerOptions {
    /// Between two looks at the world.
    std::chrono::milliseconds interval{100};
    /// A delta is followed by a checksum at most this often.
    std::chrono::milliseconds checksum_interval{5000};
    /// Component and resource types, by name, that clients neither get nor may change.
    std::vector<std::string> server_only = {};
    /// The same for keys of the scene data.
    std::vector<std::string> server_only_data = {};
    /// Reads a client's changes before they are applied, and returns `{}` or `reject("why")`. Without it, all are
    /// refused. It may call set_view() and drop().
    std::function<Result<void>(ClientId client, const Delta& changes)> accept = {};
    /// When more messages than this wait for a client, it gets one snapshot instead.
    std::size_t max_backlog_messages = 32;
    /// The same for their size.
    std::size_t max_backlog_bytes = std::size_t{8} << 20;
    /// Of a message from a client, also once it is decompressed.
    std::size_t max_message_bytes = std::size_t{1} << 20;
    /// Bounds on the world that is sent, and on the changes that clients offer.
    Limits limits = {};
    /// Sends tools the schema file, without the `server_only` types, so that they show enums, ranges and defaults.
    /// SchemaFile::of runs when the first tool joins.
    bool describes_types = false;
};

/// Keeps clients in step with a scene. The scene must outlive it, and it is used on the scene's thread.
/// Calls with a client that is not connected do nothing, but receive() gives ErrorCode::not_found.
class ReplicationServer {
public:
    /// A type in `server_only` that the schema lacks is reported by flush().
    explicit ReplicationServer(Scene& scene, ReplicationServerOptions options = {});
    ReplicationServer(ReplicationServer&& other) noexcept;
    ReplicationServer& operator=(ReplicationServer&& other) noexcept;
    ~ReplicationServer();

    /// For each new connection. The client speaks first.
    ClientId connect(ClientView view = {});
    /// Frees all that is kept for the client.
    void disconnect(ClientId client);
    /// The client's last message tells it why.
    void drop(ClientId client, Error reason);
    /// The client gets a snapshot of the new view.
    void set_view(ClientId client, ClientView view);

    /// On failure the scene is unchanged and the client is dropped. Refusing its changes is no failure.
    Result<void> receive(ClientId client, ByteView message);
    /// Ask only when the connection can take more: what is left here stays within the backlog's bounds.
    [[nodiscard]] std::optional<NetworkMessage> next_message(ClientId client);

    /// Lets `dt` seconds pass, and calls flush() once the interval has.
    Result<void> update(float dt);
    /// Makes messages of what has changed. It fails if the world cannot be saved, or `server_only` names no type;
    /// the clients then wait for a later call.
    Result<void> flush();

    /// Those that have passed the handshake and were not dropped, in rising order.
    [[nodiscard]] std::vector<ClientId> clients() const;
    /// Whether it is one of clients().
    [[nodiscard]] bool has_joined(ClientId client) const;
    /// Whether it has joined as a tool, and so is no player. Any client may say so: grant rights by its token.
    [[nodiscard]] bool is_tool(ClientId client) const;
    /// Why the client was dropped, if it was. Send what is left for it, and then close its connection.
    [[nodiscard]] std::optional<Error> drop_reason(ClientId client) const;

private:
    std::unique_ptr<detail::ServerState> state_;
};

/// What a ReplicationClient asks for and offers, and whom it tells.
struct ReplicationClientOptions {
    /// What the server sends. A client that sends changes always gets packed.
    Format format = Format::packed;
    /// Offers the server what the game changes on Replicated entities and in the scene data.
    bool send_changes = false;
    /// With `send_changes`: which of the client's own entities go to the server, and so become Replicated.
    std::function<bool(Entity)> share = {};
    /// Between two looks for changes to send.
    std::chrono::milliseconds interval{100};
    /// After each change that the server has made to the scene.
    std::function<void(const ApplyReport& report)> on_applied = {};
    /// Changes were not taken, and the server's state replaces them.
    std::function<void(const Error& reason)> on_refused = {};
    /// The replica is out of step, and asks for a snapshot.
    std::function<void(const Error& cause)> on_resync = {};
    /// Bounds on what the server sends, and on the changes sent to it.
    Limits limits = {};
    /// Joins as a tool that has Schema::verbatim in place of the game's types, and fills server_info(). With
    /// `send_changes`, its scene catches up at each flush() and not at each message.
    bool is_tool = false;
};

/// What a client that joins as a tool has learnt of its server.
struct ServerInfo {
    /// Nothing until the server has told. If the client's schema has another, the connection ends with
    /// ErrorCode::version_mismatch.
    std::optional<std::uint32_t> scene_version = {};
    /// False if the server says that it refuses all changes. Otherwise it may still refuse any.
    bool may_accept_changes = true;
    /// The game's types, if the server describes them in a format that this build reads.
    std::optional<SchemaFile> schema_file = {};
};

/// Keeps a scene in step with a server. Its own entities stay, though one whose id the server uses gets another.
/// The scene must outlive it, and it is used on the scene's thread. Callbacks must not call the client.
class ReplicationClient {
public:
    /// Its first message is ready at once.
    explicit ReplicationClient(Scene& scene, ReplicationClientOptions options = {});
    ReplicationClient(ReplicationClient&& other) noexcept;
    ReplicationClient& operator=(ReplicationClient&& other) noexcept;
    ~ReplicationClient();

    /// Starts again on a new connection. Changes that were not sent yet are kept, if it is the same server.
    void restart();

    /// It fails if the server has dropped the client or breaks the protocol; close the connection then.
    Result<void> receive(ByteView message);
    /// Takes the next message for the server, if one waits. Send them all, in order.
    [[nodiscard]] std::optional<NetworkMessage> next_message();

    /// Lets `dt` seconds pass, and calls flush() once the interval has.
    Result<void> update(float dt);
    /// Makes a message of the game's changes, unless the last ones await their answer. It fails if they cannot be
    /// saved.
    Result<void> flush();

    /// Whether the world has arrived on this connection, and no fresh snapshot is awaited.
    [[nodiscard]] bool in_step() const noexcept;
    /// Whether changes were sent and await their answer.
    [[nodiscard]] bool awaits_answer() const noexcept;
    /// What the server calls this client; 0 before the handshake.
    [[nodiscard]] ClientId id() const noexcept;
    /// As of the last handshake, so it outlasts the connection. Only a tool gets it.
    [[nodiscard]] const ServerInfo& server_info() const noexcept;

private:
    std::unique_ptr<detail::ClientState> state_;
};

} // namespace keepsake
