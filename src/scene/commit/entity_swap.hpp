#pragma once

#include "scene/commit/handle_plan.hpp"

namespace keepsake::detail {

/// Nobody hears of a removal from such a pool, but for the hierarchy's own listener.
[[nodiscard]] bool is_quiet(const CompiledSchema& schema, entt::sparse_set& pool);

/// Destroys every entity that is not in `kept`, those that listeners create meanwhile too.
void destroy_all_but(SceneState& state, FunctionRef<bool(entt::entity)> kept);

/// Gives the registry the placement's entities and free list. What is alive must be `kept_entities`, or in the
/// placement. `saved` has the kept entities' former places. False if the order could not be kept.
bool install_entities(entt::registry& registry, const HandlePlan& plan, const entt::sparse_set& kept_entities,
                      const HandleState& saved);

} // namespace keepsake::detail
