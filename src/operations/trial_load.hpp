#pragma once

#include "schema/compiled_schema.hpp"
#include "schema/object_reader.hpp"
#include "snapshot/table.hpp"

namespace keepsake::detail {

/// Builds the game's objects from the rows of a save as a load would, to see whether the game's code refuses one.
class TrialLoad {
public:
    /// Of the types that have a validator; with `converters`, also of those whose converters, setters or containers
    /// could refuse.
    TrialLoad(const CompiledSchema& schema, bool converters);

    [[nodiscard]] bool empty() const noexcept { return types_.empty(); }
    /// Then it cannot run on another thread.
    [[nodiscard]] bool takes_scene() const noexcept { return std::ranges::any_of(types_, &StoredType::takes_scene); }
    [[nodiscard]] bool covers(const Table& table) const noexcept { return type_of(table) != nullptr; }
    /// False, with a warning for each, if rows are refused. The table must be covered, and must not dangle.
    [[nodiscard]] bool passes(const Table& table, ObjectReader::HandleOf handle_of, const ConverterScenes& scenes,
                              Problems& problems) const;

private:
    [[nodiscard]] const StoredType* type_of(const Table& table) const noexcept;

    std::vector<const StoredType*> types_;
};

} // namespace keepsake::detail
