#include "net/interest/ownership.hpp"

#include "net/protocol.hpp"
#include "scene/lifetime.hpp"

namespace keepsake::detail {

bool Ownership::is_current(entt::entity handle, const Claim& claim) const {
    const auto* pool = std::as_const(state_).registry().storage<Lifetime>();
    return pool != nullptr && pool->contains(handle) && pool->get(handle).number == claim.lifetime;
}

void Ownership::release(entt::entity handle, Claim& claim) {
    if (const auto owner = owned_.find(std::exchange(claim.owner, {})); owner != owned_.end()) {
        owner->second.set(handle, false);
    }
}

Ownership::Claim& Ownership::claim_on(entt::entity handle) {
    Claim& claim = claims_[handle];
    if (!is_current(handle, claim)) {
        release(handle, claim);
        shown_.set(handle, false);
        claim.lifetime = state_.registry().get_or_emplace<Lifetime>(handle, random_number() | 1).number;
    }
    return claim;
}

void Ownership::set_owner(entt::entity handle, ClientId client) {
    if (!state_.registry().valid(handle) || owner_of(handle) == client) {
        return;
    }
    Claim& claim = claim_on(handle);
    release(handle, claim);
    if (client != ClientId{}) {
        owned_[claim.owner = client].set(handle, true);
    }
}

void Ownership::show_to_all(entt::entity handle, bool is_shown) {
    if (state_.registry().valid(handle)) {
        static_cast<void>(claim_on(handle));
        shown_.set(handle, is_shown);
    }
}

void Ownership::forget(ClientId client) {
    if (const auto gone = owned_.extract(client)) {
        std::ranges::for_each(gone.mapped().handles, [this](entt::entity handle) { claims_[handle].owner = {}; });
    }
}

void Ownership::sweep() {
    for (auto next = claims_.begin(); next != claims_.end();) {
        auto& [handle, claim] = *next;
        if (!is_current(handle, claim)) {
            release(handle, claim);
            shown_.set(handle, false);
        }
        next = claim.owner == ClientId{} && !shown_.handles.contains(handle) ? claims_.erase(next) : std::next(next);
    }
}

ClientId Ownership::owner_of(entt::entity handle) const {
    const auto found = claims_.find(handle);
    return found != claims_.end() && is_current(handle, found->second) ? found->second.owner : ClientId{};
}

const Roll* Ownership::owned_by(ClientId client) const {
    const auto found = owned_.find(client);
    return found != owned_.end() ? &found->second : nullptr;
}

} // namespace keepsake::detail
