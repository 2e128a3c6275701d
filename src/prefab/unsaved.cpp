#include "prefab/unsaved.hpp"

#include "clone/clone_components.hpp"
#include "prefab/part_matching.hpp"
#include "prefab/scene_prefabs.hpp"

#include <set>

namespace keepsake::detail {

namespace {

/// The entities that are one part of a prefab.
struct Receivers {
    RevisionPtr prefab;
    std::size_t part = nowhere;
    std::vector<entt::entity> entities = {};
};

void copy_pools(const Receivers& receivers, SceneState& state, Handles targets, std::span<const entt::id_type> pools,
                bool runs_hooks) {
    const Entity original = receivers.prefab->entity(receivers.part);
    const EntityList source{{original.handle()}};
    const ClonePairs pairs{SceneState::of(original.scene()), state, source, targets};
    // The same copy was made into the library, so it can be made; and saved references are not touched.
    Problems unheard{{}};
    ComponentCloner cloner{pairs, {.skip_uncopyable = true, .keep_saved = true}, unheard};
    cloner.stage([&](const SourcePool& pool, std::size_t) { return std::ranges::count(pools, pool.name) != 0; });
    cloner.write();
    if (runs_hooks) {
        cloner.run_hooks();
    }
}

void give(SceneState& state, Receivers& receivers) {
    const PrefabRevision::Unsaved& unsaved = receivers.prefab->unsaved(receivers.part);
    for (const StoredType* type : unsaved.members) {
        std::vector<entt::entity> holders;
        if (const entt::sparse_set* pool = state.pool_of(*type)) {
            std::ranges::copy_if(receivers.entities, std::back_inserter(holders),
                                 [&](entt::entity entity) { return pool->contains(entity); });
        }
        copy_pools(receivers, state, holders, {&type->description->pool_id, 1}, false);
    }
    if (!unsaved.pools.empty()) {
        // Listeners of the last copy may have destroyed any of them.
        std::erase_if(receivers.entities, [&](entt::entity entity) { return !state.registry().valid(entity); });
        copy_pools(receivers, state, receivers.entities, unsaved.pools, true);
    }
}

/// Takes away all that any prefab could have given them.
void take_back_unsaved(SceneState& state, const PrefabLibrary& library, Handles entities) {
    std::set<entt::id_type> pools;
    for (const auto& [name, prefab] : library.prefabs) {
        for (std::size_t part = 0; part < prefab->base()->parts().size(); ++part) {
            pools.insert(prefab->unsaved(part).pools.begin(), prefab->unsaved(part).pools.end());
        }
    }
    for (const entt::id_type name : pools) {
        if (entt::sparse_set* pool = state.registry().storage(name)) {
            std::ranges::for_each(entities, [&](entt::entity entity) { pool->remove(entity); });
        }
    }
}

class ReceiverList {
public:
    explicit ReceiverList(const ScenePrefabs& prefabs) : prefabs_{prefabs} {}

    /// Null if today's prefabs have no such part.
    Receivers* of(const PartKind& kind) {
        if (kind.number >= by_kind_.size()) {
            by_kind_.resize(kind.number + 1);
        }
        std::optional<Receivers*>& known = by_kind_[kind.number];
        return known ? *known : *(known = look_up(kind));
    }

    std::map<std::pair<std::string_view, std::size_t>, Receivers> by_part;

private:
    Receivers* look_up(const PartKind& kind) {
        const RevisionPtr today = prefabs_.find(kind.name);
        std::size_t part = today ? kind.index : nowhere;
        if (today && kind.base->origin() == PrefabBase::Origin::guess) {
            part = today->base()->find(kind.part);
        } else if (today && kind.base != today->base()) {
            const auto [known, is_new] = matches_.try_emplace(kind.base.get());
            part = (is_new ? known->second = match_parts(*kind.base, *today->base()) : known->second)[kind.index].index;
        }
        return part != nowhere ? &by_part.try_emplace({kind.name, part}, Receivers{today, part}).first->second
                               : nullptr;
    }

    const ScenePrefabs& prefabs_;
    std::vector<std::optional<Receivers*>> by_kind_;
    std::map<const PrefabBase*, PartMatches> matches_;
};

} // namespace

void give_unsaved(SceneState& state, Handles entities) {
    auto& prefabs = state.feature<ScenePrefabs>();
    auto& links = state.registry().storage<PrefabLink>();
    ReceiverList receivers{prefabs};
    std::vector<entt::entity> changed;
    for (const entt::entity entity : entities) {
        if (!links.contains(entity)) {
            continue;
        }
        PrefabLink& link = links.get(entity);
        prefabs.number_of(link);
        if (link.unsaved == PrefabLink::Unsaved::of_another_part) {
            changed.push_back(entity);
            link.unsaved = PrefabLink::Unsaved::missing;
        }
        if (Receivers* part = link.unsaved == PrefabLink::Unsaved::missing ? receivers.of(*link.kind) : nullptr) {
            part->entities.push_back(entity);
            link.unsaved = PrefabLink::Unsaved::given;
        }
    }
    if (!changed.empty() && prefabs.library) {
        take_back_unsaved(state, *prefabs.library, changed);
    }
    for (auto& [key, part] : receivers.by_part) {
        give(state, part);
    }
}

} // namespace keepsake::detail
