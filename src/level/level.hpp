#pragma once

#include "level/kept_level.hpp"
#include "level/level_record.hpp"
#include "level/overlay.hpp"
#include "level/placed_keys.hpp"
#include "level/replay_record.hpp"

// Levels are a layer on the ways out and in, and this header is all that those know of them.
//
// A Placed entity belongs to the level, which the game builds before it loads a save. LevelLosses hears of those that
// are destroyed. Each capture shares its log of their keys (LostKeys), and LevelSave puts them into a save. On a load,
// LevelOverlay pairs the save's entities with the live ones by key, so that those stay and take the saved state. A
// clone gets a key of its own (copies.hpp), and KeptLevel completes an entity that comes back.

namespace keepsake::detail {

void describe_level(Schema& schema);
void attach_level(SceneState& state);

} // namespace keepsake::detail
