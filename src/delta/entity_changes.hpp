#pragma once

#include "delta/delta_data.hpp"

#include <map>

namespace keepsake::detail {

/// A delta's changes of one entity's properties and seat, under the keys that documents have for them.
struct EntityChange {
    /// An entity that comes, and one that goes, have all the properties that are not at their default.
    Value::Object after;
    /// Only with old values.
    Value::Object before;
    const Link* link = nullptr;

    [[nodiscard]] bool is_update() const noexcept { return !after.empty() || (link != nullptr && link->moved); }
};

/// An id that is both removed and added has the one's properties `before`, and the other's `after`.
[[nodiscard]] std::map<Id, EntityChange> entity_changes(const DeltaData& delta);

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
