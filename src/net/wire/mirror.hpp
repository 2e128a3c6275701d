#pragma once

#include "base/number_map.hpp"
#include "delta/delta_data.hpp"
#include "net/wire/row_codec.hpp"
#include "net/wire/row_list.hpp"
#include "net/wire/update.hpp"
#include "snapshot/snapshot_data.hpp"

#include <map>

namespace keepsake::detail {

/// All that one connection has been sent in protocol 2. It turns updates into deltas. After a failure it is of no use
/// until the next load().
class Mirror {
public:
    /// Without limits, the messages are the library's own, and rows are not checked.
    explicit Mirror(std::optional<Limits> limits) : limits_{limits} {}

    /// These two take what follows the header.
    Result<void> load(const UpdateHeader& header, ByteReader& in);
    Result<DeltaData> apply(const UpdateHeader& header, ByteReader& in);

    Result<SnapshotData> world() const;
    /// Nothing if the entity has no component by any of these names.
    [[nodiscard]] std::optional<Table> component(Id id, FunctionRef<bool(std::string_view)> is_named) const;

private:
    class Side;

    struct Held {
        Id id = no_id;
        RowList rows = {};
    };
    struct Known {
        WireType wire;
        /// The first type whose rows go into the same table.
        TypeIndex table = 0;
        /// The first of the same name.
        TypeIndex column = 0;
    };
    /// What the entries of one message have replaced.
    struct Former {
        EntityIndex index = 0;
        TypeIndex type = 0;
        std::optional<Bytes> row;
    };

    void read(const UpdateHeader& header, ByteReader& in);
    void read_types(ByteReader& in);
    void read_entry(EntityIndex index, EntryKind kind, ByteReader& in);
    void read_rows(EntityIndex index, Held& held, ByteReader& in);
    void read_row(EntityIndex index, Held& held, TypeIndex type, RowCode code, ByteReader& in);
    void put(EntityIndex index, Held& held, TypeIndex type, std::optional<ByteView> row);
    void settle_ids();
    void settle_families();
    Result<DeltaData> changes() const;
    bool expect(bool condition, std::string_view what);

    std::optional<Limits> limits_;
    std::uint32_t scene_version_ = 1;
    std::map<TypeIndex, Known> types_;
    std::map<EntityIndex, Held> held_;
    NumberMap index_of_;
    NumberMap parent_of_;
    std::uint64_t size_ = 0;
    Result<void> verdict_;

    // Of the message that is being read.
    std::vector<Former> former_;
    std::vector<Held> left_;
    std::vector<EntityIndex> entered_;
    std::optional<std::pair<TypeIndex, ByteView>> last_change_;
    bool is_loading_ = false;
    Expansion expansion_;
    std::vector<TypeIndex> seen_;
    Bytes row_;
};

} // namespace keepsake::detail
