#pragma once

#include "merge/conflicts.hpp"

#include <set>

namespace keepsake::detail {

/// Lists the conflicts of each side's deleted entities with the other's changes, and takes the dead out of `parents`.
/// What we deleted is dead. Returns what they deleted and we still need, which stays with its subtree and its
/// ancestors.
[[nodiscard]] std::set<Id> merge_deletions(const Sides& sides, IdMap& parents, Conflicts& conflicts);

} // namespace keepsake::detail
