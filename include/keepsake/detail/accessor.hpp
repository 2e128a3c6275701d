#pragma once

#include <keepsake/detail/ask.hpp>
#include <keepsake/detail/function_ref.hpp>
#include <keepsake/detail/make_binding.hpp>
#include <keepsake/fwd.hpp>
#include <keepsake/result.hpp>

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

namespace keepsake::detail {

/// For the converters that take a scene. Either may be null.
struct ConverterScenes {
    /// The one that the object is in, for a converter to an entt::entity.
    Scene* own = nullptr;
    /// The game's, for all others. It differs where the library keeps objects in a scene of its own, as for prefabs.
    Scene* home = nullptr;
};

enum class SceneUse : std::uint8_t { none, own, home };

[[nodiscard]] Error converter_lacks_scene();

/// Reaches a field that is not simply bytes at an offset: it has a getter and a setter, or a converter, or both.
class Accessor {
public:
    Accessor() = default;
    Accessor(const Accessor&) = delete;
    Accessor& operator=(const Accessor&) = delete;
    virtual ~Accessor() = default;

    /// Calls `use` with the field in its stored form.
    virtual Result<void> read(const void* owner, const ConverterScenes& scenes,
                              FunctionRef<void(const void*)> use) const = 0;
    /// Sets the field from a stored form that `fill` completes. Leaves it alone if `fill` returns false.
    virtual Result<void> write(void* owner, const ConverterScenes& scenes, FunctionRef<bool(void*)> fill) const = 0;
    /// Gives one owner the field of another. False if a setter refused.
    virtual bool move(void* to, void* from) const = 0;
    /// Whether move() goes through a setter, and leaves `from` as it was.
    [[nodiscard]] virtual bool copies_through_setter() const = 0;
    [[nodiscard]] virtual SceneUse scene_use() const { return SceneUse::none; }
};

/// Its address also tells one member from another.
template <class Owner, auto Member>
const void* locate_member(const void* owner) {
    const volatile void* member = std::addressof(static_cast<const Owner*>(owner)->*Member);
    return const_cast<const void*>(member);
}

template <class Owner, auto Member>
struct MemberRoute {
    using Type = std::remove_reference_t<decltype(std::declval<Owner&>().*Member)>;
    static constexpr auto locate = locate_member<Owner, Member>;

    static const Type& get(const Owner& owner) { return owner.*Member; }
    static Type& place(Owner& owner) { return owner.*Member; }
    static Result<void> set(Owner& owner, Type&& value) {
        owner.*Member = std::move(value);
        return {};
    }
    static constexpr bool copies_through_setter = false;
    static bool move(Owner& to, Owner& from) { return set(to, std::move(from.*Member)).has_value(); }
};

inline const void* locate_whole(const void* owner) {
    return owner;
}

/// The field is the object itself.
template <class Owner>
struct WholeRoute {
    using Type = Owner;
    static constexpr auto locate = locate_whole;
    static const Type& get(const Owner& owner) { return owner; }
    static Type& place(Owner& owner) { return owner; }
    static Result<void> set(Owner& owner, Type&& value) {
        owner = std::move(value);
        return {};
    }
    static constexpr bool copies_through_setter = false;
    static bool move(Owner& to, Owner& from) { return set(to, std::move(from)).has_value(); }
};

template <class Owner, auto Getter, auto Setter>
struct PropertyRoute {
    using Type = std::remove_cvref_t<std::invoke_result_t<decltype(Getter), const Owner&>>;

    static decltype(auto) get(const Owner& owner) { return std::invoke(Getter, owner); }
    static Result<void> set(Owner& owner, Type&& value) { return ask(Setter, owner, std::move(value)); }
    static constexpr bool is_settable = std::is_invocable_v<decltype(Setter), Owner&, Type&&>;
    static constexpr bool copies_through_setter =
        !std::is_reference_v<std::invoke_result_t<decltype(Getter), const Owner&>> ||
        std::is_copy_constructible_v<Type>;
    static bool move(Owner& to, Owner& from) {
        if constexpr (copies_through_setter) {
            return set(to, Type(get(from))).has_value();
        } else {
            // `from` is the library's own and is thrown away next.
            return set(to, std::move(const_cast<Type&>(get(from)))).has_value();
        }
    }
};

template <class Owner, class Route>
class RouteAccessor : public Accessor {
public:
    bool move(void* to, void* from) const override { return Route::move(as<Owner>(to), as<Owner>(from)); }
    [[nodiscard]] bool copies_through_setter() const override { return Route::copies_through_setter; }
};

template <class Owner, class Route>
class PlainAccessor final : public RouteAccessor<Owner, Route> {
public:
    using Stored = typename Route::Type;

