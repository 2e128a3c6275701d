#pragma once

#include "operations/trial_load.hpp"
#include "world/placement.hpp"
#include "world/worker.hpp"

// A WorldStore. On the game's thread a commit is a capture, a comparison with the last one, and a question to the game
// for each entity that differs (placement.hpp). The worker cuts that **frame** into regions as a save would have them
// (frame.hpp), compares each with what the database has (ledger.hpp), and writes the differences (tables.hpp). Entities
// that walk into a region which is not loaded are cut out at once, as a **parcel** for its next owner.

namespace keepsake::detail {

class WorldState {
public:
    WorldState(SceneState& state, Session session, WorldStoreOptions options);

    /// Takes note of the level that the scene has, and loads the scene data.
    Result<void> start();
    Result<RegionReport> load(std::string_view region);
    void load_async(std::string_view region);
    WorldUpdate update();

    void tell_later(RegionFailure failure) { news_.failed.push_back(std::move(failure)); }
    /// With the loaded regions of `closing` unloaded.
    Result<std::uint64_t> commit(std::span<const std::string> closing = {});
    Result<void> wait();
    Result<void> close();

    [[nodiscard]] bool is_loaded(std::string_view region) const { return directory_.is_loaded(region); }
    [[nodiscard]] bool is_requested(std::string_view region) const { return requested_.contains(region); }
    [[nodiscard]] SceneState& scene() const noexcept { return state_; }
    [[nodiscard]] const Directory& directory() const noexcept { return directory_; }
    [[nodiscard]] const Worker& worker() const noexcept { return worker_; }

private:
    /// Whether the scene is still the world that the store knows.
    Result<void> check_scene();
    /// It stays so, whatever the game accepts: the directory is as half written as the scene.
    void note_exception() noexcept { is_broken_ = is_broken_ || state_.writes.is_half_written; }
    Result<void> place_new_level(Placement::Level level, std::vector<Warning>* warnings = nullptr);
    /// What the scene knows of the play so far.
    void import_level();
    Result<RegionReport> bring_in(Delivery& delivery);
    /// `tell` hears of each arrival that it takes.
    void bring_in_parcels(Delivery& delivery, FunctionRef<void(Result<RegionReport>)> tell);
    void bury(std::span<const Id> dead);

    Result<void> look(std::vector<Warning>& warnings);
    /// A region has no backup, so what the validators would refuse must not be written.
    Result<void> try_changes(const Comparison& comparison) const;
    Result<void> fill(Job& job, const Comparison& comparison, std::span<const std::string> closing);
    /// Cuts out the regions that are closing and the entities whose regions are not loaded, and takes them off the
    /// scene.
    Result<void> see_off(Job& job, WorldFrame frame, std::span<const std::string> closing);
    [[nodiscard]] std::vector<entt::entity> leavers(std::span<const RegionNumber> regions,
                                                    std::span<const std::string> closing);

    SceneState& state_;
    WorldStoreOptions options_;
    std::shared_ptr<const LevelKeys> types_;
    TrialLoad trial_{state_.schema, false};
    std::shared_ptr<const Lineage> lineage_;
    Directory directory_;
    std::set<std::string, std::less<>> requested_;
    /// For the next update().
    WorldUpdate news_;

    /// As of the last commit. It is copied if the worker has it when it is to change.
    std::shared_ptr<SnapshotData> base_ = std::make_shared<SnapshotData>();
    SnapshotData live_;
    entt::sparse_set left_out_;
    std::vector<Job::Received> received_;
    /// A region has been loaded since the last commit.
    bool has_new_regions_ = false;
    std::uint64_t commits_ = 0;

    std::chrono::steady_clock::time_point doubt_at_;
    bool is_closed_ = false;
    bool is_broken_ = false;
    std::vector<Id> never_written_;

    Worker worker_;
};

} // namespace keepsake::detail
