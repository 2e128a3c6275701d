#pragma once

#include <keepsake/detail/fatal.hpp>

#include <entt/core/type_info.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

// Counts an aggregate's members by the initialisers that it takes. A structured binding of the wrong size is an error
// that no `requires` catches, so wherever the count is not certain, there is none. That lets the audit try every type.

#if defined(__GNUC__)
#pragma GCC system_header // The initialisers that are tried would draw a game's warnings.
#endif

namespace keepsake::detail {

inline constexpr std::size_t most_members = 64;
inline constexpr std::size_t no_count = most_members + 1;

/// Initialises what `Test` accepts. Being deleted for the rest, it is never tried on the members of a member instead.
template <class Test>
struct Initialiser {
    template <class U>
        requires(Test::template accepts<U>())
    operator U() const {
        fatal("a stand-in for an initialiser was called");
    }
    template <class U>
        requires(!Test::template accepts<U>())
    operator U() const = delete;
};

struct AcceptsAll {
    template <class U>
    static consteval bool accepts() {
        return true;
    }
};

/// A union, or a struct without a name, whose members may be those of its owner.
struct AcceptsUnion {
    template <class U>
    static consteval bool accepts() {
        if constexpr (std::is_class_v<U> && std::is_aggregate_v<U>) {
            constexpr std::string_view name = entt::type_name<U>::value();
            return name.ends_with("<unnamed struct>") || name.ends_with("<unnamed-tag>") ||
                   (name.ends_with(')') && name.find("(anonymous struct") != std::string_view::npos);
        } else {
            return std::is_union_v<U>;
        }
    }
};

/// A member that takes this one can be made of anything, as a std::any can.
struct AcceptsNone {
    template <class U>
    static consteval bool accepts() {
        return false;
    }
};

template <class T, bool OnlyEmpty>
struct AcceptsBase {
    template <class U>
    static consteval bool accepts() {
        return std::is_base_of_v<U, T> && !std::is_same_v<U, T> && (!OnlyEmpty || std::is_empty_v<U>);
    }
};

/// Only what can be made of anything takes it.
struct Stranger {};

template <std::size_t, class Same>
using Repeated = Same;

/// `takes<T, More...>` is whether T takes N empty braces and then More. `visit` passes N members on, and gives void if
/// one is a bit-field.
template <std::size_t N>
struct Arity;

template <>
struct Arity<0> {
    template <class T, class... More>
    static constexpr bool takes = requires { T{More{}...}; };
};

// clang-format off
#define KEEPSAKE_LIST_1(item) item(1)
#define KEEPSAKE_LIST_2(item) KEEPSAKE_LIST_1(item), item(2)
#define KEEPSAKE_LIST_3(item) KEEPSAKE_LIST_2(item), item(3)
#define KEEPSAKE_LIST_4(item) KEEPSAKE_LIST_3(item), item(4)
#define KEEPSAKE_LIST_5(item) KEEPSAKE_LIST_4(item), item(5)
#define KEEPSAKE_LIST_6(item) KEEPSAKE_LIST_5(item), item(6)
#define KEEPSAKE_LIST_7(item) KEEPSAKE_LIST_6(item), item(7)
#define KEEPSAKE_LIST_8(item) KEEPSAKE_LIST_7(item), item(8)
#define KEEPSAKE_LIST_9(item) KEEPSAKE_LIST_8(item), item(9)
#define KEEPSAKE_LIST_10(item) KEEPSAKE_LIST_9(item), item(10)
#define KEEPSAKE_LIST_11(item) KEEPSAKE_LIST_10(item), item(11)
#define KEEPSAKE_LIST_12(item) KEEPSAKE_LIST_11(item), item(12)
#define KEEPSAKE_LIST_13(item) KEEPSAKE_LIST_12(item), item(13)
#define KEEPSAKE_LIST_14(item) KEEPSAKE_LIST_13(item), item(14)
#define KEEPSAKE_LIST_15(item) KEEPSAKE_LIST_14(item), item(15)
#define KEEPSAKE_LIST_16(item) KEEPSAKE_LIST_15(item), item(16)
#define KEEPSAKE_LIST_17(item) KEEPSAKE_LIST_16(item), item(17)
#define KEEPSAKE_LIST_18(item) KEEPSAKE_LIST_17(item), item(18)
#define KEEPSAKE_LIST_19(item) KEEPSAKE_LIST_18(item), item(19)
#define KEEPSAKE_LIST_20(item) KEEPSAKE_LIST_19(item), item(20)
#define KEEPSAKE_LIST_21(item) KEEPSAKE_LIST_20(item), item(21)
#define KEEPSAKE_LIST_22(item) KEEPSAKE_LIST_21(item), item(22)
#define KEEPSAKE_LIST_23(item) KEEPSAKE_LIST_22(item), item(23)
#define KEEPSAKE_LIST_24(item) KEEPSAKE_LIST_23(item), item(24)
#define KEEPSAKE_LIST_25(item) KEEPSAKE_LIST_24(item), item(25)
#define KEEPSAKE_LIST_26(item) KEEPSAKE_LIST_25(item), item(26)
#define KEEPSAKE_LIST_27(item) KEEPSAKE_LIST_26(item), item(27)
#define KEEPSAKE_LIST_28(item) KEEPSAKE_LIST_27(item), item(28)
#define KEEPSAKE_LIST_29(item) KEEPSAKE_LIST_28(item), item(29)
#define KEEPSAKE_LIST_30(item) KEEPSAKE_LIST_29(item), item(30)
#define KEEPSAKE_LIST_31(item) KEEPSAKE_LIST_30(item), item(31)
#define KEEPSAKE_LIST_32(item) KEEPSAKE_LIST_31(item), item(32)
#define KEEPSAKE_LIST_33(item) KEEPSAKE_LIST_32(item), item(33)
#define KEEPSAKE_LIST_34(item) KEEPSAKE_LIST_33(item), item(34)
#define KEEPSAKE_LIST_35(item) KEEPSAKE_LIST_34(item), item(35)
#define KEEPSAKE_LIST_36(item) KEEPSAKE_LIST_35(item), item(36)
#define KEEPSAKE_LIST_37(item) KEEPSAKE_LIST_36(item), item(37)
#define KEEPSAKE_LIST_38(item) KEEPSAKE_LIST_37(item), item(38)
#define KEEPSAKE_LIST_39(item) KEEPSAKE_LIST_38(item), item(39)
#define KEEPSAKE_LIST_40(item) KEEPSAKE_LIST_39(item), item(40)
#define KEEPSAKE_LIST_41(item) KEEPSAKE_LIST_40(item), item(41)
#define KEEPSAKE_LIST_42(item) KEEPSAKE_LIST_41(item), item(42)
#define KEEPSAKE_LIST_43(item) KEEPSAKE_LIST_42(item), item(43)
#define KEEPSAKE_LIST_44(item) KEEPSAKE_LIST_43(item), item(44)
#define KEEPSAKE_LIST_45(item) KEEPSAKE_LIST_44(item), item(45)
#define KEEPSAKE_LIST_46(item) KEEPSAKE_LIST_45(item), item(46)
#define KEEPSAKE_LIST_47(item) KEEPSAKE_LIST_46(item), item(47)
#define KEEPSAKE_LIST_48(item) KEEPSAKE_LIST_47(item), item(48)
#define KEEPSAKE_LIST_49(item) KEEPSAKE_LIST_48(item), item(49)
#define KEEPSAKE_LIST_50(item) KEEPSAKE_LIST_49(item), item(50)
#define KEEPSAKE_LIST_51(item) KEEPSAKE_LIST_50(item), item(51)
#define KEEPSAKE_LIST_52(item) KEEPSAKE_LIST_51(item), item(52)
#define KEEPSAKE_LIST_53(item) KEEPSAKE_LIST_52(item), item(53)
#define KEEPSAKE_LIST_54(item) KEEPSAKE_LIST_53(item), item(54)
#define KEEPSAKE_LIST_55(item) KEEPSAKE_LIST_54(item), item(55)
#define KEEPSAKE_LIST_56(item) KEEPSAKE_LIST_55(item), item(56)
#define KEEPSAKE_LIST_57(item) KEEPSAKE_LIST_56(item), item(57)
#define KEEPSAKE_LIST_58(item) KEEPSAKE_LIST_57(item), item(58)
#define KEEPSAKE_LIST_59(item) KEEPSAKE_LIST_58(item), item(59)
#define KEEPSAKE_LIST_60(item) KEEPSAKE_LIST_59(item), item(60)
#define KEEPSAKE_LIST_61(item) KEEPSAKE_LIST_60(item), item(61)
#define KEEPSAKE_LIST_62(item) KEEPSAKE_LIST_61(item), item(62)
#define KEEPSAKE_LIST_63(item) KEEPSAKE_LIST_62(item), item(63)
#define KEEPSAKE_LIST_64(item) KEEPSAKE_LIST_63(item), item(64)
#define KEEPSAKE_BRACES(n) {}
#define KEEPSAKE_MEMBER(n) m##n
#define KEEPSAKE_ARITY(n)                                                                           \
    template <>                                                                                     \
    struct Arity<n> {                                                                               \
        template <class T, class... More>                                                           \
        static constexpr bool takes = requires { T{KEEPSAKE_LIST_##n(KEEPSAKE_BRACES), More{}...}; }; \
        template <class T, class Visit>                                                             \
        static constexpr auto visit(T& object, Visit function) {                                    \
            auto& [KEEPSAKE_LIST_##n(KEEPSAKE_MEMBER)] = object;                                    \
            if constexpr (requires { function(KEEPSAKE_LIST_##n(KEEPSAKE_MEMBER)); }) {             \
                return function(KEEPSAKE_LIST_##n(KEEPSAKE_MEMBER));                                \
            }                                                                                       \
        }                                                                                           \
    };
KEEPSAKE_ARITY(1) KEEPSAKE_ARITY(2) KEEPSAKE_ARITY(3) KEEPSAKE_ARITY(4) KEEPSAKE_ARITY(5) KEEPSAKE_ARITY(6)
KEEPSAKE_ARITY(7) KEEPSAKE_ARITY(8) KEEPSAKE_ARITY(9) KEEPSAKE_ARITY(10) KEEPSAKE_ARITY(11) KEEPSAKE_ARITY(12)
KEEPSAKE_ARITY(13) KEEPSAKE_ARITY(14) KEEPSAKE_ARITY(15) KEEPSAKE_ARITY(16) KEEPSAKE_ARITY(17) KEEPSAKE_ARITY(18)
KEEPSAKE_ARITY(19) KEEPSAKE_ARITY(20) KEEPSAKE_ARITY(21) KEEPSAKE_ARITY(22) KEEPSAKE_ARITY(23) KEEPSAKE_ARITY(24)
KEEPSAKE_ARITY(25) KEEPSAKE_ARITY(26) KEEPSAKE_ARITY(27) KEEPSAKE_ARITY(28) KEEPSAKE_ARITY(29) KEEPSAKE_ARITY(30)
KEEPSAKE_ARITY(31) KEEPSAKE_ARITY(32) KEEPSAKE_ARITY(33) KEEPSAKE_ARITY(34) KEEPSAKE_ARITY(35) KEEPSAKE_ARITY(36)
KEEPSAKE_ARITY(37) KEEPSAKE_ARITY(38) KEEPSAKE_ARITY(39) KEEPSAKE_ARITY(40) KEEPSAKE_ARITY(41) KEEPSAKE_ARITY(42)
KEEPSAKE_ARITY(43) KEEPSAKE_ARITY(44) KEEPSAKE_ARITY(45) KEEPSAKE_ARITY(46) KEEPSAKE_ARITY(47) KEEPSAKE_ARITY(48)
KEEPSAKE_ARITY(49) KEEPSAKE_ARITY(50) KEEPSAKE_ARITY(51) KEEPSAKE_ARITY(52) KEEPSAKE_ARITY(53) KEEPSAKE_ARITY(54)
KEEPSAKE_ARITY(55) KEEPSAKE_ARITY(56) KEEPSAKE_ARITY(57) KEEPSAKE_ARITY(58) KEEPSAKE_ARITY(59) KEEPSAKE_ARITY(60)
KEEPSAKE_ARITY(61) KEEPSAKE_ARITY(62) KEEPSAKE_ARITY(63) KEEPSAKE_ARITY(64)
    // clang-format on

    /// By empty braces, each of which takes a whole C array. Every member must have a default for that.
    template <class T, std::size_t N = 0>
    consteval std::size_t count_by_braces() {
    if constexpr (Arity<N>::template takes<T, Initialiser<AcceptsUnion>> &&
                  !Arity<N>::template takes<T, Initialiser<AcceptsNone>>) {
        return no_count;
    } else if constexpr (N == most_members) {
        return Arity<N>::template takes<T, Initialiser<AcceptsAll>> ? no_count : N;
    } else if constexpr (Arity<N + 1>::template takes<T>) {
        return count_by_braces<T, N + 1>();
    } else {
        return Arity<N>::template takes<T, Initialiser<AcceptsAll>> ? no_count : N;
    }
}

using Anything = Initialiser<AcceptsAll>;

template <class T, class Middle, std::size_t... Before, std::size_t... After>
consteval bool takes_among(std::index_sequence<Before...> /*before*/, std::index_sequence<After...> /*after*/) {
    if constexpr (std::is_void_v<Middle>) {
        return requires {
            T{Repeated<Before, Anything>{}..., {Anything{}, Anything{}}, Repeated<After, Anything>{}...};
        };
    } else {
        return requires { T{Repeated<Before, Anything>{}..., Middle{}, Repeated<After, Anything>{}...}; };
    }
}

/// Whether, of N initialisers, the one at I starts a C array or is a union. An array takes braces in place of several.
template <class T, std::size_t N, std::size_t I>
consteval bool is_doubtful() {
    constexpr auto before = std::make_index_sequence<I>{};
    constexpr auto after = std::make_index_sequence<N - I - 1>{};
    if (takes_among<T, Initialiser<AcceptsUnion>>(before, after) &&
        !takes_among<T, Initialiser<AcceptsNone>>(before, after)) {
        return true;
    }
    return !takes_among<T, void>(before, after) && [&]<std::size_t... Fewer>(std::index_sequence<Fewer...>) {
        return (takes_among<T, void>(before, std::make_index_sequence<Fewer>{}) || ...);
    }(after);
}

/// By values, for a struct with a member that has no default. It gives up on C arrays.
template <class T, std::size_t N = most_members + 1>
consteval std::size_t count_by_values() {
    if constexpr (N == 0) {
        return no_count;
    } else if constexpr (!takes_among<T, Anything>(std::make_index_sequence<N - 1>{}, std::index_sequence<>{})) {
        return count_by_values<T, N - 1>();
    } else if constexpr (N == no_count || []<std::size_t... I>(std::index_sequence<I...>) {
                             return requires { T{Repeated<I, Anything>{}..., {}}; };
                         }(std::make_index_sequence<N>{})) {
        return no_count;
    } else {
        return []<std::size_t... I>(std::index_sequence<I...>) {
            return (is_doubtful<T, N, I>() || ...) ? no_count : N;
        }(std::make_index_sequence<N>{});
    }
}

template <class T>
consteval std::size_t count_members();

template <class T, std::size_t N>
struct AcceptsBaseOfCount {
    template <class U>
    static consteval bool accepts() {
        if constexpr (AcceptsBase<T, false>::template accepts<U>()) {
            return count_members<U>() == N;
        } else {
            return false;
        }
    }
};

/// The first of `Count` initialisers that is not for a base, or with OnlyEmpty not for an empty one.
template <class T, std::size_t Count, bool OnlyEmpty, std::size_t I = 0>
consteval std::size_t count_bases() {
    if constexpr (I == Count) {
        return I;
    } else {
        constexpr auto takes = []<class Test>(Test) {
            return Arity<I>::template takes<T, Initialiser<Test>> ||
                   takes_among<T, Initialiser<Test>>(std::make_index_sequence<I>{},
                                                     std::make_index_sequence<Count - I - 1>{});
        };

        if constexpr (takes(AcceptsBase<T, OnlyEmpty>{}) && !takes(AcceptsNone{})) {
            return count_bases<T, Count, OnlyEmpty, I + 1>();
        } else {
            return I;
        }
    }
}

template <class T, std::size_t N = 1>
consteval std::size_t count_of_base() {
    if constexpr (N == no_count || requires { T{Initialiser<AcceptsBaseOfCount<T, N>>{}}; }) {
        return N;
    } else {
        return count_of_base<T, N + 1>();
    }
}

template <class T>
consteval std::size_t count_initialisers() {
    if constexpr (Arity<0>::takes<T>) {
        if constexpr (count_by_braces<T>() != no_count) {
            return count_by_braces<T>();
        } else {
            return count_by_values<T>();
        }
    } else {
        return count_by_values<T>();
    }
}

template <class T>
consteval std::size_t count_members() {
    if constexpr (std::is_empty_v<T>) {
        return 0;
    } else if constexpr (!std::is_class_v<T> || !std::is_aggregate_v<T> || !std::is_move_assignable_v<T> ||
                         requires { std::tuple_size<T>::value; }) {
        return no_count;
    } else if constexpr (constexpr std::size_t all = count_initialisers<T>(); all == no_count) {
        return no_count;
    } else if constexpr (constexpr std::size_t bases = count_bases<T, all, false>();
                         Arity<bases>::template takes<T, Stranger>) {
        return no_count; // It can be made of anything, so nothing tells whether it is a base.
    } else if constexpr (bases == count_bases<T, all, true>()) {
        return all - bases;
    } else if constexpr (all == 1) {
        return count_of_base<T>();
    } else {
        return no_count;
    }
}

/// `no_count` if it cannot be told.
template <class T>
inline constexpr std::size_t member_count = count_members<T>();

} // namespace keepsake::detail
