#pragma once

#include "delta/loose_rows.hpp"
#include "migrate/value_migrator.hpp"

namespace keepsake::detail {

/// Applies updates that are not in today's layout to whole values that are.
class ValueUpdater {
public:
    ValueUpdater(const RowChanges& changes, const TableType& current, MigrationLog& log, Problems& problems);

    /// Of the results: dynamic, at today's versions.
    [[nodiscard]] const TableTypePtr& result_type() const noexcept { return result_type_; }

    /// Fields that the update does not have stay as they are in `value`. False after an error.
    bool update(std::size_t row, Value& value);

private:
    const RowChanges& changes_;
    const TableType& current_;
    MigrationLog& log_;
    Problems& problems_;
    TableTypePtr result_type_;
    /// A migration has to run, and may move data between any of the fields.
    bool is_old_ = false;
    RowMixer mixer_;
};

} // namespace keepsake::detail
