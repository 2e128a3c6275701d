#include "server.hpp"
#include "world/trading.hpp"

#include <keepsake/postgres.hpp>

#include <csignal>
#include <random>
#include <thread>

namespace keepsake::test::world {
namespace {

using namespace std::chrono_literals;

/// A schema of its own on the shared server.
class PostgresBackend final : public Backend {
public:
    PostgresBackend() { SqlSession{}.run("CREATE SCHEMA " + schema_); }

    [[nodiscard]] WorldDatabase connect() override {
        return PostgresDatabase::open(PostgresServer::shared().connection(path())).value();
    }
    void run(const std::string& sql) override { SqlSession{path()}.run(sql); }

private:
    [[nodiscard]] std::string path() const { return "options=-csearch_path=" + schema_; }

    static inline int count = 0;
    std::string schema_ = "world_" + std::to_string(++count);
};

std::unique_ptr<Backend> make_postgres() {
    return std::make_unique<PostgresBackend>();
}

INSTANTIATE_TEST_SUITE_P(Postgres, World, testing::Values(make_postgres));

TEST(PostgresWorld, OfThreeServersIsSoundAfterEachKillStopAndRestart) {
    PostgresServer database;
    const std::string connection = database.connection();
    fill_market(PostgresDatabase::open(connection).value(), 3);
    std::array servers{Trader{connection, 0}, Trader{connection, 1}, Trader{connection, 2}};
    const auto play = [&] {
        std::ranges::for_each(servers, &Trader::keep_running);
        std::ranges::for_each(servers, &Trader::wait_for_commit);
    };
    std::minstd_rand random{1}; // NOLINT(cert-msc32-c, cert-msc51-cpp)
    for (int kill = 0; kill < kill_count() && !HasFailure(); ++kill) {
        play();
        std::this_thread::sleep_for(std::chrono::microseconds{random() % 40'000});
        Trader& victim = servers[random() % servers.size()];
        if (kill % 24 == 7) {
            // Long past its lease, so that the others take its regions.
            victim.signal(SIGSTOP);
            std::this_thread::sleep_for(2s);
            victim.signal(SIGCONT);
            play();
        } else if (kill % 24 == 15) {
            database.crash();
            database.start();
        }
        victim.kill();
        WorldDatabase tool = PostgresDatabase::open(connection).value();
        expect_sound_market(tool, servers);
    }
}

} // namespace
} // namespace keepsake::test::world
