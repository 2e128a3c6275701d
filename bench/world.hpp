#pragma once

#include "random.hpp"

#include <keepsake/scene.hpp>

#include <entt/entity/registry.hpp>

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

namespace ks = keepsake;

namespace bench {

[[nodiscard]] ks::Schema describe_all_but_health();
[[nodiscard]] ks::Schema describe_components();

/// Entity number `i` of the reference world. Its Target is left null, because the entity to aim at may not last.
entt::entity create_reference_entity(entt::registry& registry, std::size_t i, Random& random);
void fill_reference_world(entt::registry& registry, std::size_t size);

/// A registry that gets a Scene only on demand, so that no baseline pays for one.
class World {
public:
    [[nodiscard]] entt::registry& registry() noexcept { return registry_; }
    [[nodiscard]] ks::Scene& scene();
    /// Frees all that the Scene holds beside the registry.
    void drop_scene() noexcept { scene_.reset(); }

private:
    entt::registry registry_;
    std::optional<ks::Scene> scene_;
};

/// Gives a world's scene an executor for a while. The name of such a case ends in `_threads`.
class SecondThread {
public:
    explicit SecondThread(World& world);
    SecondThread(const SecondThread&) = delete;
    SecondThread& operator=(const SecondThread&) = delete;
    ~SecondThread() { scene_.set_executor({}); }

private:
    ks::Scene& scene_;
};

/// Reference worlds, as docs/benchmark.md defines them, each built when it is first asked for.
class Worlds {
public:
    [[nodiscard]] World& of_size(std::size_t size);

private:
    std::map<std::size_t, World> worlds_;
};

/// The world that cases share. One that changes its world keeps Worlds of its own.
[[nodiscard]] World& reference_world(std::size_t size);

/// What a tick does to a reference world.
class Activity {
public:
    explicit Activity(entt::registry& registry) : registry_{registry} {}

    /// Gives a random 1% of the entities a new position. Returns how many.
    std::size_t move();
    /// Destroys a random 0.1% of the entities, and creates as many.
    void churn();

private:
    /// Distinct, in random order. One without a Transform, such as a camera, is never picked.
    std::vector<entt::entity> pick_alive(std::size_t count);

    entt::registry& registry_;
    Random random_{2};
    std::size_t spawned_ = 0;
};

/// Whether both have the same entities with equal components, in any order.
[[nodiscard]] bool same_content(const entt::registry& left, const entt::registry& right);

} // namespace bench
