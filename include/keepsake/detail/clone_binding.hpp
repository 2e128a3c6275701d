#pragma once

#include <keepsake/detail/copyable.hpp>
#include <keepsake/fwd.hpp>

#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace keepsake::detail {

enum class CloneShape : std::uint8_t {
    /// Numbers, text and the like.
    plain,
    /// Unless it is described, only its own constructors know what it holds.
    opaque,
    handle,
    entity,
    guid,
    value,
    /// A Value that a stand-in carries.
    carried_value,
    handle_value,
    /// An array, tuple, variant, optional or container.
    composite,
    raw_pointer,
    unique_pointer,
    shared_pointer,
    weak_pointer,
};

/// The compiled code that a composite hands its parts to. `part` is an index into CloneBinding::parts.
/// False means that the clone has failed.
class PartCloner {
public:
    virtual bool copy(std::size_t part, void* to, const void* from) = 0;
    virtual bool adjust(std::size_t part, void* object) = 0;
    /// How many references have become null so far.
    [[nodiscard]] virtual std::size_t lost() const = 0;
    /// The container would not take an element.
    virtual bool refuse() = 0;
    /// For making new parts. Null, and the clone has failed, if there is no way to make one of these.
    virtual const Factories* factories_for(std::span<const Binding* const> parts) = 0;

protected:
    ~PartCloner() = default;
};

using Assign = void (*)(void* to, const void* from);

/// What cloning needs to know of a C++ type. Unlike a Binding there is one for any type, since fields that are
/// unsaved or converted are cloned too. What a type cannot do is null.
struct CloneBinding {
    CloneShape shape = CloneShape::opaque;
    std::string_view (*cpp_name)() = nullptr;
    const void* home = &this_module;
    bool is_move_only = false;
    /// Of a composite; what a smart pointer points to.
    std::span<const CloneBinding* const> parts;

    Assign assign = nullptr;
    /// For a composite that has no `assign`.
    bool (*copy_parts)(void* to, const void* from, PartCloner& cloner) = nullptr;
    bool (*adjust_parts)(void* object, PartCloner& cloner) = nullptr;

    /// A new object for a smart pointer: a copy of `like` if `creates_copies`, else a default one.
    void* (*create)(const void* like) = nullptr;
    bool creates_copies = false;
    /// These are for a unique_ptr,
    const void* (*held)(const void* pointer) = nullptr;
    void (*adopt)(void* pointer, void* object) = nullptr;
    /// and these for a shared_ptr or weak_ptr.
    std::shared_ptr<const void> (*share)(const void* pointer) = nullptr;
    std::shared_ptr<void> (*own)(void* object) = nullptr;
    void (*point)(void* pointer, const std::shared_ptr<void>& owner, void* object) = nullptr;
};

template <class T>
constexpr CloneBinding make_clone_binding();

template <class T>
struct CloneBindingOf {
    static const CloneBinding value;
};
template <class T>
constinit const CloneBinding CloneBindingOf<T>::value = make_clone_binding<T>();

template <class T>
inline constexpr const CloneBinding* clone_binding_of = &CloneBindingOf<std::remove_cv_t<T>>::value;

template <class... Parts>
inline constexpr std::array<const CloneBinding*, sizeof...(Parts)> clone_parts_of{clone_binding_of<Parts>...};

template <class T>
void assign_copy(void* to, const void* from) {
    as<T>(to) = T(as<T>(from));
}

template <class T>
concept PlainLeaf = std::is_same_v<T, std::string> || std::is_arithmetic_v<T> ||
                    (std::is_enum_v<T> && !std::is_same_v<T, entt::entity>);

/// Calls `visit(index, part)` for what an array, tuple, variant, optional or vector holds now, until it is false.
template <class T, class Visit>
bool visit_parts(T& object, Visit visit) {
    using Bare = std::remove_const_t<T>;
    if constexpr (is_a<Bare, std::optional>) {
        return !object || visit(0, std::addressof(*object));
    } else if constexpr (is_a<Bare, std::variant>) {
        return std::visit([&](auto& held) { return visit(object.index(), std::addressof(held)); }, object);
    } else if constexpr (is_a<Bare, std::pair> || is_a<Bare, std::tuple>) {
        std::size_t index = 0;
        return std::apply([&](auto&... members) { return (visit(index++, std::addressof(members)) && ...); }, object);
    } else {
        for (auto& element : object) {
            if (!visit(0, std::addressof(element))) {
                return false;
            }
        }
        return true;
    }
}

/// False if the clone has failed. Only parts without a default constructor need any.
template <class... Parts>
bool find_factories([[maybe_unused]] PartCloner& cloner, [[maybe_unused]] const Factories*& factories) {
    if constexpr ((std::is_default_constructible_v<Parts> && ...)) {
        return true;
    } else {
        return (factories = cloner.factories_for(parts_of<Parts...>)) != nullptr;
    }
}

