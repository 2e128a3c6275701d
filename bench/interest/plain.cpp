#include "plain.hpp"

#include <keepsake/schema.hpp>

#include <cmath>

namespace bench::plain {

const keepsake::Schema& schema() {
    static const keepsake::Schema described = [] {
        constexpr auto length = keepsake::quantised(1.0 / double{steps_per_metre});
        keepsake::Schema types;
        types.component<Transform>("Transform")
            .field<&Transform::x>("x", length)
            .field<&Transform::y>("y", length)
            .field<&Transform::z>("z", length)
            .field<&Transform::yaw>("yaw", keepsake::quantised(double{turn / steps_per_turn}));
        types.component<Health>("Health").field<&Health::hp>("hp").field<&Health::max>("max");
        types.component<Kind>("Kind").field<&Kind::model>("model");
        return types;
    }();
    return described;
}

World::World(std::size_t size, std::size_t percent_moving) {
    std::vector<entt::entity> others;
    for (std::size_t i = 0; i < size; ++i) {
        const keepsake::Entity entity = scene.create();
        // An avatar starts with all its view on the plain.
        const float reach = side / 2 - (i % 100 == 0 && i < 100 * players ? 300.0F : 20.0F);
        entity.add<Transform>(Transform{side / 2 + random.within(reach), side / 2 + random.within(reach), 10,
                                        turn / 2 + random.within(3)});
        entity.add<Health>();
        entity.add<Kind>(static_cast<std::uint16_t>(i % 50));
        if (i % (100 / percent_moving) == 0) {
            (i % 100 == 0 ? walkers : others).push_back(entity.handle());
        }
    }
    walkers.insert(walkers.end(), others.begin(), others.end());
}

void World::tick() {
    constexpr float step = 5.0F / 30;
    for (const entt::entity walker : walkers) {
        auto& place = scene.registry().get<Transform>(walker);
        if (random.integer(0, 9) == 0) {
            place.yaw = std::fmod(place.yaw + turn + random.within(0.2832F), turn);
        }
        place.x = std::clamp(place.x + step * std::cos(place.yaw), 0.0F, side - 1);
        place.y = std::clamp(place.y + step * std::sin(place.yaw), 0.0F, side - 1);
    }
}

bool World::is_near(entt::entity avatar, entt::entity other) const {
    const auto& eye = scene.registry().get<Transform>(avatar);
    const auto& place = scene.registry().get<Transform>(other);
    const double x = double{place.x} - double{eye.x};
    const double y = double{place.y} - double{eye.y};
    return x * x + y * y <= double{radius} * double{radius};
}

} // namespace bench::plain
