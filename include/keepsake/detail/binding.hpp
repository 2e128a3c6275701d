#pragma once

#include <keepsake/archive_versions.hpp>
#include <keepsake/containers.hpp>
#include <keepsake/detail/function_ref.hpp>
#include <keepsake/detail/is_a.hpp>
#include <keepsake/guid.hpp>
#include <keepsake/value.hpp>

#include <entt/core/type_info.hpp>
#include <entt/entity/fwd.hpp>

#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <variant>
#include <vector>

namespace keepsake::detail {

enum class Shape : std::uint8_t {
    boolean,
    number,
    string,
    bytes,
    guid,
    entity,
    value,
    duration,
    date,
    enumeration,
    described,
    nothing, ///< std::monostate
    array,
    tuple,
    list,
    set,
    map,
    optional,
    pointer,
    variant,
    archive,
};

enum class NumberKind : std::uint8_t { signed_integer, unsigned_integer, floating };

/// Both callbacks get an element and null, or a key and its value. A filler returns false to stop.
using ElementVisitor = FunctionRef<void(const void*, const void*)>;
using ElementFiller = FunctionRef<bool(void*, void*)>;

/// All that the library's compiled code needs to know of a C++ type. Its address is the type's identity.
/// Only the members that suit the shape are set.
struct Binding {
    Shape shape = Shape::described;
    std::size_t size = 0;
    std::string_view (*cpp_name)() = nullptr;
    void (*move)(void* to, void* from) = nullptr;

    NumberKind number = NumberKind::signed_integer;
    std::int64_t tick_numerator = 1;
    std::int64_t tick_denominator = 1;
    std::size_t length = 0; ///< Of an array.
    bool is_ordered = true;
    bool is_dense = false;
    bool is_polymorphic = false;
    /// The element; the key and the value; a tuple's members; a variant's alternatives.
    std::span<const Binding* const> parts;

    void (*for_each)(const void* container, ElementVisitor visit) = nullptr;
    void (*clear)(void* container) = nullptr;
    bool (*add)(void* container, ElementFiller fill) = nullptr;
    /// For a std::vector, whose elements can be walked without a call for each.
    std::size_t (*view)(const void* vector, const void*& first) = nullptr;
    void* (*resize)(void* vector, std::size_t size) = nullptr;

    /// The content of an optional, pointer or variant, or null. A variant sets `index`.
    const void* (*held)(const void* holder, std::size_t& index) = nullptr;
    /// A fresh content of an optional, pointer or variant, or a tuple's member.
    void* (*hold)(void* holder, std::size_t index) = nullptr;
    /// Hands a pointer an object made with `new`.
    void (*adopt)(void* pointer, void* object) = nullptr;

