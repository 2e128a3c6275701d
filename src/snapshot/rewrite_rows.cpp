#include "snapshot/rewrite_rows.hpp"

#include "layout/value_codec.hpp"
#include "snapshot/row_value.hpp"
#include "snapshot/value_to_row.hpp"

namespace keepsake::detail {

std::optional<Table> rewrite_rows(const Table& table, const TableTypePtr& type, FunctionRef<void(Value& row)> edit) {
    TableBuilder rows{type};
    bool fits = true;
    const auto report = [&](const Fault&, ValueToRow::Severity severity, std::string_view) {
        fits = fits && severity != ValueToRow::Severity::error;
    };
    for (std::size_t row = 0; row < table.size(); ++row) {
        Value value = row_value(table, row);
        edit(value);
        const Value unknown = ValueToRow{rows.out(), {}, report}.write_row(*type->layout, value);
        if (type->layout->is_tag()) {
            rows.abandon_row();
        }
        rows.add_unknown_fields(unknown.is_null() ? Bytes{} : encode_value(unknown));
        rows.end_row(table.ids[row]);
    }
    return fits ? std::optional{rows.finish()} : std::nullopt;
}

} // namespace keepsake::detail
