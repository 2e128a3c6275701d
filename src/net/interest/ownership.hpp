#pragma once

#include "net/interest/view_rule.hpp"

#include <keepsake/replication.hpp>

#include <map>

namespace keepsake::detail {

/// Who owns which entity, and which are shown to all. It goes by handles, as the game does.
class Ownership {
public:
    /// `ClientId{}` is nobody.
    void set_owner(entt::entity handle, ClientId client);
    void show_to_all(entt::entity handle, bool is_shown) { shown_.set(handle, is_shown); }
    void forget(ClientId client);
    /// Forgets destroyed entities, once there could be as many of them as of others.
    void sweep(const entt::registry& registry);

    [[nodiscard]] ClientId owner_of(entt::entity handle) const;
    /// Null if the client has never owned anything.
    [[nodiscard]] const Roll* owned_by(ClientId client) const;
    [[nodiscard]] const Roll& shown() const noexcept { return shown_; }
    /// The entities whose owners have changed since the last call.
    [[nodiscard]] std::set<entt::entity> take_changes() { return std::exchange(changed_, {}); }

private:
    std::map<entt::entity, ClientId> owners_;
    std::map<ClientId, Roll> owned_;
    Roll shown_;
    std::set<entt::entity> changed_;
    std::size_t next_sweep_ = 0;
};

} // namespace keepsake::detail
