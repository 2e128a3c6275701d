#pragma once

#include "migrate/value_migrator.hpp"
#include "scene/scene_state.hpp"

namespace keepsake::detail {

/// Completes the instances of a save from today's prefabs, before fit_tables. `wants` says which of the prefabs'
/// component types to add. True if entities came or went.
bool complete_instances(const SceneState& state, SnapshotData& world, FunctionRef<bool(std::string_view)> wants,
                        MigrationLog& log, Problems& problems);

} // namespace keepsake::detail
