#include "scene/entt_adapter.hpp"

#include "base/differences.hpp"
#include "base/processor.hpp"
#include "base/unwind.hpp"
#include "schema/codec.hpp"

#include <algorithm>
#include <cstring>

namespace keepsake::detail {

namespace {

bool is_tombstone(entt::entity entity) {
    return entity == entt::tombstone;
}

/// Of the registry's own pool, it tells the listeners.
template <class Pool>
entt::entity generate(Pool& pool, entt::entity handle) {
#if KEEPSAKE_ENTT_IS_AT_LEAST(15)
    return pool.generate(handle);
#else
    return pool.emplace(handle);
#endif
}

/// Where create() goes on once the free list is used up: at the lowest slot that the pool lacks.
void go_on_from([[maybe_unused]] entt::storage<entt::entity>& pool, [[maybe_unused]] std::size_t slot,
                [[maybe_unused]] std::size_t listed) {
#if KEEPSAKE_ENTT_IS_AT_LEAST(15)
    pool.start_from(static_cast<entt::entity>(slot));
#elif !KEEPSAKE_ENTT_IS_AT_LEAST(14)
    // This one has put those slots at the end of its free list instead, in no order.
    std::vector<entt::entity> lacking(pool.data() + listed, pool.data() + pool.size());
    std::ranges::sort(lacking);
    for (const entt::entity handle : lacking) {
        pool.swap_elements(pool[listed++], handle);
    }
#endif
}

/// How many positions rearrange() looks at together.
constexpr std::size_t stretch = 4096;

/// Moves the pool's slots to where `wanted` has them, from position `first` on. False if it lacks one. With room for a
/// stretch in `differing`, it cannot throw.
bool rearrange(entt::storage<entt::entity>& pool, std::size_t first, Handles wanted,
               std::vector<std::size_t>& differing) {
    for (std::size_t start = 0; start < wanted.size(); start += stretch) {
        // Nothing that is in place is ever moved again, so these are all the positions that need a look.
        const std::size_t size = std::min(stretch, wanted.size() - start) * sizeof(entt::entity);
        differing.clear();
        add_differing_items({pool.data() + first + start, size}, {wanted.data() + start, size}, sizeof(entt::entity),
                            start, differing);
        for (const std::size_t position : differing) {
            const entt::entity holder = holder_of_slot(pool, wanted[position]);
            if (holder == entt::null) {
                return false;
            }
            pool.swap_elements(pool[first + position], holder);
            pool.bump(wanted[position]);
        }
    }
    return true;
}

/// For an entity pool that is being filled anew: whoever has a component lives. Their slots have had their memory.
void revive_owners(entt::registry& registry, std::size_t most_alive) {
    entt::storage<entt::entity>& pool = registry.storage<entt::entity>();
    pool.free_list(std::min(most_alive, pool.size()));
    for (const auto [name, components] : registry.storage()) {
        for (const entt::entity owner : components) {
            if (!is_tombstone(owner) && !registry.valid(owner)) {
                generate(pool, owner);
            }
        }
    }
}

/// The positions of the holes, in the order that the pool will fill them. Each tombstone names the next.
std::vector<std::size_t> hole_chain(Handles order) {
    std::vector<bool> is_named(order.size());
    for (const entt::entity entity : order) {
        if (is_tombstone(entity) && slot_of(entity) < order.size()) {
            is_named[slot_of(entity)] = true;
        }
    }
    std::vector<std::size_t> chain;
    std::vector<bool> seen(order.size());
    // The second pass only finds something in a file whose chain is a loop.
    for (const bool heads_only : {true, false}) {
        for (std::size_t first = 0; first < order.size(); ++first) {
            for (std::size_t at = first;
                 !(heads_only && is_named[first]) && at < order.size() && is_tombstone(order[at]) && !seen[at];
                 at = slot_of(order[at])) {
                seen[at] = true;
                chain.push_back(at);
            }
        }
    }
    return chain;
}

} // namespace

KEEPSAKE_FLATTEN std::vector<entt::entity> EntityPool::next_handles(std::size_t count) const {
    const std::size_t reused = std::min(count, pool_.size() - pool_.free_list());
    std::vector<entt::entity> handles(count);
    auto next = std::copy_n(pool_.data() + pool_.free_list(), reused, handles.begin());
    for (std::size_t slot = pool_.size(); next != handles.end(); ++slot) {
        slot = slot == slot_count ? 0 : slot;
        *next = first_handle_of(slot);
        next += pool_.current(*next) == HandleTraits::to_version(entt::tombstone) ? 1 : 0;
    }
    return handles;
}

KEEPSAKE_FLATTEN void create_entities(entt::registry& registry, Handles handles) {
    auto& pool = registry.storage<entt::entity>();
    if (const std::size_t size = pool.free_list() + handles.size(); size > pool.capacity()) {
        pool.reserve(std::max(size, pool.capacity() * 2));
    }
    for (const entt::entity handle : handles) {
        const std::size_t alive = pool.free_list();
        require(registry.valid(handle) || (generate(pool, handle) == handle && pool.free_list() == alive + 1),
                "a listener of entity creation must not create or destroy entities during a load or a clone");
    }
}

KEEPSAKE_FLATTEN void release_entities(entt::registry& registry, Handles handles) {
    auto& pool = registry.storage<entt::entity>();
    for (const entt::entity handle : handles) {
        pool.erase(handle);
    }
}

KEEPSAKE_FLATTEN void rewrite_entities(entt::registry& registry, Handles alive, Handles dead,
                                       std::size_t first_unused_slot) {
    entt::storage<entt::entity>& pool = registry.storage<entt::entity>();
    std::vector<std::size_t> differing;
    differing.reserve(stretch);
    pool.reserve(alive.size() + dead.size());
    // EnTT refuses to swap a living entity with a dead one.
    pool.free_list(0);
    if (pool.size() != alive.size() + dead.size() || !rearrange(pool, 0, alive, differing) ||
        !rearrange(pool, alive.size(), dead, differing)) {
        pool.clear();
        const auto fill = [&] {
            for (const Handles handles : {alive, dead}) {
                for (const entt::entity handle : handles) {
                    generate(pool, handle);
                }
            }
        };
        on_exception(fill, [&] { revive_owners(registry, alive.size()); });
    }
    pool.free_list(alive.size());
    go_on_from(pool, first_unused_slot, alive.size() + dead.size());
}

// The pool lends its index to a bare sparse set, which takes entities without constructing anything for them.
KEEPSAKE_FLATTEN void append_as_blocks(const TypeDescription& type, entt::sparse_set& pool, Handles entities,
                                       const void* objects, std::size_t object_count) {
    const std::size_t end = pool.size() + entities.size();
    std::size_t position = pool.size();
    if (end > pool.entt::sparse_set::capacity()) {
        pool.entt::sparse_set::reserve(std::max(end, pool.size() * 2));
    }
    pool.reserve(end);
    {
        entt::sparse_set bare;
        bare.swap(pool);
        const AtExit give_back{[&] { bare.swap(pool); }};
        on_exception([&] { bare.push(entities.begin(), entities.end()); },
                     [&] { bare.remove(entities.rbegin(), entities.rend()); });
    }

    const std::size_t page_size = type.pool->page_size;
    const std::size_t stride = type.binding->size;
    for (std::size_t next = 0; page_size != 0 && position < end;) {
        const std::size_t page_end = std::min(end, (position / page_size + 1) * page_size);
        void* to = component_at(type, pool, position);
        while (position < page_end) {
            const std::size_t count = std::min(page_end - position, object_count - next);
            std::memcpy(to, offset_by(objects, next * stride), count * stride);
            to = offset_by(to, count * stride);
            position += count;
            next = next + count == object_count ? 0 : next + count;
        }
    }
}

// Stand-ins fill the holes while components move, and are then removed so as to leave the holes that the order has.
void arrange_with_holes(entt::sparse_set& pool, Handles order, FunctionRef<void(entt::entity)> add_blank) {
    std::vector<entt::entity> wanted;
    std::vector<entt::entity> present;
    std::ranges::remove_copy_if(order, std::back_inserter(wanted), is_tombstone);
    std::ranges::remove_copy_if(handles_in(pool), std::back_inserter(present), is_tombstone);
    std::ranges::sort(wanted);
    std::ranges::sort(present);
    if (wanted != present || std::max(order.size(), pool.size()) >= slot_count) {
        return;
    }

    const auto fill = [&] {
        for (HandleTraits::entity_type slot = 0; !pool.contiguous() || pool.size() < order.size(); ++slot) {
            if (const entt::entity stand_in{slot};
                pool.current(stand_in) == HandleTraits::to_version(entt::tombstone)) {
                add_blank(stand_in);
            }
        }
    };
    const auto remove_stand_ins = [&] {
        for (const entt::entity entity : handles_in(pool)) {
            if (!is_tombstone(entity) && !std::ranges::binary_search(present, entity)) {
                pool.erase(entity);
            }
        }
    };
    const std::vector<std::size_t> chain = hole_chain(order);
    on_exception(fill, remove_stand_ins);
    for (std::size_t position = 0; position < order.size(); ++position) {
        if (!is_tombstone(order[position]) && pool[position] != order[position]) {
            pool.swap_elements(pool[position], order[position]);
        }
    }
    for (std::size_t position = order.size(); position < pool.size(); ++position) {
        pool.erase(pool[position]);
    }
    pool.compact();
    std::for_each(chain.rbegin(), chain.rend(), [&](std::size_t position) { pool.erase(pool[position]); });
}

} // namespace keepsake::detail
