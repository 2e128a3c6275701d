#pragma once

#include "prefab/base.hpp"
#include "snapshot/row_editor.hpp"

namespace keepsake::detail {

/// Gives one row other references and guids.
class RowRelinker final : private RowEditor {
public:
    using MapId = FunctionRef<Id(Id)>;
    using MapGuid = FunctionRef<Guid(const Guid&)>;

    [[nodiscard]] static Bytes relinked(const BaseRow& row, MapId map_id, MapGuid map_guid) {
        TableBuilder builder{row.type};
        builder.add_row(row.bytes, no_id);
        Table table = builder.finish();
        RowRelinker{map_id, map_guid}.edit(table);
        return std::move(table.owned);
    }

private:
    RowRelinker(MapId map_id, MapGuid map_guid) noexcept
        : RowEditor{has_references | has_guids}, map_id_{map_id}, map_guid_{map_guid} {}

    Id edit_reference(Id id) override { return map_id_(id); }
    Guid edit_guid(const Guid& guid) override { return map_guid_(guid); }

    MapId map_id_;
    MapGuid map_guid_;
};

} // namespace keepsake::detail
