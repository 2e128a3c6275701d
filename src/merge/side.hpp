#pragma once

#include "snapshot/snapshot_data.hpp"

#include <map>
#include <set>
#include <span>
#include <string_view>

// A three-way merge of snapshots. merge.cpp gives the three sides common ids, and then merges who is there, the
// hierarchy, and the rows value by value. What both sides have changed differently is a conflict.

namespace keepsake::detail {

template <class T>
struct Three {
    T base;
    T ours;
    T theirs;
};

/// A component, a property, a resource or a key of the scene data.
struct Part {
    /// Null for scene data.
    const Table* table = nullptr;
    std::size_t row = 0;
    /// What it holds, if that is not the row.
    const Value* content = nullptr;

    /// As a document has it.
    [[nodiscard]] Value value() const;
};

/// Whether the fields of two parts mean the same.
[[nodiscard]] bool comparable(const Part& left, const Part& right);
/// Null is for no part.
[[nodiscard]] bool same_part(const Part* left, const Part* right);

using PartKey = std::pair<Role, std::string_view>;

[[nodiscard]] inline PartKey key_of(const TableType& type) {
    return {type.role, type.name};
}
[[nodiscard]] inline PartKey key_of(Property property) {
    return key_of(*property_type(property));
}

/// Null if the map has no such key.
template <class Map>
[[nodiscard]] auto* find_in(Map& map, const typename Map::key_type& key) {
    const auto found = map.find(key);
    return found != map.end() ? &found->second : nullptr;
}

/// One of the three worlds of a merge, by entity. The snapshot must outlive it.
class Side {
public:
    explicit Side(const SnapshotData& world);

    [[nodiscard]] const SnapshotData& world() const noexcept { return world_; }
    /// Sorted. The last is `no_id`, whose parts are those of the scene.
    [[nodiscard]] std::span<const Id> ids() const noexcept { return ids_; }
    [[nodiscard]] bool has(Id id) const { return id == no_id || index_.contains(id); }
    /// Whether it has the entity, under an id that no reader made up.
    [[nodiscard]] bool spells(Id id) const { return has(id) && !made_up_.contains(id); }

    // For an entity that is not here these give nothing.

    [[nodiscard]] const Part* find(Id id, const PartKey& key) const;
    void add_keys(Id id, std::vector<PartKey>& keys) const;
    [[nodiscard]] std::string name(Id id) const;
    [[nodiscard]] Id parent(Id id) const;
    [[nodiscard]] std::span<const Id> children(Id id) const;

private:
    /// By key.
    [[nodiscard]] std::span<const Part> parts_of(Id entity) const;

    const SnapshotData& world_;
    IdIndex index_;
    IdIndex made_up_;
    std::vector<Id> ids_;
    /// Entity by entity. Those at a position of `index_` end where those of the next start.
    std::vector<Part> parts_;
    std::vector<std::size_t> starts_;
    std::map<PartKey, Part> scene_parts_;
    PropertyLookup parents_;
    /// By parent, and then in the order of siblings.
    std::vector<Id> children_;
};

/// An entity has one id on all of them.
struct Sides : Three<Side> {
    /// Entities that may not be the same on all sides. They stay as we have them.
    std::set<Id> disputed = {};

    [[nodiscard]] bool deleted(const Side& side, Id id) const { return base.has(id) && !side.has(id); }
    [[nodiscard]] Three<const Part*> find(Id id, const PartKey& key) const {
        return {base.find(id, key), ours.find(id, key), theirs.find(id, key)};
    }
    /// Of the parts that the entity has on any side.
    [[nodiscard]] std::vector<PartKey> keys(Id id) const;
    /// Ours, else theirs, else the base's.
    [[nodiscard]] std::string name(Id id) const {
        return (ours.has(id) ? ours : theirs.has(id) ? theirs : base).name(id);
    }
};

} // namespace keepsake::detail
