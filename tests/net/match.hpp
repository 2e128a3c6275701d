#pragma once

#include "net/guest.hpp"
#include "net/world.hpp"

#include <keepsake/prefabs.hpp>

#include <list>

namespace keepsake::test {

/// In steps of `spot_step` on the wire.
struct Spot {
    float x = 0;
    float y = 0;
    float z = 0;
};
inline constexpr float spot_step = 1 / 64.0F;
/// Only for its owner.
struct Purse {
    int gold = 0;
    std::string password;
    entt::entity banker = entt::null;
};
/// Every fourth tick.
struct Mood {
    int level = 0;
};
struct Bag {
    std::vector<int> items;
};

/// From 0 to 100, and never 13.
struct Fire {
    entt::entity target = entt::null;
    int power = 0;
};
struct Hit {
    entt::entity victim = entt::null;
    std::string cry;
};
struct Stride {
    float x = 0;
};

/// Those, with Follower, Grudges and Hidden.
[[nodiscard]] const Schema& match_schema();
/// A "Cart" with two wheels, and a purse.
[[nodiscard]] const Prefabs& match_prefabs();

/// A server with a grid, which has each update checked.
struct Match {
    explicit Match(ReplicationServerOptions options = {.checksum_interval = {}}, InterestGridOptions cells = {10, 2});

    Entity place(std::string_view name, float x, float y = 0, float z = 0);
    Guest& join(const ClientView& view = {}, ReplicationClientOptions options = {});
    /// Everybody sends and receives once.
    void tick(int times = 1);
    /// Whether the guest has all that the server says that it sees, as the server has it, and no more.
    [[nodiscard]] testing::AssertionResult is_shown(const Guest& guest, bool compares_moods = true) const;

    Scene scene{match_schema()};
    InterestGrid grid;
    ReplicationServer server;
    std::list<Guest> guests;
};

/// Of the Replicated entities, sorted.
[[nodiscard]] std::vector<std::string> names_seen(const Guest& guest);

} // namespace keepsake::test
