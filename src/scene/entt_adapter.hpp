#pragma once

#include <keepsake/detail/description.hpp>

#include <entt/entity/registry.hpp>

#include <bit>
#include <span>
#include <vector>

// All that knows how EnTT works inside: the bits of a handle, the free list, pages and tombstones. The floors test
// keeps those calls out of every other file, so that another version of EnTT is a change to this one.

#define KEEPSAKE_ENTT_IS_AT_LEAST(minor) (ENTT_VERSION_MAJOR > 3 || ENTT_VERSION_MINOR >= (minor))

namespace keepsake::detail {

using Handles = std::span<const entt::entity>;
using HandleTraits = entt::entt_traits<entt::entity>;

inline constexpr unsigned slot_bits = std::popcount(HandleTraits::entity_mask);
/// The slot after the last is the null handle's.
inline constexpr std::size_t slot_count = HandleTraits::entity_mask;

[[nodiscard]] constexpr std::uint64_t bits_of(entt::entity handle) noexcept {
    return entt::to_integral(handle);
}
[[nodiscard]] constexpr std::size_t slot_of(entt::entity handle) noexcept {
    return entt::to_entity(handle);
}

/// Null if the number is too wide to be one.
[[nodiscard]] constexpr entt::entity as_handle(std::uint64_t bits) noexcept {
    const auto handle = static_cast<entt::entity>(bits);
    return bits_of(handle) == bits ? handle : entt::null;
}

[[nodiscard]] constexpr entt::entity first_handle_of(std::size_t slot) noexcept {
    return HandleTraits::construct(static_cast<HandleTraits::entity_type>(slot), 0);
}
/// What its slot gives next, once the entity is destroyed.
[[nodiscard]] constexpr entt::entity successor_of(entt::entity handle) noexcept {
    return HandleTraits::next(handle);
}
/// One of `slot_count` handles that are not null, and that no entity can have.
[[nodiscard]] constexpr entt::entity impossible_handle(std::size_t number) noexcept {
    return HandleTraits::construct(static_cast<HandleTraits::entity_type>(number % slot_count),
                                   HandleTraits::to_version(entt::tombstone));
}

/// The upper half of those are ghosts, each of which stands for an entity that a WorldStore has elsewhere.
inline constexpr std::size_t ghost_count = slot_count / 2;
[[nodiscard]] constexpr bool is_ghost(entt::entity handle) noexcept {
    return slot_of(handle) >= slot_count - ghost_count && handle == impossible_handle(slot_of(handle));
}

/// In the pool's order, tombstones included.
[[nodiscard]] inline Handles handles_in(const entt::sparse_set& pool) noexcept {
    return {pool.data(), pool.size()};
}

/// The handle that the pool has in the same slot as this one; null if it has none.
[[nodiscard]] inline entt::entity holder_of_slot(const entt::sparse_set& pool, entt::entity handle) noexcept {
    const auto version = pool.current(handle);
    return version == HandleTraits::to_version(entt::tombstone)
               ? entt::null
               : HandleTraits::construct(entt::to_entity(handle), version);
}

/// Adds the entity, in place of any other that has its slot.
inline void take_slot(entt::sparse_set& set, entt::entity entity) {
    holder_of_slot(set, entity) == entt::null ? void(set.push(entity)) : void(set.bump(entity));
}

[[nodiscard]] inline const entt::type_info& type_of(const entt::sparse_set& pool) noexcept {

#if KEEPSAKE_ENTT_IS_AT_LEAST(16)
    return pool.info();
#else
    return pool.type();
#endif
}
/// Whether the pool is EnTT's own record of changes to others.
[[nodiscard]] inline bool is_observer([[maybe_unused]] const entt::sparse_set& pool) noexcept {
#if KEEPSAKE_ENTT_IS_AT_LEAST(14)
    return type_of(pool) == entt::type_id<entt::reactive>();
#else
    return false;
#endif
}

/// The pool of a type whose static `on_destroy` hears of each removal.
template <class T>
entt::storage_for_t<T>& pool_with_listener(entt::registry& registry) {
#if !KEEPSAKE_ENTT_IS_AT_LEAST(14)
    // Later versions connect it by its name.
    if (auto sink = registry.on_destroy<T>();
        !registry.ctx().template contains<std::type_identity<T>>() || sink.empty()) {
        registry.ctx().template emplace<std::type_identity<T>>();
        sink.template connect<&T::on_destroy>();
    }
#endif
    return registry.storage<T>();
}

/// A view of a registry's entities, which stays valid as they change.
class EntityPool {
public:
    explicit EntityPool(const entt::registry& registry) noexcept : pool_{*registry.storage<entt::entity>()} {}

    [[nodiscard]] Handles alive() const noexcept { return handles_in(pool_).first(pool_.free_list()); }
    /// The free list, in the order that create() will use it.
    [[nodiscard]] Handles dead() const noexcept { return handles_in(pool_).subspan(pool_.free_list()); }
    [[nodiscard]] bool is_alive(entt::entity handle) const noexcept {
        return pool_.contains(handle) && (pool_.free_list() == pool_.size() || pool_.index(handle) < pool_.free_list());
    }
    /// Whether it has been destroyed, so that create() will not give it.
    [[nodiscard]] bool is_past(entt::entity handle) const noexcept {
        const entt::entity holder = handle != entt::null ? holder_of_slot(pool_, handle) : entt::null;
        return holder != entt::null && entt::to_version(handle) < entt::to_version(holder);
    }
    /// The living entities and then the dead.
    [[nodiscard]] const entt::sparse_set& all() const noexcept { return pool_; }
    /// What so many calls of create() would give; there must be room. It takes no longer in a large world.
    [[nodiscard]] std::vector<entt::entity> next_handles(std::size_t count) const;

private:
    const entt::sparse_set& pool_;
};

/// Creates entities whose handles were chosen beforehand.
void create_entities(entt::registry& registry, Handles handles);

/// Destroys entities that have no components left.
void release_entities(entt::registry& registry, Handles handles);

/// Sets the entity pool without a signal. Components are not touched, so the caller answers for who is alive.
void rewrite_entities(entt::registry& registry, Handles alive, Handles dead, std::size_t first_unused_slot);

/// The component at a position of a pool with payload. Those after it lie side by side to the end of the page.
[[nodiscard]] inline void* component_at(const TypeDescription& type, const entt::sparse_set& pool,
                                        std::size_t position) {
    const std::size_t page_size = type.pool->page_size;
    return static_cast<std::byte*>(type.pool->page(pool, position / page_size)) +
           position % page_size * type.binding->size;
}

/// Adds trivially copyable components a page at a time, and tells no listener. If there are more entities than
/// objects, the objects repeat.
void append_as_blocks(const TypeDescription& type, entt::sparse_set& pool, Handles entities, const void* objects,
                      std::size_t object_count);

/// Gives an in_place_delete pool without listeners this order, tombstones included, if it has the same entities.
/// Components that are where they belong keep their address.
void arrange_with_holes(entt::sparse_set& pool, Handles order, FunctionRef<void(entt::entity)> add_blank);

} // namespace keepsake::detail
