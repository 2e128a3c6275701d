#include "three_way.hpp"

#include "content.hpp"
#include "git.hpp"

#include <utility>

namespace cli {
namespace {

/// Each level of common ancestors may have put one there.
bool take_ancestor_marks(ks::Bytes& base) {
    const std::string mark = std::string{conflicting_ancestors} + "\n";
    std::size_t size = 0;
    while (ks::ByteView{base}.text().substr(size).starts_with(mark)) {
        size += mark.size();
    }
    base.erase(base.begin(), base.begin() + static_cast<std::ptrdiff_t>(size));
    return size != 0;
}

} // namespace

ks::Result<ThreeWay> ThreeWay::open(StoredVersion base, StoredVersion ours, StoredVersion theirs) {
    const bool is_marked = base.bytes && take_ancestor_marks(*base.bytes);
    const bool has_base = !base.bytes || !base.bytes->empty();
    if (has_base) {
        base.bytes = unseal_input(base.name, std::move(base.bytes));
    }
    ours.bytes = unseal_input(ours.name, std::move(ours.bytes));
    theirs.bytes = unseal_input(theirs.name, std::move(theirs.bytes));
    const ks::Result<ks::Snapshot> old = has_base ? decode_input<ks::Snapshot>(base.name, base.bytes) : ks::Snapshot{};
    const ks::Result<ks::Snapshot> our = old ? decode_input<ks::Snapshot>(ours.name, ours.bytes) : old;
    const ks::Result<ks::Snapshot> their = our ? decode_input<ks::Snapshot>(theirs.name, theirs.bytes) : our;
    if (!their) {
        return their.error();
    }
    return ThreeWay{.base = *old,
                    .ours = *our,
                    .theirs = *their,
                    .base_bytes = std::move(*base.bytes),
                    .our_bytes = std::move(*ours.bytes),
                    .their_bytes = std::move(*theirs.bytes),
                    .our_name = source_name(ours.name),
                    .their_name = source_name(theirs.name),
                    .ancestors_conflict = is_marked};
}

ks::Result<ks::MergeReport> ThreeWay::merge(const Resolution& resolution) const {
    ks::Result<ks::MergeReport> merged = ks::merge(base, ours, theirs);
    if (!merged || !resolution.theirs || merged->conflicts.empty()) {
        return merged;
    }
    ks::Result<ks::MergeReport> mirrored = ks::merge(base, theirs, ours);
    if (!mirrored) {
        return mirrored;
    }
    merged->snapshot = mirrored->snapshot;
    // It is now our additions that give way, so what was said of their ids no longer holds.
    const auto count = std::erase_if(
        merged->warnings, [](const ks::Warning& warning) { return warning.code == ks::ErrorCode::ambiguous; });
    if (count != 0) {
        merged->warnings.push_back(
            {ks::ErrorCode::ambiguous, "where both sides gave one id to different entities, ours has a new one"});
    }
    return merged;
}

std::string ThreeWay::list(const ks::MergeReport& report, const Resolution& resolution,
                           const std::string& place) const {
    const std::string head = (resolution.settles() ? "resolved: " : "conflict: ") + place;
    std::string lines;
    for (const ks::Conflict& conflict : report.conflicts) {
        lines.append(head).append(ks::to_string(conflict)).append("\n");
    }
    if (ancestors_conflict) {
        lines += head + "the common ancestors conflict, so this merged from an older version; check any change that "
                        "a side has since taken back\n";
    }
    return lines;
}

} // namespace cli
