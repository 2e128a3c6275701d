#include "model/game.hpp"
#include "support/support.hpp"

#include <stdexcept>

namespace keepsake::test::exception_elsewhere_test {
namespace {

using namespace model;

/// While it lives, every callback of the game throws.
class Throwing {
public:
    Throwing() {
        on_callback = [] { throw std::runtime_error{"the game says no"}; };
    }
    Throwing(const Throwing&) = delete;
    Throwing& operator=(const Throwing&) = delete;
    ~Throwing() { on_callback = nullptr; }
};

class FullDisk final : public Storage {
public:
    Result<std::vector<std::string>> names() override { return memory_.names(); }
    Result<StoredSave> read(std::string_view name, std::size_t backup, const Limits& limits) override {
        return memory_.read(name, backup, limits);
    }
    Result<Bytes> read_start(std::string_view name, std::size_t backup, std::uint64_t count) override {
        return memory_.read_start(name, backup, count);
    }
    Result<Revision> write(std::string_view name, ByteView bytes, const StorageWriteOptions& options) override {
        return name == "full" ? throw std::runtime_error{"the disk is full"} : memory_.write(name, bytes, options);
    }
    Result<void> remove(std::string_view name) override { return memory_.remove(name); }

private:
    MemoryStorage memory_;
};

TEST(BackgroundExceptions, ReachWhoeverWaitsAndLaterSavesGoOn) {
    Game game;
    game.build_level();
    SaveSlots slots{std::make_shared<FullDisk>()};
    {
        const Throwing throwing;
        EXPECT_THROW(static_cast<void>(slots.save_async("auto", game)), std::runtime_error);
    }
    EXPECT_THROW(static_cast<void>(slots.save_async("full", game).wait()), std::runtime_error);
    EXPECT_THROW(static_cast<void>(slots.wait()), std::runtime_error);

    EXPECT_OK(slots.save_async("auto", game).wait());
    EXPECT_OK(slots.wait());
    EXPECT_OK(slots.load("auto", game));
}

class ReplicationExceptions : public testing::Test {
protected:
    void talk() {
        for (int round = 0; round < 3; ++round) {
            client.update(1).value();
            while (const auto message = client.next_message()) {
                server.receive(id, message->bytes()).value();
            }
            server.flush().value();
            deliver();
        }
    }
    void deliver() {
        while (const auto message = server.next_message(id)) {
            client.receive(message->bytes()).value();
        }
    }
    void play() {
        talk();
        world.build_level();
        world.find("gate").get<Stats>().tint = 3;
    }

    Game world;
    ReplicationServer server{world};
    ClientId id = server.connect();
    Game replica;
    ReplicationClient client{replica};
};

TEST_F(ReplicationExceptions, AReplicaCatchesUpAfterOneInAnUpdate) {
    play();
    ASSERT_OK(server.flush());
    {
        static int calls_left = 0;
        // Past the converters and validators, so that a listener throws in the middle of the changes.
        calls_left = 7;
        on_callback = [] {
            if (calls_left-- == 0) {
                throw std::runtime_error{"the game says no"};
            }
        };
        EXPECT_THROW(deliver(), std::runtime_error);
        on_callback = nullptr;
    }
    EXPECT_TRUE(replica.is_half_written());

    // The listener that threw has not done its work, and only the game can make up for that.
    for (const entt::entity placed : replica.registry().view<Place>()) {
        replica.registry().emplace_or_replace<Shadow>(placed);
    }
    talk();
    EXPECT_EQ(difference(picture_of(world), picture_of(replica)), "");
    EXPECT_FALSE(replica.is_half_written());
}

TEST_F(ReplicationExceptions, AServerGoesOnAfterOneInAFlush) {
    play();
    {
        const Throwing throwing;
        EXPECT_THROW(static_cast<void>(server.flush()), std::runtime_error);
    }
    talk();
    EXPECT_EQ(difference(picture_of(world), picture_of(replica)), "");
}

} // namespace
} // namespace keepsake::test::exception_elsewhere_test
