#pragma once

#include "layout/catalog.hpp"
#include "migrate/value_migrator.hpp"
#include "snapshot/snapshot_data.hpp"

#include <map>

namespace keepsake::detail {

/// Fills in what `saved` lacks from `base`, struct by struct.
void lay_under(const Layout& layout, Value& saved, const Value& base);

/// Some components of a snapshot, taken out as Values of today's versions so that a load can complete them.
/// The other rows stay where they are.
class OpenComponents {
public:
    struct Component {
        TableTypePtr type;
        Value fields;
        /// 0 for one that the save did not have.
        std::uint32_t saved_version = 0;
        std::size_t origin = nowhere;
        /// Of the nested types in its unknown fields.
        NestedVersions other_versions = {};
    };
    using ByType = std::map<std::string, Component, std::less<>>;

    /// Only types that the catalog has are taken.
    OpenComponents(SnapshotData& world, const Catalog& catalog,
                   FunctionRef<bool(const Table&, const TableType& current, Id)> wanted, MigrationLog& log,
                   Problems& problems);

    /// Puts them back, for fit_tables to check.
    void close();

    std::map<Id, ByType> entities;

private:
    SnapshotData& world_;
};

} // namespace keepsake::detail
