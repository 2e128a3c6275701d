#pragma once

#include "merge/conflicts.hpp"

namespace keepsake::detail {

/// The parent of each entity that we have or they added; `no_id` for a root. There is no cycle, and no parent that we
/// deleted.
[[nodiscard]] IdMap merge_parents(const Sides& sides, Conflicts& conflicts);

/// The `parent` table for these parents, with the siblings of both sides in order.
[[nodiscard]] Table merge_siblings(const Sides& sides, const IdMap& parents, Conflicts& conflicts);

} // namespace keepsake::detail
