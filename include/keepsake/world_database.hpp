#pragma once

/// @file
/// The database under a WorldStore, and what can be done with it without the game. See docs/regions.md.

#include <keepsake/bytes.hpp>
#include <keepsake/error.hpp>
#include <keepsake/limits.hpp>
#include <keepsake/result.hpp>
#include <keepsake/snapshot.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace keepsake {
namespace detail {
class SqlConnection;
} // namespace detail

/// What a database holds of one region.
struct RegionInfo {
    /// Empty for that of the scene data. Unchecked text from the database: show it through printable().
    std::string name;
    /// Of its checkpoint, its deltas and its arrivals.
    std::uint64_t bytes = 0;
    /// The commits that are not yet folded into the checkpoint.
    std::size_t deltas = 0;
    /// The groups of entities that have walked in, and that its owner has not yet committed.
    std::size_t arrivals = 0;
    /// The server that holds its lease; empty if none does.
    std::string server = {};
};

/// Regions as an ordinary save.
struct WorldExport {
    /// For encode().
    Snapshot snapshot;
    /// Among them each reference that leads out of what was exported, and is null there.
    std::vector<Warning> warnings;
};

/// One connection, which SqliteDatabase::open or PostgresDatabase::open makes. It is for one thread at a time. Each
/// call sees the world as one commit left it, and may run while servers use the database.
class WorldDatabase {
public:
    WorldDatabase(WorldDatabase&& other) noexcept;
    WorldDatabase& operator=(WorldDatabase&& other) noexcept;
    ~WorldDatabase();

    /// Those that hold anything, by name.
    Result<std::vector<RegionInfo>> regions();
    /// With its deltas and its arrivals.
    Result<WorldExport> export_region(std::string_view name, const Limits& limits = {});
    /// All regions and the scene data. It fails if regions were last written at different scene versions.
    Result<WorldExport> export_all(const Limits& limits = {});
    /// Copies the world, one region in memory at a time. `target` may be of the other kind, and must hold no world.
    Result<void> copy_to(WorldDatabase& target);

protected:
    /// For the two kinds.
    explicit WorldDatabase(std::unique_ptr<detail::SqlConnection> connection) noexcept;

private:
    friend class WorldStore;
    std::unique_ptr<detail::SqlConnection> connection_;
};

} // namespace keepsake
