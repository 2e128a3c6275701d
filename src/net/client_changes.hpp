#pragma once

#include "net/broadcast.hpp"
#include "net/recent_ids.hpp"

namespace keepsake::detail {

/// What a client is allowed, beside what the game's callback says.
struct Rights {
    ClientId client{};
    ClientView view;
    /// Of its `ids_per_client`.
    std::uint64_t first_id = 0;
    RecentIds removed = {};
};

/// Applies all of a client's changes or none. The error goes to the client, so it tells nothing of what is hidden.
Result<void> take_changes(SceneState& state, const ReplicationServerOptions& options, const Rights& rights,
                          const Delta& changes, SharedFields unchanged);

} // namespace keepsake::detail
