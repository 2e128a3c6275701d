#include "base/processor.hpp"
#include "base/tasks.hpp"

#include <keepsake/executor.hpp>

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace keepsake {
namespace {

/// One call's tasks. Whoever is free takes the next, so a thread that wakes late holds nobody up.
struct TaskQueue {
    void drain() {
        for (std::size_t index = next++; index < count; index = next++) {
            thrown.run([&] { task(index); });
        }
    }

    std::size_t count;
    const std::function<void(std::size_t)>& task;
    std::atomic<std::size_t> next = 0;
    detail::FirstException thrown = {};
};

class Crew {
public:
    explicit Crew(std::size_t size) {
        threads_.reserve(size);
        const auto start = [&] {
            while (threads_.size() < size) {
                threads_.emplace_back([this] { work(); });
            }
        };
        detail::on_exception(start, [this] { end(); });
    }
    Crew(const Crew&) = delete;
    Crew& operator=(const Crew&) = delete;
    ~Crew() { end(); }

    void run(TaskQueue& queue) {
        if (is_busy_.exchange(true)) {
            queue.drain();
            return;
        }
        std::unique_lock lock{mutex_};
        open_ = &queue;
        lock.unlock();
        called_.notify_all();
        queue.drain();
        lock.lock();
        open_ = nullptr;
        rested_.wait(lock, [this] { return working_ == 0; });
        is_busy_ = false;
    }

private:
    void end() {
        {
            const std::scoped_lock lock{mutex_};
            is_ending_ = true;
        }
        called_.notify_all();
        for (std::thread& thread : threads_) {
            thread.join();
        }
    }

    void work() {
        std::unique_lock lock{mutex_};
        for (;;) {
            called_.wait(lock, [this] { return is_ending_ || open_ != nullptr; });
            if (is_ending_) {
                return;
            }
            TaskQueue& queue = *open_;
            ++working_;
            lock.unlock();
            queue.drain();
            lock.lock();
            // No other queue can be open before this one's workers have all left.
            open_ = nullptr;
            --working_;
            rested_.notify_one();
        }
    }

    /// The crew serves one call at a time. No mutex, because a task may call again.
    std::atomic<bool> is_busy_ = false;
    std::mutex mutex_;
    std::condition_variable called_;
    std::condition_variable rested_;
    TaskQueue* open_ = nullptr;
    std::size_t working_ = 0;
    bool is_ending_ = false;
    std::vector<std::thread> threads_;
};

} // namespace

Executor thread_executor(std::size_t extra_threads) {
    return [crew = std::make_shared<Crew>(detail::has_threads ? extra_threads : 0)](
               std::size_t count, const std::function<void(std::size_t)>& task) {
        TaskQueue queue{count, task};
        crew->run(queue);
        queue.thrown.rethrow();
    };
}

} // namespace keepsake
