#pragma once

#include "base/path.hpp"

#include <keepsake/detail/function_ref.hpp>
#include <keepsake/value.hpp>

#include <compare>
#include <string>
#include <string_view>

namespace keepsake::detail {

/// Joins lambdas for Value::visit.
template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

/// The one Value::Extension type that cannot be kept as it is: MessagePack reads it as a date.
inline constexpr std::int8_t timestamp_extension = -1;

/// A total order that agrees with ==.
[[nodiscard]] std::weak_ordering compare(const Value& left, const Value& right);

/// A value in a message: `12.5`, `"n/a"`, `an array`.
[[nodiscard]] std::string describe(const Value& value);
/// `expected <what>, found <value>`.
[[nodiscard]] Error mismatch(std::string_view what, const Value& found);

/// Counts this thread's mismatches that found a null. So a caller learns whether the game's code has taken a field that
/// is absent for a number or a text.
[[nodiscard]] std::size_t& null_mismatches() noexcept;

/// A key of a map, or an element of a set, that comes twice; else null. Containers are not compared: JavaScript
/// tells equal-looking ones apart, and so may a game's comparator.
[[nodiscard]] const Value* repeated_key(const Value& map_or_set);

/// Visits each member or element. A map's key and value share their index.
void for_each_child(const Value& value, FunctionRef<void(const Value&, const PathStepView&)> visit);

/// Maps each reference that is not null.
void map_references(Value& value, FunctionRef<Id(Id)> map);

/// An object with its members in the order of their keys; null if it has none.
[[nodiscard]] Value sorted_by_key(Value object);

/// Adds the members of `extra` that `into` lacks, object by object.
void merge_missing(Value& into, const Value& extra);

} // namespace keepsake::detail
