#pragma once

#include "level/level.hpp"

// An entity that is both Placed and an instance takes each field from the save, else from the level, else from the
// prefab. This is where the two layers meet for that; prefab/level_overrides.hpp works on the rows.

namespace keepsake::detail {

/// What the level overrides in its instances. Until its play has begun, that is what the live ones override, but for
/// those that are known already. Null if nothing is known.
[[nodiscard]] std::shared_ptr<const AuthoredInstances> authored_instances(SceneState& state);
void remember_authored(LevelPlay& play, std::shared_ptr<const AuthoredInstances> authored);

/// A save that has met the prefabs and the level, and fits the schema.
struct SaveOverLevel {
    SnapshotData& world;
    const IdIndex& index;
    LevelOverlay& overlay;
    const entt::sparse_set& kept_entities;
};

/// Gives the save's Placed instances the level's value of all that the play has not overridden.
void lay_level_under(SceneState& state, const AuthoredInstances& authored, const SaveOverLevel& save,
                     LevelOverlay::Wants wants, Problems& problems);

} // namespace keepsake::detail
