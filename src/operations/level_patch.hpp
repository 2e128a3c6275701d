#pragma once

// An entity that is both Placed and an instance takes each field from the save, else from the level, else from the
// prefab. This is where the two layers meet for that; prefab/level_overrides.hpp works on the rows.

#include "level/level.hpp"
#include "prefab/instance_changes.hpp"
#include "prefab/level_overrides.hpp"

namespace keepsake::detail {

/// How the level's instances have changed since a save was made.
class LevelPatch {
public:
    /// A save that has met the prefabs and the level, and fits the schema.
    struct Save {
        SnapshotData& world;
        const IdIndex& index;
        LevelOverlay& overlay;
        const entt::sparse_set& kept_entities;
        /// The handle for a reference to an entity of the level that is neither saved nor kept, or null.
        FunctionRef<entt::entity(LevelName)> find_elsewhere;
    };

    /// `then` is what the save's record has.
    LevelPatch(SceneState& state, std::span<const Bytes> then, const AuthoredInstances& today, Problems& problems);

    /// For a save that has yet to meet the prefabs.
    [[nodiscard]] InstanceChanges changes_to(const SnapshotData& world) const;
    /// After it has: takes out the parts that the level has lost and the play has left alone. True if there were any.
    bool drop_lost_parts(SnapshotData& world) const;
    /// Gives the save's Placed instances the level's value of all that the play has not overridden.
    void lay_under(const Save& save, LevelOverlay::Wants wants) const;

private:
    using Stages = std::vector<LevelOverrides>;

    [[nodiscard]] Result<Stages> read(std::span<const Bytes> stages, bool trusted) const;
    [[nodiscard]] static const PartKind* kind_of(const Stages& level, Id name);
    /// Those of the parts in which the save has nothing but what its level had.
    [[nodiscard]] std::set<Id> untouched(SnapshotData world, const std::set<Id>& parts) const;

    SceneState& state_;
    Problems& problems_;
    bool may_drop_parts_;
    /// Both are empty if nothing has changed.
    Stages then_;
    Stages today_;
    OverrideSums sums_then_;
};

} // namespace keepsake::detail
