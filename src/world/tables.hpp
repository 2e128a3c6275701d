#pragma once

#include "world/sql.hpp"

#include <keepsake/id.hpp>
#include <keepsake/world_database.hpp>

#include <chrono>
#include <optional>
#include <vector>

// The tables of a world; docs/regions.md lists them. A server's number is its fencing token: every write first updates
// the server's row, and whoever takes a region from it deletes that row.

namespace keepsake::detail {

/// Set in the id of an entity of a level. The database remembers those when they are dead too.
inline constexpr std::uint64_t level_mark = std::uint64_t{1} << 62;
[[nodiscard]] constexpr bool is_of_a_level(Id id) noexcept {
    return (static_cast<std::uint64_t>(id) & level_mark) != 0;
}

/// Entities on their way into a region, as a packed save.
struct Parcel {
    Id number = no_id;
    std::string region;
    Bytes save;
};

struct StoredRegion {
    /// The checkpoint, and then the deltas. None if it holds nothing.
    std::vector<Bytes> parts;
    std::vector<Parcel> parcels;
};

/// One transaction.
struct Batch {
    struct Part {
        std::string region;
        /// 0 is a checkpoint, which replaces all parts. An empty one only deletes them.
        std::int64_t number = 0;
        Bytes bytes = {};
    };

    /// Rising. A batch is written once, however often it is sent.
    std::uint64_t commit = 0;
    std::vector<Part> parts = {};
    std::vector<Parcel> sent = {};
    std::vector<Id> received = {};
    /// Both are sorted.
    std::vector<Id> born = {};
    std::vector<Id> dead = {};
    std::vector<std::string> released = {};

    [[nodiscard]] bool empty() const noexcept;
    [[nodiscard]] std::uint64_t bytes() const noexcept;
};

/// Fails the transaction unless the database holds a world that this release can read.
void check_world(SqlTransaction& sql);
[[nodiscard]] std::vector<RegionInfo> list_regions(SqlTransaction& sql);
[[nodiscard]] StoredRegion read_region(SqlTransaction& sql, std::string_view region, const Limits& limits);
void copy_world(SqlTransaction& from, SqlTransaction& to);

[[nodiscard]] std::string region_text(std::string_view region);
[[nodiscard]] std::string parcel_text(std::string_view region);

/// One server's use of a database. Once its leases are lost, each call that needs them fails with `conflict`.
class Session {
public:
    /// Creates the tables if there are none.
    static Result<Session> open(std::unique_ptr<SqlConnection> connection, std::string server,
                                std::chrono::milliseconds lease);

    /// No other has had it, or will.
    [[nodiscard]] std::int64_t number() const noexcept { return number_; }
    [[nodiscard]] bool is_fenced_out() const noexcept { return is_fenced_out_; }

    Result<StoredRegion> claim(std::string_view region, const Limits& limits);
    Result<void> release(std::string_view region);
    /// It also renews the leases.
    Result<void> write(const Batch& batch);
    Result<void> renew();
    /// Those for its regions that are not `known`.
    Result<std::vector<Parcel>> parcels(FunctionRef<bool(Id)> known);
    /// Those of the entities that were destroyed. One of a level that was never written was not.
    Result<std::vector<Id>> find_dead(std::vector<Id> entities);
    /// Those of a level's that were ever written; sorted.
    Result<std::vector<Id>> find_written(std::span<const Id> entities);
    Result<bool> is_world_empty();
    Result<void> end();

private:
    Session() = default;

    /// Locks the server's row, and returns its last commit.
    std::int64_t fence(SqlTransaction& sql);
    void fence_out(SqlTransaction& sql);

    std::unique_ptr<SqlConnection> connection_;
    std::int64_t number_ = 0;
    std::int64_t lease_ = 0;
    bool is_fenced_out_ = false;
};

} // namespace keepsake::detail
