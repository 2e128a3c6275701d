#pragma once

#include "delta/compare.hpp"
#include "scene/id_table.hpp"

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

using Handles = std::span<const entt::entity>;

[[nodiscard]] inline Handles handles_in(const entt::sparse_set& pool) noexcept {
    return {pool.data(), pool.size()};
}

[[nodiscard]] inline Positions differing_handles(Handles left, Handles right) {
    const auto column = [](Handles handles) {
        IdColumn ids;
        ids.borrow({handles.data(), handles.size_bytes()}, sizeof(entt::entity));
        return ids;
    };
    return differing_ids(column(left), column(right));
}

} // namespace keepsake::detail
