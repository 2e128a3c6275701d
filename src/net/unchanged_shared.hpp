#pragma once

#include "delta/delta_data.hpp"

namespace keepsake::detail {

// A changed row has all of each shared object that it leads to. So a client says which fields it has left alone, and
// the server keeps its own values of those: they may be newer, or refer to what the client does not see.

/// For the header of a `changes` message; null if there are none. `changes` lead from `before` to `after`.
[[nodiscard]] Value list_unchanged_shared(const DeltaData& changes, const SnapshotData& before,
                                          const SnapshotData& after);

[[nodiscard]] Result<SharedFields> read_unchanged_shared(const Value& list);

} // namespace keepsake::detail
