#pragma once

/// @file
/// Finds desyncs between two worlds. Both functions look at the scene's name, data and resources, and at entities by id
/// with their hierarchy and components. A reference to an entity that is not in the snapshot counts as null.

#include <keepsake/snapshot.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace keepsake {

/// What counts as a difference. Checksums compare only if they were made with the same options.
struct CompareOptions {
    /// Also what decides the future of a simulation: the order of each pool, and the free list. A replica's differ.
    bool order = false;
};

/// Equal for equal worlds, in any process on any platform that describes the same types.
[[nodiscard]] std::uint64_t checksum(const Snapshot& world, const CompareOptions& options = {});

/// Nothing if there is none. Else, for the entity with the lowest id: `~ entity 7 "Hero", Health.current: 80 -> 50`.
[[nodiscard]] std::optional<std::string> first_difference(const Snapshot& left, const Snapshot& right,
                                                          const CompareOptions& options = {});

} // namespace keepsake
