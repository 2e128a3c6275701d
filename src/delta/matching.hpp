#pragma once

#include "delta/pairing.hpp"
#include "snapshot/renumber.hpp"

// Which entity is which in two versions of a world, for diffs and merges. The evidence goes from strong to weak: the
// guid, the Placed key, an id that both files spell and that nothing contradicts, and last the name and the place.

namespace keepsake::detail {

/// Whether both were captured from one line of a scene's history, in which an id is never used again.
[[nodiscard]] inline bool share_lineage(const SnapshotData& one, const SnapshotData& other) {
    return one.lineage && one.lineage == other.lineage;
}

/// The result refers to the profiles.
[[nodiscard]] Pairing match_entities(const Profiles& before, const Profiles& after);

/// Adds the doubts that show only in the rows of all entities. A diff has no use for them.
void doubt_by_content(Pairing& pairing);

/// The ids that make the newer world agree with the older one on which entity is which.
[[nodiscard]] IdMap ids_of_older(const Pairing& pairing, FreshIds& fresh);

} // namespace keepsake::detail
