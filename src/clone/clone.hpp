#pragma once

#include "scene/entt_adapter.hpp"

#include <keepsake/entity.hpp>

#include <functional>

// Copies of entities, made from object to object. ComponentCloner builds the copies' components while the clone can
// still fail, and CloneMap points their references and guids at the other copies.

namespace keepsake::detail {

/// What prefabs ask of a clone beyond its options.
struct CloneExtras {
    /// The copies have the guids of their sources, which suits only another scene.
    bool keeps_guids = false;
    /// Pools that are not copied.
    std::span<const entt::id_type> left_out = {};
    /// Gets the copies before they have any component: for each round, in the order of Hierarchy::subtree.
    std::function<void(Handles copies)> on_created = {};
};

/// Entity::clone_many.
Result<std::vector<Entity>> clone_tree(Entity top, std::size_t count, const CloneOptions& options,
                                       const CloneExtras& extras);

} // namespace keepsake::detail
