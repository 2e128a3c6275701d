#include "snapshot/integrity.hpp"

#include "base/text.hpp"

#include <keepsake/guid.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace keepsake::detail {
namespace {

Place entity_place(const Table& table, std::size_t row) {
    return {table.origin(row), table.ids[row]};
}

/// Vouches for the usual table at a third of the cost of look-ups, by keeping each entity's id under its low bits.
class QuickMembership {
public:
    explicit QuickMembership(const IdColumn& entities) {
        if (entities.width() != sizeof(std::uint32_t)) {
            return;
        }
        ids_.resize(std::max<std::size_t>(std::bit_ceil(entities.size()), 2));
        // An id that belongs under other bits stands for none.
        for (std::size_t slot = 0; slot < ids_.size(); ++slot) {
            ids_[slot] = static_cast<std::uint32_t>(~slot);
        }
        entities.for_each([ids = ids_.data(), mask = ids_.size() - 1](std::size_t, Id id) {
            ids[bits_of(id) & mask] = static_cast<std::uint32_t>(id);
        });
    }

    /// True only if all are entities, and none comes twice. False proves nothing.
    [[nodiscard]] bool vouches_for(const IdColumn& rows) {
        // Clearing the marks would cost a small table more than it saves.
        if (ids_.empty() || rows.size() < ids_.size() / 256) {
            return false;
        }
        seen_.assign(ids_.size(), 0);
        std::uint64_t faults = 0;
        rows.for_each([&faults, ids = ids_.data(), seen = seen_.data(), mask = ids_.size() - 1](std::size_t, Id id) {
            const std::size_t slot = bits_of(id) & mask;
            faults |= (ids[slot] ^ bits_of(id)) | std::exchange(seen[slot], std::uint8_t{1});
        });
        return faults == 0;
    }

private:
    std::vector<std::uint32_t> ids_;
    std::vector<std::uint8_t> seen_;
};

/// True proves that there is no cycle and no entity deeper than `limit`, at a fraction of the cost of an index. Depths
/// are kept under the low bits of ids, so they may be too high but never too low; in a cycle they never settle.
bool is_plainly_shallow(const Table& parents, std::size_t limit) {
    constexpr int max_rounds = 4;
    const std::size_t mask = std::bit_ceil(parents.size()) * 4 - 1;
    std::vector<std::uint8_t> ancestors(mask + 1);
    const std::size_t most = std::min<std::size_t>(limit, UINT8_MAX);
    for (int round = 0; round < max_rounds; ++round) {
        unsigned deepest = 0;
        bool has_changed = false;
        parents.ids.for_each([&, counts = ancestors.data(), rows = parents.rows().data()](std::size_t row, Id id) {
            const unsigned count = counts[load_unaligned<std::uint64_t>(rows + row * sizeof(Id)) & mask] + 1U;
            if (std::uint8_t& own = counts[bits_of(id) & mask]; count > own) {
                own = static_cast<std::uint8_t>(count);
                deepest = std::max(deepest, count);
                has_changed = true;
            }
        });
        if (deepest >= most || !has_changed) {
            return !has_changed;
        }
    }
    return false;
}

} // namespace

