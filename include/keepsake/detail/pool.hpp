#pragma once

#include <keepsake/detail/clone_binding.hpp>
#include <keepsake/detail/entt_build.hpp>
#include <keepsake/detail/function_ref.hpp>

#include <entt/entity/registry.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace keepsake::detail {

/// Hears of components that are about to leave a pool.
struct RemovalWatcher {
    void (*callback)(const RemovalWatcher& self, entt::registry& registry, entt::entity entity) = nullptr;
    const void* subject = nullptr;

    void removing(entt::registry& registry, entt::entity entity) const { callback(*this, registry, entity); }
};

/// Makes and frees the values that a load builds before it touches the registry.
struct ArrayOps {
    void* (*make)(std::size_t count, const Factories* factories) = nullptr;
    void (*free)(void* values) = nullptr;
};

// Here and below, plain functions cost a game's compiler half of what lambdas do.

template <class T>
void* make_array(std::size_t count, const Factories* /*factories*/) {
    return new T[count]();
}

template <class T>
void free_array(void* values) {
    delete[] static_cast<T*>(values);
}

template <class T>
void* make_blank_array(std::size_t count, const Factories* factories) {
    static constexpr BlankOps ops{sizeof(T), alignof(T),
                                  [](void* place, const Factories* all) { ::new (place) T(make_blank<T>(all)); },
                                  [](void* object) { std::destroy_at(static_cast<T*>(object)); }};
    return make_blanks(ops, count, factories);
}

template <class T>
inline constexpr ArrayOps array_ops{make_blank_array<T>, free_blanks};

template <class T>
    requires std::is_default_constructible_v<T>
inline constexpr ArrayOps array_ops<T>{make_array<T>, free_array<T>};

/// Adds a component, moved from `value`.
using Emplace = void (*)(entt::sparse_set& pool, entt::entity entity, void* value);

/// The typed corners of a component's pool, which entt::sparse_set does not reach.
struct PoolOps {
    /// Elements to a page; 0 for a type without payload.
    std::size_t page_size = 0;
    /// Whether copying its bytes into a page makes a component.
    bool is_trivial = false;
    /// Whether it is a storage_type of the game's, which must see all that is added.
    bool is_custom = false;
    void* (*page)(const entt::sparse_set& pool, std::size_t index) = nullptr;
    Emplace emplace = nullptr;
    /// Moves a component into `value`, and removes it.
    void (*take)(entt::sparse_set& pool, entt::entity entity, void* value) = nullptr;
    void (*signal_update)(entt::sparse_set& pool, entt::entity entity) = nullptr;
    /// Lends out the pool's content without its listeners. Only for a pool that deletes in place.
    void (*muted)(entt::sparse_set& pool, FunctionRef<void(entt::sparse_set&, Emplace)> work) = nullptr;
    /// A custom pool counts as one.
    bool (*has_construct_listeners)(entt::sparse_set& pool) = nullptr;
    /// Of the type's default pool.
    bool (*is_owned)(const entt::registry& registry) = nullptr;
    /// It does nothing for a pool without signals.
    void (*watch)(entt::sparse_set& pool, const RemovalWatcher& watcher, bool on) = nullptr;
};

template <class T>
struct PoolFunctions {
    using Pool = entt::storage_for_t<T>;
    static constexpr std::size_t page_size = entt::component_traits<T>::page_size;

    static constexpr bool is_custom =
        !std::is_same_v<Pool, entt::sigh_mixin<entt::storage<T>>> && !std::is_same_v<Pool, entt::storage<T>>;
    static constexpr bool has_signals = requires(Pool& pool) { pool.on_construct(); };

