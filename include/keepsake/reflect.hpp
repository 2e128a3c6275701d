#pragma once

/// @file
/// Lets TypeBuilder::all_fields and EnumBuilder::all_values find the names of members and values, and Scene::audit name
/// a forgotten member. Include it wherever types are described.
///
/// It sees into a movable aggregate of at most 64 members, C arrays among them. They must all be declared in one class,
/// which may be its only base, and none may be a bit-field, a union, an anonymous struct, volatile or a reference. The
/// first must not be of a type that can be made of anything, as std::any can.

#include <keepsake/detail/member_count.hpp>
#include <keepsake/detail/spelling.hpp>
#include <keepsake/schema.hpp>

#include <bit>

namespace keepsake::detail {

/// Never made: only the addresses of its members are taken, which compilers spell with the members' names.
template <class T>
union Unmade {
    constexpr Unmade() noexcept : nothing{} {}
    Unmade(const Unmade&) = delete;
    Unmade& operator=(const Unmade&) = delete;
    ~Unmade() {} // NOLINT(modernize-use-equals-default): that would be deleted

    char nothing;
    T object;
};

template <class T>
inline Unmade<T> unmade;

/// Before version 18, clang takes the address of a member as a template argument only inside a struct.
template <class Member>
struct Address {
    Member* pointer;
};

template <auto Thing>
constexpr auto spelling_of() {
    return ENTT_PRETTY_FUNCTION;
}

template <std::size_t Index, class Member>
struct Indexed {
    Member* pointer;
};

template <class Indices, class... Members>
struct Addresses;

template <std::size_t... I, class... Members>
struct Addresses<std::index_sequence<I...>, Members...> : Indexed<I, Members>... {};

struct TakeAddresses {
    template <class... Members>
        requires(!(std::is_volatile_v<Members> || ...))
    constexpr auto operator()(Members&... members) const {
        return Addresses<std::index_sequence_for<Members...>, Members...>{{std::addressof(members)}...};
    }
};

template <std::size_t Index, class Member>
constexpr Member* address_at(const Indexed<Index, Member>& addresses) {
    return addresses.pointer;
}

template <class T>
constexpr auto addresses_in(T& object) {
    return Arity<member_count<T>>::visit(object, TakeAddresses{});
}

template <class T, std::size_t Index>
const void* locate_nth(const void* owner) {
    const volatile void* member = address_at<Index>(addresses_in(*const_cast<T*>(static_cast<const T*>(owner))));
    return const_cast<const void*>(member);
}

template <class T, bool WithBindings, std::size_t Index>
constexpr MemberDescription describe_member() {
    constexpr auto* pointer = address_at<Index>(addresses_in(unmade<T>.object));
    using Member = std::remove_pointer_t<decltype(pointer)>;
    MemberDescription member{spelling_of<Address<Member>{pointer}>(), locate_nth<T, Index>,
                             std::is_empty_v<Member> ? 0 : sizeof(Member)};
    if constexpr (WithBindings) {
        member.binding = binding_of<Member>;
        member.cloning = clone_binding_of<Member>;
    }
    return member;
}

template <class T, bool WithBindings, std::size_t... I>
std::span<const MemberDescription> describe_members(std::index_sequence<I...> /*members*/) {
    static constexpr std::array<MemberDescription, sizeof...(I)> all{describe_member<T, WithBindings, I>()...};
    return all;
}

template <class T>
consteval bool can_see_members() {
    if constexpr (member_count<T> == no_count || member_count<T> == 0) {
        return member_count<T> == 0;
    } else {
        return !std::is_void_v<decltype(addresses_in(std::declval<T&>()))>;
    }
}

template <auto Enumerator>
constexpr auto name_of_value() {
    return name_in_spelling(ENTT_PRETTY_FUNCTION, sizeof ENTT_PRETTY_FUNCTION - 1);
}

/// Not by static_cast, which is no constant beyond the values of an enum without a fixed type.
template <class E, std::uint64_t Bits>
inline constexpr E value_with_bits = std::bit_cast<E>(static_cast<std::underlying_type_t<E>>(Bits));

template <class E, std::uint64_t... Bits>
void add_named_values(std::vector<EnumeratorDescription>& out) {
    static constexpr std::array<std::string_view, sizeof...(Bits)> names{name_of_value<value_with_bits<E, Bits>>()...};
    static constexpr std::array<std::underlying_type_t<E>, sizeof...(Bits)> numbers{
        static_cast<std::underlying_type_t<E>>(Bits)...};
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (!names[index].empty()) {
            out.push_back({static_cast<std::uint64_t>(numbers[index]), std::string{names[index]}, {}});
        }
    }
}

template <class T>
    requires(!std::is_enum_v<T>)
struct Reflection<T> {
    static constexpr bool is_included = true;
    static constexpr bool has_members = can_see_members<T>();

    static std::span<const MemberDescription> members() {
        return describe_members<T, false>(std::make_index_sequence<member_count<T>>{});
    }
    static std::span<const MemberDescription> fields() {
        return describe_members<T, true>(std::make_index_sequence<member_count<T>>{});
    }
};

template <class E>
    requires std::is_enum_v<E>
struct Reflection<E> {
    static constexpr bool is_included = true;
    static constexpr bool has_members = false;

    /// Some may come twice.
    template <std::int64_t Min, std::int64_t Max>
    static std::vector<EnumeratorDescription> values() {
        using Number = std::underlying_type_t<E>;
        constexpr std::int64_t first = std::is_signed_v<Number> ? Min : std::max<std::int64_t>(Min, 0);
        std::vector<EnumeratorDescription> found;
        [&]<std::uint64_t... I>(std::integer_sequence<std::uint64_t, I...>) {
            add_named_values<E, static_cast<std::uint64_t>(first) + I...>(found);
        }(std::make_integer_sequence<std::uint64_t, static_cast<std::uint64_t>(Max - first + 1)>{});
        [&]<std::uint64_t... I>(std::integer_sequence<std::uint64_t, I...>) {
            add_named_values<E, std::uint64_t{1} << I...>(found);
        }(std::make_integer_sequence<std::uint64_t, sizeof(Number) * 8>{});
        return found;
    }
};

} // namespace keepsake::detail
