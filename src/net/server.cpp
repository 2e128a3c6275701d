#include "base/text.hpp"
#include "base/unwind.hpp"
#include "net/broadcast.hpp"
#include "net/client_changes.hpp"
#include "net/handshake.hpp"
#include "net/level_census.hpp"
#include "net/pace.hpp"
#include "net/tool_handshake.hpp"
#include "net/unchanged_shared.hpp"

#include <keepsake/replication.hpp>

#include <deque>
#include <list>

namespace keepsake {
namespace detail {

struct Peer {
    struct Waiting {
        NetworkMessage message;
        /// The answer to its changes, which no snapshot replaces.
        bool is_answer = false;
    };

    /// What waits is of no more use.
    void fall_behind() {
        std::erase_if(backlog, [](const Waiting& waiting) { return !waiting.is_answer; });
        backlog_bytes = 0;
        needs_snapshot = true;
    }

    [[nodiscard]] bool has_joined() const noexcept { return terms && !drop_reason; }
    [[nodiscard]] bool wants_level() const noexcept { return has_joined() && terms->wants_level; }

    Rights rights;
    std::optional<Terms> terms;
    std::optional<Error> drop_reason;
    /// A welcome, a close, or a snapshot whose `level` message has just gone. It goes before all else.
    std::optional<NetworkMessage> notice;
    /// Null until the first flush of its view.
    Broadcast* broadcast = nullptr;
    bool needs_snapshot = true;
    /// One for each flush, however often it asks.
    bool may_have_snapshot = false;
    std::deque<Waiting> backlog;
    std::size_t backlog_bytes = 0;
    /// It is held back until a flush has sent what came of the changes.
    std::optional<NetworkMessage> answer;
    bool awaits_answer = false;
};

class ServerState {
public:
    ServerState(SceneState& state, ReplicationServerOptions options) : state_{state}, options_{std::move(options)} {}

    ClientId connect(ClientView view) {
        const ClientId client{++last_client_};
        peers_[client].rights = {client, std::move(view)};
        return client;
    }

    void disconnect(ClientId client) { peers_.erase(client); }

    void drop(ClientId client, Error reason) {
        if (Peer* peer = find(client); peer != nullptr && !peer->drop_reason) {
            *peer = {};
            peer->notice = make_message(error_header("close", reason));
            peer->drop_reason = std::move(reason);
        }
    }

    void set_view(ClientId client, ClientView view) {
        if (Peer* peer = find(client); peer != nullptr && peer->rights.view != view) {
            peer->rights.view = std::move(view);
            peer->broadcast = nullptr;
            peer->fall_behind();
        }
    }

    Result<void> receive(ClientId client, ByteView message) {
        Peer* peer = find(client);
        if (peer == nullptr || peer->drop_reason) {
            return peer != nullptr
                       ? *peer->drop_reason
                       : Error{ErrorCode::not_found, concat("there is no client ", static_cast<std::uint64_t>(client))};
        }
        Result<void> handled =
            on_exception([&] { return handle(*peer, message); },
                         [&] { drop(client, {ErrorCode::io, "the server failed on the last message"}); });
        if (!handled) {
            drop(client, handled.error());
        }
        return handled;
    }

    std::optional<NetworkMessage> next_message(ClientId client) {
        Peer* peer = find(client);
        if (peer == nullptr || peer->notice) {
            return peer != nullptr ? std::exchange(peer->notice, {}) : std::nullopt;
        }
        if (peer->needs_snapshot) {
            return peer->broadcast != nullptr && std::exchange(peer->may_have_snapshot, false) ? snapshot_for(*peer)
                                                                                               : std::nullopt;
        }
        if (peer->backlog.empty()) {
            return std::nullopt;
        }
        Peer::Waiting next = std::move(peer->backlog.front());
        peer->backlog.pop_front();
        peer->backlog_bytes -= next.is_answer ? 0 : next.message.bytes().size();
        peer->awaits_answer = peer->awaits_answer && !next.is_answer;
        return std::move(next.message);
    }

    Result<void> update(float dt) {
        pace_.pass(dt);
        for (Broadcast& broadcast : broadcasts_) {
            broadcast.pass(dt);
        }
        return pace_.is_due() ? flush() : Result<void>{};
    }

    Result<void> flush() {
        return on_exception([this] { return serve_all(); },
                            [this] {
                                // Some may have missed a delta, or news of the level.
                                for (auto& [client, peer] : peers_) {
                                    peer.fall_behind();
                                    peer.may_have_snapshot = false;
                                }
                            });
    }

