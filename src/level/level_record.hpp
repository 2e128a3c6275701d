#pragma once

#include "level/losses.hpp"

namespace keepsake::detail {

inline constexpr std::string_view level_record_type = "ks.Level";

/// The resource `ks.Level` of a save: what became of the level.
struct LevelRecord {
    LevelKeys destroyed;
    /// The component types that the saving program had; nothing for a file without a record.
    std::optional<LevelKeys> types;

    /// Takes it out of the world.
    [[nodiscard]] static LevelRecord take(SnapshotData& world, const Catalog& catalog, Problems& problems);
};

/// The level of one save.
class LevelSave {
public:
    /// On the game's thread. `left_out` are the entities that the save lacks.
    void begin(SceneState& state, const SaveOptions& options, const entt::sparse_set& left_out);
    /// On any thread. It gives the world its record, if the scene has a level.
    void finish(SnapshotData& world);

private:
    std::optional<LevelRecord> record_;
};

} // namespace keepsake::detail