    /// For a shared or weak pointer: its object; a way to aim it; and an owner for an object made with `new`, or with
    /// null for a new default one.
    std::shared_ptr<void> (*share)(const void* pointer) = nullptr;
    void (*point)(void* pointer, const std::shared_ptr<void>& owner, void* object) = nullptr;
    std::shared_ptr<void> (*own)(void* object) = nullptr;
};

template <class T>
constexpr Binding make_binding();

template <class T>
struct BindingOf {
    static const Binding value;
};
template <class T>
constinit const Binding BindingOf<T>::value = make_binding<T>();

template <class T>
inline constexpr const Binding* binding_of = &BindingOf<std::remove_cv_t<T>>::value;

template <class... Parts>
inline constexpr std::array<const Binding*, sizeof...(Parts)> parts_of{binding_of<Parts>...};

template <class T>
T& as(void* object) {
    return *static_cast<T*>(object);
}
template <class T>
const T& as(const void* object) {
    return *static_cast<const T*>(object);
}

template <class T>
inline constexpr bool is_std_array = false;
template <class T, std::size_t N>
inline constexpr bool is_std_array<std::array<T, N>> = true;

template <class T>
constexpr void bind_number(Binding& binding, Shape shape) {
    static_assert(sizeof(T) <= 8, "Keepsake saves numbers of up to 64 bits");
    binding.shape = shape;
    // Whether char is signed depends on the platform; files must not.
    binding.number = std::is_floating_point_v<T>                      ? NumberKind::floating
                     : std::is_signed_v<T> || std::is_same_v<T, char> ? NumberKind::signed_integer
                                                                      : NumberKind::unsigned_integer;
}

template <class Duration>
constexpr void bind_ticks(Binding& binding, bool calendar) {
    using Period = typename Duration::period;
    const bool fits_a_date = std::is_integral_v<typename Duration::rep> &&
                             (Period::den == 1 || (Period::num == 1 && 1'000'000'000 % Period::den == 0));
    bind_number<typename Duration::rep>(binding, calendar && fits_a_date ? Shape::date : Shape::duration);
    binding.tick_numerator = Period::num;
    binding.tick_denominator = Period::den;
}

template <class Element, std::size_t Length>
constexpr void bind_array(Binding& binding) {
    static_assert(Length > 0, "An array of no elements has nothing to save");
    binding.shape = Shape::array;
    binding.length = Length;
    binding.parts = parts_of<Element>;
}

template <class T, std::size_t... I>
constexpr void bind_tuple(Binding& binding, std::index_sequence<I...> /*members*/) {
    static_assert(sizeof...(I) > 0, "An empty tuple has nothing to save");
    binding.shape = Shape::tuple;
    binding.parts = parts_of<std::tuple_element_t<I, T>...>;
    binding.hold = [](void* tuple, std::size_t index) {
        return std::array<void*, sizeof...(I)>{std::addressof(std::get<I>(as<T>(tuple)))...}[index];
    };
}

template <class T, std::size_t... I>
constexpr void bind_variant(Binding& binding, std::index_sequence<I...> /*alternatives*/) {
    binding.shape = Shape::variant;
    binding.parts = parts_of<std::variant_alternative_t<I, T>...>;
    binding.held = [](const void* holder, std::size_t& index) -> const void* {
        index = as<T>(holder).index();
        const std::array<const void*, sizeof...(I)> contents{std::get_if<I>(&as<T>(holder))...};
        return index < sizeof...(I) ? contents[index] : nullptr;
    };
    binding.hold = [](void* holder, std::size_t index) {
        void* content = nullptr;
        ((content = index == I ? std::addressof(as<T>(holder).template emplace<I>()) : content), ...);
        return content;
    };
}

template <class T, class Content>
constexpr void bind_nullable(Binding& binding) {
    binding.parts = parts_of<Content>;
    binding.held = [](const void* holder, std::size_t& /*index*/) -> const void* {
        return as<T>(holder) ? std::addressof(*as<T>(holder)) : nullptr;
    };
    binding.clear = [](void* holder) { as<T>(holder).reset(); };
    if constexpr (is_a<T, std::optional>) {
        binding.shape = Shape::optional;
        binding.hold = [](void* holder, std::size_t) -> void* { return std::addressof(as<T>(holder).emplace()); };
    } else {
        static_assert(std::is_same_v<T, std::unique_ptr<typename T::element_type>> ||
                          std::is_same_v<T, std::shared_ptr<typename T::element_type>>,
                      "Save a pointer to an array, or one with its own deleter, through keepsake::stored_as");
        binding.shape = Shape::pointer;
        if constexpr (std::has_virtual_destructor_v<Content>) {
            binding.adopt = [](void* holder, void* object) { as<T>(holder).reset(static_cast<Content*>(object)); };
        }
        if constexpr (!std::is_abstract_v<Content>) {
            binding.hold = [](void* holder, std::size_t) -> void* {
                auto fresh = std::make_unique<Content>();
                void* content = fresh.get();
                as<T>(holder) = std::move(fresh);
                return content;
            };
        }
    }
}

template <class T>
constexpr void bind_sharing(Binding& binding) {
    using Target = std::remove_const_t<typename T::element_type>;
    binding.shape = Shape::pointer;
    binding.parts = parts_of<Target>;
    binding.clear = [](void* pointer) { as<T>(pointer).reset(); };
    binding.share = [](const void* pointer) -> std::shared_ptr<void> {
        if constexpr (is_a<T, std::weak_ptr>) {
            return std::const_pointer_cast<Target>(as<T>(pointer).lock());
        } else {
            return std::const_pointer_cast<Target>(as<T>(pointer));
        }
    };
    binding.point = [](void* pointer, const std::shared_ptr<void>& owner, void* object) {
        as<T>(pointer) = std::shared_ptr<Target>{owner, static_cast<Target*>(object)};
    };
    binding.own = []([[maybe_unused]] void* object) -> std::shared_ptr<void> {
        if constexpr (std::has_virtual_destructor_v<Target>) {
            if (object != nullptr) {
                return std::shared_ptr<Target>{static_cast<Target*>(object)};
            }
        }
        if constexpr (std::is_abstract_v<Target>) {
            return nullptr;
        } else {
            return std::shared_ptr<Target>{std::make_unique<Target>()};
        }
    };
}

template <class T, class Traits>
constexpr void bind_map(Binding& binding) {
    using Key = typename Traits::Key;
    using Mapped = typename Traits::Mapped;
    binding.shape = Shape::map;
    binding.is_ordered = Traits::is_ordered;
    binding.parts = parts_of<Key, Mapped>;
    binding.clear = [](void* map) { Traits::clear(as<T>(map)); };
    binding.for_each = [](const void* map, ElementVisitor visit) {
        Traits::for_each(as<T>(map), [visit](const Key& key, const Mapped& value) {
            visit(std::addressof(key), std::addressof(value));
        });
    };
    binding.add = [](void* map, ElementFiller fill) {
        Key key{};
        Mapped value{};
        return fill(std::addressof(key), std::addressof(value)) &&
               Traits::add(as<T>(map), std::move(key), std::move(value));
    };
}

template <class T, class Traits>
constexpr void bind_list(Binding& binding) {
    using Element = typename Traits::Element;
    binding.shape = Traits::is_set ? Shape::set : Shape::list;
    binding.parts = parts_of<Element>;
    if constexpr (Traits::is_set) {
        binding.is_ordered = Traits::is_ordered;
    }
    if constexpr (is_a<T, std::vector> && !std::is_same_v<Element, bool>) {
        binding.view = [](const void* vector, const void*& first) {
            first = as<T>(vector).data();
            return as<T>(vector).size();
        };
        binding.resize = [](void* vector, std::size_t size) -> void* {
            as<T>(vector) = T(size);
            return as<T>(vector).data();
        };
    } else {
        binding.clear = [](void* list) { Traits::clear(as<T>(list)); };
        binding.for_each = [](const void* list, ElementVisitor visit) {
            Traits::for_each(as<T>(list), [visit](const Element& element) { visit(std::addressof(element), nullptr); });
        };
        binding.add = [](void* list, ElementFiller fill) {
            Element element{};
            return fill(std::addressof(element), nullptr) && Traits::add(as<T>(list), std::move(element));
        };
    }
}

template <class T>
constexpr void bind_class(Binding& binding) {
    using Traits = TraitsOf<T>;
    if constexpr (std::is_same_v<T, std::string>) {
        binding.shape = Shape::string;
    } else if constexpr (std::is_same_v<T, Bytes>) {
        binding.shape = Shape::bytes;
    } else if constexpr (std::is_same_v<T, Guid>) {
        binding.shape = Shape::guid;
    } else if constexpr (std::is_same_v<T, Value>) {
        binding.shape = Shape::value;
    } else if constexpr (std::is_same_v<T, StoredArchive>) {
        binding.shape = Shape::archive;
    } else if constexpr (std::is_same_v<T, std::monostate>) {
        binding.shape = Shape::nothing;
    } else if constexpr (is_a<T, std::chrono::duration>) {
        bind_ticks<T>(binding, false);
    } else if constexpr (is_a<T, std::chrono::time_point>) {
        bind_ticks<typename T::duration>(binding, std::is_same_v<typename T::clock, std::chrono::system_clock>);
    } else if constexpr (is_std_array<T>) {
        bind_array<typename T::value_type, std::tuple_size_v<T>>(binding);
    } else if constexpr (is_a<T, std::pair> || is_a<T, std::tuple>) {
        bind_tuple<T>(binding, std::make_index_sequence<std::tuple_size_v<T>>{});
    } else if constexpr (is_a<T, std::variant>) {
        bind_variant<T>(binding, std::make_index_sequence<std::variant_size_v<T>>{});
    } else if constexpr (is_a<T, std::optional>) {
        bind_nullable<T, typename T::value_type>(binding);
    } else if constexpr (is_a<T, std::unique_ptr> || is_a<T, std::shared_ptr>) {
        bind_nullable<T, std::remove_const_t<typename T::element_type>>(binding);
        if constexpr (is_a<T, std::shared_ptr>) {
            bind_sharing<T>(binding);
        }
    } else if constexpr (is_a<T, std::weak_ptr>) {
        bind_sharing<T>(binding);
    } else if constexpr (requires { typename Traits::Mapped; }) {
        bind_map<T, Traits>(binding);
    } else if constexpr (requires { typename Traits::Element; }) {
        bind_list<T, Traits>(binding);
    } else {
        binding.is_polymorphic = std::is_polymorphic_v<T> && !std::is_final_v<T>;
    }
}

template <class T>
void move_value(void* to, void* from) {
    *static_cast<T*>(to) = std::move(*static_cast<T*>(from));
}

template <class T>
constexpr Binding make_binding() {
    static_assert(!std::is_pointer_v<T> && !std::is_member_pointer_v<T>,
                  "A raw pointer cannot be saved: mark it keepsake::unsaved, or convert it with keepsake::stored_as");
    Binding binding;
    binding.size = sizeof(T);
    binding.is_dense = is_dense<T>;
    binding.cpp_name = entt::type_name<T>::value;
    if constexpr (std::is_move_assignable_v<T> && !std::is_abstract_v<T>) {
        binding.move = move_value<T>;
    }
    if constexpr (std::is_same_v<T, bool>) {
        binding.shape = Shape::boolean;
    } else if constexpr (std::is_same_v<T, entt::entity>) {
        binding.shape = Shape::entity;
    } else if constexpr (std::is_same_v<T, std::byte>) {
        bind_number<unsigned char>(binding, Shape::number);
    } else if constexpr (std::is_enum_v<T>) {
        bind_number<std::underlying_type_t<T>>(binding, Shape::enumeration);
    } else if constexpr (std::is_arithmetic_v<T>) {
        bind_number<T>(binding, Shape::number);
    } else if constexpr (std::is_array_v<T>) {
        bind_array<std::remove_extent_t<T>, std::extent_v<T>>(binding);
    } else {
        bind_class<T>(binding);
    }
    return binding;
}

} // namespace keepsake::detail
