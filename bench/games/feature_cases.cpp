// Each job on each world with one feature, and on its twin.

#include "../cases.hpp"
#include "../check.hpp"
#include "played_world.hpp"

#include <keepsake/checksum.hpp>
#include <keepsake/tracker.hpp>

#include <memory>
#include <optional>

namespace bench {
namespace {

/// A world that goes on changing, with a tracker and a replica.
struct TrackedWorld {
    TrackedWorld(const Recipe& recipe, std::size_t size, Side side)
        : sender{recipe, size, side}, receiver{recipe, size, side} {}

    PlayedWorld sender;
    PlayedWorld receiver;
    Activity activity{sender.scene.registry()};
    ks::Tracker tracker{sender.scene};
};

void time_tracked_delta(benchmark::State& state, TrackedWorld& world) {
    std::vector<ks::Bytes> sent;
    ks::Bytes bytes;

    for ([[maybe_unused]] const auto iteration : state) {
        state.PauseTiming();
        sent.push_back(bytes);
        world.activity.move();
        state.ResumeTiming();
        check_clean(ks::encode(world.tracker.commit().value(), bytes));
    }

    sent.push_back(bytes);
    for (const ks::Bytes& delta : std::span{sent}.subspan(1)) {
        check_clean(world.receiver.scene.apply(delta));
    }
    check(take_census(world.receiver.scene) == take_census(world.sender.scene),
          "the deltas did not make the replica equal");
    state.counters["bytes"] = static_cast<double>(bytes.size());
}

void time_restore(benchmark::State& state, PlayedWorld& world) {
    const ks::Snapshot past = world.scene.capture().value();
    const std::vector<ks::Entity> roots = world.scene.roots();
    Activity activity{world.scene.registry()};
    std::optional<Spawner> spawner;
    if (world.recipe.churns_instances) {
        spawner.emplace(world.scene, world.recipe.catalog(), world.side);
    }

    for ([[maybe_unused]] const auto iteration : state) {
        state.PauseTiming();
        activity.move();
        if (spawner) {
            spawner->renew(roots, world.scene.entity_count() / 1000);
        } else {
            activity.churn();
        }
        state.ResumeTiming();
        check(world.scene.restore(past).value().exact, "a restore was not exact");
    }

    check(take_census(world.scene) == world.census &&
              !ks::first_difference(past, world.scene.capture().value(), {.order = true}),
          "a restore gave another world");
}

void check_twins(const PlayedWorld& world, const PlayedWorld& twin) {
    check(twin.census == Census{.content = world.census.content}, "a twin is unlike its world, or has a feature");
    check(world.census != twin.census || world.scene.entity_count() > twin.scene.entity_count(),
          "a world lacks its feature");
}

void check_twins(const TrackedWorld& world, const TrackedWorld& twin) {
    check_twins(world.sender, twin.sender);
}

/// A world and its twin, made when a case first needs one of them.
template <class Subject>
class Twins {
public:
    using Job = void (*)(benchmark::State&, Subject&);

    /// Registers `<job>_<world>/keepsake` and `<job>_<world>/twin` for jobs that share the two.
    static void add_cases(const Recipe& recipe, std::initializer_list<std::pair<const char*, Job>> jobs) {
        const auto twins = std::make_shared<Twins>();
        for (const auto& named : jobs) {
            for (const Side side : {Side::keepsake, Side::twin}) {
                const auto run = [twins, &recipe, side, job = named.second](benchmark::State& state, std::size_t size) {
                    job(state, twins->get(recipe, size, side));
                };
                add_case(std::string{named.first} + "_" + recipe.name + (side == Side::twin ? "/twin" : "/keepsake"),
                         run, {reference_size});
            }
        }
    }

private:
    Subject& get(const Recipe& recipe, std::size_t size, Side side) {
        if (!world_) {
            world_.emplace(recipe, size, Side::keepsake);
            twin_.emplace(recipe, size, Side::twin);
            check_twins(*world_, *twin_);
        }
        return side == Side::twin ? *twin_ : *world_;
    }

    std::optional<Subject> world_;
    std::optional<Subject> twin_;
};

} // namespace

void add_feature_cases() {
    for (const Recipe& recipe : feature_recipes) {
        Twins<PlayedWorld>::add_cases(
            recipe, {{"save", time_quick_save}, {"load", time_quick_load}, {"stall", time_background_save}});
        Twins<TrackedWorld>::add_cases(recipe, {{"delta", time_tracked_delta}});
        Twins<PlayedWorld>::add_cases(recipe, {{"restore", time_restore}});
    }
}

} // namespace bench
