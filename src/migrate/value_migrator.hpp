#pragma once

#include "base/path.hpp"
#include "layout/migration_path.hpp"
#include "layout/table_type.hpp"
#include "snapshot/value_to_row.hpp"

#include <map>
#include <vector>

namespace keepsake::detail {

/// The migrations that a load has run.
class MigrationLog {
public:
    void note(std::string_view type, const Migration& migration);
    [[nodiscard]] const std::vector<MigrationRun>& runs() const noexcept { return runs_; }

private:
    std::vector<MigrationRun> runs_;
    /// That of each run.
    std::vector<const Migration*> migrations_;
};

/// Runs the steps on a value of the type `name`. The error names the step that failed.
Result<void> run_migrations(const MigrationPath& path, std::string_view name, Value& value, const TableType& saved,
                            MigrationLog& log);

/// Brings saved values up to date, from the outside in: for each struct its migrations, then its renames, then the
/// structs inside it. What is left is a matter of matching by name.
class ValueMigrator {
public:
    /// `saved` gives the versions. `edited` values may have at_version's marks anywhere.
    ValueMigrator(const TableType& saved, bool edited, MigrationLog& log, ValueToRow::Report reports)
        : versions_{&saved}, log_{log}, report_{reports}, visits_all_{edited || !saved.nested.empty()},
          migrated_{edited} {}

    /// False if the row is of no further use, which it has reported.
    bool migrate_row(const Layout& layout, Value& row);

private:
    /// False if the value is retired, so that whatever holds it must let it go.
    bool migrate(const Layout& layout, Value& value);
    void migrate_struct(const Layout& layout, Value& value, std::uint32_t version);
    bool migrate_sequence(const Layout& layout, Value& value);
    void migrate_map(const Layout& layout, Value& value);
    bool migrate_variant(const Layout& layout, Value& value);
    bool migrate_shared(const Layout& content, Value& value);
    bool run_steps(const Layout& layout, Value& value, std::uint32_t version);
    void migrate_field(const Field& field, Value& object, bool drops_nulls);
    void rename_keys(const Field& field, Value& object);
    void report(Error error, ValueToRow::Severity severity, std::string_view topic) const;
    [[nodiscard]] std::uint32_t saved_version(const Layout& layout, Value& value) const;

    /// Of the row, or of the carried object that is being looked at.
    const TableType* versions_;
    MigrationLog& log_;
    ValueToRow::Report report_;
    /// Else only the parts of a layout that have a past are looked at.
    bool visits_all_;
    /// Whether the game's code may have written the value that is being looked at.
    bool migrated_;
    bool usable_ = true;
    std::map<std::pair<const Layout*, std::uint32_t>, Result<MigrationPath>> paths_;
    Trail trail_;
};

/// Today's alternative for one that a save calls `name`: the same, or the only one that differs by no more than renames
/// and the types of numbers. Else null.
[[nodiscard]] const Field* find_alternative(const Layout& variant, std::string_view name);

} // namespace keepsake::detail
