#include "base/number_map.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace keepsake::detail {

std::size_t NumberMap::search_on(std::uint64_t key, std::size_t place) const noexcept {
    // Its neighbours are in the cache already.
    for (const std::size_t next : {place ^ 1, place ^ 2, place ^ 3}) {
        if (cells_[next].key == key || cells_[next].key == absent) {
            return next;
        }
    }
    std::uint64_t hash = (key ^ seed_ ^ key >> 32) * 0xbf58476d1ce4e5b9;
    hash = (hash ^ hash >> 29) * 0x94d049bb133111eb;
    // An odd step reaches every cell.
    const auto step = static_cast<std::size_t>(hash >> 32 | 1);
    do {
        place = (place + step) & (cells_.size() - 1);
    } while (cells_[place].key != key && cells_[place].key != absent);
    return place;
}

void NumberMap::reserve(std::size_t count) {
    const std::size_t needed = std::bit_ceil(std::max<std::size_t>(count, 4) * 2);
    if (needed <= cells_.size() && keys_ * 2 < cells_.size()) {
        return;
    }
    for (const Cell& cell : std::exchange(cells_, std::vector<Cell>(needed))) {
        if (cell.value != absent) {
            cells_[place_of(cell.key)] = cell;
        }
    }
    keys_ = size_;
}

void NumberMap::set(std::uint64_t key, std::uint64_t value) {
    if (keys_ * 2 >= cells_.size()) {
        reserve(size_ + size_ / 2 + 1);
    }
    Cell& cell = cells_[place_of(key)];
    keys_ += cell.key == absent ? 1 : 0;
    size_ += cell.value == absent ? 1 : 0;
    cell = {key, value};
}

void NumberMap::erase(std::uint64_t key) noexcept {
    if (contains(key)) {
        cells_[place_of(key)].value = absent;
        --size_;
    }
}

} // namespace keepsake::detail
