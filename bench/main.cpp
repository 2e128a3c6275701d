#include "cases.hpp"
#include "heap.hpp"
#include "recorder.hpp"
#include "targets.hpp"

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

int main(int argc, char** argv) try {
    bench::keep_heap_warm();

    // Short runs in random order spread a busy moment over all cases, and the median then drops it.
    // The caller's flags come later, so they win.
    std::string defaults[] = {"--benchmark_repetitions=9", "--benchmark_min_time=0.1",
                              "--benchmark_enable_random_interleaving=true"};
    std::vector<char*> arguments{argv[0]};
    for (std::string& flag : defaults) {
        arguments.push_back(flag.data());
    }
    arguments.insert(arguments.end(), argv + 1, argv + argc);

    int count = static_cast<int>(arguments.size());
    benchmark::Initialize(&count, arguments.data());
    if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) {
        return EXIT_FAILURE;
    }

    bench::add_save_load_cases();
    bench::add_each_cases();
    bench::add_autosave_cases();
    bench::add_migration_cases();
    bench::add_delta_cases();
    bench::add_fanout_cases();
    bench::add_clone_cases();
    bench::add_sample_cases();
    bench::add_feature_cases();
    bench::add_game_cases();
    bench::add_spawn_cases();
    bench::add_resimulate_cases();
    bench::add_region_cases();
    bench::add_interest_cases();

    bench::Recorder recorder;
    const std::size_t matched = benchmark::RunSpecifiedBenchmarks(&recorder);
    bench::print_targets(recorder.summary_stream(), recorder.results());
    benchmark::Shutdown();
    return matched != 0 ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& failure) {
    std::cerr << "keepsake_bench: a check failed: " << failure.what() << '\n';
    return EXIT_FAILURE;
}
