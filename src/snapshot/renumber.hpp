#pragma once

#include "snapshot/snapshot_data.hpp"

#include <map>

namespace keepsake::detail {

using IdMap = std::map<Id, Id>;

/// An id that the map does not have stays as it is.
[[nodiscard]] inline Id id_after(const IdMap& new_ids, Id id) {
    const auto found = new_ids.find(id);
    return found != new_ids.end() ? found->second : id;
}

/// Gives entities other ids, wherever those stand. The result must have no id twice.
void renumber(SnapshotData& world, const IdMap& new_ids);

/// The rows of a `parent` table, which are no references to a ReferenceMapper. It leaves any other table alone.
void map_parents(Table& table, FunctionRef<Id(Id)> map);

/// Hands out ids that none of some snapshots has.
class FreshIds {
public:
    void avoid(const SnapshotData& world);
    [[nodiscard]] Id next();

private:
    std::vector<IdIndex> taken_;
    std::uint64_t next_ = 0;
};

/// The ids that make `world` agree with `base` on which entity is which: by guid where both have one, else by id.
[[nodiscard]] IdMap match_by_guid(const SnapshotData& base, const SnapshotData& world, FreshIds& fresh);

} // namespace keepsake::detail
