#pragma once

// All that the library asks of a particular compiler or processor. Each has a plain fallback.

// GCC for Windows may spill AVX2's registers to a stack that it has not aligned for them (its bug 54412).
#if defined(__x86_64__) && defined(__GNUC__) && (!defined(_WIN32) || defined(__clang__))
#define KEEPSAKE_AVX2_AT_RUN_TIME
#endif

#ifdef __GNUC__
/// For a hot loop whose calls the compiler would otherwise leave as they are.
#define KEEPSAKE_FLATTEN [[gnu::flatten]]
/// For the rare paths of such a loop.
#define KEEPSAKE_NOINLINE [[gnu::noinline]]
#else
#define KEEPSAKE_FLATTEN
#define KEEPSAKE_NOINLINE
#endif

#include <cstddef>
#include <cstdint>

namespace keepsake::detail {

/// Without them, work for the background is done at once.
#if defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
inline constexpr bool has_threads = false;
#else
inline constexpr bool has_threads = true;
#endif

/// How many bytes ahead a walk at the speed of memory asks for it. A processor's own guesses stop at each page.
inline constexpr std::size_t far_ahead = 6144;

/// Starts bringing memory into the cache. Any address will do, readable or not.
inline void prefetch([[maybe_unused]] const void* address, [[maybe_unused]] std::uintptr_t offset = 0) noexcept {
#ifdef __GNUC__
    // As a number, because the sum may lie outside any object.
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + offset));
#endif
}

} // namespace keepsake::detail
