#pragma once

#include "operations/way_in.hpp"
#include "world/arrival.hpp"

namespace keepsake::detail {

/// The entities of the level that an arriving save meets: those that wait for its region, and the twins of those that
/// have walked into it, with all below them.
class WaitingLevel {
public:
    /// `arrives` says whether the save has the entity with an id.
    WaitingLevel(SceneState& state, Directory& directory, const Arrival& arrival, FunctionRef<bool(Id)> arrives);

    [[nodiscard]] bool empty() const noexcept { return entities_.empty(); }
    /// It may have something to say of the save's instances even when it is empty.
    [[nodiscard]] bool meets_save() const noexcept { return !empty() || part_.authored; }
    [[nodiscard]] const WayIn::LevelPart& part() const noexcept { return part_; }

    /// Once the save has met them: decides on those that it lacks.
    void judge(WayIn& way_in, Problems& problems);

    /// The world has them elsewhere, or has destroyed them.
    [[nodiscard]] Handles surplus() const noexcept { return surplus_; }
    /// The names of those of them that it has destroyed.
    [[nodiscard]] std::span<const LevelName> destroyed() const noexcept { return destroyed_; }
    /// They are new to the world.
    [[nodiscard]] Handles adopted() const noexcept { return adopted_; }
    /// Whether the save replaces or removes it.
    [[nodiscard]] bool is_touched(entt::entity entity) const {
        return entities_.contains(entity) && !untouched_.contains(entity);
    }
    /// Once the save has the scene's ids and its entities are members: notes the region's level, and the stage of each
    /// instance.
    void remember(const SnapshotData& world, const LevelRecord& record);

private:
    [[nodiscard]] const Resident* waiting(entt::entity entity) const noexcept;
    [[nodiscard]] bool is_own(entt::entity entity) const noexcept {
        return arrival_.is_whole_region && waiting(entity)->region == arrival_.region;
    }
    void add_with_all_below(entt::entity top);
    void find_stages();
    /// Keeps the stages of the twins that go, for their instances may come later.
    void await_surplus();
    /// Of the entities that wait for a region, unless there are no instances among them.
    [[nodiscard]] StagePtr stage_of(RegionNumber home) const;
    [[nodiscard]] entt::entity find_elsewhere(LevelName name);

    SceneState& state_;
    Directory& directory_;
    const Arrival& arrival_;
    entt::sparse_set entities_;
    WayIn::LevelPart part_;
    LevelKeys keys_;
    /// Today's.
    StagesByKey stages_;
    StagePtr own_stage_;
    std::vector<entt::entity> surplus_;
    std::vector<LevelName> destroyed_;
    std::vector<entt::entity> adopted_;
    entt::sparse_set untouched_;
};

} // namespace keepsake::detail
