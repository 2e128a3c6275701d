#pragma once

#include <keepsake/detail/binding.hpp>

// The Binding of each kind of type. It compiles for any type: what cannot be saved gets an obstacle, which the schema
// reports with the name of the field, unless a converter takes the type's place.

namespace keepsake::detail {

/// Whether a container can take one that the library has made.
template <class T>
concept Insertable = Complete<T> && std::is_move_constructible_v<T>;

template <class T>
concept Holdable = Complete<T> && (std::is_default_constructible_v<T> || std::is_move_constructible_v<T>);

inline constexpr const char* immovable = "holds a type that is incomplete or cannot be moved";

template <class T>
constexpr void bind_number(Binding& binding, Shape shape) {
    if constexpr (sizeof(T) > 8) {
        binding.obstacle = "has more than 64 bits";
        return;
    }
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
    if constexpr (Length == 0) {
        binding.obstacle = "has no elements";
    } else {
        binding.shape = Shape::array;
        binding.length = Length;
        binding.parts = parts_of<Element>;
    }
}

template <class T, std::size_t... I>
constexpr void bind_tuple(Binding& binding, std::index_sequence<I...> /*members*/) {
    if constexpr (sizeof...(I) == 0) {
        binding.obstacle = "has no elements";
    } else if constexpr ((!std::is_same_v<std::tuple_element_t<I, T>,
                                          std::remove_cvref_t<std::tuple_element_t<I, T>>> ||
                          ...)) {
        binding.obstacle = "holds a reference or a constant";
    } else {
        binding.shape = Shape::tuple;
        binding.parts = parts_of<std::tuple_element_t<I, T>...>;
        binding.hold = [](void* tuple, std::size_t index, const Factories*) {
            return std::array<void*, sizeof...(I)>{std::addressof(std::get<I>(as<T>(tuple)))...}[index];
        };
    }
}

template <std::size_t I, class T>
void* hold_alternative(T& variant, [[maybe_unused]] const Factories* factories) {
    using Alternative = std::variant_alternative_t<I, T>;
    if constexpr (std::is_default_constructible_v<Alternative>) {
        return std::addressof(variant.template emplace<I>());
    } else {
        return std::addressof(variant.template emplace<I>(make_blank<Alternative>(factories)));
    }
}

template <class T, std::size_t... I>
    requires(!(Holdable<std::variant_alternative_t<I, T>> && ...))
constexpr void bind_variant(Binding& binding, std::index_sequence<I...> /*alternatives*/) {
    binding.obstacle = immovable;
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
    binding.hold = [](void* holder, std::size_t index, const Factories* factories) {
        void* content = nullptr;
        ((content = index == I ? hold_alternative<I>(as<T>(holder), factories) : content), ...);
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
        binding.hold = [](void* holder, std::size_t, [[maybe_unused]] const Factories* factories) -> void* {
            if constexpr (std::is_default_constructible_v<Content>) {
                return std::addressof(as<T>(holder).emplace());
            } else {
                return std::addressof(as<T>(holder).emplace(make_blank<Content>(factories)));
            }
        };
    } else {
        binding.shape = Shape::pointer;
        if constexpr (std::has_virtual_destructor_v<Content>) {
            binding.adopt = [](void* holder, void* object) { as<T>(holder).reset(static_cast<Content*>(object)); };
        }
        if constexpr (!std::is_abstract_v<Content>) {
            binding.hold = [](void* holder, std::size_t, const Factories* factories) -> void* {
                std::unique_ptr<Content> fresh{new Content(make_blank<Content>(factories))};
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
    binding.own = []([[maybe_unused]] void* object,
                     [[maybe_unused]] const Factories* factories) -> std::shared_ptr<void> {
        if constexpr (std::has_virtual_destructor_v<Target>) {
            if (object != nullptr) {
                return std::shared_ptr<Target>{static_cast<Target*>(object)};
            }
        }
        if constexpr (std::is_abstract_v<Target>) {
            return nullptr;
        } else {
            return std::shared_ptr<Target>{new Target(make_blank<Target>(factories))};
        }
    };
}

template <class T>
constexpr void bind_pointer(Binding& binding) {
    using Held = std::remove_const_t<typename T::element_type>;
    if constexpr (!std::is_same_v<T, std::unique_ptr<typename T::element_type>> &&
                  !std::is_same_v<T, std::shared_ptr<typename T::element_type>> &&
                  !std::is_same_v<T, std::weak_ptr<typename T::element_type>>) {
        binding.obstacle = "points to an array or has its own deleter";
    } else if constexpr (!requires {
                             requires Complete<Held> && std::is_destructible_v<Held> && !owns_incomplete<Held>;
                         }) {
        binding.obstacle = "points to a type that is incomplete here";
    } else if constexpr (std::is_polymorphic_v<Held> && !std::is_final_v<Held> &&
                         !std::has_virtual_destructor_v<Held>) {
        binding.obstacle = "points to a class with virtual functions and no virtual destructor";
    } else {
        if constexpr (!is_a<T, std::weak_ptr>) {
            bind_nullable<T, Held>(binding);
        }
        if constexpr (!is_a<T, std::unique_ptr>) {
            bind_sharing<T>(binding);
        }
    }
}

template <class T, class Traits>
    requires(!Insertable<typename Traits::Key> || !Insertable<typename Traits::Mapped>)
constexpr void bind_map(Binding& binding) {
    binding.obstacle = immovable;
}

template <class T, class Traits>
constexpr void bind_map(Binding& binding) {
    using Key = typename Traits::Key;
    using Mapped = typename Traits::Mapped;
    binding.shape = Shape::map;
    binding.is_ordered = Traits::is_ordered;
    binding.repeats_keys = requires { Traits::repeats_keys; };
    binding.parts = parts_of<Key, Mapped>;
    binding.clear = [](void* map) { Traits::clear(as<T>(map)); };
    binding.for_each = [](const void* map, ElementVisitor visit) {
        Traits::for_each(as<T>(map), [visit](const Key& key, const Mapped& value) {
            visit(std::addressof(key), std::addressof(value));
        });
    };
    binding.add = [](void* map, ElementFiller fill, const Factories* factories) {
        Key key = make_blank<Key>(factories);
        Mapped value = make_blank<Mapped>(factories);
        return fill(std::addressof(key), std::addressof(value)) &&
               Traits::add(as<T>(map), std::move(key), std::move(value));
    };
}

template <class Vector>
void fill_with_blanks(Vector& vector, std::size_t size, [[maybe_unused]] const Factories* factories) {
    if constexpr (std::is_default_constructible_v<typename Vector::value_type>) {
        vector = Vector(size);
    } else {
        vector.clear();
        for (vector.reserve(size); size != 0; --size) {
            vector.push_back(make_blank<typename Vector::value_type>(factories));
        }
    }
}

template <class T, class Traits>
    requires(!Insertable<typename Traits::Element>)
constexpr void bind_list(Binding& binding) {
    binding.obstacle = immovable;
}

template <class T, class Traits>
constexpr void bind_list(Binding& binding) {
    using Element = typename Traits::Element;
    binding.shape = Traits::is_set ? Shape::set : Shape::list;
    binding.parts = parts_of<Element>;
    if constexpr (Traits::is_set) {
        binding.is_ordered = Traits::is_ordered;
        binding.repeats_keys = requires { Traits::repeats_keys; };
    }
    if constexpr (is_a<T, std::vector> && !std::is_same_v<Element, bool>) {
        binding.view = [](const void* vector, const void*& first) {
            first = as<T>(vector).data();
            return as<T>(vector).size();
        };
        binding.resize = [](void* vector, std::size_t size, const Factories* factories) -> void* {
            fill_with_blanks(as<T>(vector), size, factories);
            return as<T>(vector).data();
        };
    } else {
        binding.clear = [](void* list) { Traits::clear(as<T>(list)); };
        binding.for_each = [](const void* list, ElementVisitor visit) {
            Traits::for_each(as<T>(list), [visit](const Element& element) { visit(std::addressof(element), nullptr); });
        };
        binding.add = [](void* list, ElementFiller fill, const Factories* factories) {
            Element element = make_blank<Element>(factories);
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
    } else if constexpr (std::is_same_v<T, HandleValue>) {
        binding.shape = Shape::handle_value;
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
        if constexpr (Holdable<typename T::value_type> && !std::is_const_v<typename T::value_type>) {
            bind_nullable<T, typename T::value_type>(binding);
        } else {
            binding.obstacle = immovable;
        }
    } else if constexpr (is_a<T, std::unique_ptr> || is_a<T, std::shared_ptr> || is_a<T, std::weak_ptr>) {
        bind_pointer<T>(binding);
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

    Binding binding;
    binding.size = sizeof(T);
    binding.is_dense = is_dense<T>;
    binding.cpp_name = entt::type_name<T>::value;
    binding.has_default = std::is_default_constructible_v<T>;
    if constexpr (std::is_move_assignable_v<T> && !std::is_abstract_v<T> && !owns_incomplete<T>) {
        binding.move = move_value<T>;
    }
    if constexpr (requires { DefaultDescription<T>::describe; }) {
        binding.describe = DefaultDescription<T>::describe;
    }
    if constexpr (std::is_pointer_v<T> || std::is_member_pointer_v<T>) {
        binding.obstacle = "is a raw pointer";
    } else if constexpr (owns_incomplete<T>) {
        binding.obstacle = "points to a type that is incomplete here";
    } else if constexpr (std::is_same_v<T, bool>) {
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
    } else if constexpr (std::is_class_v<T> || std::is_union_v<T>) {
        bind_class<T>(binding);
    }
    return binding;
}

} // namespace keepsake::detail
