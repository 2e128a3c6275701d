#pragma once

#include "delta/delta_data.hpp"
#include "prefab/kind.hpp"
#include "scene/scene_state.hpp"

// Live instances go the ways out and in as a small world of their own, and what that changes is a delta.

namespace keepsake::detail {

/// The parts of the instances whose prefabs have changed since they were made or loaded.
[[nodiscard]] std::vector<entt::entity> outdated_parts(SceneState& state);

/// Live parts, held against their prefabs as a save would hold them.
class LiveParts {
public:
    /// They must be whole instances.
    LiveParts(SceneState& state, Handles parts, Problems& problems);

    /// Neither of these may be called after an error.
    [[nodiscard]] const Overrides& overrides_of(entt::entity part) const;
    /// Drops the part's overrides that lie within `path`, and reports it if there are none.
    void revert(entt::entity part, std::string_view path);

    /// The changes that make them follow today's prefabs. Only this scene can apply them.
    [[nodiscard]] DeltaData follow();
    /// Call once they are applied.
    void note_applied();

private:
    SceneState& state_;
    Problems& problems_;
    SnapshotData world_;
    IdColumn ids_;
    IdIndex index_;
    /// For each link, its kind as a save would have it.
    std::vector<std::uint32_t> numbers_;
    Kinds kinds_;
};

} // namespace keepsake::detail
