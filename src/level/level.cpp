#include "level/level.hpp"

#include "base/value_tools.hpp"
#include "delta/loose_rows.hpp"
#include "migrate/open_components.hpp"
#include "scene/hierarchy.hpp"
#include "scene/scene_state.hpp"
#include "schema/built_in.hpp"
#include "schema/object_writer.hpp"
#include "snapshot/references.hpp"
#include "snapshot/renumber.hpp"
#include "snapshot/row_value.hpp"

namespace keepsake::detail {
namespace {

/// The save knows no more of an instance's parts than of its root. Those that are Placed answer for themselves.
void keep_parts_of_placed(const SceneState& state, entt::sparse_set& kept_entities) {
    const entt::registry& registry = state.registry;
    const entt::sparse_set transients = state.transients();
    for (const auto [entity, link] : registry.view<PrefabLink>().each()) {
        if (kept_entities.contains(link.root) && registry.all_of<Placed>(link.root) &&
            !kept_entities.contains(entity) && !registry.all_of<Placed>(entity) && !transients.contains(link.root)) {
            kept_entities.push(entity);
        }
    }
}

} // namespace

std::map<Id, std::string> placed_in(const SnapshotData& world) {
    std::map<Id, std::string> keys;
    for (const Table& table : world.tables) {
        if (table.type->role == Role::component && table.type->name == placed_type) {
            table.ids.for_each([&](std::size_t row, Id id) {
                keys.emplace(id, row_value(table, row).take("key").as<std::string>().value_or(""));
            });
        }
    }
    return keys;
}

LevelLosses::LevelLosses(entt::registry& registry) : registry_{registry} {
    registry.on_destroy<Placed>().connect<&LevelLosses::note>(*this);
}

LevelLosses::~LevelLosses() {
    registry_.on_destroy<Placed>().disconnect(this);
}

void LevelLosses::note(entt::registry& registry, entt::entity entity) {
    keys.insert(registry.get<Placed>(entity).key);
}

void write_level_record(const SceneState& state, const SaveOptions& options, SnapshotData& world) {
    const auto& placed = state.registry.storage<Placed>();
    // A save of some entities says nothing of the others.
    if ((placed.empty() && state.losses.keys.empty()) || options.entities || !options.components.empty()) {
        return;
    }
    std::set<std::string> destroyed = state.losses.keys;
    const entt::sparse_set transients = state.transients();
    for (const auto [entity, place] : placed.each()) {
        if (!transients.contains(entity)) {
            destroyed.insert(place.key);
        }
    }
    for (const auto& [id, key] : placed_in(world)) {
        destroyed.erase(key);
    }
    Value record =
        Value::Object{{"destroyed", Value::Array{destroyed.begin(), destroyed.end()}}, {"types", Value::Array{}}};
    for (const auto& [name, type] : state.schema.catalog().components) {
        if (name == type->name && !is_built_in(name)) {
            record["types"].push_back(name);
        }
    }
    world.tables.push_back(table_of(dynamic_row(Role::resource, level_record_type, record), no_id));
}

void LevelOverlay::take_record(SnapshotData& world, const Catalog& catalog, Problems& problems) {
    Value record = world.data.take(level_record_type);
    std::erase_if(world.tables, [&](const Table& table) {
        const bool is_record = table.type->role == Role::resource && table.type->name == level_record_type;
        if (is_record) {
            record = row_value(table, 0);
        }
        return is_record;
    });
    if (!record.is_null() && record.kind() != Value::Kind::object) {
        problems.fail(mismatch("an object", record),
                      {world.data_origin, no_id, "sceneData", {std::string{level_record_type}}});
        return;
    }
    const auto each_text = [&](std::string_view key, auto take) {
        const Value& list = std::as_const(record)[key];
        for (std::size_t i = 0;
             i < std::max<std::size_t>(list.size(), list.is_null() || list.kind() == Value::Kind::array ? 0 : 1); ++i) {
            Result<std::string> text = list[i].as<std::string>();
            text ? take(std::move(*text))
                 : problems.fail(
                       mismatch("an array of text", list),
                       {world.data_origin, no_id, "sceneData", {std::string{level_record_type}, std::string{key}}});
        }
    };
    each_text("destroyed", [&](std::string key) { destroyed_.insert(std::move(key)); });
    if (record.contains("types")) {
        known_types_.emplace();
    }
    each_text("types", [&](const std::string& name) {
        const TableTypePtr current = Catalog::find(catalog.components, name);
        known_types_->insert(current ? current->name : name);
    });
}

void LevelOverlay::match(const SceneState& state, SnapshotData& world, entt::sparse_set& kept_entities,
                         MigrationLog& log, Problems& problems) {
    std::map<std::string_view, std::map<Id, entt::entity>> live;
    for (const auto [entity, place] : state.registry.storage<Placed>().each()) {
        if (!kept_entities.contains(entity)) {
            live[place.key].emplace(state.ids.id_of(entity), entity);
        }
    }
    if (live.empty()) {
        return;
    }
    std::map<std::string, std::vector<Id>, std::less<>> saved;
    for (const auto& [id, key] : placed_in(world)) {
        saved[key].push_back(id);
    }
    for (auto& [key, entities] : live) {
        const auto found = saved.find(key);
        if (found != saved.end()) {
            pair_up(found->second, entities);
        }
        const bool is_known = found != saved.end() || destroyed_.contains(std::string{key});
        for (const auto& [id, entity] : entities) {
            is_known ? void(doomed_.insert(id)) : void(kept_entities.push(entity));
        }
    }
    keep_parts_of_placed(state, kept_entities);
    complete(state, world, kept_entities, log, problems);
}

void LevelOverlay::pair_up(const std::vector<Id>& saved, std::map<Id, entt::entity>& live) {
    // Where the ids still agree, they tell which of several with one key were destroyed.
    const bool by_id = std::ranges::all_of(saved, [&](Id id) { return live.contains(id); });
    for (const Id id : saved) {
        if (!live.empty()) {
            matched_.push(matches_[id] = live.extract(by_id ? live.find(id) : live.begin()).mapped());
        }
    }
}

std::optional<IdColumn> LevelOverlay::ids_in_common(const SnapshotData& world) const {
    if (matches_.empty() && doomed_.empty()) {
        return std::nullopt;
    }
    IdColumn ids;
    world.entities.for_each([&](std::size_t, Id id) {
        if (!matches_.contains(id) && !doomed_.contains(id)) {
            ids.push_back(id);
        }
    });
    return ids;
}

void LevelOverlay::complete(const SceneState& state, SnapshotData& world, const entt::sparse_set& kept_entities,
                            MigrationLog& log, Problems& problems) {
    FreshIds fresh;
    if (!kept_entities.empty() && !matches_.empty()) {
        // A stand-in must not take an id that something still refers to.
        drop_dangling(world, IdIndex{world.entities}, problems);
        fresh.avoid(world);
    }
    // Rows of today's layout lack nothing.
    const auto may_lack = [&](const Table& table, const TableType& current, Id id) {
        return !table.type->same_rows(current) && matches_.contains(id);
    };
    OpenComponents open{world, state.schema.catalog(), may_lack, log, problems};
    // Of the live entities, the save has ids only for those that are matched.
    std::map<entt::entity, Id> ids;
    for (const auto& [id, entity] : matches_) {
        ids.emplace(entity, id);
    }
    const auto id_of = [&](entt::entity handle) {
        if (kept_entities.contains(handle) && !ids.contains(handle)) {
            stand_ins_.emplace(ids[handle] = fresh.next(), handle);
        }
        return ids.contains(handle) ? ids.at(handle) : no_id;
    };
    for (auto& [id, components] : open.entities) {
        for (auto& [name, component] : components) {
            const StoredType& type = *state.schema.find(Role::component, name);
            const entt::sparse_set* pool = state.pool_of(type);
            const void* live =
                pool != nullptr && pool->contains(matches_.at(id)) ? pool->value(matches_.at(id)) : nullptr;
            Bytes bytes;
            if (ByteWriter out{bytes};
                live != nullptr && ObjectWriter{out, id_of, problems.limits()}.write(*type.codec, live)) {
                ByteReader in{out.since(0)};
                lay_under(*type.table->layout, component.fields, read_as_value(*type.table->layout, in));
            }
        }
    }
    open.close();
}

void LevelOverlay::drop_dangling_references(SnapshotData& world, const IdIndex& index, Problems& problems) const {
    if (stand_ins_.empty()) {
        return drop_dangling(world, index, problems);
    }
    IdColumn ids;
    world.entities.for_each([&](std::size_t, Id id) { ids.push_back(id); });
    for (const auto& [id, entity] : stand_ins_) {
        ids.push_back(id);
    }
    drop_dangling(world, IdIndex{ids}, problems);
}

void LevelOverlay::replace_stand_ins(SnapshotData& world, const IdTable& new_ids, Problems& problems) const {
    if (!stand_ins_.empty()) {
        const auto map = [&](Id id) { return stand_ins_.contains(id) ? new_ids.id_of(stand_ins_.at(id)) : id; };
        ReferenceMapper{map, problems}.edit_all(world);
    }
}

bool LevelOverlay::decides(const StoredType& type, FunctionRef<bool(std::string_view)> wants) const {
    const TableType& table = *type.table;
    // What the saving program did not know of is the level's, and so is a guid where the save has none.
    return table.role == Role::property
               ? type.table != property_type(Property::guid) && type.table != property_type(Property::guid_text)
               : wants(table.name) && (!known_types_ || is_built_in(table.name) || known_types_->contains(table.name));
}

void LevelOverlay::strip(SceneState& state, const SnapshotData& world,
                         FunctionRef<bool(std::string_view)> wants) const {
    if (matches_.empty()) {
        return;
    }
    for (const StoredType& type : state.schema.types()) {
        const TableType& table = *type.table;
        entt::sparse_set* pool = state.pool_of(type);
        if (pool == nullptr || !decides(type, wants)) {
            continue;
        }
        std::map<Id, entt::entity> without = matches_;
        for (const Table& saved : world.tables) {
            if (saved.type->role == table.role && saved.type->name == table.name) {
                saved.ids.for_each([&](std::size_t, Id id) { without.erase(id); });
            }
        }
        for (const auto& [id, entity] : without) {
            pool->remove(entity);
        }
    }
    Hierarchy hierarchy{state.registry};
    for (const auto& [id, entity] : matches_) {
        hierarchy.detach(entity);
    }
}

void LevelOverlay::remember_losses(SceneState& state) const {
    state.losses.keys = destroyed_;
}

} // namespace keepsake::detail