    static entt::sparse_set& assure(entt::registry& registry, entt::id_type name) { return registry.storage<T>(name); }
    static void* page(const entt::sparse_set& pool, std::size_t index) {
        return const_cast<T*>(static_cast<const Pool&>(pool).raw()[index]);
    }
    template <class Into>
    static void emplace(entt::sparse_set& pool, entt::entity entity, [[maybe_unused]] void* value) {
        if constexpr (page_size == 0) {
            static_cast<Into&>(pool).emplace(entity);
        } else {
            static_cast<Into&>(pool).emplace(entity, std::move(*static_cast<T*>(value)));
        }
    }
    static void take(entt::sparse_set& pool, entt::entity entity, [[maybe_unused]] void* value) {
        if constexpr (page_size != 0) {
            *static_cast<T*>(value) = std::move(*static_cast<T*>(pool.value(entity)));
        }
        pool.erase(entity);
    }
    static void signal_update(entt::sparse_set& pool, entt::entity entity) { static_cast<Pool&>(pool).patch(entity); }
    static void muted(entt::sparse_set& pool, FunctionRef<void(entt::sparse_set&, Emplace)> work) {
        struct Loan {
            ~Loan() { bare.swap(lender); }
            Pool& lender;
            entt::storage<T> bare = entt::storage<T>{};
        } loan{static_cast<Pool&>(pool)};
        loan.bare.swap(loan.lender);
        work(loan.bare, emplace<entt::storage<T>>);
    }
    static bool has_construct_listeners([[maybe_unused]] entt::sparse_set& pool) {
        if constexpr (has_signals && !is_custom) {
            return !static_cast<Pool&>(pool).on_construct().empty();
        } else {
            return is_custom;
        }
    }
    static bool has_destroy_listeners([[maybe_unused]] entt::sparse_set& pool) {
        if constexpr (has_signals && !is_custom) {
            return !static_cast<Pool&>(pool).on_destroy().empty();
        } else {
            return is_custom;
        }
    }
    static bool is_owned(const entt::registry& registry) { return registry.owned<T>(); }
    static void watch([[maybe_unused]] entt::sparse_set& pool, [[maybe_unused]] const RemovalWatcher& watcher,
                      [[maybe_unused]] bool on) {
        if constexpr (has_signals) {
            auto sink = static_cast<Pool&>(pool).on_destroy();
            on ? void(sink.template connect<&RemovalWatcher::removing>(watcher))
               : sink.template disconnect<&RemovalWatcher::removing>(watcher);
        }
    }
};

template <class T>
constexpr PoolOps make_pool_ops() {
    using Functions = PoolFunctions<T>;
    static_assert(std::is_base_of_v<entt::storage<T>, typename Functions::Pool>,
                  "A saved component's storage_type must derive from entt::storage<T>");

    PoolOps ops;
    ops.page_size = Functions::page_size;
    ops.is_trivial = std::is_trivially_copyable_v<T>;
    ops.is_custom = Functions::is_custom;
    if constexpr (Functions::page_size != 0) {
        ops.page = Functions::page;
    }
    ops.emplace = Functions::template emplace<typename Functions::Pool>;
    ops.take = Functions::take;
    ops.signal_update = Functions::signal_update;
    if constexpr (entt::component_traits<T>::in_place_delete) {
        ops.muted = Functions::muted;
    }
    ops.has_construct_listeners = Functions::has_construct_listeners;
    ops.is_owned = Functions::is_owned;
    ops.watch = Functions::watch;
    return ops;
}

template <class T>
inline constexpr PoolOps pool_ops = make_pool_ops<T>();

/// What cloning and clearing need of a pool. Unlike PoolOps it suits any type that EnTT can store.
struct PoolCloneOps {
    Assign assign = nullptr;
    bool is_copyable = false;
    /// 0 for a type without payload.
    std::size_t size = 0;
    entt::sparse_set& (*assure)(entt::registry& registry, entt::id_type name) = nullptr;

    bool (*has_destroy_listeners)(entt::sparse_set& pool) = nullptr;
};

template <class T>
constexpr PoolCloneOps make_pool_clone_ops() {
    PoolCloneOps ops;
    // EnTT's pool compiles the copy constructor of every type that claims one, so here the claim is true.
    ops.is_copyable = std::is_copy_constructible_v<T> || entt::component_traits<T>::page_size == 0;
    if constexpr (std::is_copy_constructible_v<T> && std::is_move_assignable_v<T>) {
        ops.assign = assign_copy<T>;
    }
    ops.size = entt::component_traits<T>::page_size == 0 ? 0 : sizeof(T);
    ops.assure = PoolFunctions<T>::assure;
    ops.has_destroy_listeners = PoolFunctions<T>::has_destroy_listeners;
    return ops;
}

template <class T>
inline constexpr PoolCloneOps pool_clone_ops = make_pool_clone_ops<T>();

/// A variable in the registry's context, under a name.
struct ResourceOps {
    void* (*find)(entt::registry& registry, entt::id_type name) = nullptr;
    void (*emplace)(entt::registry& registry, entt::id_type name, void* value) = nullptr;
    void (*erase)(entt::registry& registry, entt::id_type name) = nullptr;
};

template <class T>
inline constexpr ResourceOps resource_ops{
    .find = [](entt::registry& registry, entt::id_type name) -> void* { return registry.ctx().find<T>(name); },
    .emplace =
        [](entt::registry& registry, entt::id_type name, void* value) {
            if constexpr (std::is_default_constructible_v<T>) {
                registry.ctx().emplace_as<T>(name) = std::move(as<T>(value));
            } else {
                registry.ctx().emplace_as<T>(name, std::move(as<T>(value)));
            }
        },
    .erase = [](entt::registry& registry, entt::id_type name) { registry.ctx().erase<T>(name); },
};

template <class T>
bool is_in_context(const entt::registry& registry) {
    return registry.ctx().contains<T>();
}

} // namespace keepsake::detail
