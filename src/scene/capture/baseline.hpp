#pragma once

#include "delta/diff.hpp"
#include "scene/id_watchers.hpp"

#include <keepsake/tracker.hpp>

#include <set>

namespace keepsake::detail {

/// A snapshot of a scene as it was, and a look at it as it is. Trackers, histories, timelines and both ends of
/// replication find their changes with it.
class Baseline {
public:
    struct Options {
        /// Its filters and limits, and whether values are compared.
        TrackerOptions tracking = {};
        /// The snapshots have all that a restore needs.
        bool exact = false;
        /// Takes out of each capture what must not be seen.
        std::function<void(SnapshotData&)> conceal = {};
        /// Peers go on knowing the base by its ids. So where one has passed to another entity, changes() removes the
        /// former and adds the latter.
        bool is_for_peers = false;
    };

    Baseline(SceneState& state, Options options);
    Baseline(const Baseline&) = delete;
    Baseline& operator=(const Baseline&) = delete;

    [[nodiscard]] SceneState& state() const noexcept { return state_; }
    [[nodiscard]] const TrackerOptions& options() const noexcept { return options_.tracking; }
    [[nodiscard]] SnapshotData& base() noexcept { return base_; }
    [[nodiscard]] const SnapshotData& base() const noexcept { return base_; }
    [[nodiscard]] std::size_t memory() const noexcept { return base_.memory() + live_.memory(); }

    /// Captures the scene and compares it with the base. What the rest give lasts until the game runs on.
    Result<void> look() { return look(options_.tracking.entities); }
    /// The same with another filter of entities.
    Result<void> look(const std::function<bool(Entity)>& keeps);
    [[nodiscard]] const SnapshotData& live() const noexcept { return live_; }
    [[nodiscard]] const Comparison& comparison() const noexcept { return comparison_; }
    [[nodiscard]] DeltaData changes(const DiffRequest& request) const;
    /// For peers: the ids on both sides that have gone from one entity to another.
    [[nodiscard]] std::set<Id> replaced() const;
    /// Nulls the references that lead out of what was captured, as a delta for another scene needs.
    void null_untracked(DeltaData& delta) const;

    /// The base becomes what look() saw.
    void advance() {
        catch_up(base_, live_, comparison_);
        passed_on_.clear();
    }
    /// Frees both snapshots.
    void clear() noexcept {
        base_ = {};
        live_ = {};
        comparison_ = {};
    }

private:
    SceneState& state_;
    Options options_;
    entt::sparse_set left_out_;
    SnapshotData base_;
    SnapshotData live_;
    Comparison comparison_;
    /// The ids that have changed hands since the base was taken.
    std::set<Id> passed_on_;
    IdWatchers::Watcher watcher_;
};

} // namespace keepsake::detail
