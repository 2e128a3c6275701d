#include "net/shared_world.hpp"

#include "base/text.hpp"
#include "prefab/prefab.hpp"
#include "snapshot/rewrite_rows.hpp"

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
        if (std::optional<Table> typed = rewrite_rows(table, known, [](Value&) {})) {
            table = std::move(*typed);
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
