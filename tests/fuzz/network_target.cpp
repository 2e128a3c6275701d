#include "fuzz/promises.hpp"
#include "fuzz/targets.hpp"

#include <keepsake/replication.hpp>

#include <algorithm>

namespace keepsake::test::fuzz {
namespace {

std::vector<std::string> split_messages(std::string_view text) {
    constexpr std::size_t most = 16;
    std::vector<std::string> messages;
    while (!text.empty() && messages.size() < most) {
        const std::size_t end = std::min(text.find(message_break), text.size());
        messages.emplace_back(text.substr(0, end));
        text.remove_prefix(std::min(end + message_break.size(), text.size()));
    }
    return messages;
}

/// In a buffer of its own, so that ASan sees a read past its end.
Bytes with_granted_ids(std::string message, std::uint64_t first_id) {
    for (std::size_t at = 0; (at = message.find(granted_id, at)) != std::string::npos;) {
        const auto digit = static_cast<unsigned char>(message[at + granted_id.size()]);
        message.replace(at, granted_id.size() + 1, std::to_string(first_id + digit % 16));
    }
    const ByteView bytes{message};
    return {bytes.begin(), bytes.end()};
}

/// Whatever one client sends, another stays in step.
void talk_to_server(const std::vector<std::string>& messages, Format format) {
    LiveGame game;
    ReplicationServer server{game.scene,
                             {.checksum_interval = {},
                              .server_only = {"Dice"},
                              .server_only_data = {"prices"},
                              .accept = [](ClientId, const Delta&) { return Result<void>{}; },
                              .limits = limits}};
    const ClientId stranger = server.connect(ClientView{[](Entity entity) { return entity.name() != "Lamp"; }});
    const ClientId witness = server.connect();
    listen(server);
    Scene replica{game_schema()};
    ReplicationClient client{replica, {.format = format, .on_resync = [](const Error& cause) {
                                           expect(false, "other clients stay in step", cause.message);
                                       }}};
    std::uint64_t first_id = 0;
    for (const std::string& message : messages) {
        if (const Result<void> received = server.receive(stranger, with_granted_ids(message, first_id)); !received) {
            expect(server.drop_reason(stranger).has_value(), "a client that breaks the protocol is dropped");
            return game.expect_unchanged(received.error());
        }
        while (const auto said = client.next_message()) {
            expect_ok(server.receive(witness, said->bytes()), "the server hears other clients");
        }
        expect_ok(server.flush(), "the server can send its world");
        while (const auto sent = server.next_message(witness)) {
            expect_ok(client.receive(sent->bytes()), "other clients understand the server");
        }
        while (const auto sent = server.next_message(stranger)) {
            const std::string_view text = sent->bytes().text();

            const Value header = expect_ok(from_json(text.substr(0, text.find('\n'))), "a header is JSON");
            first_id = header["firstId"].as<std::uint64_t>().value_or(first_id);
            if (header["type"] == "refused") {
                game.expect_unchanged(reject(header["message"].as<std::string>().value_or("")));
            } else if (header["type"] == "accepted") {
                game.expect_all_or_nothing(Result<void>{}, format);
            }
        }
    }
}

void talk_to_client(const std::vector<std::string>& messages, Format format) {
    Scene scene{game_schema()};
    scene.use_prefabs(game_prefabs());
    scene.create("Cursor");
    const bool sends = messages.front().find("firstId") != std::string::npos;
    ReplicationClient client{scene,
                             {.send_changes = sends,
                              .share = [](Entity entity) { return entity.name() == "Cursor"; },
                              .on_refused = expect_readable,
                              .on_resync = expect_readable,
                              .limits = limits}};
    for (const std::string& message : messages) {
        listen(client);
        const ByteView bytes{message};
        if (const Result<void> received = client.receive(Bytes{bytes.begin(), bytes.end()}); !received) {
            expect_readable(received.error());
            client.restart();
        }
        if (const Entity hero = scene.find("Hero"); sends && hero) {
            hero.set_update_order(hero.update_order() == 1 ? 2 : 1);
        }
        expect_ok(client.flush(), "a replica's changes can be sent");
    }
    expect_ok(client.update(60), "a replica checks itself");
    expect(static_cast<bool>(scene.find("Cursor")) || sends, "the client's own entities stay");
    Bytes save;
    expect_ok(scene.save(save, {.format = format}), "a replica saves");
    expect_ok(scene.load(save), "a replica's save loads");
}

} // namespace

void read_messages(ByteView input) {
    const std::vector<std::string> messages = split_messages(input.text());
    if (!messages.empty()) {
        const bool is_from_client = messages.front().find("hello") != std::string::npos;
        (is_from_client ? talk_to_server : talk_to_client)(messages, Choices{input}.format());
    }
}

} // namespace keepsake::test::fuzz
