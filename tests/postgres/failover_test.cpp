#include "postgres/server.hpp"
#include "support/support.hpp"

#include <keepsake/postgres.hpp>

#include <csignal>
#include <thread>

namespace keepsake::test::failover_test {
namespace {

using namespace std::chrono_literals;

/// The server takes connections, and answers none.
class Frozen {
public:
    explicit Frozen(const PostgresServer& server) : pid_{server.pid()} { ::kill(pid_, SIGSTOP); }
    Frozen(const Frozen&) = delete;
    Frozen& operator=(const Frozen&) = delete;
    ~Frozen() { ::kill(pid_, SIGCONT); }

private:
    pid_t pid_;
};

std::string hosts(const PostgresServer& first, const PostgresServer& second) {
    return "host='" + first.socket_folder() + "," + second.socket_folder() + "' port=5432 user=admin dbname=postgres";
}

TEST(PostgresFailover, PassesOverAStandbyAndThenOverAFrozenPrimary) {
    const PostgresServer primary;
    const PostgresServer standby{&primary};
    ASSERT_OK(PostgresStorage::open(hosts(standby, primary)).value().write("quick", "before", {}));
    // A standby cannot serve the isolation that the tests' servers start with.
    SqlSession on_standby{R"(options='-c default_transaction_isolation=read\\ committed')", standby};
    const std::string written = SqlSession{"", primary}.run("SELECT pg_current_wal_flush_lsn()");
    while (on_standby.run("SELECT pg_last_wal_replay_lsn() >= '" + written + "'") == "f") {
        std::this_thread::sleep_for(5ms);
    }

    const Frozen frozen{primary};
    EXPECT_THAT(PostgresStorage::open(hosts(primary, standby), {.timeout = 600ms}),
                fails_with(ErrorCode::io, "did not answer within"));
    ASSERT_EQ(on_standby.run("SELECT pg_promote()"), "t");
    Result<PostgresStorage> storage = PostgresStorage::open(hosts(primary, standby), {.timeout = 4s});
    ASSERT_OK(storage);
    EXPECT_EQ(ByteView{storage->read("quick", 0, {}).value().bytes}.text(), "before");
    EXPECT_OK(storage->write("quick", "after", {}));
}

} // namespace
} // namespace keepsake::test::failover_test
