#pragma once

#include "world/region_save.hpp"

namespace keepsake::detail {

/// A region or parcels that have been read, for the game's thread to bring in.
struct Delivery {
    std::string region;
    /// None for the region itself.
    std::vector<Id> parcels;
    Result<RegionSave> save;
    /// Sorted.
    std::vector<Id> dead = {};
    /// Sorted: the entities of a level that are in the region's parcels, which follow it.
    std::vector<Id> following = {};
    /// Of several parcels, each by itself, so that one which the game refuses fails alone.
    std::vector<Delivery> apart = {};
};

/// An arrival looks through the whole scene, so parcels for one region come as one save wherever they can.
[[nodiscard]] std::vector<Delivery> join_parcels(std::vector<Delivery> parcels, const Limits& limits);

} // namespace keepsake::detail
