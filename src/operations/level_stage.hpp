#pragma once

#include "level/level.hpp"

// A stage of AuthoredInstances can be narrowed to some keys, so that an instance can take its own along. It then lists
// them in its metadata, and has other instances only as the targets of references.

namespace keepsake::detail {

struct StageKeys {
    /// Of the Placed entities of instances that it speaks for.
    LevelKeys keys;
    bool is_narrowed = false;
};

/// None if it cannot be read.
[[nodiscard]] StageKeys keys_of_stage(ByteView stage, const Limits& limits);
/// Empty on failure. It needs no schema.
[[nodiscard]] Bytes narrow_stage(ByteView stage, const LevelKeys& keys, const Limits& limits);
/// For a stage that was read and has its links' key: the entities that it speaks for, if it is narrowed.
[[nodiscard]] std::optional<std::set<Id>> narrowed_to(const SnapshotData& stage);

} // namespace keepsake::detail
