#pragma once

#include "prefab/base.hpp"
#include "prefab/kind.hpp"

// A prefab as saves hold it: a Value, so that any format and any tool can carry it. docs/prefabs.md specifies it.

namespace keepsake::detail {

class CompiledSchema;

[[nodiscard]] Value record_of(const std::vector<BasePart>& parts);

/// The parts of a record, without rows. Null if it is not sound.
[[nodiscard]] BasePtr read_base(Value record);

/// A part's component as it was saved, or null. `id_of` gives the id for the index of a part.
[[nodiscard]] Value saved_component(const PrefabBase& base, std::size_t part, std::string_view type,
                                    FunctionRef<Id(std::size_t)> id_of);
/// The type of those Values.
[[nodiscard]] TableTypePtr saved_type(const PrefabBase& base, const std::string& type);
/// The names of a part's components.
[[nodiscard]] std::vector<std::string> saved_components(const PrefabBase& base, std::size_t part);

/// With rows of today's types, for a prefab that the library lacks. What the schema does not know stays in the record.
[[nodiscard]] BasePtr fitted_base(const PrefabBase& saved, const CompiledSchema& schema, const ConverterScenes& scenes);

/// The part has the components that its overrides name, with their defaults.
[[nodiscard]] BasePtr guessed_base(const PartKind& kind, const CompiledSchema& schema, const ConverterScenes& scenes);

} // namespace keepsake::detail
