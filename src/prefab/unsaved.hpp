#pragma once

#include "scene/scene_state.hpp"

namespace keepsake::detail {

/// Gives the parts that a load, a restore or a delta has brought what today's prefabs have and no save holds. One that
/// has been another part loses that one's. Where its prefab was edited, it follows in all that it still has as it was
/// given. Returns the parts that own Transient entities.
[[nodiscard]] std::vector<entt::entity> give_unsaved(SceneState& state, Handles entities);

/// Whether the entity's unsaved component in this pool still has the bytes that its prefab gave it.
[[nodiscard]] bool is_as_given(SceneState& state, entt::entity entity, entt::id_type pool);

} // namespace keepsake::detail
