#pragma once

#include "world/directory.hpp"

namespace keepsake::detail {

/// For handles, the ones that take their place.
class Redirections {
public:
    /// `to` may be null.
    void add(entt::entity from, entt::entity to) { targets_.set(bits_of(from), bits_of(to == entt::null ? from : to)); }

    /// Rewrites every saved reference to one of them. Listeners hear of each component that changes.
    /// False if a converter has refused one, which stays as it was.
    bool apply(SceneState& state) const;

private:
    /// Null is kept as the key itself, since the map cannot hold it.
    NumberMap targets_;
};

/// Forgets the ghosts that nothing in the scene refers to.
void sweep_ghosts(SceneState& state, Directory& directory);

/// Takes entities out of the scene without counting them as destroyed: references to those that have an id become
/// ghosts. The caller holds a CommitScope.
/// What their listeners create goes too. False if those have destroyed a member that was to stay.
bool send_away(SceneState& state, Directory& directory, Handles entities);

} // namespace keepsake::detail
