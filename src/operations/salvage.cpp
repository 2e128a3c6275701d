#include "base/source_name.hpp"
#include "format/packed/intact_sections.hpp"
#include "format/packed/snapshot_bytes.hpp"
#include "level/level.hpp"
#include "prefab/prefab.hpp"

#include <keepsake/salvage.hpp>

namespace keepsake {
namespace {

using namespace detail;

/// The layers must not take what is lost for something that the game did.
void account_for_losses(SnapshotData& world, std::vector<LostSection>& lost) {
    std::vector<std::string> names;
    names.reserve(lost.size());
    for (const LostSection& section : lost) {
        names.push_back(section.name);
    }
    leave_to_level(world, names);
    if (const std::size_t links = contains(names, prefab_record_type) ? drop_short_links(world) : 0; links != 0) {
        lost.push_back({"ks.Prefab", links,
                        concat("the links to prefabs mean nothing without ", quote(prefab_record_type), ", so ", links,
                               " entities keep their values and are no longer instances")});
    }
}

} // namespace

Result<SalvageReport> salvage(ByteView bytes, Snapshot& out, const DecodeOptions& options) {
    Result<DecodeReport> decoded = decode(bytes, out, options);
    if (decoded) {
        return SalvageReport{std::move(*decoded), {}};
    }
    if (options.strict || !may_be_packed(bytes) || bytes.size() > options.limits.max_input_bytes) {
        return decoded.error();
    }
    SalvageReport report;
    Result<SnapshotData> world = read_intact_sections(bytes, options.limits, report);
    if (!world) {
        return at_place(options.source, world.error());
    }
    account_for_losses(*world, report.lost);

    // Through bytes again, so that what is left meets every check that a save does.
    Bytes rest;
    pack_snapshot(*world, false, rest);
    decoded = decode(rest, out, {.source = options.source, .limits = without_size_limits(options.limits)});
    if (!decoded) {
        return decoded.error();
    }
    for (LostSection& section : report.lost) {
        section.message = at_place(options.source, reject(std::move(section.message))).message;
    }
    for (Warning& warning : report.warnings) {
        warning = at_place(options.source, std::move(warning));
    }
    report.warnings.insert(report.warnings.end(), decoded->warnings.begin(), decoded->warnings.end());
    return report;
}

} // namespace keepsake