void check_membership(const SnapshotData& world, const IdIndex& index, Problems& problems) {
    QuickMembership quick{world.entities};
    // Each entity is stamped with the last type that it was seen in.
    std::vector<std::uint32_t> stamps;
    std::uint32_t stamp = 0;
    const std::vector<const Table*> tables = world.sorted_tables();
    const auto is_as_before = [&](std::size_t i) {
        return i != 0 && i < tables.size() && tables[i]->type->role == tables[i - 1]->type->role &&
               tables[i]->type->name == tables[i - 1]->type->name;
    };
    for (std::size_t i = 0; i < tables.size(); ++i) {
        const Table* table = tables[i];
        const TableType& type = *table->type;
        const bool is_new_type = !is_as_before(i);
        stamp += is_new_type ? 1 : 0;
        if (!is_new_type && type.role != Role::component) {
            problems.fail({ErrorCode::duplicate, concat("duplicate table ", quote(type.name))});
        }
        if (type.role == Role::resource) {
            if (world.data.contains(type.name)) {
                problems.fail({ErrorCode::duplicate, "a resource has the same name"}, table->place(0));
            }
            continue;
        }
        // A component that every entity has is often in the entities' own order.
        const bool has_all = world.entities.starts_with(table->ids);
        if (is_new_type && !is_as_before(i + 1) && (has_all || quick.vouches_for(table->ids))) {
            continue;
        }
        stamps.resize(world.entities.size());
        index.for_each_position(
            table->ids, [&, stamp, stamped = stamps.data()](std::size_t row, IdIndex::Position position) {
                if (position == IdIndex::absent) [[unlikely]] {
                    problems.fail({ErrorCode::malformed, "the row's entity is not in the file"}, table->place(row));
                } else if (std::exchange(stamped[position], stamp) == stamp) [[unlikely]] {
                    problems.fail({ErrorCode::duplicate, concat("duplicate component ", quote(type.name))},
                                  entity_place(*table, row));
                }
            });
    }
    if (const Table* parents = world.find(Property::parent)) {
        for (std::size_t row = 0; row < parents->size(); ++row) {
            if (!index.contains(ByteReader{parents->row(row)}.get<Id>())) {
                problems.fail({ErrorCode::malformed, "its parent is not in the file"}, entity_place(*parents, row));
            }
        }
    }
}

void check_hierarchy(const SnapshotData& world, Problems& problems) {
    const Table* parents = world.find(Property::parent);
    if (parents == nullptr || is_plainly_shallow(*parents, problems.limits().max_hierarchy_depth)) {
        return;
    }
    const IdIndex rows{parents->ids};
    constexpr std::size_t unknown = 0;
    constexpr std::size_t on_the_way = SIZE_MAX;
    std::vector<std::size_t> depths(parents->size(), unknown);
    std::vector<std::size_t> way;
    for (std::size_t first = 0; first < parents->size(); ++first) {
        // Climbs to a root, or to an entity whose depth is known, and then numbers the way back down.
        std::size_t row = first;
        for (; row != IdIndex::absent && depths[row] == unknown;
             row = rows.find(ByteReader{parents->row(row)}.get<Id>())) {
            depths[row] = on_the_way;
            way.push_back(row);
        }
        std::size_t depth = row == IdIndex::absent ? 1 : depths[row];
        if (depth == on_the_way) {
            problems.fail({ErrorCode::cycle, "its parents form a cycle"}, entity_place(*parents, row));
            depth = 1;
        }
        for (; !way.empty(); way.pop_back()) {
            depths[way.back()] = ++depth;
            if (depth > problems.limits().max_hierarchy_depth) {
                problems.stop(hierarchy_too_deep(problems.limits()), entity_place(*parents, way.back()));
                return;
            }
        }
    }
}

void check_guids(const SnapshotData& world, Problems& problems) {
    const Table* guids = world.find(Property::guid);
    if (guids == nullptr) {
        return;
    }
    using Halves = std::array<std::uint64_t, 2>;
    std::vector<std::pair<Halves, std::size_t>> sorted(guids->size());
    for (std::size_t row = 0; row < sorted.size(); ++row) {
        sorted[row] = {ByteReader{guids->row(row)}.get<Halves>(), row};
    }
    std::ranges::sort(sorted);
    for (std::size_t i = 1; i < sorted.size(); ++i) {
        if (const auto& [halves, row] = sorted[i]; halves == sorted[i - 1].first && halves != Halves{}) {
            problems.fail({ErrorCode::duplicate, concat("duplicate guid ", std::bit_cast<Guid>(halves).to_string(),
                                                        ": entity ", guids->ids[sorted[i - 1].second], " has it too")},
                          entity_place(*guids, row));
        }
    }
}

} // namespace keepsake::detail
