#pragma once

#include "level/level.hpp"
#include "operations/level_patch.hpp"
#include "prefab/prefab.hpp"
#include "scene/commit/scene_writer.hpp"

// The operations that users call. Each takes one of two ways:
//
//   out:  capture -> prefab, level -> encode                           save.hpp
//   in:   decode -> migrate -> prefab, level -> fit -> stage -> write  this file, then SceneWriter
//
// A load brings every row, and keeps only the entities that are Transient or Placed. A restore brings the rows that
// differ, and keeps the entities that are in both. A delta brings its own rows, each fitted by itself, and keeps all
// others.

namespace keepsake::detail {

/// Makes a snapshot from outside, or of other types, fit a scene. It changes the snapshot alone.
class WayIn {
public:
    /// The part of the scene's level that a save of a part of the world meets.
    struct LevelPart {
        /// The live entities that take no part.
        entt::sparse_set others;
        AuthoredInstancesPtr authored;
        /// As LevelPatch::Save has it.
        std::function<entt::entity(LevelName)> find_elsewhere;
    };

    struct Options {
        /// Its filters, and its strategy.
        const LoadOptions& load;
        /// Whether the save is laid over the scene's Placed entities, as far as `load` asks for that.
        bool meets_level = false;
        bool warns_of_missing_prefabs = true;
        /// Null for the whole level.
        const LevelPart* level_part = nullptr;
    };

    /// `index` is that of the world's entities, and is kept so.
    WayIn(SceneState& state, SnapshotData& world, IdIndex& index, const Options& options, Problems& problems)
        : state_{state}, world_{world}, index_{index}, options_{options}, problems_{problems} {}

    /// Whether the world fits as it is.
    [[nodiscard]] static bool can_skip(SceneState& state, const SnapshotData& world);

    void run();
    /// Once a load is over: the scene remembers what its level overrides.
    void note_authored();

    /// Whether the load's filter lets a component type in, by the name that it was saved under.
    [[nodiscard]] bool is_wanted(std::string_view saved_name) const;
    [[nodiscard]] const MigrationLog& log() const noexcept { return log_; }
    [[nodiscard]] LevelOverlay& level() noexcept { return level_; }
    /// With `meets_level`: the live entities that stay though the world lacks them.
    [[nodiscard]] const entt::sparse_set& kept_entities() const noexcept { return kept_entities_; }

private:
    [[nodiscard]] bool is_of_this_level() const;
    void find_patch();

    void migrate();
    void narrow();
    /// For an engine whose ids have fewer bits.
    void fit_guids();
    void meet_prefabs();
    void filter();
    void meet_level();
    void fit();
    void follow_level();

    SceneState& state_;
    SnapshotData& world_;
    IdIndex& index_;
    Options options_;
    Problems& problems_;
    const Catalog& catalog_ = state_.schema.catalog();
    MigrationLog log_;
    InstanceLoad instances_{state_, world_, log_, problems_};
    LevelOverlay level_;
    AuthoredInstancesPtr authored_;
    std::optional<LevelPatch> patch_;
    entt::sparse_set kept_entities_;
};

/// The scene is this world from now on: it takes its name and metadata, and follows no line of deltas.
void take_identity(SceneState& state, const SnapshotData& world);

/// The last step, once all rows are written: the layers complete their entities, and then the game's hooks run.
/// False if that has cost the entities their exact order. `load` is that of a load which has replaced the world.
/// `is_edit` is for a small change that has destroyed nothing.
bool finish_writing(SceneState& state, SceneWriter& writer, const LevelOverlay* load = nullptr, bool is_edit = false);

} // namespace keepsake::detail
