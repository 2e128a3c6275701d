#pragma once

/// @file
/// The return type of calls that can fail.

#include <keepsake/detail/fatal.hpp>
#include <keepsake/error.hpp>

#include <optional>
#include <type_traits>
#include <utility>
#include <variant>

namespace keepsake {

/// A value or the reason why there is none, shaped like std::expected.
/// Asking for the side that is not there aborts with the error's message.
template <class T>
class [[nodiscard]] Result {
public:
    /// What a success holds.
    using value_type = T;

    /// A success, so that a function can `return value;`.
    template <class U = T>
        requires(!std::is_same_v<std::remove_cvref_t<U>, Result> && !std::is_same_v<std::remove_cvref_t<U>, Error> &&
                 std::is_convertible_v<U, T>)
    Result(U&& value) : state_{std::in_place_index<0>, std::forward<U>(value)} {}
    /// A failure, so that a function can `return other.error();`.
    Result(Error error) : state_{std::in_place_index<1>, std::move(error)} {}

    /// True for a success.
    [[nodiscard]] bool has_value() const noexcept { return state_.index() == 0; }
    /// Not for Result<bool>, where `if (slots.contains(name))` would seem to ask for the value.
    explicit operator bool() const noexcept
        requires(!std::is_same_v<T, bool>)
    {
        return has_value();
    }

    /// Aborts with the error's message if the call failed.
    T& value() & { return checked(*this); }
    /// Aborts with the error's message if the call failed.
    const T& value() const& { return checked(*this); }
    /// By value, so that `for (auto x : call().value())` does not dangle.
    T value() && { return std::move(checked(*this)); }

    /// As value(): unlike std::expected's, it is checked.
    T& operator*() & { return value(); }
    /// As value(): unlike std::expected's, it is checked.
    const T& operator*() const& { return value(); }
    /// Moves the value out, checked as in value().
    T operator*() && { return std::move(value()); }
    /// Checked as in value(), so never null.
    T* operator->() { return &value(); }
    /// Checked as in value(), so never null.
    const T* operator->() const { return &value(); }

    /// A copy of the value, or `fallback` after any error.
    [[nodiscard]] T value_or(T fallback) const& { return Result{*this}.value_or(std::move(fallback)); }
    /// Moves the value out, or gives `fallback` after any error.
    [[nodiscard]] T value_or(T fallback) && { return has_value() ? std::move(value()) : std::move(fallback); }

    /// Aborts if the call succeeded.
    [[nodiscard]] const Error& error() const {
        const Error* error = std::get_if<1>(&state_);
        if (error == nullptr) {
            detail::fatal("error() of a successful Result");
        }
        return *error;
    }

private:
    template <class Self>
    static auto& checked(Self& self) {
        auto* value = std::get_if<0>(&self.state_);
        if (value == nullptr) {
            detail::fatal("value() of a failed Result", self.error().message);
        }
        return *value;
    }

    std::variant<T, Error> state_;
};

/// Success, written `return {};`, or an Error.
template <>
class [[nodiscard]] Result<void> {
public:
    /// A success holds nothing.
    using value_type = void;

    /// A success.
    Result() noexcept = default;
    /// A failure, so that a function can `return reject("why");`.
    Result(Error error) : error_{std::move(error)} {}

    /// True for a success.
    [[nodiscard]] bool has_value() const noexcept { return !error_; }
    /// True for a success.
    explicit operator bool() const noexcept { return has_value(); }

    /// Aborts with the error's message if the call failed.
    void value() const {
        if (error_) {
            detail::fatal("value() of a failed Result", error_->message);
        }
    }

    /// Aborts if the call succeeded.
    [[nodiscard]] const Error& error() const {
        if (!error_) {
            detail::fatal("error() of a successful Result");
        }
        return *error_;
    }

private:
    std::optional<Error> error_;
};

} // namespace keepsake
