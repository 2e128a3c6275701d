#include "net/twins.hpp"

#include "base/text.hpp"
#include "level/level.hpp"
#include "prefab/placed_parts.hpp"
#include "prefab/prefab.hpp"
#include "scene/engine_sync.hpp"
#include "scene/hierarchy.hpp"

#include <algorithm>
#include <tuple>

namespace keepsake::detail {

namespace {

bool is_guid_type(const TableType& type) {
    return type.is(Property::guid);
}

class TwinFinder {
public:
    TwinFinder(SceneState& state, const SnapshotData& world, WasSeen was_seen)
        : state_{state}, world_{world}, was_seen_{was_seen} {}

    std::vector<Twin> run() {
        by_guid();
        by_key();
        by_part();
        return std::move(twins_);
    }

private:
    struct Keyed {
        std::string_view key;
        Id id = no_id;

        friend auto operator<=>(const Keyed&, const Keyed&) = default;
    };

    [[nodiscard]] bool is_free(entt::entity own) const {
        return registry_.valid(own) && !replicated_.contains(own) && !transients_.contains(own) &&
               !taken_.contains(own);
    }
    /// Null if the replica has no such entity of the server's yet.
    [[nodiscard]] entt::entity holder_of(Id id) const {
        const entt::entity handle =
            by_id_.contains(bits_of(id)) ? as_handle(by_id_.find(bits_of(id))) : state_.ids.handle_of(id);
        return by_id_.contains(bits_of(id)) || replicated_.contains(handle) ? handle : entt::null;
    }
    void pair_up(Id id, entt::entity own) {
        if (is_free(own) && holder_of(id) == entt::null) {
            twins_.push_back({id, own});
            taken_.push(own);
            by_id_.set(bits_of(id), bits_of(own));
        }
    }

    void by_guid() {
        const auto own = registry_.view<const Guid>(entt::exclude<Replicated>);
        std::map<Guid, Id> ids;
        for (const Table& table : world_.tables) {
            if (is_guid_type(*table.type) && own.begin() != own.end()) {
                table.ids.for_each(
                    [&](std::size_t row, Id id) { ids.emplace(ByteReader{table.row(row)}.get<Guid>(), id); });
            }
        }
        if (ids.erase(Guid{}); ids.empty()) {
            return;
        }
        for (const auto [handle, guid] : own.each()) {
            if (const auto twin = ids.find(guid); twin != ids.end()) {
                pair_up(twin->second, handle);
            }
        }
    }

    void by_key() {
        const auto own_view = registry_.view<const Placed>(entt::exclude<Replicated>);
        if (own_view.begin() == own_view.end()) {
            return;
        }
        const PlacedKeys placed{world_};
        KeyFilter filter;
        std::vector<Keyed> theirs;
        for (const auto& [id, key] : placed.entries()) {
            if (holder_of(id) == entt::null) {
                theirs.push_back({key, id});
                filter.add(key);
            }
        }
        if (theirs.empty()) {
            return;
        }
        std::vector<Keyed> ours;
        for (const auto [handle, own] : own_view.each()) {
            if (filter.may_have(own.key) && is_free(handle)) {
                ours.push_back({own.key, state_.ids.id_of(handle)});
            }
        }
        std::ranges::sort(theirs);
        std::ranges::sort(ours);
        for (std::span<const Keyed> rest = theirs; !rest.empty();) {
            const std::span<const Keyed> group = std::ranges::equal_range(rest, rest.front().key, {}, &Keyed::key);
            pair_group(group, std::ranges::equal_range(std::as_const(ours), rest.front().key, {}, &Keyed::key));
            rest = rest.subspan(group.size());
        }
    }

    /// As in a load: by id if the ids agree, and else in their order.
    void pair_group(std::span<const Keyed> theirs, std::span<const Keyed> ours) {
        const bool by_id = std::ranges::includes(ours, theirs);
        for (const Keyed& one : theirs) {
            if (const entt::entity own = state_.ids.handle_of(one.id);
                std::ranges::binary_search(ours, one) && (by_id || was_seen_(own))) {
                pair_up(one.id, own);
            }
        }
        // One that was seen under another id is most likely still hidden.
        for (const bool takes_seen : {false, true}) {
            auto next = ours.begin();
            for (const Keyed& one : theirs) {
                for (; next != ours.end() && holder_of(one.id) == entt::null; ++next) {
                    if (const entt::entity own = state_.ids.handle_of(next->id); takes_seen || !was_seen_(own)) {
                        pair_up(one.id, own);
                    }
                }
            }
        }
    }

    void by_part() {
        if (std::ranges::none_of(world_.tables, [](const Table& table) { return is_link_type(*table.type); }) ||
            !has_placed_instances(registry_)) {
            return;
        }
        PlacedParts parts{state_, [&](entt::entity own) { return is_free(own) && !was_seen_(own); }};
        PlacedParts seen_parts{state_, [&](entt::entity own) { return is_free(own) && was_seen_(own); }};
        for_each_part(world_, [&](Id id, Id root, std::string_view path) {
            // While its root is hidden, only the id can tell.
            if (const entt::entity own = state_.ids.handle_of(id);
                is_free(own) && part_path(registry_, own) == path &&
                (was_seen_(own) || (root == no_id && registry_.all_of<Placed>(instance_root(registry_, own))))) {
                pair_up(id, own);
            }
            for (PlacedParts* candidates : {&parts, &seen_parts}) {
                if (root != no_id && holder_of(id) == entt::null) {
                    pair_up(id, candidates->take(holder_of(root), path));
                }
            }
        });
    }

