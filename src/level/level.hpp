#pragma once

#include "level/level_record.hpp"
#include "level/overlay.hpp"
#include "level/placed_keys.hpp"

// Levels are a layer on the ways out and in, and this header is all that those know of them.
//
// A Placed entity belongs to the level, which the game builds before it loads a save. LevelLosses hears of those that
// are destroyed, and LevelSave puts their keys into a save. On a load, LevelOverlay pairs the save's entities with the
// live ones by key, so that those stay and take the saved state.

namespace keepsake::detail {

void describe_level(Schema& schema);
void attach_level(SceneState& state);

} // namespace keepsake::detail
