#pragma once

#include "layout/catalog.hpp"
#include "migrate/value_migrator.hpp"
#include "scene/id_table.hpp"
#include "snapshot/id_index.hpp"
#include "snapshot/snapshot_data.hpp"

#include <keepsake/fwd.hpp>

#include <entt/entity/registry.hpp>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace keepsake::detail {

struct StoredType;
struct SceneState;

/// Remembers which Placed entities have been destroyed, for saves to say so.
class LevelLosses {
public:
    explicit LevelLosses(entt::registry& registry);
    LevelLosses(const LevelLosses&) = delete;
    LevelLosses& operator=(const LevelLosses&) = delete;
    ~LevelLosses();

    /// A key that is here may be alive again.
    std::set<std::string> keys;

private:
    void note(entt::registry& registry, entt::entity entity);

    entt::registry& registry_;
};

/// The keys of a snapshot's Placed entities.
[[nodiscard]] std::map<Id, std::string> placed_in(const SnapshotData& world);

/// Gives a captured snapshot the record of what became of the level, if there is one.
void write_level_record(const SceneState& state, const SaveOptions& options, SnapshotData& world);

/// A save on its way onto the Placed entities of a scene.
class LevelOverlay {
public:
    /// Takes the record out of the snapshot.
    void take_record(SnapshotData& world, const Catalog& catalog, Problems& problems);
    /// Pairs the save's entities with live ones, and gives their components the live values of the fields that they
    /// lack. Adds the live ones of which the save knows nothing to `kept_entities`, with their prefabs' parts.
    void match(const SceneState& state, SnapshotData& world, entt::sparse_set& kept_entities, MigrationLog& log,
               Problems& problems);

    /// By the save's id.
    [[nodiscard]] const std::map<Id, entt::entity>& matches() const noexcept { return matches_; }
    [[nodiscard]] bool is_matched(entt::entity entity) const { return matched_.contains(entity); }
    /// The ids that may mean the same entity in the save as in the scene. Placed entities are known by their keys, so
    /// theirs do not. Nothing if that is all of them.
    [[nodiscard]] std::optional<IdColumn> ids_in_common(const SnapshotData& world) const;

    /// As drop_dangling, but for those that match() led to kept entities.
    void drop_dangling_references(SnapshotData& world, const IdIndex& index, Problems& problems) const;
    /// Gives those the kept entities' ids in the new world.
    void replace_stand_ins(SnapshotData& world, const IdTable& new_ids, Problems& problems) const;

    /// Whether the save says which entities have the type. Else the matched ones keep theirs.
    [[nodiscard]] bool decides(const StoredType& type, FunctionRef<bool(std::string_view)> wants) const;
    /// Takes from the matched entities their parents, and the components that the save says they no longer have.
    void strip(SceneState& state, const SnapshotData& world, FunctionRef<bool(std::string_view)> wants) const;
    /// Call once the old world is gone.
    void remember_losses(SceneState& state) const;

private:
    /// Takes those that it matches out of `live`.
    void pair_up(const std::vector<Id>& saved, std::map<Id, entt::entity>& live);
    void complete(const SceneState& state, SnapshotData& world, const entt::sparse_set& kept_entities,
                  MigrationLog& log, Problems& problems);

    std::set<std::string> destroyed_;
    /// The component types that the saving program had; nothing for a file without a record.
    std::optional<std::set<std::string, std::less<>>> known_types_;
    std::map<Id, entt::entity> matches_;
    entt::sparse_set matched_;
    /// The scene's ids of those that the save says were destroyed.
    std::set<Id> doomed_;
    /// Ids for the kept entities that live fields refer to, until the new world has its own for them.
    std::map<Id, entt::entity> stand_ins_;
};

} // namespace keepsake::detail
