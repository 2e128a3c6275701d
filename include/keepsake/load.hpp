#pragma once

/// @file
/// Options and reports of Scene::load and Scene::restore.

#include <keepsake/date.hpp>
#include <keepsake/entity.hpp>
#include <keepsake/error.hpp>
#include <keepsake/format.hpp>
#include <keepsake/limits.hpp>
#include <keepsake/migration.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace keepsake {
namespace detail {
class IdIndex;
} // namespace detail

/// What a load does with the world that is there.
enum class Strategy : std::uint8_t {
    /// The save becomes the world. Only Transient entities stay, and Placed ones as docs/save-games.md says.
    replace,
    /// The save's entities join the world under new ids. Live scene data, resources, name and metadata win.
    merge,
};

/// What a merge does with an entity whose guid a live one has. With `skip` and `replace`, references to it lead to the
/// live one, as do those to its parts if it is an instance. Other entities below it that have no guid go with it.
enum class TakenGuid : std::uint8_t {
    renew,   ///< It gets a new guid, and so do the fields of the save that name it.
    skip,    ///< The live one stays as it is.
    replace, ///< The live one keeps its handle, and takes the saved components and parent.
    fail,    ///< The load fails with `duplicate`.
};

/// What a load's filter sees of an entity in the file.
struct SavedEntity {
    /// The file's id, which a merge does not keep.
    Id id = no_id;
    /// `no_id` for a root.
    Id parent = no_id;
    /// Empty if it has none. Copy it to keep it past the filter's call.
    std::string_view name;
    /// 0 if it has none.
    std::int64_t tag = 0;
    /// All zero if it has none.
    Guid guid;
};

/// What Scene::load takes from a save, and how. The defaults replace the world with all of it.
struct LoadOptions {
    /// Whether the save replaces the world or joins it.
    Strategy strategy = Strategy::replace;
    /// Gives a guid to each loaded entity that has none.
    bool assign_guids = false;
    /// Only these component types, by name. Empty means all.
    std::vector<std::string> components = {};
    /// Only the entities for which this is true. One whose parent is left out becomes a root.
    std::function<bool(const SavedEntity&)> entities = {};
    /// False leaves the live scene data and resources as they are.
    bool scene_data = true;
    /// False clears Placed entities like any others, as suits a change of level. So does a save of another scene name.
    bool keep_placed = true;
    /// What messages call the input; in load_file, the path unless set.
    std::string source = {};
    /// Fails on any warning.
    bool strict = false;
    /// Input that is past them fails with `limit_exceeded`.
    Limits limits = {};
    /// For a merge.
    TakenGuid taken_guid = TakenGuid::renew;
};

/// What a load did.
struct LoadReport {
    /// What did not stop the call, but would have with `strict`.
    std::vector<Warning> warnings;
    /// The new entities, in the order of the file. For one that was skipped or replaced, the live one.
    std::vector<Entity> entities;
    /// As told by the content.
    Format format = Format::packed;
    /// The file's, which may be older than the schema's.
    std::uint32_t scene_version = 1;
    /// When it was saved, if that was with a timestamp.
    std::optional<Date> time;
    /// In the order that they first ran.
    std::vector<MigrationRun> migrations;
    /// Whether handles, iteration order and later create() results are as they were at the save. Only replacing with
    /// a whole packed save gives that, and only while the same Transient entities are there. It speaks of entities and
    /// pools: a std::unordered_map or unordered_set that had to be rebuilt may iterate in another order.
    bool exact = false;

    /// Of a merge: the guids in the file that the scene had already, in rising order.
    std::vector<Guid> taken_guids;

    /// The entity that the file calls `saved`; null if there is none.
    [[nodiscard]] Entity find(Id saved) const;

private:
    friend class Scene;
    std::shared_ptr<const detail::IdIndex> index_;
};

/// How Scene::restore checks a snapshot.
struct RestoreOptions {
    /// Fails on any warning.
    bool strict = false;
};

/// What Scene::restore or Timeline::seek did.
struct RestoreReport {
    /// What did not stop the call, but would have with `strict`.
    std::vector<Warning> warnings;
    /// As in LoadReport: false if Transient entities came or went since the capture.
    bool exact = false;
};

} // namespace keepsake
