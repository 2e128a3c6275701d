#include "net/match.hpp"

#include <keepsake/file.hpp>
#include <keepsake/schema.hpp>

#include <bit>
#include <cmath>
#include <numeric>

namespace keepsake::test::wire_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Wire : public testing::Test, public Match {
protected:
    /// The bytes of the next tick.
    std::size_t cost() {
        guest.heard.clear();
        tick();
        EXPECT_TRUE(is_shown(guest));
        return guest.heard.size();
    }

    Entity hero = place("Hero", 1000);
    Guest& guest = join();
};

TEST_F(Wire, Protocol2IsAgreedOnlyForThePackedFormat) {
    EXPECT_EQ(guest.client.protocol(), 2);
    EXPECT_EQ(join({}, {.max_protocol = 1}).client.protocol(), 1);
    EXPECT_EQ(join({}, {.format = Format::json}).client.protocol(), 1);
}

TEST_F(Wire, AStepCostsAByteAndLessThanAStepNothing) {
    hero.get<Spot>().x += spot_step / 4;
    EXPECT_EQ(cost(), 0);
    hero.get<Spot>().x += 9 * spot_step;
    EXPECT_EQ(cost(), 13);
    EXPECT_TRUE(guest.heard.starts_with("{}\n"));

    Bytes save;
    ASSERT_OK(scene.save(save));
    Scene loaded{match_schema()};
    ASSERT_OK(loaded.load(save));
    EXPECT_EQ(loaded.find("Hero").get<Spot>().x, 1000 + 9.25F * spot_step);
    EXPECT_EQ(guest.scene.find("Hero").get<Spot>().x, 1000 + 9 * spot_step);
}

TEST_F(Wire, NumbersThatNoStepCanHoldArriveAsTheyAre) {
    for (const float x : {INFINITY, 3e38F, NAN, 1.0F, -1e15F, 16777216.0F}) {
        hero.get<Spot>().x = x;
        tick();
        EXPECT_EQ(std::bit_cast<std::uint32_t>(guest.scene.find("Hero").get<Spot>().x),
                  std::bit_cast<std::uint32_t>(x));
    }
    EXPECT_THAT(guest.resyncs, IsEmpty());
}

