#pragma once

#include "snapshot/id_index.hpp"
#include "snapshot/shared_record.hpp"
#include "snapshot/shorthand.hpp"
#include "snapshot/table.hpp"

#include <keepsake/guid.hpp>
#include <keepsake/snapshot.hpp>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

// A world as tables: the ids of its entities, a Table of rows for each component type, and the scene data. Each table
// carries the layout of its rows, so a snapshot needs neither EnTT nor the game's types. The rest of this folder reads,
// checks and edits rows; `migrate`, `delta`, `merge` and `format` work on whole snapshots.

namespace keepsake::detail {

/// What it takes to give the entities their handles back.
struct HandleState {
    /// 0 if none of this is known.
    unsigned slot_bits = 0;
    std::vector<Gap> gaps;
    /// A file lists the aliases. A capture shares the scene's map in place of that; see list_aliases.
    std::vector<Alias> aliases;
    std::shared_ptr<const AliasMap> alias_map;
    /// Dead handles, in the order that they will be reused.
    IdColumn free_list;
};

/// Stands for one line of a world's history. Across two lines, equal handles do not mean the same entity.
struct Lineage {};

/// What a Snapshot holds, open to the library.
struct SnapshotData {
    /// Plain data is one resource table and nothing else.
    bool is_plain_data = false;
    std::string name;
    std::uint32_t scene_version = 1;
    std::optional<Date> time;
    /// Each an object or null.
    Value metadata;
    Value data;
    Value unknown_keys;

    IdColumn entities;
    /// The ids that a reader gave to entities whose document spells none. They mean nothing in another file.
    IdColumn made_up_ids;
    HandleState handles;
    std::vector<Table> tables;

    /// The game's own state, which is held to no range or validator. Else it came from outside.
    bool trusted = false;
    /// Null if it is not known.
    std::shared_ptr<const Lineage> lineage;
    /// Null if no table is short.
    std::shared_ptr<const Shorthand> shorthand;
    /// Null for a world without a level.
    SharedRecordPtr record;
    /// References may name entities that are not here. Files must not.
    bool may_dangle = false;
    /// Where `data` begins in the document that it came from.
    std::size_t data_origin = nowhere;

    /// Null if no entity has the property.
    [[nodiscard]] const Table* find(Property property) const noexcept;
    [[nodiscard]] bool is_short(const Table& table) const noexcept { return shorthand && shorthand->covers(table); }
    /// From here on it is treated as a file is.
    void distrust() noexcept {
        trusted = false;
        lineage = nullptr;
    }
    [[nodiscard]] std::size_t memory() const noexcept;
    /// By role, name and version: the order in files.
    [[nodiscard]] std::vector<const Table*> sorted_tables() const;
};

/// What a snapshot has beside its bytes, for those who pack one and want it back as it was.
struct Provenance {
    bool trusted = false;
    std::shared_ptr<const Lineage> lineage = {};
    std::shared_ptr<const AliasMap> alias_map = {};
    std::shared_ptr<const Shorthand> shorthand = {};
    SharedRecordPtr record = {};

    [[nodiscard]] static Provenance of(const SnapshotData& world) {
        return {world.trusted, world.lineage, world.handles.alias_map, world.shorthand, world.record};
    }
    void give_to(SnapshotData& world) const;
};

/// Spells out its short table, if it has one.
void spell_out(SnapshotData& world);

/// The aliases of its entities, and while references may dangle, those of the dead too.
[[nodiscard]] std::vector<Alias> list_aliases(const SnapshotData& world);

/// The row of each entity in one property's table.
class PropertyLookup {
public:
    PropertyLookup(const SnapshotData& world, Property property);

    [[nodiscard]] bool has(Id id) const noexcept { return table_ != nullptr && index_.contains(id); }
    /// For an entity without the property, it reads as zero.
    [[nodiscard]] ByteReader row(Id id) const noexcept {
        const IdIndex::Position position = table_ != nullptr ? index_.find(id) : IdIndex::absent;
        return ByteReader{position != IdIndex::absent ? table_->row(position) : ByteView{}};
    }

private:
    const Table* table_;
    IdIndex index_;
};

[[nodiscard]] std::map<Guid, Id> ids_by_guid(const SnapshotData& world);

/// The messages, with the names that `world` gives their entities.
[[nodiscard]] Problems::Messages word_problems(const Problems& problems, const SnapshotData& world,
                                               Locator* locator = nullptr);

/// Drops the entities for which `keep` is false, with their rows. Their children become roots.
void keep_entities(SnapshotData& world, FunctionRef<bool(Id)> keep);
/// Takes out of `doomed` each entity that has one below it which is not.
void keep_ancestors_of_others(const SnapshotData& world, std::set<Id>& doomed);

/// Gives the metadata the counts that ESEngine's has.
void count_in_metadata(SnapshotData& world);

/// Takes the scene data under a dynamic type's name out of the snapshot, as a resource of that type.
[[nodiscard]] Table take_resource(SnapshotData& world, TableTypePtr type);

/// A record is a resource of the library's own, which only files have.
void add_record(SnapshotData& world, std::string_view name, const Value& record);
/// Takes it out of the tables or the scene data. Null if there is none.
[[nodiscard]] Value take_record(SnapshotData& world, std::string_view name);

/// The component that holds the key by which a level knows an entity.
inline constexpr std::string_view placed_type = "ks.Placed";

/// The member of a save's metadata that describes its slot. There it is in the header, and every tool keeps it.
inline constexpr std::string_view slot_key = "__slot";

struct SnapshotAccess {
    /// Spelled out: its own, or a copy in `storage`.
    [[nodiscard]] static const SnapshotData& content(const Snapshot& snapshot, std::optional<SnapshotData>& storage);
    /// As it is, for those who can read a short table.
    [[nodiscard]] static const SnapshotData& stored(const Snapshot& snapshot) noexcept;
    /// The snapshot's snapshot if no copy shares it, else a new one, for the caller to overwrite.
    [[nodiscard]] static SnapshotData& overwrite(Snapshot& snapshot);
    /// The same with its content, for the caller to change.
    [[nodiscard]] static SnapshotData& change(Snapshot& snapshot);
};

} // namespace keepsake::detail
