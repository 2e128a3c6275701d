#include "world/delivery.hpp"

#include "world/joiner.hpp"
#include "world/tables.hpp"

namespace keepsake::detail {
namespace {

Result<RegionSave> joined_save(std::span<const Delivery> parcels, const Limits& limits) {
    const std::string source = parcel_text(parcels.front().region);
    Joiner joiner{limits};
    for (const Delivery& parcel : parcels) {
        if (const Result<void> added = joiner.add(parcel.save->world, source); !added) {
            return added.error();
        }
    }
    std::vector<Bytes> parts(1);
    const Result<SaveReport> written = std::move(joiner).finish(Joiner::Outside::away, parts.front());
    return written ? read_region_save(std::move(parts), source, limits) : written.error();
}

/// Where they cannot be one save, as past a limit, it tries each half.
void join_into(std::span<Delivery> parcels, const Limits& limits, std::vector<Delivery>& out) {
    if (parcels.size() == 1) {
        out.push_back(std::move(parcels.front()));
        return;
    }
    Delivery all{parcels.front().region, {}, joined_save(parcels, limits)};
    if (!all.save) {
        join_into(parcels.first(parcels.size() / 2), limits, out);
        join_into(parcels.subspan(parcels.size() / 2), limits, out);
        return;
    }
    for (Delivery& parcel : parcels) {
        std::ranges::copy(parcel.parcels, std::back_inserter(all.parcels));
        std::ranges::copy(parcel.dead, std::back_inserter(all.dead));
        all.apart.push_back(std::move(parcel));
    }
    std::ranges::sort(all.dead);
    out.push_back(std::move(all));
}

} // namespace

std::vector<Delivery> join_parcels(std::vector<Delivery> parcels, const Limits& limits) {
    std::vector<Delivery> joined;
    std::map<std::pair<std::string, std::uint32_t>, std::vector<Delivery>> groups;
    for (Delivery& parcel : parcels) {
        (parcel.save ? groups[{parcel.region, parcel.save->world.scene_version}] : joined).push_back(std::move(parcel));
    }
    for (auto& [kind, group] : groups) {
        join_into(group, limits, joined);
    }
    return joined;
}

} // namespace keepsake::detail
