#pragma once

#include "merge/disputes.hpp"

#include <keepsake/error.hpp>

namespace keepsake::detail {

/// Works out which entity is which. During a merge each goes by one id, which is the base's if it has one there.
class MergeIds {
public:
    /// Renumbers the two sides to those ids.
    MergeIds(const SnapshotData& base, SnapshotData& ours, SnapshotData& theirs);

    [[nodiscard]] const Doubts& doubts() const noexcept { return doubts_; }

    /// From those to the ids of the result. An id merges like a field; of two entities that want one, ours gets it.
    /// An id that no side spells gives way to any other.
    [[nodiscard]] IdMap settle(const Sides& sides, const IdColumn& entities, std::vector<Warning>& warnings) const;

private:
    FreshIds unused_;
    /// Back to the ids that each side came with.
    IdMap our_ids_;
    IdMap their_ids_;
    Doubts doubts_;
};

/// Those of `entities` whose id neither side spells.
[[nodiscard]] IdColumn still_made_up(const Sides& sides, const IdColumn& entities);

} // namespace keepsake::detail
