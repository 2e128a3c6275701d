#include "level/level_record.hpp"

#include "base/value_tools.hpp"
#include "level/placed_keys.hpp"

namespace keepsake::detail {

LevelRecord LevelRecord::take(SnapshotData& world, const Catalog& catalog, Problems& problems) {
    const Value record = take_record(world, level_record_type);
    LevelRecord level;
    if (!record.is_null() && record.kind() != Value::Kind::object) {
        problems.fail(mismatch("an object", record),
                      {world.data_origin, no_id, "sceneData", {std::string{level_record_type}}});
        return level;
    }
    const auto each_text = [&](std::string_view key, auto take) {
        const Value& list = record[key];
        for (std::size_t i = 0;
             i < std::max<std::size_t>(list.size(), list.is_null() || list.kind() == Value::Kind::array ? 0 : 1); ++i) {
            Result<std::string> text = list[i].as<std::string>();
            text ? take(std::move(*text))
                 : problems.fail(
                       mismatch("an array of text", list),
                       {world.data_origin, no_id, "sceneData", {std::string{level_record_type}, std::string{key}}});
        }
    };
    each_text("destroyed", [&](std::string key) { level.destroyed.insert(std::move(key)); });
    if (record.contains("types")) {
        level.types.emplace();
    }
    each_text("types", [&](const std::string& name) {
        const TableTypePtr current = Catalog::find(catalog.components, name);
        level.types->insert(current ? current->name : name);
    });
    return level;
}

void LevelSave::begin(SceneState& state, const SaveOptions& options, const entt::sparse_set& left_out) {
    const auto& placed = state.registry().storage<Placed>();
    const LevelKeys& lost = state.feature<LevelLosses>().keys();
    record_.reset();
    // A save of some entities says nothing of the others.
    if ((placed.empty() && lost.empty()) || options.entities || !options.components.empty()) {
        return;
    }
    record_ = {lost, LevelKeys{}};
    const entt::sparse_set transients = state.transients();
    for (const entt::entity entity : left_out) {
        if (placed.contains(entity) && !transients.contains(entity)) {
            record_->destroyed.insert(placed.get(entity).key);
        }
    }
    for (const auto& [name, type] : state.schema.catalog().components) {
        if (name == type->name && !is_built_in(name)) {
            record_->types->insert(name);
        }
    }
}

void LevelSave::finish(SnapshotData& world) {
    if (!record_) {
        return;
    }
    auto [destroyed, types] = *std::exchange(record_, std::nullopt);
    if (!destroyed.empty()) {
        KeyFilter filter;
        std::ranges::for_each(destroyed, [&](const std::string& key) { filter.add(key); });
        const PlacedKeys alive{world};
        for (const auto& [id, key] : alive.entries()) {
            if (const auto found = filter.may_have(key) ? destroyed.find(key) : destroyed.end();
                found != destroyed.end()) {
                destroyed.erase(found);
            }
        }
    }
    add_record(world, level_record_type,
               Value::Object{{"destroyed", Value::Array{destroyed.begin(), destroyed.end()}},
                             {"types", Value::Array{types->begin(), types->end()}}});
}

} // namespace keepsake::detail
