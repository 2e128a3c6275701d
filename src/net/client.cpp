#include "base/text.hpp"
#include "base/unwind.hpp"
#include "delta/patch.hpp"
#include "format/delta/delta_formats.hpp"
#include "net/handshake.hpp"
#include "net/pace.hpp"
#include "net/rebase.hpp"
#include "net/replica.hpp"
#include "net/tool_handshake.hpp"
#include "net/unchanged_shared.hpp"

#include <keepsake/replication.hpp>

#include <deque>

namespace keepsake {
namespace detail {

/// A client that only follows applies each delta as it comes. One that sends changes keeps the server's world beside
/// the scene, and brings the two together whenever it awaits no answer. So an echo never overwrites a newer change.
class ClientState {
public:
    ClientState(SceneState& state, ReplicationClientOptions options) : state_{state}, options_{std::move(options)} {
        restart();
    }

    void restart() {
        if (connection_.awaits_answer) {
            tell(options_.on_refused,
                 {ErrorCode::io,
                  "the connection was lost before the server answered, so the changes may not have arrived"});
        }
        connection_ = {};
        const Format format = options_.send_changes ? Format::packed : options_.format;
        Value hello = make_hello(state_.schema.catalog(), format, options_.send_changes);
        if (options_.is_tool) {
            speak_as_tool(hello);
        }
        connection_.outbox.push_back(make_message(hello));
    }

    Result<void> receive(ByteView message) {
        if (connection_.ended) {
            bool can_catch_up = false;
            const auto take = [&] {
                const Result<ParsedMessage> parsed = parse_message(message);
                can_catch_up = connection_.id != ClientId{};
                return parsed ? handle(*parsed) : parsed.error();
            };
            connection_.ended = on_exception(take, [&, before = state_.writes] {
                if (can_catch_up) {
                    start_over(before);
                } else {
                    connection_.ended = Error{ErrorCode::io, "an exception has cost the connection a message"};
                }
            });
        }
        return connection_.ended;
    }

    std::optional<NetworkMessage> next_message() {
        if (connection_.outbox.empty()) {
            return std::nullopt;
        }
        NetworkMessage next = std::move(connection_.outbox.front());
        connection_.outbox.pop_front();
        return next;
    }

    Result<void> update(float dt) {
        pace_.pass(dt);
        retry_pace_.pass(dt);
        if (connection_.retries && retry_pace_.is_due()) {
            ask_for_snapshot();
        }
        return pace_.is_due() ? flush() : Result<void>{};
    }

    Result<void> flush() {
        return on_exception([this] { return exchange_changes(); },
                            [this, before = state_.writes] {
                                if (state_.writes.has_begun_since(before)) {
                                    start_over(before);
                                }
                            });
    }

    [[nodiscard]] bool in_step() const noexcept { return connection_.sequence && connection_.ended; }
    [[nodiscard]] bool awaits_answer() const noexcept { return connection_.awaits_answer; }
    [[nodiscard]] ClientId id() const noexcept { return connection_.id; }
    [[nodiscard]] const ServerInfo& server_info() const noexcept { return info_; }

private:
    struct Connection {
        /// An error once it has.
        Result<void> ended;
        ClientId id{};
        std::vector<std::string> checked;
        std::size_t max_message_bytes = 0;
        /// Nothing while a snapshot is awaited.
        std::optional<std::uint64_t> sequence;
        bool retries = false;
        bool awaits_answer = false;
        std::deque<NetworkMessage> outbox;
    };

    static void tell(const std::function<void(const Error&)>& listener, const Error& error) {
        if (listener) {
            listener(error);
        }
    }

    Result<void> exchange_changes() {
        if (!options_.send_changes || !in_step()) {
            return {};
        }
        replica_.share(*agreed_);
        if (connection_.awaits_answer) {
            return {};
        }
        Result<SnapshotData> live = replica_.capture();
        if (!live) {
            return live.error();
        }
        DeltaData changes = changes_between(*agreed_, *live);
        Value unchanged = list_unchanged_shared(changes, *agreed_, *live);
        if (has_news_) {
            if (const Result<void> merged = merge(changes, *live); !merged) {
                lose_step(merged.error(), true);
                return {};
            }
            live = replica_.capture();
        }
        Result<void> sent = !live             ? live.error()
                            : changes.empty() ? Result<void>{}
                                              : send(std::move(changes), std::move(unchanged));
        if (sent) {
            agreed_ = std::move(*live);
        }
        return sent;
    }

