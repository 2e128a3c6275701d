#pragma once

#include "snapshot/id_column.hpp"

#include <memory>

namespace keepsake::detail {

struct SnapshotData;
class SharedRecord;
using SharedRecordPtr = std::shared_ptr<const SharedRecord>;

/// What a feature remembers of entities that are gone. Captures share it with their scene, and comparisons and
/// checksums pass over it, so its size costs them nothing. It does not change while it is shared.
class SharedRecord : public std::enable_shared_from_this<SharedRecord> {
public:
    SharedRecord() = default;
    SharedRecord(const SharedRecord&) = delete;
    SharedRecord& operator=(const SharedRecord&) = delete;
    virtual ~SharedRecord() = default;

    /// Gives a world that is to be a file its content.
    virtual void write_into(SnapshotData& world) const = 0;
    /// The record once these entities of the world are destroyed.
    [[nodiscard]] virtual SharedRecordPtr after_removing(const SnapshotData& world, const IdColumn& ids) const = 0;
    /// All that either has.
    [[nodiscard]] virtual SharedRecordPtr joined_with(const SharedRecord& other) const = 0;
};

} // namespace keepsake::detail
