#pragma once

#include "prefab/revision.hpp"

namespace keepsake::detail {

Result<std::vector<Entity>> spawn_instances(Scene& scene, const PrefabRevision& prefab, std::size_t count);

/// One copy to edit, which has the prefab's own guids, and the links of the prefabs that are nested in it.
Result<std::vector<Entity>> copy_prefab(Scene& workshop, const PrefabRevision& prefab,
                                        FunctionRef<void(entt::entity, std::size_t part)> on_part);

} // namespace keepsake::detail
