// One end of a replication over its standard input and output, for scripts/test-released-peers, which builds it against
// the release and against today's library. Usage: peer server | peer client FORMAT [edits]

#include <keepsake/keepsake.hpp>

#include <iostream>
#include <random>

namespace ks = keepsake;

namespace {

struct Spot {
    float x = 0;
};
struct Follower {
    entt::entity target = entt::null;
};
struct Hidden {};
struct Purse {
    std::string password;
};

constexpr int ticks = 300;
constexpr std::string_view end_of_turn = "turn ";

ks::Schema describe() {
    ks::Schema schema;
    schema.component<Follower>("Follower").field<&Follower::target>("target");
    schema.component<Hidden>("Hidden");
#if __has_include(<keepsake/interest.hpp>)
    schema.component<Spot>("Spot").field<&Spot::x>("x", ks::quantised(0.25));
    schema.component<Purse>("Purse").field<&Purse::password>("password").replicate({.to = ks::Audience::owner});
#else
    schema.component<Spot>("Spot").field<&Spot::x>("x");
    schema.component<Purse>("Purse").field<&Purse::password>("password");
#endif
    return schema;
}

void say(std::string_view message) {
    std::cout << message.size() << '\n' << message << std::flush;
}

/// Hands on each message of the other side's turn, and gives what ends it.
std::string hear(const std::function<void(const std::string&)>& take) {
    for (std::size_t size = 0; std::cin >> size && std::cin.ignore();) {
        std::string message(size, ' ');
        std::cin.read(message.data(), static_cast<std::streamsize>(size));
        if (message.starts_with(end_of_turn)) {
            return message.substr(end_of_turn.size());
        }
        take(message);
    }
    throw std::runtime_error{"the other side has ended"};
}

/// The same in both builds, which their checksums need not be.
std::string picture(ks::Scene& scene) {
    std::map<ks::Id, std::string> lines;
    const auto name = [](ks::Entity entity) {
        return entity && !entity.has<Hidden>() ? std::to_string(static_cast<std::uint64_t>(entity.id())) + " " : "";
    };
    for (auto [entity, spot] : scene.with<Spot>()) {
        std::string line = name(entity) + std::string{entity.name()} + std::to_string(spot.x) + " over ";
        std::ranges::for_each(entity.children(), [&](ks::Entity child) { line += name(child); });
        line += entity.has<Follower>() ? "follows " + name(scene.entity(entity.get<Follower>().target)) : "";
        lines[entity.id()] = entity.has<Hidden>() ? "" : line + "\n";
    }
    std::string all;
    std::ranges::for_each(lines, [&](const auto& line) { all += line.second; });
    return all;
}

void edit(ks::Scene& scene, std::mt19937& random) {
    std::vector<ks::Entity> all;
    for (auto [entity, spot] : scene.with<Spot>()) {
        entity.name() != "Hero" ? all.push_back(entity) : void();
    }
    const auto pick = [&] { return all[random() % all.size()]; };
    switch (all.size() < 15 ? 0 : random() % 8) {
    case 0:
        return static_cast<void>(scene.create("Fish").add<Spot>());
    case 1:
        return pick().destroy();
    case 2:
        return static_cast<void>(pick().set_parent(random() % 3 == 0 ? ks::Entity{} : pick(), 0));
    case 3:
        return static_cast<void>(pick().add<Follower>(pick().handle()));
    case 4: {
        const ks::Entity entity = pick();
        return entity.remove<Hidden>() ? void() : entity.add<Hidden>();
    }
    default:
        pick().get<Spot>().x = static_cast<float>(random() % 400) / 4;
    }
}

void serve(ks::Scene& scene) {
    ks::ReplicationServer server{
        scene, {.checksum_interval = {}, .accept = [](ks::ClientId, const ks::Delta&) { return ks::Result<void>{}; }}};
    const ks::ClientId id = server.connect(ks::ClientView{[](ks::Entity entity) { return !entity.has<Hidden>(); }});
    const ks::Entity hero = scene.create("Hero");
    hero.add<Spot>();
#if __has_include(<keepsake/interest.hpp>)
    hero.add<Purse>("swordfish");
#endif
    std::mt19937 random{18}; // NOLINT(bugprone-random-generator-seed)
    for (int tick = 0; tick < ticks; ++tick) {
        hear([&](const std::string& message) { server.receive(id, message).value(); });
        for (int edits = 0; edits < 3; ++edits) {
            edit(scene, random);
        }
        server.flush().value();
        while (const std::optional<ks::NetworkMessage> message = server.next_message(id)) {
            say(message->bytes().text());
        }
        say(std::string{end_of_turn} + picture(scene));
    }
}

void follow(ks::Scene& scene, std::string_view format, bool edits) {
    const auto fail = [](const ks::Error& cause) { throw std::runtime_error{cause.message}; };
    ks::ReplicationClient client{scene,
                                 {.format = format == "json"      ? ks::Format::json
                                            : format == "msgpack" ? ks::Format::msgpack
                                                                  : ks::Format::packed,
                                  .send_changes = edits,
                                  .on_refused = fail,
                                  .on_resync = fail}};
    for (int tick = 0; tick < ticks; ++tick) {
        if (edits && client.in_step()) {
            scene.find("Hero").get<Spot>().x = static_cast<float>(tick);
        }
        client.flush().value();
        while (const std::optional<ks::NetworkMessage> message = client.next_message()) {
            say(message->bytes().text());
        }
        say(end_of_turn);
        const std::string expected = hear([&](const std::string& message) {
            client.receive(message).value();
            message.find("swordfish") != std::string::npos ? fail(ks::reject("a private component came")) : void();
        });
        if (picture(scene) != expected || (edits && scene.find("Hero").get<Spot>().x != static_cast<float>(tick))) {
            fail(ks::reject("the replica differs in tick " + std::to_string(tick)));
        }
    }
}

} // namespace

int main(int count, char** arguments) try {
    const ks::Schema schema = describe();
    ks::Scene scene{schema};
    count > 2 ? follow(scene, arguments[2], count > 3) : serve(scene);
    return 0;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
