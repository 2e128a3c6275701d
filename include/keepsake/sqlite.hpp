#pragma once

/// @file
/// A world in one SQLite file. All in this header needs the CMake target keepsake::sqlite. See docs/regions.md.

#include <keepsake/world_database.hpp>

#include <chrono>
#include <filesystem>

namespace keepsake {

/// How SqliteDatabase::open treats the file.
struct SqliteDatabaseOptions {
    /// False fails with `not_found` where there is no file.
    bool create = true;
    /// How long to wait for another process that is writing. Up to 24 days.
    std::chrono::milliseconds timeout = std::chrono::seconds{30};
};

/// It writes ahead to a log, and syncs each commit. The file must be on a local disk.
class SqliteDatabase final : public WorldDatabase {
public:
    /// While it is open, and after a crash, the files `-wal` and `-shm` beside it are part of it.
    static Result<SqliteDatabase> open(const std::filesystem::path& path, const SqliteDatabaseOptions& options = {});

private:
    explicit SqliteDatabase(std::unique_ptr<detail::SqlConnection> connection) noexcept;
};

} // namespace keepsake
