#pragma once

#include "scene/commit/handle_set.hpp"
#include "scene/scene_state.hpp"

#include <vector>

namespace keepsake::detail {

/// The handles that a snapshot's entities will get. They are chosen before anything changes, so that components can be
/// built with their references in place while a load can still fail.
struct HandlePlan {
    /// In the order of the snapshot's entities.
    std::vector<entt::entity> handles;
    /// These are for a replacement. The scene's ids afterwards:
    IdTable ids;
    /// The free list.
    std::vector<entt::entity> dead;
    std::size_t first_unused_slot = 0;
    /// Whether every handle, and the free list, is as the snapshot has it.
    bool exact = false;
};

/// Each entity gets the handle that it had, or that its id spells, unless a kept entity or an earlier entity has the
/// slot. `pinned` is empty, or has for each entity the live one whose handle it gets, or null.
[[nodiscard]] HandlePlan plan_handles_over(const SceneState& state, const SnapshotData& world,
                                           const entt::sparse_set& kept_entities, Problems& problems,
                                           Handles pinned = {});

/// Each entity gets what create() would give.
[[nodiscard]] HandlePlan plan_handles_beside(const SceneState& state, std::size_t count, Problems& problems);

} // namespace keepsake::detail
