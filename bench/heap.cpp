#include "heap.hpp"

#include <cstdlib>

#ifdef __GLIBC__

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <mutex>

namespace bench {
namespace {

/// Follows the heap's size while it runs. Stopped, it costs an allocation one predictable branch.
class Meter {
public:
    void start() {
        held_ = peak_ = 0;
        running_ = true;
    }

    /// How far the peak was above what is held now.
    std::size_t stop() {
        running_ = false;
        return static_cast<std::size_t>(peak_ - held_);
    }

    void* allocated(void* block) {
        count(block, +1);
        return block;
    }

    void releasing(void* block) { count(block, -1); }

private:
    void count(void* block, std::ptrdiff_t sign) {
        if (running_.load(std::memory_order_relaxed)) [[unlikely]] {
            const std::scoped_lock lock{mutex_};
            held_ += sign * static_cast<std::ptrdiff_t>(malloc_usable_size(block));
            peak_ = std::max(peak_, held_);
        }
    }

    std::atomic<bool> running_ = false;
    std::mutex mutex_;
    std::ptrdiff_t held_ = 0;
    std::ptrdiff_t peak_ = 0;
};

constinit Meter meter;

} // namespace

void keep_heap_warm() {
    mallopt(M_TRIM_THRESHOLD, -1);
    mallopt(M_MMAP_MAX, 0); // M_MMAP_THRESHOLD stops at 32 MiB, which the large world's buffers pass.
}

std::optional<std::size_t> heap_in_use() {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

std::optional<std::size_t> peak_temporary_heap(const std::function<void()>& work) {
    meter.start();
    work();
    return meter.stop();
}

} // namespace bench

// glibc lets a program replace these. Replacing operator new would miss what zstd allocates.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): glibc's names.
extern "C" {

void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);
void __libc_free(void* block);

void* malloc(std::size_t size) noexcept {
    return bench::meter.allocated(__libc_malloc(size));
}

void* calloc(std::size_t count, std::size_t size) noexcept {
    return bench::meter.allocated(__libc_calloc(count, size));
}

void* realloc(void* block, std::size_t size) noexcept {
    bench::meter.releasing(block);
    return bench::meter.allocated(__libc_realloc(block, size));
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
    return bench::meter.allocated(__libc_memalign(alignment, size));
}

int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
    *block = aligned_alloc(alignment, size);
    return *block != nullptr ? 0 : ENOMEM;
}

void free(void* block) noexcept {
    bench::meter.releasing(block);
    __libc_free(block);
}

} // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

#else

namespace bench {

void keep_heap_warm() {}

std::optional<std::size_t> heap_in_use() {
    return std::nullopt;
}

std::optional<std::size_t> peak_temporary_heap(const std::function<void()>& work) {
    work();
    return std::nullopt;
}

} // namespace bench

#endif
