// keepsake_trader DATABASE SERVER SEED: trades gold between entities that wander across regions, until it is killed. It
// prints the count of each commit that has become durable, and ends with 3 once it has lost its regions.

#include "world/game.hpp"

#include <keepsake/postgres.hpp>
#include <keepsake/sqlite.hpp>

#include <cstdio>
#include <deque>
#include <random>
#include <thread>

namespace keepsake::test::world {
namespace {

using namespace std::chrono_literals;

constexpr int fenced_out = 3;

Result<WorldStore> open(const std::string& database, Scene& scene, std::int32_t server) {
    const WorldStoreOptions options{.region_of = region_of,
                                    .server = std::to_string(server),
                                    .lease = 400ms,
                                    .poll_interval = 5ms,
                                    .scene_data = false};
#if HAS_POSTGRES
    if (database.starts_with("host=")) {
        Result<PostgresDatabase> opened = PostgresDatabase::open(database, {.timeout = 1s});
        return opened ? WorldStore::open(std::move(*opened), scene, options) : opened.error();
    }
#endif
    return WorldStore::open(SqliteDatabase::open(database).value(), scene, options);
}

class Market {
public:
    Market(Scene& scene, WorldStore& store, unsigned seed) : scene_{scene}, store_{store}, random_{seed} {}

    void play() {
        static_cast<void>(store_.update());
        const std::string region = std::to_string(below(market_regions));
        if (const std::int32_t choice = below(8); choice == 0) {
            static_cast<void>(store_.load(region));
        } else if (choice == 1) {
            store_.load_async(region);
        } else if (choice == 2 && store_.is_loaded(region)) {
            static_cast<void>(store_.unload(region));
        }
        std::vector<Entity> here;
        for (const auto [entity, place, ally] : scene_.registry().view<Place, Friend>().each()) {
            here.push_back(scene_.entity(entity));
        }
        for (int trade = 0; trade < 4 && !here.empty(); ++trade) {
            const auto any = [&] { return here[random_() % here.size()]; };
            const Entity buyer = any();
            const Entity seller = any();
            const std::int32_t price = below(50);
            buyer.get<Purse>().gold -= price;
            seller.children().at(0).get<Purse>().gold += price;
            buyer.get<Place>().x = below(4) == 0 ? below(market_regions * 100) : buyer.get<Place>().x;
            befriend(buyer, seller);
        }
    }

private:
    std::int32_t below(std::int32_t bound) {
        return static_cast<std::int32_t>(random_() % static_cast<unsigned>(bound));
    }

    Scene& scene_;
    WorldStore& store_;
    std::minstd_rand random_;
};

int trade(const std::string& database, std::int32_t server, unsigned seed) {
    Scene scene{game_schema()};
    Result<WorldStore> store = open(database, scene, server);
    if (!store || !store->load(std::to_string(home_of(server) / 100))) {
        return fenced_out;
    }
    const Entity tally = scene.find("Tally");
    Market market{scene, *store, seed};
    std::deque<std::pair<std::uint64_t, std::int32_t>> waiting;
    for (;; std::this_thread::sleep_for(200us)) {
        market.play();
        const std::int32_t count = ++tally.get<Purse>().gold;
        if (const Result<std::uint64_t> commit = store->commit(); commit.has_value()) {
            waiting.emplace_back(*commit, count);
        } else if (commit.error().code != ErrorCode::io) {
            std::fprintf(stderr, "%s\n", commit.error().message.c_str());
            return commit.error().code == ErrorCode::conflict ? fenced_out : 1;
        }
        for (; !waiting.empty() && waiting.front().first <= store->durable(); waiting.pop_front()) {
            std::printf("%d\n", waiting.front().second);
            std::fflush(stdout);
        }
    }
}

} // namespace
} // namespace keepsake::test::world

int main(int count, char** arguments) { // NOLINT(bugprone-exception-escape)
    return count == 4 ? keepsake::test::world::trade(arguments[1], std::stoi(arguments[2]),
                                                     static_cast<unsigned>(std::stoul(arguments[3])))
                      : 2;
}