    /// After an exception. A snapshot puts right whatever that has left undone.
    void start_over(const WriteProgress& before) {
        connection_.sequence.reset();
        connection_.retries = true;
        retry_pace_.reset();
        // The server's changes can no longer be told from the game's.
        if (state_.writes.has_begun_since(before) && std::exchange(agreed_, std::nullopt)) {
            tell(options_.on_refused,
                 {ErrorCode::io, "an exception ended an update, so changes that were not sent yet are lost"});
        }
    }

    Result<void> handle(const ParsedMessage& message) {
        const auto& [type, header, body] = message;
        if (type == "close") {
            return error_in(header);
        }
        if (connection_.id == ClientId{}) {
            return type == "welcome" ? welcome(header, body) : unexpected_message(type);
        }
        if (type == "level") {
            return take_losses(header);
        }
        if (connection_.awaits_answer && (type == "accepted" || type == "refused")) {
            connection_.awaits_answer = false;
            has_news_ = true;
            if (type == "refused") {
                tell(options_.on_refused, error_in(header));
            }
        } else if (const Result<std::uint64_t> sequence = header["sequence"].as<std::uint64_t>();
                   !sequence || (type != "snapshot" && type != "delta" && type != "checksum")) {
            return unexpected_message(type);
        } else if (const Result<void> followed = follow(message, *sequence); !followed) {
            lose_step(followed.error(), type == "snapshot");
        }
        if (options_.is_tool) {
            // It waits for flush(), or it would fall ever further behind a game that sends a delta each frame.
            return check_scene_version(info_, state_.schema.catalog());
        }
        // If the game's changes cannot be saved, update() says so.
        static_cast<void>(has_news_ ? exchange_changes() : Result<void>{});
        return {};
    }

    Result<void> welcome(const Value& header, ByteView body) {
        connection_.id = ClientId{header["client"].as<std::uint64_t>().value_or(0)};
        if (connection_.id == ClientId{}) {
            return Error{ErrorCode::malformed, "the welcome does not give the client a number"};
        }
        connection_.checked = names_in(header["checked"]);
        connection_.max_message_bytes = header["maxMessageBytes"].as<std::size_t>().value_or(SIZE_MAX);
        replica_.level().restart(header["level"] == true, !server_.is_null() && server_ != header["server"]);
        // To another server the same ids may mean other entities.
        if (std::exchange(server_, header["server"]) != header["server"] && agreed_) {
            if (const Result<SnapshotData> live = replica_.capture();
                live && !changes_between(*agreed_, *live).empty()) {
                tell(options_.on_refused, wrong_base("the changes were made to the world of another server"));
            }
            agreed_.reset();
        }
        replica_.set_local_types(names_in(header["local"]));
        replica_.set_first_id(header["firstId"].as<std::uint64_t>().value_or(0));
        if (options_.is_tool) {
            info_ = read_server_info(header, body, options_.limits);
        }
        return check_scene_version(info_, state_.schema.catalog());
    }

    Result<void> take_losses(const Value& header) {
        const Result<std::set<LevelName>> names = replica_.level().hear(header);
        // Before a snapshot, nobody knows which entities the ids stand for.
        if (names && header["all"] != true && connection_.sequence && !replica_.expects_snapshot()) {
            replica_.level().destroy_gone(*names);
        }
        return names ? Result<void>{} : names.error();
    }

    Result<void> follow(const ParsedMessage& message, std::uint64_t sequence) {
        const bool is_delta = message.type == "delta";
        Result<void> followed;
        if (message.type == "snapshot") {
            followed = take_snapshot(message.body);
        } else if (!connection_.sequence) {
            return {};
        } else if (const std::uint64_t expected = *connection_.sequence + (is_delta ? 1 : 0); sequence != expected) {
            return wrong_base(concat("a message is missing: number ", sequence, " came in place of ", expected));
        } else {
            followed = is_delta ? take_delta(message.body) : compare(message.header["value"]);
        }
        connection_.sequence = sequence;
        return followed;
    }

