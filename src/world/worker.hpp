#pragma once

#include "format/packed/known_types.hpp"
#include "world/delivery.hpp"
#include "world/ledger.hpp"

#include <keepsake/world_store.hpp>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>
#include <thread>

namespace keepsake::detail {

/// All that touches the database. The work is done in one order, by its own thread or by a caller who has to wait
/// anyway: first what was committed, and only then any reading.
class Worker {
public:
    Worker(Session session, const WorldStoreOptions& options);
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker();

    /// The job that has not been begun, or an empty one. It must be handed back.
    [[nodiscard]] Job take_job();
    /// `failure` is why it has no frame.
    void hand_back(Job job, std::optional<Error> failure = {});
    /// For a commit of a world that is as it was. False unless all before it is durable.
    [[nodiscard]] bool skip_to(std::uint64_t commit);

    void request(std::string_view region);
    /// Reads it on this thread, unless it was requested and has been delivered.
    void fetch(std::string_view region, bool was_requested);
    /// For a region that was delivered and could not be brought in.
    void give_up(std::string_view region);
    /// For parcels that were delivered and have not come in. The next poll reads them anew.
    void deliver_again(std::span<const Id> parcels);
    /// The answer is among a later call's news.
    void ask_if_dead(std::vector<Id> entities);

    struct News {
        std::vector<Id> dead;
        std::vector<Warning> warnings;
    };
    [[nodiscard]] News take_findings();
    /// The oldest. A region comes before its parcels.
    [[nodiscard]] std::optional<Delivery> take_delivery(std::optional<std::string_view> region = {});

    // These work on the calling thread.

    Result<void> flush();
    /// As those of Session, once all commits are written.
    Result<std::vector<Id>> find_written(std::span<const Id> entities);
    Result<std::vector<Id>> find_dead(std::span<const Id> entities);
    Result<void> end();

    [[nodiscard]] std::uint64_t durable() const;
    [[nodiscard]] std::uint64_t bytes_written() const;
    /// Of the last attempt to write.
    [[nodiscard]] std::optional<Error> failure() const;

private:
    using Clock = std::chrono::steady_clock;

    /// Where the newest job is. An older one may be on its way to the database meanwhile.
    enum class JobState : std::uint8_t { written, with_game, waiting, begun };

    void run();
    // These need `working_`.
    void work();
    Result<void> write();
    Result<void> prepare_job();
    Result<void> send_batch();
    void read(const std::string& region);
    void unpack_parcels(std::vector<Parcel> parcels, std::vector<Delivery>& out);
    [[nodiscard]] Delivery unpack(std::string region, std::vector<Id> parcels, std::vector<Bytes> parts);
    void forget_dropped();
    void poll();

    const Limits limits_;
    const std::chrono::milliseconds lease_;
    const std::chrono::milliseconds poll_;

    std::mutex working_;
    Session session_;
    Ledger ledger_;
    KnownTypes known_types_;
    /// It is sent again as it is until the database confirms it.
    std::optional<Batch> unconfirmed_;
    /// It had a world that cannot be saved, and waits for the next.
    std::optional<Job> rejected_;
    /// The parcels that were delivered and are still in the database, with their regions.
    std::map<Id, std::string> delivered_;
    Clock::time_point renew_at_;
    Clock::time_point poll_at_;

    mutable std::mutex mutex_;
    std::condition_variable woken_;
    JobState job_state_ = JobState::written;
    /// Empty unless it is waiting.
    Job job_;
    std::deque<Delivery> deliveries_;
    std::deque<std::string> requests_;
    std::set<std::string> given_up_;
    std::vector<Id> dropped_;
    std::vector<Id> doubted_;
    News news_;
    std::uint64_t durable_ = 0;
    std::uint64_t bytes_written_ = 0;
    std::optional<Error> failure_;
    bool has_work_ = false;
    bool stops_ = false;
    std::thread thread_;
};

} // namespace keepsake::detail
