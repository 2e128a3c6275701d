#pragma once

#include <cstdint>

namespace keepsake::detail {

/// Tells an entity from a later one with its handle, as after a load or a rewind. Only entities that somebody has to
/// tell apart have it, and it is neither saved nor cloned.
struct Lifetime {
    std::uint64_t number = 0;
};

} // namespace keepsake::detail
