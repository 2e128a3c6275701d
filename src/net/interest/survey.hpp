#pragma once

#include "net/interest/interest.hpp"
#include "net/interest/ownership.hpp"
#include "net/wire/update.hpp"
#include "scene/capture/baseline.hpp"

// A server's tick compares the scene once, and takes what differs into the SentWorld, which encodes each changed row.
// Groups and Grids follow that, and each distinct view has an Interest that names the entities which may have entered
// or left it. A Feed then knows what its clients have, and puts their update together from the encoded pieces.

namespace keepsake::detail {

/// The part of a tick that all clients share. After an exception it is of no use.
class Survey {
public:
    Survey(SceneState& state, const ReplicationServerOptions& options, const Ownership& ownership);
    Survey(const Survey&) = delete;
    Survey& operator=(const Survey&) = delete;

    /// Moves on to the world as it is now, or fails and stays. `is_seen` is asked only if the whole world cannot be
    /// saved. For `unpaced`, see SentWorld::finish.
    Result<void> advance(const Moment& now, const std::function<bool(Entity)>& is_seen, std::span<const Id> unpaced);

    [[nodiscard]] const Moment& now() const noexcept { return now_; }
    [[nodiscard]] const SentWorld& world() const noexcept { return world_; }
    [[nodiscard]] const Ownership& ownership() const noexcept { return ownership_; }
    /// From its first use on, each tick keeps it up to date.
    [[nodiscard]] const Groups& groups();
    /// After groups(): those that are shown to all, and the leaders that have joined or left them in this tick.
    [[nodiscard]] const NamedGroups& shown() const noexcept { return shown_; }
    [[nodiscard]] std::span<const Slot> newly_shown() const noexcept { return newly_shown_; }
    /// It is kept up to date for as long as anybody holds it.
    [[nodiscard]] std::shared_ptr<const Interest> interest_of(const ClientView& view);

private:
    void take_owners();

    const Ownership& ownership_;
    Baseline baseline_;
    SentWorld world_;
    Moment now_;
    /// Sorted.
    std::vector<Slot> owned_;
    std::optional<Groups> groups_;
    NamedGroups shown_;
    std::vector<Slot> newly_shown_;
    std::map<const GridRule*, std::weak_ptr<Grid>> grids_;
    std::map<const ViewRule*, std::weak_ptr<Interest>> interests_;
};

} // namespace keepsake::detail
