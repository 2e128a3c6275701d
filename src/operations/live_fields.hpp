#pragma once

#include "delta/held_fields.hpp"
#include "scene/scene_state.hpp"

namespace keepsake::detail {

/// The row of a scene that has a splice's field. Nothing if there is none, or it cannot be written.
[[nodiscard]] std::optional<HeldField> find_live_field(const SceneState& state, const Splice& splice,
                                                       const Limits& limits);

} // namespace keepsake::detail
