#pragma once

#include "delta/delta_data.hpp"

#include <deque>
#include <map>

namespace keepsake::detail {

// Rows and their changes one at a time, for all the work on deltas that need not be fast.

struct LooseRow {
    /// Null for no row.
    TableTypePtr type;
    Bytes bytes = {};
};

struct LooseChange : RowChange {
    LooseRow after = {};
    LooseRow before = {};
};

/// A row with unknown fields comes out dynamic.
[[nodiscard]] LooseRow loose_row(const Table& table, std::size_t row);
[[nodiscard]] LooseChange loose_change(const RowChanges& changes, std::size_t row);
[[nodiscard]] LooseRow dynamic_row(const TableType& like, const Value& value);
/// At version 1.
[[nodiscard]] LooseRow dynamic_row(Role role, std::string_view name, const Value& value);
[[nodiscard]] Table table_of(const LooseRow& row, Id id);

[[nodiscard]] bool has_reference(const Value& value);
[[nodiscard]] inline bool same_versions(const TableType& left, const TableType& right) {
    return left.version == right.version && left.nested == right.nested;
}

class RowMixer {
public:
    /// `change` says whether the row is sparse. A component without data is an empty object.
    [[nodiscard]] Value value_of(const LooseRow& row, const RowChange& change = {});

    /// `under` with the fields that `change` names taken from `over`. If both are sparse, so is the result.
    Result<LooseRow> overlay(const LooseRow& under, const RowChange& under_change, const LooseRow& over,
                             const RowChange& change);

    /// Whether a whole row has the old values of the change. Fields that either side lacks or holds at another version
    /// pass, and so do references, which a sender may have nulled.
    [[nodiscard]] bool agrees(const LooseRow& present, const LooseChange& change);

private:
    FlatFieldsCache flat_fields_;
};

/// Sorts row changes into groups.
class RowChangesBuilder {
public:
    struct Group {
        RowChange change;
        TableBuilder after;
        std::optional<TableBuilder> before;

        Group(RowChange common, const TableTypePtr& after_type, const TableTypePtr& before_type);
    };

    /// For the caller to add rows to. `before` may be null.
    [[nodiscard]] Group& group(const RowChange& change, const TableTypePtr& after, const TableTypePtr& before);
    void add(Id id, const LooseChange& change);
    /// Removals first, then by role and name.
    [[nodiscard]] std::vector<RowChanges> finish();

private:
    [[nodiscard]] const TableType* intern(const TableTypePtr& type);

    std::deque<Group> groups_;
    /// The latest call of group(): rows mostly come in runs.
    Group* latest_ = nullptr;
    TableTypePtr latest_after_;
    TableTypePtr latest_before_;
    std::map<std::tuple<const TableType*, const TableType*, RowChange>, Group*> by_key_;
    std::map<std::tuple<Role, std::string_view, std::uint32_t, NestedVersions, std::string_view>, TableTypePtr> types_;
};

} // namespace keepsake::detail
