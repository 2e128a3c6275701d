#pragma once

#include <keepsake/detail/description.hpp>

namespace keepsake::detail {

// The classes of a base by their number: the derived ones, and after them the stand-in of an open base.

[[nodiscard]] inline const DerivedDescription& derived_class(const TypeDescription& base, std::size_t index) noexcept {
    return index < base.derived.size() ? base.derived[index] : base.stand_in;
}

[[nodiscard]] inline bool is_stand_in(const TypeDescription& base, const void* object) noexcept {
    // Through the module that described it, which may have a copy of the library to itself.
    return base.is_open && base.stand_in.from_base(object) != nullptr;
}

} // namespace keepsake::detail
