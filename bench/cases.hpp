#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace bench {

/// Entities in the world that targets are set for, and in the one that shows growth.
inline constexpr std::size_t reference_size = 100'000;
inline constexpr std::size_t large_size = 1'000'000;
/// Where the fixed cost of a call shows.
inline constexpr std::size_t tiny_size = 100;
/// Entities in a game that rolls back in every frame.
inline constexpr std::size_t match_size = 2'000;

/// Times one job on a world of `size` entities, then checks the result.
using Case = std::function<void(benchmark::State& state, std::size_t size)>;

/// Registers `<name>/<size>` for each size. `name` is `<job>/<contender>`.
void add_case(const std::string& name, const Case& run,
              const std::vector<std::size_t>& sizes = {reference_size, large_size});

void add_save_load_cases();
void add_each_cases();
void add_autosave_cases();
void add_migration_cases();
void add_delta_cases();
void add_fanout_cases();
void add_clone_cases();
void add_sample_cases();
void add_feature_cases();
void add_game_cases();
void add_spawn_cases();
void add_resimulate_cases();
void add_region_cases();
void add_interest_cases();

} // namespace bench