    Result<void> read(const void* owner, const ConverterScenes& /*scenes*/,
                      FunctionRef<void(const void*)> use) const override {
        const Stored& value = Route::get(as<Owner>(owner));
        use(std::addressof(value));
        return {};
    }

    Result<void> write(void* owner, const ConverterScenes& /*scenes*/, FunctionRef<bool(void*)> fill) const override {
        Stored value = start_of(as<Owner>(owner));
        return fill(std::addressof(value)) ? Route::set(as<Owner>(owner), std::move(value)) : Result<void>{};
    }

private:
    /// Nested fields that the file lacks keep the owner's defaults.
    static Stored start_of([[maybe_unused]] const Owner& owner) {
        if constexpr (!std::is_default_constructible_v<Stored>) {
            return Route::get(owner);
        } else {
            Stored value{};
            if constexpr (std::is_copy_assignable_v<Stored> && std::is_void_v<TraitsOf<Stored>>) {
                value = Route::get(owner);
            }
            return value;
        }
    }
};

/// A converter has `to(member)`, and `from(stored)` or `into(stored, member)`. The first two may take a Scene& last.
template <class Owner, class Route, class Converter>
class ConvertingAccessor final : public RouteAccessor<Owner, Route> {
public:
    using Stored = typename Converter::Stored;
    using Type = typename Route::Type;

    explicit ConvertingAccessor(Converter converter) : converter_{std::move(converter)} {}

    Result<void> read(const void* owner, const ConverterScenes& scenes,
                      FunctionRef<void(const void*)> use) const override {
        const Result<Stored> stored = to(Route::get(as<Owner>(owner)), pick(scenes));
        if (!stored.has_value()) {
            return stored.error();
        }
        use(std::addressof(*stored));
        return {};
    }

    Result<void> write(void* owner, const ConverterScenes& scenes, FunctionRef<bool(void*)> fill) const override {
        Stored stored{};
        return fill(std::addressof(stored)) ? set(as<Owner>(owner), std::move(stored), pick(scenes)) : Result<void>{};
    }

    [[nodiscard]] SceneUse scene_use() const override {
        return !to_takes_scene && !from_takes_scene ? SceneUse::none : is_reference ? SceneUse::own : SceneUse::home;
    }

private:
    static constexpr bool is_reference = std::is_same_v<Stored, entt::entity>;
    static constexpr bool works_in_place =
        requires(const Converter& converter, Type& member) { converter.into(Stored{}, member); };
    static constexpr bool to_takes_scene =
        !requires(const Converter& converter, const Type& member) { converter.to(member); };
    static constexpr bool from_takes_scene =
        !works_in_place && !requires(const Converter& converter) { converter.from(Stored{}); };

    static Scene* pick(const ConverterScenes& scenes) noexcept { return is_reference ? scenes.own : scenes.home; }

    Result<Stored> to(const Type& member, [[maybe_unused]] Scene* scene) const {
        if constexpr (to_takes_scene) {
            static_assert(
                requires { converter_.to(member, *scene); },
                "A converter's first function takes (const T&) or (const T&, keepsake::Scene&)");
            return scene != nullptr ? Result<Stored>{converter_.to(member, *scene)} : converter_lacks_scene();
        } else {
            return converter_.to(member);
        }
    }

    Result<Type> from(Stored&& stored, [[maybe_unused]] Scene* scene) const {
        if constexpr (from_takes_scene) {
            static_assert(
                requires { converter_.from(std::move(stored), *scene); },
                "A converter's second function takes (Stored) or (Stored, keepsake::Scene&)");
            return scene != nullptr ? Result<Type>{converter_.from(std::move(stored), *scene)}
                                    : converter_lacks_scene();
        } else {
            return converter_.from(std::move(stored));
        }
    }

    Result<void> set(Owner& owner, Stored&& stored, [[maybe_unused]] Scene* scene) const {
        if constexpr (!works_in_place) {
            Result<Type> value = from(std::move(stored), scene);
            return value.has_value() ? Route::set(owner, std::move(*value)) : value.error();
        } else if constexpr (requires { Route::place(owner); }) {
            return converter_.into(std::move(stored), Route::place(owner));
        } else {
            Type value(Route::get(owner));
            const Result<void> filled = converter_.into(std::move(stored), value);
            return filled ? Route::set(owner, std::move(value)) : filled;
        }
    }

    Converter converter_;
};

} // namespace keepsake::detail
