#pragma once

#include <atomic>
#include <memory>

#ifdef __SANITIZE_THREAD__
#define KEEPSAKE_UNDER_TSAN
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define KEEPSAKE_UNDER_TSAN
#endif
#endif

namespace keepsake::detail {

/// Whether nobody else holds the object, so that this thread may change it.
template <class T>
[[nodiscard]] bool is_only_owner(const std::shared_ptr<T>& pointer) noexcept {
    if (pointer.use_count() != 1) {
        return false;
    }
    // use_count() does not order what follows after the reads of a thread that has just let it go.
#ifdef KEEPSAKE_UNDER_TSAN
    // It cannot see a fence, but it sees a copy being let go.
    std::shared_ptr<T>{pointer}.reset();
#else
    std::atomic_thread_fence(std::memory_order_acquire);
#endif
    return true;
}

} // namespace keepsake::detail
