#include "store/save_worker.hpp"

#include "base/processor.hpp"
#include "base/unwind.hpp"

#include <utility>

namespace keepsake::detail {

void SaveOutcome::set(std::optional<Result<SlotSaveReport>> result, std::exception_ptr thrown) {
    const std::scoped_lock lock{mutex_};
    result_ = std::move(result);
    thrown_ = std::move(thrown);
    done_.notify_all();
}

bool SaveOutcome::ready() const {
    const std::scoped_lock lock{mutex_};
    return result_.has_value() || thrown_;
}

Result<SlotSaveReport> SaveOutcome::wait() const {
    std::unique_lock lock{mutex_};
    done_.wait(lock, [&] { return result_.has_value() || thrown_; });
    rethrow_if_any(thrown_);
    return *result_;
}

SaveWorker::~SaveWorker() {
    {
        const std::scoped_lock lock{mutex_};
        closing_ = true;
    }
    changed_.notify_all();
    if (thread_.joinable()) {
        thread_.join();
    }
}

std::unique_ptr<SlotWrite> SaveWorker::take_spare() {
    const std::scoped_lock lock{mutex_};
    if (spares_.empty()) {
        return std::make_unique<SlotWrite>();
    }
    std::unique_ptr<SlotWrite> spare = std::move(spares_.back());
    spares_.pop_back();
    return spare;
}

void SaveWorker::keep_spare(std::unique_ptr<SlotWrite>& write) {
    if (spares_.size() < most_spares) {
        spares_.push_back(std::move(write));
    }
}

// Without this, a game that saves faster than its disk writes would pile up copies of the world.
SaveWorker::Job* SaveWorker::superseded_by(SlotWrite& write) {
    Job* last = nullptr;
    std::size_t count = 0;
    for (Job& job : waiting_) {
        if (job.write->name == write.name) {
            last = &job;
            ++count;
        }
    }
    const auto is_plain = [](SlotWrite& one) { return !one.replaces && !one.save.problems().failed(); };
    if (count < 2 || !is_plain(write) || !is_plain(*last->write)) {
        return nullptr;
    }
    return write.save.would_load() || !last->write->save.would_load() ? last : nullptr;
}

std::shared_ptr<const SaveOutcome> SaveWorker::submit(std::unique_ptr<SlotWrite> write) {
    if (has_threads && !thread_.joinable()) {
        spares_.reserve(most_spares);
        thread_ = std::thread{[this] { run(); }};
    }
    std::unique_lock lock{mutex_};
    if (Job* job = superseded_by(*write)) {
        std::swap(job->write, write);
        keep_spare(write);
        return job->outcome;
    }
    auto outcome = std::make_shared<SaveOutcome>();
    waiting_.push_back({std::move(write), outcome});
    lock.unlock();
    has_threads ? changed_.notify_all() : run();
    return outcome;
}

void SaveWorker::drain() {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [&] { return waiting_.empty() && !busy_; });
}

Result<void> SaveWorker::take_failure() {
    const std::scoped_lock lock{mutex_};
    const std::shared_ptr<const SaveOutcome> failure = std::exchange(first_failure_, {});
    return failure ? failure->wait().error() : Result<void>{};
}

void SaveWorker::run() {
    for (;;) {
        Job job; // Before the lock, so that it is not held while a world is freed.
        std::unique_lock lock{mutex_};
        changed_.wait(lock, [&] { return closing_ || !has_threads || !waiting_.empty(); });
        if (waiting_.empty()) {
            return;
        }
        job = std::move(waiting_.front());
        waiting_.pop_front();
        busy_ = true;

        lock.unlock();
        std::optional<Result<SlotSaveReport>> result;
        std::exception_ptr thrown = attempt([&] { result.emplace(store_.write(*job.write)); });
        lock.lock();

        if ((!result || !*result) && !first_failure_) {
            first_failure_ = job.outcome;
        }
        keep_spare(job.write);
        job.outcome->set(std::move(result), std::move(thrown));
        busy_ = false;
        changed_.notify_all();
    }
}

} // namespace keepsake::detail
