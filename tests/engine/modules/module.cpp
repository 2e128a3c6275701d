#include "module.hpp"

namespace keepsake::test::shared_engine {

void describe(Schema& schema) {
    schema.enumeration<Team>("Team").value(Team::red, "red").value(Team::blue, "blue");
    schema.type<Vec2>("Vec2").field<&Vec2::x>("x").field<&Vec2::y>("y");
    schema.type<Joint>("Joint", made_by([] { return Joint{entt::entity{entt::null}}; })).field<&Joint::other>("other");
    schema.component<Transform>("Transform").field<&Transform::position>("position");
}

std::unique_ptr<Scene> make_scene(const Schema& schema) {
    return std::make_unique<Scene>(schema);
}

void build_level(Scene& scene) {
    const Entity door = scene.create("Door");
    const Entity knob = scene.create("Knob");
    door.add<Placed>("door");
    knob.add<Placed>("knob");
    knob.add<Transform>(Vec2{1, 2});
    knob.set_parent(door);
}

Snapshot capture(const Scene& scene) {
    return scene.capture().value();
}

Result<LoadReport> load(Scene& scene, ByteView bytes) {
    return scene.load(bytes, {.strict = true});
}

} // namespace keepsake::test::shared_engine
