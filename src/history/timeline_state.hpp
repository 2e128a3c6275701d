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
    /// A packed world that large keyframes share. The bytes are then the edits that make it this one.
    std::shared_ptr<const Bytes> root = {};

    /// The bytes, or what they make of the root. That may lie in `scratch`.
    [[nodiscard]] ByteView whole_bytes(Bytes& scratch) const;
    [[nodiscard]] std::size_t root_memory() const noexcept { return root ? root->capacity() : 0; }
    /// Without the root.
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
    /// Gives a large keyframe the root of the one before it, or one of its own.
    void share_root(std::size_t index, Tick& keyframe) const;
    /// Moves the keyframes before `index` to a new root, if the old one will have to go.
    void pass_to_root(std::size_t index, const std::shared_ptr<const Bytes>& root);
    [[nodiscard]] std::size_t most_edits(std::size_t root_size) const noexcept;
    void recount() noexcept;
    void release(const Tick& tick) noexcept {
        bytes -= tick.memory() + (tick.root.use_count() == 1 ? tick.root_memory() : 0);
    }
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
