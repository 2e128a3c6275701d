#pragma once

#include "level/level.hpp"
#include "scene/commit/scene_writer.hpp"

namespace keepsake::detail {

/// Points the described references of what survives a load at the same entities in the new world: by guid where both
/// have one, else by id. Those without a counterpart become null.
class KeptReferences {
public:
    KeptReferences(const SceneState& state, const entt::sparse_set& kept_entities, const SnapshotData& world,
                   const IdIndex& index, const IdTable& new_ids, const LevelOverlay& level)
        : state_{state}, kept_entities_{kept_entities}, world_{world}, index_{index}, new_ids_{new_ids}, level_{level} {
    }

    /// Stages the components, and the resources if they survive too, whose references change.
    void stage(SceneWriter& scene_writer, bool keeps_resources, FunctionRef<bool(std::string_view)> wants,
               Problems& problems);
    [[nodiscard]] Value remapped(Value data);
    /// At the start of the commit: moves what is left, which is unknown data and all that is remembered of the scene.
    void commit(SceneState& state, bool keeps_resources);
    /// Each kept entity whose parent is replaced, with that parent's new handle.
    [[nodiscard]] std::vector<std::pair<entt::entity, entt::entity>> new_parents();

private:
    /// `trusts_ids` is false for what a patch has added to the level: its ids have nothing to do with the save's.
    [[nodiscard]] Id new_id(Id old_id, bool trusts_ids);
    [[nodiscard]] bool is_the_levels(entt::entity kept) const { return !transients_.contains(kept); }
    void find_new_guids();
    void stage_one(SceneWriter& scene_writer, const StoredType& type, entt::entity owner, const void* object,
                   bool trusts_ids, Problems& problems);

    const SceneState& state_;
    const entt::sparse_set& kept_entities_;
    const SnapshotData& world_;
    const IdIndex& index_;
    const IdTable& new_ids_;
    const LevelOverlay& level_;
    const entt::sparse_set transients_ = state_.transients();
    /// Of the new world; made at the first need.
    std::optional<PropertyLookup> guids_;
    std::map<Guid, Id> by_guid_;
    /// For the level's entities to which the save gives another.
    std::map<Guid, Guid> new_guids_;
};

} // namespace keepsake::detail
