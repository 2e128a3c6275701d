#pragma once

#include "level/level.hpp"
#include "prefab/joined_links.hpp"
#include "world/region_save.hpp"

#include <list>

namespace keepsake::detail {

/// Regions and parcels on their way into one save.
class Joiner {
public:
    explicit Joiner(const Limits& limits) : limits_{limits} {}

    /// For one that was just read. `source` leads the messages.
    Result<void> add(SnapshotData part, const std::string& source);

    /// What becomes of the references that lead out of all the parts.
    enum class Outside : std::uint8_t { null, away };
    /// As a packed save.
    Result<SaveReport> finish(Outside outside, Bytes& out) &&;

private:
    void add_table(const Table& table);
    void add_level(LevelRecord record, const SnapshotData& part);

    const Limits& limits_;
    SnapshotData whole_;
    std::vector<Id> away_;
    std::string first_;
    std::list<TableBuilder> builders_;
    std::map<const TableType*, NestedVersions> unknown_versions_;
    JoinedLinks links_;
    LevelRecord level_;
    LevelKeys destroyed_;
};

} // namespace keepsake::detail
