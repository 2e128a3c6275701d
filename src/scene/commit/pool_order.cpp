#include "scene/commit/pool_order.hpp"

#include "base/differences.hpp"
#include "base/unwind.hpp"
#include "scene/commit/handle_set.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

bool is_hole(entt::entity entity) {
    return entity == entt::tombstone;
}

/// Entities that the order lacks end up last.
void swap_into_order(entt::sparse_set& pool, Handles order) {
    const auto bytes_from = [](Handles handles, std::size_t first) {
        return ByteView{handles.data() + first, (handles.size() - first) * sizeof(entt::entity)};
    };
    std::size_t position = 0;
    for (std::size_t next = 0; next < order.size(); ++next) {
        if (position < pool.size() && pool[position] == order[next]) {
            const std::size_t in_place =
                common_start(bytes_from(handles_in(pool), position), bytes_from(order, next)) / sizeof(entt::entity);
            position += in_place;
            next += in_place - 1;
        } else if (const entt::entity entity = order[next];
                   !is_hole(entity) && pool.contains(entity) && pool.index(entity) >= position) {
            pool.swap_elements(pool[position++], entity);
        }
    }
}

/// The game may point at the components of its Transient entities, and expects no load to touch them.
bool would_move(const entt::sparse_set& transients, const entt::sparse_set& pool, Handles order) {
    return std::any_of(transients.begin(), transients.end(), [&](entt::entity entity) {
        return pool.contains(entity) && (pool.index(entity) >= order.size() || order[pool.index(entity)] != entity);
    });
}

/// A group keeps its members at the front of the pools that it owns, and does not tell how many they are. So the only
/// safe way to reorder those pools is to take components out and add them again, which the group hears of.
void reseat(SceneState& state, std::span<const PoolOrder* const> owned, std::size_t from, Reseated& reseated) {
    struct Taken {
        std::vector<entt::entity> entities;
        Objects values;
    };
    std::vector<Taken> taken;
    const auto take_out = [&] {
        for (const PoolOrder* order : owned) {
            const TypeDescription& type = *order->type->description;
            entt::sparse_set& pool = *state.pool_of(*order->type);
            const Handles tail = handles_in(pool).subspan(std::min(from, pool.size()));
            entt::sparse_set sorted;
            sorted.push(tail.begin(), tail.end());
            swap_into_order(sorted, order->entities);

            Taken& out = taken.emplace_back(Taken{{sorted.rbegin(), sorted.rend()}, make_objects(type, sorted.size())});
            for (const entt::entity entity : std::vector(tail.rbegin(), tail.rend())) {
                if (pool.contains(entity)) {
                    void* value = offset_by(out.values.get(), sorted.index(entity) * type.binding->size);
                    on_exception([&] { type.pool->take(pool, entity, value); },
                                 [&] {
                                     if (type.pool->page_size != 0 && pool.contains(entity)) {
                                         type.binding->move(pool.value(entity), value);
                                     }
                                 });
                }
            }
        }
    };
    const auto put_back = [&] {
        for (std::size_t i = 0; i < taken.size(); ++i) {
            const TypeDescription& type = *owned[i]->type->description;
            entt::sparse_set& pool = *state.pool_of(*owned[i]->type);
            for (std::size_t row = 0; row < taken[i].entities.size(); ++row) {
                if (const entt::entity entity = taken[i].entities[row];
                    state.registry().valid(entity) && !pool.contains(entity)) {
                    reseated[owned[i]->type].push_back(entity);
                    type.pool->emplace(pool, entity, offset_by(taken[i].values.get(), row * type.binding->size));
                }
            }
        }
    };
    // Those of Transient entities are in no save, so they go back even after an exception.
    on_exception(take_out, put_back);
    on_exception(put_back, put_back);
}

/// Where an owned pool first departs from its order, entities that it lacks aside; `nowhere` if it does not.
std::size_t first_misplaced(const entt::sparse_set& pool, Handles order) {
    std::size_t position = 0;
    for (const entt::entity entity : order) {
        if (is_hole(entity) || !pool.contains(entity)) {
            continue;
        }
        if (position == pool.size() || pool[position] != entity) {
            return std::min(position, pool.size() - 1);
        }
        ++position;
    }
    return nowhere;
}

} // namespace

bool arrange_pools(SceneState& state, std::span<const PoolOrder> orders, Reseated& reseated) {
    const auto is_in_order = [&](const PoolOrder& order) {
        const Handles present = handles_in(*state.pool_of(*order.type));
        return same_bytes({present.data(), present.size_bytes()},
                          {order.entities.data(), Handles{order.entities}.size_bytes()});
    };
    std::vector<const PoolOrder*> owned;
    std::size_t reseat_from = nowhere;
    bool exact = true;
    for (const PoolOrder& order : orders) {
        const TypeDescription& type = *order.type->description;
        entt::sparse_set& pool = *state.pool_of(*order.type);
        if (type.is_owned(state.registry())) {
            owned.push_back(&order);
            reseat_from = std::min(reseat_from, is_in_order(order) ? nowhere : first_misplaced(pool, order.entities));
        } else if (!is_in_order(order)) {
            if (pool.policy() != entt::deletion_policy::in_place) {
                swap_into_order(pool, order.entities);
            } else if (!would_move(state.transients(), pool, order.entities)) {
                type.pool->muted(pool, [&](entt::sparse_set& bare, Emplace emplace) {
                    arrange_with_holes(bare, order.entities, [&](entt::entity entity) {
                        emplace(bare, entity, make_objects(type, 1).get());
                    });
                });
            }
            exact = exact && is_in_order(order);
        }
    }
    if (reseat_from != nowhere) {
        reseat(state, owned, reseat_from, reseated);
    }
    return exact && std::ranges::all_of(owned, [&](const PoolOrder* order) { return is_in_order(*order); });
}

} // namespace keepsake::detail
