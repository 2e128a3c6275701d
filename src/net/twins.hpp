#pragma once

#include "delta/delta_data.hpp"
#include "scene/scene_state.hpp"

// Both sides may have built one level. An own entity with the guid, the key or the place in a Placed instance of one of
// the server's is that entity.

namespace keepsake::detail {

struct Twin {
    Id id = no_id;
    entt::entity own = entt::null;
};

/// Whether the entity has the id from the server, whose view it has left.
using WasSeen = FunctionRef<bool(entt::entity)>;

/// For the entities of the world that the replica lacks.
[[nodiscard]] std::vector<Twin> find_twins(SceneState& state, const SnapshotData& world, WasSeen was_seen);
/// The same for those that a delta adds.
[[nodiscard]] std::vector<Twin> find_twins(SceneState& state, const DeltaData& delta, WasSeen was_seen);

/// Rewrites a delta to make the twins, which must be Replicated by now, into the entities that it would have added.
/// They keep their components of `local_types`.
void turn_additions_into_changes(SceneState& state, std::span<const Twin> twins,
                                 std::span<const std::string> local_types, DeltaData& delta);

} // namespace keepsake::detail
