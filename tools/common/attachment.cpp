#include "attachment.hpp"

#include <keepsake/scene.hpp>
#include <keepsake/websocket.hpp>

#include <algorithm>
#include <cctype>
#include <thread>
#include <utility>

namespace ks = keepsake;

namespace tools {

bool is_game_address(std::string_view argument) {
    const auto starts_with = [&](std::string_view scheme) {
        return std::ranges::equal(argument.substr(0, scheme.size()), scheme, [](char given, char wanted) {
            return std::tolower(static_cast<unsigned char>(given)) == wanted;
        });
    };
    return starts_with("ws://") || starts_with("wss://");
}

std::string shown_address(std::string_view address) {
    return std::string{address.substr(0, address.find('?'))};
}

#ifdef KEEPSAKE_HAS_WEBSOCKET

namespace {

using Clock = std::chrono::steady_clock;

/// A scene's version is fixed with its schema, so a game of another version takes another of these.
struct Mirror {
    explicit Mirror(std::uint32_t scene_version) : schema{ks::Schema::verbatim(scene_version)} {}

    ks::Schema schema;
    ks::Scene scene{schema};
    std::optional<ks::WebSocketClient> client;
};

class SocketAttachment final : public Attachment {
public:
    SocketAttachment(std::string_view address, const AttachOptions& options) : address_{address}, options_{options} {}

    ks::Result<void> connect(std::uint32_t scene_version) {
        mirror_ = std::make_unique<Mirror>(scene_version);
        ks::Result<ks::WebSocketClient> client =
            ks::WebSocketClient::connect(mirror_->scene, address_, client_options());
        if (!client) {
            return client.error();
        }
        mirror_->client = std::move(*client);
        return {};
    }

    News poll() override {
        step();
        return std::exchange(news_, {});
    }

    ks::Result<void> wait_for_world() override {
        for (step(); state_ == State::attaching; step()) {
            rest();
        }
        return state_ == State::live ? ks::Result<void>{} : why_not_live();
    }

    ks::Result<void> send_edits() override {
        if (!options_.edits) {
            return about_game({ks::ErrorCode::invalid_argument, "it is attached only to be read"});
        }
        const Clock::time_point deadline = Clock::now() + options_.patience;
        for (bool is_done = false;; rest(), step()) {
            if (state_ == State::live && replication().in_step() && !replication().awaits_answer()) {
                if (const ks::Result<void> sent = exchange(); !sent) {
                    return sent;
                }
                is_done = !replication().awaits_answer();
            }
            if (!news_.refusals.empty()) {
                return std::exchange(news_.refusals, {}).front();
            }
            if (is_done || state_ != State::live) {
                return is_done ? ks::Result<void>{} : why_not_live();
            }
            if (Clock::now() > deadline) {
                return about_game({ks::ErrorCode::io, "the game does not answer, and may still take the edit"});
            }
        }
    }

    [[nodiscard]] State state() const override { return state_; }
    [[nodiscard]] const std::optional<ks::Error>& trouble() const override { return trouble_; }
    [[nodiscard]] bool has_world() const override { return has_world_; }
    [[nodiscard]] ks::Scene& scene() override { return mirror_->scene; }
    [[nodiscard]] const std::optional<ks::SchemaFile>& schema_file() const override { return info_.schema_file; }
    [[nodiscard]] bool may_edit() const override {
        return options_.edits && state_ != State::ended && info_.may_accept_changes;
    }

private:
    static void rest() { std::this_thread::sleep_for(std::chrono::milliseconds{2}); }

    [[nodiscard]] ks::ReplicationClient& replication() { return mirror_->client->replication(); }

    [[nodiscard]] ks::WebSocketClientOptions client_options() {
        ks::WebSocketClientOptions options{.longest_retry = std::chrono::seconds{2},
                                           .handshake_timeout = options_.patience,
                                           .ping_interval = options_.patience / 2};
        options.on_disconnect = [this](const ks::Error& reason) { lost_ = reason; };
        ks::ReplicationClientOptions& replication = options.replication;
        replication.is_tool = true;
        replication.send_changes = options_.edits;
        replication.share = [](ks::Entity) { return true; };
        replication.interval = std::chrono::hours{24}; // step() sets the pace.
        replication.on_applied = [this](const ks::ApplyReport&) { news_.changed = true; };
        replication.on_resync = [this](const ks::Error& cause) {
            trouble_ = about_game({cause.code, "cannot follow the game: " + cause.message});
        };
        replication.on_refused = [this](const ks::Error& reason) {
            news_.refusals.push_back(about_game(
                {reason.code, (reason.code == ks::ErrorCode::io ? "" : "the edit was refused: ") + reason.message}));
        };
        return options;
    }

