#pragma once

#include "format/decoded.hpp"

#include <span>

// A region in the database is a packed save, with the store's ids. An entity of another region that it refers to is in
// it too, with only the component `ks.Away`. So it does not dangle, and diffs, patches and migrations work as on any.

namespace keepsake::detail {

inline constexpr std::string_view away_type = "ks.Away";

/// A save with its bytes, from which it may borrow.
struct RegionSave {
    /// Null for a region that holds nothing.
    std::shared_ptr<const Bytes> bytes;
    SnapshotData world;
    IdIndex index;
};

/// Reads a checkpoint and applies the deltas after it. `source` leads the messages.
Result<RegionSave> read_region_save(std::vector<Bytes> parts, std::string_view source, const Limits& limits,
                                    KnownTypes* known_types = nullptr);

void add_away(SnapshotData& world, std::span<const Id> entities);
[[nodiscard]] std::vector<Id> away_in(const SnapshotData& world);
/// Takes their mark off, and leaves them among the entities.
void unmark_away(SnapshotData& world);
/// The others.
[[nodiscard]] std::vector<Id> members_of(const SnapshotData& world);

} // namespace keepsake::detail
