#pragma once

#include "support/support.hpp"

#include <keepsake/replication.hpp>

namespace keepsake::test {

/// A client whose messages the test carries by hand.
struct Guest {
    Guest(ReplicationServer& host, ReplicationClientOptions options, const ClientView& view, const Schema& schema)
        : server{host}, scene{schema}, client{scene, listening(std::move(options))}, id{server.connect(view)} {}

    /// Carries what the client has to say.
    void speak() {
        while (const auto message = client.next_message()) {
            ++said;
            EXPECT_OK(server.receive(id, message->bytes()));
        }
    }
    /// Carries at most `most` of the server's messages, and returns how many.
    int listen(int most = INT_MAX) {
        int count = 0;
        for (std::optional<NetworkMessage> message; count < most && (message = server.next_message(id)); ++count) {
            heard += message->bytes().text();
            EXPECT_OK(client.receive(message->bytes()));
        }
        return count;
    }
    void reconnect(const ClientView& view = {}) {
        server.disconnect(id);
        id = server.connect(view);
        client.restart();
    }

    ReplicationServer& server;
    std::vector<Error> refusals;
    std::vector<Error> resyncs;
    std::string heard;
    int said = 0;
    Scene scene;
    ReplicationClient client;
    ClientId id;

private:
    ReplicationClientOptions listening(ReplicationClientOptions options) {
        options.on_refused = [this](const Error& reason) { refusals.push_back(reason); };
        options.on_resync = [this](const Error& cause) { resyncs.push_back(cause); };
        return options;
    }
};

} // namespace keepsake::test
