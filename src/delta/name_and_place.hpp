#pragma once

#include "delta/pairing.hpp"

namespace keepsake::detail {

/// Pairs the entities that no guid, key or id has paired: by a name that only one has, then among the children of each
/// pair, and then across parents. Where it has to guess, it notes a doubt.
void pair_by_name_and_place(Pairing& pairing);

} // namespace keepsake::detail
