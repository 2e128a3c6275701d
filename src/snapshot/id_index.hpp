#pragma once

#include "snapshot/id_column.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

namespace keepsake::detail {

/// Finds an id's position in a column. An id's low bits address a table directly, which suits handles; those that
/// collide are searched by halves, so no choice of ids makes it slow or large.
class IdIndex {
public:
    using Position = std::uint32_t;
    static constexpr Position absent = UINT32_MAX;

    IdIndex() : IdIndex{IdColumn{}} {}
    explicit IdIndex(const IdColumn& ids);

    [[nodiscard]] Position find(Id id) const noexcept {
        const Position position = slots_[static_cast<std::size_t>(bits_of(id) & mask_)];
        return position == absent || ids_[position] == id ? position : find_collided(id);
    }
    [[nodiscard]] bool contains(Id id) const noexcept { return find(id) != absent; }
    /// Calls `visit(row, position)` for each id of a column; the position may be `absent`.
    template <class Visit>
    void for_each_position(const IdColumn& column, Visit visit) const {
        if (collided_.empty() && !column.aliases()) {
            return column.for_each(
                [&visit, slots = slots_.data(), ids = ids_.data(), mask = mask_](std::size_t row, Id id) {
                    const Position position = slots[bits_of(id) & mask];
                    visit(row, position != absent && ids[position] == id ? position : absent);
                });
        }
        std::array<Id, block_size> wanted{};
        std::array<Position, block_size> positions{};
        for (std::size_t first = 0, size = column.size(); first < size; first += block_size) {
            const std::size_t count = std::min(block_size, size - first);
            column.read(first, {wanted.data(), count});
            find_block({wanted.data(), count}, positions.data());
            for (std::size_t i = 0; i < count; ++i) {
                visit(first + i, positions[i]);
            }
        }
    }
    /// The same for those that are here. Few ids are found in many at the speed of a scan.
    template <class Visit>
    void for_each_match(const IdColumn& column, Visit visit) const {
        const auto if_found = [&](std::size_t row, Position position) {
            if (position != absent) {
                visit(row, std::size_t{position});
            }
        };
        if (ids_.size() > column.size() / 64) {
            return for_each_position(column, if_found);
        }
        for (const std::size_t row : suspects_in(column)) {
            if_found(row, find(column[row]));
        }
    }

    /// The positions of ids that came before, which find() never returns.
    [[nodiscard]] std::span<const Position> repeats() const noexcept { return repeats_; }

private:
    static constexpr std::size_t block_size = 256;

    /// Step by step for all of them, so that their cache misses overlap.
    void find_block(std::span<const Id> wanted, Position* positions) const noexcept;
    [[nodiscard]] Position find_collided(Id id) const noexcept;
    /// The rows whose ids have the low bits of one that is here.
    [[nodiscard]] std::vector<std::size_t> suspects_in(const IdColumn& column) const;

    std::vector<Id> ids_;
    std::uint64_t mask_ = 0;
    std::vector<Position> slots_;
    std::vector<std::pair<Id, Position>> collided_;
    std::vector<Position> repeats_;
};

} // namespace keepsake::detail
