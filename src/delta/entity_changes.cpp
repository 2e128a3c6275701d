#include "delta/entity_changes.hpp"

#include "snapshot/row_value.hpp"

#include <algorithm>
#include <array>

namespace keepsake::detail {

std::span<const PropertyKey> property_keys() {
    static const std::array<PropertyKey, property_count - 1> keys{{
        {Property::name, "name", ""},
        {Property::tag, "tag", 0},
        {Property::inactive, "active", true},
        {Property::disabled, "enabled", true},
        {Property::update_order, "updateOrder", 0},
        {Property::guid, "guid", nullptr},
        {Property::guid_text, "guidText", nullptr},
        {Property::unknown_keys, "unknownKeys", nullptr},
    }};
    return keys;
}

EntityChanges::EntityChanges(const DeltaData& delta) : delta_{delta}, added_{delta.added}, removed_{delta.removed} {
    std::size_t count = delta.links.size();
    for (const RowChanges& changes : delta.rows) {
        count += changes.type().role == Role::property ? changes.after.size() : 0;
    }
    cells_.reserve(count);
    for (std::uint32_t group = 0; group < delta.rows.size(); ++group) {
        if (delta.rows[group].type().role == Role::property) {
            delta.rows[group].after.ids.for_each(
                [&](std::size_t row, Id id) { cells_.push_back({id, group, static_cast<std::uint32_t>(row)}); });
        }
    }
    for (std::uint32_t link = 0; link < delta.links.size(); ++link) {
        cells_.push_back({delta.links[link].child, links, link});
    }
    std::ranges::stable_sort(cells_, {}, &Cell::id);
}

EntityChange EntityChanges::of(Id id) const {
    EntityChange entity;
    for (auto cell = std::ranges::lower_bound(cells_, id, {}, &Cell::id); cell != cells_.end() && cell->id == id;
         ++cell) {
        if (cell->group == links) {
            entity.link = &delta_.links[cell->row];
            continue;
        }
        const RowChanges& changes = delta_.rows[cell->group];
        const PropertyKey& known = *std::ranges::find_if(property_keys(), [&](const PropertyKey& key) {
            return property_type(key.property)->name == changes.type().name;
        });
        const auto value_in = [&](const Table& table) {
            return table.type->layout->is_tag() ? Value{false} : row_value(table, cell->row);
        };
        if (changes.operation != RowOperation::removed) {
            entity.after[known.key] = value_in(changes.after);
        } else if (!is_removed(id)) {
            entity.after[known.key] = known.unset;
        }
        if (changes.before.type) {
            entity.before[known.key] = value_in(changes.before);
        } else if (delta_.has_old_values && !is_added(id)) {
            entity.before[known.key] = known.unset;
        }
    }
    return entity;
}

void EntityChanges::for_each_update(FunctionRef<void(Id, const Link*)> visit) const {
    for (auto first = cells_.begin(); first != cells_.end();) {
        const Id id = first->id;
        const auto end = std::find_if(first, cells_.end(), [&](const Cell& cell) { return cell.id != id; });
        const Link* link = end[-1].group == links ? &delta_.links[end[-1].row] : nullptr;
        if (!is_added(id) && !is_removed(id) && (link == nullptr || link->moved || first->group != links)) {
            visit(id, link);
        }
        first = end;
    }
}

} // namespace keepsake::detail
