#pragma once

#include "snapshot/id_index.hpp"
#include "snapshot/table.hpp"

#include <keepsake/guid.hpp>
#include <keepsake/snapshot.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace keepsake::detail {

/// An entity whose id is not its handle.
struct Alias {
    Id id = no_id;
    std::uint64_t handle = 0;
};

/// What it takes to give the entities their handles back.
struct HandleState {
    /// 0 if none of this is known.
    unsigned slot_bits = 0;
    std::vector<Gap> gaps;
    /// By id.
    std::vector<Alias> aliases;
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
    HandleState handles;
    std::vector<Table> tables;

    /// Null unless it was captured, rather than read from outside.
    std::shared_ptr<const Lineage> lineage;
    /// References may name entities that are not here. Files must not.
    bool may_dangle = false;
    /// Where `data` begins in the document that it came from.
    std::size_t data_origin = nowhere;

    /// Null if no entity has the property.
    [[nodiscard]] const Table* find(Property property) const noexcept;
    [[nodiscard]] std::size_t memory() const noexcept;
    /// By role, name and version: the order in files.
    [[nodiscard]] std::vector<const Table*> sorted_tables() const;
};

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

/// Gives the metadata the counts that ESEngine's has.
void count_in_metadata(SnapshotData& world);

/// Takes the scene data under a dynamic type's name out of the snapshot, as a resource of that type.
[[nodiscard]] Table take_resource(SnapshotData& world, TableTypePtr type);

/// The member of a save's metadata that describes its slot. There it is in the header, and every tool keeps it.
inline constexpr std::string_view slot_key = "__slot";

struct SnapshotAccess {
    [[nodiscard]] static const SnapshotData& content(const Snapshot& snapshot) noexcept;
    /// The snapshot's snapshot if no copy shares it, else a new one, for the caller to overwrite.
    [[nodiscard]] static SnapshotData& overwrite(Snapshot& snapshot);
    /// The same with its content, for the caller to change.
    [[nodiscard]] static SnapshotData& change(Snapshot& snapshot);
};

} // namespace keepsake::detail
