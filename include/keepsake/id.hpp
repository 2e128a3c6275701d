#pragma once

/// @file
/// The number by which files and deltas refer to an entity.

#include <cstdint>

namespace keepsake {

/// What files call an entity. Unique within its scene; what must last across files is the Guid.
enum class Id : std::uint64_t {};

/// The id of no entity.
inline constexpr Id no_id{~std::uint64_t{0}};

} // namespace keepsake
