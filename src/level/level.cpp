#include "level/level.hpp"

#include "level/copies.hpp"

namespace keepsake::detail {

void describe_level(Schema& schema) {
    schema.component<Placed>(placed_type).field<&Placed::key>("key");
}

void attach_level(SceneState& state) {
    state.prepare_copies = [&state](ComponentCloner& copies, bool crosses_scenes) {
        give_copies_keys(state, copies, crosses_scenes);
    };
    if (!state.schema.is_verbatim()) {
        state.shared_record = [&losses = state.feature<LevelLosses>()] { return losses.record(); };
    }
}

} // namespace keepsake::detail