    [[nodiscard]] const std::map<ClientId, Peer>& peers() const noexcept { return peers_; }
    [[nodiscard]] Peer* find(ClientId client) {
        const auto found = peers_.find(client);
        return found != peers_.end() ? &found->second : nullptr;
    }

private:
    Result<void> serve_all() {
        if (Result<void> named = check_server_only(); !named) {
            return named;
        }
        std::map<const Broadcast*, std::vector<Peer*>> audiences;
        for (auto& [client, peer] : peers_) {
            if (peer.has_joined()) {
                audiences[peer.broadcast != nullptr ? peer.broadcast : &broadcast_of(peer.rights.view)].push_back(
                    &peer);
            }
        }
        broadcasts_.remove_if([&](const Broadcast& broadcast) { return !audiences.contains(&broadcast); });
        if (std::ranges::any_of(peers_, [](const auto& entry) { return entry.second.wants_level(); })) {
            on_exception([&] { census_.update(state_); }, [&] { census_ = {}; });
        }
        for (Broadcast& broadcast : broadcasts_) {
            if (Result<void> advanced = broadcast.advance(); !advanced) {
                failure_ = std::move(advanced);
                std::ranges::for_each(audiences[&broadcast], [this](Peer* peer) { tell_of_level(*peer); });
                continue;
            }
            const bool sums = broadcast.is_checksum_due();
            for (Peer* peer : audiences[&broadcast]) {
                serve(*peer, broadcast, sums);
            }
        }
        return std::exchange(failure_, {});
    }

    /// A misspelt name would send secrets without a word.
    Result<void> check_server_only() const {
        for (const std::string& name : options_.server_only) {
            const auto is_type = [&](Role role) {
                const TableTypePtr type = Catalog::find(state_.schema.catalog().of(role), name);
                return type && type->name == name;
            };
            if (!is_type(Role::component) && !is_type(Role::resource)) {
                return Error{ErrorCode::invalid_argument,
                             concat("there is no type ", quote(name), " to keep on the server",
                                    state_.schema.suggest(Role::component, name))};
            }
        }
        return {};
    }

    Broadcast& broadcast_of(const ClientView& view) {
        const auto found = std::ranges::find(broadcasts_, view, &Broadcast::view);
        return found != broadcasts_.end() ? *found : broadcasts_.emplace_back(state_, options_, view);
    }

    /// Returns whether it had anything to tell.
    bool tell_of_level(Peer& peer) {
        if (!peer.wants_level() || peer.needs_snapshot || !census_.news()) {
            return false;
        }
        // A delta would make one entity into another, under the first one's unsaved components.
        census_.has_new_ids() ? peer.fall_behind() : enqueue(peer, *census_.news());
        return true;
    }

    void serve(Peer& peer, Broadcast& broadcast, bool sums) {
        peer.broadcast = &broadcast;
        peer.may_have_snapshot = true;
        const bool has_told = tell_of_level(peer);
        if (!peer.needs_snapshot && broadcast.has_delta()) {
            enqueue(peer, broadcast.delta(peer.terms->format, peer.terms->whole_components), has_told);
        }
        if (!peer.needs_snapshot && sums && peer.terms->wants_checksums) {
            enqueue(peer, broadcast.checksum(peer.terms->checked), true);
        }
        if (peer.answer) {
            peer.backlog.push_back({*peer.answer, true});
            peer.answer.reset();
        }
    }

    /// One delta may always wait, whatever its size, and so may the messages that go with it.
    void enqueue(Peer& peer, const Result<NetworkMessage>& message, bool follows = false) {
        if (!message) {
            failure_ = message.error();
        }
        if (!message || (!follows && peer.backlog_bytes != 0 &&
                         (peer.backlog.size() >= options_.max_backlog_messages ||
                          peer.backlog_bytes + message->bytes().size() > options_.max_backlog_bytes))) {
            return peer.fall_behind();
        }
        peer.backlog_bytes += message->bytes().size();
        peer.backlog.push_back({*message});
    }

    std::optional<NetworkMessage> snapshot_for(Peer& peer) {
        const Result<NetworkMessage> snapshot = peer.broadcast->snapshot(peer.terms->format);
        if (!snapshot) {
            failure_ = snapshot.error();
            return std::nullopt;
        }
        const bool tells_of_level = peer.wants_level() && census_.everything();
        peer.needs_snapshot = false;
        if (tells_of_level) {
            peer.notice = *snapshot;
            return census_.everything();
        }
        return *snapshot;
    }

    Result<void> handle(Peer& peer, ByteView message) {
        if (message.size() > options_.max_message_bytes) {
            return Error{ErrorCode::limit_exceeded, concat("the message has ", message.size(),
                                                           " bytes, and the limit is ", options_.max_message_bytes)};
        }
        const Result<ParsedMessage> parsed = parse_message(message);
        if (!parsed) {
            return parsed.error();
        }
        if (!peer.terms && parsed->type == "hello") {
            return greet(peer, parsed->header);
        }
        if (peer.terms && parsed->type == "resync") {
            peer.fall_behind();
            return {};
        }
        if (peer.terms && peer.terms->sends_changes && !peer.awaits_answer && parsed->type == "changes") {
            return answer(peer.rights, parsed->header, parsed->body);
        }
        return unexpected_message(parsed->type);
    }

