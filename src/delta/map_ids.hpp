#pragma once

#include "delta/delta_data.hpp"
#include "snapshot/references.hpp"
#include "snapshot/renumber.hpp"

namespace keepsake::detail {

/// For one side of some changes, whose rows may be sparse, or which may have none.
void map_rows(Table& table, const RowChange& change, ReferenceMapper& mapper);

/// Maps the references in one side of a delta, sparse rows included. No two ids may get the same.
void map_references(DeltaData& delta, DeltaSide side, FunctionRef<Id(Id)> map);

/// Gives entities other ids, wherever those stand. No splice may have references.
void renumber(DeltaData& delta, const IdMap& new_ids);

} // namespace keepsake::detail
