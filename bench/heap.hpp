#pragma once

#include <cstddef>
#include <functional>
#include <optional>

// Both need glibc. Elsewhere the heap is left as it is, and is not measured.

namespace bench {

/// Stops the allocator from returning memory to the system. Page faults can triple a load, and would fall on whichever
/// contender asks for large blocks.
void keep_heap_warm();

/// What all threads have allocated and not freed.
[[nodiscard]] std::optional<std::size_t> heap_in_use();

/// Runs `work`, and returns the most heap that it held at once beyond what it left allocated. Every allocation counts
/// in full, whether C or C++ made it and whether it was touched or not.
[[nodiscard]] std::optional<std::size_t> peak_temporary_heap(const std::function<void()>& work);

} // namespace bench
