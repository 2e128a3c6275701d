#pragma once

#include "schema/compiled_schema.hpp"
#include "snapshot/snapshot_data.hpp"

namespace keepsake::detail {

/// Reports what a load of plain data into the type that it names would.
void check_plain_data(SnapshotData& world, const CompiledSchema& schema, Problems& problems);

} // namespace keepsake::detail
