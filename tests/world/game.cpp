#include "world/game.hpp"

namespace keepsake::test::world {

void describe(Schema& schema) {
    schema.component<Place>("Place").field<&Place::x>("x");
    schema.component<Friend>("Friend").field<&Friend::entity>("entity").field<&Friend::ref>("ref");
    schema.resource<Weather>("Weather").field<&Weather::rain>("rain").field<&Weather::eye>("eye");
}

const Schema& game_schema() {
    static const Schema schema = [] {
        Schema types;
        describe(types);
        types.component<Purse>("Purse").field<&Purse::gold>("gold");
        return types;
    }();
    return schema;
}

std::string region_of(Entity entity) {
    const auto* place = entity.try_get<Place>();
    return place != nullptr ? std::to_string(place->x / 100) : "";
}

Entity put(Scene& scene, std::string_view name, std::int32_t x, std::int32_t gold) {
    const Entity entity = scene.create(name);
    entity.add<Place>(x);
    entity.add<Purse>(gold);
    return entity;
}

void befriend(Entity entity, Entity other) {
    entity.add<Friend>(other.handle(), Ref{other});
}

} // namespace keepsake::test::world