/// Gives `to` the same alternative, or as many elements, and copies into them.
template <class T, class... Parts>
bool copy_in_place(void* to, const void* from, PartCloner& cloner) {
    const Factories* factories = nullptr;
    if (!find_factories<Parts...>(cloner, factories)) {
        return false;
    }
    if constexpr (is_a<T, std::optional>) {
        as<T>(from) ? void(as<T>(to).emplace(make_blank<Parts...>(factories))) : as<T>(to).reset();
    } else if constexpr (is_a<T, std::variant>) {
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            ((as<T>(from).index() == I ? void(hold_alternative<I>(as<T>(to), factories)) : void()), ...);
        }(std::make_index_sequence<std::variant_size_v<T>>{});
    } else if constexpr (is_a<T, std::vector>) {
        fill_with_blanks(as<T>(to), as<T>(from).size(), factories);
    }
    std::vector<void*> targets;
    visit_parts(as<T>(to), [&](std::size_t, void* part) { return targets.push_back(part), true; });
    auto target = targets.begin();
    return visit_parts(as<T>(from),
                       [&](std::size_t index, const void* part) { return cloner.copy(index, *target++, part); });
}

/// Keys decide where entries lie, so a container is filled anew: with copies of another's entries or, if `from` is
/// `to`, with its own, adjusted. `Parts` are the element, or the key and the value.
template <class T, class... Parts>
bool refill(void* to, const void* from, PartCloner& cloner) {
    using Traits = TraitsOf<T>;
    constexpr bool is_keyed = requires { Traits::is_ordered; };
    const Factories* factories = nullptr;
    if (!find_factories<Parts...>(cloner, factories)) {
        return false;
    }
    bool ok = true;
    bool lost_key = false;
    const auto take = [&]<class Part>(std::size_t index, Part& fresh, const Part& part) {
        const bool is_key = is_keyed && index == 0;
        if constexpr (StandardContainer<T> && std::is_move_assignable_v<Part>) {
            if (to == from && !is_key) {
                fresh = std::move(const_cast<Part&>(part));
                return cloner.adjust(index, std::addressof(fresh));
            }
        }
        const std::size_t lost = cloner.lost();
        const bool done = cloner.copy(index, std::addressof(fresh), std::addressof(part)) &&
                          (to != from || cloner.adjust(index, std::addressof(fresh)));
        lost_key = lost_key || (is_key && cloner.lost() != lost);
        return done;
    };
    std::vector<std::tuple<Parts...>> entries;
    Traits::for_each(as<T>(from), [&](const Parts&... parts) {
        std::size_t index = 0;
        ok = ok && std::apply([&](Parts&... fresh) { return (take(index++, fresh, parts) && ...); },
                              entries.emplace_back(make_blank<Parts>(factories)...));
        if (std::exchange(lost_key, false)) {
            entries.pop_back();
        }
    });
    Traits::clear(as<T>(to));
    for (std::tuple<Parts...>& entry : entries) {
        ok = ok && (std::apply([&](Parts&... parts) { return Traits::add(as<T>(to), std::move(parts)...); }, entry) ||
                    cloner.refuse());
    }
    return ok;
}

/// The same as refill() with `to` being `from`, for parts that cannot be made anew.
template <class T, class... Parts>
bool refill_by_moves(void* object, PartCloner& cloner) {
    using Traits = TraitsOf<T>;
    std::vector<std::tuple<Parts...>> entries;
    Traits::for_each(as<T>(object),
                     [&](const Parts&... parts) { entries.emplace_back(std::move(const_cast<Parts&>(parts))...); });
    Traits::clear(as<T>(object));
    const auto put_back = [&](Parts&... parts) {
        std::size_t index = 0;
        bool lost_key = false;
        const auto adjust = [&](void* part) {
            const std::size_t lost = cloner.lost();
            const bool done = cloner.adjust(index, part);
            lost_key = lost_key || (requires { Traits::is_ordered; } && index == 0 && cloner.lost() != lost);
            ++index;
            return done;
        };
        return (adjust(std::addressof(parts)) && ...) &&
               (lost_key || Traits::add(as<T>(object), std::move(parts)...) || cloner.refuse());
    };
    for (std::tuple<Parts...>& entry : entries) {
        if (!std::apply(put_back, entry)) {
            return false;
        }
    }
    return true;
}

