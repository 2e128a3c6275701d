#pragma once

#include "net/mail.hpp"
#include "net/pace.hpp"
#include "net/replica.hpp"

#include <deque>

namespace keepsake::detail {

/// A client that only follows applies each delta as it comes. One that sends changes keeps the server's world beside
/// the scene, and brings the two together whenever it awaits no answer. So an echo never overwrites a newer change.
///
/// client_connection.cpp has the handshake and the game's messages, client_following.cpp the server's updates, and
/// client_editing.cpp the client's changes.
class ClientState {
public:
    using Handler = std::function<void(const void*)>;

    ClientState(SceneState& state, ReplicationClientOptions options);

    void restart();
    Result<void> receive(ByteView message);
    [[nodiscard]] std::optional<NetworkMessage> next_message();
    Result<void> update(float dt);
    Result<void> flush();

    void listen(const Binding* type, Handler handler);
    Result<std::uint64_t> send(const Binding* type, const void* message);
    Result<void> predict(Entity entity, const Binding* type, Predictions::Handler handler);
    Result<void> stop_predicting(Entity entity, const Binding* type);

    [[nodiscard]] bool in_step() const noexcept { return connection_.sequence && connection_.ended; }
    [[nodiscard]] bool awaits_answer() const noexcept { return connection_.awaits_answer; }
    [[nodiscard]] ClientId id() const noexcept { return connection_.id; }
    [[nodiscard]] std::uint32_t protocol() const noexcept { return connection_.protocol; }
    [[nodiscard]] const ServerInfo& server_info() const noexcept { return info_; }
    [[nodiscard]] const Moment& moment() const noexcept { return moment_; }
    [[nodiscard]] std::uint64_t last_taken() const noexcept { return last_taken_; }
    [[nodiscard]] Scene& scene() const noexcept { return const_cast<Scene&>(state_.scene); }

private:
    struct Connection {
        /// An error once it has.
        Result<void> ended;
        ClientId id{};
        std::uint32_t protocol = 0;
        std::vector<std::string> checked;
        std::size_t max_message_bytes = 0;
        /// Nothing while a snapshot is awaited.
        std::optional<std::uint64_t> sequence;
        bool retries = false;
        bool awaits_answer = false;
        std::deque<NetworkMessage> outbox;

        MailWriter mail_out;
        MailReader mail_in;
        /// The number of the last message that was sent on earlier connections.
        std::uint64_t sent_before = 0;

        /// Only in protocol 2, with the moment of its last changes.
        std::optional<Mirror> mirror;
        Moment last_changed;
        /// In protocol 1, the checksum of the world at rest.
        std::optional<Value> resting_sum;
    };

    static void tell(const std::function<void(const Error&)>& listener, const Error& error) {
        if (listener) {
            listener(error);
        }
    }
    [[nodiscard]] Format format() const noexcept { return options_.send_changes ? Format::packed : options_.format; }

    /// Sets `can_catch_up` once a snapshot could make up for an exception.
    Result<void> handle(ByteView message, bool& can_catch_up);
    Result<void> handle(const ParsedMessage& message);
    Result<void> welcome(const Value& header, ByteView body);
    Result<void> take_mail(Result<std::vector<Received>> mail);
    /// Of predicted values and messages, once the scene has caught up with them.
    void tell_game();
    void deliver_mail();
    /// After an exception. A snapshot puts right whatever that has left undone.
    void start_over(const WriteProgress& before);
    /// After a snapshot that did not do, the next is likely to be no better, so the request waits.
    void lose_step(const Error& cause, bool waits);
    void ask_for_snapshot();

    Result<void> take_losses(const Value& header);
    Result<void> follow(const ParsedMessage& message, std::uint64_t sequence);
    Result<void> follow(ByteView binary);
    Result<void> take_snapshot(ByteView body);
    Result<void> take_world(const SnapshotData& world);
    Result<void> take_delta(ByteView body);
    Result<void> take_update(const UpdateHeader& header, ByteReader& in, Mirror& mirror);
    Result<void> compare(const Value& expected) const;
    [[nodiscard]] Result<Value> sum_of(Result<SnapshotData> world) const;
    /// With no message to say so, a replica has to see for itself that it has gone wrong.
    void check_at_rest(float dt);

    Result<void> exchange_changes();
    /// The scene becomes the server's world with the game's changes on top.
    Result<void> merge(DeltaData& changes, const SnapshotData& live);
    Result<void> send_changes(DeltaData changes, Value unchanged);

    SceneState& state_;
    ReplicationClientOptions options_;
    Predictions predictions_{state_};
    Replica replica_{state_, options_, predictions_};
    Pace pace_{options_.interval};
    Pace retry_pace_{std::chrono::seconds{1}};
    Pace rest_pace_{std::chrono::seconds{1}};
    std::chrono::milliseconds checksum_interval_{};
    Connection connection_;
    Value server_;
    ServerInfo info_;
    Moment moment_;

    MessageTypes message_types_{state_};
    std::map<const MessageType*, std::shared_ptr<const Handler>> handlers_;
    /// They wait for the scene to have the state that they belong to.
    std::deque<Received> inbox_;
    std::uint64_t last_sent_ = 0;
    std::uint64_t last_taken_ = 0;

    // Only for sending changes.
    /// In protocol 2 it is taken from the mirror when it is needed.
    SnapshotData server_world_;
    /// The scene when all its changes were last sent. What differs from this is the game's doing.
    std::optional<SnapshotData> agreed_;
    /// The scene may lag behind the server's world.
    bool has_news_ = false;
};

} // namespace keepsake::detail
