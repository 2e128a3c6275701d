#pragma once

#include "scene/commit/handle_plan.hpp"

namespace keepsake::detail {

/// The entities of a merge whose guids the scene has already.
class TakenGuids {
public:
    /// It takes what is to be skipped out of the world, and keeps `index` that of its entities.
    TakenGuids(SceneState& state, SnapshotData& world, IdIndex& index, TakenGuid choice, Problems& problems);

    /// Sorted.
    [[nodiscard]] const std::vector<Guid>& guids() const noexcept { return guids_; }
    /// Whether live entities stand for some of the world's.
    [[nodiscard]] bool has_stand_ins() const noexcept { return !live_.empty(); }
    /// The handles of all the world's entities. `created` gets those that are new.
    [[nodiscard]] HandlePlan plan(const SnapshotData& world, std::vector<entt::entity>& created,
                                  Problems& problems) const;
    /// At the start of the commit: takes from the entities that are replaced what the save lacks.
    void make_way(const SnapshotData& world) const;

private:
    /// The parts of an instance go with its root: each is the live one with its path, if there is one.
    void pair_parts(const SnapshotData& world);
    void skip(SnapshotData& world, IdIndex& index) const;

    SceneState& state_;
    TakenGuid choice_;
    std::vector<Guid> guids_;
    /// By the world's ids.
    std::map<Id, entt::entity> live_;
    /// The parts of those that only the world has, and that only the scene has. None has a guid.
    std::vector<Id> saved_parts_;
    std::vector<entt::entity> live_parts_;
};

} // namespace keepsake::detail
