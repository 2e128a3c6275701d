#include "delta/entity_changes.hpp"

#include "snapshot/id_index.hpp"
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

std::map<Id, EntityChange> entity_changes(const DeltaData& delta) {
    const IdIndex added{delta.added};
    const IdIndex removed{delta.removed};
    std::map<Id, EntityChange> entities;
    for (const RowChanges& changes : delta.rows) {
        if (changes.type().role != Role::property) {
            continue;
        }
        const PropertyKey& known = *std::ranges::find(property_keys(), changes.type().name, [](const PropertyKey& key) {
            return property_type(key.property)->name;
        });
        const auto value_in = [&](const Table& table, std::size_t row) {
            return table.type->layout->is_tag() ? Value{false} : row_value(table, row);
        };
        changes.after.ids.for_each([&](std::size_t row, Id id) {
            EntityChange& entity = entities[id];
            if (changes.operation != RowOperation::removed) {
                entity.after[known.key] = value_in(changes.after, row);
            } else if (!removed.contains(id)) {
                entity.after[known.key] = known.unset;
            }
            if (changes.before.type) {
                entity.before[known.key] = value_in(changes.before, row);
            } else if (delta.has_old_values && !added.contains(id)) {
                entity.before[known.key] = known.unset;
            }
        });
    }
    for (const Link& link : delta.links) {
        entities[link.child].link = &link;
    }
    return entities;
}

} // namespace keepsake::detail
