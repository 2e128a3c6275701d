#include "cases.hpp"
#include "check.hpp"
#include "contenders.hpp"
#include "heap.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <utility>

namespace bench {
namespace {

using namespace std::string_literals;

/// What one untimed save and load of the reference world left behind. That round also warms the heap.
struct Rehearsal {
    /// A save that is known to load as the reference world.
    ks::Bytes bytes;
    /// The output buffer, grown as the contender needs it.
    ks::Bytes buffer;
    /// The peak heap of the load, beyond its input and the registry that it filled.
    std::optional<std::size_t> extra_heap;
};

void check_loaded(const Contender& contender, World& loaded, std::size_t size) {
    check(same_content(loaded.registry(), reference_world(size).registry()),
          contender.name + " loaded another world than it saved"s);
}

Rehearsal rehearse(const Contender& contender, std::size_t size) {
    Rehearsal rehearsal;
    contender.save(reference_world(size), rehearsal.buffer);
    rehearsal.bytes = rehearsal.buffer;

    World loaded;
    rehearsal.extra_heap = peak_temporary_heap([&] {
        contender.load(rehearsal.bytes, loaded);
        loaded.drop_scene(); // A buffer that the Scene kept must not pass for a part of the world.
    });
    check_loaded(contender, loaded, size);
    return rehearsal;
}

Rehearsal& rehearsal_of(const Contender& contender, std::size_t size) {
    static std::map<std::pair<const Contender*, std::size_t>, std::optional<Rehearsal>> rehearsals;
    std::optional<Rehearsal>& rehearsal = rehearsals[{&contender, size}];
    return rehearsal ? *rehearsal : rehearsal.emplace(rehearse(contender, size));
}

void time_save(const Contender& contender, benchmark::State& state, std::size_t size) {
    World& world = reference_world(size);
    Rehearsal& rehearsal = rehearsal_of(contender, size);
    ks::Bytes& buffer = rehearsal.buffer;
    std::ranges::fill(buffer, std::byte{0}); // Or a save that wrote nothing would pass the check.

    for ([[maybe_unused]] const auto iteration : state) {
        contender.save(world, buffer);
    }

    check(buffer == rehearsal.bytes, contender.name + " saved one world in two ways"s);
    state.counters["bytes"] = static_cast<double>(buffer.size());
}

void time_load(const Contender& contender, benchmark::State& state, std::size_t size) {
    const Rehearsal& rehearsal = rehearsal_of(contender, size);
    std::optional<World> world;

    for ([[maybe_unused]] const auto iteration : state) {
        state.PauseTiming();
        world.emplace();
        state.ResumeTiming();
        contender.load(rehearsal.bytes, *world);
    }

    check_loaded(contender, *world, size);
    state.counters["bytes"] = static_cast<double>(rehearsal.bytes.size());
    if (rehearsal.extra_heap) {
        state.counters["extra_heap"] = static_cast<double>(*rehearsal.extra_heap);
    }
}

void time_memcpy(benchmark::State& state, std::size_t size) {
    const ks::Bytes& bytes = rehearsal_of(contenders::packed, size).bytes;
    ks::Bytes copy(bytes.size());
    benchmark::DoNotOptimize(copy.data());

    for ([[maybe_unused]] const auto iteration : state) {
        std::memcpy(copy.data(), bytes.data(), bytes.size());
        benchmark::ClobberMemory();
    }

    check(copy == bytes, "memcpy made a wrong copy");
    state.counters["bytes"] = static_cast<double>(copy.size());
}

} // namespace

void add_save_load_cases() {
    using namespace contenders;
    const std::vector sizes{tiny_size, reference_size, large_size};
    for (const Contender* contender :
         {&packed, &packed_zstd, &json, &msgpack, &handwritten, &cereal_binary, &cereal_json}) {
        add_case("save/"s + contender->name, std::bind_front(time_save, std::cref(*contender)), sizes);
        add_case("load/"s + contender->name, std::bind_front(time_load, std::cref(*contender)), sizes);
    }
    for (const Contender* contender : {&packed_threads, &packed_zstd_threads, &json_threads, &msgpack_threads}) {
        add_case("save/"s + contender->name, std::bind_front(time_save, std::cref(*contender)));
        add_case("load/"s + contender->name, std::bind_front(time_load, std::cref(*contender)));
    }
    add_case("load/simdjson", std::bind_front(time_load, std::cref(simdjson_on_demand)));
    add_case("copy/memcpy", time_memcpy);
}

} // namespace bench
