#include "base/checksum.hpp"
#include "delta/splices.hpp"
#include "format/packed/snapshot_bytes.hpp"
#include "layout/value_codec.hpp"
#include "operations/delta_streams.hpp"
#include "scene/capture/baseline.hpp"
#include "snapshot/references.hpp"

#include <keepsake/tracker.hpp>

namespace keepsake {
namespace detail {
namespace {

/// Sums up a delta's content together with the way to its base.
std::uint32_t mark_after(const DeltaData& delta) {
    std::uint64_t total = delta.from.mark;
    const auto add = [&](ByteView bytes) { total = total * 0x9e3779b97f4a7c15 + checksum(bytes); };
    add(delta.removed.bytes());
    add(delta.added.bytes());
    for (const RowChanges& changes : delta.rows) {
        add(changes.type().name);
        add(changes.after.ids.bytes());
        add(changes.after.rows());
    }
    for (const Link& link : delta.links) {
        const std::array ids{link.child, link.after.parent, link.after.previous};
        add({ids.data(), sizeof ids});
    }
    for (const ValueChange& change : delta.values) {
        add(change.key);
        add(change.after ? encode_value(*change.after) : Bytes{});
    }
    for (const Splice& splice : delta.splices) {
        add(splice.after.edits);
    }
    return static_cast<std::uint32_t>(total >> 32);
}

} // namespace

class TrackerState {
public:
    TrackerState(SceneState& scene, TrackerOptions options)
        : baseline_{scene, {.tracking = std::move(options), .is_for_peers = true}} {}

    [[nodiscard]] bool has_baseline() const noexcept { return !is_cleared_ && !missing_; }
    [[nodiscard]] std::uint64_t version() const noexcept { return position_.version; }
    [[nodiscard]] std::size_t bytes() const noexcept { return baseline_.memory() + compressed_.capacity(); }

    Result<Delta> changes(bool moves) {
        if (!has_baseline()) {
            return missing();
        }
        if (!compressed_.empty()) {
            baseline_.base() = base();
        }
        const Result<void> looked = baseline_.look();
        Result<Delta> delta = looked ? Result<Delta>{describe()} : looked.error();
        if (delta && moves) {
            advance();
            position_ = DeltaAccess::data(*delta).to;
        } else if (!compressed_.empty()) {
            baseline_.clear();
        }
        return delta;
    }

    Result<void> take() {
        Result<void> looked = baseline_.look();
        if (looked) {
            advance();
            // No delta leads here, so those from here fit no receiver of the earlier ones.
            position_ = {position_.version + 1, ~position_.mark};
        }
        missing_ = looked ? std::nullopt : std::optional{looked.error()};
        is_cleared_ = false;
        return looked;
    }

    void clear() noexcept {
        baseline_.clear();
        compressed_ = Bytes{};
        is_cleared_ = true;
    }

    [[nodiscard]] SnapshotData base() {
        if (compressed_.empty()) {
            return baseline_.base();
        }
        SnapshotData world = unpack_snapshot(compressed_, without_size_limits(baseline_.options().limits)).value();
        provenance_.give_to(world);
        return world;
    }
    /// Why there is no baseline.
    [[nodiscard]] Error missing() const {
        return !is_cleared_ && missing_
                   ? *missing_
                   : Error{ErrorCode::invalid_argument, "the tracker has no baseline; call rebase()"};
    }

private:
    Delta describe() {
        SceneState& scene = baseline_.state();
        const TrackerOptions& options = baseline_.options();
        const bool splices = options.splices && !options.structure_only;
        DeltaData delta = baseline_.changes({options.keep_old_values || splices, options.structure_only});
        delta.scene_name = scene.values.name;
        if (const auto* names = std::as_const(scene.registry()).storage<Name>(); names != nullptr && !names->empty()) {
            delta.for_each_entity([&](Id id) {
                if (const entt::entity handle = scene.ids.handle_of(id); names->contains(handle)) {
                    delta.names.try_emplace(id, names->get(handle).value);
                }
            });
        }
        if (!delta.removed.empty() && baseline_.base().find(Property::name) != nullptr) {
            const Table& names = *baseline_.base().find(Property::name);
            IdIndex{delta.removed}.for_each_match(names.ids, [&](std::size_t row, std::size_t removed) {
                delta.names.try_emplace(delta.removed[removed], ByteReader{names.row(row)}.string().text());
            });
        }
        baseline_.null_untracked(delta);
        if (splices) {
            // A receiver has handles of its own, and its containers go by those.
            make_splices(delta, [](const Splice& splice) { return !splice.has_references; });
            if (!options.keep_old_values) {
                drop_old_values(delta);
            }
        }
        delta.stream = stream_;
        delta.from = position_;
        delta.to = delta.empty() ? position_ : StreamPosition{position_.version + 1, mark_after(delta)};
        scene.feature<DeltaStreams>().set(stream_, delta.to);
        return DeltaAccess::make(std::move(delta));
    }

    void advance() {
        baseline_.advance();
        if (baseline_.options().compress_baseline) {
            Bytes packed;
            pack_snapshot(baseline_.base(), true, packed);
            compressed_ = to_bytes(packed); // Without exceptions, shrink_to_fit does nothing.
            provenance_ = Provenance::of(baseline_.base());
            baseline_.clear();
        }
    }

    Baseline baseline_;
    Bytes compressed_;
    Provenance provenance_;
    /// Why the last capture failed.
    std::optional<Error> missing_;
    bool is_cleared_ = false;
    std::uint64_t stream_ = load_unaligned<std::uint64_t>(Guid::random().bytes.data()) | 1;
    StreamPosition position_;
};

} // namespace detail

Tracker::Tracker(const Scene& scene, TrackerOptions options)
    : state_{std::make_unique<detail::TrackerState>(detail::SceneState::of(scene), std::move(options))} {
    static_cast<void>(state_->take());
}

Tracker::Tracker(Tracker&& other) noexcept = default;
Tracker& Tracker::operator=(Tracker&& other) noexcept = default;
Tracker::~Tracker() = default;

Result<Delta> Tracker::changes() {
    return state_->changes(false);
}

Result<Delta> Tracker::commit() {
    return state_->changes(true);
}

Result<void> Tracker::rebase() {
    if (!has_baseline()) {
        return state_->take();
    }
    const Result<Delta> skipped = commit();
    return skipped ? Result<void>{} : skipped.error();
}

void Tracker::clear() noexcept {
    state_->clear();
}

bool Tracker::has_baseline() const noexcept {
    return state_->has_baseline();
}

std::uint64_t Tracker::version() const noexcept {
    return state_->version();
}

Result<Snapshot> Tracker::baseline() const {
    if (!has_baseline()) {
        return state_->missing();
    }
    Snapshot snapshot;
    detail::SnapshotData& world = detail::SnapshotAccess::overwrite(snapshot) = state_->base();
    // It has no handles to give back, so it is restored as a file would be.
    detail::Problems unheard{{}};
    detail::drop_dangling(world, detail::IdIndex{world.entities}, unheard);
    world.distrust();
    return snapshot;
}

std::size_t Tracker::bytes() const noexcept {
    return state_->bytes();
}

} // namespace keepsake
