#include "history/remembered_ids.hpp"

#include "delta/map_ids.hpp"
#include "snapshot/row_value.hpp"

namespace keepsake::detail {

void append_ids(IdMap& first, const IdMap& second) {
    for (auto& [from, to] : first) {
        to = id_after(second, to);
    }
    first.insert(second.begin(), second.end());
}

void adopt_key_order(SnapshotData& base, const Comparison& comparison) {
    for (const TablePair& pair : comparison.pairs) {
        if (!pair.aligned || pair.after[0]->has_fixed_rows() ||
            (pair.after[0]->type->layout->content & has_references) == 0) {
            continue;
        }
        Table& kept = base.tables[static_cast<std::size_t>(pair.before[0] - base.tables.data())];
        const Table& live = *pair.after[0];
        for (const std::size_t row : pair.positions) {
            if (row < std::min(kept.size(), live.size()) && kept.row(row).size() == live.row(row).size() &&
                row_value(kept, row) == row_value(live, row)) {
                copy_bytes(kept.owned.data() + (kept.ends[row] - kept.row(row).size()), live.row(row).data(),
                           live.row(row).size());
            }
        }
    }
}

void Eras::begin(std::span<const Id> survivors) {
    std::map<Id, std::size_t> next;
    for (const Id id : survivors) {
        const auto known = survivors_.find(id);
        next.emplace(id, known != survivors_.end() ? known->second : present_);
    }
    survivors_ = std::move(next);
    ++present_;
}

void Eras::renumber(const IdMap& new_ids) {
    for (const auto& [id, era] : std::exchange(survivors_, {})) {
        survivors_.emplace(id_after(new_ids, id), era);
    }
}

void Eras::bury_references(DeltaData& step, std::size_t era, const IdColumn& covered, SceneState& state) {
    const IdIndex present{covered};
    const IdIndex added{step.added};
    const EntityPool entities{state.registry()};
    map_references(step, DeltaSide::after, [&](Id id) {
        const entt::entity handle = state.ids.handle_of(id);
        const auto survivor = survivors_.find(id);
        // One that the step removes is past from then on.
        if (added.contains(id) || present.contains(id) || entities.is_past(handle) ||
            (handle != entt::null && handle == entt::tombstone) ||
            (survivor != survivors_.end() && survivor->second <= era)) {
            return id;
        }
        const auto [dead, is_new] = dead_ids_.try_emplace(id);
        return is_new ? dead->second = state.feature<IdWatchers>().dead_id(state.ids) : dead->second;
    });
}

} // namespace keepsake::detail
