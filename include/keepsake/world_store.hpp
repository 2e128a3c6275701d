#pragma once

/// @file
/// Keeps a world in a database, region by region, and writes only what has changed. See docs/regions.md.

#include <keepsake/entity.hpp>
#include <keepsake/migration.hpp>
#include <keepsake/world_database.hpp>

#include <chrono>
#include <functional>

namespace keepsake {
namespace detail {
class WorldState;
} // namespace detail

/// How a WorldStore divides the world, and who it is among several.
struct WorldStoreOptions {
    /// The region of an entity without a parent: up to 255 bytes of UTF-8, or empty to keep it with the scene data. It
    /// is asked when the entity's saved components have changed, so it must go by those, and must not change the world.
    std::function<std::string(Entity)> region_of = {};
    /// Opening under a name ends the leases of the server that had it, so a restart need not wait for them. Unless set,
    /// all that open one SQLite file have the same name, and each that opens a PostgreSQL database has its own.
    std::string server = {};
    /// After this long without a word from a server, others may take its regions. From 1 ms to 24 days.
    std::chrono::milliseconds lease = std::chrono::seconds{30};
    /// How often it looks for entities that other servers have sent to its regions. From 1 ms to 24 days.
    std::chrono::milliseconds poll_interval = std::chrono::milliseconds{100};
    /// Whether this server loads and writes the scene data and resources. Only one at a time can.
    bool scene_data = true;
    /// Starts a new world from the game that the scene holds, Placed entities and destroyed ones included. Else those
    /// are a level as it was built. `open` fails if the database has any region.
    bool import_scene = false;
    /// For each region.
    Limits limits = {};
};

/// Entities that have come into the scene from the database.
struct RegionReport {
    /// Where they are.
    std::string region = {};
    /// Those that the database had, Placed ones too.
    std::vector<Entity> entities = {};
    /// As of any load.
    std::vector<Warning> warnings = {};
    /// In the order that they first ran.
    std::vector<MigrationRun> migrations = {};
};

/// A region, or entities that were sent to one, that could not be loaded. They stay in the database as they were.
struct RegionFailure {
    /// Its name.
    std::string region;
    /// `conflict` if another server holds it.
    Error error;
};

/// What WorldStore::update() has taken in.
struct WorldUpdate {
    /// The regions that load_async() asked for. The first call also tells of the scene data, as the region without a
    /// name.
    std::vector<RegionReport> loaded;
    /// Entities that have walked into a loaded region from one that is not.
    std::vector<RegionReport> arrived;
    /// Of either kind.
    std::vector<RegionFailure> failed;
    /// What a save would have warned of, for the commits since the last call: the first hundred that differ.
    std::vector<Warning> warnings = {};
};

/// The scene must outlive it. Call it on the scene's thread, and not from a listener or hook.
class WorldStore {
public:
    /// Sets the database up if it is new, and loads the scene data. `newer_format` if a later release has written it.
    static Result<WorldStore> open(WorldDatabase database, Scene& scene, WorldStoreOptions options);

    WorldStore(WorldStore&& other) noexcept;
    WorldStore& operator=(WorldStore&& other) noexcept;
    /// Tries once more to write the commits that wait, and gives up the leases. It does not commit; close() does.
    ~WorldStore();

    /// Takes the region's lease and brings its entities into the scene. One that was never written is empty, and one
    /// that is loaded gives an empty report. On failure the scene is unchanged.
    Result<RegionReport> load(std::string_view region);
    /// The same, but a worker reads it, and an update() brings it in.
    void load_async(std::string_view region);
    /// Commits, and takes the region's entities out of the scene, which does not count as their destruction. Returns
    /// the commit's number. On failure the region stays.
    Result<std::uint64_t> unload(std::string_view region);
    /// Call it once a frame. It waits for the database only to ask about Placed entities that a region has never met.
    WorldUpdate update();

    /// Hands all that has changed to the worker, which writes it in one transaction, and returns the commit's number.
    /// Entities that have walked into a region which is not loaded leave the scene now.
    ///
    /// It fails with the database's error while an earlier commit cannot be written. The changes are kept even then,
    /// and the worker goes on trying. Only `conflict` is final: another server has taken the regions.
    Result<std::uint64_t> commit();
    /// The number of the newest commit that is on disk, as are all before it; 0 if none is.
    [[nodiscard]] std::uint64_t durable() const;
    /// Returns once every commit is durable, or has failed again.
    Result<void> wait();
    /// Unloads all regions and waits. After success, every call that can fail does.
    Result<void> close();

    /// True while entities are being taken out of the scene that live on, for listeners that must tell that from a
    /// death. It is the one call that they may make.
    [[nodiscard]] bool is_unloading() const noexcept;
    /// False while it is only being read.
    [[nodiscard]] bool is_loaded(std::string_view region) const;
    /// By name, without that of the scene data.
    [[nodiscard]] std::vector<std::string> loaded() const;
    /// The id that an entity has in every region, on every server and in exports. `no_id` until its first commit.
    [[nodiscard]] Id id_of(Entity entity) const;
    /// Null unless the entity with this id is loaded.
    [[nodiscard]] Entity find(Id id) const;
    /// The bytes of saves and deltas that have reached the database since it was opened.
    [[nodiscard]] std::uint64_t bytes_written() const;

private:
    explicit WorldStore(std::unique_ptr<detail::WorldState> state) noexcept;

    std::unique_ptr<detail::WorldState> state_;
};

} // namespace keepsake
