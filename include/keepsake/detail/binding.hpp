#pragma once

#include <keepsake/archive_versions.hpp>
#include <keepsake/containers.hpp>
#include <keepsake/detail/factories.hpp>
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
    handle_value,
    /// Only of a codec: the type has a converter.
    converted,
};

/// A Value whose references are handles, where those of any other are ids.
struct HandleValue {
    Value value;
};

/// Each program and shared library has its own.
ENTT_HIDDEN inline char this_module = 0;

struct TypeDescription;

/// Specialised with `static void describe(TypeDescription&)` for a type that games need not describe.
template <class T>
struct DefaultDescription {};

enum class NumberKind : std::uint8_t { signed_integer, unsigned_integer, floating };

/// Both callbacks get an element and null, or a key and its value. A filler returns false to stop.
using ElementVisitor = FunctionRef<void(const void*, const void*)>;
using ElementFiller = FunctionRef<bool(void*, void*)>;

/// All that the library's compiled code needs to know of a C++ type. Within one module, its address is the type's
/// identity. Only the members that suit the shape are set.
struct Binding {
    Shape shape = Shape::described;
    std::size_t size = 0;
    std::string_view (*cpp_name)() = nullptr;
    const void* home = &this_module;
    void (*move)(void* to, void* from) = nullptr;
    void (*describe)(TypeDescription& type) = nullptr;
    /// Why only a converter can save it, if that is so.
    const char* obstacle = nullptr;
    bool has_default = true;

    NumberKind number = NumberKind::signed_integer;
    std::int64_t tick_numerator = 1;
    std::int64_t tick_denominator = 1;
    std::size_t length = 0; ///< Of an array.
    bool is_ordered = true;
    bool repeats_keys = false;
    bool is_dense = false;
    bool is_polymorphic = false;
    /// The element; the key and the value; a tuple's members; a variant's alternatives.
    std::span<const Binding* const> parts;

    void (*for_each)(const void* container, ElementVisitor visit) = nullptr;
    void (*clear)(void* container) = nullptr;
    bool (*add)(void* container, ElementFiller fill, const Factories* factories) = nullptr;
    /// For a std::vector, whose elements can be walked without a call for each.
    std::size_t (*view)(const void* vector, const void*& first) = nullptr;
    void* (*resize)(void* vector, std::size_t size, const Factories* factories) = nullptr;

    /// The content of an optional, pointer or variant, or null. A variant sets `index`.
    const void* (*held)(const void* holder, std::size_t& index) = nullptr;
    /// A fresh content of an optional, pointer or variant, or a tuple's member.
    void* (*hold)(void* holder, std::size_t index, const Factories* factories) = nullptr;
    /// Hands a pointer an object made with `new`.
    void (*adopt)(void* pointer, void* object) = nullptr;

    /// For a shared or weak pointer: its object; a way to aim it; and an owner for an object made with `new`, or with
    /// null for a new default one.
    std::shared_ptr<void> (*share)(const void* pointer) = nullptr;
    void (*point)(void* pointer, const std::shared_ptr<void>& owner, void* object) = nullptr;
    std::shared_ptr<void> (*own)(void* object, const Factories* factories) = nullptr;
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
concept Complete = requires { sizeof(T); };

/// Whether even destroying a T is for another source file to do, as with a pointer to an implementation.
template <class T>
inline constexpr bool owns_incomplete = false;

template <template <class...> class Template, class... Args>
inline constexpr bool owns_incomplete<Template<Args...>> = (owns_incomplete<Args> || ...);

template <class T, class Deleter>
inline constexpr bool owns_incomplete<std::unique_ptr<T, Deleter>> = !Complete<T>;

/// What a load starts from. The schema has checked that there is a way.
template <class T>
T make_blank([[maybe_unused]] const Factories* factories) {
    if constexpr (std::is_default_constructible_v<T>) {
        return T();
    } else {
        const auto* factory = static_cast<const FactoryOf<T>*>(factories->find(binding_of<T>));
        if constexpr (is_std_array<T> || is_a<T, std::pair> || is_a<T, std::tuple>) {
            const auto of_parts = [&]<std::size_t... I>(std::index_sequence<I...>) {
                return T{make_blank<std::remove_cv_t<std::tuple_element_t<I, T>>>(factories)...};
            };
            return factory != nullptr ? factory->make() : of_parts(std::make_index_sequence<std::tuple_size_v<T>>{});
        } else if constexpr (is_a<T, std::variant>) {
            return factory != nullptr
                       ? factory->make()
                       : T{std::in_place_index<0>, make_blank<std::variant_alternative_t<0, T>>(factories)};
        } else {
            return factory->make();
        }
    }
}

} // namespace keepsake::detail