    Result<void> greet(Peer& peer, const Value& hello) {
        Result<Terms> terms = agree_on(hello, state_.schema.catalog(), options_.server_only);
        if (!terms) {
            return terms.error();
        }
        Value welcome = Value::Object{{"type", "welcome"},
                                      {"protocol", protocol_version},
                                      {"server", session_},
                                      {"client", static_cast<std::uint64_t>(peer.rights.client)},
                                      {"checked", name_list(terms->checked)},
                                      {"local", name_list(std::exchange(terms->local, {}))}};
        if (terms->wants_level) {
            welcome["level"] = true;
        }
        if (terms->sends_changes) {
            welcome["firstId"] = peer.rights.first_id = unused_ids();
            welcome["maxMessageBytes"] = options_.max_message_bytes;
        }
        peer.notice = terms->is_tool ? tool_welcome_.make(std::move(welcome), state_.scene.schema(), options_)
                                     : make_message(welcome);
        peer.terms = std::move(*terms);
        return {};
    }

    /// A block of ids far above those of handles, and within the 53 bits that JavaScript counts exactly. Earlier
    /// clients may have left theirs in the world, also through a save.
    [[nodiscard]] std::uint64_t unused_ids() const {
        const std::vector<Alias> aliases = state_.ids.empty() ? std::vector<Alias>{} : state_.ids.map()->list();
        for (;;) {
            const std::uint64_t first =
                (random_number() >> 12 | std::uint64_t{1} << 48) / ids_per_client * ids_per_client;
            if (std::ranges::none_of(aliases,
                                     [&](const Alias& alias) { return bits_of(alias.id) - first < ids_per_client; }) &&
                std::ranges::none_of(peers_,
                                     [&](const auto& entry) { return entry.second.rights.first_id == first; })) {
                return first;
            }
        }
    }

    Result<void> answer(const Rights& rights, const Value& header, ByteView body) {
        Result<SharedFields> unchanged = read_unchanged_shared(header["unchanged"]);
        if (!unchanged) {
            return unchanged.error();
        }
        Limits limits = options_.limits;
        limits.max_decompressed_bytes = options_.max_message_bytes;
        Delta changes;
        if (const Result<DecodeReport> read = decode(body, changes, {.source = "the changes", .limits = limits});
            !read) {
            return read.error();
        }
        // The game's callback may drop the client, and its rights with it.
        const ClientId client = rights.client;
        const Result<void> taken = take_changes(state_, options_, rights, changes, std::move(*unchanged));
        if (Peer* peer = find(client); peer != nullptr && peer->has_joined()) {
            if (taken) {
                peer->rights.removed.add(DeltaAccess::data(changes).removed);
            }
            peer->answer =
                make_message(taken ? Value::Object{{"type", "accepted"}} : error_header("refused", taken.error()));
            peer->awaits_answer = true;
        }
        return {};
    }

    SceneState& state_;
    ReplicationServerOptions options_;
    Pace pace_{options_.interval};
    std::string session_ = hex_text(random_number());
    std::uint64_t last_client_ = 0;
    std::map<ClientId, Peer> peers_;
    std::list<Broadcast> broadcasts_;
    LevelCensus census_;
    ToolWelcome tool_welcome_;
    /// For the next flush to report.
    Result<void> failure_;
};

} // namespace detail

ReplicationServer::ReplicationServer(Scene& scene, ReplicationServerOptions options)
    : state_{std::make_unique<detail::ServerState>(detail::SceneState::of(scene), std::move(options))} {}

ReplicationServer::ReplicationServer(ReplicationServer&& other) noexcept = default;
ReplicationServer& ReplicationServer::operator=(ReplicationServer&& other) noexcept = default;
ReplicationServer::~ReplicationServer() = default;

ClientId ReplicationServer::connect(ClientView view) {
    return state_->connect(std::move(view));
}

void ReplicationServer::disconnect(ClientId client) {
    state_->disconnect(client);
}

void ReplicationServer::drop(ClientId client, Error reason) {
    state_->drop(client, std::move(reason));
}

void ReplicationServer::set_view(ClientId client, ClientView view) {
    state_->set_view(client, std::move(view));
}

Result<void> ReplicationServer::receive(ClientId client, ByteView message) {
    return state_->receive(client, message);
}

std::optional<NetworkMessage> ReplicationServer::next_message(ClientId client) {
    return state_->next_message(client);
}

Result<void> ReplicationServer::update(float dt) {
    return state_->update(dt);
}

Result<void> ReplicationServer::flush() {
    return state_->flush();
}

std::vector<ClientId> ReplicationServer::clients() const {
    std::vector<ClientId> joined;
    for (const auto& [client, peer] : state_->peers()) {
        if (peer.has_joined()) {
            joined.push_back(client);
        }
    }
    return joined;
}

bool ReplicationServer::has_joined(ClientId client) const {
    const auto* peer = state_->find(client);
    return peer != nullptr && peer->has_joined();
}

bool ReplicationServer::is_tool(ClientId client) const {
    const auto* peer = state_->find(client);
    return peer != nullptr && peer->has_joined() && peer->terms->is_tool;
}

std::optional<Error> ReplicationServer::drop_reason(ClientId client) const {
    const auto* peer = state_->find(client);
    return peer != nullptr ? peer->drop_reason : std::nullopt;
}

} // namespace keepsake