    SceneState& state_;
    const SnapshotData& world_;
    WasSeen was_seen_;
    entt::registry& registry_ = state_.registry();
    const entt::sparse_set& replicated_ = registry_.storage<Replicated>();
    const entt::sparse_set transients_ = state_.transients();
    std::vector<Twin> twins_;
    entt::sparse_set taken_;
    NumberMap by_id_;
};

void remove_surplus_rows(SceneState& state, std::span<const Twin> twins, std::span<const std::string> local_types,
                         DeltaData& delta) {
    using TypeName = std::pair<Role, std::string>;
    std::map<TypeName, IdColumn> brought;
    for (const RowChanges& changes : delta.rows) {
        const TableType& type = changes.type();
        const TableTypePtr current =
            type.role == Role::component ? Catalog::find(state.schema.catalog().components, type.name) : nullptr;
        IdColumn& ids = brought[{type.role, current ? current->name : type.name}];
        changes.after.ids.for_each([&](std::size_t, Id id) { ids.push_back(id); });
    }
    std::map<TypeName, IdColumn> held;
    for (const StoredType& type : state.schema.types()) {
        if (const entt::sparse_set* pool = state.pool_of(type); pool != nullptr && !pool->empty()) {
            IdColumn& ids = held[{type.table->role, type.table->name}];
            for (const auto& [id, own] : twins) {
                if (pool->contains(own)) {
                    ids.push_back(id);
                }
            }
        }
    }
    for (const auto& [id, own] : twins) {
        for (const std::string& name : state.unknown.type_names(own)) {
            held[{Role::component, name}].push_back(id);
        }
    }
    for (const auto& [type, ids] : held) {
        const IdIndex stays{brought[type]};
        RowChanges removal{{RowOperation::removed}, {}, {}};
        removal.after.type = removal_type(type.first, type.second);
        ids.for_each([&](std::size_t, Id id) {
            if (!stays.contains(id)) {
                removal.after.ids.push_back(id);
            }
        });
        if (removal.after.size() != 0 && (type.first == Role::property || !contains(local_types, type.second))) {
            delta.rows.push_back(std::move(removal));
        }
    }
}

/// The server links all that it sees, so a twin's other links to the server's entities no longer hold.
void cut_old_links(SceneState& state, std::span<const Twin> twins, DeltaData& delta) {
    std::set<Id> settled;
    std::ranges::for_each(delta.links, [&](const Link& link) { settled.insert(link.moved ? link.child : no_id); });
    EngineSync{state}.take_links();
    const Hierarchy hierarchy{state.registry()};
    const auto& replicated = state.registry().storage<Replicated>();
    std::vector<entt::entity> children;
    for (const Twin& twin : twins) {
        if (replicated.contains(hierarchy.parent(twin.own))) {
            children.push_back(twin.own);
        }
        hierarchy.children(twin.own, children);
    }
    for (const entt::entity child : children) {
        if (const Id id = state.ids.id_of(child); replicated.contains(child) && settled.insert(id).second) {
            delta.links.push_back({.child = id, .moved = true});
        }
    }
}

} // namespace

std::vector<Twin> find_twins(SceneState& state, const SnapshotData& world, WasSeen was_seen) {
    EngineSync{state}.take_ids();
    return TwinFinder{state, world, was_seen}.run();
}

std::vector<Twin> find_twins(SceneState& state, const DeltaData& delta, WasSeen was_seen) {
    if (delta.added.empty() || state.registry().storage<Replicated>().size() == state.alive().size()) {
        return {};
    }
    SnapshotData arriving;
    for (const RowChanges& changes : delta.rows) {
        const TableType& type = changes.type();
        if (changes.operation == RowOperation::added &&
            (is_guid_type(type) || (type.role == Role::component && is_built_in(type.name)))) {
            arriving.tables.push_back(changes.after);
        }
    }
    if (arriving.tables.empty()) {
        return {};
    }
    std::vector<Twin> twins = find_twins(state, arriving, was_seen);
    std::erase_if(twins, [added = IdIndex{delta.added}](const Twin& twin) { return !added.contains(twin.id); });
    return twins;
}

void turn_additions_into_changes(SceneState& state, std::span<const Twin> twins,
                                 std::span<const std::string> local_types, DeltaData& delta) {
    IdColumn ids;
    std::ranges::for_each(twins, [&](const Twin& twin) { ids.push_back(twin.id); });
    const IdIndex is_twin{ids};
    std::exchange(delta.added, {}).for_each([&](std::size_t, Id id) {
        if (!is_twin.contains(id)) {
            delta.added.push_back(id);
        }
    });
    remove_surplus_rows(state, twins, local_types, delta);
    cut_old_links(state, twins, delta);
}

} // namespace keepsake::detail
