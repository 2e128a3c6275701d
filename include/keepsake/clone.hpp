#pragma once

/// @file
/// How fields are copied when entities are cloned. See docs/cloning.md.

#include <cstdint>

namespace keepsake {

/// What a clone does with a field; an option of TypeBuilder::field.
enum class Clone : std::uint8_t {
    /// The copy keeps the value that a default-made owner has.
    ignore,
    /// Plain assignment, so pointers are shared. A move-only field is cloned deep instead. This is the default.
    assign,
    /// A new outer object or container whose elements are assigned.
    shallow,
    /// Independent all the way down, except where a nested field has a policy of its own. Shared pointers keep the
    /// shape of their sharing and their cycles.
    deep,
};

/// C++ cannot tell whether the copy constructor of a class with private parts would compile, so clones use it only
/// where it is the constructor of a component, or is noexcept. Specialise this, before describing anything, to say
/// that it does.
template <class T>
inline constexpr bool enable_copy = false;

} // namespace keepsake
