#pragma once

#include "delta/delta_data.hpp"

namespace keepsake::detail {

// Every format holds a delta's splices as one change of the scene's section, which readers without splices refuse.

/// The delta with that change in place of its splices.
[[nodiscard]] DeltaData with_splice_record(DeltaData delta);
/// The reverse, for a delta that was just read.
void take_splice_record(DeltaData& delta, Problems& problems);

} // namespace keepsake::detail
