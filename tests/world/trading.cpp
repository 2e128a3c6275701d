#include "world/trading.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace keepsake::test::world {

int kill_count() {
    const char* given = std::getenv("KEEPSAKE_KILLS"); // NOLINT(concurrency-mt-unsafe)
    return given != nullptr ? std::stoi(given) : 24;
}

void fill_market(WorldDatabase database, std::int32_t servers) {
    Scene scene{game_schema()};
    WorldStore store =
        WorldStore::open(std::move(database), scene, {.region_of = region_of, .scene_data = false}).value();
    Entity former;
    for (std::int32_t number = 0; number < traders; ++number) {
        const Entity trader = put(scene, "Trader", number * market_regions * 100 / traders, gold_of_each);
        const Entity bag = scene.create("Bag");
        bag.add<Purse>();
        bag.set_parent(trader);
        trader.set_guid(Guid::random());
        bag.set_guid(Guid::random());
        befriend(trader, former ? former : trader);
        former = trader;
    }
    for (std::int32_t server = 0; server < servers; ++server) {
        put(scene, "Tally", home_of(server));
    }
    ASSERT_OK(store.close());
}

void Trader::keep_running() {
    if (int status = 0; pid_ != 0 && waitpid(pid_, &status, WNOHANG) == pid_) {
        EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == 3) << "status " << status;
        ++exits_;
        pid_ = 0;
    }
    if (pid_ != 0) {
        return;
    }
    kill();
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK), 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    std::array<std::string, 4> words{KEEPSAKE_TRADER, database_, std::to_string(server_),
                                     std::to_string(++seed_ * 7 + static_cast<unsigned>(server_))};
    const std::array<char*, 5> arguments{words[0].data(), words[1].data(), words[2].data(), words[3].data(), nullptr};
    EXPECT_EQ(posix_spawn(&pid_, arguments[0], &actions, nullptr, arguments.data(), environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    output_ = ends[0];
}

std::int32_t Trader::durable() {
    for (char next = 0; output_ >= 0 && read(output_, &next, 1) == 1;) {
        if (next == '\n') {
            durable_ = std::stoi(std::exchange(line_, {}));
        } else {
            line_ += next;
        }
    }
    return durable_;
}

void Trader::wait_for_commit() {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{1};
    for (const std::int32_t before = durable(); durable() == before;
         std::this_thread::sleep_for(std::chrono::milliseconds{1})) {
        ASSERT_LT(std::chrono::steady_clock::now(), deadline) << "server " << server_ << " commits nothing";
        keep_running();
    }
}

void Trader::signal(int number) const {
    if (pid_ != 0) {
        ::kill(pid_, number);
    }
}

void Trader::kill() {
    if (int status = 0; pid_ != 0) {
        signal(SIGKILL);
        waitpid(std::exchange(pid_, 0), &status, 0);
        EXPECT_TRUE(WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL : WEXITSTATUS(status) == 3)
            << "status " << status;
    }
    static_cast<void>(durable());
    line_.clear();
    if (output_ >= 0) {
        close(std::exchange(output_, -1));
    }
}

void expect_sound_market(WorldDatabase& database, std::span<Trader> servers) {
    std::vector<std::int32_t> promised;
    std::ranges::transform(servers, std::back_inserter(promised), &Trader::durable);
    const Result<WorldExport> all = database.export_all();
    ASSERT_OK(all);
    EXPECT_THAT(all->warnings, testing::IsEmpty());
    Scene scene{game_schema()};
    ASSERT_OK(scene.restore(all->snapshot));

    std::int32_t gold = 0;
    std::set<Guid> guids;
    for (const Entity root : scene.roots()) {
        if (root.name() == "Tally") {
            EXPECT_GE(root.get<Purse>().gold,
                      promised.at(static_cast<std::size_t>(root.get<Place>().x / 100 - market_regions)));
            continue;
        }
        ASSERT_EQ(root.children().size(), 1U);
        gold += root.get<Purse>().gold + root.children()[0].get<Purse>().gold;
        guids.insert({root.guid(), root.children()[0].guid()});
        EXPECT_EQ(root.get<Friend>().ref.get(scene).name(), "Trader");
    }
    EXPECT_EQ(gold, traders * gold_of_each);
    EXPECT_EQ(std::ssize(guids), 2 * traders);
    EXPECT_EQ(scene.entity_count(), guids.size() + servers.size());
}

} // namespace keepsake::test::world