TEST_F(Wire, ALayoutGoesOnceAndALargeContainerByItsChangedElements) {
    std::vector<int>& items = hero.add<Bag>(std::vector<int>(10'000)).items;
    std::iota(items.begin(), items.end(), 0);
    EXPECT_GT(cost(), 40'000);
    items[5000] = -1;
    items.insert(items.begin() + 70, -2);
    EXPECT_LT(cost(), 50);
    scene.create().add<Bag>();
    EXPECT_LT(cost(), 17);
}

TEST_F(Wire, AChildOfALargeFamilyCostsNoMoreThanAnother) {
    for (int i = 0; i < 500; ++i) {
        scene.create().set_parent(hero);
    }
    tick();
    scene.create().set_parent(hero, 250);
    EXPECT_LT(cost(), 50);
}

TEST_F(Wire, AReplicaMayGrowToTheLargerOfItsLimits) {
    const Guest& careful = join({}, {.limits = {.max_input_bytes = 10'000, .max_decompressed_bytes = 100}});
    for (int bags = 1; bags <= 3; ++bags) {
        scene.create().add<Bag>(std::vector<int>(1000));
        tick();
        EXPECT_EQ(careful.resyncs.size(), bags == 3 ? 1 : 0) << bags;
    }
    EXPECT_THAT(careful.resyncs, ElementsAre(problem(ErrorCode::limit_exceeded, "10000 bytes")));
}

struct Gauge {
    std::array<double, 2> needles{};
    float level = 1;
};

TEST(Quantised, ReachesIntoArraysAndStaysInsideARange) {
    Schema schema;
    schema.component<Gauge>("Gauge")
        .field<&Gauge::needles>("needles", quantised(0.5))
        .field<&Gauge::level>("level", quantised(1), range(0.25, 5));
    Scene world{schema};
    world.create("Dial").add<Gauge>(Gauge{{0.7, -1.3}, 0.3F});
    ReplicationServer server{world};
    Guest guest{server, {}, {}, schema};
    guest.speak();
    ASSERT_OK(server.flush());
    guest.listen();
    EXPECT_THAT(guest.scene.find("Dial").get<Gauge>().needles, ElementsAre(0.5, -1.5));
    EXPECT_EQ(guest.scene.find("Dial").get<Gauge>().level, 0.3F);
}

TEST(Quantised, OnWhatHasNoFloatIsAMistakeOfTheSchema) {
    Schema schema;
    schema.component<Bag>("Bag").field<&Bag::items>("items", quantised(1));
    EXPECT_DEATH(Scene{schema}, "quantised needs a float.*Bag.items");
}

/// Each message of a file, which has a line with its size before each.
std::vector<std::string> recorded(const char* name) {
    const Bytes bytes = read_file(std::filesystem::path{KEEPSAKE_TEST_DATA} / "protocol-2" / name).value();
    std::vector<std::string> messages;
    for (std::string_view rest = ByteView{bytes}.text(); !rest.empty();) {
        const std::size_t start = rest.find('\n') + 1;
        rest.remove_prefix(
            start + messages.emplace_back(rest.substr(start, std::stoul(std::string{rest.substr(0, start)}))).size());
    }
    return messages;
}

TEST(RecordedExchange, TheServersSideIsUnderstood) {
    Scene replica{match_schema()};
    ReplicationClient client{replica, {.on_resync = [](const Error& cause) { ADD_FAILURE() << cause.message; }}};
    std::vector<std::string> hits;
    client.on<Hit>(
        [&](const Hit& hit) { hits.push_back(hit.cry + " " + std::string{replica.entity(hit.victim).name()}); });
    for (const std::string& message : recorded("server.bin")) {
        ASSERT_OK(client.receive(message));
    }
    EXPECT_EQ(client.protocol(), 2);
    EXPECT_EQ(client.server_tick(), 4);
    EXPECT_EQ(client.last_taken(), 2);
    EXPECT_THAT(hits, ElementsAre("ouch Wolf"));
    const Entity hero = replica.find("Hero");
    EXPECT_EQ(hero.get<Spot>().x, 3.5F);
    EXPECT_EQ(hero.get<Purse>().gold, -70'000);
    EXPECT_EQ(hero.get<Bag>().items.size(), 41);
    EXPECT_EQ(hero.get<Bag>().items[20], 9);
    EXPECT_EQ(replica.find("Wolf").get<Spot>().x, 5.5F);
    EXPECT_EQ(replica.find("Wolf").get<Follower>().target, hero.handle());
    EXPECT_FALSE(replica.find("Wolf").has<Mood>());
    EXPECT_EQ(replica.find("Cart").children().back().name(), "Right");
    EXPECT_FALSE(replica.find("Crow"));
    EXPECT_EQ(std::as_const(replica).data()["weather"], "rain");
}

TEST(RecordedExchange, WithAnyByteDamagedLeavesAReplicaThatSaves) {
    const std::vector<std::string> messages = recorded("server.bin");
    int refusals = 0;
    const auto follow = [&](std::size_t damaged, std::size_t place, char flips) {
        Scene replica{match_schema()};
        ReplicationClient client{replica, {.on_resync = [&](const Error&) { ++refusals; }}};
        client.on<Hit>([](const Hit&) {});
        for (std::size_t i = 0; i < messages.size(); ++i) {
            std::string message = messages[i];
            i == damaged ? void(message[place] = static_cast<char>(message[place] ^ flips)) : void();
            refusals += client.receive(message) ? 0 : 1;
        }
        Bytes save;
        return client.update(60) && replica.save(save);
    };
    for (std::size_t damaged = 1; damaged < messages.size(); ++damaged) {
        for (std::size_t place = 0; place < messages[damaged].size(); ++place) {
            for (const char flips : {'\x01', '\x86'}) {
                ASSERT_TRUE(follow(damaged, place, flips)) << damaged << ", " << place;
            }
        }
    }
    EXPECT_GT(refusals, 500);
}

TEST(RecordedExchange, TheClientsSideIsUnderstood) {
    Match match;
    match.place("Hero", 0);
    const Entity wolf = match.place("Wolf", 5);
    std::vector<float> heard;
    match.server.on<Fire>([&](ClientId, const Fire& fire) {
        heard.push_back(fire.target == wolf.handle() ? static_cast<float>(fire.power) : -1);
    });
    match.server.on<Stride>([&](ClientId, const Stride& stride) { heard.push_back(stride.x); });
    const ClientId id = match.server.connect();
    for (const std::string& message : recorded("client.bin")) {
        ASSERT_OK(match.server.receive(id, message));
    }
    EXPECT_THAT(heard, ElementsAre(42, 0.5F));
}

} // namespace
} // namespace keepsake::test::wire_test
