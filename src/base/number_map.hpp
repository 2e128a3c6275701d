#pragma once

#include "base/processor.hpp"

#include <cstdint>
#include <vector>

namespace keepsake::detail {

/// A hash map of 64-bit numbers. A key's low bits are its first place, so a walk over handles reads memory in order.
/// Its later places cannot be foreseen, so no file's choice of ids makes it slow.
class NumberMap {
public:
    /// Neither a key nor a value.
    static constexpr std::uint64_t absent = UINT64_MAX;

    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] std::uint64_t find(std::uint64_t key) const noexcept {
        return cells_.empty() ? absent : cells_[place_of(key)].value;
    }
    [[nodiscard]] bool contains(std::uint64_t key) const noexcept { return find(key) != absent; }

    /// Starts to fetch the key's place from memory.
    void expect(std::uint64_t key) const noexcept {
        prefetch(cells_.data(), (key & (cells_.size() - 1)) * sizeof(Cell));
    }

    void set(std::uint64_t key, std::uint64_t value);
    void erase(std::uint64_t key) noexcept;
    void reserve(std::size_t count);

    /// Calls `visit(key, value)` for each, in no particular order.
    template <class Visit>
    void for_each(Visit visit) const {
        for (const Cell& cell : cells_) {
            if (cell.value != absent) {
                visit(cell.key, cell.value);
            }
        }
    }

private:
    /// An erased one keeps its key, so that searches pass over it.
    struct Cell {
        std::uint64_t key = absent;
        std::uint64_t value = absent;
    };

    /// Where the key is, or would go.
    [[nodiscard]] std::size_t place_of(std::uint64_t key) const noexcept {
        const std::size_t first = static_cast<std::size_t>(key) & (cells_.size() - 1);
        return cells_[first].key == key || cells_[first].key == absent ? first : search_on(key, first);
    }
    [[nodiscard]] std::size_t search_on(std::uint64_t key, std::size_t place) const noexcept;

    std::vector<Cell> cells_;
    std::size_t size_ = 0;
    std::size_t keys_ = 0;
    std::uint64_t seed_ = reinterpret_cast<std::uintptr_t>(this);
};

} // namespace keepsake::detail
