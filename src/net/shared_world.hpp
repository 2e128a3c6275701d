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

} // namespace keepsake::detail
