#include "scene/capture/baseline.hpp"

#include "base/text.hpp"
#include "scene/capture/capture.hpp"

namespace keepsake::detail {

Result<void> Baseline::look() {
    for (const std::string& name : options_.components) {
        // A misspelt name would leave its data out without a word.
        if (state_.schema.find(Role::component, name) == nullptr && !state_.unknown.has_type(name) &&
            std::ranges::none_of(base_.tables, [&](const Table& table) { return table.type->name == name; })) {
            return Error{ErrorCode::invalid_argument, concat("there is no component type ", quote(name), " to track",
                                                             state_.schema.suggest(Role::component, name))};
        }
    }
    left_out_ = state_.transients();
    for (const entt::entity entity : options_.entities ? state_.alive() : std::span<const entt::entity>{}) {
        if (!left_out_.contains(entity) && !options_.entities(state_.scene.entity(entity))) {
            left_out_.push(entity);
        }
    }
    Problems problems{{.limits = options_.limits}};
    capture_world(state_, {left_out_, options_.components, options_.scene_data, exact_, true, true}, live_, problems);
    if (problems.failed()) {
        return word_problems(problems, live_).errors.front();
    }
    if (!options_.scene_data) {
        live_.name.clear();
        live_.metadata = live_.unknown_keys = {};
    }
    comparison_ =
        compare_snapshots(base_, live_, !options_.structure_only || options_.keep_old_values, state_.executor);
    return {};
}

bool Baseline::is_tracked(Id id) const {
    const entt::entity handle = state_.ids.handle_of(id);
    return state_.registry.valid(handle) && !left_out_.contains(handle);
}

} // namespace keepsake::detail
