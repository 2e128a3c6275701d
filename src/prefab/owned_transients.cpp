#include "prefab/owned_transients.hpp"

#include "clone/clone_components.hpp"
#include "prefab/scene_prefabs.hpp"

#include <tuple>

namespace keepsake::detail {

namespace {

/// The part whose unsaved components the entity has; null if none.
const PartKind* given_as(SceneState& state, entt::entity entity) {
    auto* link = state.registry().try_get<PrefabLink>(entity);
    auto& prefabs = state.feature<ScenePrefabs>();
    if (link != nullptr) {
        prefabs.number_of(*link);
    }
    return link != nullptr && link->given_as != no_kind ? prefabs.kinds()[link->given_as].get() : nullptr;
}

bool destroy_strays(SceneState& state, std::optional<Handles> only_below) {
    const auto* owned = std::as_const(state).registry().storage<OwnedTransient>();
    if (owned == nullptr || owned->empty()) {
        return false;
    }
    const Hierarchy hierarchy{state.registry()};
    std::vector<entt::entity> strays;
    if (!only_below) {
        strays.assign(owned->data(), owned->data() + owned->size());
    }
    for (const entt::entity parent : only_below.value_or(Handles{})) {
        hierarchy.children(parent, strays);
    }
    std::erase_if(strays, [&](entt::entity entity) {
        if (!owned->contains(entity)) {
            return true;
        }
        const PartKind* owner = given_as(state, hierarchy.parent(entity));
        const OwnedTransient& mark = owned->get(entity);
        return owner != nullptr && owner->base == mark.base && owner->index == mark.part;
    });
    std::ranges::for_each(strays, [&](entt::entity stray) { state.scene.entity(stray).destroy(); });
    return !strays.empty();
}

/// `owners` are different parts of one instance. The copies' references lead to its other parts.
void give_transients(SceneState& state, const PrefabRevision& prefab, entt::entity root, Handles owners) {
    entt::registry& registry = state.registry();
    Hierarchy hierarchy{registry};
    const EntityList& sources = prefab.subtree();
    std::vector<entt::entity> targets(sources.size(), entt::entity{entt::null});
    for (const entt::entity entity : hierarchy.subtree(root)) {
        const PartKind* kind = given_as(state, entity);
        if (kind != nullptr && kind->base == prefab.base() &&
            (entity == root || registry.get<PrefabLink>(entity).root == root)) {
            targets[sources.position_of(prefab.entity(kind->index).handle())] = entity;
        }
    }

    std::vector<bool> is_new(sources.size());
    const auto create = [&](std::size_t position, entt::entity parent) {
        is_new[position] = true;
        hierarchy.attach(targets[position] = registry.create(), parent);
    };
    for (const entt::entity owner : owners) {
        const std::size_t part = given_as(state, owner)->index;
        targets[sources.position_of(prefab.entity(part).handle())] = owner;
        for (const std::size_t position : prefab.unsaved(part).transients) {
            create(position, owner);
            registry.emplace<OwnedTransient>(targets[position], prefab.base(), part);
        }
    }
    const Scene& origin = prefab.entity(0).scene();
    for (std::size_t position = 1; position < sources.size(); ++position) {
        if (const std::size_t parent = sources.position_of(origin.entity(sources[position]).parent().handle());
            is_new[parent]) {
            create(position, targets[parent]);
        }
    }

    // The same copy was made into the library, so it can be made.
    Problems unheard{{}};
    const ClonePairs pairs{SceneState::of(origin), state, sources, targets};
    ComponentCloner cloner{pairs, {.skip_uncopyable = true}, unheard};
    cloner.stage([&](const SourcePool& pool, std::size_t source) {
        return is_new[source] && pool.name != entt::type_hash<OwnedTransient>::value() &&
               pool.name != entt::type_hash<PrefabLink>::value();
    });
    cloner.write();
    cloner.run_hooks();
}

} // namespace

bool settle_transients(SceneState& state, Handles newcomers, std::optional<Handles> only_below) {
    bool changed = destroy_strays(state, only_below);
    const entt::registry& registry = state.registry();
    const auto lacks_them = [&](entt::entity owner) {
        return given_as(state, owner) != nullptr &&
               std::ranges::none_of(state.scene.entity(owner).children(),
                                    [](Entity child) { return child.has<OwnedTransient>(); });
    };
    // A part and its clones take turns.
    std::map<std::tuple<entt::entity, std::string, std::size_t>, std::vector<entt::entity>> by_instance;
    std::map<std::pair<entt::entity, std::size_t>, std::size_t> turns;
    for (const entt::entity owner : newcomers) {
        if (lacks_them(owner)) {
            const auto& link = registry.get<PrefabLink>(owner);
            const entt::entity root = registry.valid(link.root) ? link.root : owner;
            by_instance[{root, link.name(), turns[{root, given_as(state, owner)->index}]++}].push_back(owner);
        }
    }
    for (auto& [instance, owners] : by_instance) {
        const auto& [root, name, turn] = instance;
        const RevisionPtr prefab = state.feature<ScenePrefabs>().find(name);
        // Listeners of the last copy may have done anything.
        std::erase_if(owners, [&](entt::entity owner) {
            return !prefab || !lacks_them(owner) || given_as(state, owner)->base != prefab->base();
        });
        if (!owners.empty()) {
            give_transients(state, *prefab, registry.valid(root) ? root : owners.front(), owners);
            changed = true;
        }
    }
    return changed;
}

} // namespace keepsake::detail
