#pragma once

#include "delta/entity_changes.hpp"
#include "merge/side.hpp"
#include "snapshot/renumber.hpp"

#include <keepsake/merge.hpp>

namespace keepsake::detail {

/// Each is null where the field is absent.
using Fields = Three<const Value*>;

/// Where a conflict is.
struct Spot {
    Id entity = no_id;
    std::string subject = {};
    std::string path = {};

    [[nodiscard]] Spot field(std::string_view key) const;
    /// Of a map or a set.
    [[nodiscard]] Spot entry(const Value& key) const;
};

class Conflicts {
public:
    explicit Conflicts(const Sides& sides) : sides_{sides} {}

    [[nodiscard]] Spot spot(Id entity, const PartKey& key) const;
    void add(ConflictKind kind, Spot spot, const Fields& fields);
    /// About the entity's parent.
    void add(ConflictKind kind, Id entity);

    /// In order, and with the ids of the result.
    [[nodiscard]] std::vector<Conflict> finish(const IdMap& new_ids);

private:
    const Sides& sides_;
    std::vector<Conflict> list_;
};

/// What a property is called in a document, and what it is for an entity without it. Null for other parts.
[[nodiscard]] const PropertyKey* property_key(const PartKey& key);

/// Such as `entity 7 "Hero"`.
[[nodiscard]] std::string name_entity(Id id, std::string_view name);

} // namespace keepsake::detail
