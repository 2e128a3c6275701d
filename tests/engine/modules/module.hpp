#pragma once

#include <keepsake/scene.hpp>

namespace keepsake::test::shared_engine {

enum class Team : std::uint8_t { red, blue };

struct Vec2 {
    float x = 0;
    float y = 0;
};

struct Joint {
    explicit Joint(entt::entity to) : other{to} {}
    entt::entity other;
};

struct Transform {
    Vec2 position;
};

ENTT_EXPORT void describe(Schema& schema);
ENTT_EXPORT std::unique_ptr<Scene> make_scene(const Schema& schema);
/// A Door, with a Knob below it. Both are Placed.
ENTT_EXPORT void build_level(Scene& scene);
ENTT_EXPORT Snapshot capture(const Scene& scene);
ENTT_EXPORT Result<LoadReport> load(Scene& scene, ByteView bytes);

} // namespace keepsake::test::shared_engine
