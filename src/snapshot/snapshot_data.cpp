#include "snapshot/snapshot_data.hpp"

#include "layout/value_codec.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace keepsake::detail {

const Table* SnapshotData::find(Property property) const noexcept {
    const auto found = std::ranges::find(tables, property_type(property), &Table::type);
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
        const bool is_parent_table = table.type == property_type(Property::parent);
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
