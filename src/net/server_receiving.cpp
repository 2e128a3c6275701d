#include "base/text.hpp"
#include "base/unwind.hpp"
#include "net/server_state.hpp"
#include "net/unchanged_shared.hpp"

namespace keepsake::detail {

Error no_such_client(ClientId client) {
    return {ErrorCode::not_found, concat("there is no client ", static_cast<std::uint64_t>(client))};
}

Peer* ServerState::find(ClientId client) {
    const auto found = peers_.find(client);
    return found != peers_.end() ? &found->second : nullptr;
}

ClientId ServerState::connect(ClientView view) {
    const ClientId client{++last_client_};
    Peer& peer = peers_[client];
    peer.rights.client = client;
    peer.view = std::move(view);
    peer.budget = options_.budget;
    return client;
}

void ServerState::disconnect(ClientId client) {
    peers_.erase(client);
    ownership_.forget(client);
}

void ServerState::listen(const Binding* type, Handler handler) {
    handlers_[&message_types_.of(type)] = handler ? std::make_shared<Handler>(std::move(handler)) : nullptr;
}

Result<void> ServerState::receive(ClientId client, ByteView message) {
    Peer* peer = find(client);
    if (peer == nullptr || peer->drop_reason) {
        return peer != nullptr ? *peer->drop_reason : no_such_client(client);
    }
    // The game's callbacks may have disconnected it.
    const auto drop = [&](Error reason) {
        peer = find(client);
        peer != nullptr ? peer->drop(std::move(reason)) : void();
    };
    Result<void> handled = on_exception([&] { return handle(*peer, message); },
                                        [&] { drop({ErrorCode::io, "the server failed on the last message"}); });
    if (!handled) {
        drop(handled.error());
    }
    return handled;
}

Limits ServerState::limits_for_clients() const noexcept {
    Limits limits = options_.limits;
    limits.max_decompressed_bytes = options_.max_message_bytes;
    return limits;
}

Result<void> ServerState::handle(Peer& peer, ByteView message) {
    if (message.size() > options_.max_message_bytes) {
        return Error{ErrorCode::limit_exceeded, concat("the message has ", message.size(), " bytes, and the limit is ",
                                                       options_.max_message_bytes)};
    }
    if (peer.terms && peer.terms->protocol != 1 && lead_of(message) == messages_lead) {
        return take_mail(peer.rights.client, peer.mail_in.read(message, message_types_, limits_for_clients()));
    }
    const Result<ParsedMessage> parsed = parse_message(message);
    if (!parsed) {
        return parsed.error();
    }
    if (!peer.terms) {
        return parsed->type == "hello" ? greet(peer, parsed->header) : unexpected_message(parsed->type);
    }
    if (parsed->type == "resync") {
        peer.fall_behind();
        return {};
    }
    if (parsed->type == "message") {
        return take_mail(peer.rights.client,
                         MailReader::read_plain(parsed->body, message_types_, limits_for_clients()));
    }
    if (peer.terms->sends_changes && !peer.awaits_answer() && parsed->type == "changes") {
        return take_changes(peer, parsed->header, parsed->body);
    }
    return unexpected_message(parsed->type);
}

Result<void> ServerState::greet(Peer& peer, const Value& hello) {
    Result<Terms> terms = agree_on(hello, state_.schema.catalog(), options_.server_only);
    if (!terms) {
        return terms.error();
    }
    Value welcome = Value::Object{{"type", "welcome"},
                                  {"protocol", terms->protocol},
                                  {"server", session_},
                                  {"client", static_cast<std::uint64_t>(peer.rights.client)},
                                  {"checked", name_list(terms->checked)},
                                  {"local", name_list(std::exchange(terms->local, {}))}};
    if (terms->wants_level) {
        welcome["level"] = true;
    }
    if (terms->sends_changes) {
        welcome["firstId"] = peer.rights.first_id = unused_ids();
    }
    if (const std::vector<std::string> names = message_types_.names(); !names.empty()) {
        welcome["messages"] = name_list(names);
    }
    if (terms->sends_changes || welcome.contains("messages")) {
        welcome["maxMessageBytes"] = options_.max_message_bytes;
    }
    if (terms->protocol != 1) {
        welcome["checksumInterval"] = options_.checksum_interval.count();
    }
    peer.resumes = hello["resumes"] == true;
    peer.mail_out = {terms->protocol, terms->format, names_in(hello["messages"]), message_types_};
    peer.notice = terms->is_tool ? tool_welcome_.make(std::move(welcome), state_.scene.schema(), options_)
                                 : make_message(welcome);
    peer.terms = std::move(*terms);
    return {};
}

/// A block of ids far above those of handles, and within the 53 bits that JavaScript counts exactly. Earlier clients
/// may have left theirs in the world, also through a save.
std::uint64_t ServerState::unused_ids() const {
    const std::vector<Alias> aliases = state_.ids.empty() ? std::vector<Alias>{} : state_.ids.map()->list();
    for (;;) {
        const std::uint64_t first = (random_number() >> 12 | std::uint64_t{1} << 48) / ids_per_client * ids_per_client;
        if (std::ranges::none_of(aliases,
                                 [&](const Alias& alias) { return bits_of(alias.id) - first < ids_per_client; }) &&
            std::ranges::none_of(peers_, [&](const auto& entry) { return entry.second.rights.first_id == first; })) {
            return first;
        }
    }
}

bool ServerState::is_in_view(ClientId client, Id id) {
    const Peer* peer = find(client);
    const entt::entity handle = state_.ids.handle_of(id);
    const auto is_transient = [&](entt::id_type pool_id) {
        const entt::sparse_set* pool = state_.registry().storage(pool_id);
        return pool != nullptr && pool->contains(handle);
    };
    if (peer == nullptr || !peer->has_joined() || !state_.registry().valid(handle) ||
        std::ranges::any_of(state_.schema.transient_pools(), is_transient)) {
        return false;
    }
    return ViewRule::is_by_group(peer->view) ? peer->has(id) : peer->view.sees(state_.scene.entity(handle));
}

Result<void> ServerState::take_changes(Peer& peer, const Value& header, ByteView body) {
    Result<SharedFields> unchanged = read_unchanged_shared(header["unchanged"]);
    if (!unchanged) {
        return unchanged.error();
    }
    Delta changes;
    if (const Result<DecodeReport> read =
            decode(body, changes, {.source = "the changes", .limits = limits_for_clients()});
        !read) {
        return read.error();
    }
    // The game's callback may drop the client, and its rights with it.
    const ClientId client = peer.rights.client;
    const auto sees = [&](Id id) { return is_in_view(client, id); };
    const auto owns = [&](Id id) { return ownership_.owner_of(state_.ids.handle_of(id)) == client; };
    const Result<void> taken =
        apply_client_changes(state_, options_, {peer.rights, sees, owns}, changes, std::move(*unchanged));

    if (Peer* sender = find(client); sender != nullptr && sender->has_joined()) {
        if (taken) {
            const DeltaData& delta = DeltaAccess::data(changes);
            sender->rights.removed.add(delta.removed);
            delta.for_each_entity([&](Id id) { sender->edited.push_back(id); });
            for (const Id id : added_with_private_rows(state_, delta)) {
                ownership_.set_owner(state_.ids.handle_of(id), client);
            }
        }
        sender->answer(
            make_message(taken ? Value::Object{{"type", "accepted"}} : error_header("refused", taken.error())));
    }
    return {};
}

Result<void> ServerState::take_mail(ClientId client, Result<std::vector<Received>> mail) {
    if (!mail) {
        return mail.error();
    }
    const auto sees = [&](Id id) { return is_in_view(client, id); };
    for (auto& [type, row] : *mail) {
        const std::shared_ptr<const Handler> handler = handlers_[type];
        const Result<Objects> message =
            handler ? build_object(state_, std::move(row), type->wire.table, *type->codec, sees, options_.limits)
                    : reject(concat("the server takes no message ", type->wire.table->name));
        // The handler of the one before may have dropped it.
        Peer* sender = find(client);
        if (sender == nullptr || !sender->has_joined()) {
            break;
        }
        ++sender->taken;
        message ? (*handler)(client, message->get()) : sender->refuse_letter(message.error(), options_);
    }
    return {};
}

} // namespace keepsake::detail
