#pragma once

#include "net/interest/view_rule.hpp"
#include "scene/scene_state.hpp"

#include <keepsake/replication.hpp>

#include <map>

namespace keepsake::detail {

/// Who owns which entity, and which are shown to all. Both end with the entity, so that one which gets its handle
/// inherits nothing.
class Ownership {
public:
    explicit Ownership(SceneState& state) noexcept : state_{state} {}

    /// `ClientId{}` is nobody. These two do nothing to an entity that is dead.
    void set_owner(entt::entity handle, ClientId client);
    void show_to_all(entt::entity handle, bool is_shown);
    void forget(ClientId client);
    /// Forgets the entities that have gone. The rolls are of no use without it.
    void sweep();

    [[nodiscard]] ClientId owner_of(entt::entity handle) const;
    /// Null if the client has never owned anything.
    [[nodiscard]] const Roll* owned_by(ClientId client) const;
    [[nodiscard]] const std::map<ClientId, Roll>& owned() const noexcept { return owned_; }
    [[nodiscard]] const Roll& shown() const noexcept { return shown_; }

private:
    struct Claim {
        std::uint64_t lifetime = 0;
        ClientId owner{};
    };

    [[nodiscard]] bool is_current(entt::entity handle, const Claim& claim) const;
    [[nodiscard]] Claim& claim_on(entt::entity handle);
    void release(entt::entity handle, Claim& claim);

    SceneState& state_;
    std::map<entt::entity, Claim> claims_;
    std::map<ClientId, Roll> owned_;
    Roll shown_;
};

} // namespace keepsake::detail
