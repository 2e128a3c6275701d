#pragma once

#include "scene/scene_state.hpp"

#include <span>

namespace keepsake::detail {

struct CaptureRequest {
    /// Transient entities, and any that a filter refused.
    const entt::sparse_set& left_out;
    /// Component types by name; empty for all.
    std::span<const std::string> components = {};
    bool scene_data = true;
    /// Whether to record what an exact restore needs.
    bool exact = true;
    /// Whether only the packed writer will read the rows of components, so that tables may point into the pools.
    bool may_borrow = false;
    /// With `may_borrow`: the rows are for comparing, before the game runs on, and nothing will edit them.
    bool to_compare = false;
};

/// Overwrites the snapshot with the world, reusing its memory. References stay as they are, dead or not.
void capture_world(const SceneState& state, const CaptureRequest& request, SnapshotData& world, Problems& problems);

/// Only the tables of these types, to compare.
void capture_pools(const SceneState& state, std::span<const StoredType* const> types, const entt::sparse_set& left_out,
                   SnapshotData& world, Problems& problems);

/// The `parent` table: parents by id, and the children of each in order.
[[nodiscard]] Table capture_parents(const SceneState& state, const entt::sparse_set& left_out);

[[nodiscard]] inline bool is_listed(std::span<const std::string> names, std::string_view name) {
    return names.empty() || std::ranges::find(names, name) != names.end();
}

} // namespace keepsake::detail
