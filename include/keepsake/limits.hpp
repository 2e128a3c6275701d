#pragma once

/// @file
/// Bounds that keep damaged or hostile input from exhausting memory or the stack.

#include <cstddef>
#include <cstdint>

namespace keepsake {

/// Bounds on what input may ask for. A save checks them too, so as not to write what a load would refuse; the one
/// exception is in docs/hardening.md.
struct Limits {
    /// The size of a file or buffer.
    std::uint64_t max_input_bytes = std::uint64_t{2} << 30;
    /// The size of a compressed file's content.
    std::uint64_t max_decompressed_bytes = std::uint64_t{2} << 30;
    /// Containers and structs inside each other. Each level takes stack, so raise it with care.
    std::size_t max_nesting = 256;
    /// Entities below each other, the root included.
    std::size_t max_hierarchy_depth = 1024;
    /// The errors, and the warnings, that one call lists. One more entry counts the rest.
    std::size_t max_problems = 10'000;
};

} // namespace keepsake
