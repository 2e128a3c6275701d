#include "scene/commit/entity_swap.hpp"

#include "base/processor.hpp"
#include "scene/commit/handle_set.hpp"
#include "scene/hierarchy.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

/// Destroys those of whom a listener may hear, each while it is whole. False if there were none.
bool destroy_heard(SceneState& state, Handles doomed) {
    entt::registry& registry = state.registry();
    std::vector<const entt::sparse_set*> heard;
    for (auto [name, pool] : registry.storage()) {
        if (!pool.empty() && !is_quiet(state.schema, pool)) {
            heard.push_back(&pool);
        }
    }
    const bool are_all_heard = !registry.on_destroy<entt::entity>().empty();
    bool any = false;
    for (const entt::entity entity : are_all_heard || !heard.empty() ? doomed : Handles{}) {
        const auto has_it = [entity](const entt::sparse_set* pool) { return pool->contains(entity); };
        if ((are_all_heard || std::ranges::any_of(heard, has_it)) && registry.valid(entity)) {
            registry.destroy(entity);
            any = true;
        }
    }
    return any;
}

/// Pool by pool, which is several times faster than asking every pool of every entity.
KEEPSAKE_FLATTEN void destroy_unheard(entt::registry& registry, Handles doomed) {
    HandleSet is_doomed;
    std::ranges::for_each(doomed, [&](entt::entity entity) { is_doomed.add(entity); });
    const auto goes = [&](entt::entity entity) { return is_doomed.contains(entity); };
    const auto remove_from = [&](entt::sparse_set& pool) {
        if (pool.policy() != entt::deletion_policy::in_place && std::ranges::all_of(handles_in(pool), goes)) {
            return pool.clear();
        }
        // EnTT goes from the back, so erasing a run leaves the rest of the way as it is.
        for (auto start = pool.begin(); (start = std::find_if(start, pool.end(), goes)) != pool.end();) {
            const auto end = std::find_if_not(start, pool.end(), goes);
            pool.erase(std::exchange(start, end), end);
        }
    };
    for (auto [name, pool] : registry.storage()) {
        if (pool.empty()) {
            continue;
        }
        if (type_of(pool) == entt::type_id<HierarchyNode>()) {
            Hierarchy::remove_many(registry, goes, remove_from);
        } else {
            remove_from(pool);
        }
    }
    release_entities(registry, doomed);
}

} // namespace

bool is_quiet(const CompiledSchema& schema, entt::sparse_set& pool) {
    const ClonedType* known = schema.clone_plans().find(type_of(pool).hash(), type_of(pool).hash());
    const auto has_listeners = known != nullptr ? known->description->pool_cloning->has_destroy_listeners : nullptr;
    return has_listeners != nullptr ? !has_listeners(pool)
                                    : UnknownData::is_own(pool) || type_of(pool) == entt::type_id<HierarchyNode>();
}

void destroy_all_but(SceneState& state, FunctionRef<bool(entt::entity)> kept) {
    constexpr int max_rounds = 1000;
    std::vector<entt::entity> doomed;
    int round = 0;
    do {
        require(round++ < max_rounds, "a listener creates an entity for each one that a load destroys, without end");
        doomed.clear();
        // From the back, where pools give up their elements without moving others.
        std::remove_copy_if(state.alive().rbegin(), state.alive().rend(), std::back_inserter(doomed), kept);
    } while (!doomed.empty() && destroy_heard(state, doomed));
    if (!doomed.empty()) {
        destroy_unheard(state.registry(), doomed);
    }
}

bool install_entities(entt::registry& registry, const HandlePlan& plan, const entt::sparse_set& kept_entities,
                      const HandleState& saved) {
    const std::span<const Gap> gaps = saved.gaps;
    auto& pool = registry.storage<entt::entity>();
    if (!pool.on_construct().empty()) {
        // Creating them one by one is the only way to tell the listeners. The order is put right below.
        const Handles present = EntityPool{registry}.alive();
        const std::vector<entt::entity> kept(present.begin(), present.end());
        rewrite_entities(registry, kept, {}, 0);
        create_entities(registry, plan.handles);
    }
    // A listener may have destroyed one.
    std::vector<entt::entity> staying;
    std::copy_if(kept_entities.rbegin(), kept_entities.rend(), std::back_inserter(staying),
                 [&](entt::entity entity) { return registry.valid(entity); });
    std::vector<entt::entity> former;
    std::ranges::transform(gaps, std::back_inserter(former), [](const Gap& gap) { return as_handle(gap.handle); });
    std::ranges::sort(former);
    std::vector<entt::entity> sorted = staying;
    std::ranges::sort(sorted);
    const bool in_place = former == sorted;

    std::vector<entt::entity> alive;
    if (!staying.empty()) {
        alive = with_gaps(plan.handles, in_place ? gaps : std::span<const Gap>{});
        alive.insert(alive.end(), in_place ? staying.end() : staying.begin(), staying.end());
    }
    rewrite_entities(registry, staying.empty() ? plan.handles : alive, plan.dead,
                     staying.size() == kept_entities.size() ? plan.first_unused_slot : 0);
    return in_place;
}

} // namespace keepsake::detail
