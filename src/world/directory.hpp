#pragma once

#include "level/level.hpp"
#include "world/handles_by_id.hpp"
#include "world/stage.hpp"
#include "world/tables.hpp"

#include <map>

// A scene keeps its own ids, and the directory pairs its handles with the store's. A reference to an entity that is
// away holds a **ghost**: a handle that no entity can have, and that stands for one id of the store.

namespace keepsake::detail {

/// A place in Directory::regions.
using RegionNumber = std::uint32_t;

struct Resident {
    enum class Standing : std::uint8_t {
        /// In its region, if it is alive and saved.
        member,
        /// Of a level that was built before its region is loaded. The database may know better, so it is not written.
        waiting,
        /// It has left the scene, and lives on.
        departed,
    };

    entt::entity handle = entt::null;
    RegionNumber region = 0;
    Standing standing = Standing::member;
    Id id = no_id;
};

/// What a region remembers of its level.
struct RegionLevel {
    /// Those that it lacks are destroyed or have walked away, so a level that is built again must not bring them back.
    LevelKeys keys;
    /// Null if it has no instances.
    StagePtr stage;
};

/// Sorted by id.
using StagesById = std::vector<std::pair<Id, StagePtr>>;

struct Region {
    std::string name;
    bool is_loaded = false;
    /// Null if it has no level.
    std::shared_ptr<const RegionLevel> level = {};
};

/// All that the worker needs to know of a captured world. It is copied if the worker has it when it is to change.
struct Residents {
    std::vector<Resident> by_slot;
    /// The id of each ghost.
    NumberMap ghosts;
    /// Loaded, waited for, or about to get a parcel. Numbers are used again.
    std::vector<Region> regions;
    /// Of the members that are Placed instances: the stage that each last met.
    std::shared_ptr<const StagesById> stages = std::make_shared<StagesById>();

    /// Null if it has no entry. An entry outlives its entity, which an undo may bring back.
    [[nodiscard]] const Resident* find(entt::entity handle) const noexcept {
        const std::size_t slot = slot_of(handle);
        return slot < by_slot.size() && by_slot[slot].handle == handle ? &by_slot[slot] : nullptr;
    }
};

class Directory {
public:
    /// New ids have the server's number in them, so that it needs to ask nobody.
    explicit Directory(std::int64_t server) noexcept : next_id_{static_cast<std::uint64_t>(server) << counter_bits} {}

    [[nodiscard]] const Residents& residents() const noexcept { return *residents_; }
    [[nodiscard]] std::shared_ptr<const Residents> share() const noexcept { return residents_; }

    [[nodiscard]] Id new_id() noexcept { return Id{next_id_++}; }
    /// The same in every run, so that a reference to it holds before its region has ever been written.
    [[nodiscard]] static Id id_of_placed(LevelName name) noexcept { return Id{level_mark | name % level_mark}; }

    /// That of a member, dead or alive, or a ghost; else null.
    [[nodiscard]] entt::entity handle_of(Id id) const noexcept { return handles_.find(id); }
    /// A member takes its id from a ghost, which is left for forget_ghost().
    void enter(std::span<const Resident> residents);
    void enter(const Resident& resident) { enter(std::span{&resident, 1}); }

    /// For members, in any order. It drops the stages of those that have left.
    void add_stages(StagesById stages);

    /// A new one, unless the id has one. Null if all are in use.
    [[nodiscard]] entt::entity ghost_of(Id id);
    void forget_ghost(entt::entity ghost);
    /// Whether they have doubled since those that nothing refers to were last forgotten.
    [[nodiscard]] bool wants_sweeping() const noexcept { return residents_->ghosts.size() > 2 * swept_ + 1024; }
    void note_sweep() noexcept { swept_ = residents_->ghosts.size(); }

    /// Null if it has none.
    [[nodiscard]] const Region* find(std::string_view region) const;
    [[nodiscard]] bool is_loaded(std::string_view region) const {
        return find(region) != nullptr && find(region)->is_loaded;
    }
    [[nodiscard]] RegionNumber number_of(std::string_view region);
    [[nodiscard]] Region& change(RegionNumber region) { return change().regions[region]; }
    /// Whether it has had a member since it was last vacated.
    [[nodiscard]] bool is_entered(RegionNumber region) const { return entered_[region] != 0; }
    /// Once its members have left. It keeps its number only if a level waits for it.
    void vacate(RegionNumber region);
    [[nodiscard]] const std::map<std::string, RegionNumber, std::less<>>& numbers() const noexcept { return numbers_; }

    /// Set while their listeners run.
    bool is_sending_away = false;
    /// By region, in no order. Some may be dead, or wait no longer.
    std::map<RegionNumber, std::vector<entt::entity>> waiting;
    /// Drops those that wait no longer.
    void tidy_waiting();
    /// Today's stages of the instances whose twins were removed before they had come.
    StagesByKey awaited_stages;

private:
    static constexpr unsigned counter_bits = 36;

    [[nodiscard]] Residents& change();

    std::shared_ptr<Residents> residents_ = std::make_shared<Residents>();
    HandlesById handles_;
    std::map<std::string, RegionNumber, std::less<>> numbers_;
    std::vector<RegionNumber> free_numbers_;
    std::vector<std::uint8_t> entered_;
    std::uint64_t next_id_;
    std::size_t next_ghost_ = 0;
    std::size_t swept_ = 0;
};

} // namespace keepsake::detail
