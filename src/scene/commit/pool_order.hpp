#pragma once

#include "scene/scene_state.hpp"

#include <map>
#include <vector>

namespace keepsake::detail {

struct PoolOrder {
    const StoredType* type = nullptr;
    /// Tombstones included.
    std::vector<entt::entity> entities;
};

/// By type, the entities whose component had to be removed and added again.
using Reseated = std::map<const StoredType*, std::vector<entt::entity>>;

/// Moves components into the order that their pools had. False if a pool has other entities than its order names, or a
/// group wants another order.
bool arrange_pools(SceneState& state, std::span<const PoolOrder> orders, Reseated& reseated);

} // namespace keepsake::detail
