#include "base/tasks.hpp"

#include <keepsake/detail/fatal.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>
#include <vector>

namespace keepsake::detail {

void run_tasks(const Executor& executor, std::span<const std::uint64_t> sizes, FunctionRef<void(std::size_t)> task) {
    std::vector<std::size_t> order(sizes.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::sort(order, [&](std::size_t left, std::size_t right) {
        return sizes[left] != sizes[right] ? sizes[left] > sizes[right] : left < right;
    });
    // A task that never ran would leave a hole in a save.
    std::atomic<std::size_t> done = 0;
    FirstException thrown;
    executor(order.size(), [&](std::size_t index) {
        thrown.run([&] { task(order[index]); });
        ++done;
    });
    thrown.rethrow();
    require(done == order.size(), "an executor must run each task once before it returns");
}

void run_in_parts(const Executor& executor, std::size_t count,
                  FunctionRef<void(std::size_t, std::size_t, std::size_t)> task) {
    const std::size_t step = (count + shared_parts - 1) / shared_parts;
    run_tasks(executor, std::array<std::uint64_t, shared_parts>{},
              [&](std::size_t part) { task(part, std::min(part * step, count), std::min((part + 1) * step, count)); });
}

} // namespace keepsake::detail
