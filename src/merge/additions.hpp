#pragma once

#include "delta/matching.hpp"
#include "merge/disputes.hpp"

namespace keepsake::detail {

/// Finds the entities that both sides added, and gives theirs our id in `of_theirs`. Any other addition of theirs gets
/// an id that we do not have. The pairings lead from the base to each side, and the maps from each side to the merge.
void match_additions(const Pairing& ours, const IdMap& of_ours, const Pairing& theirs, IdMap& of_theirs,
                     FreshIds& fresh, Doubts& doubts);

} // namespace keepsake::detail
