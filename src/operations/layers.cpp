// Where a schema and a scene get the library's own features, which the floors below know nothing of.

#include "level/level.hpp"
#include "prefab/prefab.hpp"

namespace keepsake {

namespace {

std::unique_ptr<detail::SceneState> with_layers(const Scene& scene, const Schema& schema, entt::registry* adopted) {
    auto state = std::make_unique<detail::SceneState>(scene, schema, adopted);
    detail::attach_level(*state);
    if (!state->schema.is_verbatim()) {
        detail::attach_prefabs(*state);
    }
    return state;
}

} // namespace

Schema::Schema(detail::EnttBuild /*link check*/) : state_{std::make_unique<detail::SchemaState>()} {
    detail::describe_level(*this);
    detail::describe_prefabs(*this);
    state_->has_built_in = true;
}

Scene::Scene(const Schema& schema, detail::EnttBuild /*link check*/) : state_{with_layers(*this, schema, nullptr)} {
    entt_registry = &state_->registry();
}

Scene::Scene(const Schema& schema, entt::registry& registry, detail::EnttBuild /*link check*/)
    : SceneCore{&registry}, state_{with_layers(*this, schema, &registry)} {}

} // namespace keepsake
