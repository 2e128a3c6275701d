#pragma once

/// @file
/// Three-way merges of saves, for level files under version control. See docs/version-control.md.

#include <keepsake/error.hpp>
#include <keepsake/id.hpp>
#include <keepsake/result.hpp>
#include <keepsake/snapshot.hpp>
#include <keepsake/value.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace keepsake {

/// Why a change of theirs could not be taken. Later releases may add kinds.
enum class ConflictKind : std::uint8_t {
    changed_twice,        ///< The sides gave one field different values.
    deleted_by_us,        ///< They changed what we deleted.
    deleted_by_them,      ///< We changed what they deleted.
    version_changed,      ///< Both changed a component or resource, and it is not at one version throughout.
    child_of_deleted,     ///< One side deleted the entity that the other has as this one's parent.
    reference_to_deleted, ///< One side deleted an entity, and the other made a reference to it.
    cycle,                ///< With their parent, the entity would be its own ancestor.
    duplicate_guid,       ///< We gave their guid to another entity.
    ambiguous_identity,   ///< Both sides touched an entity, and nothing tells for sure which one it is on each.
};

/// A change of theirs that a merge could not take as it is.
struct Conflict {
    /// Why it could not be taken.
    ConflictKind kind = ConflictKind::changed_twice;
    /// Its id in the result or, if it is not there, in the base. `no_id` for what belongs to the scene.
    Id entity = no_id;
    /// Empty if it has none.
    std::string entity_name = {};
    /// The type of the component or plain data; `sceneData`, `metadata`, `document` or `scene`; empty for the entity.
    std::string subject = {};
    /// Such as `position.x` or `parent`. Empty for the whole subject.
    std::string path = {};
    /// The value that both sides started from; nothing if the field was absent.
    std::optional<Value> base = {};
    /// Nothing where we lack the field.
    std::optional<Value> ours = {};
    /// Nothing where they lack the field.
    std::optional<Value> theirs = {};
};

/// One line, safe for a terminal: `entity 7 "Hero", Health.current: both changed it (base 80, ours 50, theirs 70)`.
[[nodiscard]] std::string to_string(const Conflict& conflict);

/// The outcome of merge(). It is clean if there are no conflicts.
struct MergeReport {
    /// Always a valid world. Where there is a conflict it has our side.
    Snapshot snapshot;
    /// By entity, and the scene's own last.
    std::vector<Conflict> conflicts;
    /// Entities that had to take another id, and changes that were made at an older scene version.
    std::vector<Warning> warnings;
};

/// Joins the changes that two sides made to a base, by entity and field, without the game's types. Entities match as
/// in diff(), and where a guess would matter there is a conflict. For sides without a common base, pass a default
/// Snapshot. It fails only for a mix of scenes and plain data, or of plain data of two types.
Result<MergeReport> merge(const Snapshot& base, const Snapshot& ours, const Snapshot& theirs);

} // namespace keepsake
