#include "../cases.hpp"
#include "../check.hpp"
#include "../heap.hpp"
#include "by_hand.hpp"

#include <keepsake/replication.hpp>

#include <cmath>

namespace bench {
namespace {

namespace ks = keepsake;
using plain::Transform;

constexpr int ticks_per_second = 30;

/// A server's clients. They get their messages only at the end, so that they do not share its cache.
class Crowd {
public:
    explicit Crowd(plain::World& world) : world_{world}, server_{world.scene} {}

    void join(const ks::ClientView& view) {
        server_.receive(ids_.emplace_back(server_.connect(view)), hello_.bytes()).value();
    }

    void tick() {
        server_.flush().value();
        for (std::size_t player = 0; player < ids_.size(); ++player) {
            while (std::optional<ks::NetworkMessage> message = server_.next_message(ids_[player])) {
                sent_.emplace_back(player, std::move(*message));
            }
        }
    }

    /// Puts the messages of the last ticks away, and gives their size.
    std::size_t store() {
        std::size_t bytes = 0;
        for (auto& [player, message] : sent_) {
            bytes += message.bytes().size();
            inboxes_[player].push_back(std::move(message));
        }
        sent_.clear();
        return bytes;
    }
    void discard() { sent_ = {}; }

    /// Each replica has the entities that are near its avatar, to the nearest step, and no others.
    void check_replicas() {
        for (const auto& [player, inbox] : inboxes_) {
            ks::Scene replica{plain::schema()};
            ks::ReplicationClient client{replica};
            for (const ks::NetworkMessage& message : inbox) {
                client.receive(message.bytes()).value();
            }
            std::size_t near = 0;
            for (const auto [entity, place] : world_.scene.registry().view<Transform>().each()) {
                if (world_.is_near(world_.walkers[player], entity)) {
                    ++near;
                    check_copy(world_.scene.entity(entity), replica.find(world_.scene.entity(entity).id()));
                }
            }
            check(client.in_step() && replica.entity_count() == near, "a replica has more than its view");
        }
    }

private:
    static void check_copy(ks::Entity real, ks::Entity copy) {
        check(copy && copy.get<plain::Kind>().model == real.get<plain::Kind>().model &&
                  copy.get<plain::Health>().hp == real.get<plain::Health>().hp,
              "a replica lacks an entity of its view");
        const Transform& place = real.get<Transform>();
        const Transform& sent = copy.get<Transform>();
        const float off =
            std::max({std::abs(place.x - sent.x), std::abs(place.y - sent.y), std::abs(place.z - sent.z)});
        check(off <= 0.501F / plain::steps_per_metre &&
                  std::abs(place.yaw - sent.yaw) <= 0.501F * plain::turn / plain::steps_per_turn,
              "a replica has an entity in another place");
    }

