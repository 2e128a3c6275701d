#include "net/interest/ownership.hpp"

namespace keepsake::detail {

void Ownership::set_owner(entt::entity handle, ClientId client) {
    const ClientId former = owner_of(handle);
    if (former == client) {
        return;
    }
    changed_.insert(handle);
    if (former != ClientId{}) {
        owned_[former].set(handle, false);
        owners_.erase(handle);
    }
    if (client != ClientId{}) {
        owned_[client].set(handle, true);
        owners_.emplace(handle, client);
    }
}

void Ownership::forget(ClientId client) {
    if (const auto gone = owned_.extract(client)) {
        for (const entt::entity handle : gone.mapped().handles) {
            owners_.erase(handle);
            changed_.insert(handle);
        }
    }
}

void Ownership::sweep(const entt::registry& registry) {
    constexpr std::size_t least = 1024;
    if (owners_.size() + shown_.handles.size() < std::max(next_sweep_, least)) {
        return;
    }
    const auto is_dead = [&](entt::entity handle) { return !registry.valid(handle); };
    std::erase_if(owners_, [&](const auto& entry) { return is_dead(entry.first); });
    std::erase_if(shown_.handles, is_dead);
    for (auto& [client, roll] : owned_) {
        std::erase_if(roll.handles, is_dead);
    }
    next_sweep_ = 2 * (owners_.size() + shown_.handles.size());
}

ClientId Ownership::owner_of(entt::entity handle) const {
    const auto found = owners_.find(handle);
    return found != owners_.end() ? found->second : ClientId{};
}

const Roll* Ownership::owned_by(ClientId client) const {
    const auto found = owned_.find(client);
    return found != owned_.end() ? &found->second : nullptr;
}

} // namespace keepsake::detail
