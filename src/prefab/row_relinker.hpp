#pragma once

#include "prefab/base.hpp"
#include "snapshot/row_editor.hpp"

namespace keepsake::detail {

/// Gives one row other references, guids and keys of shared objects.
class RowRelinker final : private RowEditor {
public:
    using MapId = FunctionRef<Id(Id)>;
    using MapGuid = FunctionRef<Guid(const Guid&)>;
    using MapKey = FunctionRef<std::uint64_t(std::uint64_t)>;

    [[nodiscard]] static Bytes relinked(const BaseRow& row, MapId map_id, MapGuid map_guid, MapKey map_key) {
        TableBuilder builder{row.type};
        builder.add_row(row.bytes, no_id);
        Table table = builder.finish();
        RowRelinker{map_id, map_guid, map_key}.edit(table);
        return std::move(table.owned);
    }

private:
    RowRelinker(MapId map_id, MapGuid map_guid, MapKey map_key) noexcept
        : RowEditor{has_references | has_guids | has_shared}, map_id_{map_id}, map_guid_{map_guid}, map_key_{map_key} {}

    Id edit_reference(Id id) override { return map_id_(id); }
    Guid edit_guid(const Guid& guid) override { return map_guid_(guid); }
    std::uint64_t edit_shared_key(std::uint64_t key) override { return map_key_(key); }

    MapId map_id_;
    MapGuid map_guid_;
    MapKey map_key_;
};

} // namespace keepsake::detail
