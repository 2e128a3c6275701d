#pragma once

#include "scene/scene_state.hpp"

#include <map>

namespace keepsake::detail {

/// The on_save hooks of one save.
class SaveHooks {
public:
    /// Runs them on copies, and adds the entities that they refuse to `left_out`.
    SaveHooks(SceneState& state, const SaveOptions& options, entt::sparse_set& left_out, Problems& problems);

    [[nodiscard]] bool empty() const noexcept { return copies_.empty(); }
    /// Puts the copies in place of what was captured, which must not borrow.
    void write(SnapshotData& world) const;

private:
    std::vector<Table> copies_;
};

/// Runs the before_load hooks on every entity that is `touched`.
void run_before_load(SceneState& state, FunctionRef<bool(entt::entity)> touched);

} // namespace keepsake::detail
