#pragma once

#include "level/level.hpp"
#include "operations/trial_load.hpp"
#include "prefab/prefab.hpp"
#include "scene/capture/capture.hpp"
#include "snapshot/snapshot_data.hpp"

#include <keepsake/scene.hpp>

#include <optional>
#include <string>

namespace keepsake::detail {

/// The steps that a save and a store's commit share: the checks, the on_save hooks and the capture. The hooks add to
/// `left_out`, and `request` is asked once they have run.
void capture_for_saving(SceneState& state, const SaveOptions& options, entt::sparse_set& left_out,
                        FunctionRef<CaptureRequest()> request, SnapshotData& world, Problems& problems);

/// A save in two halves: capture() needs the scene, and the rest does not. Using one again reuses its memory.
class SaveInProgress {
public:
    enum class Finish : std::uint8_t {
        /// Before the scene changes, and on its thread, so the snapshot may point into its pools.
        at_once,
        /// On any thread, even after the scene and its schema are gone.
        later,
    };

    /// How the game's code is asked whether it would take the save back.
    struct Trial {
        /// See TrialLoad.
        bool converters = false;
        /// In the second half, for which the schema must then still be there. Else in the first.
        bool later = false;
    };

    SaveInProgress() = default;
    SaveInProgress(const SaveInProgress&) = delete;
    SaveInProgress& operator=(const SaveInProgress&) = delete;
    ~SaveInProgress() = default;

    /// Does only what needs the scene or the game's code; finish() reports its errors. Messages lead with `target`.
    void capture(SceneState& state, const SaveOptions& options, Format format, std::string_view target, Finish finish,
                 const std::optional<Trial>& trial = {});

    /// Both are for the time between the halves.
    [[nodiscard]] SnapshotData& world() noexcept { return world_; }
    [[nodiscard]] Problems& problems() noexcept { return *problems_; }

    /// Whether all that was checked so far would load.
    [[nodiscard]] bool would_load() const noexcept { return would_load_; }
    /// The start of the second half, once: it checks references and ranges.
    void check();
    /// Then this lets the layers have their say, and replaces the content of `out` with the save. On failure `out` is
    /// empty.
    Result<SaveReport> finish(Bytes& out, const Executor& executor = {});

private:
    SnapshotData world_;
    LevelSave level_;
    InstanceSave instances_;
    EncodeOptions options_;
    std::string target_;
    /// Points into `target_`.
    std::optional<Problems> problems_;
    /// If it is left to check().
    std::optional<TrialLoad> trial_;
    bool would_load_ = true;
};

} // namespace keepsake::detail
