#pragma once

#include "snapshot/snapshot_parts.hpp"

namespace keepsake::detail {

/// A file spells only what its prefab instances override. This adds the rest, from the save's record of its prefabs
/// and without the game's types. The parts must outlive it.
class InheritedValues {
public:
    InheritedValues(const SnapshotData& world, const SnapshotParts& parts);

    /// As SnapshotParts has it, with what the entity inherits.
    [[nodiscard]] std::optional<SnapshotPart> of_entity(Id entity, std::span<const PathStep> steps) const;
    [[nodiscard]] bool has_component(Id entity, std::string_view type) const;

    /// The prefab from which the entity inherits; empty if there is none.
    [[nodiscard]] std::string prefab_of(Id entity) const;
    /// Whether it inherits from a prefab of which the file has no record.
    [[nodiscard]] bool is_unrecorded(Id entity) const;

private:
    struct Instance {
        Value link;
        /// In the record: the prefab's parts, and this one among them. Null if it lacks them.
        const Value* parts = nullptr;
        const Value* part = nullptr;
    };

    void find_in_record(Instance& instance) const;
    /// Null if the entity inherits no such component.
    [[nodiscard]] const Value* inherited(Id entity, std::string_view type) const;
    /// Turns the record's references to parts into ones to the entities of that instance.
    void point_to_entities(Value& value, Id entity) const;

    const SnapshotParts& parts_;
    Value record_;
    std::map<Id, Instance> instances_;
    /// By the instance's root, and the part's path.
    std::map<std::pair<Id, std::string>, Id> entities_;
};

} // namespace keepsake::detail
