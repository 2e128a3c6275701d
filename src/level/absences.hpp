#pragma once

#include "level/names.hpp"

#include <set>

namespace keepsake::detail {

/// Why entities of the level are not in a scene that holds only a part of its world. It is a feature of the scene,
/// which a store of regions writes and replication reads.
struct LevelAbsences {
    /// Until somebody has counted the level, nobody would miss an entity.
    bool is_counted = false;
    /// From then on, those that were taken off the scene and live on. Whoever finds one back takes it out.
    std::set<LevelName> away;
    /// The world had destroyed them before this scene met them. It only grows.
    std::set<LevelName> destroyed;
};

} // namespace keepsake::detail
