#include "base/source_name.hpp"
#include "base/text.hpp"
#include "format/packed/frame.hpp"
#include "format/packed/snapshot_bytes.hpp"
#include "history/tick_step.hpp"
#include "scene/capture/baseline.hpp"
#include "snapshot/integrity.hpp"

#include <keepsake/file.hpp>
#include <keepsake/text.hpp>
#include <keepsake/timeline.hpp>

#include <algorithm>
#include <deque>

namespace keepsake {
namespace detail {

struct Tick {
    std::uint64_t number = 0;
    /// Its bytes are a whole packed snapshot. Else they are a step from the tick before.
    bool is_keyframe = false;
    Bytes bytes;
    /// Null if it came from a file.
    std::shared_ptr<const Lineage> lineage = {};

    [[nodiscard]] std::size_t memory() const noexcept { return sizeof(Tick) + bytes.capacity(); }
};

class TimelineState {
public:
    TimelineState(Scene& owner, const TimelineOptions& settings)
        : scene{owner}, options{settings}, baseline_{SceneState::of(owner), {.limits = settings.limits}, true} {}

    /// The index of the first tick from this number on.
    [[nodiscard]] std::size_t index_of(std::uint64_t number) const noexcept {
        return static_cast<std::size_t>(std::ranges::lower_bound(ticks, number, {}, &Tick::number) - ticks.begin());
    }

    Result<void> record(std::uint64_t number) {
        const std::size_t index = index_of(number);
        const std::size_t keyframe = index != 0 ? keyframe_of(index - 1) : 0;
        // A file's ticks may be of older types, and are checked as the game's own are not.
        bool is_keyframe = index == 0 || index - keyframe >= options.keyframe_interval || !ticks[index - 1].lineage;
        if (!is_keyframe && based_on_ != ticks[index - 1].number) {
            const Result<Snapshot> before = build(index - 1);
            if (!before) {
                return before.error();
            }
            baseline_.base() = SnapshotAccess::content(*before);
            based_on_ = ticks[index - 1].number;
        }
        if (Result<void> looked = baseline_.look(); !looked) {
            return looked;
        }

        Tick tick{number, false, {}, baseline_.live().lineage};
        if (!is_keyframe) {
            tick.bytes = make_step(baseline_.base(), baseline_.live(), baseline_.comparison(), options.compress);
            // Ticks go a keyframe's worth at a time, so that must be a small part of the whole.
            const std::size_t whole = ticks[keyframe].memory();
            std::size_t steps = tick.memory();
            for (std::size_t i = keyframe + 1; i < index; ++i) {
                steps += ticks[i].memory();
            }
            is_keyframe = whole + steps > options.max_bytes || (steps > whole && whole + steps > options.max_bytes / 4);
        }
        if (is_keyframe) {
            tick.is_keyframe = true;
            pack_snapshot(baseline_.live(), options.compress, tick.bytes);
            tick.bytes = to_bytes(tick.bytes); // Without exceptions, shrink_to_fit does nothing.
        }
        if (tick.memory() > options.max_bytes) {
            return Error{ErrorCode::limit_exceeded,
                         concat("one tick takes ", tick.memory(), " bytes, which is more than the timeline's ",
                                options.max_bytes, " (max_bytes)")};
        }
        baseline_.advance();
        based_on_ = number;
        keep(index, std::move(tick));
        return {};
    }

    Result<Snapshot> build(std::size_t index) {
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
            if (Result<void> taken =
                    advance(world, ticks[i], ticks[i].lineage ? without_size_limits(options.limits) : file_limits);
                !taken) {
                return taken.error();
            }
        }
        if (Result<void> sound = ticks[index].lineage ? Result<void>{} : check(world, ticks[index], file_limits);
            !sound) {
            return sound.error();
        }
        built_ = ticks[index].number;
        return cursor_;
    }

    static Result<void> advance(SnapshotData& world, const Tick& tick, const Limits& limits) {
        Result<void> taken;
        if (!tick.is_keyframe) {
            taken = take_step(world, tick.bytes, limits);
        } else if (Result<SnapshotData> whole = unpack_snapshot(tick.bytes, limits)) {
            world = std::move(*whole);
        } else {
            taken = whole.error();
        }
        world.lineage = tick.lineage;
        return taken ? taken : in_tick(tick, taken.error());
    }

    void replace(std::deque<Tick> others) noexcept {
        ticks = std::move(others);
        bytes = 0;
        for (const Tick& tick : ticks) {
            bytes += tick.memory();
        }
        baseline_.clear();
        cursor_ = {};
        based_on_ = built_ = std::nullopt;
    }

    Scene& scene;
    const TimelineOptions options;
    Limits file_limits;
    std::deque<Tick> ticks;
    std::size_t bytes = 0;

private:
    static Error in_tick(const Tick& tick, const Error& error) {
        return {error.code, concat("tick ", tick.number, ": ", error.message)};
    }

