#pragma once

#include "level/level_record.hpp"
#include "level/matching.hpp"
#include "migrate/value_migrator.hpp"
#include "scene/commit/handle_set.hpp"
#include "snapshot/renumber.hpp"

namespace keepsake::detail {

/// A save on its way onto the Placed entities of a scene.
class LevelOverlay {
public:
    using Wants = FunctionRef<bool(std::string_view)>;
    using OwnerOf = entt::entity (*)(const entt::registry&, entt::entity);
    /// Adds to the matches of the Placed entities those of their parts, none of which may be among the kept ones.
    using MatchParts = void (*)(const SceneState&, const SnapshotData&, const IdIndex&, const entt::sparse_set& kept,
                                std::span<entt::entity> matches);

    LevelRecord record;

    /// Pairs the save's entities with live ones, and gives their components the live values of the fields that they
    /// lack. Adds the live ones of which the save knows nothing to `kept_entities`, with those that belong to them by
    /// `owner_of`.
    void match(SceneState& state, SnapshotData& world, const IdIndex& index, OwnerOf owner_of, MatchParts match_parts,
               entt::sparse_set& kept_entities, MigrationLog& log, Problems& problems);

    /// Whether match() was called: the save is of the level that the scene has, or has had.
    [[nodiscard]] bool is_same_level() const noexcept { return is_same_level_; }
    /// Whether it is a save of the level's play, rather than a level. The play may have destroyed all that was placed.
    [[nodiscard]] bool goes_on() const noexcept {
        return !matches().empty() || (is_same_level_ && !record.instances.empty());
    }
    /// As LevelMatch::by_position.
    [[nodiscard]] Handles matches() const noexcept { return match_.by_position; }
    [[nodiscard]] bool is_matched(entt::entity entity) const noexcept { return matched_.contains(entity); }
    /// Whether an id that the save has is that of a Placed entity on either side, which goes by its key.
    [[nodiscard]] bool is_known_by_key(entt::entity live, std::size_t position) const noexcept {
        return !matches().empty() && (matches()[position] != entt::null || destroyed_.contains(live));
    }

    /// An id by which the world may refer to a kept entity. No reference may dangle when the first is asked for.
    [[nodiscard]] Id stand_in_for(entt::entity kept, const SnapshotData& world);
    [[nodiscard]] const std::map<Id, entt::entity>& stand_ins() const noexcept { return stand_ins_; }
    /// As drop_dangling, but for those that match() led to kept entities.
    void drop_dangling_references(SnapshotData& world, const IdIndex& index, Problems& problems) const;
    /// Gives those the kept entities' ids in the new world.
    void replace_stand_ins(SnapshotData& world, const IdTable& new_ids, Problems& problems) const;

    /// Whether the save says which entities have the type. Else the matched ones keep theirs.
    [[nodiscard]] bool decides(const StoredType& type, Wants wants) const;
    /// Takes from the matched entities their parents, and the components that the save says they no longer have.
    void strip(SceneState& state, const SnapshotData& world, const IdTable& new_ids, Wants wants) const;
    /// Runs `destroy`, and gives the scene the save's record.
    void replace_level(SceneState& state, FunctionRef<void()> destroy);

private:
    /// For a save in which clones have the keys of their originals.
    void keep_own_keys(const SceneState& state, SnapshotData& world, const IdIndex& index);
    void complete(const SceneState& state, SnapshotData& world, const IdIndex& index,
                  const entt::sparse_set& kept_entities, MigrationLog& log, Problems& problems);

    bool is_same_level_ = false;
    LevelMatch match_;
    HandleSet matched_;
    HandleSet destroyed_;
    /// Ids for the kept entities that live fields refer to, until the new world has its own for them.
    std::map<Id, entt::entity> stand_ins_;
    std::optional<FreshIds> fresh_;
};

} // namespace keepsake::detail
