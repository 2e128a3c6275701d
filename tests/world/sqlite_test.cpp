#include "world/sqlite.hpp"
#include "world/trading.hpp"

#include <random>
#include <thread>

namespace keepsake::test::world {
namespace {

std::unique_ptr<Backend> make_sqlite() {
    return std::make_unique<SqliteBackend>();
}

INSTANTIATE_TEST_SUITE_P(Sqlite, World, testing::Values(make_sqlite));

TEST(SqliteDatabase, NamesAFileThatItCannotUse) {
    const TempFolder folder;
    EXPECT_THAT(SqliteDatabase::open(folder / "none.db", {.create = false}),
                fails_with(ErrorCode::not_found, "none.db"));
    EXPECT_THAT(SqliteDatabase::open(folder / "no/such/folder.db"), fails_with(ErrorCode::io, "folder.db"));
    write_text(folder / "notes.txt", std::string(200, 'x'));
    EXPECT_THAT(SqliteDatabase::open(folder / "notes.txt"), fails_with(ErrorCode::wrong_kind, "notes.txt"));
    EXPECT_THAT(folder.names(), testing::ElementsAre("notes.txt"));
}

TEST(SqliteWorld, IsSoundAfterEachKill) {
    SqliteBackend database;
    fill_market(database.connect(), 1);
    Trader trader{database.path().string(), 0};
    std::minstd_rand random{1}; // NOLINT(cert-msc32-c, cert-msc51-cpp)
    for (int kill = 0; kill < kill_count() && !HasFailure(); ++kill) {
        trader.keep_running();
        // Some die while they recover.
        if (kill % 4 != 3) {
            trader.wait_for_commit();
        }
        std::this_thread::sleep_for(std::chrono::microseconds{random() % 40'000});
        trader.kill();
        WorldDatabase tool = database.connect();
        expect_sound_market(tool, {&trader, 1});
    }
    EXPECT_EQ(trader.exits(), 0);
}

} // namespace
} // namespace keepsake::test::world
