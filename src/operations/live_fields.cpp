#include "operations/live_fields.hpp"

#include "schema/object_row.hpp"

namespace keepsake::detail {

std::optional<HeldField> find_live_field(const SceneState& state, const Splice& splice, const Limits& limits) {
    const FieldKey& field = splice.field;
    const entt::entity owner = field.id != no_id ? state.scene.find(field.id).handle() : entt::null;
    const StoredType* type = field.role ? state.schema.find(*field.role, field.name) : nullptr;
    if (field.role == Role::component && owner == entt::null) {
        return std::nullopt;
    }
    if (type == nullptr && field.role == Role::component) {
        LooseRow row = state.unknown.component(owner, field.name);
        return row.type ? std::optional{HeldField{std::move(row)}} : std::nullopt;
    }
    if (type == nullptr) {
        return held_in_data(state.values.data, splice);
    }
    const entt::sparse_set* pool = state.pool_of(*type);
    const void* object = owner == entt::null                        ? state.resource_of(*type)
                         : pool != nullptr && pool->contains(owner) ? pool->value(owner)
                                                                    : nullptr;
    TableBuilder row{type->table};
    if (object == nullptr || write_object_row(
                                 *type, object, [&](entt::entity handle) { return state.ids.id_of(handle); },
                                 state.shared, limits, row.out())) {
        return std::nullopt;
    }
    row.add_unknown_fields(splice.type->is_dynamic() ? state.unknown.fields(*type, owner) : ByteView{});
    row.end_row(field.id);
    return HeldField{loose_row(row.finish(), 0)};
}

} // namespace keepsake::detail
