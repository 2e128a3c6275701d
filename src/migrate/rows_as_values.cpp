#include "migrate/rows_as_values.hpp"

#include "layout/value_codec.hpp"

#include <algorithm>

namespace keepsake::detail {

void lay_under(const Layout& layout, Value& saved, const Value& base) {
    if (layout.kind != Kind::structure || saved.kind() != Value::Kind::object) {
        return;
    }
    for (const Field& field : layout.fields) {
        if (Value* own = saved.find(field.key)) {
            lay_under(*field.layout, *own, base[field.key]);
        } else if (const Value* given = base.find(field.key)) {
            saved[field.key] = *given;
        }
    }
}

RowsAsValues::RowsAsValues(Table& table, const TableType& current, MigrationLog& log, Problems& problems)
    : table_{table}, current_{current}, problems_{problems}, migrator_{*saved_, table.edited, log, reporter_} {
    // The structs in unknown fields stay at the versions that they have.
    NestedVersions nested = saved_->nested;
    for (const Layout* known : structs_within(*current.layout)) {
        std::uint32_t version = saved_->version_of(known->name);
        nested.erase(known->name);
        for (const std::string& former : known->former_names) {
            version = std::max(version, saved_->version_of(former));
            nested.erase(former);
        }
        are_old_ = are_old_ || version != known->version;
    }
    nested.insert(current.nested.begin(), current.nested.end());
    completed_.emplace(make_dynamic_type(current.role, current.name, current.version, std::move(nested)));
}

void RowsAsValues::Reporter::operator()(Fault fault, ValueToRow::Severity severity, std::string_view /*topic*/) const {
    report_fault(std::move(fault), severity, rows.table_, rows.row_, rows.problems_);
}

bool RowsAsValues::take(std::size_t row, Value& fields) {
    taken_.resize(table_.size());
    taken_[row_ = row] = true;
    return !problems_.stopped() && migrator_.migrate_row(*current_.layout, fields);
}

void RowsAsValues::put(std::size_t row, const Value& fields) {
    encode_value(fields, completed_->out());
    completed_->end_row(table_.ids[row], table_.origin(row));
}

void RowsAsValues::finish(std::vector<Table>& tables) {
    if (taken_.empty()) {
        return;
    }
    Table completed = completed_->finish();
    completed.edited = true;
    completed.saved_version = table_.saved_version != 0 ? table_.saved_version : saved_->version;
    keep_rows(table_, [&](std::size_t row) { return !taken_[row]; });
    tables.push_back(std::move(completed));
}

bool migrate_quietly(const TableType& saved, const TableType& current, Value& fields) {
    MigrationLog unseen;
    const auto unheard = [](const Fault&, ValueToRow::Severity, std::string_view) {};
    return ValueMigrator{saved, false, unseen, unheard}.migrate_row(*current.layout, fields);
}

} // namespace keepsake::detail
