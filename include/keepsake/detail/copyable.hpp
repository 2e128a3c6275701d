#pragma once

#include <keepsake/clone.hpp>
#include <keepsake/containers.hpp>
#include <keepsake/detail/fatal.hpp>
#include <keepsake/detail/make_binding.hpp>
#include <keepsake/entity.hpp>

#include <entt/core/type_traits.hpp>

#include <functional>
#include <memory>
#include <ranges>
#include <type_traits>

namespace keepsake::detail {

template <class T>
concept Buildable = std::is_default_constructible_v<T> && std::is_move_constructible_v<T> && !owns_incomplete<T>;

template <class T>
concept Container = std::is_class_v<T> && !std::is_void_v<TraitsOf<T>> &&
                    (std::is_same_v<TraitsOf<T>, ContainerTraits<T>> || Adaptor<T> ||
                     (std::ranges::range<const T> && requires(T& container) { container.clear(); }));

template <class T>
inline constexpr bool is_template_instance = false;
template <template <class...> class Template, class... Args>
inline constexpr bool is_template_instance<Template<Args...>> = true;

/// It holds its elements and nothing else, and shares them with no other.
template <class T>
concept StandardContainer = is_template_instance<T> && Container<T> && requires { typename T::allocator_type; };

template <template <class...> class Template, class... Args>
entt::type_list<Args...> arguments_of(std::type_identity<Template<Args...>>);

/// The types inside an array, tuple, variant, optional or container.
template <class T>
auto list_parts() {
    if constexpr (std::is_array_v<T>) {
        return entt::type_list<std::remove_extent_t<T>>{};
    } else if constexpr (is_std_array<T> || is_a<T, std::optional>) {
        return entt::type_list<typename T::value_type>{};
    } else if constexpr (is_a<T, std::pair> || is_a<T, std::tuple> || is_a<T, std::variant>) {
        return decltype(arguments_of(std::type_identity<T>{})){};
    } else if constexpr (!Container<T>) {
        return entt::type_list<>{};
    } else if constexpr (requires { typename TraitsOf<T>::Mapped; }) {
        return entt::type_list<typename TraitsOf<T>::Key, typename TraitsOf<T>::Mapped>{};
    } else {
        return entt::type_list<typename TraitsOf<T>::Element>{};
    }
}

template <class T>
using PartsOf = decltype(list_parts<T>());

/// std::is_copy_constructible is true for a vector of unique_ptr and for whatever holds one, though the copy does not
/// compile. This is true only where it does. `Outer` are the types that the question came through.
template <class T, class... Outer>
consteval bool surely_copyable();

/// These two stand for the initialiser of an aggregate's member. Clang wants bodies where T has no linkage.
struct AnyMember {
    template <class T>
    operator T() const {
        fatal("a stand-in for an initialiser was called");
    }
};
template <class... Outer>
struct CopyableMember {
    // A member that can be made of anything asks whether this stand-in is copyable, and so what it converts to.
    template <class T>
        requires(!std::is_same_v<T, CopyableMember> && surely_copyable<T, Outer...>())
    operator T() const {
        fatal("a stand-in for an initialiser was called");
    }
};

#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif

/// Initialises one more member at a time, until none is left or one is not copyable.
template <class T, class Member, class... Passed>
consteval bool has_copyable_members() {
    constexpr std::size_t most_tried = 64;
    if constexpr (sizeof...(Passed) > most_tried) {
        return false;
    } else if constexpr (requires { T{Passed{}..., Member{}}; }) {
        return has_copyable_members<T, Member, Member, Passed...>();
    } else {
        return requires { T{Passed{}...}; } && !requires { T{Passed{}..., AnyMember{}}; } &&
               !requires { T{Passed{}..., {}}; };
    }
}

#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

template <class... Outer, class... Parts>
consteval bool has_copyable_parts(entt::type_list<Parts...> /*parts*/) {
    return (surely_copyable<std::remove_cv_t<std::remove_all_extents_t<Parts>>, Outer...>() && ...);
}

template <class T, class... Outer>
consteval bool surely_copyable() {
    if constexpr (!std::is_copy_constructible_v<T>) {
        return false;
    } else if constexpr (std::is_nothrow_copy_constructible_v<T> || enable_copy<T> || std::is_same_v<T, Value> ||
                         is_a<T, std::function> || (std::is_same_v<T, Outer> || ...)) {
        return true;
    } else if constexpr (std::is_aggregate_v<T> && !is_std_array<T>) {
        return std::is_default_constructible_v<T> && has_copyable_members<T, CopyableMember<T, Outer...>>();
    } else {
        return PartsOf<T>::size != 0 && (StandardContainer<T> || !Container<T>) &&
               has_copyable_parts<T, Outer...>(PartsOf<T>{});
    }
}

} // namespace keepsake::detail
