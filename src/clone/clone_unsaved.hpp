#pragma once

#include "clone/clone_map.hpp"

// For entities that have their saved data from a file or a capture, and take the rest from an original.

namespace keepsake::detail {

/// What a pool holds that no save does.
enum class UnsavedPart : std::uint8_t { nothing, members, components };

/// The library's own pools hold nothing, and nor do those that make an entity Transient: what was saved was not.
[[nodiscard]] UnsavedPart unsaved_part_of(const CompiledSchema& schema, entt::id_type name,
                                          const entt::sparse_set& pool);

/// Gives the targets of the wanted sources one part. Members go into the components that a target has. A component that
/// it has already stays as it is. The sources must be copies themselves, which proves that they can be copied.
void clone_unsaved(const ClonePairs& pairs, UnsavedPart part, FunctionRef<bool(std::size_t source)> wanted);

} // namespace keepsake::detail
