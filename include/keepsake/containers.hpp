#pragma once

/// @file
/// How a container of the game's own is filled and walked.

#include <keepsake/detail/is_a.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace keepsake {

namespace detail {
/// Hash containers that hold their elements side by side, as entt::dense_map does, iterate in the order of filling.
template <class C>
inline constexpr bool is_dense = requires(const C& container) {
    typename C::hasher;
    container.begin() + 1;
};
} // namespace detail

/// Tells Keepsake that C is a container. Types shaped like the standard ones need nothing. For any other, specialise
/// it as a ListTraits, SetTraits or MapTraits, and hide the functions whose default does not fit:
///
///     template <class T>
///     struct keepsake::ContainerTraits<Ring<T>> : keepsake::ListTraits<Ring<T>, T> {
///         static bool add(Ring<T>& ring, T&& element) { return ring.try_push(std::move(element)); }
///     };
template <class C>
struct ContainerTraits {};

/// Elements in an order that matters.
template <class C, class ElementType = typename C::value_type>
struct ListTraits {
    /// What `visit` sees and `add` takes.
    using Element = ElementType;
    /// Whether files hold it as a set.
    static constexpr bool is_set = false;

    /// Calls `visit(element)` for each, in order.
    template <class Visit>
    static void for_each(const C& container, Visit visit) {
        for (const Element& element : container) {
            visit(element);
        }
    }
    /// Runs before a load adds the elements.
    static void clear(C& container) { container.clear(); }
    /// False refuses the element, which fails the load.
    static bool add(C& container, Element&& element) {
        container.push_back(std::move(element));
        return true;
    }
};

/// Distinct elements.
template <class C, class ElementType = typename C::value_type>
struct SetTraits : ListTraits<C, ElementType> {
    /// Files hold it as a set.
    static constexpr bool is_set = true;
    /// Unordered elements are sorted for saving, so that equal sets give equal files.
    static constexpr bool is_ordered = detail::is_dense<C> || requires { typename C::key_compare; };

    /// False if it is there already, which fails the load.
    static bool add(C& container, ElementType&& element) { return container.insert(std::move(element)).second; }
};

/// Values by distinct keys.
template <class C, class KeyType = typename C::key_type, class MappedType = typename C::mapped_type>
struct MapTraits {
    /// The first of what `visit` sees and `add` takes.
    using Key = KeyType;
    /// The second.
    using Mapped = MappedType;
    /// Unordered entries are sorted for saving, so that equal maps give equal files.
    static constexpr bool is_ordered = detail::is_dense<C> || requires { typename C::key_compare; };

    /// Calls `visit(key, value)` for each.
    template <class Visit>
    static void for_each(const C& container, Visit visit) {
        for (const auto& [key, value] : container) {
            visit(key, value);
        }
    }
    /// Runs before a load adds the entries.
    static void clear(C& container) { container.clear(); }
    /// False if the key is there already, which fails the load.
    static bool add(C& container, Key&& key, Mapped&& value) {
        return container.emplace(std::move(key), std::move(value)).second;
    }
};

namespace detail {

template <class C>
concept ListLike = requires(C& list, typename C::value_type element) {
    list.push_back(std::move(element));
    list.clear();
    list.begin();
};

template <class C>
concept MapLike = requires(C& map, typename C::key_type key, typename C::mapped_type value) {
    map.emplace(std::move(key), std::move(value)).second;
};

template <class C>
concept SetLike = !MapLike<C> && requires(C& set, typename C::key_type key) { set.insert(std::move(key)).second; };

template <class C>
concept MultiKeyed = requires(C& container, typename C::key_type key, typename C::value_type entry) {
    container.equal_range(key);
    { container.insert(std::move(entry)) } -> std::same_as<typename C::iterator>;
};

/// Files hold these two as lists, since a key may come twice.
template <class C>
struct MultisetTraits : SetTraits<C> {
    static constexpr bool repeats_keys = true;
    static bool add(C& container, typename C::value_type&& element) {
        container.insert(std::move(element));
        return true;
    }
};

template <class C>
struct MultimapTraits : MapTraits<C> {
    static constexpr bool repeats_keys = true;
    static bool add(C& container, typename C::key_type&& key, typename C::mapped_type&& value) {
        container.emplace(std::move(key), std::move(value));
        return true;
    }
};

/// The container inside a queue, stack or priority_queue.
template <class C>
struct Adapted : C {
    static auto& of(auto& adaptor) { return adaptor.*&Adapted::c; }
    static constexpr bool is_there = requires { &Adapted::c; };
};

template <class C>
concept Adaptor = !std::is_final_v<C> && requires(C& adaptor, typename C::container_type::value_type element) {
    adaptor.push(std::move(element));
    adaptor.pop();
} && Adapted<C>::is_there;

/// Pushing a heap's elements in their order moves none, so ties in a priority_queue come out as before.
template <class C>
struct AdaptorTraits : ListTraits<C> {
    template <class Visit>
    static void for_each(const C& adaptor, Visit visit) {
        ListTraits<typename C::container_type>::for_each(Adapted<C>::of(adaptor), visit);
    }
    static void clear(C& adaptor) { Adapted<C>::of(adaptor).clear(); }
    static bool add(C& adaptor, typename C::value_type&& element) {
        adaptor.push(std::move(element));
        return true;
    }
};

/// The game's traits if it gave any, else those that C's shape suggests, else void.
template <class C>
auto pick_container_traits() {
    if constexpr (requires(C& container) { ContainerTraits<C>::clear(container); }) {
        return std::type_identity<ContainerTraits<C>>{};
    } else if constexpr (MapLike<C>) {
        return std::type_identity<MapTraits<C>>{};
    } else if constexpr (SetLike<C>) {
        return std::type_identity<SetTraits<C>>{};
    } else if constexpr (ListLike<C>) {
        return std::type_identity<ListTraits<C>>{};
    } else if constexpr (MultiKeyed<C> && requires { typename C::mapped_type; }) {
        return std::type_identity<MultimapTraits<C>>{};
    } else if constexpr (MultiKeyed<C>) {
        return std::type_identity<MultisetTraits<C>>{};
    } else if constexpr (Adaptor<C>) {
        return std::type_identity<AdaptorTraits<C>>{};
    } else {
        return std::type_identity<void>{};
    }
}

template <class C>
using TraitsOf = typename decltype(pick_container_traits<C>())::type;

} // namespace detail
} // namespace keepsake
