#pragma once

#include "snapshot/snapshot_data.hpp"
#include "snapshot/text_path.hpp"

namespace keepsake::detail {

/// What the start of a path names: a component, a resource, an entity's property or the scene data.
struct SnapshotPart {
    /// A copy of all of it.
    Value value;
    /// The steps that lead on into `value`.
    std::span<const PathStep> rest;
    /// For a component or a resource, its place in the snapshot's tables.
    std::size_t table = nowhere;
    std::size_t row = 0;
    std::optional<Property> property = {};
    Id entity = no_id;
};

/// Finds parts by name. The snapshot must outlive it.
class SnapshotParts {
public:
    explicit SnapshotParts(const SnapshotData& world);

    /// The path must outlive the part.
    Result<SnapshotPart> find(const TextPath& path) const;
    [[nodiscard]] std::optional<SnapshotPart> of_entity(Id entity, std::span<const PathStep> steps) const;

    [[nodiscard]] bool has_component(Id entity, std::string_view type) const {
        return row_of(entity, type).has_value();
    }
    [[nodiscard]] std::string_view name_of(Id entity) const { return names_.row(entity).string().text(); }

private:
    Result<Id> entity_of(const TextPath& path) const;
    [[nodiscard]] SnapshotPart of_scene(std::span<const PathStep> steps) const;
    /// The indexes of its table and its row.
    [[nodiscard]] std::optional<std::pair<std::size_t, std::size_t>> row_of(Id entity, std::string_view type) const;
    [[nodiscard]] Value property_of(Id entity, Property property) const;

    const SnapshotData& world_;
    PropertyLookup names_;
    std::multimap<std::string_view, std::size_t> component_tables_;
    // Made when they are first needed.
    mutable std::map<std::size_t, IdIndex> rows_;
    mutable std::map<Property, PropertyLookup> properties_;
};

} // namespace keepsake::detail
