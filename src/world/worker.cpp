#include "world/worker.hpp"

#include "base/text.hpp"
#include "base/unwind.hpp"

namespace keepsake::detail {

Worker::Worker(Session session, const WorldStoreOptions& options)
    : limits_{options.limits}, lease_{options.lease}, poll_{options.poll_interval}, session_{std::move(session)},
      renew_at_{Clock::now() + lease_ / 3}, poll_at_{Clock::now() + poll_}, thread_{[this] { run(); }} {}

Worker::~Worker() {
    static_cast<void>(attempt([this] { static_cast<void>(end()); }));
}

Result<void> Worker::end() {
    if (!thread_.joinable()) {
        return {};
    }
    {
        const std::scoped_lock lock{mutex_};
        stops_ = true;
    }
    woken_.notify_all();
    thread_.join();
    const Result<void> written = flush();
    // A database that cannot be reached is not waited for twice.
    const Result<void> ended = written || written.error().code != ErrorCode::io ? session_.end() : written;
    return written ? ended : written;
}

Job Worker::take_job() {
    const std::scoped_lock lock{mutex_};
    Job job = std::exchange(job_, {});
    job.frame.reset();
    job_state_ = JobState::with_game;
    return job;
}

void Worker::hand_back(Job job, std::optional<Error> failure) {
    {
        const std::scoped_lock lock{mutex_};
        job.failure = std::move(failure);
        job_ = std::move(job);
        job_state_ = JobState::waiting;
        has_work_ = true;
    }
    woken_.notify_all();
}

bool Worker::skip_to(std::uint64_t commit) {
    const std::scoped_lock lock{mutex_};
    const bool is_idle = job_state_ == JobState::written && !failure_;
    durable_ = is_idle ? commit : durable_;
    return is_idle;
}

void Worker::request(std::string_view region) {
    {
        const std::scoped_lock lock{mutex_};
        requests_.emplace_back(region);
        has_work_ = true;
    }
    woken_.notify_all();
}

void Worker::give_up(std::string_view region) {
    {
        const std::scoped_lock lock{mutex_};
        given_up_.emplace(region);
        has_work_ = true;
    }
    woken_.notify_all();
}

void Worker::deliver_again(std::span<const Id> parcels) {
    const std::scoped_lock lock{mutex_};
    dropped_.insert(dropped_.end(), parcels.begin(), parcels.end());
}

void Worker::ask_if_dead(std::vector<Id> entities) {
    const std::scoped_lock lock{mutex_};
    doubted_ = std::move(entities);
}

Worker::News Worker::take_findings() {
    const std::scoped_lock lock{mutex_};
    return std::exchange(news_, {});
}

std::optional<Delivery> Worker::take_delivery(std::optional<std::string_view> region) {
    const std::scoped_lock lock{mutex_};
    const auto found = std::ranges::find_if(
        deliveries_, [&](const Delivery& delivery) { return !region || delivery.region == *region; });
    if (found == deliveries_.end()) {
        return std::nullopt;
    }
    std::optional<Delivery> delivery{std::move(*found)};
    deliveries_.erase(found);
    return delivery;
}

std::uint64_t Worker::durable() const {
    const std::scoped_lock lock{mutex_};
    return durable_;
}

std::uint64_t Worker::bytes_written() const {
    const std::scoped_lock lock{mutex_};
    return bytes_written_;
}

std::optional<Error> Worker::failure() const {
    const std::scoped_lock lock{mutex_};
    return failure_;
}

Result<void> Worker::flush() {
    const std::scoped_lock working{working_};
    return write();
}

Result<std::vector<Id>> Worker::find_written(std::span<const Id> entities) {
    const std::scoped_lock working{working_};
    const Result<void> written = write();
    return written ? session_.find_written(entities) : written.error();
}

Result<std::vector<Id>> Worker::find_dead(std::span<const Id> entities) {
    const std::scoped_lock working{working_};
    const Result<void> written = write();
    return written ? session_.find_dead({entities.begin(), entities.end()}) : written.error();
}

void Worker::fetch(std::string_view region, bool was_requested) {
    const std::scoped_lock working{working_};
    if (const std::scoped_lock lock{mutex_}; std::erase(requests_, region) == 0 && was_requested) {
        return;
    }
    read(std::string{region});
}

void Worker::run() {
    std::unique_lock lock{mutex_};
    while (!stops_) {
        woken_.wait_for(lock, std::min(poll_, std::max(lease_ / 3, std::chrono::milliseconds{1})),
                        [this] { return has_work_ || stops_; });
        has_work_ = false;
        if (stops_) {
            break;
        }
        lock.unlock();
        const bool has_thrown = attempt([this] { work(); }) != nullptr;
        lock.lock();
        if (has_thrown) {
            failure_ = Error{ErrorCode::limit_exceeded, "the world's worker has run out of memory"};
        }
    }
}

void Worker::work() {
    const std::scoped_lock working{working_};
    static_cast<void>(write());
    if (Clock::now() >= renew_at_ && !session_.is_fenced_out()) {
        const Result<void> renewed = session_.renew();
        renew_at_ = renewed ? Clock::now() + lease_ / 3 : renew_at_;
        if (const std::scoped_lock lock{mutex_}; session_.is_fenced_out()) {
            failure_ = renewed.error();
        }
    }
    std::unique_lock lock{mutex_};
    const std::set<std::string> given_up = std::exchange(given_up_, {});
    lock.unlock();
    for (const std::string& region : given_up) {
        ledger_.forget(region);
        if (!session_.release(region) && !session_.is_fenced_out()) {
            const std::scoped_lock again{mutex_};
            given_up_.insert(region);
        }
    }
    // One at a time, so that commits need not wait for them all.
    if (lock.lock(); !requests_.empty()) {
        const std::string region = std::move(requests_.front());
        requests_.pop_front();
        has_work_ = has_work_ || !requests_.empty();
        lock.unlock();
        read(region);
    } else {
        lock.unlock();
    }
    if (Clock::now() >= poll_at_) {
        poll();
    }
}

Result<void> Worker::prepare_job() {
    std::unique_lock lock{mutex_};
    // Else a region could be read before the commit that unloaded it is written.
    woken_.wait(lock, [this] { return job_state_ != JobState::with_game; });
    if (job_state_ != JobState::waiting) {
        return rejected_ ? *rejected_->failure : Result<void>{};
    }
    if (job_.failure) {
        return *job_.failure;
    }
    Job job = std::exchange(job_, {});
    job_state_ = JobState::begun;
    lock.unlock();
    if (rejected_) {
        job.take_over(*std::exchange(rejected_, std::nullopt));
    }
    std::vector<Warning> warnings = job.warnings;
    Result<Batch> batch = Error{ErrorCode::limit_exceeded, "the world's worker has run out of memory"};
    static_cast<void>(attempt([&] { batch = ledger_.prepare(job, warnings); }));
    job.frame.reset();
    lock.lock();
    if (!batch) {
        // What it has beside the frame is nowhere else.
        job.failure = batch.error();
        rejected_ = std::move(job);
        return batch.error();
    }
    // Most come again with each commit.
    constexpr std::size_t most_warnings = 100;
    for (Warning& warning : warnings) {
        if (news_.warnings.size() < most_warnings &&
            std::ranges::count(news_.warnings, warning.message, &Warning::message) == 0) {
            news_.warnings.push_back(std::move(warning));
        }
    }
    unconfirmed_ = std::move(*batch);
    return {};
}

Result<void> Worker::send_batch() {
    if (!unconfirmed_) {
        return {};
    }
    const Batch& batch = *unconfirmed_;
    if (Result<void> written = batch.empty() ? Result<void>{} : session_.write(batch); !written) {
        return written;
    }
    for (const Id parcel : batch.received) {
        delivered_.erase(parcel);
    }
    std::erase_if(delivered_, [&](const auto& parcel) { return contains(batch.released, parcel.second); });
    poll_at_ = batch.sent.empty() ? poll_at_ : Clock::now();
    const std::scoped_lock lock{mutex_};
    durable_ = batch.commit;
    bytes_written_ += batch.bytes();
    job_state_ = job_state_ == JobState::begun ? JobState::written : job_state_;
    unconfirmed_.reset();
    return {};
}

Result<void> Worker::write() {
    // A batch that the database has not confirmed goes first.
    Result<void> status = session_.is_fenced_out() ? *failure() : send_batch();
    status = status ? prepare_job() : status;
    status = status ? send_batch() : status;
    const std::scoped_lock lock{mutex_};
    // The commit that could not make its frame has said so itself.
    const bool is_told = !status && !unconfirmed_ && job_.failure && !session_.is_fenced_out();
    failure_ = status || is_told ? std::nullopt : std::optional{status.error()};
    return status;
}

Delivery Worker::unpack(std::string region, std::vector<Id> parcels, std::vector<Bytes> parts) {
    const std::string source = parcels.empty() ? region_text(region) : parcel_text(region);
    Delivery delivery{std::move(region), std::move(parcels),
                      read_region_save(std::move(parts), source, limits_, &known_types_)};
    if (delivery.save) {
        Result<std::vector<Id>> dead = session_.find_dead(away_in(delivery.save->world));
        dead ? void(delivery.dead = std::move(*dead)) : void(delivery.save = dead.error());
    }
    return delivery;
}

void Worker::read(const std::string& region) {
    {
        const std::scoped_lock lock{mutex_};
        given_up_.erase(region);
        // They were for the last time that it was loaded, and the database has them still.
        std::erase_if(deliveries_, [&](const Delivery& delivery) { return delivery.region == region; });
    }
    const Result<void> written = write();
    forget_dropped();
    std::erase_if(delivered_, [&](const auto& parcel) { return parcel.second == region; });
    Result<StoredRegion> stored = written ? session_.claim(region, limits_) : written.error();
    std::vector<Delivery> found;
    if (stored) {
        std::vector<std::size_t> sizes;
        std::ranges::transform(stored->parts, std::back_inserter(sizes), [](const Bytes& part) { return part.size(); });
        if (const Delivery& own = found.emplace_back(unpack(region, {}, std::move(stored->parts))); own.save) {
            ledger_.open(region, own.save->bytes, sizes);
            unpack_parcels(std::move(stored->parcels), found);
            std::vector<Id>& following = found.front().following;
            for (const Delivery& parcel : std::span{found}.subspan(1)) {
                std::ranges::copy_if(parcel.save ? members_of(parcel.save->world) : std::vector<Id>{},
                                     std::back_inserter(following), is_of_a_level);
            }
            std::ranges::sort(following);
        }
    } else {
        found.push_back({region, {}, stored.error()});
    }
    const std::scoped_lock lock{mutex_};
    if (session_.is_fenced_out() && !failure_) {
        failure_ = found.front().save.error();
    }
    // Even a claim that failed may have taken effect. If the region's last commit is not written, its lease must stay.
    if (written && !found.front().save) {
        given_up_.insert(region);
        has_work_ = true;
        woken_.notify_all();
    }
    std::ranges::move(found, std::back_inserter(deliveries_));
}

void Worker::unpack_parcels(std::vector<Parcel> parcels, std::vector<Delivery>& out) {
    std::vector<Delivery> each;
    for (Parcel& parcel : parcels) {
        std::vector<Bytes> parts;
        parts.push_back(std::move(parcel.save));
        // The next poll tries again what only the database has failed.
        if (Delivery delivery = unpack(parcel.region, {parcel.number}, std::move(parts));
            delivery.save || delivery.save.error().code != ErrorCode::io) {
            delivered_.emplace(parcel.number, parcel.region);
            each.push_back(std::move(delivery));
        }
    }
    std::ranges::move(join_parcels(std::move(each), limits_), std::back_inserter(out));
}

void Worker::forget_dropped() {
    const std::scoped_lock lock{mutex_};
    for (const Id parcel : std::exchange(dropped_, {})) {
        delivered_.erase(parcel);
    }
}

void Worker::poll() {
    forget_dropped();
    poll_at_ = Clock::now() + poll_;
    std::unique_lock lock{mutex_};
    std::vector<Id> doubted = std::exchange(doubted_, {});
    lock.unlock();
    // An entity that was sent away is in no region until that is written.
    if (!write()) {
        return;
    }
    std::vector<Delivery> found;
    unpack_parcels(session_.parcels([this](Id parcel) { return delivered_.contains(parcel); }).value_or({}), found);
    const std::vector<Id> dead = session_.find_dead(std::move(doubted)).value_or({});
    lock.lock();
    std::ranges::move(found, std::back_inserter(deliveries_));
    std::ranges::copy(dead, std::back_inserter(news_.dead));
}

} // namespace keepsake::detail
