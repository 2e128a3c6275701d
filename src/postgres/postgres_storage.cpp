#include "base/file.hpp"
#include "base/text.hpp"
#include "base/unwind.hpp"
#include "base/waiting_time.hpp"
#include "postgres/slot_table.hpp"
#include "store/storage_errors.hpp"

#include <keepsake/postgres.hpp>

#include <mutex>

namespace keepsake {

using namespace detail;

struct PostgresStorage::State {
    State(ConnectionSettings settings, const PostgresOptions& options)
        : connection{std::move(settings), options.timeout}, table{connection, options.table},
          place{concat("table ", quote(options.table))} {}

    /// Runs `work` alone and connected. A failure's message is led by `subject`.
    template <class Work>
    auto connected(std::string_view subject, const Work& work) -> decltype(work()) {
        const std::scoped_lock lock{mutex};
        if (const Result<void> open = connection.open(); !open) {
            return at_place(subject, open.error());
        }
        // Closing frees the locks of a transaction that was left open.
        auto result = on_exception(work, [this] { connection.close(); });
        if (!result.has_value()) {
            return at_place(subject, result.error());
        }
        return result;
    }

    Result<StoredSave> read(std::string_view name, std::size_t backup, std::uint64_t count, const Limits& limits) {
        if (const Result<void> valid = check_slot_name(name); !valid) {
            return valid.error();
        }
        const std::string subject = slot_text(name, backup);
        Result<std::optional<SlotTable::Found>> found =
            connected(subject, [&] { return table.read(name, backup, count, limits.max_input_bytes); });
        if (!found || !*found) {
            return found ? no_such_save(name, backup) : found.error();
        }
        if ((*found)->is_too_large) {
            return too_large(subject, limits);
        }
        return std::move((*found)->save);
    }

    std::mutex mutex;
    Connection connection;
    SlotTable table;
    std::string place;
};

PostgresStorage::PostgresStorage(std::unique_ptr<State> state) noexcept : state_{std::move(state)} {}
PostgresStorage::PostgresStorage(PostgresStorage&& other) noexcept = default;
PostgresStorage& PostgresStorage::operator=(PostgresStorage&& other) noexcept = default;
PostgresStorage::~PostgresStorage() = default;

Result<PostgresStorage> PostgresStorage::open(std::string_view connection, const PostgresOptions& options) {
    if (const Result<void> valid = check_waiting_time("the timeout", options.timeout); !valid) {
        return valid.error();
    }
    Result<ConnectionSettings> settings = parse_connection_settings(connection);
    if (!settings) {
        return settings.error();
    }
    auto state = std::make_unique<State>(std::move(*settings), options);
    if (const Result<void> valid = SlotTable::check_name(options.table); !valid) {
        return at_place(state->place, valid.error());
    }
    if (const Result<void> ready = state->connected(state->place, [&] { return state->table.prepare(); }); !ready) {
        return ready.error();
    }
    return PostgresStorage{std::move(state)};
}

Result<std::vector<std::string>> PostgresStorage::names() {
    return state_->connected(state_->place, [&] { return state_->table.names(); });
}

Result<StoredSave> PostgresStorage::read(std::string_view name, std::size_t backup, const Limits& limits) {
    return state_->read(name, backup, UINT64_MAX, limits);
}

Result<Bytes> PostgresStorage::read_start(std::string_view name, std::size_t backup, std::uint64_t count) {
    Result<StoredSave> start = state_->read(name, backup, count, {.max_input_bytes = UINT64_MAX});
    return start ? Result<Bytes>{std::move(start->bytes)} : start.error();
}

Result<Revision> PostgresStorage::write(std::string_view name, ByteView bytes, const StorageWriteOptions& options) {
    if (const Result<void> valid = check_slot_name(name); !valid) {
        return valid.error();
    }
    constexpr std::size_t largest = 1'000'000'000; // A value, and a message that carries it, must be under 1 GiB.
    if (bytes.size() > largest) {
        return Error{ErrorCode::limit_exceeded, concat(slot_text(name), ": a save in PostgreSQL can have ", largest,
                                                       " bytes, and this one has ", bytes.size())};
    }
    Result<Revision> written =
        state_->connected(slot_text(name), [&] { return state_->table.write(name, bytes, options); });
    if (written && *written == no_revision) {
        return revision_conflict(name);
    }
    return written;
}

Result<void> PostgresStorage::remove(std::string_view name) {
    if (Result<void> valid = check_slot_name(name); !valid) {
        return valid;
    }
    const Result<bool> existed = state_->connected(slot_text(name), [&] { return state_->table.remove(name); });
    if (!existed.has_value() || !*existed) {
        return existed.has_value() ? no_such_save(name) : existed.error();
    }
    return {};
}

} // namespace keepsake
