#include "scene/capture/selection.hpp"

#include "base/text.hpp"

namespace keepsake::detail {

entt::sparse_set entities_left_out(const SceneState& state, const std::function<bool(Entity)>& keeps) {
    entt::sparse_set left_out = state.transients();
    for (const entt::entity entity : keeps ? state.alive() : Handles{}) {
        if (!left_out.contains(entity) && !keeps(state.scene.entity(entity))) {
            left_out.push(entity);
        }
    }
    return left_out;
}

Result<void> check_component_names(const SceneState& state, std::span<const std::string> names, std::string_view verb,
                                   std::span<const Table> earlier) {
    for (const std::string& name : names) {
        if (state.schema.find(Role::component, name) == nullptr && !state.unknown.has_type(name) &&
            std::ranges::none_of(earlier, [&](const Table& table) { return table.type->name == name; })) {
            return Error{ErrorCode::invalid_argument, concat("there is no component type ", quote(name), " to ", verb,
                                                             state.schema.suggest(Role::component, name))};
        }
    }
    return {};
}

} // namespace keepsake::detail
