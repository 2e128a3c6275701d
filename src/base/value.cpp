#include "base/byte_io.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "base/value_tools.hpp"

#include <keepsake/value.hpp>

#include <array>

namespace keepsake {
namespace {

using detail::concat;
using detail::describe;
using detail::mismatch;

const Value& absent() {
    static const Value null;
    return null;
}

template <class T>
Result<T> exactly(const Value& value, std::string_view what) {
    const T* content = value.get_if<T>();
    return content != nullptr ? Result<T>{*content} : mismatch(what, value);
}

template <class State>
void construct_by_moving(State* to, State& from) noexcept {
    const auto moves = [&]<class T>(T* content) {
        return content != nullptr && std::construct_at(to, std::in_place_type<T>, std::move(*content)) != nullptr;
    };
    if (!moves(std::get_if<std::int64_t>(&from)) && !moves(std::get_if<float>(&from)) &&
        !moves(std::get_if<double>(&from)) && !moves(std::get_if<std::nullptr_t>(&from))) {
        std::construct_at(to, std::move(from));
    }
}

} // namespace

Value::Value(const char* text) : state_{std::string{text}} {}
Value::Value(std::string_view text) : state_{std::string{text}} {}
Value::Value(std::string text) noexcept : state_{std::move(text)} {}
Value::Value(Bytes bytes) noexcept : state_{std::move(bytes)} {}
Value::Value(Date date) noexcept : state_{date} {}
Value::Value(Array array) noexcept : state_{std::move(array)} {}
Value::Value(Object object) noexcept : state_{std::move(object)} {}
Value::Value(Map map) noexcept : state_{std::move(map)} {}
Value::Value(Set set) noexcept : state_{std::move(set)} {}
Value::Value(Extension extension) noexcept : state_{std::move(extension)} {}
Value::Value(Id reference) noexcept : Value{} {
    if (reference != no_id) {
        state_ = reference;
    }
}

Value::Value(const Value& other) : state_{other.state_} {}

Value::Value(Value&& other) noexcept {
    construct_by_moving(&state_, other.state_);
}

Value& Value::operator=(const Value& other) {
    *this = Value{other};
    return *this;
}

Value& Value::operator=(Value&& other) noexcept {
    if (!is_scalar()) {
        Value taken{std::move(other)}; // Before the old content, which may hold `other`, goes.
        destroy();
        construct_by_moving(&state_, taken.state_);
    } else if (this != &other) {
        construct_by_moving(&state_, other.state_);
    }
    return *this;
}

void Value::destroy() noexcept {
    std::destroy_at(&state_);
}

Value::Kind Value::kind() const noexcept {
    using enum Kind;
    constexpr std::array kinds{null, boolean,   number, number, number, number, string,   bytes,
                               date, reference, array,  object, map,    set,    extension};
    static_assert(kinds.size() == std::variant_size_v<decltype(state_)>);
    return kinds[state_.index()];
}

Result<std::uint64_t> Value::as_integer(std::int64_t min, std::uint64_t max) const {
    const std::optional<detail::Integer> integer = detail::whole(*this);
    if (integer && integer->fits(min, max)) {
        return integer->bits;
    }
    const double number = kind() == Kind::number ? as<double>().value() : 0.5;
    if (!detail::is_finite(number) || std::trunc(number) != number) {
        return mismatch("an integer", *this);
    }
    return Error{ErrorCode::out_of_range,
                 concat("expected an integer from ", min, " to ", max, ", found ", describe(*this))};
}

Result<bool> Value::convert(std::type_identity<bool> /*type*/) const {
    const bool* flag = std::get_if<bool>(&state_);
    return flag != nullptr ? Result<bool>{*flag} : mismatch("true or false", *this);
}

Result<float> Value::convert(std::type_identity<float> /*type*/) const {
    return visit([this]<class T>(const T& content) -> Result<float> {
        if constexpr (std::is_same_v<T, double>) {
            if (const std::optional<float> narrowed = detail::narrow(content)) {
                return *narrowed;
            }
            return Error{ErrorCode::out_of_range, concat(describe(*this), " is too large for a float")};
        } else if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
            return static_cast<float>(content);
        } else {
            return mismatch("a number", *this);
        }
    });
}

Result<double> Value::convert(std::type_identity<double> /*type*/) const {
    return visit([this]<class T>(const T& content) -> Result<double> {
        if constexpr (std::is_same_v<T, float>) {
            return detail::widen(content);
        } else if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
            return static_cast<double>(content);
        } else {
            return mismatch("a number", *this);
        }
    });
}

Result<std::string> Value::convert(std::type_identity<std::string> /*type*/) const {
    // Documents hold text that is not UTF-8 as bytes.
    const auto* bytes = get_if<Bytes>();
    return bytes != nullptr ? std::string{ByteView{*bytes}.text()} : exactly<std::string>(*this, "a string");
}

Result<Bytes> Value::convert(std::type_identity<Bytes> /*type*/) const {
    return exactly<Bytes>(*this, "bytes");
}

Result<Date> Value::convert(std::type_identity<Date> /*type*/) const {
    return exactly<Date>(*this, "a date");
}

Result<Id> Value::convert(std::type_identity<Id> /*type*/) const {
    return is_null() ? no_id : exactly<Id>(*this, "a reference or null");
}

Value& Value::operator[](std::string_view key) {
    auto* object = is_null() ? &state_.emplace<Object>() : get_if<Object>();
    if (object == nullptr) {
        detail::fatal(concat("the member ", detail::quote(key), " of a Value that is no object"), describe(*this));
    }
    return (*object)[key];
}

const Value& Value::operator[](std::string_view key) const {
    const Value* member = find(key);
    return member != nullptr ? *member : absent();
}

Value& Value::operator[](std::size_t index) {
    auto* array = get_if<Array>();
    if (array == nullptr || index >= array->size()) {
        detail::fatal(concat("the element ", index, " of a Value that has none"), describe(*this));
    }
    return (*array)[index];
}

const Value& Value::operator[](std::size_t index) const {
    const auto* array = get_if<Array>();
    return array != nullptr && index < array->size() ? (*array)[index] : absent();
}

Value* Value::find(std::string_view key) {
    auto* object = get_if<Object>();
    return object != nullptr ? object->find(key) : nullptr;
}

const Value* Value::find(std::string_view key) const {
    const auto* object = get_if<Object>();
    return object != nullptr ? object->find(key) : nullptr;
}

Value Value::take(std::string_view key) {
    auto* object = get_if<Object>();
    return object != nullptr ? object->take(key) : Value{};
}

bool Value::erase(std::string_view key) {
    auto* object = get_if<Object>();
    return object != nullptr && object->erase(key);
}

void Value::push_back(Value element) {
    auto* array = is_null() ? &state_.emplace<Array>() : get_if<Array>();
    if (array == nullptr) {
        detail::fatal("push_back on a Value that is no array", describe(*this));
    }
    array->push_back(std::move(element));
}

std::size_t Value::size() const noexcept {
    return visit(detail::Overloaded{
        [](const Array& array) { return array.size(); },
        [](const Object& object) { return object.size(); },
        [](const Map& map) { return map.entries.size(); },
        [](const Set& set) { return set.elements.size(); },
        [](const auto&) { return std::size_t{0}; },
    });
}

} // namespace keepsake
