#pragma once

#include "map.hpp"

#include <span>

namespace editor {

/// So that a value has no more digits than it needs: 0.3, not 0.30000000000000004.
double round_to(double value, double step);

/// For each marker, whether it is one of the entities or below one.
std::vector<bool> carried_markers(const Map& map, std::span<const ks::Entity> entities);

/// The middle of the box around those markers; nothing if there are none.
std::optional<Point> middle_of(const Map& map, std::span<const ks::Entity> entities);

/// Moves the entities, and all below them. The map must be up to date. On failure some may have moved.
ks::Result<void> move_by(const Map& map, ks::detail::InspectorHost& host, std::span<const ks::Entity> entities,
                         Point by);

} // namespace editor
