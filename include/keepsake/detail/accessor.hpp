#pragma once

#include <keepsake/detail/ask.hpp>
#include <keepsake/detail/binding.hpp>
#include <keepsake/detail/function_ref.hpp>
#include <keepsake/result.hpp>

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

namespace keepsake::detail {

/// Reaches a field that is not simply bytes at an offset: it has a getter and a setter, or a converter, or both.
class Accessor {
public:
    Accessor() = default;
    Accessor(const Accessor&) = delete;
    Accessor& operator=(const Accessor&) = delete;
    virtual ~Accessor() = default;

    /// Calls `use` with the field in its stored form.
    virtual Result<void> read(const void* owner, FunctionRef<void(const void*)> use) const = 0;
    /// Sets the field from a stored form that `fill` completes. Leaves it alone if `fill` returns false.
    virtual Result<void> write(void* owner, FunctionRef<bool(void*)> fill) const = 0;
    /// Gives one owner the field of another. False if a setter refused.
    virtual bool move(void* to, void* from) const = 0;
    /// Whether move() goes through a setter, and leaves `from` as it was.
    [[nodiscard]] virtual bool copies_through_setter() const = 0;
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
    static Result<void> set(Owner& owner, Type&& value) {
        owner.*Member = std::move(value);
        return {};
    }
    static constexpr bool copies_through_setter = false;
    static bool move(Owner& to, Owner& from) { return set(to, std::move(from.*Member)).has_value(); }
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

    Result<void> read(const void* owner, FunctionRef<void(const void*)> use) const override {
        const Stored& value = Route::get(as<Owner>(owner));
        use(std::addressof(value));
        return {};
    }

    Result<void> write(void* owner, FunctionRef<bool(void*)> fill) const override {
        Stored value{};
        if constexpr (std::is_copy_assignable_v<Stored> && std::is_void_v<TraitsOf<Stored>>) {
            value = Route::get(as<Owner>(owner)); // Nested fields that the file lacks keep the owner's defaults.
        }
        return fill(std::addressof(value)) ? Route::set(as<Owner>(owner), std::move(value)) : Result<void>{};
    }
};

template <class Owner, class Route, class Converter>
class ConvertingAccessor final : public RouteAccessor<Owner, Route> {
public:
    using Stored = typename Converter::Stored;

    explicit ConvertingAccessor(Converter converter) : converter_{std::move(converter)} {}

    Result<void> read(const void* owner, FunctionRef<void(const void*)> use) const override {
        const Result<Stored> stored = converter_.to(Route::get(as<Owner>(owner)));
        if (!stored.has_value()) {
            return stored.error();
        }
        use(std::addressof(*stored));
        return {};
    }

    Result<void> write(void* owner, FunctionRef<bool(void*)> fill) const override {
        Stored stored{};
        if (!fill(std::addressof(stored))) {
            return {};
        }
        Result<typename Route::Type> value = converter_.from(std::move(stored));
        return value.has_value() ? Route::set(as<Owner>(owner), std::move(*value)) : value.error();
    }

private:
    Converter converter_;
};

} // namespace keepsake::detail
