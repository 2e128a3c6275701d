#include "prefab/unsaved.hpp"

#include "clone/clone_components.hpp"
#include "prefab/part_matching.hpp"
#include "prefab/scene_prefabs.hpp"

namespace keepsake::detail {

namespace {

/// The entities that become one part of a prefab, and have been the same before.
struct Receivers {
    RevisionPtr prefab;
    std::size_t part = nowhere;
    std::uint32_t kind = no_kind;
    /// Null if they have been none.
    KindPtr before = {};
    /// It was this very part, in an earlier state of the prefab.
    bool is_update = false;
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

template <class Wanted>
std::vector<entt::entity> those_of(const Receivers& receivers, Wanted wanted) {
    std::vector<entt::entity> entities;
    std::ranges::copy_if(receivers.entities, std::back_inserter(entities), wanted);
    return entities;
}

/// Removes what the former part gave them, or on an update only what the prefab has changed and the game has not.
/// Returns the pools that are dealt with.
std::vector<entt::id_type> replace_former(SceneState& state, const Receivers& receivers) {
    std::vector<entt::id_type> done;
    for (const auto& [number, bytes] : receivers.before->base_part().unsaved) {
        const auto name = static_cast<entt::id_type>(number);
        entt::sparse_set* pool = state.registry().storage(name);
        const auto* today = receivers.prefab ? &receivers.prefab->base()->parts()[receivers.part].unsaved : nullptr;
        const bool is_the_same = receivers.is_update && today->contains(number) && today->at(number) == bytes;
        const std::vector<entt::entity> holders = those_of(receivers, [&, &given = bytes](entt::entity entity) {
            return pool != nullptr && !is_the_same && pool->contains(entity) &&
                   (!receivers.is_update || same_bytes({pool->value(entity), given.size()}, given));
        });
        std::ranges::for_each(holders, [&](entt::entity entity) { pool->remove(entity); });
        if (receivers.is_update) {
            copy_pools(receivers, state, holders, {&done.emplace_back(name), 1}, true);
        }
    }
    return done;
}

void give(SceneState& state, const Receivers& receivers) {
    const std::vector<entt::id_type> done =
        receivers.before ? replace_former(state, receivers) : std::vector<entt::id_type>{};
    if (!receivers.prefab) {
        return;
    }
    const PrefabRevision::Unsaved& unsaved = receivers.prefab->unsaved(receivers.part);
    for (const StoredType* type : unsaved.members) {
        const entt::sparse_set* pool = state.pool_of(*type);
        if (pool != nullptr && !(receivers.is_update && receivers.before->base_part().find(*type->table) != nowhere)) {
            copy_pools(receivers, state,
                       those_of(receivers, [&](entt::entity entity) { return pool->contains(entity); }),
                       {&type->description->pool_id, 1}, false);
        }
    }
    std::vector<entt::id_type> pools = unsaved.pools;
    std::erase_if(pools, [&](entt::id_type name) { return std::ranges::count(done, name) != 0; });
    if (!pools.empty()) {
        // Listeners of the last copy may have destroyed any of them.
        const EntityPool entities{state.registry()};
        copy_pools(receivers, state,
                   those_of(receivers, [&](entt::entity entity) { return entities.is_alive(entity); }), pools, true);
    }
}

class ReceiverList {
public:
    explicit ReceiverList(ScenePrefabs& prefabs) : prefabs_{prefabs} {}

    /// Null if the entity has all that it should.
    Receivers* of(const PrefabLink& link) {
        const std::uint64_t way = std::uint64_t{link.given_as} << 32 | link.kind->number;
        std::uint64_t known = by_way_.find(way);
        if (known == NumberMap::absent) {
            by_way_.set(way, known = found_.size());
            found_.push_back(look_up(*link.kind, link.given_as));
        }
        return found_[static_cast<std::size_t>(known)];
    }

    /// By the kinds that they become, and have been.
    std::map<std::pair<std::uint32_t, std::uint32_t>, Receivers> all;

private:
    /// `nowhere` if today's prefab has no such part.
    std::size_t part_today(const PartKind& kind, const PrefabRevision& today) {
        if (kind.base == today.base()) {
            return kind.index;
        }
        if (kind.base->origin() == PrefabBase::Origin::guess) {
            return today.base()->find(kind.part);
        }
        const auto [known, is_new] = matches_.try_emplace({kind.base.get(), &today});
        return (is_new ? known->second = match_parts(*kind.base, *today.base()) : known->second)[kind.index].index;
    }

    Receivers* look_up(const PartKind& kind, std::uint32_t given_as) {
        const KindPtr before = given_as != no_kind ? prefabs_.kinds()[given_as] : nullptr;
        const RevisionPtr today = prefabs_.find(kind.name);
        const std::size_t part = today ? part_today(kind, *today) : nowhere;
        const bool is_same_prefab =
            before && (before->name == kind.name || (today && prefabs_.find(before->name) == today));
        if (part == nowhere) {
            return before && !is_same_prefab
                       ? &all.try_emplace({no_kind, given_as}, Receivers{nullptr, nowhere, no_kind, before})
                              .first->second
                       : nullptr;
        }
        const bool is_update = is_same_prefab && part_today(*before, *today) == part;
        if (is_update && (before->base == today->base() || kind.base != today->base())) {
            return nullptr;
        }
        const std::uint32_t plain = prefabs_.plain_kind(*today, part);
        return &all.try_emplace({plain, given_as}, Receivers{today, part, plain, before, is_update}).first->second;
    }

    ScenePrefabs& prefabs_;
    NumberMap by_way_;
    std::vector<Receivers*> found_;
    std::map<std::pair<const PrefabBase*, const PrefabRevision*>, PartMatches> matches_;
};

} // namespace

bool is_as_given(SceneState& state, entt::entity entity, entt::id_type pool) {
    auto* link = state.registry().try_get<PrefabLink>(entity);
    auto& prefabs = state.feature<ScenePrefabs>();
    if (link != nullptr) {
        prefabs.number_of(*link);
    }
    if (link == nullptr || link->given_as == no_kind) {
        return false;
    }
    const auto& given = prefabs.kinds()[link->given_as]->base_part().unsaved;
    const auto bytes = given.find(pool);
    return bytes != given.end() && !bytes->second.empty() &&
           same_bytes({state.registry().storage(pool)->value(entity), bytes->second.size()}, bytes->second);
}

std::vector<entt::entity> give_unsaved(SceneState& state, Handles entities) {
    auto& prefabs = state.feature<ScenePrefabs>();
    auto& links = state.registry().storage<PrefabLink>();
    ReceiverList receivers{prefabs};
    for (const entt::entity entity : entities) {
        if (!links.contains(entity)) {
            continue;
        }
        PrefabLink& link = links.get(entity);
        prefabs.number_of(link);
        if (Receivers* part = receivers.of(link)) {
            part->entities.push_back(entity);
            link.given_as = part->kind;
        }
    }
    std::vector<entt::entity> owners;
    for (const auto& [way, part] : receivers.all) {
        give(state, part);
        if (part.prefab && !part.prefab->unsaved(part.part).transients.empty()) {
            owners.insert(owners.end(), part.entities.begin(), part.entities.end());
        }
    }
    return owners;
}

} // namespace keepsake::detail
