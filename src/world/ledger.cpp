#include "world/ledger.hpp"

#include "base/source_name.hpp"
#include "delta/diff.hpp"
#include "format/packed/snapshot_bytes.hpp"
#include "snapshot/integrity.hpp"

#include <numeric>

namespace keepsake::detail {
namespace {

/// Deltas are folded once they come to this many checkpoints. Folding then adds half to the bytes that are written.
constexpr std::size_t deltas_for_each_checkpoint = 2;
/// A load after a crash applies each to the whole region.
constexpr std::size_t most_deltas = 500;

/// After a migration, a patch would leave rows of both layouts.
bool has_other_layouts(const Comparison& comparison) {
    return std::ranges::any_of(comparison.pairs, [](const TablePair& pair) {
        return !pair.aligned && !pair.before.empty() && !pair.after.empty();
    });
}

std::vector<Id> without(std::span<const Id> ids, std::span<const Id> others) {
    std::vector<Id> rest;
    std::ranges::set_difference(ids, others, std::back_inserter(rest));
    return rest;
}

} // namespace

void Job::take_over(Job earlier) {
    std::ranges::move(earlier.closed, std::back_inserter(closed));
    std::ranges::move(earlier.parcels, std::back_inserter(parcels));
    std::ranges::move(earlier.received, std::back_inserter(received));
    std::ranges::copy(earlier.never_written, std::back_inserter(never_written));
}

class Ledger::Preparation {
public:
    Preparation(const WorldFrame& frame, std::uint64_t commit) : frame_{frame} { batch_.commit = commit; }

    /// `save` is that of a region which is unloaded, and so is folded.
    Result<void> add_region(Account& account, const RegionCut& cut, const Bytes* save) {
        read(account);
        const SnapshotData& before = account.world;
        const Comparison comparison = compare_snapshots(before, cut.world);
        DeltaData delta = make_delta(before, cut.world, comparison, {});
        const bool is_same = delta.empty() || (account.parts == 0 && cut.empty());
        if (is_same && (save == nullptr || account.parts <= 1)) {
            return {};
        }
        note_members(before, cut, delta);

        Batch::Part part{cut.name};
        if (save == nullptr && account.parts != 0 && account.parts <= most_deltas && !cut.empty() &&
            before.scene_version == cut.world.scene_version && !has_other_layouts(comparison)) {
            if (Result<void> written = encode_delta(std::move(delta), cut, part.bytes); !written) {
                return written;
            }
            part.number =
                account.delta_bytes + part.bytes.size() <= deltas_for_each_checkpoint * account.checkpoint_bytes
                    ? static_cast<std::int64_t>(account.parts)
                    : 0;
        }
        if (part.number == 0) {
            Result<Bytes> checkpoint = save != nullptr ? *save : frame_.encode(cut);
            if (!checkpoint) {
                return checkpoint.error();
            }
            part.bytes = std::move(*checkpoint);
        }
        batch_.parts.push_back(std::move(part));
        return {};
    }

    void add_parcel(Id number, const Job::Leaving& parcel) {
        batch_.sent.push_back({number, parcel.cut.name, parcel.save});
        std::ranges::copy(members_of(parcel.cut.world), std::back_inserter(came_));
    }

    void add_received(const Job::Received& received) {
        std::ranges::copy(received.parcels, std::back_inserter(batch_.received));
        std::ranges::copy(received.members, std::back_inserter(went_));
    }

    void add_dead(std::span<const Id> ids) { went_.insert(went_.end(), ids.begin(), ids.end()); }

    /// An entity that has left one region and come into another was neither born nor destroyed.
    [[nodiscard]] Batch finish() && {
        std::ranges::sort(came_);
        std::ranges::sort(went_);
        came_.erase(std::ranges::unique(came_).begin(), came_.end());
        went_.erase(std::ranges::unique(went_).begin(), went_.end());
        batch_.born = without(came_, went_);
        batch_.dead = without(went_, came_);

        return std::move(batch_);
    }

private:
    void read(Account& account) const {
        if (const std::shared_ptr<const Bytes> save = std::exchange(account.save, nullptr)) {
            // It has been read once already.
            account.world = unpack_snapshot(*save, without_size_limits(frame_.limits)).value();
        }
    }

