#include "net/predictions.hpp"

#include "net/mail.hpp"
#include "schema/same_type.hpp"

namespace keepsake::detail {

const StoredType& Predictions::type_of(const Binding* binding) const {
    const std::span<const StoredType> types = state_.schema.types();
    const auto found = std::ranges::find_if(types, [&](const StoredType& type) {
        return type.table->role == Role::component && !type.description->is_named() &&
               is_same_type(type.description->binding, binding);
    });
    require(found != types.end(), "only a described component can be predicted", binding->cpp_name());
    return *found;
}

void Predictions::add(entt::entity entity, const StoredType& type, Handler handler) {
    all_[{entity, &type}] = {std::move(handler)};
}

bool Predictions::is_named(const StoredType& type, std::string_view name) const {
    return Catalog::find(state_.schema.catalog().components, name) == type.table;
}

void Predictions::drop_rows(Table& table) const {
    std::set<Id> ids;
    for (const auto& [key, prediction] : all_) {
        if (table.type->role == Role::component && is_named(*key.second, table.type->name) &&
            state_.registry().valid(key.first)) {
            ids.insert(state_.ids.id_of(key.first));
        }
    }
    if (!ids.empty()) {
        keep_rows(table, [&](std::size_t row) { return !ids.contains(table.ids[row]); });
    }
}

void Predictions::spare(DeltaData& delta) const {
    for (RowChanges& changes : delta.rows) {
        changes.operation == RowOperation::updated ? drop_rows(changes.after) : void();
    }
    std::erase_if(delta.rows, [](const RowChanges& changes) { return changes.after.size() == 0; });
}

void Predictions::leave_out(SnapshotData& world) const {
    std::ranges::for_each(world.tables, [this](Table& table) { drop_rows(table); });
}

std::optional<Table> Predictions::row_in(const Mirror& mirror, entt::entity entity, const StoredType& type) const {
    return mirror.component(state_.ids.id_of(entity), [&](std::string_view name) { return is_named(type, name); });
}

Result<void> Predictions::tell(const Mirror& mirror, std::uint64_t last_taken, const Limits& limits) {
    const auto is_replicated = [&](entt::entity entity) {
        return state_.registry().valid(entity) && state_.registry().all_of<Replicated>(entity);
    };
    std::erase_if(all_, [&](const auto& entry) { return !is_replicated(entry.first.first); });
    for (auto& [key, prediction] : all_) {
        const auto& [entity, type] = key;
        std::optional<Table> row = is_replicated(entity) ? row_in(mirror, entity, *type) : std::nullopt;
        if (!row) {
            continue;
        }
        if (std::pair now{to_bytes(row->row(0)), last_taken}; std::exchange(prediction.told, now) == now) {
            continue;
        }
        const auto sees = [&](Id id) { return is_replicated(state_.ids.handle_of(id)); };
        const Result<Objects> value = build_object(state_, std::move(*row), type->table, *type->codec, sees, limits);
        if (!value) {
            return value.error();
        }
        prediction.handler(state_.scene.entity(entity), value->get(), last_taken);
    }
    return {};
}

} // namespace keepsake::detail
