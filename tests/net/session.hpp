#pragma once

#include "net/guest.hpp"
#include "net/world.hpp"
#include "support/support.hpp"

#include <list>

namespace keepsake::test {

/// Every delta has a checksum, unless a test says otherwise.
struct Session {
    explicit Session(ReplicationServerOptions options = {}, bool sums_all = true)
        : server{scene, [&] {
                     options.checksum_interval = sums_all ? std::chrono::seconds{0} : options.checksum_interval;
                     return std::move(options);
                 }()} {}

    Guest& join(ReplicationClientOptions options = {}, const ClientView& view = {},
                const Schema& schema = net_schema()) {
        Guest& guest = guests.emplace_back(server, std::move(options), view, schema);
        tick();
        return guest;
    }

    /// Everybody sends and receives once.
    void tick(int times = 1) {
        for (; times > 0; --times) {
            for (Guest& guest : guests) {
                EXPECT_OK(guest.client.flush());
                guest.speak();
            }
            EXPECT_OK(server.flush());
            for (Guest& guest : guests) {
                guest.listen();
            }
        }
    }

    Scene scene{net_schema()};
    ReplicationServer server;
    std::list<Guest> guests;
};

} // namespace keepsake::test
