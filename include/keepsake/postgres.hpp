#pragma once

/// @file
/// Save slots and worlds in PostgreSQL. All in this header needs the CMake target keepsake::postgres. See
/// docs/postgres.md.

#include <keepsake/storage.hpp>
#include <keepsake/world_database.hpp>

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

namespace keepsake {

/// Where a PostgresStorage keeps its slots, and how long it waits.
struct PostgresOptions {
    /// 1 to 63 of `a-z`, `0-9` and `_`. The connection's `search_path` chooses the schema.
    std::string table = "keepsake_slots";
    /// How long connecting, or one statement with its data, may take. From 1 ms to 24 days. The hosts of a list share
    /// the time for connecting.
    std::chrono::milliseconds timeout = std::chrono::seconds{30};
};

/// Slots in a PostgreSQL table, which any number of processes may share. It has one connection, on which threads take
/// turns. A call that loses it fails with `io`, and the next call reconnects.
class PostgresStorage final : public Storage {
public:
    /// Connects, and creates the table if need be. `connection` is as libpq takes it: `host=db dbname=game`, or a URI.
    static Result<PostgresStorage> open(std::string_view connection, const PostgresOptions& options = {});

    PostgresStorage(PostgresStorage&& other) noexcept;
    PostgresStorage& operator=(PostgresStorage&& other) noexcept;
    ~PostgresStorage() override;

    Result<std::vector<std::string>> names() override;
    Result<StoredSave> read(std::string_view name, std::size_t backup, const Limits& limits) override;
    Result<Bytes> read_start(std::string_view name, std::size_t backup, std::uint64_t count) override;
    /// Fails with `limit_exceeded` past 1,000,000,000 bytes.
    Result<Revision> write(std::string_view name, ByteView bytes, const StorageWriteOptions& options) override;
    Result<void> remove(std::string_view name) override;

private:
    struct State;
    explicit PostgresStorage(std::unique_ptr<State> state) noexcept;

    std::unique_ptr<State> state_;
};

/// How long a PostgresDatabase waits.
struct PostgresDatabaseOptions {
    /// As PostgresOptions::timeout. The server also ends a transaction that a frozen client has left open for this
    /// long.
    std::chrono::milliseconds timeout = std::chrono::seconds{30};
};

/// A world that a fleet of servers shares; see docs/regions.md. The connection's `search_path` chooses the schema, of
/// which each holds one world. A call that loses the connection fails with `io`, and the next call reconnects.
class PostgresDatabase final : public WorldDatabase {
public:
    /// Connects. `connection` is as for PostgresStorage::open.
    static Result<PostgresDatabase> open(std::string_view connection, const PostgresDatabaseOptions& options = {});

private:
    explicit PostgresDatabase(std::unique_ptr<detail::SqlConnection> connection) noexcept;
};

} // namespace keepsake
