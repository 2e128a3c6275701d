#pragma once

#include "delta/delta_data.hpp"
#include "scene/scene_state.hpp"

#include <keepsake/apply.hpp>

namespace keepsake::detail {

/// How far a delta is known to fit.
enum class Base : std::uint8_t {
    /// It is checked change by change.
    unknown,
    /// Its stream says that it follows. The receiver may have made edits of its own.
    in_step,
    /// The scene itself made it. It is not held to ranges or validators, and its references stay as they are.
    own,
    /// An edit by name, or of instances by their prefabs. It is checked as outside data is, but it reaches Transient
    /// entities too.
    edit,
};

/// Changes the scene only if there is no problem. With Base::unknown, it asks the delta's stream.
Result<ApplyReport> apply_delta(SceneState& state, const DeltaData& given, Base base, Problems& problems,
                                Locator* locator = nullptr);

} // namespace keepsake::detail
