#pragma once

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
/// slot. Those that are `pinned` to a live entity get its handle.
[[nodiscard]] HandlePlan plan_handles_over(const SceneState& state, const SnapshotData& world,
                                           const entt::sparse_set& kept_entities, Problems& problems,
                                           const std::map<Id, entt::entity>& pinned = {});

/// Each entity gets what create() would give.
[[nodiscard]] HandlePlan plan_handles_beside(const SceneState& state, std::size_t count, Problems& problems);

/// Handles for `count` new entities, for which there must be room. It takes no longer in a large world.
[[nodiscard]] std::vector<entt::entity> next_handles(const entt::sparse_set& entities, std::size_t count);

/// A pool's entities with its gaps put back between them.
[[nodiscard]] std::vector<entt::entity> with_gaps(std::span<const entt::entity> handles, std::span<const Gap> gaps);

} // namespace keepsake::detail
