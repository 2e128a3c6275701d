#include "net/shared_world.hpp"

#include "base/text.hpp"
#include "layout/value_codec.hpp"
#include "prefab/prefab.hpp"
#include "snapshot/row_value.hpp"
#include "snapshot/value_to_row.hpp"

#include <keepsake/checksum.hpp>

#include <algorithm>

namespace keepsake::detail {

void keep_shared(SnapshotData& world, std::span<const std::string> without_types,
                 std::span<const std::string> without_data) {
    std::erase_if(world.tables, [&](const Table& table) {
        return table.type->role != Role::property && contains(without_types, table.type->name);
    });
    hide_overrides(world, without_types);
    for (const std::string& key : without_data) {
        world.data.erase(key);
    }
    world.metadata = world.unknown_keys = {};
}

SnapshotData as_captured(SnapshotData world, const Catalog& catalog) {
    for (Table& table : world.tables) {
        const TableTypePtr known =
            table.type->is_dynamic() ? Catalog::find(catalog.of(table.type->role), table.type->name) : nullptr;
        if (!known || table.type->role == Role::property) {
            continue;
        }
        TableBuilder rows{known};
        bool fits = true;
        const auto report = [&](const Fault&, ValueToRow::Severity severity, std::string_view) {
            fits = fits && severity != ValueToRow::Severity::error;
        };
        for (std::size_t row = 0; row < table.size(); ++row) {
            const Value unknown = ValueToRow{rows.out(), {}, report}.write_row(*known->layout, row_value(table, row));
            if (known->layout->is_tag()) {
                rows.abandon_row();
            }
            rows.add_unknown_fields(unknown.is_null() ? Bytes{} : encode_value(unknown));
            rows.end_row(table.ids[row]);
        }
        if (fits) {
            table = rows.finish();
        }
    }
    return world;
}

std::uint64_t checksum_of(SnapshotData world, std::span<const std::string> types) {
    std::erase_if(world.tables, [&](const Table& table) {
        return table.type->role != Role::property && !contains(types, table.type->name);
    });
    Snapshot snapshot;
    SnapshotAccess::overwrite(snapshot) = std::move(world);
    return keepsake::checksum(snapshot);
}

} // namespace keepsake::detail
