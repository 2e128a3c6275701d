#pragma once

#include "scene/scene_state.hpp"

#include <set>
#include <string>

namespace keepsake::detail {

using LevelKeys = std::set<std::string, std::less<>>;

/// Remembers which Placed entities have been destroyed, for saves to say so.
class LevelLosses {
public:
    explicit LevelLosses(SceneState& state);
    LevelLosses(const LevelLosses&) = delete;
    LevelLosses& operator=(const LevelLosses&) = delete;
    ~LevelLosses();

    /// A key that is here may be alive again.
    [[nodiscard]] const LevelKeys& keys() const noexcept { return keys_; }
    /// Runs `destroy` without taking note of what it destroys, and then has these keys.
    void replace(LevelKeys keys, FunctionRef<void()> destroy);

private:
    void listen(bool on);
    void note(entt::registry& registry, entt::entity entity);

    entt::registry& registry_;
    LevelKeys keys_;
};

} // namespace keepsake::detail
