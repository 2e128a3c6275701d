#pragma once

#include "scene/capture/selection.hpp"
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
    /// With `may_borrow`: rows will be looked up by their number all the same.
    bool needs_row_ends = false;
};

/// Overwrites the snapshot with the world, reusing its memory. References stay as they are, dead or not.
void capture_world(const SceneState& state, const CaptureRequest& request, SnapshotData& world, Problems& problems);

/// Only the tables of these types, to compare.
void capture_pools(const SceneState& state, std::span<const StoredType* const> types, const entt::sparse_set& left_out,
                   SnapshotData& world, Problems& problems);

} // namespace keepsake::detail
