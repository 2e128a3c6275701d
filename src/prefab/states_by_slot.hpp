#pragma once

#include "prefab/instances.hpp"

#include <bit>

namespace keepsake::detail {

/// The state of each entity of a world, by the low bits of its id alone. At two bytes a slot it stays in the cache
/// while the rows stream by, which an index of the links with their states does not.
class StatesBySlot {
public:
    using Cell = std::uint16_t;
    /// Several entities have the slot, or the state's number is too large.
    static constexpr Cell unsure = 0;
    static constexpr Cell no_instance = 1;
    static constexpr Cell first_state = 2;

    StatesBySlot(const IdColumn& entities, const IdColumn& links, std::span<const OverrideEditor::State> states)
        : cells_(std::bit_ceil(entities.size() + entities.size() / 4), unused) {
        Cell* const cells = cells_.data();
        const std::size_t mask = cells_.size() - 1;
        entities.for_each([=](std::size_t, Id id) {
            Cell& cell = cells[bits_of(id) & mask];
            cell = cell == unused ? no_instance : unsure;
        });
        links.for_each([=](std::size_t link, Id id) {
            Cell& cell = cells[bits_of(id) & mask];
            cell = cell == no_instance && states[link] < unused - first_state
                       ? static_cast<Cell>(first_state + states[link])
                       : unsure;
        });
    }

    /// Calls `visit(row, id, cell)` for each id of a column of the world.
    template <class Visit>
    void for_each(const IdColumn& ids, Visit visit) const {
        ids.for_each([&visit, cells = cells_.data(), mask = cells_.size() - 1](std::size_t row, Id id) {
            const Cell cell = cells[bits_of(id) & mask];
            visit(row, id, cell != unused ? cell : unsure);
        });
    }

private:
    static constexpr Cell unused = UINT16_MAX;

    std::vector<Cell> cells_;
};

} // namespace keepsake::detail
