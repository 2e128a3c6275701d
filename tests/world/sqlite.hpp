#pragma once

#include "world/conformance.hpp"

#include <keepsake/sqlite.hpp>

#include <sqlite3.h>

namespace keepsake::test::world {

class SqliteBackend final : public Backend {
public:
    [[nodiscard]] std::filesystem::path path() const { return folder_ / "world.db"; }

    [[nodiscard]] WorldDatabase connect() override { return SqliteDatabase::open(path()).value(); }

    void run(const std::string& sql) override {
        sqlite3* connection = nullptr;
        sqlite3_open(path().c_str(), &connection);
        sqlite3_busy_timeout(connection, 30'000);
        EXPECT_EQ(sqlite3_exec(connection, sql.c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
            << sqlite3_errmsg(connection);
        sqlite3_close(connection);
    }

private:
    TempFolder folder_;
};

} // namespace keepsake::test::world
