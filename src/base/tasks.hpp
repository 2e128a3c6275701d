#pragma once

#include "base/unwind.hpp"

#include <keepsake/detail/function_ref.hpp>
#include <keepsake/executor.hpp>

#include <atomic>
#include <cstdint>
#include <span>

namespace keepsake::detail {

/// How many parts a job is cut into when it has no natural ones.
inline constexpr std::size_t shared_parts = 4;

/// Below this, waking a thread costs about what it would save.
[[nodiscard]] inline bool is_worth_sharing(const Executor& executor, std::uint64_t bytes) noexcept {
    return executor && bytes >= std::uint64_t{512} << 10;
}

/// Carries the first exception of several tasks to the thread that waits for them.
class FirstException {
public:
    template <class Work>
    void run(Work&& work) noexcept {
        if (std::exception_ptr thrown = attempt(work); thrown && !is_taken_.exchange(true)) {
            first_ = std::move(thrown);
        }
    }
    /// Once all have ended.
    void rethrow() const { rethrow_if_any(first_); }

private:
    std::atomic<bool> is_taken_ = false;
    std::exception_ptr first_;
};

/// Runs a task for each size, the largest first. An executor that leaves one out is a fatal mistake.
void run_tasks(const Executor& executor, std::span<const std::uint64_t> sizes, FunctionRef<void(std::size_t)> task);

/// Runs `task(part, first, last)` for the shared_parts stretches of `count` items. The first is empty only if all are.
void run_in_parts(const Executor& executor, std::size_t count,
                  FunctionRef<void(std::size_t, std::size_t, std::size_t)> task);

} // namespace keepsake::detail
