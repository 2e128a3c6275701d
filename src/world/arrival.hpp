#pragma once

#include "world/directory.hpp"
#include "world/region_save.hpp"

#include <keepsake/world_store.hpp>

namespace keepsake::detail {

struct Arrival {
    /// Used up by the arrival.
    RegionSave& save;
    /// Sorted: those of its `ks.Away` entities that are in no region.
    std::span<const Id> dead;
    /// Sorted: the level's entities that its parcels are about to bring.
    std::span<const Id> following;
    RegionNumber region = 0;
    /// It is the region's own save, which meets the level that waits for it. Else it is a parcel.
    bool is_whole_region = false;
    const Limits& limits;
    /// As those of Session.
    FunctionRef<Result<std::vector<Id>>(std::span<const Id>)> find_written;
    FunctionRef<Result<std::vector<Id>>(std::span<const Id>)> find_dead;
};

/// Brings a save in beside the live entities, by the way that every load takes. On failure the scene is unchanged.
Result<RegionReport> arrive(SceneState& state, Directory& directory, const Arrival& arrival);

} // namespace keepsake::detail
