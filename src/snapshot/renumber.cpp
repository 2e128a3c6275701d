#include "snapshot/renumber.hpp"

#include "snapshot/references.hpp"

#include <set>

namespace keepsake::detail {

void map_parents(Table& table, FunctionRef<Id(Id)> map) {
    if (table.type->is(Property::parent)) {
        table.own();
        for (std::size_t row = 0; row < table.size(); ++row) {
            store_unaligned(table.owned.data() + row * sizeof(Id), map(ByteReader{table.row(row)}.get<Id>()));
        }
    }
}

void renumber(SnapshotData& world, const IdMap& new_ids) {
    if (new_ids.empty()) {
        return;
    }
    const auto map = [&](Id id) { return id_after(new_ids, id); };
    const auto map_all = [&](const IdColumn& ids) {
        IdColumn mapped;
        ids.for_each([&](std::size_t, Id id) { mapped.push_back(map(id)); });
        return mapped;
    };
    Problems unheard{{}};
    ReferenceMapper{map, unheard}.edit_all(world);
    world.entities = map_all(world.entities);
    IdColumn made_up = map_all(world.made_up_ids);
    world.handles = {};
    world.made_up_ids = std::move(made_up);
    for (Table& table : world.tables) {
        table.own();
        table.ids = map_all(table.ids);
        table.gaps.clear();
        map_parents(table, map);
    }
}

void FreshIds::avoid(const SnapshotData& world) {
    // The slot after the last one in use, so that a new id is a handle too.
    constexpr std::uint64_t slot_mask = 0xfffff;
    world.entities.for_each([&](std::size_t, Id id) { next_ = std::max(next_, (bits_of(id) & slot_mask) + 1); });
    taken_.emplace_back(world.entities);
}

Id FreshIds::next() {
    while (std::ranges::any_of(taken_, [&](const IdIndex& taken) { return taken.contains(Id{next_}); })) {
        ++next_;
    }
    return Id{next_++};
}

IdMap match_by_guid(const SnapshotData& base, const SnapshotData& world, FreshIds& fresh) {
    const std::map<Guid, Id> in_base = ids_by_guid(base);
    const PropertyLookup base_guids{base, Property::guid};
    const PropertyLookup guids{world, Property::guid};
    IdMap new_ids;
    std::set<Id> matched;
    std::set<Id> claimed;
    for (const auto& [guid, id] : ids_by_guid(world)) {
        if (const auto twin = in_base.find(guid); twin != in_base.end()) {
            matched.insert(id);
            claimed.insert(twin->second);
            if (twin->second != id) {
                new_ids.emplace(id, twin->second);
            }
        }
    }
    world.entities.for_each([&](std::size_t, Id id) {
        if (!in_base.empty() && !matched.contains(id) &&
            (claimed.contains(id) || (guids.has(id) && base_guids.has(id)))) {
            new_ids.emplace(id, fresh.next());
        }
    });
    return new_ids;
}

} // namespace keepsake::detail
