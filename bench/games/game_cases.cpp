// The world with every feature, against cereal.

#include "../cases.hpp"
#include "../check.hpp"
#include "bare_game.hpp"
#include "played_world.hpp"

#include <map>

namespace bench {
namespace {

struct Rivals {
    explicit Rivals(std::size_t size) : ours{game_recipe, size, Side::keepsake} {
        check(ours.census.instance_parts == size * 3 / 5 && ours.census.placed == size / 5 &&
                  ours.scene.entity_count() == size + 1,
              "the game world is not as defined");
        theirs.save(buffer);
        theirs.load(buffer);
        check_theirs();
    }

    void check_theirs() { check(take_census(theirs.registry()) == ours.census, "cereal loaded another game world"); }

    PlayedWorld ours;
    BareGame theirs{ours.scene, game_recipe.catalog()};
    /// Grown as cereal needs it.
    ks::Bytes buffer;
};

Rivals& rivals_of(std::size_t size) {
    static std::map<std::size_t, Rivals> by_size;
    return by_size.try_emplace(size, size).first->second;
}

void time_cereal_save(benchmark::State& state, std::size_t size) {
    Rivals& rivals = rivals_of(size);
    std::ranges::fill(rivals.buffer, std::byte{0});

    for ([[maybe_unused]] const auto iteration : state) {
        rivals.theirs.save(rivals.buffer);
    }

    rivals.theirs.load(rivals.buffer);
    rivals.check_theirs();
    state.counters["bytes"] = static_cast<double>(rivals.buffer.size());
}

void time_cereal_load(benchmark::State& state, std::size_t size) {
    Rivals& rivals = rivals_of(size);
    Activity activity{rivals.theirs.registry()};

    for ([[maybe_unused]] const auto iteration : state) {
        state.PauseTiming();
        activity.move();
        state.ResumeTiming();
        rivals.theirs.load(rivals.buffer);
    }

    rivals.check_theirs();
}

} // namespace

void add_game_cases() {
    add_case("save_game/packed",
             [](benchmark::State& state, std::size_t size) { time_quick_save(state, rivals_of(size).ours); });
    add_case("load_game/packed",
             [](benchmark::State& state, std::size_t size) { time_quick_load(state, rivals_of(size).ours); });
    add_case("save_game/cereal", time_cereal_save);
    add_case("load_game/cereal", time_cereal_load);
}

} // namespace bench
