#include "scene/capture/baseline.hpp"

#include "scene/capture/capture.hpp"

namespace keepsake::detail {

Result<void> Baseline::look() {
    const TrackerOptions& tracking = options_.tracking;
    if (Result<void> named = check_component_names(state_, tracking.components, "track", base_.tables); !named) {
        return named;
    }
    left_out_ = entities_left_out(state_, tracking.entities);
    Problems problems{{.limits = tracking.limits}};
    capture_world(state_, {left_out_, tracking.components, tracking.scene_data, options_.exact, true, true}, live_,
                  problems);
    if (problems.failed()) {
        return word_problems(problems, live_).errors.front();
    }
    if (!tracking.scene_data) {
        live_.name.clear();
        live_.metadata = live_.unknown_keys = {};
    }
    if (options_.conceal) {
        options_.conceal(live_);
    }
    comparison_ =
        compare_snapshots(base_, live_, !tracking.structure_only || tracking.keep_old_values, state_.executor);
    return {};
}

void Baseline::null_untracked(DeltaData& delta) const {
    const EntityPool entities{state_.registry()};
    null_dangling(delta, [&](Id id) {
        const entt::entity handle = state_.ids.handle_of(id);
        return entities.is_alive(handle) && !left_out_.contains(handle);
    });
}

} // namespace keepsake::detail
