#pragma once

#include "../random.hpp"

#include <keepsake/scene.hpp>

#include <cstdint>
#include <numbers>
#include <vector>

/// An open plain of 4 km by 4 km, on which some of the entities walk.
namespace bench::plain {

struct Transform {
    float x = 0;
    float y = 0;
    float z = 0;
    float yaw = 0;
};
struct Health {
    std::int32_t hp = 100;
    std::int32_t max = 100;
};
struct Kind {
    std::uint16_t model = 0;
};

inline constexpr float side = 4096;
inline constexpr float cell_size = 64;
/// About 500 of 100,000 entities are within it.
inline constexpr float radius = 163.4F;
inline constexpr float turn = 2 * std::numbers::pi_v<float>;
inline constexpr float steps_per_metre = 64;
inline constexpr float steps_per_turn = 1024;
inline constexpr std::size_t players = 256;

[[nodiscard]] const keepsake::Schema& schema();

struct World {
    World(std::size_t size, std::size_t percent_moving);

    /// A thirtieth of a second at 5 m/s, in which a tenth of the walkers turn.
    void tick();
    [[nodiscard]] bool is_near(entt::entity avatar, entt::entity other) const;

    keepsake::Scene scene{schema()};
    /// The first of them are the players' avatars.
    std::vector<entt::entity> walkers;
    Random random{18};
};

} // namespace bench::plain
