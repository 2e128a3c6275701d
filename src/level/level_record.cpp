#include "level/level_record.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "level/placed_keys.hpp"
#include "snapshot/row_value.hpp"

#include <algorithm>

namespace keepsake::detail {

namespace {

bool is_level_record(const TableType& type) {
    return type.role == Role::resource && type.name == level_record_type;
}

Value find_level_record(const SnapshotData& world) {
    const auto table = std::ranges::find_if(world.tables, [](const Table& any) { return is_level_record(*any.type); });
    return table != world.tables.end() ? row_value(*table, 0) : world.data[level_record_type];
}

void drop_living(LevelKeys& destroyed, const SnapshotData& world) {
    if (destroyed.empty()) {
        return;
    }
    KeyFilter filter;
    std::ranges::for_each(destroyed, [&](const std::string& key) { filter.add(key); });
    const PlacedKeys alive{world};
    for (const auto& [id, key] : alive.entries()) {
        if (const auto found = filter.may_have(key) ? destroyed.find(key) : destroyed.end(); found != destroyed.end()) {
            destroyed.erase(found);
        }
    }
}

} // namespace

LevelRecord LevelRecord::take(SnapshotData& world, const Catalog& catalog, Problems& problems) {
    const Value record = take_record(world, level_record_type);
    LevelRecord level;
    level.destroyed = LostKeys::from(std::exchange(world.record, nullptr));
    if (!record.is_null() && record.kind() != Value::Kind::object) {
        problems.fail(mismatch("an object", record),
                      {world.data_origin, no_id, "sceneData", {std::string{level_record_type}}});
        return level;
    }
    const auto each = [&]<class T>(std::type_identity<T>, std::string_view key, auto take) {
        const Value& list = record[key];
        for (std::size_t i = 0;
             i < std::max<std::size_t>(list.size(), list.is_null() || list.kind() == Value::Kind::array ? 0 : 1); ++i) {
            Result<T> element = list[i].as<T>();
            element ? take(std::move(*element))
                    : problems.fail(
                          mismatch(std::is_same_v<T, Bytes> ? "an array of bytes" : "an array of text", list),
                          {world.data_origin, no_id, "sceneData", {std::string{level_record_type}, std::string{key}}});
        }
    };
    constexpr std::type_identity<std::string> text;
    LevelKeys destroyed;
    each(text, "destroyed", [&](std::string key) { destroyed.insert(destroyed.end(), std::move(key)); });
    if (level.destroyed->is_blank()) {
        level.destroyed = LostKeys::make(destroyed);
    } else {
        LostKeys::add_missing(level.destroyed, destroyed);
    }
    if (record.contains("types")) {
        level.types.emplace();
    }
    each(text, "types", [&](const std::string& name) {
        const TableTypePtr current = Catalog::find(catalog.components, name);
        level.types->insert(current ? current->name : name);
    });
    level.copies_have_keys = record["copyKeys"] == true || record["captured"] == true;
    each(std::type_identity<Bytes>{}, "instances", [&](Bytes stage) { level.instances.push_back(std::move(stage)); });
    return level;
}

void leave_to_level(SnapshotData& world, std::span<const std::string> types) {
    Value record = find_level_record(world);
    Value* listed = record.find("types");
    if (auto* known = listed != nullptr ? listed->get_if<Value::Array>() : nullptr;
        known != nullptr && std::erase_if(*known, [&](const Value& name) {
                                return contains(types, name.as<std::string>().value_or(""));
                            }) != 0) {
        static_cast<void>(take_record(world, level_record_type));
        add_record(world, level_record_type, record);
    }
}

void LevelSave::begin(SceneState& state, const SaveOptions& options, const entt::sparse_set& left_out,
                      Problems& problems) {
    auto& losses = state.feature<LevelLosses>();
    // A save of some entities says nothing of the others.
    if (!losses.record() || options.entities || !options.components.empty()) {
        return;
    }
    if (const std::size_t unheard = losses.unheard(); unheard != 0) {
        problems.warn({ErrorCode::not_saved,
                       concat(unheard, " of the Placed entities went with a registry or pool that was replaced, so the "
                                       "save cannot say which are destroyed; clear() the registry first")});
    }
    losses.play().has_begun = true;
    instances_ = losses.play().instances;
    destroyed_ = losses.lost();
    const auto& placed = state.registry().storage<Placed>();
    const entt::sparse_set transients = state.transients();
    for (const entt::entity entity : left_out) {
        if (placed.contains(entity) && !transients.contains(entity)) {
            LostKeys::add(destroyed_, placed.get(entity).key);
        }
    }
    types_ = types_for_record(state.schema.catalog());
}

void LevelSave::finish(SnapshotData& world) {
    if (destroyed_) {
        write_level_record(world, std::exchange(destroyed_, nullptr)->keys(), types_,
                           instances_ ? instances_->stages : std::span<const Bytes>{});
    }
}

LevelKeys types_for_record(const Catalog& catalog) {
    LevelKeys types;
    for (const auto& [name, type] : catalog.components) {
        if (name == type->name && !is_built_in(name)) {
            types.insert(name);
        }
    }
    return types;
}

void write_level_record(SnapshotData& world, LevelKeys destroyed, const LevelKeys& types,
                        std::span<const Bytes> instances) {
    drop_living(destroyed, world);
    Value record = Value::Object{{"destroyed", Value::Array{destroyed.begin(), destroyed.end()}},
                                 {"types", Value::Array{types.begin(), types.end()}},
                                 {"copyKeys", true}};
    if (!instances.empty()) {
        record["instances"] = Value::Array{instances.begin(), instances.end()};
    }
    add_record(world, level_record_type, record);
}

LevelKeys destroyed_in(const Value& record) {
    LevelKeys keys;
    if (const auto* list = record["destroyed"].get_if<Value::Array>()) {
        for (const Value& entry : *list) {
            if (Result<std::string> key = entry.as<std::string>()) {
                keys.insert(std::move(*key));
            }
        }
    }
    return keys;
}

void write_captured_record(SnapshotData& world, LevelKeys destroyed) {
    drop_living(destroyed, world);
    Value record = find_level_record(world);
    if (record.is_null()) {
        record = Value::Object{{"captured", true}};
    } else if (destroyed.empty() || record.kind() != Value::Kind::object) {
        return;
    }
    destroyed.merge(destroyed_in(take_record(world, level_record_type)));
    record["destroyed"] = Value::Array{destroyed.begin(), destroyed.end()};
    add_record(world, level_record_type, record);
}

Value find_captured_record(const SnapshotData& world) {
    Value record = find_level_record(world);
    return std::as_const(record)["captured"] == true ? std::move(record) : Value{};
}

void read_captured_record(SnapshotData& world) {
    if (const Value record = world.is_plain_data ? Value{} : find_level_record(world); record["captured"] == true) {
        world.record = LostKeys::make(destroyed_in(take_record(world, level_record_type)));
    } else if (!record.is_null()) {
        world.record = LostKeys::make();
    }
}

std::optional<DeltaData> without_level_record(const DeltaData& delta, LevelKeys& destroyed) {
    const auto is_row = [](const RowChanges& changes) { return is_level_record(changes.type()); };
    const auto is_value = [](const ValueChange& change) {
        return change.section == Section::data && change.key == level_record_type;
    };
    const auto row = std::ranges::find_if(delta.rows, is_row);
    const auto value = std::ranges::find_if(delta.values, is_value);
    if (row == delta.rows.end() && value == delta.values.end()) {
        return std::nullopt;
    }
    if (row != delta.rows.end() && row->operation != RowOperation::removed && row->type().is_dynamic()) {
        destroyed = destroyed_in(row_value(row->after, 0));
    } else if (value != delta.values.end() && value->after) {
        destroyed = destroyed_in(*value->after);
    }
    DeltaData rest = delta;
    std::erase_if(rest.rows, is_row);
    std::erase_if(rest.values, is_value);
    return rest;
}

} // namespace keepsake::detail
