#include "snapshot/snapshot_data.hpp"

#include "layout/value_codec.hpp"
#include "snapshot/row_value.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace keepsake::detail {

const Table* SnapshotData::find(Property property) const noexcept {
    const auto found =
        std::ranges::find_if(tables, [property](const Table& table) { return table.type->is(property); });
    return found == tables.end() ? nullptr : &*found;
}

std::size_t SnapshotData::memory() const noexcept {
    std::size_t total = entities.bytes().size() + handles.free_list.bytes().size();
    for (const Table& table : tables) {
        total += table.memory();
    }
    return total;
}

std::vector<const Table*> SnapshotData::sorted_tables() const {
    std::vector<const Table*> sorted;
    sorted.reserve(tables.size());
    for (const Table& table : tables) {
        sorted.push_back(&table);
    }
    std::ranges::stable_sort(sorted, {}, [](const Table* table) {
        return std::tie(table->type->role, table->type->name, table->type->version);
    });
    return sorted;
}

void Provenance::give_to(SnapshotData& world) const {
    world.trusted = trusted;
    world.lineage = lineage;
    world.handles.alias_map = alias_map;
    world.shorthand = shorthand;
    world.record = record;
}

void spell_out(SnapshotData& world) {
    if (const std::shared_ptr<const Shorthand> key = std::move(world.shorthand)) {
        key->spell_out(world);
    }
}

std::vector<Alias> list_aliases(const SnapshotData& world) {
    const AliasMap* map = world.handles.alias_map.get();
    if (map == nullptr) {
        return world.handles.aliases;
    }
    std::vector<Alias> aliases = world.may_dangle ? map->list() : std::vector<Alias>{};
    std::ranges::sort(aliases, {}, &Alias::id);
    aliases.reserve(aliases.size() + std::min(map->size(), world.entities.size()));
    world.entities.for_each_concerned(
        *map, [&, are_handles = world.entities.aliases().get() == map](std::size_t index) {
            const Id stored{world.entities.stored(index)};
            const Alias alias = are_handles ? Alias{map->id_of(bits_of(stored)), bits_of(stored)}
                                            : Alias{stored, map->handle_of(stored)};
            if (bits_of(alias.id) != alias.handle && !(world.may_dangle && map->has_alias(alias.handle))) {
                aliases.push_back(alias);
            }
        });
    return aliases;
}

PropertyLookup::PropertyLookup(const SnapshotData& world, Property property)
    : table_{world.find(property)}, index_{table_ != nullptr ? table_->ids : IdColumn{}} {}

std::map<Guid, Id> ids_by_guid(const SnapshotData& world) {
    std::map<Guid, Id> ids;
    if (const Table* guids = world.find(Property::guid)) {
        guids->ids.for_each([&](std::size_t row, Id id) { ids.emplace(ByteReader{guids->row(row)}.get<Guid>(), id); });
    }
    ids.erase(Guid{});
    return ids;
}

Problems::Messages word_problems(const Problems& problems, const SnapshotData& world, Locator* locator) {
    std::optional<PropertyLookup> names;
    const auto name_of = [&](Id id) {
        if (!names) {
            names.emplace(world, Property::name);
        }
        return names->row(id).string().text();
    };
    return problems.finish(name_of, locator);
}

void keep_ancestors_of_others(const SnapshotData& world, std::set<Id>& doomed) {
    const PropertyLookup parents{world, Property::parent};
    world.entities.for_each([&](std::size_t, Id id) {
        while (!doomed.contains(id) && parents.has(id) && doomed.erase(parents.row(id).get<Id>()) != 0) {
            id = parents.row(id).get<Id>();
        }
    });
}

void count_in_metadata(SnapshotData& world) {
    const Table* parents = world.find(Property::parent);
    std::set<std::string_view> types;
    for (const Table& table : world.tables) {
        if (table.type->role == Role::component && table.size() != 0) {
            types.insert(table.type->name);
        }
    }
    world.metadata["entityCount"] = world.entities.size() - (parents != nullptr ? parents->size() : 0);
    world.metadata["componentTypeCount"] = types.size();
}

Table take_resource(SnapshotData& world, TableTypePtr type) {
    TableBuilder builder{std::move(type)};
    encode_value(world.data.take(builder.type().name), builder.out());
    builder.end_row(no_id, world.data_origin);
    return builder.finish();
}

void add_record(SnapshotData& world, std::string_view name, const Value& record) {
    TableBuilder builder{make_dynamic_type(Role::resource, std::string{name}, 1, {})};
    encode_value(record, builder.out());
    builder.end_row(no_id);
    world.tables.push_back(builder.finish());
}

Value take_record(SnapshotData& world, std::string_view name) {
    Value record = world.data.take(name);
    std::erase_if(world.tables, [&](const Table& table) {
        const bool is_record = table.type->role == Role::resource && table.type->name == name;
        if (is_record) {
            record = row_value(table, 0);
        }
        return is_record;
    });
    return record;
}

void keep_entities(SnapshotData& world, FunctionRef<bool(Id)> keep) {
    IdColumn kept;
    world.entities.for_each([&](std::size_t, Id id) {
        if (keep(id)) {
            kept.push_back(id);
        }
    });
    if (kept.size() == world.entities.size()) {
        return;
    }
    const IdIndex index{kept};
    for (Table& table : world.tables) {
        const bool is_parent_table = table.type->is(Property::parent);
        if (table.type->role != Role::resource) {
            keep_rows(table, [&](std::size_t row) {
                return index.contains(table.ids[row]) &&
                       (!is_parent_table || index.contains(ByteReader{table.row(row)}.get<Id>()));
            });
        }
    }
    world.entities = std::move(kept);
    world.handles = {};
    world.may_dangle = true;
}

} // namespace keepsake::detail
