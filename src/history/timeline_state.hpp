#pragma once

#include "history/moved_ids.hpp"
#include "scene/capture/baseline.hpp"

#include <keepsake/timeline.hpp>

#include <deque>

// A Timeline keeps keyframes, and steps between them. A game that rolls back records its last few ticks again and
// again, so once it has done that, those stay plain snapshots, and a tick is encoded only when it is past their reach.

namespace keepsake::detail {

struct Tick {
    std::uint64_t number = 0;
    /// It stands by itself. Else its bytes are a step from the tick before.
    bool is_keyframe = false;
    /// A packed world, or a step.
    Bytes bytes;
    /// Not trusted if it came from a file.
    Provenance provenance = {};
    /// In place of the bytes, while the tick is among the last few.
    std::optional<Snapshot> recent = {};

    [[nodiscard]] std::size_t memory() const noexcept {
        return sizeof(Tick) + bytes.capacity() + (recent ? SnapshotAccess::stored(*recent).memory() : 0);
    }
};

class TimelineState {
public:
    TimelineState(Scene& owner, const TimelineOptions& settings)
        : scene{owner}, options{settings}, baseline_{SceneState::of(owner), {{.limits = settings.limits}, true}} {}

    /// The index of the first tick from this number on.
    [[nodiscard]] std::size_t index_of(std::uint64_t number) const noexcept;

    Result<void> record(std::uint64_t number);
    Result<Snapshot> build(std::size_t index);
    void replace(std::deque<Tick>& others) noexcept;
    void clear() noexcept;
    /// Nothing where a replay holds the tick's own bytes.
    [[nodiscard]] std::optional<Bytes> keyframe_for_file(std::size_t index) const;

    Scene& scene;
    const TimelineOptions options;
    Limits file_limits;
    std::deque<Tick> ticks;
    std::size_t bytes = 0;
    MovedIds moved_ids;

private:
    [[nodiscard]] std::size_t keyframe_of(std::size_t index) const noexcept;
    /// Makes the baseline the tick before `index`, if a step may follow that. False if a keyframe must.
    Result<bool> prepare_step(std::size_t index);
    /// `comparison` is that of the baseline and the world, or null for a keyframe.
    [[nodiscard]] Tick encode(std::size_t index, std::uint64_t number, const SnapshotData& world,
                              const Comparison* comparison) const;
    Result<Snapshot> replay_steps(std::size_t index);

    /// False if the world is too large for that.
    Result<bool> record_recent(std::size_t index, std::uint64_t number);
    /// Encodes the recent ticks before `end`.
    Result<void> encode_recent(std::size_t end);
    void keep(std::size_t index, Tick tick);
    void drop_oldest();

    Baseline baseline_;
    /// The tick that the baseline is.
    std::optional<std::uint64_t> based_on_;
    Snapshot cursor_;
    /// The tick that the cursor is.
    std::optional<std::uint64_t> built_;

    /// How many ticks the game's rollbacks record again, and for how many more records that is believed.
    std::size_t rollback_depth_ = 0;
    std::size_t rollback_memory_ = 0;
    /// Memory for recent ticks to come.
    std::vector<Snapshot> spares_;

    IdWatchers::Watcher watcher_ = baseline_.state().feature<IdWatchers>().add([this](const IdChange& change) {
        if (!ticks.empty()) {
            moved_ids.note(change, baseline_.state().lineage, ticks.back().number);
        }
    });
};

} // namespace keepsake::detail
