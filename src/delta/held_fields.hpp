#pragma once

#include "delta/loose_rows.hpp"
#include "snapshot/id_index.hpp"
#include "snapshot/snapshot_data.hpp"

#include <map>

namespace keepsake::detail {

// Finds the field of a splice where it is whole: in a snapshot, or in another delta.

/// A row that has the field. A key of the scene data is a dynamic row of its value.
struct HeldField {
    LooseRow row;
    /// Says whether the row is sparse.
    RowChange change = {};
};

/// The field's bytes as the splice has them. Nothing if the row lacks it, or it does not fit the splice's layout.
[[nodiscard]] std::optional<Bytes> bytes_of(const Splice& splice, HeldField held);
/// The layout of those bytes. Null if the splice's type has no such field.
[[nodiscard]] const Layout* layout_of(const Splice& splice);

[[nodiscard]] std::optional<HeldField> held_in_data(const Value& scene_data, const Splice& splice);

class SnapshotFields {
public:
    explicit SnapshotFields(const SnapshotData& world) noexcept : world_{world} {}

    [[nodiscard]] std::optional<HeldField> find(const Splice& splice);
    /// Whether the other has the same row for the field. False may be wrong.
    [[nodiscard]] bool agrees_with(SnapshotFields& other, const FieldKey& field);

private:
    /// The table is null if there is none.
    [[nodiscard]] std::pair<const Table*, std::size_t> locate(const FieldKey& field);

    const SnapshotData& world_;
    std::map<const Table*, IdIndex> indexes_;
};

/// What a delta has whole on one of its sides.
class DeltaFields {
public:
    DeltaFields(const DeltaData& delta, DeltaSide side) : delta_{delta}, side_{side} {}

    /// Whether it writes all of the field, or brings or takes its row.
    [[nodiscard]] bool replaces(const FieldKey& field);
    /// Whether it does that, or writes a part of the field.
    [[nodiscard]] bool touches(const FieldKey& field);
    /// Nothing unless it replaces the field, and that is there on this side.
    [[nodiscard]] std::optional<HeldField> find(const Splice& splice);

private:
    /// Calls `visit(changes, row)` for each change of the field's row.
    void for_each_change(const FieldKey& field, FunctionRef<void(const RowChanges&, std::size_t)> visit);
    [[nodiscard]] const ValueChange* change_of_data(const FieldKey& field) const;

    const DeltaData& delta_;
    DeltaSide side_;
    std::map<const IdColumn*, IdIndex> indexes_;
};

} // namespace keepsake::detail
