#pragma once

#include <keepsake/keepsake.hpp>

namespace keepsake::test::world {

/// The world is a line, with a region for each hundred.
struct Place {
    std::int32_t x = 0;
};
struct Purse {
    std::int32_t gold = 0;
};
struct Friend {
    entt::entity entity = entt::null;
    Ref ref = {};
};
struct Weather {
    std::int32_t rain = 0;
    entt::entity eye = entt::null;
};

void describe(Schema& schema);
[[nodiscard]] const Schema& game_schema();
/// Without a Place, an entity is with the scene data.
[[nodiscard]] std::string region_of(Entity entity);
Entity put(Scene& scene, std::string_view name, std::int32_t x, std::int32_t gold = 0);
void befriend(Entity entity, Entity other);

/// The world of the process that is killed. Each server also has a region of its own, with the count of its commits.
inline constexpr std::int32_t market_regions = 8;
inline constexpr std::int32_t traders = 48;
inline constexpr std::int32_t gold_of_each = 1000;
[[nodiscard]] constexpr std::int32_t home_of(std::int32_t server) {
    return (market_regions + server) * 100;
}

} // namespace keepsake::test::world
