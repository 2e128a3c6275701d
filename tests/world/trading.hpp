#pragma once

#include "world/conformance.hpp"

#include <sys/types.h>

namespace keepsake::test::world {

/// `KEEPSAKE_KILLS`, or a few.
[[nodiscard]] int kill_count();

/// The traders, and a tally for each server.
void fill_market(WorldDatabase database, std::int32_t servers);

/// A process of trader.cpp.
class Trader {
public:
    Trader(std::string database, std::int32_t server) : database_{std::move(database)}, server_{server} {}
    Trader(const Trader&) = delete;
    Trader& operator=(const Trader&) = delete;
    ~Trader() { kill(); }

    /// Starts it unless it is running. One that has ended by itself must have lost its regions or its database.
    void keep_running();
    /// Returns once another commit is durable, which fails the test if it takes a minute.
    void wait_for_commit();
    void signal(int number) const;
    void kill();

    /// The last that it has called durable.
    [[nodiscard]] std::int32_t durable();
    /// How often it has ended by itself.
    [[nodiscard]] int exits() const noexcept { return exits_; }

private:
    std::string database_;
    std::int32_t server_;
    unsigned seed_ = 0;
    pid_t pid_ = 0;
    int output_ = -1;
    std::string line_;
    std::int32_t durable_ = 0;
    int exits_ = 0;
};

/// The gold is all there, each guid once, each friend, and each commit that was durable before the call.
void expect_sound_market(WorldDatabase& database, std::span<Trader> servers);

} // namespace keepsake::test::world
