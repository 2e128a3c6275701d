#pragma once

/// @file
/// Replication over any transport that delivers whole messages in order. For sockets, see websocket.hpp; for a guide,
/// docs/replication.md.

#include <keepsake/apply.hpp>
#include <keepsake/bytes.hpp>
#include <keepsake/delta.hpp>
#include <keepsake/detail/standard_types.hpp>
#include <keepsake/entity.hpp>
#include <keepsake/format.hpp>
#include <keepsake/fwd.hpp>
#include <keepsake/interest.hpp>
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

/// What a ReplicationServer sends and accepts, and how often.
struct ReplicationServerOptions {
    /// Between two looks at the world.
    std::chrono::milliseconds interval{100};
    /// Replicas are checked this often.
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
    bool describe_types = false;
    /// The bytes of each client's update in one tick, until set_budget() says otherwise. With 0 there is no bound.
    std::size_t budget = 0;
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
    /// Keeps the client's update in each tick to about this many bytes, or with 0 to none. What does not fit waits, and
    /// the nearest and the longest waiting go first.
    void set_budget(ClientId client, std::size_t bytes);

    /// The client alone gets the entity's components for Audience::owner. It sees the entity in any view but a
    /// predicate, and no budget holds that back. `ClientId{}` is nobody. Ownership ends when the client
    /// disconnects or the entity is destroyed, also by a load or a rewind.
    void set_owner(Entity entity, ClientId client);
    /// What set_owner() was given.
    [[nodiscard]] ClientId owner(Entity entity) const;
    /// Puts the entity's hierarchy into all views but predicates, until it is destroyed. With false it is like any
    /// other again.
    void show_to_all(Entity entity, bool is_shown = true);
    /// Whether the client has the entity, as of the last flush.
    [[nodiscard]] bool sees(ClientId client, Entity entity) const;

    /// `handler(ClientId, const Message&)` gets each such message inside receive(), in the order that they were sent.
    /// It may change the scene, and call all but receive(), update() and flush(). A reference to an entity that the
    /// sender does not see is null. A message that a range or a validator refuses, or that has no handler, goes back to
    /// the client's `on_refused`. A type that is no Schema::message aborts, here and in send().
    template <class Message, class Handler>
    void on(Handler handler) {
        listen(detail::binding_of<Message>,
               [handler = std::move(handler)](ClientId client, const void* message) mutable {
                   handler(client, detail::as<Message>(message));
               });
    }
    /// It arrives after the next flush's update, with null for the entities that the client does not see then. It fails
    /// if the client has not joined or lacks the type, or if the message cannot be saved.
    template <class Message>
    Result<void> send(ClientId client, const Message& message) {
        return post(client, detail::binding_of<Message>, std::addressof(message));
    }
    /// The same for each client that has joined and has the type.
    template <class Message>
    Result<void> send_to_all(const Message& message) {
        return post(std::nullopt, detail::binding_of<Message>, std::addressof(message));
    }

    /// On failure the scene is unchanged and the client is dropped. Refusing its changes is no failure.
    Result<void> receive(ClientId client, ByteView message);
    /// Ask only when the connection can take more: what is left here stays within the backlog's bounds.
    [[nodiscard]] std::optional<NetworkMessage> next_message(ClientId client);

    /// Lets `dt` seconds pass, and calls flush() once the interval has.
    Result<void> update(float dt);
    /// Makes messages of what has changed. It fails if a value cannot be saved, or `server_only` names no type;
    /// the clients then wait for a later call.
    Result<void> flush();

