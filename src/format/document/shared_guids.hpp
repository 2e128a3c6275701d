#pragma once

#include "format/document/marks.hpp"
#include "snapshot/snapshot_data.hpp"

namespace keepsake::detail {

/// ESEngine marks each entity of a prefab instance with a component of this name.
inline constexpr std::string_view esengine_instance_type = "PrefabInstance";

/// ESEngine gives every instance of a prefab the same guids. The first instance keeps them and the later ones get new
/// guids, the same at each reading. What an instance says of its own parts, by reference or by guid, follows them.
void separate_shared_guids(SnapshotData& world, PendingReferences& references, Problems& problems);

} // namespace keepsake::detail
