#pragma once

#include "snapshot/snapshot_data.hpp"

namespace keepsake::detail {

/// The record that a keyframe of a replay has for itself and its steps, whose bytes so stay as they were recorded.
class ReplayRecord {
public:
    /// The keyframe first, and then each step. The record may be null.
    void add(std::uint64_t tick, const SharedRecordPtr& record);
    [[nodiscard]] bool empty() const noexcept { return first_.empty() && later_.empty(); }
    void write_into(SnapshotData& keyframe) const;

    /// Gives a tick from a file its own record in place of the keyframe's, if that has one.
    static void read(Snapshot& snapshot, std::uint64_t tick);

private:
    /// Nothing before the keyframe.
    std::optional<SharedRecordPtr> last_;
    Value first_ = Value::Array{};
    Value later_ = Value::Array{};
};

} // namespace keepsake::detail
