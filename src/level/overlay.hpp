#pragma once

#include "level/level_record.hpp"
#include "level/matching.hpp"
#include "migrate/value_migrator.hpp"
#include "scene/commit/handle_set.hpp"

namespace keepsake::detail {

/// A save on its way onto the Placed entities of a scene.
class LevelOverlay {
public:
    using Wants = FunctionRef<bool(std::string_view)>;
    using OwnerOf = entt::entity (*)(const entt::registry&, entt::entity);

    LevelRecord record;

    /// Pairs the save's entities with live ones, and gives their components the live values of the fields that they
    /// lack. Adds the live ones of which the save knows nothing to `kept_entities`, with those that belong to them by
    /// `owner_of`.
    void match(const SceneState& state, SnapshotData& world, const IdIndex& index, OwnerOf owner_of,
               entt::sparse_set& kept_entities, MigrationLog& log, Problems& problems);

    /// As LevelMatch::by_position.
    [[nodiscard]] Handles matches() const noexcept { return match_.by_position; }
    [[nodiscard]] bool is_matched(entt::entity entity) const noexcept { return matched_.contains(entity); }
    /// Whether an id that the save has is that of a Placed entity on either side, which goes by its key.
    [[nodiscard]] bool is_known_by_key(entt::entity live, std::size_t position) const noexcept {
        return !matches().empty() && (matches()[position] != entt::null || destroyed_.contains(live));
    }

    /// As drop_dangling, but for those that match() led to kept entities.
    void drop_dangling_references(SnapshotData& world, const IdIndex& index, Problems& problems) const;
    /// Gives those the kept entities' ids in the new world.
    void replace_stand_ins(SnapshotData& world, const IdTable& new_ids, Problems& problems) const;

    /// Whether the save says which entities have the type. Else the matched ones keep theirs.
    [[nodiscard]] bool decides(const StoredType& type, Wants wants) const;
    /// Takes from the matched entities their parents, and the components that the save says they no longer have.
    void strip(SceneState& state, const SnapshotData& world, const IdTable& new_ids, Wants wants) const;

private:
    void complete(const SceneState& state, SnapshotData& world, const IdIndex& index,
                  const entt::sparse_set& kept_entities, MigrationLog& log, Problems& problems);

    LevelMatch match_;
    HandleSet matched_;
    HandleSet destroyed_;
    /// Ids for the kept entities that live fields refer to, until the new world has its own for them.
    std::map<Id, entt::entity> stand_ins_;
};

} // namespace keepsake::detail