template <class T, class... Parts>
constexpr void bind_composite(CloneBinding& binding, entt::type_list<Parts...> /*parts*/) {
    constexpr bool is_plain = (PlainLeaf<Parts> && ...);
    constexpr bool in_place = !Container<T> || (is_a<T, std::vector> && !is_plain);
    constexpr bool is_buildable = (Buildable<std::remove_all_extents_t<Parts>> && ...);
    constexpr bool is_movable = (Insertable<std::remove_all_extents_t<Parts>> && ...) && !owns_incomplete<T>;
    constexpr bool is_writable = ((!std::is_const_v<Parts> && !std::is_reference_v<Parts>) && ...);
    if constexpr (is_plain && surely_copyable<T>()) {
        binding.shape = CloneShape::plain;
    } else if constexpr (is_writable && (in_place || is_buildable)) {
        binding.shape = CloneShape::composite;
        binding.parts = clone_parts_of<Parts...>;
        if constexpr (in_place) {
            binding.adjust_parts = [](void* object, PartCloner& cloner) {
                return visit_parts(as<T>(object),
                                   [&](std::size_t index, void* part) { return cloner.adjust(index, part); });
            };
        } else {
            binding.adjust_parts = [](void* object, PartCloner& cloner) {
                return refill<T, Parts...>(object, object, cloner);
            };
        }
        if constexpr (!in_place) {
            binding.copy_parts = refill<T, Parts...>;
        } else if constexpr (is_movable && !surely_copyable<T>()) {
            binding.copy_parts = copy_in_place<T, Parts...>;
        }
    } else if constexpr (is_writable && (StandardContainer<T> || Adaptor<T>) && is_movable) {
        binding.shape = CloneShape::composite;
        binding.parts = clone_parts_of<Parts...>;
        binding.adjust_parts = refill_by_moves<T, Parts...>;
        binding.copy_parts = refill<T, Parts...>;
    }
}

template <class T, class Content>
constexpr void bind_smart_pointer(CloneBinding& binding) {
    // What a base class stands for comes from Schema::base; a copy of the base alone would be a slice.
    if constexpr (!std::is_polymorphic_v<Content> || std::is_final_v<Content>) {
        if constexpr (surely_copyable<Content>()) {
            binding.creates_copies = true;
            binding.create = [](const void* like) -> void* { return new Content(as<Content>(like)); };
        } else if constexpr (std::is_default_constructible_v<Content> && !owns_incomplete<Content>) {
            binding.create = [](const void*) -> void* { return new Content(); };
        }
    }
    binding.parts = clone_parts_of<Content>;
    if constexpr (is_a<T, std::unique_ptr>) {
        binding.adopt = [](void* pointer, void* object) { as<T>(pointer).reset(static_cast<Content*>(object)); };
    } else {
        binding.own = [](void* object) -> std::shared_ptr<void> {
            return std::shared_ptr<Content>{static_cast<Content*>(object)};
        };
        binding.point = [](void* pointer, const std::shared_ptr<void>& owner, void* object) {
            as<T>(pointer) = std::shared_ptr<Content>{owner, static_cast<Content*>(object)};
        };
    }
}

/// A smart pointer to one object that `delete` can free.
template <class T, class Content = typename T::element_type>
concept OrdinaryPointer =
    (std::is_same_v<T, std::unique_ptr<Content>> || std::is_same_v<T, std::shared_ptr<Content>> ||
     std::is_same_v<T, std::weak_ptr<Content>>) &&
    Complete<Content> && std::is_destructible_v<Content> && !owns_incomplete<Content> &&
    (!std::is_polymorphic_v<Content> || std::is_final_v<Content> || std::has_virtual_destructor_v<Content>);

template <class T>
constexpr CloneBinding make_clone_binding() {
    CloneBinding binding;
    binding.cpp_name = entt::type_name<T>::value;
    binding.is_move_only = !std::is_copy_constructible_v<std::remove_all_extents_t<T>>;
    if constexpr (surely_copyable<T>() && std::is_move_assignable_v<T>) {
        binding.assign = assign_copy<T>;
    }
    if constexpr (std::is_same_v<T, entt::entity>) {
        binding.shape = CloneShape::handle;
    } else if constexpr (std::is_same_v<T, Entity>) {
        binding.shape = CloneShape::entity;
    } else if constexpr (std::is_same_v<T, Guid>) {
        binding.shape = CloneShape::guid;
    } else if constexpr (std::is_same_v<T, Value>) {
        binding.shape = CloneShape::value;
    } else if constexpr (std::is_same_v<T, HandleValue>) {
        binding.shape = CloneShape::handle_value;
    } else if constexpr (std::is_pointer_v<T>) {
        binding.shape = CloneShape::raw_pointer;
    } else if constexpr (is_a<T, std::unique_ptr>) {
        binding.shape = CloneShape::unique_pointer;
        binding.held = [](const void* pointer) -> const void* {
            if constexpr (OrdinaryPointer<T>) {
                return as<T>(pointer).get();
            } else {
                return as<T>(pointer) ? pointer : nullptr;
            }
        };
    } else if constexpr (is_a<T, std::shared_ptr>) {
        binding.shape = CloneShape::shared_pointer;
        binding.share = [](const void* pointer) -> std::shared_ptr<const void> { return as<T>(pointer); };
    } else if constexpr (is_a<T, std::weak_ptr>) {
        binding.shape = CloneShape::weak_pointer;
        binding.share = [](const void* pointer) -> std::shared_ptr<const void> { return as<T>(pointer).lock(); };
    } else if constexpr (PartsOf<T>::size != 0) {
        bind_composite<T>(binding, PartsOf<T>{});
    } else if constexpr (std::is_trivially_copyable_v<T>) {
        binding.shape = CloneShape::plain;
    }
    if constexpr (requires { requires OrdinaryPointer<T>; }) {
        bind_smart_pointer<T, std::remove_const_t<typename T::element_type>>(binding);
    }
    return binding;
}

} // namespace keepsake::detail
