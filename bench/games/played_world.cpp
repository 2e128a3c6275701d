#include "played_world.hpp"

#include "../check.hpp"

#include <keepsake/slots.hpp>

namespace bench {

PlayedWorld::PlayedWorld(const Recipe& from, std::size_t size, Side as) : recipe{from}, side{as} {
    recipe.fill(scene, size, side);
    census = take_census(scene);
    ks::Bytes bytes;
    check_clean(scene.save(bytes));
    check_clean(scene.load(bytes));
    check(take_census(scene) == census, "a save and a load changed a world");
}

void PlayedWorld::check_loads(const std::function<void(ks::Scene&)>& load) const {
    ks::Scene loaded{games_schema};
    loaded.use_prefabs(recipe.catalog().prefabs());
    load(loaded);
    check(take_census(loaded) == census, "a save loaded as another world");
}

void time_quick_save(benchmark::State& state, PlayedWorld& world) {
    ks::Bytes buffer;
    check_clean(world.scene.save(buffer));
    std::ranges::fill(buffer, std::byte{0}); // Or a save that wrote nothing would pass the check.

    for ([[maybe_unused]] const auto iteration : state) {
        check_clean(world.scene.save(buffer));
    }

    world.check_loads([&](ks::Scene& scene) { check_clean(scene.load(buffer)); });
    state.counters["bytes"] = static_cast<double>(buffer.size());
}

void time_quick_load(benchmark::State& state, PlayedWorld& world) {
    ks::Bytes bytes;
    check_clean(world.scene.save(bytes));
    const std::size_t entities = world.scene.entity_count();
    Activity activity{world.scene.registry()};

    for ([[maybe_unused]] const auto iteration : state) {
        state.PauseTiming();
        activity.move(); // Or a load that did nothing would pass the check.
        state.ResumeTiming();
        check_clean(world.scene.load(bytes));
    }

    check(take_census(world.scene) == world.census && world.scene.entity_count() == entities,
          "a load over the live world gave another one");
}

void time_background_save(benchmark::State& state, PlayedWorld& world) {
    ks::SaveSlots slots{ks::MemoryStorage{}, {.backups = 0}};
    check_clean(slots.save_async("auto", world.scene).wait());
    check(slots.remove("auto").has_value(), "the first autosave left no slot");

    for ([[maybe_unused]] const auto iteration : state) {
        const ks::PendingSave pending = slots.save_async("auto", world.scene);
        state.PauseTiming();
        check_clean(pending.wait());
        state.ResumeTiming();
    }

    world.check_loads([&](ks::Scene& scene) { check_clean(slots.load("auto", scene)); });
}

} // namespace bench
