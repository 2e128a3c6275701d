#pragma once

#include "snapshot/id_column.hpp"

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
        const Position position = slots_[bits_of(id) & mask_];
        return position == absent || ids_[position] == id ? position : find_collided(id);
    }
    [[nodiscard]] bool contains(Id id) const noexcept { return find(id) != absent; }
    /// Calls `visit(row, position)` for each id of a column that is here. Few ids are found in many at the speed of a
    /// scan.
    template <class Visit>
    void for_each_match(const IdColumn& column, Visit visit) const {
        const auto look_up = [&](std::size_t row, Id id) {
            if (const Position position = find(id); position != absent) {
                visit(row, std::size_t{position});
            }
        };
        if (ids_.size() > column.size() / 64) {
            return column.for_each(look_up);
        }
        for (const std::size_t row : suspects_in(column)) {
            look_up(row, column[row]);
        }
    }

    /// The positions of ids that came before, which find() never returns.
    [[nodiscard]] std::span<const Position> repeats() const noexcept { return repeats_; }

private:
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
