#pragma once

#include "delta/delta_data.hpp"
#include "snapshot/renumber.hpp"

namespace keepsake::detail {

/// Maps the references in one side of a delta, sparse rows included. No two ids may get the same.
void map_references(DeltaData& delta, DeltaSide side, FunctionRef<Id(Id)> map);

/// Gives entities other ids, wherever those stand. No splice may have references.
void renumber(DeltaData& delta, const IdMap& new_ids);

} // namespace keepsake::detail
