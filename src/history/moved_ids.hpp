#pragma once

#include "scene/id_watchers.hpp"

#include <deque>

namespace keepsake::detail {

/// The ids that entities have got since a timeline's ticks were recorded. A tick stays as it is, and takes them on its
/// way out.
class MovedIds {
public:
    /// `last_tick` is the newest that can have the old ids.
    void note(const IdChange& change, const std::shared_ptr<const Lineage>& lineage, std::uint64_t last_tick);
    void forget_before(std::uint64_t tick) noexcept;
    void clear() noexcept { entries_.clear(); }

    /// Gives the entities of a capture the ids that they have now. It is as exact as before.
    void apply(Snapshot& snapshot) const;

private:
    struct Entry {
        IdMove move;
        std::shared_ptr<const Lineage> lineage;
        std::uint64_t last_tick = 0;
    };

    std::deque<Entry> entries_;
};

} // namespace keepsake::detail
