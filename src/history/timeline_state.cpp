#include "history/timeline_state.hpp"

#include "base/byte_edits.hpp"
#include "base/text.hpp"
#include "base/unwind.hpp"
#include "format/packed/snapshot_bytes.hpp"
#include "history/tick_step.hpp"
#include "level/level.hpp"
#include "prefab/prefab.hpp"
#include "snapshot/integrity.hpp"

#include <algorithm>

namespace keepsake::detail {

namespace {

/// A longer way back is a rewind, which is rare.
constexpr std::size_t deepest_rollback = 32;
constexpr std::size_t records_after_a_rollback = 256;
constexpr std::size_t least_root_size = std::size_t{64} << 10;

Error in_tick(const Tick& tick, const Error& error) {
    return {error.code, concat("tick ", tick.number, ": ", error.message)};
}

Result<void> take_tick(SnapshotData& world, const Tick& tick, const Limits& limits) {
    Result<void> taken;
    if (Bytes scratch; !tick.is_keyframe) {
        taken = take_step(world, tick.bytes, limits, tick.provenance.trusted);
    } else if (Result<SnapshotData> whole = unpack_snapshot(tick.whole_bytes(scratch), limits)) {
        world = std::move(*whole);
    } else {
        taken = whole.error();
    }
    tick.provenance.give_to(world);
    return taken ? taken : in_tick(tick, taken.error());
}

/// A tick from a file, checked, and with the key to its links and its record of the level.
Result<Snapshot> checked(Snapshot snapshot, const Tick& tick, const Limits& limits) {
    Problems problems{{.limits = limits}};
    if (has_link_key(SnapshotAccess::stored(snapshot))) {
        take_link_key(SnapshotAccess::change(snapshot), problems);
    }
    ReplayRecord::read(snapshot, tick.number);
    const SnapshotData& world = SnapshotAccess::stored(snapshot);
    const IdIndex index{world.entities};
    if (!index.repeats().empty() || index.contains(no_id)) {
        problems.stop({ErrorCode::duplicate, "an id comes twice, or is that of no entity"});
    }
    check_membership(world, index, problems);
    check_hierarchy(world, problems);
    return problems.failed() ? Result<Snapshot>{in_tick(tick, word_problems(problems, world).errors.front())}
                             : snapshot;
}

} // namespace

ByteView Tick::whole_bytes(Bytes& scratch) const {
    return !root ? bytes : bytes.empty() ? *root : scratch = edited(*root, bytes);
}

std::size_t TimelineState::index_of(std::uint64_t number) const noexcept {
    return static_cast<std::size_t>(std::ranges::lower_bound(ticks, number, {}, &Tick::number) - ticks.begin());
}

std::size_t TimelineState::keyframe_of(std::size_t index) const noexcept {
    while (!ticks[index].is_keyframe) {
        --index;
    }
    return index;
}

Result<bool> TimelineState::prepare_step(std::size_t index) {
    // A file's ticks may be of older types, and are checked as the game's own are not.
    if (index == 0 || index - keyframe_of(index - 1) >= options.keyframe_interval ||
        !ticks[index - 1].provenance.trusted) {
        return false;
    }
    if (based_on_ != ticks[index - 1].number) {
        const Result<Snapshot> before = build(index - 1);
        if (!before) {
            return before.error();
        }
        based_on_.reset();
        baseline_.base() = SnapshotAccess::stored(*before);
        based_on_ = ticks[index - 1].number;
    }
    return true;
}

Tick TimelineState::encode(std::size_t index, std::uint64_t number, const SnapshotData& world,
                           const Comparison* comparison) const {
    Tick tick{number, comparison == nullptr, {}, Provenance::of(world)};
    if (!tick.is_keyframe) {
        tick.bytes = make_step(baseline_.base(), world, *comparison, options.compress);
        // Ticks go a keyframe's worth at a time, so that must be a small part of the whole.
        const std::size_t keyframe = keyframe_of(index - 1);
        const std::size_t whole = ticks[keyframe].memory() + ticks[keyframe].root_memory();
        std::size_t steps = tick.memory();
        for (std::size_t i = keyframe + 1; i < index; ++i) {
            steps += ticks[i].memory();
        }
        tick.is_keyframe =
            whole + steps > options.max_bytes || (steps > whole && whole + steps > options.max_bytes / 4);
    }
    if (tick.is_keyframe) {
        pack_snapshot(world, options.compress, tick.bytes);
        share_root(index, tick);
    }
    return tick;
}

// Where few worlds fit, nearly any saving is worth having, as long as it leaves room for several keyframes.
std::size_t TimelineState::most_edits(std::size_t root_size) const noexcept {
    const std::size_t room = options.max_bytes - std::min(root_size, options.max_bytes);
    return std::min(root_size / (root_size > options.max_bytes / 8 ? 2 : 16), room / 4);
}

void TimelineState::share_root(std::size_t index, Tick& keyframe) const {
    const Tick* before = index != 0 ? &ticks[keyframe_of(index - 1)] : nullptr;
    if (before != nullptr && before->root) {
        if (std::optional<Bytes> edits = find_edits(*before->root, keyframe.bytes, most_edits(before->root->size()))) {
            keyframe.bytes = std::move(*edits);
            keyframe.root = before->root;
            return;
        }
    }
    keyframe.bytes = to_bytes(keyframe.bytes); // Without exceptions, shrink_to_fit does nothing.
    if (keyframe.bytes.size() >= least_root_size) {
        keyframe.root = std::make_shared<const Bytes>(std::exchange(keyframe.bytes, {}));
    }
}

void TimelineState::pass_to_root(std::size_t index, const std::shared_ptr<const Bytes>& root) {
    const AtExit count{[this]() noexcept { recount(); }};
    Bytes scratch;
    for (std::size_t used = root->size(); index != 0 && used <= options.max_bytes; used += ticks[index].memory()) {
        Tick& tick = ticks[--index];
        if (!tick.is_keyframe) {
            continue;
        }
        std::optional<Bytes> edits =
            tick.root ? find_edits(*root, tick.whole_bytes(scratch), most_edits(root->size())) : std::nullopt;
        if (!edits) {
            return;
        }
        tick.bytes = std::move(*edits);
        tick.root = root;
    }
}

void TimelineState::recount() noexcept {
    bytes = 0;
    const Bytes* counted = nullptr;
    for (const Tick& tick : ticks) {
        bytes += tick.memory();
        if (tick.root && tick.root.get() != counted) {
            counted = tick.root.get();
            bytes += tick.root_memory();
        }
    }
}

Result<void> TimelineState::record(std::uint64_t number) {
    const std::size_t index = index_of(number);
    if (const std::size_t again = ticks.size() - index; again != 0 && again <= deepest_rollback) {
        rollback_depth_ = std::max(rollback_depth_, again);
        rollback_memory_ = records_after_a_rollback;
    }
    if (rollback_memory_ != 0) {
        --rollback_memory_;
        if (const Result<bool> kept = record_recent(index, number); !kept.has_value() || *kept) {
            return kept.has_value() ? Result<void>{} : kept.error();
        }
    }
    rollback_depth_ = rollback_memory_ = 0;
    spares_.clear();

    const Result<void> encoded = encode_recent(index);
    const Result<bool> is_step = encoded ? prepare_step(index) : encoded.error();
    if (const Result<void> looked = is_step.has_value() ? baseline_.look() : is_step.error(); !looked) {
        return looked;
    }
    Tick tick = encode(index, number, baseline_.live(), *is_step ? &baseline_.comparison() : nullptr);
    if (const std::size_t size = tick.memory() + tick.root_memory(); size > options.max_bytes) {
        return Error{ErrorCode::limit_exceeded,
                     concat("one tick takes ", size, " bytes, which is more than the timeline's ", options.max_bytes,
                            " (max_bytes)")};
    }
    if (tick.root.use_count() == 1 && tick.root_memory() > options.max_bytes / 8 &&
        bytes + tick.root_memory() > options.max_bytes) {
        pass_to_root(index, tick.root);
    }
    baseline_.advance();
    based_on_.reset();
    keep(index, std::move(tick));
    based_on_ = number;
    drop_oldest();
    return {};
}

Result<bool> TimelineState::record_recent(std::size_t index, std::uint64_t number) {
    const std::size_t most = rollback_depth_ + 1;
    const std::size_t room = options.max_bytes / 4 / most;
    if (baseline_.base().memory() > room) {
        return false;
    }
    Tick tick{number, true, {}, {}, Snapshot{}};
    if (!spares_.empty()) {
        tick.recent = std::move(spares_.back());
        spares_.pop_back();
    }
    if (const Result<void> captured = scene.capture_into(*tick.recent, {options.limits}); !captured) {
        return captured.error();
    }
    if (tick.memory() > room) {
        return false;
    }
    tick.provenance = Provenance::of(SnapshotAccess::stored(*tick.recent));
    if (const Result<void> encoded = encode_recent(index - std::min(index, most - 1)); !encoded) {
        return encoded.error();
    }
    keep(index, std::move(tick));
    drop_oldest();
    return true;
}

Result<void> TimelineState::encode_recent(std::size_t end) {
    std::size_t index = end;
    while (index != 0 && ticks[index - 1].recent) {
        --index;
    }
    for (; index < end; ++index) {
        const Result<bool> is_step = prepare_step(index);
        if (!is_step.has_value()) {
            return is_step.error();
        }
        Snapshot world = *ticks[index].recent;
        const Comparison comparison =
            *is_step ? compare_snapshots(baseline_.base(), SnapshotAccess::stored(world)) : Comparison{};
        Tick tick = encode(index, ticks[index].number, SnapshotAccess::stored(world), *is_step ? &comparison : nullptr);
        bytes = bytes + tick.memory() - ticks[index].memory();
        ticks[index] = std::move(tick);
        if (ticks[index].root) {
            recount();
        }
        std::swap(baseline_.base(), SnapshotAccess::change(world));
        based_on_ = ticks[index].number;
        spares_.push_back(std::move(world));
    }
    return {};
}

void TimelineState::keep(std::size_t index, Tick tick) {
    spares_.reserve(rollback_depth_ + 1);
    for (; ticks.size() > index; ticks.pop_back()) {
        release(ticks.back());
        if (ticks.back().recent && spares_.size() <= rollback_depth_) {
            spares_.push_back(std::move(*ticks.back().recent));
        }
    }
    built_ = built_ >= tick.number ? std::nullopt : built_;
    based_on_ = based_on_ >= tick.number ? std::nullopt : based_on_;
    bytes += ticks.emplace_back(std::move(tick)).memory();
    if (ticks.back().root) {
        recount();
    }
}

void TimelineState::drop_oldest() {
    for (; bytes > options.max_bytes || !ticks.front().is_keyframe; ticks.pop_front()) {
        release(ticks.front());
    }
    moved_ids.forget_before(ticks.front().number);
}

Result<Snapshot> TimelineState::build(std::size_t index) {
    const Tick& tick = ticks[index];
    if (tick.recent) {
        return *tick.recent;
    }
    Result<Snapshot> world = replay_steps(index);
    return !world || tick.provenance.trusted ? std::move(world) : checked(std::move(*world), tick, file_limits);
}

Result<Snapshot> TimelineState::replay_steps(std::size_t index) {
    const std::size_t keyframe = keyframe_of(index);
    const bool goes_on = built_ && *built_ >= ticks[keyframe].number && *built_ <= ticks[index].number;
    const std::size_t first = goes_on ? index_of(*built_) + 1 : keyframe;
    if (first > index) {
        return cursor_;
    }
    built_.reset();
    if (!goes_on) {
        cursor_ = {};
    }
    SnapshotData& world = SnapshotAccess::change(cursor_);
    for (std::size_t i = first; i <= index; ++i) {
        if (const Result<void> taken = take_tick(
                world, ticks[i], ticks[i].provenance.trusted ? without_size_limits(options.limits) : file_limits);
            !taken) {
            return taken.error();
        }
    }
    built_ = ticks[index].number;
    return cursor_;
}

void TimelineState::replace(std::deque<Tick>& others) noexcept {
    clear();
    ticks.swap(others);
    recount();
}

void TimelineState::clear() noexcept {
    ticks.clear();
    bytes = 0;
    baseline_.clear();
    cursor_ = {};
    based_on_ = built_ = std::nullopt;
    moved_ids.clear();
    rollback_depth_ = rollback_memory_ = 0;
    spares_.clear();
}

std::optional<Bytes> TimelineState::keyframe_for_file(std::size_t index) const {
    const Tick& tick = ticks[index];
    if (!tick.is_keyframe) {
        return std::nullopt;
    }
    // A key only grows, so the last one serves the keyframe and all its steps.
    std::shared_ptr<const Shorthand> key = tick.provenance.shorthand;
    ReplayRecord level;
    level.add(tick.number, tick.provenance.record);
    for (std::size_t step = index + 1; step < ticks.size() && !ticks[step].is_keyframe; ++step) {
        key = ticks[step].provenance.shorthand ? ticks[step].provenance.shorthand : key;
        level.add(ticks[step].number, ticks[step].provenance.record);
    }
    if (!key && !tick.recent && level.empty()) {
        return std::nullopt;
    }
    Bytes packed;
    SnapshotData world = tick.recent
                             ? SnapshotAccess::stored(*tick.recent)
                             : unpack_snapshot(tick.whole_bytes(packed), without_size_limits(options.limits)).value();
    world.shorthand = std::move(key);
    write_link_key(world);
    level.write_into(world);
    pack_snapshot(world, options.compress, packed);
    return packed;
}

} // namespace keepsake::detail