    [[nodiscard]] ks::Error about_game(ks::Error error) const {
        error.message.insert(0, shown_address(address_) + ": ");
        return error;
    }

    [[nodiscard]] ks::Error why_not_live() const {
        return trouble_.value_or(about_game({ks::ErrorCode::io, "the game's world has not arrived yet"}));
    }

    void step() {
        if (state_ == State::ended) {
            return;
        }
        const bool was_awaiting = replication().awaits_answer();
        // All that can make it fail also reaches on_disconnect or exchange().
        static_cast<void>(mirror_->client->poll());
        if (lost_) {
            lose(*std::exchange(lost_, std::nullopt));
        } else if (replication().in_step()) {
            follow(was_awaiting && !replication().awaits_answer());
        } else if (state_ == State::attaching && Clock::now() > started_ + 3 * options_.patience) {
            end(trouble_.value_or(about_game({ks::ErrorCode::io, "the game answers, but does not send its world"})));
        }
    }

    void follow(bool has_answer) {
        const bool is_new = std::exchange(state_, State::live) != State::live;
        if (is_new) {
            info_ = replication().server_info();
            has_world_ = news_.changed = true;
        }
        if (is_new || has_answer || Clock::now() >= next_exchange_) {
            const ks::Result<void> exchanged = exchange();
            if (!exchanged) {
                trouble_ = exchanged.error();
            } else if (replication().in_step()) {
                trouble_.reset();
            }
        }
    }

    /// Sends the edits, and merges what the game has sent. Both take time in proportion to the world.
    ks::Result<void> exchange() {
        const Clock::time_point start = Clock::now();
        const ks::Result<void> flushed = replication().flush();
        next_exchange_ = start + std::max<Clock::duration>(std::chrono::milliseconds{30}, 5 * (Clock::now() - start));
        return flushed ? flushed
                       : about_game({flushed.error().code, "cannot send the edit: " + flushed.error().message});
    }

    void lose(ks::Error reason) {
        const std::uint32_t ours = mirror_->schema.scene_version();
        const std::uint32_t theirs = replication().server_info().scene_version.value_or(ours);
        if (!has_world_ && theirs != ours && !std::exchange(has_changed_version_, true)) {
            trouble_.reset();
            if (const ks::Result<void> connected = connect(theirs); !connected) {
                end(connected.error());
            }
            return;
        }
        // The client's message starts with the host and port.
        if (const std::size_t colon = reason.message.find(": "); colon != std::string::npos) {
            reason.message.erase(0, colon + 2);
        }
        const bool is_final = mirror_->client->has_given_up();
        reason.message.insert(0, has_world_ ? "lost the game: " : is_final ? "cannot attach: " : "no game answers: ");
        if (is_final || !has_world_ || !options_.reconnect) {
            end(about_game(std::move(reason)));
        } else {
            trouble_ = about_game(std::move(reason));
            state_ = State::reconnecting;
        }
    }

    void end(ks::Error reason) {
        trouble_ = std::move(reason);
        state_ = State::ended;
    }

    std::string address_;
    AttachOptions options_;
    State state_ = State::attaching;
    News news_;
    ks::ServerInfo info_;
    std::optional<ks::Error> trouble_;
    /// What ended the connection during the poll that is under way.
    std::optional<ks::Error> lost_;
    bool has_world_ = false;
    bool has_changed_version_ = false;
    Clock::time_point started_ = Clock::now();
    Clock::time_point next_exchange_;
    std::unique_ptr<Mirror> mirror_;
};

} // namespace

ks::Result<std::unique_ptr<Attachment>> Attachment::open(std::string_view address, const AttachOptions& options) {
    auto attachment = std::make_unique<SocketAttachment>(address, options);
    if (const ks::Result<void> connected = attachment->connect(1); !connected) {
        return connected.error();
    }
    return std::unique_ptr<Attachment>{std::move(attachment)};
}

#else

ks::Result<std::unique_ptr<Attachment>> Attachment::open(std::string_view address, const AttachOptions& /*options*/) {
    return ks::Error{ks::ErrorCode::invalid_argument,
                     shown_address(address) +
                         ": this build cannot attach to a game; that takes keepsake::websocket, and so Boost.Beast"};
}

#endif

} // namespace tools
