#pragma once

#include "merge/conflicts.hpp"

#include <set>

namespace keepsake::detail {

/// Where it is not sure which entity is which, in the ids of the merge.
struct Doubts {
    /// Entities of the base of which it is not sure what became on that side.
    std::set<Id> ours;
    std::set<Id> theirs;
    /// An addition of ours, and one of theirs that may be meant as the same.
    IdMap rivals;
};

/// Lists a conflict for each doubt that matters, and returns the entities that are to stay as we have them.
/// A doubt about one side does not matter if the other left the entity alone.
[[nodiscard]] std::set<Id> find_disputes(const Sides& sides, const Doubts& doubts, Conflicts& conflicts);

} // namespace keepsake::detail
