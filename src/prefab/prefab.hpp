#pragma once

#include "prefab/instance_capture.hpp"
#include "prefab/instance_load.hpp"
#include "prefab/instance_save.hpp"
#include "prefab/refresh.hpp"
#include "scene/commit/staging.hpp"

// Prefabs are a layer on the ways out and in, and this header is all that those know of them.
//
// An instance is whole in memory. Each of its entities has a PrefabLink, which points to a PartKind that many share:
// the part, the overrides that have stuck, and the PrefabBase, which is the prefab's rows as they were. A capture has
// the links as numbers (link_table.hpp). InstanceSave compares rows with the base to find overrides, and puts the bases
// into the save. InstanceLoad has nothing to do for a prefab that is still the same, and else gives today's values to
// all that is not overridden (arriving_*.hpp).

namespace keepsake::detail {

void describe_prefabs(Schema& schema);
void attach_prefabs(SceneState& state);

/// After rows have been written, and before the game's hooks run. True if Transient entities came or went.
/// `is_edit` promises that no entity has gone, which spares a look at all the others.
bool give_unsaved(SceneState& state, std::span<const Staged> written, bool is_edit = false);

/// The world has gone back to the capture that had this shorthand, or with null to another. What saves have found to be
/// overridden since then no longer counts.
void forget_overrides_since(SceneState& state, const Shorthand* then);

[[nodiscard]] bool has_prefab(SceneState& state, std::string_view name);

/// The root of the instance that the entity is a part of; null for a root, and for any other entity.
[[nodiscard]] entt::entity instance_root(const entt::registry& registry, entt::entity entity);

/// For a packed file that was just read: gives its short links, if it has any, their key.
void read_link_key(SnapshotData& world, Problems& problems);
/// For a file that has lost that key: its instances become plain entities. Returns how many entities had a link.
std::size_t drop_short_links(SnapshotData& world);
/// A replay has the key in each keyframe, for links that may come later.
[[nodiscard]] bool has_link_key(const SnapshotData& tick);
void take_link_key(SnapshotData& tick, Problems& problems);
/// The reverse, for a world that is packed with its links short.
void write_link_key(SnapshotData& world);

/// The overrides of an instance name types and their fields, which would give away those that are not shared.
void hide_overrides(SnapshotData& world, std::span<const std::string> types);

/// An instance's list of overrides is as of its last load, so it differs between a world and its save, once loaded.
/// Nothing for any table but one of full links.
[[nodiscard]] std::optional<Table> without_overrides(const Table& table);

} // namespace keepsake::detail
