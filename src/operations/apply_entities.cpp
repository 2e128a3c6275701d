#include "operations/apply_entities.hpp"

#include "base/text.hpp"
#include "base/unwind.hpp"
#include "operations/delta_streams.hpp"
#include "scene/commit/id_changes.hpp"
#include "scene/hierarchy.hpp"

#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace keepsake::detail {

namespace {

/// The aliases of entities that deltas have removed for good. They go in batches, since each takes a look at all that
/// holds ids, and long before a slot can have run through its versions.
struct SpentAliases {
    static constexpr std::size_t batch = 1024;

    std::vector<Id> ids;
};

} // namespace

void EntityApplier::prepare() {
    delta_.removed.for_each([&](std::size_t, Id id) {
        if (doomed_.emplace_back(find_present(id)) == entt::null) {
            expected_.report_missing(id);
        }
    });
    is_doomed_.insert(doomed_.begin(), doomed_.end());
    for (const auto step : {&EntityApplier::check_additions, &EntityApplier::choose_handles,
                            &EntityApplier::check_links, &EntityApplier::check_guids}) {
        if (!problems_.failed()) {
            (this->*step)();
        }
    }
}

bool EntityApplier::replaces_any() const {
    bool replaces = false;
    delta_.removed.for_each([&](std::size_t, Id id) { replaces = replaces || is_added(id); });
    return replaces;
}

void EntityApplier::check_additions() {
    if (delta_.added.size() > slot_count - (entities_.alive().size() - doomed_.size())) {
        problems_.stop({ErrorCode::limit_exceeded, concat("the delta makes more entities than the ", slot_count,
                                                          " that EnTT's handles hold (KEEPSAKE_ENTT_ID_TYPE)")});
    }
    // An entity that the receiver made itself may well have the id; it then goes by another.
    std::optional<IdIndex> arrived;
    delta_.added.for_each([&](std::size_t, Id id) {
        if (base_ != Base::unknown || is_removed(id) || find_present(id) == entt::null) {
            return;
        }
        if (delta_.stream == 0 ||
            (arrived ? *arrived : arrived.emplace(state_.feature<DeltaStreams>().arrived())).contains(id)) {
            expected_.report_added_again(id);
        }
    });
}

void EntityApplier::choose_handles() {
    if (delta_.added.empty()) {
        return;
    }
    const entt::sparse_set& slots = entities_.all();
    std::unordered_map<std::size_t, entt::entity> freed;
    for (const entt::entity handle : doomed_) {
        freed.emplace(slot_of(handle), successor_of(handle));
    }
    // With wide handles an id could ask for gigabytes of pages.
    const std::size_t slot_limit =
        std::min(slot_count, std::max<std::size_t>((slots.size() + delta_.added.size()) * 4, 1U << 20));
    const bool is_undo = base_ == Base::own || delta_.goes_back();
    std::unordered_set<std::size_t> claimed;
    const auto can_have = [&](entt::entity handle) {
        if (handle == entt::null || handle == entt::tombstone || slot_of(handle) >= slot_limit) {
            return false;
        }
        entt::entity next = holder_of_slot(slots, handle);
        if (const auto soon = freed.find(slot_of(handle)); soon != freed.end()) {
            next = soon->second;
        } else if (entities_.is_alive(next)) {
            return false;
        }
        // A handle that has been out before comes back only for an undo: the game may still hold it.

        return (next == entt::null || entt::to_version(handle) >= entt::to_version(next) || is_undo) &&
               claimed.insert(slot_of(handle)).second;
    };
    delta_.added.for_each([&](std::size_t, Id id) {
        const entt::entity wanted = state_.ids.handle_of(id);
        handles_.push_back(can_have(wanted) ? wanted : entt::null);
    });

    // The rest get what create() would give, and when all slots are in use, those that the delta frees. An undo prefers
    // new slots: it may wind a used one back, which would then give the same handle to another entity.
    std::size_t next_dead = entities_.alive().size();
    std::size_t next_slot = slots.size();
    std::size_t slots_tried = 0;
    auto next_freed = doomed_.begin();
    const auto candidate = [&]() -> entt::entity {
        if (!is_undo && next_dead < slots.size()) {
            return slots[next_dead++];
        }
        for (; slots_tried < slot_count; ++slots_tried, ++next_slot) {
            if (const entt::entity handle = first_handle_of(next_slot % slot_count);
                holder_of_slot(slots, handle) == entt::null && !claimed.contains(slot_of(handle))) {
                return handle;
            }
        }
        return next_dead < slots.size() ? slots[next_dead++] : successor_of(*next_freed++);
    };
    for (entt::entity& handle : handles_) {
        while (handle == entt::null) {
            const entt::entity next = candidate();
            handle = claimed.insert(slot_of(next)).second ? next : handle;
        }
    }
}

