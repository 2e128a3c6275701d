#pragma once

#include "base/path.hpp"
#include "snapshot/table.hpp"

#include <keepsake/detail/function_ref.hpp>

#include <functional>

namespace keepsake::detail {

/// Writes Values as rows of a layout, matching by name. It reports every misfit and goes on; after an error what it
/// wrote is of no use.
class ValueToRow {
public:
    enum class Severity : std::uint8_t { warning, error };
    /// Warnings that say the same have the same topic, unless that is empty.
    using Report = FunctionRef<void(Fault fault, Severity severity, std::string_view topic)>;

    struct Options {
        /// Rows of saved data: partial ones (see ObjectReader), held to their ranges. Else a missing field is an error.
        bool partial = false;
        /// The numbers come straight from a document, whose reader gives whole numbers as integers.
        bool from_document = false;
        /// Whether a null at this place is the file's own, which is how JavaScript writes infinity. May be empty.
        std::function<bool(const Path&)> is_saved_null = {};
    };

    ValueToRow(ByteWriter& out, Options options, Report report)
        : out_{out}, options_{std::move(options)}, report_{report} {}

    /// Returns the fields that the layout has no place for, or null.
    [[nodiscard]] Value write_row(const Layout& layout, const Value& value);
    void write(const Layout& layout, const Value& value, const Range* range = nullptr);

private:
    Value write_struct(const Layout& layout, const Value& value, bool carries);
    void note_unknown(const Layout& layout, const std::string& key, bool carried);
    void write_leaf(const Layout& layout, const Value& value);
    void write_in_range(Kind kind, const Value& value, const Range* range);
    void write_enum(const Layout& layout, const Value& value);
    void write_flags(const Layout& layout, const Value& value);
    void write_time(const Layout& layout, const Value& value);
    void write_bytes(const Value& value);
    void write_sequence(const Layout& layout, const Value& value, const Range* range);
    void write_map(const Layout& layout, const Value& value);
    void write_variant(const Layout& layout, const Value& value);
    void write_open_enum(const Layout& closed, const Value& value);
    void write_shared(const Layout& content, const Value& value);
    void note_carried(std::string_view what, const std::string& name, std::string_view hint);

    template <class T>
    bool check(const Result<T>& result) {
        if (!result.has_value()) {
            fail(result.error());
        }
        return result.has_value();
    }
    void fail(Error error) { report_({std::move(error), trail_.path()}, Severity::error, {}); }
    void warn(Warning warning, std::string_view topic) {
        report_({std::move(warning), trail_.path()}, Severity::warning, topic);
    }

    ByteWriter& out_;
    Options options_;
    Report report_;
    Trail trail_;
};

/// Hands what a ValueToRow or an ValueMigrator reports of a row to the problems, with its place.
void report_fault(Fault fault, ValueToRow::Severity severity, const Table& table, std::size_t row, Problems& problems);

/// The row that holds exactly this value, if the layout has one.
[[nodiscard]] std::optional<Bytes> exact_row(const Layout& layout, const Value& value);

} // namespace keepsake::detail