    /// How often it has flushed.
    [[nodiscard]] std::uint64_t tick() const noexcept;
    /// Those that have passed the handshake and were not dropped, in rising order.
    [[nodiscard]] std::vector<ClientId> clients() const;
    /// Whether it is one of clients().
    [[nodiscard]] bool has_joined(ClientId client) const;
    /// Whether it has joined as a tool, and so is no player. Any client may say so: grant rights by its token.
    [[nodiscard]] bool is_tool(ClientId client) const;
    /// Why the client was dropped, if it was. Send what is left for it, and then close its connection.
    [[nodiscard]] std::optional<Error> drop_reason(ClientId client) const;

private:
    void listen(const detail::Binding* type, std::function<void(ClientId, const void*)> handler);
    Result<void> post(std::optional<ClientId> client, const detail::Binding* type, const void* message);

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
    /// Changes were not taken, and the server's state replaces them. Or either side has refused a message.
    std::function<void(const Error& reason)> on_refused = {};
    /// The replica is out of step, and is about to be put right.
    std::function<void(const Error& cause)> on_resync = {};
    /// Bounds on what the server sends, and on the changes sent to it.
    Limits limits = {};
    /// Joins as a tool that has Schema::verbatim in place of the game's types, and fills server_info(). With
    /// `send_changes`, its scene catches up at each flush() and not at each message.
    bool is_tool = false;
    /// With 1 it does not offer protocol 2, which it otherwise does for the packed format.
    std::uint32_t max_protocol = 2;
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
/// The scene must outlive it, and it is used on the scene's thread. Callbacks may call send() and what
/// is const, and nothing else of the client.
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

    /// `handler(const Message&)` gets each such message in order, once the scene has the state that it was sent with. A
    /// type that is no Schema::message aborts, here and in send().
    template <class Message, class Handler>
    void on(Handler handler) {
        listen(detail::binding_of<Message>,
               [handler = std::move(handler)](const void* message) mutable { handler(detail::as<Message>(message)); });
    }
    /// Gives the message's number, which counts from 1. A reference to an entity that is not Replicated is null. It
    /// fails before the handshake, if the server lacks the type, or if the message cannot be saved or is too large.
    template <class Message>
    Result<std::uint64_t> send(const Message& message) {
        return post(detail::binding_of<Message>, std::addressof(message));
    }

    /// Leaves a component of a Replicated entity to the game, for as long as the entity is in view. The server's value
    /// goes to `handler(Entity, const Component&, std::uint64_t last_taken)` whenever it or last_taken() has changed.
    /// It fails for any other entity, and in protocol 1.
    template <class Component, class Handler>
    Result<void> predict(Entity entity, Handler handler) {
        return add_prediction(
            entity, detail::binding_of<Component>,
            [handler = std::move(handler)](Entity owner, const void* value, std::uint64_t taken) mutable {
                handler(owner, detail::as<Component>(value), taken);
            });
    }
    /// The component has the server's value again. It fails if a range or a validator refuses that.
    template <class Component>
    Result<void> stop_predicting(Entity entity) {
        return remove_prediction(entity, detail::binding_of<Component>);
    }

    /// The number of the last message that the server had taken, refused or missed when it made the latest update.
    /// This and the next two stay 0 in protocol 1.
    [[nodiscard]] std::uint64_t last_taken() const noexcept;
    /// ReplicationServer::tick as of the latest update.
    [[nodiscard]] std::uint64_t server_tick() const noexcept;
    /// What the server's update() had let pass by then. If it only calls flush(), each tick counts as its interval.
    [[nodiscard]] std::chrono::milliseconds server_time() const noexcept;
    /// 1 or 2; 0 before the handshake.
    [[nodiscard]] std::uint32_t protocol() const noexcept;
    /// The replica.
    [[nodiscard]] Scene& scene() const noexcept;

    /// Whether the world has arrived on this connection, and no fresh snapshot is awaited.
    [[nodiscard]] bool in_step() const noexcept;
    /// Whether changes were sent and await their answer.
    [[nodiscard]] bool awaits_answer() const noexcept;
    /// What the server calls this client; 0 before the handshake.
    [[nodiscard]] ClientId id() const noexcept;
    /// As of the last handshake, so it outlasts the connection. Only a tool gets it.
    [[nodiscard]] const ServerInfo& server_info() const noexcept;

private:
    void listen(const detail::Binding* type, std::function<void(const void*)> handler);
    Result<std::uint64_t> post(const detail::Binding* type, const void* message);
    Result<void> add_prediction(Entity entity, const detail::Binding* type,
                                std::function<void(Entity, const void*, std::uint64_t)> handler);
    Result<void> remove_prediction(Entity entity, const detail::Binding* type);

    std::unique_ptr<detail::ClientState> state_;
};

} // namespace keepsake
