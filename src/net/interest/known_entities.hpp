#pragma once

#include "net/interest/sent_world.hpp"
#include "net/wire/update.hpp"

namespace keepsake::detail {

/// The entities that a feed's clients have, under the short indexes that they know them by. It takes about twelve bytes
/// for each.
class KnownEntities {
public:
    static constexpr EntityIndex absent = UINT32_MAX;

    KnownEntities() { insert(scene_slot); }

    [[nodiscard]] EntityIndex find(Slot slot) const noexcept { return table_[place_of(slot)]; }
    [[nodiscard]] bool contains(Slot slot) const noexcept { return find(slot) != absent; }
    /// By index, with `no_slot` for one that is free.
    [[nodiscard]] std::span<const Slot> slots() const noexcept { return slots_; }

    EntityIndex insert(Slot slot);
    /// Its index is not given again before recycle().
    EntityIndex erase(Slot slot) noexcept;
    void recycle(EntityIndex index) { free_.push_back(index); }

private:
    [[nodiscard]] std::size_t home_of(Slot slot) const noexcept {
        return static_cast<std::size_t>(slot * std::uint64_t{0x9e3779b97f4a7c15} >> 32) & (table_.size() - 1);
    }
    /// Where it is, or would go.
    [[nodiscard]] std::size_t place_of(Slot slot) const noexcept {
        std::size_t place = home_of(slot);
        while (table_[place] != absent && slots_[table_[place]] != slot) {
            place = (place + 1) & (table_.size() - 1);
        }
        return place;
    }

    std::vector<Slot> slots_;
    std::vector<EntityIndex> free_;
    /// A hash table of indexes, by their slots.
    std::vector<EntityIndex> table_ = std::vector<EntityIndex>(8, absent);
};

} // namespace keepsake::detail
