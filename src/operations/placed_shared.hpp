#pragma once

#include "scene/scene_state.hpp"
#include "snapshot/id_index.hpp"

namespace keepsake::detail {

/// A level that was built anew has other keys for its shared objects than a save. Where an entity that stays points to
/// one from the same field as in the save, this gives the save's object that key, so that it is written in place.
/// `matches` has the live entity for each of the save's, or null.
void match_shared_objects(const SceneState& state, SnapshotData& world, const IdIndex& index,
                          std::span<const entt::entity> matches, const Limits& limits);

} // namespace keepsake::detail