    void note_members(const SnapshotData& before, const RegionCut& cut, const DeltaData& delta) {
        if (delta.added.empty() && delta.removed.empty() && away_in(before) == away_in(cut.world)) {
            return;
        }
        std::vector<Id> then = members_of(before);
        std::vector<Id> now = members_of(cut.world);
        std::ranges::sort(then);
        std::ranges::sort(now);
        std::ranges::copy(without(now, then), std::back_inserter(came_));
        std::ranges::copy(without(then, now), std::back_inserter(went_));
    }

    Result<void> encode_delta(DeltaData delta, const RegionCut& cut, Bytes& out) const {
        // What a load would refuse must not be written.
        const std::string source = region_text(cut.name);
        Problems problems{{.source = source, .limits = frame_.limits}};
        if (!delta.links.empty()) {
            check_hierarchy(cut.world, problems);
        }
        if (std::ranges::any_of(delta.rows, [](const RowChanges& rows) { return rows.type().is(Property::guid); })) {
            check_guids(cut.world, problems);
        }
        if (problems.failed()) {
            return word_problems(problems, cut.world).errors.front();
        }
        const Result<SaveReport> written = encode(DeltaAccess::make(std::move(delta)), out, {.limits = frame_.limits});
        return written ? Result<void>{} : at_place(source, written.error());
    }

    const WorldFrame& frame_;
    Batch batch_;
    std::vector<Id> came_;
    std::vector<Id> went_;
};

void Ledger::open(std::string_view region, std::shared_ptr<const Bytes> save, std::span<const std::size_t> part_sizes) {
    const std::size_t checkpoint = part_sizes.empty() ? 0 : part_sizes.front();
    accounts_[std::string{region}] = {.save = std::move(save),
                                      .parts = part_sizes.size(),
                                      .checkpoint_bytes = checkpoint,
                                      .delta_bytes = std::reduce(part_sizes.begin(), part_sizes.end()) - checkpoint};
}

void Ledger::forget(std::string_view region) {
    accounts_.erase(std::string{region});
}

Result<Batch> Ledger::prepare(const Job& job, std::vector<Warning>& warnings) {
    const WorldFrame& frame = *job.frame;
    std::vector<RegionNumber> loaded;
    for (RegionNumber number = 0; number < frame.residents->regions.size(); ++number) {
        if (frame.residents->regions[number].is_loaded) {
            loaded.push_back(number);
        }
    }
    Result<std::vector<RegionCut>> cuts = frame.cut(loaded, warnings);
    if (!cuts) {
        return cuts.error();
    }
    Preparation preparation{frame, job.commit};
    Result<void> status;
    for (const RegionCut& cut : *cuts) {
        status = status ? preparation.add_region(accounts_.at(cut.name), cut, nullptr) : status;
    }
    for (const auto& [cut, save] : job.closed) {
        status = status ? preparation.add_region(accounts_.at(cut.name), cut, &save) : status;
    }
    if (!status) {
        return status.error();
    }
    for (const auto& [number, parcel] : job.parcels) {
        preparation.add_parcel(number, parcel);
    }
    for (const Job::Received& received : job.received) {
        preparation.add_received(received);
    }

    preparation.add_dead(job.never_written);
    Batch batch = std::move(preparation).finish();
    for (const auto& [region, number, bytes] : batch.parts) {
        Account& account = accounts_.at(region);
        account.parts = bytes.empty() ? 0 : static_cast<std::size_t>(number) + 1;
        account.checkpoint_bytes = number == 0 ? bytes.size() : account.checkpoint_bytes;
        account.delta_bytes = number == 0 ? 0 : account.delta_bytes + bytes.size();
    }
    for (RegionCut& cut : *cuts) {
        accounts_.at(cut.name).world = std::move(cut.world);
    }
    for (const Job::Leaving& closed : job.closed) {
        forget(closed.cut.name);
        batch.released.push_back(closed.cut.name);
    }
    return batch;
}

} // namespace keepsake::detail
