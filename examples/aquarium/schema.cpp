#include "world.hpp"

namespace aquarium {
namespace {

/// Before fish had a size, each had its worth in points.
ks::Result<void> give_fish_a_size(ks::Value& fish) {
    // The earlier save has no record of its prefabs, so a fish may lack the field. Today's prefab gives the size then.
    if (fish.contains("points")) {
        const ks::Result<float> points = fish.take("points").as<float>();
        if (!points) {
            return points.error();
        }
        fish["size"] = *points / 10;
    }
    return {};
}

template <class Keys>
ks::Result<void> check_thrust(const Keys& keys) {
    if (std::abs(keys.thrust.x) > 1 || std::abs(keys.thrust.y) > 1) {
        return ks::reject("thrust must be from -1 to 1");
    }
    return {};
}

ks::Schema describe() {
    ks::Schema types;
    types.type<Vec2>("Vec2")
        .field<&Vec2::x>("x", ks::range(-10'000, 10'000))
        .field<&Vec2::y>("y", ks::range(-10'000, 10'000));
    types.type<Colour>("Colour").field<&Colour::r>("r").field<&Colour::g>("g").field<&Colour::b>("b");
    types.enumeration<Species>("Species")
        .value(Species::clownfish, "clownfish")
        .value(Species::tang, "tang")
        .value(Species::angelfish, "angelfish")
        .value(Species::sardine, "sardine");
    types.enumeration<Kind>("Kind")
        .value(Kind::kelp, "kelp")
        .value(Kind::coral, "coral")
        .value(Kind::anemone, "anemone")
        .value(Kind::sponge, "sponge")
        .value(Kind::rock, "rock")
        .value(Kind::clam, "clam")
        .value(Kind::starfish, "starfish");

    types.component<Transform>("Transform").field<&Transform::position>("position");
    types.component<Motion>("Motion").field<&Motion::velocity>("velocity");
    types.component<Paint>("Paint").field<&Paint::body>("body").field<&Paint::trim>("trim");
    types.component<Submarine>("Submarine")
        .field<&Submarine::player>("player")
        .field<&Submarine::hull>("hull", ks::range(0, full_hull))
        .field<&Submarine::score>("score", ks::range(0, max_score))
        .field<&Submarine::heading>("heading", ks::range(-1, 1))
        .field<&Submarine::repair>("repair", ks::range(0, 600));
    types.component<Helm>("Helm").field<&Helm::thrust>("thrust").validate(check_thrust<Helm>);
    // So nobody can give themselves a faster boat.
    types.message<Steer>("Steer").field<&Steer::thrust>("thrust").validate(check_thrust<Steer>);
    types.component<Fish>("Fish", {.version = 2})
        .field<&Fish::species>("species")
        .field<&Fish::size>("size", ks::range(0.25, 5))
        .field<&Fish::speed>("speed", ks::range(0, 400))
        .field<&Fish::goal>("goal")
        .migrate(1, 2, give_fish_a_size);
    types.component<Mine>("Mine").field<&Mine::damage>("damage", ks::range(0, full_hull));
    types.component<Pearl>("Pearl").field<&Pearl::points>("points", ks::range(0, 1000));
    types.component<Scenery>("Scenery").field<&Scenery::kind>("kind").field<&Scenery::size>("size", ks::range(0.25, 4));
    types.component<Burst>("Burst").field<&Burst::points>("points").field<&Burst::age>("age",
                                                                                       ks::range(0, Burst::lifetime));

    types.runtime<Camera>(ks::transient);
    types.resource<Clock>("Clock").field<&Clock::tick>("tick");
    types.resource<Random>("Random").field<&Random::state>("state");
    return types;
}

} // namespace

const ks::Schema& schema() {
    static const ks::Schema types = describe();
    return types;
}

} // namespace aquarium