void EntityApplier::check_links() {
    std::map<entt::entity, entt::entity> parents;
    for (const Link* link : seating_order(delta_.links)) {
        if (is_removed(link->child) && !is_added(link->child)) {
            continue;
        }
        const auto [parent, previous] = link->after;
        const Move& move = moves_.emplace_back(
            Move{require_entity(link->child), parent != no_id ? require_entity(parent) : entt::null,
                 previous != no_id ? find(previous) : entt::null, link->ordered && previous == no_id, link->ordered});
        parents[move.child] = move.parent;
    }
    if (moves_.empty() || problems_.failed()) {
        return;
    }
    const Hierarchy hierarchy{state_.registry()};
    const auto parent_of = [&](entt::entity entity) -> entt::entity {
        if (const auto moved = parents.find(entity); moved != parents.end()) {
            return moved->second;
        }
        const Id id = state_.ids.id_of(entity);
        const entt::entity parent = is_removed(id) ? entt::null : hierarchy.parent(entity);
        return parent == entt::null || is_removed(state_.ids.id_of(parent)) ? entt::null : parent;
    };
    // Climbs to a root, or to an entity whose depth is known, and then numbers the way back down.
    std::map<entt::entity, std::size_t> depths;
    for (const Link& link : delta_.links) {
        std::vector<entt::entity> way;
        entt::entity above = link.moved ? find(link.child) : entt::null;
        for (; above != entt::null && depths.try_emplace(above, 0).second; above = parent_of(above)) {
            way.push_back(above);
        }
        std::size_t depth = above == entt::null ? 0 : depths[above];
        if (above != entt::null && depth == 0) {
            return problems_.stop({ErrorCode::cycle, "its parents would form a cycle"}, {nowhere, link.child});
        }
        std::for_each(way.rbegin(), way.rend(), [&](entt::entity entity) { depths[entity] = ++depth; });
        if (depth > problems_.limits().max_hierarchy_depth && base_ != Base::own) {
            return problems_.stop(hierarchy_too_deep(problems_.limits()), {nowhere, link.child});
        }
    }
}

/// A guid that came twice would fail every later save.
void EntityApplier::check_guids() {
    std::map<Guid, Id> coming;
    std::set<Id> changing;
    const auto claim = [&](const Guid& guid, Id id) {
        if (const auto [known, is_new] = coming.emplace(guid, id); !is_new && guid) {
            problems_.fail(
                {ErrorCode::duplicate, concat("duplicate guid ", guid.to_string(), ": entity ", id, " has it too")},
                {nowhere, known->second});
        }
    };
    for (const RowChanges& changes : delta_.rows) {
        if (base_ == Base::own || changes.type().role != Role::property ||
            changes.type().name != property_type(Property::guid)->name) {
            continue;
        }
        changes.after.ids.for_each([&](std::size_t row, Id id) {
            changing.insert(id);
            if (changes.operation != RowOperation::removed) {
                claim(ByteReader{changes.after.row(row)}.get<Guid>(), id);
            }
        });
    }
    if (coming.empty()) {
        return;
    }
    for (const auto [handle, guid] : state_.registry().view<const Guid>().each()) {
        if (const Id id = coming.contains(guid) ? state_.ids.id_of(handle) : no_id;
            id != no_id && !is_removed(id) && (is_added(id) || !changing.contains(id)) &&
            !transients_.contains(handle)) {
            claim(guid, id);
        }
    }
}

/// Only a tracker's deltas have ids of their own, which the receiver may have used for other entities.
bool EntityApplier::comes_back(Id id) const {
    return base_ == Base::own || delta_.stream == 0 || delta_.goes_back() ||
           state_.feature<DeltaStreams>().has_brought(id);
}

bool EntityApplier::make_room() {
    const auto holds_ids = [&](const RowChanges& changes) {
        const StoredType* known = state_.schema.find(changes.type().role, changes.type().name);
        const unsigned content = known != nullptr ? known->table->layout->content : has_values;
        return changes.operation == RowOperation::updated &&
               ((content | changes.type().layout->content) & (has_references | has_values)) != 0;
    };
    if (delta_.added.empty() || std::ranges::none_of(delta_.rows, holds_ids)) {
        return false;
    }
    std::vector<Alias> pairs;
    delta_.added.for_each([&](std::size_t position, Id id) {
        const entt::entity holder = state_.ids.handle_of(id);
        if (holder != handles_[position] && !is_removed(id) &&
            (entities_.is_alive(holder) || (entities_.is_past(holder) && !comes_back(id)))) {
            pairs.push_back({id, bits_of(handles_[position])});
        }
    });
    if (pairs.empty()) {
        return false;
    }
    on_exception([&] { follow_ids(state_, bind(pairs), base_ != Base::own); },
                 [&] { state_.writes.is_half_written = true; });
    return true;
}