    static Result<void> check(const SnapshotData& world, const Tick& tick, const Limits& limits) {
        Problems problems{{.limits = limits}};
        const IdIndex index{world.entities};
        if (!index.repeats().empty() || index.contains(no_id)) {
            problems.stop({ErrorCode::duplicate, "an id comes twice, or is that of no entity"});
        }
        check_membership(world, index, problems);
        check_hierarchy(world, problems);
        return problems.failed() ? in_tick(tick, word_problems(problems, world).errors.front()) : Result<void>{};
    }

    [[nodiscard]] std::size_t keyframe_of(std::size_t index) const noexcept {
        while (!ticks[index].is_keyframe) {
            --index;
        }
        return index;
    }

    void keep(std::size_t index, Tick tick) {
        for (; ticks.size() > index; ticks.pop_back()) {
            bytes -= ticks.back().memory();
        }
        built_ = built_ >= tick.number ? std::nullopt : built_;
        bytes += ticks.emplace_back(std::move(tick)).memory();
        for (; bytes > options.max_bytes || !ticks.front().is_keyframe; ticks.pop_front()) {
            bytes -= ticks.front().memory();
        }
    }

    Baseline baseline_;
    /// The tick that the baseline is.
    std::optional<std::uint64_t> based_on_;
    Snapshot cursor_;
    /// The tick that the cursor is.
    std::optional<std::uint64_t> built_;
};

} // namespace detail

using namespace detail;

Timeline::Timeline(Scene& scene, const TimelineOptions& options)
    : state_{std::make_unique<TimelineState>(scene, options)} {}

Timeline::Timeline(Timeline&& other) noexcept = default;
Timeline& Timeline::operator=(Timeline&& other) noexcept = default;
Timeline::~Timeline() = default;

Result<void> Timeline::record(std::uint64_t tick) {
    return state_->record(tick);
}

Result<Snapshot> Timeline::snapshot(std::uint64_t tick) {
    if (!contains(tick)) {
        return Error{
            ErrorCode::not_found,
            concat("the timeline does not have tick ", tick,
                   empty() ? "; it is empty" : concat("; it runs from ", *first_tick(), " to ", *last_tick()))};
    }
    return state_->build(state_->index_of(tick));
}

Result<RestoreReport> Timeline::seek(std::uint64_t tick) {
    const Result<Snapshot> world = snapshot(tick);
    return world ? state_->scene.restore(*world) : world.error();
}

bool Timeline::contains(std::uint64_t tick) const noexcept {
    const std::size_t index = state_->index_of(tick);
    return index < size() && state_->ticks[index].number == tick;
}

std::optional<std::uint64_t> Timeline::first_tick() const noexcept {
    return empty() ? std::nullopt : std::optional{state_->ticks.front().number};
}

std::optional<std::uint64_t> Timeline::last_tick() const noexcept {
    return empty() ? std::nullopt : std::optional{state_->ticks.back().number};
}

std::vector<std::uint64_t> Timeline::ticks() const {
    std::vector<std::uint64_t> numbers;
    std::ranges::transform(state_->ticks, std::back_inserter(numbers), &Tick::number);
    return numbers;
}

std::size_t Timeline::size() const noexcept {
    return state_->ticks.size();
}

std::size_t Timeline::bytes() const noexcept {
    return state_->bytes;
}

void Timeline::clear() noexcept {
    state_->replace({});
}

Result<void> Timeline::save(Bytes& out) const {
    const auto write = [&](ByteWriter& file) {
        file.expect(file.size() + bytes());
        for (const Tick& tick : state_->ticks) {
            file.put_varint(tick.number);
            file.put(tick.is_keyframe);
            file.put_string(tick.bytes);
        }
    };
    return write_whole_frame(FileKind::replay, write, false, state_->options.limits, out);
}

Result<void> Timeline::save_file(const std::filesystem::path& path) const {
    Bytes bytes;
    const Result<void> saved = save(bytes);
    return saved ? write_file(path, bytes) : saved;
}

Result<void> Timeline::load(ByteView replay, const DecodeOptions& options) {
    Bytes unpacked;
    const Result<ByteView> content = read_whole_frame(FileKind::replay, replay, options.limits, unpacked);
    if (!content) {
        return at_place(options.source, content.error());
    }
    std::deque<Tick> ticks;
    for (ByteReader in{*content}; in.left() != 0;) {
        Tick tick{in.varint(), in.get<std::uint8_t>() != 0, to_bytes(in.string())};
        if (!in.ok() || tick.bytes.size() < frame_size({}) ||
            (ticks.empty() ? !tick.is_keyframe : tick.number <= ticks.back().number)) {
            return at_place(options.source,
                            {ErrorCode::malformed,
                             concat("the replay's list of ticks is not valid, from entry ", ticks.size(), " on")});
        }
        ticks.push_back(std::move(tick));
    }
    state_->replace(std::move(ticks));
    state_->file_limits = options.limits;
    return {};
}

Result<void> Timeline::load_file(const std::filesystem::path& path, const DecodeOptions& options) {
    const Result<Bytes> bytes = read_file(path, options.limits);
    return bytes ? load(*bytes, named_after(path, options)) : bytes.error();
}

} // namespace keepsake
