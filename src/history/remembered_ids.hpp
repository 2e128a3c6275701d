#pragma once

#include "delta/compare.hpp"
#include "delta/delta_data.hpp"
#include "scene/id_watchers.hpp"

namespace keepsake::detail {

/// Makes one map of two that follow each other.
void append_ids(IdMap& first, const IdMap& second);

/// Hash containers are captured in the order of their keys' ids. Where that is all that differs after a renumbering,
/// the base takes the bytes of the live row.
void adopt_key_order(SnapshotData& base, const Comparison& comparison);

/// A load or a restore begins a new era: handles that were dead may be given out again, so ids from before it may come
/// to name other entities. This keeps the dead references in a history's older steps dead.
class Eras {
public:
    [[nodiscard]] std::size_t present() const noexcept { return present_; }
    /// `survivors` are the entities outside the history that the world has before and after.
    void begin(std::span<const Id> survivors);
    void renumber(const IdMap& new_ids);

    /// For a step of an earlier era that is about to be applied. `covered` has the history's entities as they are now.
    void bury_references(DeltaData& step, std::size_t era, const IdColumn& covered, SceneState& state);

private:
    std::size_t present_ = 0;
    /// The first era of each.
    std::map<Id, std::size_t> survivors_;
    /// One for each dead entity, so that references to it stay equal.
    IdMap dead_ids_;
};

} // namespace keepsake::detail
