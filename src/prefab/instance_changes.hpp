#pragma once

#include "prefab/kind.hpp"
#include "snapshot/table.hpp"

namespace keepsake::detail {

struct ArrivingInstances;
class ScenePrefabs;

/// What a patch of the level has done to some of a save's instances, beyond their data. Both lists go by the roots'
/// ids.
struct InstanceChanges {
    /// The prefab that it was of, and the one that it is of now.
    std::map<Id, std::pair<std::string, std::string>> prefabs;
    /// The overrides of destroyed parts that no longer hold.
    std::map<Id, Overrides> parts_back;

    /// Before the instances meet today's prefabs.
    void change_prefabs(Table& links, Kinds& saved, const ScenePrefabs& today) const;
    /// After that.
    void bring_parts_back(ArrivingInstances& arriving) const;
};

} // namespace keepsake::detail
