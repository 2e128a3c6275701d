#pragma once

#include "delta/delta_data.hpp"
#include "snapshot/id_index.hpp"

#include <vector>

namespace keepsake::detail {

/// A delta's changes of one entity's properties and seat, under the keys that documents have for them.
struct EntityChange {
    /// An entity that comes, and one that goes, have all the properties that are not at their default.
    Value::Object after;
    /// Only with old values.
    Value::Object before;
    const Link* link = nullptr;
};

/// Finds a delta's changes by entity. The delta must outlive it.
class EntityChanges {
public:
    explicit EntityChanges(const DeltaData& delta);

    [[nodiscard]] bool is_added(Id id) const noexcept { return added_.contains(id); }
    [[nodiscard]] bool is_removed(Id id) const noexcept { return removed_.contains(id); }
    /// An id that is both removed and added has the one's properties `before`, and the other's `after`.
    [[nodiscard]] EntityChange of(Id id) const;
    /// Visits by id each entity that stays, and moves or has a property changed. Its link may be null.
    void for_each_update(FunctionRef<void(Id, const Link*)> visit) const;

private:
    /// A row of `delta_.rows[group]`, or a link.
    struct Cell {
        Id id = no_id;
        std::uint32_t group = 0;
        std::uint32_t row = 0;
    };
    static constexpr std::uint32_t links = UINT32_MAX;

    const DeltaData& delta_;
    IdIndex added_;
    IdIndex removed_;
    /// By id, and then by group.
    std::vector<Cell> cells_;
};

/// How documents have a property.
struct PropertyKey {
    Property property;
    std::string_view key;
    /// For an entity without it.
    Value unset;
};

/// All but `parent`.
[[nodiscard]] std::span<const PropertyKey> property_keys();

} // namespace keepsake::detail