IdChange EntityApplier::bind(std::span<const Alias> pairs) {
    return rebind_ids(state_, pairs, [&](Id id) { return is_added(id) && comes_back(id); });
}

bool EntityApplier::is_shared(entt::entity entity) const {
    return base_ != Base::edit && !transients_.contains(entity) &&
           (base_ == Base::own || state_.feature<DeltaStreams>().has_brought(state_.ids.id_of(entity)));
}

void EntityApplier::begin_commit() {
    entt::registry& registry = state_.registry();
    std::vector<Alias> pairs;
    delta_.added.for_each([&](std::size_t position, Id id) {
        if (!state_.ids.empty() || bits_of(id) != bits_of(handles_[position])) {
            pairs.push_back({id, bits_of(handles_[position])});
        }
    });
    id_change_ = bind(pairs);
    // New entities take their slots before a listener of what goes could.
    std::vector<entt::entity> rest;
    for (const entt::entity handle : handles_) {
        (registry.valid(holder_of_slot(entities_.all(), handle)) ? waiting_ : rest).push_back(handle);
    }
    note_arrivals();
    create_entities(registry, rest);
}

void EntityApplier::destroy_removed() {
    entt::registry& registry = state_.registry();
    const auto holder_of = [&](entt::entity handle) { return holder_of_slot(entities_.all(), handle); };
    // All go first, or a listener of one could destroy the entity that has come under the handle of another.
    for (const entt::entity handle : waiting_.empty() ? Handles{} : doomed_) {
        if (registry.valid(handle)) {
            registry.destroy(handle);
        }
    }
    for (const entt::entity handle : waiting_) {
        if (registry.valid(holder_of(handle))) {
            registry.destroy(holder_of(handle));
        }
        create_entities(registry, {&handle, 1});
    }
    // What a history remembers under an id that it revives is the revived entity.
    follow_ids(state_, id_change_, base_ != Base::own);
    delta_.removed.for_each([&](std::size_t position, Id id) {
        const entt::entity handle = doomed_[position];
        if (registry.valid(handle) && !(is_added(id) && find(id) == handle)) {
            registry.destroy(handle);
        }
        if (!delta_.has_old_values && !is_added(id) && state_.ids.has_alias(handle)) {
            state_.feature<SpentAliases>().ids.push_back(id);
        }
    });
}

/// Or a replica's table would grow for ever.
void EntityApplier::drop_spent_aliases() {
    if (delta_.removed.empty() || state_.feature<SpentAliases>().ids.size() < SpentAliases::batch) {
        return;
    }
    std::vector<Alias> dropped;
    for (const Id id : std::exchange(state_.feature<SpentAliases>().ids, {})) {
        // The receiver's own entity of that number keeps the id it has had.
        if (entities_.is_past(state_.ids.handle_of(id)) && !entities_.is_alive(as_handle(bits_of(id)))) {
            dropped.push_back({id, AliasMap::no_handle});
        }
    }
    change_ids(state_, dropped);
}

void EntityApplier::note_arrivals() {
    if (base_ == Base::own || (delta_.added.empty() && !delta_.goes_back())) {
        return;
    }
    auto& streams = state_.feature<DeltaStreams>();
    if (const IdColumn& former = streams.arrived(); former.size() > 2 * entities_.alive().size()) {
        const IdIndex index{former};
        IdColumn present;
        former.for_each([&](std::size_t position, Id id) {
            if (index.find(id) == position && find_present(id) != entt::null) {
                present.push_back(id);
            }
        });
        streams.thin_arrived(std::move(present));
    }
    streams.add_arrived(delta_.added);
    if (delta_.goes_back()) {
        // The way forward brings the same entities again.
        streams.add_arrived(delta_.removed);
    }
}

void EntityApplier::commit_links() {
    if (moves_.empty()) {
        return;
    }
    const entt::registry& registry = state_.registry();
    Hierarchy hierarchy{state_.registry()};
    std::erase_if(moves_, [&](const Move& move) {
        return !registry.valid(move.child) || (!move.ordered && hierarchy.parent(move.child) == move.parent);
    });
    for (const Move& move : moves_) {
        hierarchy.detach(move.child);
    }
    for (const Move& move : moves_) {
        // A listener may have changed the hierarchy since it was checked.
        if (!registry.valid(move.parent) || hierarchy.is_within(move.parent, move.child)) {
            continue;
        }
        if (move.previous != entt::null && hierarchy.parent(move.previous) == move.parent) {
            hierarchy.attach_after(move.child, move.previous);
        } else {
            hierarchy.attach(move.child, move.parent, move.to_front ? 0 : SIZE_MAX);
        }
    }
}

} // namespace keepsake::detail
