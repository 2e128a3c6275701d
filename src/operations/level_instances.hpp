#pragma once

#include "level/level.hpp"

namespace keepsake::detail {

/// Until the level's play has begun, they are as the live ones are, but for those that are known already. Null if
/// nothing is known. `is_guess` says that the play may have begun unnoticed.
[[nodiscard]] AuthoredInstancesPtr authored_instances(SceneState& state, bool is_guess = false);

/// The same for a part of the level, as it is now.
[[nodiscard]] AuthoredInstancesPtr authored_instances_among(SceneState& state, std::span<const LevelEntity> part);

} // namespace keepsake::detail
