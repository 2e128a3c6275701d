#pragma once

#include "level/level.hpp"
#include "scene/commit/staging.hpp"

// The entities of a level are the Placed ones and the parts of those that are instances, so it takes both layers to
// name them.

namespace keepsake::detail {

/// Nothing for an entity that is not the level's.
[[nodiscard]] std::optional<LevelName> level_name(const entt::registry& registry, entt::entity entity);
/// Without the Transient ones.
[[nodiscard]] std::vector<LevelEntity> level_entities(const SceneState& state);

/// The same of a snapshot, side by side. The names are held as ids, so that an IdIndex finds them.
struct LevelNames {
    explicit LevelNames(const SnapshotData& world);

    IdColumn ids;
    IdColumn names;
};

/// Those that have come with these rows, if the scene has kept a copy of any. `load` may be null.
[[nodiscard]] std::optional<KeptLevel::Revival> find_revived(SceneState& state, std::span<const Staged> written,
                                                             const LevelOverlay* load);

} // namespace keepsake::detail
