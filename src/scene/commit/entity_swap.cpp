#include "scene/commit/entity_swap.hpp"

#include "base/processor.hpp"
#include "scene/commit/handle_set.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

/// Moves the pool's slots to where `wanted` has them, from position `first` on. False if it lacks one.
bool rearrange(entt::storage<entt::entity>& pool, std::size_t first, Handles wanted) {
    // Nothing that is in place is ever moved again, so these are all the positions that need a look.
    for (const std::size_t position : differing_handles(handles_in(pool).subspan(first, wanted.size()), wanted)) {
        const entt::entity handle = wanted[position];
        const auto version = pool.current(handle);
        if (version == HandleTraits::to_version(entt::tombstone)) {
            return false;
        }
        pool.swap_elements(pool[first + position], HandleTraits::construct(entt::to_entity(handle), version));
        pool.bump(handle);
    }
    return true;
}

/// Sets the entity pool without a signal. Components are not touched, so the caller answers for who is alive.
KEEPSAKE_FLATTEN void rewrite(entt::registry& registry, Handles alive, Handles dead, std::size_t first_unused_slot) {
    entt::storage<entt::entity>& pool = registry.storage<entt::entity>();
    // EnTT refuses to swap a living entity with a dead one.
    pool.free_list(0);
    if (pool.size() != alive.size() + dead.size() || !rearrange(pool, 0, alive) ||
        !rearrange(pool, alive.size(), dead)) {
        pool.clear();
        pool.reserve(alive.size() + dead.size());
        for (const Handles handles : {alive, dead}) {
            for (const entt::entity handle : handles) {
                pool.generate(handle);
            }
        }
    }
    pool.free_list(alive.size());
    pool.start_from(static_cast<entt::entity>(first_unused_slot));
}

} // namespace

void destroy_all_but(SceneState& state, FunctionRef<bool(entt::entity)> kept) {
    constexpr int max_rounds = 1000;
    std::vector<entt::entity> doomed;
    for (int round = 0; round == 0 || !doomed.empty(); ++round) {
        require(round < max_rounds, "a listener creates an entity for each one that a load destroys, without end");
        doomed.clear();
        std::ranges::remove_copy_if(state.alive(), std::back_inserter(doomed), kept);
        // From the back, where pools give up their elements without moving others.
        std::ranges::reverse(doomed);
        for (const entt::entity entity : doomed) {
            if (state.registry.valid(entity)) {
                state.registry.destroy(entity);
            }
        }
    }
}

KEEPSAKE_FLATTEN void create_entities(entt::registry& registry, Handles handles) {
    auto& pool = registry.storage<entt::entity>();
    if (const std::size_t size = pool.free_list() + handles.size(); size > pool.capacity()) {
        pool.reserve(std::max(size, pool.capacity() * 2));
    }
    for (const entt::entity handle : handles) {
        const std::size_t alive = pool.free_list();
        require(registry.valid(handle) || (pool.generate(handle) == handle && pool.free_list() == alive + 1),
                "a listener of entity creation must not create or destroy entities during a load or a clone");
    }
}

bool install_entities(entt::registry& registry, const HandlePlan& plan, const entt::sparse_set& kept_entities,
                      const HandleState& saved) {
    const std::span<const Gap> gaps = saved.gaps;
    auto& pool = registry.storage<entt::entity>();
    if (!pool.on_construct().empty()) {
        // Creating them one by one is the only way to tell the listeners. The order is put right below.
        const std::vector<entt::entity> kept(pool.data(), pool.data() + pool.free_list());
        rewrite(registry, kept, {}, 0);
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
    rewrite(registry, staying.empty() ? plan.handles : alive, plan.dead,
            staying.size() == kept_entities.size() ? plan.first_unused_slot : 0);
    return in_place;
}

} // namespace keepsake::detail
