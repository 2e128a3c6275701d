#include "history/moved_ids.hpp"

#include <algorithm>

namespace keepsake::detail {

void MovedIds::note(const IdChange& change, const std::shared_ptr<const Lineage>& lineage, std::uint64_t last_tick) {
    // A load or a restore brings the ids of its world, as a seek brings those of its tick.
    if (change.arriving == nullptr) {
        for (const IdMove& move : change.moves) {
            entries_.push_back({move, lineage, last_tick});
        }
    }
}

void MovedIds::forget_before(std::uint64_t tick) noexcept {
    while (!entries_.empty() && entries_.front().last_tick < tick) {
        entries_.pop_front();
    }
}

void MovedIds::apply(Snapshot& snapshot) const {
    const SnapshotData& recorded = SnapshotAccess::stored(snapshot);
    IdTable ids{recorded.handles.alias_map};
    std::map<entt::entity, Id> latest;
    for (const auto& [move, lineage, last_tick] : entries_) {
        const auto known = latest.find(move.handle);
        if (lineage == recorded.lineage &&
            move.from == (known != latest.end() ? known->second : ids.id_of(move.handle))) {
            latest[move.handle] = move.to;
        }
    }
    const IdIndex entities{latest.empty() ? IdColumn{} : recorded.entities};
    std::vector<Alias> pairs;
    for (const auto& [handle, id] : latest) {
        if (entities.contains(ids.id_of(handle)) ||
            std::ranges::count(recorded.handles.gaps, bits_of(handle), &Gap::handle) != 0) {
            pairs.push_back({id, bits_of(handle)});
        }
    }
    IdMap new_ids;
    for (const IdMove& move : ids.bind(pairs)) {
        new_ids.emplace(move.from, move.to);
    }
    if (new_ids.empty()) {
        return;
    }
    SnapshotData& world = SnapshotAccess::change(snapshot);
    HandleState handles = std::move(world.handles);
    std::vector<std::vector<Gap>> gaps;
    std::ranges::transform(world.tables, std::back_inserter(gaps), &Table::gaps);
    renumber(world, new_ids);
    for (std::size_t i = 0; i < gaps.size(); ++i) {
        world.tables[i].gaps = std::move(gaps[i]);
    }
    world.handles = std::move(handles);
    world.handles.alias_map = ids.map();
    world.may_dangle = true;
}

} // namespace keepsake::detail
