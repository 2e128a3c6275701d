#include "level/overlay.hpp"

#include "level/placed_keys.hpp"
#include "migrate/fit.hpp"
#include "migrate/rows_as_values.hpp"
#include "scene/engine_sync.hpp"
#include "scene/hierarchy.hpp"
#include "schema/object_row.hpp"
#include "snapshot/references.hpp"
#include "snapshot/row_value.hpp"

namespace keepsake::detail {

namespace {

/// The save knows no more of an instance's parts than of its root. Those that are Placed answer for themselves.
void keep_with_their_parts(const SceneState& state, Handles placed, LevelOverlay::OwnerOf owner_of,
                           entt::sparse_set& kept_entities) {
    HandleSet owners;
    for (const entt::entity entity : placed) {
        owners.add(entity);
        kept_entities.push(entity);
    }
    const entt::registry& registry = state.registry();
    for (const entt::entity entity : placed.empty() ? Handles{} : state.alive()) {
        if (owners.contains(owner_of(registry, entity)) && !kept_entities.contains(entity) &&
            !registry.all_of<Placed>(entity)) {
            kept_entities.push(entity);
        }
    }
}

} // namespace

void LevelOverlay::match(SceneState& state, SnapshotData& world, const IdIndex& index, OwnerOf owner_of,
                         MatchParts match_parts, entt::sparse_set& kept_entities, MigrationLog& log,
                         Problems& problems) {
    is_same_level_ = true;
    match_ = match_placed(state, world, index, record, kept_entities);
    if (match_.by_original_keys) {
        keep_own_keys(state, world, index);
    }
    const LevelKeys& made_in_play = state.feature<LevelLosses>().play().copies;
    std::erase_if(match_.unknown, [&](entt::entity entity) {
        const bool goes = made_in_play.contains(state.registry().get<Placed>(entity).key);
        if (goes) {
            match_.destroyed.push_back(entity);
        }
        return goes;
    });
    keep_with_their_parts(state, match_.unknown, owner_of, kept_entities);
    if (!matches().empty()) {
        match_parts(state, world, index, kept_entities, match_.by_position);
    }
    for (const entt::entity entity : matches()) {
        if (entity != entt::null) {
            matched_.add(entity);
        }
    }
    std::ranges::for_each(match_.destroyed, [&](entt::entity entity) { destroyed_.add(entity); });
    if (!matches().empty()) {
        complete(state, world, index, kept_entities, log, problems);
    }
}

void LevelOverlay::keep_own_keys(const SceneState& state, SnapshotData& world, const IdIndex& index) {
    const auto key_of = [&](entt::entity entity) -> const std::string& {
        return state.registry().get<Placed>(entity).key;
    };
    TableBuilder rows{Catalog::find(state.schema.catalog().components, placed_type)};
    const PlacedKeys saved{world};
    for (const auto& [id, key] : saved.entries()) {
        const entt::entity live = matches()[index.find(id)];
        rows.out().put_string(live != entt::null ? std::string_view{key_of(live)} : key);
        rows.end_row(id);
    }
    std::erase_if(world.tables, [](const Table& table) {
        return table.type->role == Role::component && table.type->name == placed_type;
    });
    world.tables.push_back(rows.finish());
    for (const entt::entity entity : match_.destroyed) {
        LostKeys::add(record.destroyed, key_of(entity));
    }
}

Id LevelOverlay::stand_in_for(entt::entity kept, const SnapshotData& world) {
    if (!fresh_) {
        fresh_.emplace().avoid(world);
    }
    return stand_ins_.emplace(fresh_->next(), kept).first->first;
}

void LevelOverlay::complete(const SceneState& state, SnapshotData& world, const IdIndex& index,
                            const entt::sparse_set& kept_entities, MigrationLog& log, Problems& problems) {
    const Catalog& catalog = state.schema.catalog();
    // Rows of today's layout lack nothing.
    const auto may_lack_fields = [&](const Table& table) {
        const TableTypePtr current =
            table.type->role == Role::component ? Catalog::find(catalog.components, table.type->name) : nullptr;
        return current && !table.type->same_rows(*current) && !world.is_short(table) ? current : nullptr;
    };
    if (std::ranges::none_of(world.tables, [&](const Table& table) { return may_lack_fields(table) != nullptr; })) {
        return;
    }
    // A stand-in must not take an id that something still refers to.
    drop_dangling(world, index, problems);
    drop_superseded(world, catalog, problems);

    // Of the live entities, the save has ids only for those that are matched.
    NumberMap ids;
    for (std::size_t position = 0; position < matches().size(); ++position) {
        if (matches()[position] != entt::null) {
            ids.set(bits_of(matches()[position]), bits_of(world.entities[position]));
        }
    }
    const auto id_of = [&](entt::entity handle) {
        if (kept_entities.contains(handle) && !ids.contains(bits_of(handle))) {
            ids.set(bits_of(handle), bits_of(stand_in_for(handle, world)));
        }
        return Id{ids.find(bits_of(handle))};
    };

    std::vector<Table> completed;
    for (Table& table : world.tables) {
        const TableTypePtr current = may_lack_fields(table);
        const StoredType* type = current ? state.schema.find(Role::component, current->name) : nullptr;
        const entt::sparse_set* pool = type != nullptr && !current->layout->is_tag() ? state.pool_of(*type) : nullptr;
        if (pool == nullptr) {
            continue;
        }
        RowsAsValues rows{table, *current, log, problems};
        Bytes bytes;
        ByteWriter live_row{bytes};
        table.ids.for_each([&](std::size_t row, Id id) {
            const entt::entity live = matches()[index.find(id)];
            if (Value fields = pool->contains(live) ? row_value(table, row) : Value{};
                pool->contains(live) && rows.take(row, fields)) {
                if (live_row.truncate(0);
                    !write_object_row(*type, pool->value(live), id_of, state.shared, problems.limits(), live_row)) {
                    ByteReader in{live_row.since(0)};
                    lay_under(*current->layout, fields, read_as_value(*current->layout, in));
                }
                rows.put(row, fields);
            }
        });
        rows.finish(completed);
    }
    world.may_dangle = world.may_dangle || !completed.empty();
    std::ranges::move(completed, std::back_inserter(world.tables));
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

void LevelOverlay::replace_level(SceneState& state, FunctionRef<void()> destroy) {
    auto& losses = state.feature<LevelLosses>();
    losses.replace(std::move(record.destroyed), destroy);
    if (LevelPlay& play = losses.play(); goes_on()) {
        play.has_begun = true;
        play.copies.insert(match_.new_copies.begin(), match_.new_copies.end());
    } else {
        play = {};
    }
}

bool LevelOverlay::decides(const StoredType& type, Wants wants) const {
    const TableType& table = *type.table;
    // What the saving program did not know of is the level's, and so is a guid where the save has none.
    return table.role == Role::property
               ? !type.table->is(Property::guid) && !type.table->is(Property::guid_text)
               : wants(table.name) && (!record.types || is_built_in(table.name) || record.types->contains(table.name));
}

void LevelOverlay::strip(SceneState& state, const SnapshotData& world, const IdTable& new_ids, Wants wants) const {
    if (matches().empty()) {
        return;
    }
    for (const StoredType& type : state.schema.types()) {
        entt::sparse_set* pool = state.pool_of(type);
        if (pool == nullptr || pool->empty() || !decides(type, wants)) {
            continue;
        }
        std::vector<entt::entity> holders;
        for (const Table& saved : world.tables) {
            if (saved.type->role == type.table->role && saved.type->name == type.table->name) {
                append_aligned(new_ids.handles_of(saved.ids), saved.gaps, holders);
            }
        }
        for (const entt::entity entity : surplus_of(handles_in(*pool), holders)) {
            if (is_matched(entity)) {
                pool->remove(entity);
            }
        }
    }
    Hierarchy hierarchy{state.registry()};
    for (const entt::entity entity : hierarchy.linked()) {
        if (is_matched(entity)) {
            hierarchy.detach(entity);
        }
    }
    // Or the engine's listeners would destroy them with a parent that goes.
    EngineSync{state}.give_all_links();
}

} // namespace keepsake::detail
