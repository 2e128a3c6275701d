#pragma once

#include "clone/clone_unsaved.hpp"
#include "level/names.hpp"

namespace keepsake::detail {

/// A copy of a level's entities as they were authored, for what saves and captures do not hold of them.
class KeptLevel {
public:
    /// Nothing for an entity that is not the level's.
    using NameOf = std::optional<LevelName> (*)(const entt::registry&, entt::entity);

    /// The entities that have just come back, each paired with its copy.
    struct Revival {
        /// For each copy, the live entity, or null.
        std::vector<entt::entity> targets;
        std::vector<bool> is_revived;
    };

    /// Whether an entity's component in the pool of this name is as it will get it from elsewhere.
    using ComesAnyway = bool (*)(SceneState&, entt::entity, entt::id_type pool);

    /// On failure the earlier copy stays.
    Result<void> keep(SceneState& state, std::vector<LevelEntity> entities, ComesAnyway comes_anyway);
    /// Whether it has a copy of the level that the scene is now.
    [[nodiscard]] bool serves(const SceneState& state) const;

    /// Nothing if none of those that arrived has a copy.
    [[nodiscard]] std::optional<Revival> pair_up(const SceneState& state, Handles arrived, NameOf name_of);
    void give(SceneState& state, const Revival& revival, UnsavedPart part) const;

private:
    std::unique_ptr<Scene> copies_;
    std::optional<EntityList> sources_;
    /// For each copy, its name and the entity that it stood for last. By name.
    std::vector<LevelEntity> originals_;
};

} // namespace keepsake::detail
