#include "base/source_name.hpp"
#include "base/text.hpp"
#include "format/packed/frame.hpp"
#include "history/timeline_state.hpp"

#include <keepsake/file.hpp>
#include <keepsake/text.hpp>
#include <keepsake/timeline.hpp>

#include <algorithm>
#include <deque>

namespace keepsake {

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
    Result<Snapshot> world = state_->build(state_->index_of(tick));
    if (world) {
        state_->moved_ids.apply(*world);
    }
    return world;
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
    state_->clear();
}

Result<void> Timeline::save(Bytes& out) const {
    const auto write = [&](ByteWriter& file) {
        file.expect(file.size() + bytes());
        for (std::size_t index = 0; index < size(); ++index) {
            const Tick& tick = state_->ticks[index];
            const std::optional<Bytes> keyframe = state_->keyframe_for_file(index);
            file.put_varint(tick.number);
            file.put(tick.is_keyframe);
            file.put_string(keyframe ? *keyframe : tick.bytes);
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
    state_->replace(ticks);
    state_->file_limits = options.limits;
    return {};
}

Result<void> Timeline::load_file(const std::filesystem::path& path, const DecodeOptions& options) {
    const Result<Bytes> bytes = read_file(path, options.limits);
    return bytes ? load(*bytes, named_after(path, options)) : bytes.error();
}

} // namespace keepsake
