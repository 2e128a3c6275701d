#pragma once

#include "migrate/value_migrator.hpp"
#include "snapshot/table.hpp"

#include <optional>
#include <vector>

namespace keepsake::detail {

/// Fills in what `saved` lacks from `base`, struct by struct.
void lay_under(const Layout& layout, Value& saved, const Value& base);

/// Takes some rows out of a table as Values of today's version, so that a load can complete them before it fits them.
class RowsAsValues {
public:
    /// All must outlive this.
    RowsAsValues(Table& table, const TableType& current, MigrationLog& log, Problems& problems);
    RowsAsValues(const RowsAsValues&) = delete;
    RowsAsValues& operator=(const RowsAsValues&) = delete;
    ~RowsAsValues() = default;

    /// Whether a migration will run on them.
    [[nodiscard]] bool are_old() const noexcept { return are_old_; }
    /// Takes the row, and brings the Value of it up to date. False after an error, which it has reported.
    bool take(std::size_t row, Value& fields);
    /// Gives a row that was taken its new content. Without that it is gone.
    void put(std::size_t row, const Value& fields);
    /// Leaves the table its other rows, and appends one of the new ones.
    void finish(std::vector<Table>& tables);

private:
    struct Reporter {
        RowsAsValues& rows;
        void operator()(Fault fault, ValueToRow::Severity severity, std::string_view topic) const;
    };

    Table& table_;
    const TableType& current_;
    Problems& problems_;
    const TableTypePtr saved_ = dynamic_twin(table_);
    bool are_old_ = saved_->version != current_.version;
    Reporter reporter_{*this};
    ValueMigrator migrator_;
    std::size_t row_ = 0;
    std::vector<bool> taken_;
    std::optional<TableBuilder> completed_;
};

/// Brings a value up to date that is no row of the save, without a word. False if it cannot be done.
bool migrate_quietly(const TableType& saved, const TableType& current, Value& fields);

} // namespace keepsake::detail
