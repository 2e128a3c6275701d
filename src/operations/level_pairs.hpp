#pragma once

#include "level/names.hpp"
#include "scene/scene_state.hpp"

namespace keepsake::detail {

/// Tells which live entities of the level are those of a snapshot from another line of history, where handles do not.
class LevelPairs {
public:
    LevelPairs(const SceneState& state, const SnapshotData& world);

    [[nodiscard]] bool empty() const noexcept { return names_.empty(); }
    /// For each entity of the snapshot, the one live entity with its name, or null.
    [[nodiscard]] std::vector<entt::entity> namesakes() const;
    /// Whether the live entity is the snapshot's at this position. Nothing if neither is the level's.
    [[nodiscard]] std::optional<bool> are_same(std::size_t position, entt::entity live) const;

private:
    const SceneState& state_;
    /// By position.
    std::vector<std::optional<LevelName>> names_;
};

} // namespace keepsake::detail
