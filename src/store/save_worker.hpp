#pragma once

#include "store/slot_store.hpp"

#include <condition_variable>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace keepsake::detail {

/// The result of a background save, once it has one.
class SaveOutcome {
public:
    /// One of the two.
    void set(std::optional<Result<SlotSaveReport>> result, std::exception_ptr thrown);
    [[nodiscard]] bool ready() const;
    Result<SlotSaveReport> wait() const;

private:
    mutable std::mutex mutex_;
    mutable std::condition_variable done_;
    std::optional<Result<SlotSaveReport>> result_;
    std::exception_ptr thrown_;
};

/// Writes saves in their order, on a thread that starts with the first. The store is its own until drain() returns.
class SaveWorker {
public:
    explicit SaveWorker(SlotStore& store) noexcept : store_{store} {}
    SaveWorker(const SaveWorker&) = delete;
    SaveWorker& operator=(const SaveWorker&) = delete;
    /// Finishes every save.
    ~SaveWorker();

    /// One to capture into: if possible one that was used before, whose memory is there and warm.
    [[nodiscard]] std::unique_ptr<SlotWrite> take_spare();
    [[nodiscard]] std::shared_ptr<const SaveOutcome> submit(std::unique_ptr<SlotWrite> write);
    void drain();
    /// The first failure since the last call. It throws one that was an exception.
    Result<void> take_failure();

private:
    /// One to fill while another is written. More are needed only in a burst.
    static constexpr std::size_t most_spares = 2;

    struct Job {
        std::unique_ptr<SlotWrite> write;
        std::shared_ptr<SaveOutcome> outcome;
    };

    void run();
    /// The waiting job that `write` makes needless; null if there is none.
    [[nodiscard]] Job* superseded_by(SlotWrite& write);
    void keep_spare(std::unique_ptr<SlotWrite>& write);

    SlotStore& store_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Job> waiting_;
    std::vector<std::unique_ptr<SlotWrite>> spares_;
    std::shared_ptr<const SaveOutcome> first_failure_;
    bool busy_ = false;
    bool closing_ = false;
    std::thread thread_;
};

} // namespace keepsake::detail
