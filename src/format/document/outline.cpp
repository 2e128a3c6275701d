#include "format/document/outline.hpp"

#include <algorithm>
#include <numeric>

namespace keepsake::detail {

namespace {

/// A radix sort over the bits in which the ids differ, several times as fast as comparing them.
void sort_by_id(std::vector<std::pair<Id, Outline::Position>>& entities) {
    constexpr unsigned digit_bits = 11;
    constexpr std::uint64_t digit_mask = (1U << digit_bits) - 1;
    std::uint64_t differing = 0;
    for (const auto& entity : entities) {
        differing |= bits_of(entity.first) ^ bits_of(entities.front().first);
    }
    auto sorted = entities;
    for (unsigned shift = 0; shift < 64 && differing >> shift != 0; shift += digit_bits) {
        std::vector<std::size_t> starts(digit_mask + 2);
        for (const auto& entity : entities) {
            ++starts[(bits_of(entity.first) >> shift & digit_mask) + 1];
        }
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (const auto& entity : entities) {
            sorted[starts[bits_of(entity.first) >> shift & digit_mask]++] = entity;
        }
        entities.swap(sorted);
    }
}

} // namespace

template <class Item>
template <class Produce>
void Outline::Lists<Item>::build(std::size_t entities, Produce produce) {
    // Counts go two places on, so that filling leaves each list's end where the next one starts.
    starts.assign(entities + 2, 0);
    produce([&](Position entity, Item) { ++starts[entity + 2]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    items.resize(starts.back());
    produce([&](Position entity, Item item) { items[starts[entity + 1]++] = item; });
}

Outline::Outline(const SnapshotData& world) : tables_{world.sorted_tables()} {
    std::erase_if(tables_, [](const Table* table) { return table->type->role != Role::component; });
    const IdIndex index{world.entities};
    const std::size_t count = world.entities.size();

    components_.build(count, [&](auto add) {
        for (std::uint32_t table = 0; table < tables_.size(); ++table) {
            tables_[table]->ids.for_each(
                [&](std::size_t row, Id id) { add(index.find(id), Cell{table, static_cast<std::uint32_t>(row)}); });
        }
    });
    children_.build(count, [&](auto add) {
        if (const Table* parents = world.find(Property::parent)) {
            parents->ids.for_each([&](std::size_t row, Id id) {
                add(index.find(ByteReader{parents->row(row)}.get<Id>()), index.find(id));
            });
        }
    });

    std::vector<bool> is_child(count);
    for (const Position child : children_.items) {
        is_child[child] = true;
    }
    std::vector<std::pair<Id, Position>> roots;
    roots.reserve(count - children_.items.size());
    world.entities.for_each([&](std::size_t position, Id id) {
        if (!is_child[position]) {
            roots.emplace_back(id, static_cast<Position>(position));
        }
    });
    sort_by_id(roots);
    roots_.reserve(roots.size());
    std::ranges::transform(roots, std::back_inserter(roots_), &std::pair<Id, Position>::second);
}

} // namespace keepsake::detail
