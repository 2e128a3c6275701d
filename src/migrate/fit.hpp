#pragma once

#include "layout/catalog.hpp"
#include "migrate/value_migrator.hpp"
#include "snapshot/snapshot_data.hpp"

namespace keepsake::detail {

/// Whether the functions below would change the snapshot.
[[nodiscard]] bool needs_fitting(const SnapshotData& world, const Catalog& catalog);

/// Whether a migration would meet data that a reader has shaped by today's schema, or has passed over.
[[nodiscard]] bool must_be_read_as_saved(const SnapshotData& world, const Catalog& catalog);

/// The first step: runs the scene migrations. True if any ran, and so entities may have come or gone.
bool migrate_scene(SnapshotData& world, const Catalog& catalog, MigrationLog& log, Problems& problems);

/// The second step: drops retired types, turns each table of a type that the catalog has into rows of today's layout,
/// and warns of the others. Data from outside is held to its ranges.
void fit_tables(SnapshotData& world, const Catalog& catalog, MigrationLog& log, Problems& problems);

/// That step for one table.
void fit_table(Table& table, const TableTypePtr& current, bool from_outside, MigrationLog& log, Problems& problems);

} // namespace keepsake::detail
