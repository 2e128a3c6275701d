#pragma once

/// @file
/// What may follow the key of a field, or the name of a type.

#include <keepsake/clone.hpp>
#include <keepsake/value.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace keepsake {
namespace detail {

struct Range {
    Value min;
    Value max;
    bool clamp = false;
};

struct Quantised {
    double step = 0;
};

struct Unsaved {};

struct Archived {};

struct Shared {};

struct Formerly {
    std::vector<std::string> names;
};

template <class StoredType, class To, class From>
struct StoredAs {
    using Stored = StoredType;
    To to_stored;
    From from_stored;

    template <class... Args>
    std::invoke_result_t<const To&, Args...> to(Args&&... args) const {
        return std::invoke(to_stored, std::forward<Args>(args)...);
    }
    template <class... Args>
    std::invoke_result_t<const From&, Args...> from(Args&&... args) const {
        return std::invoke(from_stored, std::forward<Args>(args)...);
    }
};

template <class Make>
struct MadeBy {
    Make make;
};

template <class T>
concept Number = std::is_arithmetic_v<T>;

} // namespace detail

/// Which of the clients that see an entity get a component of it.
enum class Audience : std::uint8_t {
    /// All of them.
    everyone,
    /// See ReplicationServer::set_owner.
    owner,
};

/// For TypeBuilder::replicate.
struct ReplicateOptions {
    /// Nothing of it reaches any other client.
    Audience to = Audience::everyone;
    /// The changes of each such component go out at most once in so many ticks. That it comes or goes is sent at once.
    std::uint32_t every = 1;
};

/// A load refuses a number outside [min, max], and NaN. In an optional, array or list it holds for each number.
/// A save warns of such a number.
[[nodiscard]] detail::Range range(detail::Number auto min, detail::Number auto max) {
    return {min, max, false};
}

/// Like range, but a load moves the number to the nearer bound and warns.
[[nodiscard]] detail::Range clamp(detail::Number auto min, detail::Number auto max) {
    return {min, max, true};
}

/// Replication sends the field as a count of steps, so a replica has it to the nearest one. Saves keep the exact value.
/// It suits a float or a double, and a struct or an array of up to 16 that holds them.
[[nodiscard]] constexpr detail::Quantised quantised(double step) noexcept {
    return {step};
}

/// The field is not saved, and what a file holds under its key is dropped. It may be of any type.
inline constexpr detail::Unsaved unsaved{};

/// The names that a field, a type or an enum value had in earlier saves.
template <std::convertible_to<std::string_view>... Names>
[[nodiscard]] detail::Formerly formerly(std::string_view name, const Names&... others) {
    return {{std::string{name}, std::string{others}...}};
}

/// The field is saved by its `serialize(Archive&, T&)`, with the versions of Schema::archive_versions.
inline constexpr detail::Archived archived{};

/// The field's shared and weak pointers keep their identity: those that lead to one object come back leading to one.
inline constexpr detail::Shared shared{};

/// Saves the field as another type. `to` turns the member into a Stored and `from` turns it back; either may return a
/// Result, and may take the scene as for Schema::convert. The member itself needs no description.
template <class Stored, class To, class From>
[[nodiscard]] detail::StoredAs<Stored, To, From> stored_as(To to, From from) {
    return {std::move(to), std::move(from)};
}

/// For a type without a default constructor: `make()` gives the value that a load starts from. It runs for each object
/// that is built, on any thread that loads, so keep it cheap and free of side effects.
template <std::invocable Make>
[[nodiscard]] detail::MadeBy<Make> made_by(Make make) {
    return {std::move(make)};
}

} // namespace keepsake
