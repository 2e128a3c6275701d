#pragma once

#include "prefab/kind.hpp"
#include "snapshot/snapshot_data.hpp"

namespace keepsake::detail {

/// Gives the instances of several packed saves one record, so that their tables can stand in one save.
class JoinedLinks {
public:
    /// For one that was just read. It takes its record, and renumbers its links.
    void add(SnapshotData& part, Problems& problems);
    void write_record(SnapshotData& whole) const;

private:
    KindTable kinds_;
    /// The states of each prefab that differ.
    std::map<std::string, std::vector<BasePtr>, std::less<>> bases_;
};

} // namespace keepsake::detail
