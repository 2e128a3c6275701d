#include "base/byte_edits.hpp"
#include "base/source_name.hpp"
#include "base/text.hpp"
#include "format/packed/frame.hpp"
#include "history/tick_step.hpp"
#include "history/timeline_state.hpp"

#include <keepsake/file.hpp>
#include <keepsake/text.hpp>
#include <keepsake/timeline.hpp>

#include <algorithm>
#include <deque>

namespace keepsake {

using namespace detail;

namespace {

/// The numbers are the replay's.
enum class TickForm : std::uint8_t { step, keyframe, edited_keyframe };

} // namespace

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
    const std::deque<Tick>& all = state_->ticks;
    const bool is_edited = std::ranges::any_of(
        all, [](const Tick& tick) { return tick.is_keyframe ? tick.root.use_count() > 1 : has_edits(tick.bytes); });
    const auto write = [&](ByteWriter& file) {
        file.expect(file.size() + bytes());
        // Keyframes that share a root here share one in the file: the last that it has whole.
        const Bytes* root = nullptr;
        std::pair<std::size_t, std::size_t> root_in_file;
        for (std::size_t index = 0; index < all.size(); ++index) {
            const Tick& tick = all[index];
            std::optional<Bytes> keyframe = state_->keyframe_for_file(index);
            Bytes scratch;
            const ByteView whole = keyframe ? *keyframe : tick.whole_bytes(scratch);
            const std::optional<Bytes> edits =
                tick.root && tick.root.get() == root
                    ? find_edits(file.since(root_in_file.first).first(root_in_file.second), whole, whole.size() / 2)
                    : std::nullopt;
            file.put_varint(tick.number);
            file.put(edits ? TickForm::edited_keyframe : tick.is_keyframe ? TickForm::keyframe : TickForm::step);
            file.put_string(edits ? *edits : whole);
            if (tick.is_keyframe && !edits) {
                root = tick.root.get();
                root_in_file = {file.size() - whole.size(), whole.size()};
            }
        }
    };
    return write_whole_frame(FileKind::replay, write, false, state_->options.limits, out,
                             is_edited ? edited_replay_version : packed_format_version);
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
    std::size_t last_whole = 0;
    for (ByteReader in{*content}; in.left() != 0;) {
        const std::uint64_t number = in.varint();
        const auto form = in.get<TickForm>();
        Tick tick{number, form != TickForm::step, to_bytes(in.string())};
        if (form == TickForm::edited_keyframe && !ticks.empty()) {
            Tick& whole = ticks[last_whole];
            whole.root = whole.root ? whole.root : std::make_shared<const Bytes>(std::exchange(whole.bytes, {}));
            tick.root = whole.root;
        }
        last_whole = form == TickForm::keyframe ? ticks.size() : last_whole;
        const bool is_sound = tick.root ? edits_fit(tick.bytes, tick.root->size())
                                        : form < TickForm::edited_keyframe && tick.bytes.size() >= frame_size({});
        if (!in.ok() || !is_sound || (ticks.empty() ? !tick.is_keyframe : tick.number <= ticks.back().number)) {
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
