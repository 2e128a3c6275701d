#pragma once

#include "base/differences.hpp"
#include "snapshot/snapshot_data.hpp"

#include <keepsake/executor.hpp>

#include <span>
#include <vector>

namespace keepsake::detail {

// Two snapshots side by side, position by position. Pools change order only where something came or went, so this is a
// walk at the speed of memory, and all that follows it takes time only for what differs.

/// Rising. They include every position that only the longer side has.
using Positions = std::vector<std::size_t>;

[[nodiscard]] Positions differing_ids(const IdColumn& before, const IdColumn& after);
/// For tables of the same rows: where the id differs, or with `values` the row or its unknown fields.
[[nodiscard]] Positions differing_rows(const Table& before, const Table& after, bool values = true,
                                       const Executor& executor = {});

/// The tables of one role and name.
struct TablePair {
    std::vector<const Table*> before;
    std::vector<const Table*> after;
    /// Each side is one table, of the same rows. Only then are there `positions`.
    bool aligned = false;
    Positions positions;
};

struct Comparison {
    Positions entities;
    /// By role and name.
    std::vector<TablePair> pairs;
};

[[nodiscard]] Comparison compare_snapshots(const SnapshotData& before, const SnapshotData& after, bool values = true,
                                           const Executor& executor = {});

/// Makes `base` equal to `now`, which may borrow, by copying only what differs. `now` is left with memory to reuse.
void catch_up(SnapshotData& base, SnapshotData& now, const Comparison& comparison);

} // namespace keepsake::detail
