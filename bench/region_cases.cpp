#include "cases.hpp"
#include "check.hpp"
#include "components.hpp"
#include "heap.hpp"
#include "world.hpp"

#include <keepsake/format.hpp>
#include <keepsake/sqlite.hpp>
#include <keepsake/tracker.hpp>
#include <keepsake/world_store.hpp>

#include <algorithm>
#include <charconv>
#include <thread>

namespace bench {
namespace {

// Regions are squares, in rows of twenty.
constexpr int columns = 20;
constexpr float side = 100;
constexpr int region_size = 2'500;
constexpr std::size_t many_regions = 10 * large_size;

std::string region_name(int column, int row) {
    std::array<char, 24> text{};
    char* end = std::to_chars(text.data(), &text[11], column).ptr;
    *end++ = ',';
    return {text.data(), std::to_chars(end, &text[23], row).ptr};
}

std::string region_of(ks::Entity entity) {
    const Vec3& position = entity.get<Transform>().position;
    return region_name(static_cast<int>(position.x / side), static_cast<int>(position.z / side));
}

/// One target in fifty is in the region before.
void fill_region(entt::registry& registry, int number, std::vector<entt::entity>& former, Random& random) {
    std::vector<entt::entity> entities(region_size);
    const auto within = [&](int cell) {
        return (static_cast<float>(cell) + 0.5F) * side + random.within(side / 2.01F);
    };
    for (std::size_t i = 0; i < entities.size(); ++i) {
        Vec3& position = registry.get<Transform>(entities[i] = create_reference_entity(registry, i, random)).position;
        position = {within(number % columns), position.y, within(number / columns)};
    }
    for (std::size_t i = 0; i < entities.size(); i += 10) {
        const std::vector<entt::entity>& pool = i % 500 == 0 && !former.empty() ? former : entities;
        registry.get<Target>(entities[i]).entity = pool[random.integer<std::size_t>(0, pool.size() - 1)];
    }
    former = std::move(entities);
}

/// A file in the working folder, since a temporary one may be in memory.
class Database {
public:
    explicit Database(std::size_t size) : folder_{"keepsake-bench-" + ks::Guid::random().to_string()} {
        std::filesystem::create_directory(folder_);
        World world;
        ks::WorldStore store = open(world);
        Random random{1};
        std::vector<entt::entity> former;
        const int count = static_cast<int>(size / region_size);
        for (int number = 0; number <= count; ++number) {
            if (number < count) {
                check(store.load(region_name(number % columns, number / columns)).has_value(), "a region was not made");
                fill_region(world.registry(), number, former, random);
            }
            if (number > 0) {
                check(store.unload(region_name((number - 1) % columns, (number - 1) / columns)).has_value(),
                      "a region was not unloaded");
            }
        }
        check(store.close().has_value(), "the world was not written");
    }
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;
    ~Database() {
        std::error_code ignored;
        std::filesystem::remove_all(folder_, ignored);
    }

    [[nodiscard]] ks::SqliteDatabase connect() const { return ks::SqliteDatabase::open(folder_ / "world.db").value(); }
    [[nodiscard]] ks::WorldStore open(World& world) const {
        return ks::WorldStore::open(connect(), world.scene(), {.region_of = region_of}).value();
    }

private:
    std::filesystem::path folder_;
};

/// With the first row loaded: 50,000 entities.
struct RegionGame {
    explicit RegionGame(std::size_t size) : database{size} {
        for (int column = 0; column < columns; ++column) {
            check_clean(store.load(region_name(column, 0)));
        }
        save();
    }

    void save() { check(store.commit().has_value() && store.wait(), "a commit was not written"); }

    /// A tenth take a step, which leads some into another of the loaded regions.
    void move() {
        auto& transforms = world.registry().storage<Transform>();
        std::vector<bool> moved(transforms.size());
        for (std::size_t left = moved.size() / 10; left != 0;) {
            if (const auto index = random.integer<std::size_t>(0, moved.size() - 1); !moved[index]) {
                moved[index] = true;
                --left;
                Vec3& at = transforms.get(transforms.data()[index]).position;
                at = {std::clamp(at.x + random.within(1), 0.0F, columns * side - 0.01F), at.y + random.within(1),
                      std::clamp(at.z + random.within(1), 0.0F, side - 0.01F)};
            }
        }
    }

