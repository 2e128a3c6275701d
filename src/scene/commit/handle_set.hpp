#pragma once

#include "scene/id_table.hpp"
#include "snapshot/table.hpp"

#include <span>
#include <vector>

namespace keepsake::detail {

/// A set of handles, of which no two share a slot.
class HandleSet {
public:
    void add(entt::entity handle) {
        if (slot_of(handle) >= by_slot_.size()) {
            by_slot_.resize(std::max(slot_of(handle) + 1, by_slot_.size() * 2), entt::null);
        }
        by_slot_[slot_of(handle)] = handle;
    }
    [[nodiscard]] bool contains(entt::entity handle) const noexcept {
        return slot_of(handle) < by_slot_.size() && by_slot_[slot_of(handle)] == handle;
    }

private:
    std::vector<entt::entity> by_slot_;
};

/// The handles of `present` that `wanted` lacks, in time for what differs. Tombstones are left out.
[[nodiscard]] std::vector<entt::entity> surplus_of(Handles present, Handles wanted);

/// A pool's entities with its gaps put back between them.
[[nodiscard]] std::vector<entt::entity> with_gaps(Handles handles, std::span<const Gap> gaps);
/// Appends them with a tombstone for each gap, which keeps their positions in step with the pool's.
void append_aligned(Handles handles, std::vector<Gap> gaps, std::vector<entt::entity>& out);

} // namespace keepsake::detail
