#pragma once

#include "delta/diff.hpp"
#include "scene/scene_state.hpp"

#include <keepsake/tracker.hpp>

namespace keepsake::detail {

/// A snapshot of a scene as it was, and a look at it as it is. What trackers, histories and timelines share.
class Baseline {
public:
    /// With `exact`, the snapshots have all that a restore needs.
    Baseline(SceneState& state, TrackerOptions options, bool exact = false)
        : state_{state}, options_{std::move(options)}, exact_{exact} {}

    [[nodiscard]] SceneState& state() const noexcept { return state_; }
    [[nodiscard]] const TrackerOptions& options() const noexcept { return options_; }
    [[nodiscard]] SnapshotData& base() noexcept { return base_; }
    [[nodiscard]] std::size_t memory() const noexcept { return base_.memory() + live_.memory(); }

    /// Captures the scene and compares it with the base. What the rest give lasts until the game runs on.
    Result<void> look();
    [[nodiscard]] const SnapshotData& live() const noexcept { return live_; }
    [[nodiscard]] const Comparison& comparison() const noexcept { return comparison_; }
    [[nodiscard]] bool is_tracked(Id id) const;
    /// The base becomes what look() saw.
    void advance() { catch_up(base_, live_, comparison_); }
    /// Frees both snapshots.
    void clear() noexcept {
        base_ = {};
        live_ = {};
        comparison_ = {};
    }

private:
    SceneState& state_;
    TrackerOptions options_;
    bool exact_;
    entt::sparse_set left_out_;
    SnapshotData base_;
    SnapshotData live_;
    Comparison comparison_;
};

} // namespace keepsake::detail
