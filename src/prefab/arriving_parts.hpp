#pragma once

#include "prefab/arriving_kinds.hpp"
#include "prefab/instances.hpp"

namespace keepsake::detail {

/// Gives the instances that follow their prefabs the parts that those have gained, the names and places of those that
/// were renamed or moved, and what a level leaves unsaid. True if entities came. `next_id` may be empty.
bool follow_parts(SnapshotData& world, ArrivingInstances& arriving, const std::function<Id()>& next_id,
                  Problems& problems);

/// The parts that today's prefab no longer has go too, unless they or anything below them have something of their own.
/// It warns of those that stay.
[[nodiscard]] std::set<Id> stale_parts(const SnapshotData& world, const ArrivingInstances& arriving,
                                       FunctionRef<bool(std::size_t link)> has_own_data, Problems& problems);

} // namespace keepsake::detail