    Database database;
    World world;
    ks::WorldStore store = database.open(world);
    Random random{2};
    /// Of all runs so far, since one may be too short to fold.
    double bytes = 0;
    double commits = 0;
};

RegionGame& region_game_of(std::size_t size) {
    static std::map<std::size_t, RegionGame> games;
    return games.try_emplace(size, size).first->second;
}

void time_commit(benchmark::State& state, std::size_t size) {
    RegionGame& game = region_game_of(size);
    game.save();
    const std::uint64_t bytes_before = game.store.bytes_written();
    for ([[maybe_unused]] const auto iteration : state) {
        state.PauseTiming();
        check(game.store.wait().has_value(), "a commit was not written");
        game.move();
        state.ResumeTiming();
        check(game.store.commit().has_value(), "a commit failed");
    }
    game.save();
    game.bytes += static_cast<double>(game.store.bytes_written() - bytes_before);
    game.commits += static_cast<double>(state.iterations());
    state.counters["bytes"] = game.bytes / game.commits;
}

void time_tracker(benchmark::State& state, std::size_t size) {
    RegionGame& game = region_game_of(size);
    ks::Tracker tracker{game.world.scene()};
    ks::Bytes bytes;
    for ([[maybe_unused]] const auto iteration : state) {
        state.PauseTiming();
        game.move();
        state.ResumeTiming();
        check(ks::encode(tracker.commit().value(), bytes).has_value(), "a delta was not encoded");
    }
    state.counters["bytes"] = static_cast<double>(bytes.size());
    game.save();
}

/// Regions of the rows that are not loaded, far apart in the file.
std::string next_region(RegionGame& game, std::size_t size) {
    return region_name(game.random.integer(0, columns - 1),
                       game.random.integer(1, static_cast<int>(size / region_size / columns) - 1));
}

void time_region_load(bool in_background, benchmark::State& state, std::size_t size) {
    RegionGame& game = region_game_of(size);
    for ([[maybe_unused]] const auto iteration : state) {
        state.PauseTiming();
        const std::string region = next_region(game, size);
        if (in_background) {
            game.store.load_async(region);
            std::this_thread::sleep_for(std::chrono::milliseconds{3});
        }
        state.ResumeTiming();
        const std::size_t count = game.store.load(region).value().entities.size();
        state.PauseTiming();
        check(count == region_size && game.store.unload(region).has_value() && game.store.wait(),
              "a region did not come and go");
        state.ResumeTiming();
    }
}

void time_empty_load(benchmark::State& state, std::size_t size) {
    RegionGame& game = region_game_of(size);
    ks::Bytes bytes;
    check(
        ks::encode(game.database.connect().export_region(next_region(game, size)).value().snapshot, bytes).has_value(),
        "a region was not exported");
    for ([[maybe_unused]] const auto iteration : state) {
        state.PauseTiming();
        std::optional<World> world{std::in_place};
        ks::Scene& scene = world->scene();
        state.ResumeTiming();
        check_clean(scene.load(bytes));
        state.PauseTiming();
        check(scene.entity_count() == region_size, "a region did not load");
        world.reset();
        state.ResumeTiming();
    }
}

/// Through every region that is not loaded, with the last nine in the scene.
void time_walk(benchmark::State& state, std::size_t size) {
    const RegionGame& game = region_game_of(size);
    constexpr int window = 9;
    const int count = static_cast<int>(size / region_size);
    const auto name = [](int number) { return region_name(number % columns, number / columns); };
    for ([[maybe_unused]] const auto iteration : state) {
        const auto held = [before = heap_in_use().value_or(0)] {
            return static_cast<double>(heap_in_use().value_or(0) - before);
        };
        World world;
        ks::WorldStore store = ks::WorldStore::open(game.database.connect(), world.scene(),
                                                    {.region_of = region_of, .server = "walker", .scene_data = false})
                                   .value();
        for (int number = columns; number < count; ++number) {
            check_clean(store.load(name(number)));
            check(number < columns + window || store.unload(name(number - window)).has_value(),
                  "a region was not unloaded");
            check(store.wait().has_value(), "a commit was not written");
            if (number == columns + count / 10 || number == count - 1) {
                state.counters[number == count - 1 ? "last_heap" : "early_heap"] = held();
            }
        }
        check(world.scene().entity_count() == window * std::size_t{region_size}, "the walk has left entities behind");
    }
}

} // namespace

void add_region_cases() {
    add_case("world_commit/keepsake", time_commit, {large_size});
    add_case("world_commit/tracker", time_tracker, {large_size});
    add_case("region_load/keepsake", std::bind_front(time_region_load, false), {large_size, many_regions});
    add_case("region_load/keepsake_async", std::bind_front(time_region_load, true), {large_size});
    add_case("region_load/empty", time_empty_load, {large_size});
    add_case("world_walk/keepsake", time_walk, {large_size});
}

} // namespace bench
