#pragma once

#include "migrate/value_migrator.hpp"
#include "snapshot/table.hpp"

namespace keepsake::detail {

/// A saved table as rows of the type that the schema has today: migrated, and matched by name. Fields that the type
/// lacks become unknown fields. Rows that do not fit are reported and left out.
[[nodiscard]] Table migrate_table(const Table& saved, const TableTypePtr& current, MigrationLog& log,
                                  Problems& problems, bool is_edit = false);

} // namespace keepsake::detail
