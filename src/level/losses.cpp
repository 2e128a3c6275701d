#include "level/losses.hpp"

namespace keepsake::detail {

LevelLosses::LevelLosses(SceneState& state) : registry_{state.registry()} {
    listen(true);
}

LevelLosses::~LevelLosses() {
    listen(false);
}

void LevelLosses::listen(bool on) {
    if (on) {
        registry_.on_destroy<Placed>().connect<&LevelLosses::note>(*this);
    } else {
        registry_.on_destroy<Placed>().disconnect(this);
    }
}

void LevelLosses::note(entt::registry& registry, entt::entity entity) {
    keys_.insert(registry.get<Placed>(entity).key);
}

void LevelLosses::replace(LevelKeys keys, FunctionRef<void()> destroy) {
    listen(false);
    destroy();
    listen(true);
    keys_ = std::move(keys);
}

} // namespace keepsake::detail