    plain::World& world_;
    ks::ReplicationServer server_;
    ks::NetworkMessage hello_ = ks::ReplicationClient{world_.scene}.next_message().value();
    std::vector<ks::ClientId> ids_;
    std::vector<std::pair<std::size_t, ks::NetworkMessage>> sent_;
    std::map<std::size_t, std::vector<ks::NetworkMessage>> inboxes_;
};

/// Without a margin, which the server by hand lacks too.
ks::InterestGrid grid_of(const plain::World& world) {
    return {world.scene,
            [](const Transform& place) { return ks::Point{place.x, place.y}; },
            {.cell = plain::cell_size, .margin = 0}};
}

ks::ClientView view_of(const plain::World& world, const ks::InterestGrid& grid, std::size_t player) {
    return ks::ClientView::around(grid, world.scene.entity(world.walkers[player]), plain::radius);
}

void note_traffic(benchmark::State& state, std::size_t bytes) {
    state.counters["bytes"] =
        static_cast<double>(bytes * ticks_per_second) / static_cast<double>(state.iterations()) / plain::players;
}

void time_crowd(plain::World& world, Crowd& crowd, benchmark::State& state, const std::function<void()>& look = {}) {
    // The first look after the snapshots still allocates.
    crowd.tick();
    crowd.tick();
    crowd.store();
    std::size_t bytes = 0;
    for ([[maybe_unused]] const auto iteration : state) {
        state.PauseTiming();
        bytes += crowd.store();
        world.tick();
        look ? look() : void();
        state.ResumeTiming();
        crowd.tick();
    }
    note_traffic(state, bytes + crowd.store());
    crowd.check_replicas();
}

void time_interest(std::size_t percent, benchmark::State& state, std::size_t size) {
    plain::World world{size, percent};
    const ks::InterestGrid grid = grid_of(world);
    Crowd crowd{world};
    for (std::size_t player = 0; player < plain::players; ++player) {
        crowd.join(view_of(world, grid, player));
    }
    time_crowd(world, crowd, state);
}

void time_interest_by_hand(std::size_t percent, benchmark::State& state, std::size_t size) {
    plain::World world{size, percent};
    by_hand::Server server{world.scene.registry()};
    std::vector<by_hand::Server::Client> clients;
    clients.reserve(plain::players);
    for (std::size_t player = 0; player < plain::players; ++player) {
        clients.push_back({static_cast<std::uint32_t>(entt::to_entity(world.walkers[player]))});
    }
    by_hand::Message message;
    std::vector<by_hand::Message> inbox;
    std::size_t bytes = 0;
    const auto serve = [&] {
        for (by_hand::Server::Client& client : clients) {
            server.write(client, message);
            bytes += message.size();
        }
    };
    serve();
    bytes = 0;
    for ([[maybe_unused]] const auto iteration : state) {
        state.PauseTiming();
        inbox.push_back(message);
        world.tick();
        state.ResumeTiming();
        server.take(world.walkers);
        serve();
    }
    note_traffic(state, bytes);
    by_hand::Replica replica;
    inbox.push_back(message);
    std::ranges::for_each(inbox, [&](const by_hand::Message& next) { replica.read(next); });
    for (const by_hand::Replica::Ghost& ghost : replica.ghosts) {
        check(ghost.place == by_hand::quantise(world.scene.registry().get<Transform>(entt::entity{ghost.id})),
              "the replica by hand has an entity in another place");
    }
}

/// What one client takes with all that is shared, and what each further one adds.
void measure_memory(benchmark::State& state, std::size_t size) {
    plain::World world{size, 10};
    const ks::InterestGrid grid = grid_of(world);
    for ([[maybe_unused]] const auto iteration : state) {
        const auto held = [before = heap_in_use().value_or(0)] {
            return static_cast<double>(heap_in_use().value_or(0) - before);
        };
        Crowd crowd{world};
        const auto play = [&](std::size_t first, std::size_t end) {
            for (std::size_t player = first; player < end; ++player) {
                crowd.join(view_of(world, grid, player));
            }
            for (int tick = 0; tick < ticks_per_second; ++tick) {
                world.tick();
                crowd.tick();
                crowd.discard();
            }
            return held();
        };
        const double shared = state.counters["shared_heap"] = play(0, 1);
        state.counters["heap"] = play(1, plain::players + 1) - shared;
        state.counters["clients"] = plain::players;
    }
}

void measure_one_float(benchmark::State& state, std::size_t size) {
    struct Fuel {
        float left = 0;
    };
    ks::Schema schema;
    schema.component<Fuel>("Fuel").field<&Fuel::left>("left");
    ks::Scene scene{schema};
    ks::Entity last;
    for (std::size_t i = 0; i < size; ++i) {
        (last = scene.create()).add<Fuel>();
    }
    ks::Scene replica{schema};
    ks::ReplicationServer server{scene};
    ks::ReplicationClient client{replica};
    const ks::ClientId id = server.connect();
    server.receive(id, client.next_message().value().bytes()).value();
    const auto tick = [&] {
        server.flush().value();
        while (const std::optional<ks::NetworkMessage> message = server.next_message(id)) {
            state.counters["bytes"] = static_cast<double>(message->bytes().size());
            client.receive(message->bytes()).value();
        }
    };
    tick();
    for ([[maybe_unused]] const auto iteration : state) {
        last.get<Fuel>().left += 0.37F;
        tick();
    }
    state.counters["floats"] = 1;
    check(replica.find(last.id()).get<Fuel>().left == last.get<Fuel>().left, "the float has not arrived");
}

/// The same views as functions. Fewer players keep the case short: both sides grow with their number.
class Predicates {
public:
    static constexpr std::size_t count = 64;

    explicit Predicates(plain::World& world) : world_{world} {
        look();
        for (const Transform& eye : eyes_) {
            all.emplace_back([&places = world.scene.registry().storage<Transform>(), &eye](ks::Entity entity) {
                const Transform& place = places.get(entity.handle());
                const double x = double{place.x} - double{eye.x};
                const double y = double{place.y} - double{eye.y};
                return x * x + y * y <= double{plain::radius} * double{plain::radius};
            });
        }
    }

    void look() {
        for (std::size_t player = 0; player < count; ++player) {
            eyes_[player] = world_.scene.registry().get<Transform>(world_.walkers[player]);
        }
    }

    std::vector<std::function<bool(ks::Entity)>> all;

private:
    plain::World& world_;
    std::array<Transform, count> eyes_;
};

void time_predicates(benchmark::State& state, std::size_t size) {
    plain::World world{size, 1};
    Predicates predicates{world};
    Crowd crowd{world};
    std::ranges::for_each(predicates.all, [&](const auto& sees) { crowd.join(ks::ClientView{sees}); });
    time_crowd(world, crowd, state, [&] { predicates.look(); });
    state.counters.clear();
}

void time_predicates_alone(benchmark::State& state, std::size_t size) {
    plain::World world{size, 1};
    Predicates predicates{world};
    const entt::sparse_set& pool = world.scene.registry().storage<Transform>();
    std::size_t seen = 0;
    for ([[maybe_unused]] const auto iteration : state) {
        for (const std::function<bool(ks::Entity)>& sees : predicates.all) {
            for (const entt::entity entity : std::span{pool.data(), pool.size()}) {
                seen += sees(world.scene.entity(entity)) ? 1U : 0U;
            }
        }
    }
    check(seen != 0, "the predicates see nothing");
}

} // namespace

void add_interest_cases() {
    for (const std::size_t percent : {1U, 10U}) {
        const std::string job = "interest_" + std::to_string(percent);
        add_case(job + "/keepsake", std::bind_front(time_interest, percent), {reference_size});
        add_case(job + "/by_hand", std::bind_front(time_interest_by_hand, percent), {reference_size});
    }
    add_case("interest_memory/keepsake", measure_memory, {reference_size});
    add_case("interest_one_float/keepsake", measure_one_float, {reference_size});
    add_case("interest_predicates/keepsake", time_predicates, {reference_size});
    add_case("interest_predicates/alone", time_predicates_alone, {reference_size});
}

} // namespace bench
