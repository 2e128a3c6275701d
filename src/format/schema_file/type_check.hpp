#pragma once

#include "format/schema_file/findings.hpp"
#include "format/schema_file/model.hpp"

#include <deque>
#include <set>
#include <tuple>

namespace keepsake::detail {

/// Follows saved types into today's as the ValueMigrator and the ValueToRow follow saved values, and reports where some
/// value would not arrive.
class TypeChecker {
public:
    /// `types` are all of today's structs and dictionaries.
    TypeChecker(const SchemaModel& before, const Names& types, Findings& findings)
        : before_{before}, types_{types}, findings_{findings} {}

    /// The rows of a table, and all that is inside them.
    void check(const TableType& saved, const Layout& current);
    /// Whether some archive reaches today's code without a migration on its way.
    [[nodiscard]] bool has_unmigrated_archive() const noexcept { return has_unmigrated_archive_; }

private:
    /// Where in a field the walk is.
    struct Spot {
        std::string place;
        /// Today's struct that has the field.
        const Layout* owner = nullptr;
        const Range* old_range = nullptr;
        const Range* new_range = nullptr;
        /// In a map's key or a set's element, where two values must not become one.
        bool in_key = false;
    };
    /// A saved struct, today's, and whether they are in a key.
    using Pair = std::tuple<const Layout*, const Layout*, bool>;

    void check_struct(const Layout& before, const Layout& after, bool in_key);
    /// False if the fields are a migration's business, or cannot be reached at all.
    bool check_versions(const Layout& before, const Layout& after);
    void check_fields(const Layout& before, const Layout& after, bool in_key);
    void check_value(const Layout& before, const Layout& after, const Spot& spot);
    /// False if the kinds do not go together.
    bool check_parts(const Layout& before, const Layout& after, const Spot& spot);
    bool check_sequence(const Layout& before, const Layout& after, const Spot& spot);
    bool check_map(const Layout& before, const Layout& after, const Spot& spot);
    void check_enum(const Layout& before, const Layout& after, const Spot& spot);
    void check_variant(const Layout& before, const Layout& after, const Spot& spot);
    void check_numbers(const Layout& before, const Layout& after, const Spot& spot);
    void fail(const Spot& spot, std::string_view change, std::string_view other_remedy = {});

    const SchemaModel& before_;
    const Names& types_;
    Findings& findings_;
    const TableType* saved_ = nullptr;
    /// Structs wait their turn, so the stack is never deeper than one field's type.
    std::deque<Pair> waiting_;
    std::set<Pair> met_;
    bool has_unmigrated_archive_ = false;
};

} // namespace keepsake::detail
