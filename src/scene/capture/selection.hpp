#pragma once

#include "scene/scene_state.hpp"

#include <functional>

// The filters of saves, trackers and replication.

namespace keepsake::detail {

/// The Transient entities, and the others for which `keeps` is false, unless that is empty.
[[nodiscard]] entt::sparse_set entities_left_out(const SceneState& state, const std::function<bool(Entity)>& keeps);

/// A misspelt name would leave its data out without a word. `verb` is what the types were asked for, such as "save".
/// `earlier` may have types that the scene has lost since.
Result<void> check_component_names(const SceneState& state, std::span<const std::string> names, std::string_view verb,
                                   std::span<const Table> earlier = {});

/// No names mean all.
[[nodiscard]] inline bool is_listed(std::span<const std::string> names, std::string_view name) {
    return names.empty() || std::ranges::find(names, name) != names.end();
}

} // namespace keepsake::detail
