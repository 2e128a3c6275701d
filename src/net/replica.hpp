#pragma once

#include "net/own_level.hpp"
#include "net/past_entities.hpp"
#include "net/predictions.hpp"
#include "net/protocol.hpp"
#include "net/recent_ids.hpp"
#include "net/shared_world.hpp"

namespace keepsake::detail {

/// A client's scene, as far as it is the server's: the Replicated entities and the scene data, without local types.
class Replica {
public:
    Replica(SceneState& state, const ReplicationClientOptions& options, const Predictions& predictions)
        : state_{state}, options_{options}, predictions_{predictions} {}

    void set_local_types(std::vector<std::string> names) { local_types_ = std::move(names); }
    /// The ids that share() may give on this connection: a block, and those that the client has removed.
    void set_first_id(std::uint64_t first) {
        first_id_ = first;
        removed_ = {};
    }
    void note_removals(const IdColumn& ids) { removed_.add(ids); }

    [[nodiscard]] bool is_replicated(Id id) const;
    /// References to what is not Replicated are null; with `keeps_stale`, only those to what the client has made
    /// beside the level.
    Result<SnapshotData> capture(bool keeps_stale = false) const;
    /// On failure the scene is unchanged.
    Result<void> apply(DeltaData delta);
    /// Changes only what differs between `live`, which capture() gave, and the target.
    Result<void> turn_into(const SnapshotData& live, const SnapshotData& target);

    [[nodiscard]] OwnLevel& level() noexcept { return level_; }
    /// Makes Replicated the own entities that are twins of the world's.
    void recognise(const SnapshotData& world);
    /// The next target has come whole, so any id in it may mean another entity than before.
    void expect_snapshot() noexcept { expects_snapshot_ = true; }
    [[nodiscard]] bool expects_snapshot() const noexcept { return expects_snapshot_; }
    /// Makes Replicated the own entities that the game shares, under ids that nobody else gives. One that an undo has
    /// brought back keeps its id, whether or not its removal has been sent since `agreed`.
    void share(const SnapshotData& agreed);

private:
    void mark_arrived(const IdColumn& added);
    /// Adds the own entities that a restore has brought back, and that the delta adds again.
    void add_restored(const DeltaData& delta, std::vector<Twin>& twins) const;
    /// For entities of the level that come back under other ids. To the server they are new, and it sends what leads to
    /// them.
    Result<void> cut_references_to(const IdColumn& ids);

    Result<void> apply_difference(const SnapshotData& live, const SnapshotData& target);

    SceneState& state_;
    const ReplicationClientOptions& options_;
    const Predictions& predictions_;
    std::vector<std::string> local_types_;
    OwnLevel level_{state_};
    bool expects_snapshot_ = false;
    std::uint64_t stream_ = random_number() | 1;
    std::uint64_t first_id_ = 0;
    std::uint64_t ids_given_ = 0;
    RecentIds removed_;
    PastEntities past_;
};

/// Without metadata and the scene's version, which do not go over the wire.
[[nodiscard]] DeltaData changes_between(const SnapshotData& before, const SnapshotData& after);

} // namespace keepsake::detail
