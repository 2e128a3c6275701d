// Rollback netcode: each frame goes back 8 ticks and simulates 9, recording each. The simulation is not timed.

#include "../cases.hpp"
#include "../check.hpp"
#include "schema.hpp"
#include "world_copy.hpp"

#include <keepsake/prefabs.hpp>
#include <keepsake/timeline.hpp>

#include <array>

namespace bench {
namespace {

constexpr std::uint64_t ticks_back = 8;

struct Rules {
    /// Five entities die in each tick, and five are made.
    bool churns = false;
    /// All are instances of a prefab with one part.
    bool has_prefabs = false;
};

/// Entities that all move. A tick depends on nothing but its number and the world.
class Match {
public:
    Match(Rules rules, std::size_t size) : rules_{rules} {
        if (rules.has_prefabs) {
            ks::Prefabs prefabs{scene().schema()};
            const auto build = [](ks::Entity root) {
                root.add<Transform>();
                root.add<Velocity>();
                root.add<Health>(Health{100, 100});
            };
            check(prefabs.add("Mob", build).has_value(), "a prefab was refused");
            scene().use_prefabs(prefabs);
        }
        Random random{1};
        for (std::size_t i = 0; i < size; ++i) {
            add_mob(random);
        }
    }

    [[nodiscard]] entt::registry& registry() noexcept { return world_.registry(); }
    [[nodiscard]] ks::Scene& scene() { return world_.scene(); }

    void simulate(std::uint64_t tick) {
        auto& transforms = registry().storage<Transform>();
        for (const auto [entity, velocity] : registry().storage<Velocity>().each()) {
            Vec3& position = transforms.get(entity).position;
            position.x += velocity.x / 60;
            position.y += velocity.y / 60;
        }
        Random dice{tick};
        for (int i = 0; rules_.churns && i < 5; ++i) {
            const entt::sparse_set& mobs = registry().storage<Health>();
            registry().destroy(mobs[dice.integer<std::size_t>(0, mobs.size() - 1)]);
            add_mob(dice);
        }
    }

private:
    void add_mob(Random& random) {
        const entt::entity mob = rules_.has_prefabs ? scene().spawn("Mob").value().handle() : registry().create();
        registry().get_or_emplace<Transform>(mob).position = {random.within(1000), random.within(1000), 0};
        registry().get_or_emplace<Velocity>(mob) = {random.within(10), random.within(10), 0};
        registry().get_or_emplace<Health>(mob) = {100, 100};
    }

    Rules rules_;
    World world_;
};

class TimelinePast {
public:
    explicit TimelinePast(Match& match) : timeline_{match.scene()} {}

    void record(std::uint64_t tick) { check(timeline_.record(tick).has_value(), "a tick was not recorded"); }
    void seek(std::uint64_t tick) { check(timeline_.seek(tick).value().exact, "a seek was not exact"); }

private:
    ks::Timeline timeline_;
};

class CopiedPast {
public:
    explicit CopiedPast(Match& match) : registry_{match.registry()} {}

    void record(std::uint64_t tick) { ring_[tick % ring_.size()].save(registry_); }
    void seek(std::uint64_t tick) { ring_[tick % ring_.size()].load(registry_); }

private:
    entt::registry& registry_;
    std::array<WorldCopy, 16> ring_;
};

template <class Past>
void time_resimulation(Rules rules, benchmark::State& state, std::size_t size) {
    Match match{rules, size};
    Past past{match};
    // Long enough for a ring to have all its memory.
    std::uint64_t now = 2 * ticks_back;
    for (std::uint64_t tick = 0; tick <= now; ++tick) {
        match.simulate(tick);
        past.record(tick);
    }

    for ([[maybe_unused]] const auto iteration : state) {
        past.seek(now - ticks_back);
        ++now;
        for (std::uint64_t tick = now - ticks_back; tick <= now; ++tick) {
            state.PauseTiming();
            match.simulate(tick);
            state.ResumeTiming();
            past.record(tick);
        }
    }

    Match straight{rules, size};
    for (std::uint64_t tick = 0; tick <= now; ++tick) {
        straight.simulate(tick);
    }
    check(same_content(match.registry(), straight.registry()), "going back changed the outcome");
}

template <class Past>
void add_resimulation(const char* name, Rules rules) {
    add_case(name, std::bind_front(time_resimulation<Past>, rules), {match_size});
}

} // namespace

void add_resimulate_cases() {
    add_resimulation<TimelinePast>("resimulate/timeline", {});
    add_resimulation<CopiedPast>("resimulate/by_hand", {});
    add_resimulation<TimelinePast>("resimulate_churn/timeline", {.churns = true});
    add_resimulation<CopiedPast>("resimulate_churn/by_hand", {.churns = true});
    add_resimulation<TimelinePast>("resimulate_prefabs/timeline", {.has_prefabs = true});
    add_resimulation<TimelinePast>("resimulate_prefabs_churn/timeline", {.churns = true, .has_prefabs = true});
}

} // namespace bench
