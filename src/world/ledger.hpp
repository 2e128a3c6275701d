#pragma once

#include "world/frame.hpp"
#include "world/region_save.hpp"
#include "world/tables.hpp"

namespace keepsake::detail {

/// What the game has committed, and the worker has not begun to write. A later commit joins it: the frame is replaced,
/// and the rest grows.
struct Job {
    struct Leaving {
        RegionCut cut;
        Bytes save;
    };
    struct Received {
        std::vector<Id> parcels;
        std::vector<Id> members;
    };

    std::uint64_t commit = 0;
    /// It has one of these two.
    std::optional<WorldFrame> frame;
    std::optional<Error> failure;
    /// Regions as they were unloaded.
    std::vector<Leaving> closed;
    std::vector<std::pair<Id, Leaving>> parcels;
    std::vector<Received> received;
    /// Of an import: the level's entities that the play had destroyed.
    std::vector<Id> never_written;
    std::vector<Warning> warnings;

    /// All that an earlier one has beside its frame.
    void take_over(Job earlier);
};

/// Knows what the database has of each loaded region, and so what a job has to write.
class Ledger {
public:
    /// `part_sizes` are those of its checkpoint and its deltas, and `save` their result.
    void open(std::string_view region, std::shared_ptr<const Bytes> save, std::span<const std::size_t> part_sizes);
    void forget(std::string_view region);

    /// From then on it counts the batch as written. On failure it is unchanged.
    Result<Batch> prepare(const Job& job, std::vector<Warning>& warnings);

private:
    struct Account {
        /// Until the first job that needs `world`.
        std::shared_ptr<const Bytes> save;
        SnapshotData world = {};
        std::size_t parts = 0;
        std::size_t checkpoint_bytes = 0;
        std::size_t delta_bytes = 0;
    };
    class Preparation;

    std::map<std::string, Account, std::less<>> accounts_;
};

} // namespace keepsake::detail
