#pragma once

#include "level/level_record.hpp"
#include "snapshot/id_index.hpp"

namespace keepsake::detail {

/// How a save's Placed entities meet a scene's.
struct LevelMatch {
    /// For each entity of the save, the live one with its key, or null. Empty if there is none at all.
    std::vector<entt::entity> by_position;
    /// The live ones that the save says were destroyed.
    std::vector<entt::entity> destroyed;
    /// Those of which it knows nothing.
    std::vector<entt::entity> unknown;
    /// The keys of the save's clones that met no live one.
    std::vector<std::string> new_copies;
    /// Some live clones were taken to have the key of their original, as they had when the save was made.
    bool by_original_keys = false;
};

/// `index` is that of the save's entities. The live ones in `ignored` take no part.
[[nodiscard]] LevelMatch match_placed(const SceneState& state, const SnapshotData& world, const IdIndex& index,
                                      const LevelRecord& record, const entt::sparse_set& ignored);

} // namespace keepsake::detail
