#pragma once

#include "layout/catalog.hpp"
#include "migrate/value_migrator.hpp"
#include "snapshot/snapshot_data.hpp"

// Brings a snapshot from the types that it was saved with to today's. The scene migrations run first, on a Document.
// Then each table is fitted: as it is if the layouts agree, else through Values, which ValueMigrator brings up to date
// and ValueToRow writes as rows again.

namespace keepsake::detail {

/// Whether the functions below would change the snapshot.
[[nodiscard]] bool needs_fitting(const SnapshotData& world, const Catalog& catalog);

/// Whether a migration would meet data that a reader has shaped by today's schema, or has passed over.
[[nodiscard]] bool must_be_read_as_saved(const SnapshotData& world, const Catalog& catalog);

[[nodiscard]] inline bool has_scene_migrations(const SnapshotData& world, const Catalog& catalog) {
    return world.scene_version < catalog.scene_version && !catalog.scene_migrations.empty();
}

/// The first step: runs the scene migrations. True if any ran, and so entities may have come or gone.
bool migrate_scene(SnapshotData& world, const Catalog& catalog, MigrationLog& log, Problems& problems);

/// A program from before a rename carries the new name and writes the old one, so an entity can have both. This drops
/// the old, with a warning. fit_tables does it too.
void drop_superseded(SnapshotData& world, const Catalog& catalog, Problems& problems);

/// The second step: drops retired types, turns each table of a type that the catalog has into rows of today's layout,
/// and warns of the others. Data from outside is held to its ranges.
void fit_tables(SnapshotData& world, const Catalog& catalog, MigrationLog& log, Problems& problems);

/// That step for one table.
/// `is_edit` says that the game has just written the rows, and no file.
void fit_table(Table& table, const TableTypePtr& current, bool from_outside, MigrationLog& log, Problems& problems,
               bool is_edit = false);

} // namespace keepsake::detail
