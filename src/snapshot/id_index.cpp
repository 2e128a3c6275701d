#include "snapshot/id_index.hpp"

#include "base/processor.hpp"

#include <algorithm>
#include <bit>

namespace keepsake::detail {

IdIndex::IdIndex(const IdColumn& ids) : ids_(ids.size()) {
    // Large enough for the slots of default handles to go without collisions, unless they are few and far apart.
    constexpr std::uint64_t slot_bits = 0xfffff;
    ids.read(0, ids_);
    std::int32_t lowest = slot_bits;
    std::int32_t highest = 0;
    for (const Id id : ids_) {
        const auto slot = static_cast<std::int32_t>(bits_of(id) & slot_bits);
        lowest = std::min(lowest, slot);
        highest = std::max(highest, slot);
    }
    const auto least = std::bit_ceil<std::uint64_t>(ids_.size());
    const auto spread = static_cast<std::uint64_t>(std::max(highest - lowest, 0));
    mask_ = std::clamp(std::bit_ceil(spread + 1), least, least * 8) - 1;

    slots_.assign(static_cast<std::size_t>(mask_) + 1, absent);
    Position* slots = slots_.data();
    const std::uint64_t mask = mask_;
    Position position = 0;
    for (const Id id : ids_) {
        Position& slot = slots[bits_of(id) & mask];
        if (slot == absent) [[likely]] {
            slot = position;
        } else if (ids_[slot] == id) {
            repeats_.push_back(Position{position});
        } else {
            collided_.emplace_back(id, Position{position});
        }
        ++position;
    }
    std::ranges::sort(collided_);
    for (std::size_t i = 1; i < collided_.size(); ++i) {
        if (collided_[i].first == collided_[i - 1].first) {
            repeats_.push_back(collided_[i].second);
        }
    }
}

void IdIndex::find_block(std::span<const Id> wanted, Position* positions) const noexcept {
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        positions[i] = slots_[static_cast<std::size_t>(bits_of(wanted[i]) & mask_)];
    }
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        prefetch(ids_.data(), positions[i] * sizeof(Id));
    }
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        if (positions[i] != absent && ids_[positions[i]] != wanted[i]) [[unlikely]] {
            positions[i] = find_collided(wanted[i]);
        }
    }
}

std::vector<std::size_t> IdIndex::suspects_in(const IdColumn& column) const {
    std::array<std::uint8_t, 1U << 14> marks{};
    for (const Id id : ids_) {
        marks[(column.aliases() ? column.aliases()->handle_of(id) : bits_of(id)) % marks.size()] = 1;
    }
    std::vector<std::size_t> rows;
    const std::byte* first = column.bytes().data();
    const auto is_marked = [&, width = column.width()](std::size_t row) {
        return marks[load_unaligned<std::uint16_t>(first + row * width) % marks.size()];
    };
    // One branch for a few rows, because nearly all fail.
    constexpr std::size_t few = 8;
    for (std::size_t start = 0, count = column.size(); start < count; start += few) {
        unsigned any = count - start < few ? 1 : 0;
        for (std::size_t row = 0; count - start >= few && row < few; ++row) {
            any |= is_marked(start + row);
        }
        for (std::size_t row = start; any != 0 && row < std::min(start + few, count); ++row) {
            if (is_marked(row) != 0) {
                rows.push_back(row);
            }
        }
    }
    return rows;
}

IdIndex::Position IdIndex::find_collided(Id id) const noexcept {
    const auto found = std::ranges::lower_bound(collided_, id, {}, &std::pair<Id, Position>::first);
    return found != collided_.end() && found->first == id ? found->second : absent;
}

} // namespace keepsake::detail
