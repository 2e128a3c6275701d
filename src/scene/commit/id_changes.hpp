#pragma once

#include "scene/id_watchers.hpp"

namespace keepsake::detail {

// The ways in which a scene's ids change. References of type entt::entity need nothing, since handles stay. All else
// holds ids, and has to follow: Values in components and resources, scene data, unknown data, and IdWatchers.

/// Changes the table as IdTable::bind does. The result is for follow_ids(), before anything else reads an id.
/// `comes_back` says of an id whose entity is dead whether that is the one to get it. Else references to it stay dead.
[[nodiscard]] IdChange rebind_ids(SceneState& state, std::span<const Alias> pairs, FunctionRef<bool(Id)> comes_back);

/// Moves all that the scene holds, and with `tells_watchers` all that is remembered. Listeners hear of each component
/// that it rewrites.
void follow_ids(SceneState& state, const IdChange& change, bool tells_watchers = true);

/// Both of those, for entities that are alive.
void change_ids(SceneState& state, std::span<const Alias> pairs);

/// Tells the watchers that the world is about to be replaced by `arriving`, and the table by `ids`. `staying` has at
/// least those entities that live on under another id. The caller sees to what they hold.
IdChange announce_replacement(SceneState& state, const IdTable& ids, const IdColumn& arriving, Handles staying);

/// Rewrites the Values and the unknown data of these entities alone.
void follow_ids_of(SceneState& state, const IdMap& new_ids, const entt::sparse_set& holders);

} // namespace keepsake::detail
