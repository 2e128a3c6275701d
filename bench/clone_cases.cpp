#include "bare_components.hpp"
#include "cases.hpp"
#include "check.hpp"
#include "components.hpp"
#include "world.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

namespace bench {
namespace {

constexpr std::size_t squad_size = 10;

/// A leader and its children, in that order.
using Squad = std::array<entt::entity, squad_size>;

/// The components of the reference world's first ten entities, and for each a Target that is the next.
Squad make_squad(entt::registry& registry) {
    Squad squad{};
    registry.create(squad.begin(), squad.end());
    for (std::size_t i = 0; i < squad_size; ++i) {
        registry.emplace<Transform>(squad[i],
                                    Transform{.position = {static_cast<float>(i)}, .rotation = {}, .scale = {1, 1, 1}});
        registry.emplace<Target>(squad[i], squad[(i + 1) % squad_size]);
        if (i % 2 == 0) {
            registry.emplace<Velocity>(squad[i], 1.0F, 2.0F, 3.0F);
        }
        if (i % 4 < 2) {
            registry.emplace<Health>(squad[i], 50, 100);
        }
        if (i % 4 == 1) {
            registry.emplace<Enemy>(squad[i]);
        }
    }
    registry.emplace<Label>(squad[1], "sergeant of the guard");
    registry.emplace<Inventory>(squad[3], std::vector<Item>(4));
    return squad;
}

struct WithKeepsake {
    static void link(World& world, const Squad& squad) {
        for (std::size_t i = 1; i < squad_size; ++i) {
            world.scene().entity(squad[i]).set_parent(world.scene().entity(squad[0]));
        }
    }

    static void clone(World& world, const Squad& squad, std::size_t count) {
        check(world.scene().entity(squad[0]).clone_many(count).has_value(), "the clone failed");
    }

    static entt::entity parent(World& world, entt::entity entity) {
        return world.scene().entity(entity).parent().handle();
    }
};

struct WithEntt {
    static void link(World& world, const Squad& squad) {
        world.registry().emplace<Links>(squad[0], Links{.first_child = squad[1]});
        for (std::size_t i = 1; i < squad_size; ++i) {
            world.registry().emplace<Links>(
                squad[i], Links{.parent = squad[0], .next = i + 1 < squad_size ? squad[i + 1] : entt::null});
        }
    }

    /// Entities in one call, then pool by pool with its memory reserved, then the references.
    static void clone(World& world, const Squad& squad, std::size_t count) {
        entt::registry& registry = world.registry();
        std::vector<entt::entity> copies(count * squad_size);
        registry.storage<entt::entity>().reserve(squad_size + copies.size());
        registry.create(copies.begin(), copies.end());
        for (auto [name, pool] : registry.storage()) {
            std::vector<std::pair<std::size_t, const void*>> rows;
            for (std::size_t i = 0; i < squad_size; ++i) {
                if (pool.contains(squad[i])) {
                    rows.emplace_back(i, pool.value(squad[i]));
                }
            }
            pool.reserve(pool.size() + rows.size() * count);
            for (std::size_t first = 0; first < copies.size(); first += squad_size) {
                for (const auto& [i, value] : rows) {
                    pool.push(copies[first + i], value);
                }
            }
        }
        auto& targets = registry.storage<Target>();
        auto& links = registry.storage<Links>();
        const entt::sparse_set originals = [&] {
            entt::sparse_set set;
            set.push(squad.begin(), squad.end());
            return set;
        }();
        for (std::size_t first = 0; first < copies.size(); first += squad_size) {
            const auto fix = [&](entt::entity& entity) {
                entity = originals.contains(entity) ? copies[first + originals.index(entity)] : entity;
            };
            for (std::size_t i = first; i < first + squad_size; ++i) {
                fix(targets.get(copies[i]).entity);
                Links& own = links.get(copies[i]);
                fix(own.parent);
                fix(own.first_child);
                fix(own.next);
            }
        }
    }

    static entt::entity parent(World& world, entt::entity entity) { return world.registry().get<Links>(entity).parent; }
};

/// Every squad is a ring of its own under its leader, with the first one's values.
template <class Contender>
void check_squads(World& world, const Squad& squad, std::size_t count) {
    const entt::registry& registry = world.registry();
    std::size_t leaders = 0;
    for (const entt::entity leader : registry.view<Target>()) {
        if (Contender::parent(world, leader) != entt::null) {
            continue;
        }
        ++leaders;
        entt::entity member = leader;
        for (const entt::entity original : squad) {
            check(member == leader || Contender::parent(world, member) == leader, "a copy has the wrong parent");
            check(registry.get<Transform>(member) == registry.get<Transform>(original), "a copy differs");
            member = registry.get<Target>(member).entity;
        }
        check(member == leader, "a reference left its copy");
    }
    check(leaders == count + 1, "copies are missing");
    check(registry.view<Label>().size() == leaders && registry.view<Inventory>().size() == leaders,
          "components are missing");
}

template <class Contender>
void time_clone(benchmark::State& state, std::size_t size) {
    std::unique_ptr<World> world;
    Squad squad{};
    for ([[maybe_unused]] const auto iteration : state) {
        state.PauseTiming();
        world = std::make_unique<World>();
        squad = make_squad(world->registry());
        Contender::link(*world, squad);
        state.ResumeTiming();
        Contender::clone(*world, squad, size / squad_size);
    }
    check_squads<Contender>(*world, squad, size / squad_size);
}

} // namespace

void add_clone_cases() {
    add_case("clone/keepsake", time_clone<WithKeepsake>);
    add_case("clone/entt", time_clone<WithEntt>);
}

} // namespace bench
