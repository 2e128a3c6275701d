#include "base/text.hpp"
#include "base/unwind.hpp"
#include "net/client_state.hpp"
#include "net/handshake.hpp"
#include "net/tool_handshake.hpp"

namespace keepsake::detail {

ClientState::ClientState(SceneState& state, ReplicationClientOptions options)
    : state_{state}, options_{std::move(options)} {
    restart();
}

void ClientState::restart() {
    if (connection_.awaits_answer) {
        tell(
            options_.on_refused,
            {ErrorCode::io, "the connection was lost before the server answered, so the changes may not have arrived"});
    }
    connection_ = {};
    connection_.sent_before = last_sent_;
    Value hello = make_hello(state_.schema.catalog(), format(), options_.send_changes);
    if (options_.max_protocol >= newest_protocol && format() == Format::packed) {
        hello["protocols"] = Value::Array{first_protocol, newest_protocol};
    }
    if (const std::vector<std::string> names = message_types_.names(); !names.empty()) {
        hello["messages"] = name_list(names);
    }
    if (!state_.registry().view<Replicated>().empty()) {
        hello["resumes"] = true;
    }
    if (options_.is_tool) {
        speak_as_tool(hello);
    }
    connection_.outbox.push_back(make_message(hello));
}

Result<void> ClientState::receive(ByteView message) {
    if (connection_.ended) {
        bool can_catch_up = false;
        connection_.ended = on_exception([&] { return handle(message, can_catch_up); },
                                         [&, before = state_.writes] {
                                             if (can_catch_up) {
                                                 start_over(before);
                                             } else {
                                                 connection_.ended = Error{
                                                     ErrorCode::io, "an exception has cost the connection a message"};
                                             }
                                         });
        tell_game();
    }
    return connection_.ended;
}

std::optional<NetworkMessage> ClientState::next_message() {
    std::deque<NetworkMessage>& outbox = connection_.outbox;
    if (outbox.empty()) {
        return std::nullopt;
    }
    Bytes joined;
    std::size_t count = 0;
    while (count < std::min(outbox.size(), most_joined_messages) && lead_of(outbox[count].bytes()) == messages_lead &&
           joined.size() + outbox[count].bytes().size() <= connection_.max_message_bytes) {
        join_mail(joined, outbox[count++].bytes());
    }
    NetworkMessage next = count > 1 ? NetworkMessage{std::move(joined), false} : outbox.front();
    outbox.erase(outbox.begin(), outbox.begin() + static_cast<std::ptrdiff_t>(std::max<std::size_t>(count, 1)));
    return next;
}

Result<void> ClientState::update(float dt) {
    pace_.pass(dt);
    retry_pace_.pass(dt);
    if (connection_.retries && retry_pace_.is_due()) {
        ask_for_snapshot();
    }
    on_exception([&] { check_at_rest(dt); }, [this, before = state_.writes] { start_over(before); });
    return pace_.is_due() ? flush() : Result<void>{};
}

Result<void> ClientState::flush() {
    Result<void> exchanged = on_exception([this] { return exchange_changes(); },
                                          [this, before = state_.writes] {
                                              if (state_.writes.has_begun_since(before)) {
                                                  start_over(before);
                                              }
                                          });
    tell_game();
    return exchanged;
}

void ClientState::start_over(const WriteProgress& before) {
    connection_.sequence.reset();
    connection_.retries = true;
    retry_pace_.reset();
    // The server's changes can no longer be told from the game's.
    if (state_.writes.has_begun_since(before) && std::exchange(agreed_, std::nullopt)) {
        tell(options_.on_refused,
             {ErrorCode::io, "an exception ended an update, so changes that were not sent yet are lost"});
    }
}

void ClientState::lose_step(const Error& cause, bool waits) {
    connection_.sequence.reset();
    connection_.retries = waits;
    retry_pace_.reset();
    if (!waits) {
        ask_for_snapshot();
    }
    tell(options_.on_resync, cause);
}

void ClientState::ask_for_snapshot() {
    connection_.retries = false;
    connection_.outbox.push_back(make_message(Value::Object{{"type", "resync"}}));
}

Result<void> ClientState::handle(ByteView message, bool& can_catch_up) {
    const unsigned lead = connection_.mirror ? lead_of(message) : 0;
    if (lead == messages_lead) {
        return take_mail(connection_.mail_in.read(message, message_types_, options_.limits));
    }
    if (lead != 0) {
        can_catch_up = true;
        if (const Result<void> followed = follow(message); !followed) {
            lose_step(followed.error(), lead == snapshot_lead);
        }
    } else {
        const Result<ParsedMessage> parsed = parse_message(message);
        can_catch_up = parsed && id() != ClientId{} && parsed->type != "message";
        if (Result<void> handled = parsed ? handle(*parsed) : parsed.error(); !handled) {
            return handled;
        }
    }
    if (options_.is_tool) {
        // It waits for flush(), or it would fall ever further behind a game that sends a delta each frame.
        return check_scene_version(info_, state_.schema.catalog());
    }
    // If the game's changes cannot be saved, update() says so.
    static_cast<void>(has_news_ ? exchange_changes() : Result<void>{});
    return {};
}

Result<void> ClientState::handle(const ParsedMessage& message) {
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
    if (type == "message") {
        return take_mail(MailReader::read_plain(body, message_types_, options_.limits));
    }
    if (type == "messageRefused") {
        tell(options_.on_refused, error_in(header));
    } else if (connection_.awaits_answer && (type == "accepted" || type == "refused")) {
        connection_.awaits_answer = false;
        has_news_ = true;
        if (type == "refused") {
            tell(options_.on_refused, error_in(header));
        }
    } else if (const Result<std::uint64_t> sequence = header["sequence"].as<std::uint64_t>();
               !sequence || connection_.mirror || (type != "snapshot" && type != "delta" && type != "checksum")) {
        return unexpected_message(type);
    } else if (const Result<void> followed = follow(message, *sequence); !followed) {
        lose_step(followed.error(), type == "snapshot");
    }
    return {};
}

Result<void> ClientState::welcome(const Value& header, ByteView body) {
    connection_.id = ClientId{header["client"].as<std::uint64_t>().value_or(0)};
    if (connection_.id == ClientId{}) {
        return Error{ErrorCode::malformed, "the welcome does not give the client a number"};
    }
    connection_.protocol = header["protocol"] == newest_protocol ? newest_protocol : first_protocol;
    if (connection_.protocol == newest_protocol) {
        connection_.mirror.emplace(options_.limits);
    } else {
        predictions_.clear();
    }
    checksum_interval_ = std::chrono::milliseconds{
        header["checksumInterval"].as<std::int64_t>().value_or(ReplicationServerOptions{}.checksum_interval.count())};
    connection_.checked = names_in(header["checked"]);
    connection_.max_message_bytes = header["maxMessageBytes"].as<std::size_t>().value_or(SIZE_MAX);
    connection_.mail_out = {connection_.protocol, format(), names_in(header["messages"]), message_types_};
    replica_.level().restart(header["level"] == true, !server_.is_null() && server_ != header["server"]);
    // To another server the same ids may mean other entities.
    if (std::exchange(server_, header["server"]) != header["server"]) {
        inbox_.clear();
        if (const Result<SnapshotData> live = agreed_ ? replica_.capture() : Error{};
            live && agreed_ && !changes_between(*agreed_, *live).empty()) {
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

void ClientState::listen(const Binding* type, Handler handler) {
    handlers_[&message_types_.of(type)] = handler ? std::make_shared<Handler>(std::move(handler)) : nullptr;
}

Result<std::uint64_t> ClientState::send(const Binding* type, const void* message) {
    const Result<Letter> letter = message_types_.write(type, message, options_.limits);
    if (!letter || !connection_.ended) {
        return letter ? connection_.ended.error() : letter.error();
    }
    if (id() == ClientId{}) {
        return Error{ErrorCode::io, "the client has not joined a server"};
    }
    if (!connection_.mail_out.is_taken(*letter->type)) {
        return Error{ErrorCode::unknown_type, concat("the server has no message ", letter->type->wire.table->name)};
    }
    // The id of an entity of the client's own may be that of one of the server's.
    Result<NetworkMessage> written = connection_.mail_out.write(
        *letter, [this](Id target) { return replica_.is_replicated(target); }, connection_.max_message_bytes);
    if (!written) {
        return written.error();
    }
    connection_.outbox.push_back(std::move(*written));
    return ++last_sent_;
}

Result<void> ClientState::take_mail(Result<std::vector<Received>> mail) {
    if (!mail) {
        return mail.error();
    }
    std::ranges::move(*mail, std::back_inserter(inbox_));
    return {};
}

void ClientState::tell_game() {
    if (connection_.mirror && in_step() && !has_news_) {
        if (const Result<void> told = predictions_.tell(*connection_.mirror, last_taken_, options_.limits); !told) {
            lose_step(told.error(), true);
        }
    }
    deliver_mail();
}

void ClientState::deliver_mail() {
    // A replica that never gets in step must not gather them without end.
    constexpr std::size_t most_waiting = 4096;
    const auto sees = [this](Id target) { return replica_.is_replicated(target); };
    while (!inbox_.empty() && ((in_step() && !has_news_) || inbox_.size() > most_waiting)) {
        auto [type, row] = std::move(inbox_.front());
        inbox_.pop_front();
        if (const std::shared_ptr<const Handler> handler = handlers_[type]) {
            const Result<Objects> message =
                build_object(state_, std::move(row), type->wire.table, *type->codec, sees, options_.limits);
            message ? (*handler)(message->get())
                    : tell(options_.on_refused,
                           {message.error().code, concat("a message from the server: ", message.error().message)});
        }
    }
}

} // namespace keepsake::detail
