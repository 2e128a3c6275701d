#pragma once

#include "delta/compare.hpp"
#include "prefab/placed_parts.hpp"
#include "scene/hierarchy.hpp"
#include "world/directory.hpp"

namespace keepsake::detail {

using RegionOf = std::function<std::string(Entity)>;

Result<void> check_region_name(std::string_view name);

/// Gives entities their regions, and new ones their ids.
class Placement {
public:
    /// Which new Placed entities are a level that waits for its region. Only before the store is opened does a clone
    /// get the same key in every run.
    enum class Level : std::uint8_t { none, without_clones, with_clones };

    /// `left_out` are the entities that are not saved.
    Placement(SceneState& state, Directory& directory, const RegionOf& region_of, const entt::sparse_set& left_out,
              Level level)
        : state_{state}, directory_{directory}, region_of_{region_of}, left_out_{left_out}, level_{level} {}

    /// The entities of which anything differs, as `now` has them.
    Result<void> place_changed(const SnapshotData& now, const Comparison& comparison);
    /// Those of a level that has been built since the last commit.
    Result<void> place_new_level(std::vector<Warning>* warnings);

private:
    [[nodiscard]] const Resident* known(entt::entity entity) const noexcept;
    [[nodiscard]] bool is_saved(entt::entity entity) const noexcept {
        return entities_.is_alive(entity) && !left_out_.contains(entity);
    }
    [[nodiscard]] entt::entity top_of(entt::entity entity) const;
    /// The entity whose region this one has: the root of its hierarchy or, if that is a part of an instance, of the
    /// instance's.
    [[nodiscard]] entt::entity anchor_of(entt::entity entity) const;
    /// False the second time.
    bool mark_asked(entt::entity entity);
    void place(entt::entity entity);
    void ask(entt::entity anchor);
    /// Nothing unless it is the same in every run.
    [[nodiscard]] std::optional<LevelName> lasting_name(entt::entity entity) const;
    void fail(entt::entity entity, const Error& error);
    /// With all below it.
    void move(entt::entity top, RegionNumber region, Resident::Standing standing);
    void keep_new_keys();
    [[nodiscard]] Id new_id(entt::entity entity, RegionNumber region, Resident::Standing standing);

    SceneState& state_;
    Directory& directory_;
    const RegionOf& region_of_;
    const entt::sparse_set& left_out_;
    Level level_;
    const EntityPool entities_{state_.registry()};
    const Hierarchy hierarchy_{state_.registry()};
    const bool has_families_ = !hierarchy_.linked().empty() || !instance_entities(state_.registry()).empty();
    std::vector<bool> asked_;
    std::vector<entt::entity> below_;
    std::map<RegionNumber, LevelKeys> new_keys_;
    std::set<Id> new_level_ids_;
    bool has_moved_instances_ = false;
    Result<void> status_;
};

} // namespace keepsake::detail
