#pragma once

#include <atomic>
#include <memory>

namespace keepsake::detail {

/// Whether nobody else holds the object, so that this thread may change it.
template <class T>
[[nodiscard]] bool is_only_owner(const std::shared_ptr<T>& pointer) noexcept {
    if (pointer.use_count() != 1) {
        return false;
    }
    // use_count() does not order what follows after the reads of a thread that has just let it go.
    std::atomic_thread_fence(std::memory_order_acquire);
    return true;
}

} // namespace keepsake::detail
