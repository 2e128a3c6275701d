#pragma once

#include "migrate/rows_as_values.hpp"
#include "prefab/arriving_kinds.hpp"
#include "prefab/present_rows.hpp"

namespace keepsake::detail {

/// Gives the instances that follow their prefabs today's value of all that they do not override, and notes what they
/// do.
class RowFollower {
public:
    /// How the save has the rows of its instances.
    enum class Form : std::uint8_t {
        /// Whole, and their kinds list the overrides.
        listed,
        /// Whatever is there is an override.
        thin,
        /// Thin rows that were filled from the saved bases, where there are any, for a scene migration.
        filled,
    };

    RowFollower(SnapshotData& world, const ArrivingInstances& arriving, Form form, const Catalog& catalog,
                MigrationLog& log, Problems& problems);

    /// `wants` says which of the prefabs' component types to add.
    void run(FunctionRef<bool(std::string_view)> wants);

    [[nodiscard]] const OverrideEditor& editor() const noexcept { return editor_; }
    [[nodiscard]] std::span<const OverrideEditor::State> states() const noexcept { return states_; }
    [[nodiscard]] bool has_own_data(std::size_t link) const {
        return has_own_data_[link] || !instances_.kind(link).overrides.empty();
    }

private:
    /// The steps that name a type's pieces.
    struct Steps;

    [[nodiscard]] bool is_filled(std::size_t link) const noexcept {
        return form_ == Form::filled && arriving_.of(link).saved && arriving_.of(link).saved->base;
    }
    [[nodiscard]] const BaseRow* note_present(std::size_t link, const TableType& type, const Steps& steps);
    [[nodiscard]] Value saved_base(std::size_t link, const std::string& type) const;

    void follow_bytes(Table& table, const TableTypePtr& current);
    void follow_values(Table& table, const TableType& current);
    /// Leaves `own` only its overrides, at today's version, and `inherited` the rest, if that is known.
    /// False after an error.
    bool migrate(RowsAsValues& rows, const Table& table, const TableType& current, std::size_t row, std::size_t link,
                 Value& own, Value& inherited);
    void follow_unknown(Table& table);
    void add_absent(FunctionRef<bool(std::string_view)> wants);

    SnapshotData& world_;
    const ArrivingInstances& arriving_;
    Form form_;
    const Catalog& catalog_;
    MigrationLog& log_;
    Problems& problems_;
    Instances instances_{world_, arriving_.links, arriving_.targets};
    PresentRows present_{instances_};
    OverrideEditor editor_{arriving_.targets};
    std::vector<OverrideEditor::State> states_;
    std::vector<bool> has_own_data_;
    std::vector<Table> new_tables_;
};

} // namespace keepsake::detail
