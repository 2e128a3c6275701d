#include "base/text.hpp"
#include "base/unwind.hpp"
#include "net/server_state.hpp"

#include <cmath>

namespace keepsake::detail {

Result<void> ServerState::update(float dt) {
    pace_.pass(dt);
    seconds_ =
        seconds_.value_or(static_cast<double>(tick_) * std::chrono::duration<double>{options_.interval}.count()) +
        (dt > 0 && std::isfinite(dt) ? static_cast<double>(dt) : 0);
    for (Broadcast& broadcast : broadcasts_) {
        broadcast.checksum_pace.pass(dt);
    }
    return pace_.is_due() ? flush() : Result<void>{};
}

Result<void> ServerState::flush() {
    return on_exception([this] { return serve_all(); },
                        [this] {
                            // Some may have missed an update, or news of the level.
                            for (auto& [client, peer] : peers_) {
                                peer.resumes = peer.resumes || peer.broadcast != nullptr;
                                peer.leave_broadcast();
                            }
                            broadcasts_.clear();
                            survey_.reset();
                        });
}

Result<void> ServerState::serve_all() {
    if (Result<void> named = check_server_only(); !named) {
        return named;
    }
    ++tick_;
    ownership_.sweep();
    drop_unheard_broadcasts();
    std::vector<Peer*> joined;
    for (auto& [client, peer] : peers_) {
        peer.has_joined() ? joined.push_back(&peer) : void();
    }
    if (joined.empty()) {
        survey_.reset();

        return std::exchange(failure_, {});
    }
    if (std::ranges::any_of(joined, &Peer::wants_level)) {
        on_exception([&] { census_.update(state_); }, [&] { census_ = {}; });
    }
    survey_ = survey_ ? std::move(survey_) : std::make_unique<Survey>(state_, options_, ownership_);
    const Moment now{tick_, seconds_ ? static_cast<std::uint64_t>(std::min(*seconds_ * 1000 + 0.5, 0x1p62))
                                     : tick_ * static_cast<std::uint64_t>(options_.interval.count())};
    const auto is_seen = [&](Entity entity) {
        return std::ranges::any_of(
            joined, [&](const Peer* peer) { return ViewRule::is_by_group(peer->view) || peer->view.sees(entity); });
    };
    // An editor must see what came of its changes before their answer, whatever the pace of their types.
    std::vector<Id> edited;
    std::ranges::for_each(joined,
                          [&](const Peer* peer) { std::ranges::copy(peer->edited, std::back_inserter(edited)); });
    if (Result<void> advanced = survey_->advance(now, is_seen, edited); !advanced) {
        std::ranges::for_each(joined, [this](Peer* peer) { peer->tell_of_level(context()); });
        failure_ = {};
        return advanced;
    }

    std::ranges::for_each(joined, [this](Peer* peer) { assign_broadcast(*peer, *survey_); });
    drop_unheard_broadcasts();
    for (Broadcast& broadcast : broadcasts_) {
        broadcast.advance(options_.limits);
    }
    std::ranges::for_each(joined, [this](Peer* peer) { peer->serve(context()); });
    return std::exchange(failure_, {});
}

/// A misspelt name would send secrets without a word.
Result<void> ServerState::check_server_only() const {
    for (const std::string& name : options_.server_only) {
        const auto is_type = [&](Role role) {
            const TableTypePtr type = Catalog::find(state_.schema.catalog().of(role), name);
            return type && type->name == name;
        };
        if (!is_type(Role::component) && !is_type(Role::resource)) {
            return Error{ErrorCode::invalid_argument, concat("there is no type ", quote(name), " to keep on the server",
                                                             state_.schema.suggest(Role::component, name))};
        }
    }
    return {};
}

/// The view of a client that has gone may no longer be safe to ask.
void ServerState::drop_unheard_broadcasts() {
    std::ranges::for_each(broadcasts_, [](Broadcast& broadcast) { broadcast.listeners = 0; });
    for (const auto& [client, peer] : peers_) {
        peer.broadcast != nullptr ? void(++peer.broadcast->listeners) : void();
    }
    broadcasts_.remove_if([](const Broadcast& broadcast) { return broadcast.listeners == 0; });
}

void ServerState::assign_broadcast(Peer& peer, Survey& survey) {
    const ClientId client = peer.rights.client;
    const bool is_personal = peer.budget != 0 || ownership_.owned_by(client) != nullptr;
    if (peer.broadcast == nullptr) {
        const auto shared = std::ranges::find_if(broadcasts_, [&](const Broadcast& other) {
            return !is_personal && other.feed.client() == ClientId{} && other.feed.view() == peer.view;
        });
        peer.broadcast =
            shared != broadcasts_.end()
                ? &*shared
                : &broadcasts_.emplace_back(Broadcast{{survey, peer.view}, Pace{options_.checksum_interval}});
    } else if (is_personal && peer.broadcast->feed.client() != client) {
        peer.broadcast = &broadcasts_.emplace_back(peer.broadcast->copy());
    }
    if (const bool resumes = std::exchange(peer.resumes, false);
        is_personal || peer.broadcast->feed.client() == client) {
        peer.broadcast->feed.make_personal(client, resumes ? 0 : peer.budget);
    }
    peer.broadcast->needs_translation = peer.broadcast->needs_translation || peer.terms->protocol == 1;
    peer.take_urgent(peer.broadcast->urgent);
}

std::optional<NetworkMessage> ServerState::next_message(ClientId client) {
    Peer* peer = find(client);
    return peer != nullptr ? peer->next_message(context()) : std::nullopt;
}

Result<void> ServerState::send(std::optional<ClientId> client, const Binding* type, const void* message) {
    Result<Letter> letter = message_types_.write(type, message, options_.limits);
    if (!letter) {
        return letter.error();
    }
    if (!client) {
        for (auto& [id, peer] : peers_) {
            peer.mail_out.is_taken(*letter->type) ? peer.post(*letter, options_) : void();
        }
        return {};
    }
    Peer* peer = find(*client);
    if (peer == nullptr || !peer->has_joined()) {
        return peer != nullptr
                   ? peer->drop_reason.value_or(Error{ErrorCode::not_found, "the client has not joined yet"})
                   : no_such_client(*client);
    }
    if (!peer->mail_out.is_taken(*letter->type)) {
        return Error{ErrorCode::unknown_type, concat("the client has no message ", letter->type->wire.table->name)};
    }
    peer->post(std::move(*letter), options_);
    return peer->drop_reason ? *peer->drop_reason : Result<void>{};
}

} // namespace keepsake::detail
