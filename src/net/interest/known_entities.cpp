#include "net/interest/known_entities.hpp"

namespace keepsake::detail {

EntityIndex KnownEntities::insert(Slot slot) {
    if (free_.empty()) {
        free_.push_back(static_cast<EntityIndex>(slots_.size()));
        slots_.push_back(no_slot);
    }
    if (slots_.size() > table_.size() / 8 * 5) {
        table_.assign(table_.size() * 2, absent);
        for (EntityIndex index = 0; index < slots_.size(); ++index) {
            slots_[index] != no_slot ? void(table_[place_of(slots_[index])] = index) : void();
        }
    }
    const EntityIndex index = table_[place_of(slot)] = free_.back();
    free_.pop_back();
    slots_[index] = slot;
    return index;
}

EntityIndex KnownEntities::erase(Slot slot) noexcept {
    const std::size_t mask = table_.size() - 1;
    std::size_t hole = place_of(slot);
    const EntityIndex index = table_[hole];
    // Those that have had to pass the hole move up into it.
    for (std::size_t place = (hole + 1) & mask; table_[place] != absent; place = (place + 1) & mask) {
        if (((place - home_of(slots_[table_[place]])) & mask) >= ((place - hole) & mask)) {
            table_[hole] = table_[place];
            hole = place;
        }
    }
    table_[hole] = absent;
    slots_[index] = no_slot;
    return index;
}

} // namespace keepsake::detail
