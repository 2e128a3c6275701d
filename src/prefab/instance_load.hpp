#pragma once

#include "migrate/value_migrator.hpp"
#include "prefab/instance_changes.hpp"
#include "prefab/prefab_record.hpp"

namespace keepsake::detail {

struct SceneState;

/// The instances of a snapshot on its way into a scene.
class InstanceLoad {
public:
    struct Options {
        /// Which of the prefabs' component types to add.
        FunctionRef<bool(std::string_view)> wants;
        /// False where there is no library to ask.
        bool warns_of_missing_prefabs = true;
        /// Gives the ids of new parts, if the world is not all there is.
        std::function<Id()> next_id = {};
        InstanceChanges changes = {};
    };

    InstanceLoad(SceneState& state, SnapshotData& world, MigrationLog& log, Problems& problems)
        : state_{state}, world_{world}, log_{log}, problems_{problems} {}

    /// Whether the world's links, if it has any, can go into the scene as they are.
    [[nodiscard]] static bool can_skip(SceneState& state, const SnapshotData& world);

    /// Before the scene migrations. It takes the record of the save's prefabs out of the world.
    void begin(bool scene_will_migrate);

    /// After them, and before the tables are fitted. The instances come to follow today's prefabs, and the links become
    /// short ones of this scene. True if entities came or went.
    bool complete(const Options& options);

private:
    bool follow(ArrivingInstances& arriving, bool is_listed, const Options& options);

    SceneState& state_;
    SnapshotData& world_;
    MigrationLog& log_;
    Problems& problems_;
    SavedPrefabs saved_;
    bool is_filled_ = false;
};

} // namespace keepsake::detail
