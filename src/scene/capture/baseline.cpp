#include "scene/capture/baseline.hpp"

#include "scene/capture/capture.hpp"

namespace keepsake::detail {

Baseline::Baseline(SceneState& state, Options options) : state_{state}, options_{std::move(options)} {
    if (options_.is_for_peers) {
        watcher_ = state.feature<IdWatchers>().add([this](const IdChange& change) {
            for (const auto& [from, to] : change.new_ids) {
                passed_on_.insert(from);
            }
        });
    }
}

Result<void> Baseline::look(const std::function<bool(Entity)>& keeps) {
    const TrackerOptions& tracking = options_.tracking;
    if (Result<void> named = check_component_names(state_, tracking.components, "track", base_.tables); !named) {
        return named;
    }
    left_out_ = entities_left_out(state_, keeps);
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

std::set<Id> Baseline::replaced() const {
    std::set<Id> replaced;
    if (!passed_on_.empty()) {
        const IdIndex before{base_.entities};
        const IdIndex after{live_.entities};
        std::ranges::copy_if(passed_on_, std::inserter(replaced, replaced.end()),
                             [&](Id id) { return before.contains(id) && after.contains(id); });
    }
    return replaced;
}

DeltaData Baseline::changes(const DiffRequest& request) const {
    const std::set<Id> replaced = this->replaced();
    if (replaced.empty()) {
        return make_delta(base_, live_, comparison_, request);
    }
    SnapshotData without = base_;
    keep_entities(without, [&](Id id) { return !replaced.contains(id); });
    return compose(make_delta(base_, without, compare_snapshots(base_, without), request),
                   make_delta(without, live_, compare_snapshots(without, live_), request))
        .value();
}

void Baseline::null_untracked(DeltaData& delta) const {
    const EntityPool entities{state_.registry()};
    null_dangling(delta, [&](Id id) {
        const entt::entity handle = state_.ids.handle_of(id);
        return entities.is_alive(handle) && !left_out_.contains(handle);
    });
}

} // namespace keepsake::detail
