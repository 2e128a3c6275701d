#pragma once

#include "prefab/prefab.hpp"
#include "world/directory.hpp"

namespace keepsake::detail {

/// One region, or one parcel, as region_save.hpp has it.
struct RegionCut {
    RegionNumber number = 0;
    std::string name;
    SnapshotData world = {};

    [[nodiscard]] bool empty() const noexcept;
};

/// The loaded world at one commit. It needs neither the scene nor the schema.
struct WorldFrame {
    std::shared_ptr<const SnapshotData> world;
    std::shared_ptr<const Residents> residents = {};
    IdTable ids;
    InstanceSave instances = {};
    /// The schema's component types, for the records of levels.
    std::shared_ptr<const LevelKeys> types;
    Limits limits;

    /// In one walk over the world. It adds the warnings of a save.
    Result<std::vector<RegionCut>> cut(std::span<const RegionNumber> regions, std::vector<Warning>& warnings) const;
    /// As a packed save. It fails for what a load would refuse.
    Result<Bytes> encode(const RegionCut& cut) const;
};

} // namespace keepsake::detail
