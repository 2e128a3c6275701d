#pragma once

#include "census.hpp"
#include "recipes.hpp"

#include <benchmark/benchmark.h>

namespace bench {

/// A recipe's world once it has been through a save and a load.
struct PlayedWorld {
    PlayedWorld(const Recipe& from, std::size_t size, Side as);

    /// Checks that `load` makes a scene that starts empty like this one.
    void check_loads(const std::function<void(ks::Scene&)>& load) const;

    const Recipe& recipe;
    Side side;
    ks::Scene scene{games_schema};
    /// As it was made.
    Census census;
};

// Jobs that leave the world as it is.

void time_quick_save(benchmark::State& state, PlayedWorld& world);
/// Over the live world.
void time_quick_load(benchmark::State& state, PlayedWorld& world);
/// The game thread's share of save_async.
void time_background_save(benchmark::State& state, PlayedWorld& world);

} // namespace bench
