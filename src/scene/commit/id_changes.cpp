#include "scene/commit/id_changes.hpp"

#include "base/unwind.hpp"
#include "delta/reference_finder.hpp"
#include "scene/commit/staging.hpp"
#include "schema/object_row.hpp"
#include "snapshot/references.hpp"

#include <algorithm>

namespace keepsake::detail {

namespace {

/// What is remembered under an id that has been given away is not the entity that has it now.
void retire_taken_ids(SceneState& state, const IdTable& ids, IdMap& new_ids) {
    std::vector<Id> taken;
    for (const auto& [from, to] : new_ids) {
        if (!new_ids.contains(to)) {
            taken.push_back(to);
        }
    }
    for (const Id id : taken) {
        new_ids.emplace(id, state.feature<IdWatchers>().dead_id(ids));
    }
}

/// Rewrites the components and resources whose Values name a changed id.
class ValueFollower {
public:
    ValueFollower(SceneState& state, const IdMap& new_ids) : state_{state}, new_ids_{new_ids} {
        IdColumn ids;
        for (const auto& [from, to] : new_ids) {
            ids.push_back(from);
        }
        finder_.add(ids);
    }

    /// `holders` is null for all entities, and the resources.
    void run(const entt::sparse_set* holders) {
        for (const StoredType& type : state_.schema.types()) {
            if ((type.table->layout->content & has_values) == 0) {
                continue;
            }
            TableBuilder rows{type.table};
            std::vector<entt::entity> owners;
            references_.clear();
            if (const entt::sparse_set* pool = state_.pool_of(type)) {
                for (const entt::entity owner : holders != nullptr ? *holders : *pool) {
                    if (owner != entt::tombstone && pool->contains(owner) && add_row(type, pool->value(owner), rows)) {
                        owners.push_back(owner);
                    }
                }
            } else if (type.description->resource != nullptr && holders == nullptr) {
                if (const void* resource = state_.resource_of(type);
                    resource != nullptr && add_row(type, resource, rows)) {
                    owners.push_back(entt::null);
                }
            }
            const Table table = rows.finish();
            for (const std::size_t row : finder_.in(table)) {
                rewrite(type, table, row, owners[row]);
            }
        }
    }

private:
    /// Typed references pass through the rows as numbers from here on, so that they keep their handles.
    static constexpr std::uint64_t first_token = 0xfffffffe'ffffffffU - UINT32_MAX;

    /// False for an object that no save could hold either.
    bool add_row(const StoredType& type, const void* object, TableBuilder& rows) {
        const auto token_of = [&](entt::entity handle) {
            references_.push_back(handle);
            return Id{first_token + references_.size() - 1};
        };
        const bool is_written = !write_object_row(type, object, token_of, state_.shared, limits_, rows.out());
        is_written ? rows.end_row(no_id) : rows.abandon_row();
        return is_written;
    }

    void rewrite(const StoredType& type, const Table& all, std::size_t row, entt::entity owner) {
        Problems problems{{.limits = limits_}};
        Table table = table_of(loose_row(all, row), no_id);
        ReferenceMapper{[&](Id id) { return id_after(new_ids_, id); }, problems}.edit(table);
        SharedArrival shared{&state_.shared};
        Staged staged{type, table, {owner}, shared, {}};
        staged.build(
            [&](Id token) {
                return token == no_id ? entt::null
                                      : references_[static_cast<std::size_t>(bits_of(token) - first_token)];
            },
            problems);
        if (problems.failed()) {
            return;
        }
        shared.commit();
        // A listener of an earlier one may have removed it.
        if (owner == entt::null && state_.resource_of(type) != nullptr) {
            staged.write_resource(state_.registry());
        } else if (owner != entt::null && state_.pool_of(type)->contains(owner)) {
            staged.write_components(state_.registry(), false);
        }
    }

    SceneState& state_;
    const IdMap& new_ids_;
    const Limits limits_{.max_nesting = 4 * Limits{}.max_nesting};
    ReferenceFinder finder_;
    std::vector<entt::entity> references_;
};

} // namespace

IdChange rebind_ids(SceneState& state, std::span<const Alias> pairs, FunctionRef<bool(Id)> comes_back) {
    const EntityPool entities{state.registry()};
    IdChange change;
    for (const IdMove& move : state.ids.bind(pairs)) {
        // Nothing can hold the id of a handle that has yet to be given out.
        if (entities.is_alive(move.handle)) {
            if (change.new_ids.emplace(move.from, move.to).second) {
                change.moves.push_back(move);
            }
        } else if (entities.is_past(move.handle) && !comes_back(move.from)) {
            change.new_ids.emplace(move.from, move.to);
        }
    }
    retire_taken_ids(state, state.ids, change.new_ids);
    return change;
}

void follow_ids(SceneState& state, const IdChange& change, bool tells_watchers) {
    if (change.new_ids.empty()) {
        return;
    }
    if (tells_watchers) {
        state.feature<IdWatchers>().tell(change);
    }
    const auto new_id = [&](Id id) { return id_after(change.new_ids, id); };
    Problems unheard{{}};
    for (Value* value : {&state.values.data, &state.values.metadata, &state.values.unknown_keys}) {
        ReferenceMapper{new_id, unheard}.edit(*value, {});
    }
    state.unknown.map_references(new_id, nullptr, true);
    ValueFollower{state, change.new_ids}.run(nullptr);
}

void change_ids(SceneState& state, std::span<const Alias> pairs) {
    if (!pairs.empty()) {
        on_exception([&] { follow_ids(state, rebind_ids(state, pairs, [](Id) { return false; })); },
                     [&] { state.writes.is_half_written = true; });
    }
}

IdChange announce_replacement(SceneState& state, const IdTable& ids, const IdColumn& arriving, Handles staying) {
    IdChange change{.arriving = &arriving};
    for (const entt::entity handle : staying) {
        if (const IdMove move{handle, state.ids.id_of(handle), ids.id_of(handle)};
            move.from != move.to && state.registry().valid(handle) &&
            change.new_ids.emplace(move.from, move.to).second) {
            change.moves.push_back(move);
        }
    }
    retire_taken_ids(state, ids, change.new_ids);
    state.feature<IdWatchers>().tell(change);
    return change;
}

void follow_ids_of(SceneState& state, const IdMap& new_ids, const entt::sparse_set& holders) {
    if (!new_ids.empty() && !holders.empty()) {
        state.unknown.map_references([&](Id id) { return id_after(new_ids, id); }, &holders, false);
        ValueFollower{state, new_ids}.run(&holders);
    }
}

} // namespace keepsake::detail
