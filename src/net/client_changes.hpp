#pragma once

#include "delta/delta_data.hpp"
#include "net/protocol.hpp"
#include "net/recent_ids.hpp"
#include "scene/scene_state.hpp"
#include "snapshot/shared_keys.hpp"

namespace keepsake::detail {

/// The ids that a client may give.
struct Rights {
    ClientId client{};
    /// Of its `ids_per_client`.
    std::uint64_t first_id = 0;
    RecentIds removed = {};
};

/// What a client is allowed, beside what the game's callback says.
struct Sender {
    const Rights& rights;
    FunctionRef<bool(Id)> sees;
    FunctionRef<bool(Id)> owns;
};

/// The entities that a client's changes add with a component for the owner, which that client then is.
[[nodiscard]] std::vector<Id> added_with_private_rows(const SceneState& state, const DeltaData& delta);

/// Applies all of a client's changes or none. The error goes to the client, so it tells nothing of what is hidden.
Result<void> apply_client_changes(SceneState& state, const ReplicationServerOptions& options, const Sender& sender,
                                  const Delta& changes, SharedFields unchanged);

} // namespace keepsake::detail
