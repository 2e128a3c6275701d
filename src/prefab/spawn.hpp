#pragma once

#include <keepsake/entity.hpp>

namespace keepsake::detail {

/// Scene::spawn_many. With `keeps_guids` the instance has the prefab's own, which suits a copy to edit.
Result<std::vector<Entity>> spawn_instances(Scene& scene, std::string_view prefab, std::size_t count, bool keeps_guids);

} // namespace keepsake::detail
