#include "level/level.hpp"

namespace keepsake::detail {

void describe_level(Schema& schema) {
    schema.component<Placed>(placed_type).field<&Placed::key>("key");
}

void attach_level(SceneState& state) {
    static_cast<void>(state.feature<LevelLosses>());
}

} // namespace keepsake::detail
