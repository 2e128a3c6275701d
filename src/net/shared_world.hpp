#pragma once

#include "delta/delta_data.hpp"
#include "scene/capture/baseline.hpp"

#include <span>
#include <string>

namespace keepsake::detail {

/// Takes out of a capture what does not go over the wire: these types, these keys of the scene data, and the metadata,
/// which is about saves.
void keep_shared(SnapshotData& world, std::span<const std::string> without_types,
                 std::span<const std::string> without_data);

/// Of the entities, their properties, the scene data and these types.
[[nodiscard]] std::uint64_t checksum_of(SnapshotData world, std::span<const std::string> types);

/// A delta has a row with unknown fields as a Value, and a checksum counts a row in the form that it has. This gives
/// the rows of a patched world the form that a scene's have.
[[nodiscard]] SnapshotData as_captured(SnapshotData world, const Catalog& catalog);

} // namespace keepsake::detail
