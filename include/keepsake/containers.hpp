#pragma once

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
    using Element = ElementType;
    static constexpr bool is_set = false;

    /// Calls `visit(element)` for each, in order.
    template <class Visit>
    static void for_each(const C& container, Visit visit) {
        for (const Element& element : container) {
            visit(element);
        }
    }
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
    static constexpr bool is_set = true;
    /// Unordered elements are sorted for saving, so that equal sets give equal files.
    static constexpr bool is_ordered = detail::is_dense<C> || requires { typename C::key_compare; };

    static bool add(C& container, ElementType&& element) { return container.insert(std::move(element)).second; }
};

/// Values by distinct keys.
template <class C, class KeyType = typename C::key_type, class MappedType = typename C::mapped_type>
struct MapTraits {
    using Key = KeyType;
    using Mapped = MappedType;
    static constexpr bool is_ordered = detail::is_dense<C> || requires { typename C::key_compare; };

    /// Calls `visit(key, value)` for each.
    template <class Visit>
    static void for_each(const C& container, Visit visit) {
        for (const auto& [key, value] : container) {
            visit(key, value);
        }
    }
    static void clear(C& container) { container.clear(); }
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
    } else {
        return std::type_identity<void>{};
    }
}

template <class C>
using TraitsOf = typename decltype(pick_container_traits<C>())::type;

} // namespace detail
} // namespace keepsake