    Result<void> take_snapshot(ByteView body) {
        Snapshot snapshot;
        if (const Result<DecodeReport> read =
                decode(body, snapshot, {.source = "the server", .limits = options_.limits});
            !read) {
            return read.error();
        }
        if (options_.is_tool) {
            // A server of the first release tells its version only here.
            info_.scene_version = snapshot.scene_version();
            if (Result<void> fits = check_scene_version(info_, state_.schema.catalog()); !fits) {
                return fits;
            }
        }
        std::optional<SnapshotData> copy;
        const SnapshotData& world = SnapshotAccess::content(snapshot, copy);
        connection_.retries = false;
        replica_.expect_snapshot();
        if (options_.send_changes) {
            server_world_ = world;
            has_news_ = agreed_.has_value();
        }
        if (agreed_) {
            return {};
        }
        replica_.recognise(world);
        Result<SnapshotData> live = replica_.capture();
        Result<void> turned = live ? replica_.turn_into(*live, world) : live.error();
        if (turned && options_.send_changes) {
            live = replica_.capture();
            if (!live) {
                return live.error();
            }
            agreed_ = std::move(*live);
        }
        return turned;
    }

    Result<void> take_delta(ByteView body) {
        Problems problems{{.source = "the server", .limits = options_.limits}};
        DecodedDelta read = read_delta(body, problems);
        if (!problems.failed() && options_.send_changes) {
            patch_snapshot(server_world_, read.delta, problems);
            has_news_ = true;
        }
        if (problems.failed()) {
            return read.source.messages(problems).errors.front();
        }
        return options_.send_changes ? Result<void>{} : replica_.apply(std::move(read.delta));
    }

    Result<void> compare(const Value& expected) const {
        Result<SnapshotData> world = options_.send_changes
                                         ? Result<SnapshotData>{as_captured(server_world_, state_.schema.catalog())}
                                         : replica_.capture();
        if (world && expected != hex_text(checksum_of(std::move(*world), connection_.checked))) {
            return Error{ErrorCode::wrong_base, "the replica's checksum differs from the server's"};
        }
        return world ? Result<void>{} : world.error();
    }

    /// After a snapshot that did not do, the next is likely to be no better, so the request waits.
    void lose_step(const Error& cause, bool waits) {
        connection_.sequence.reset();
        connection_.retries = waits;
        retry_pace_.reset();
        if (!waits) {
            ask_for_snapshot();
        }
        tell(options_.on_resync, cause);
    }

    void ask_for_snapshot() {
        connection_.retries = false;
        connection_.outbox.push_back(make_message(Value::Object{{"type", "resync"}}));
    }

    /// The scene becomes the server's world with the game's changes on top.
    Result<void> merge(DeltaData& changes, const SnapshotData& live) {
        std::optional<Result<SnapshotData>> both;
        if (!changes.empty() && !both.emplace(rebase(changes, server_world_, options_.limits))) {
            tell(options_.on_refused, both->error());
            changes = {};
        }
        Result<void> turned = replica_.turn_into(live, both && *both ? **both : server_world_);
        has_news_ = !turned;
        return turned;
    }

    Result<void> send(DeltaData changes, Value unchanged) {
        replica_.note_removals(changes.removed);
        Bytes body;
        const Result<SaveReport> written =
            encode(DeltaAccess::make(std::move(changes)), body, {.limits = options_.limits});
        if (!written) {
            return written.error();
        }
        Value header = Value::Object{{"type", "changes"}};
        if (!unchanged.is_null()) {
            header["unchanged"] = std::move(unchanged);
        }
        NetworkMessage message = make_message(header, body, Format::packed);
        if (message.bytes().size() > connection_.max_message_bytes) {
            has_news_ = true;
            tell(options_.on_refused, {ErrorCode::limit_exceeded,
                                       concat("the changes have ", message.bytes().size(),
                                              " bytes, and the server's limit is ", connection_.max_message_bytes)});
        } else {
            connection_.outbox.push_back(std::move(message));
            connection_.awaits_answer = true;
        }
        return {};
    }

    SceneState& state_;
    ReplicationClientOptions options_;
    Replica replica_{state_, options_};
    Pace pace_{options_.interval};
    Pace retry_pace_{std::chrono::seconds{1}};
    Connection connection_;
    Value server_;
    ServerInfo info_;

    // Only for sending changes.
    SnapshotData server_world_;
    /// The scene when all its changes were last sent. What differs from this is the game's doing.
    std::optional<SnapshotData> agreed_;
    /// The scene may lag behind `server_world_`.
    bool has_news_ = false;
};

} // namespace detail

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
