#include "scene/game.hpp"

#include <atomic>
#include <thread>

namespace keepsake::test::executor_test {
namespace {

using testing::Each;
using testing::SizeIs;

/// Large enough for each job to be shared out.
struct Cargo {
    std::array<std::uint32_t, 16> crates{};
};
constexpr int crowd = 8300;

Schema cargo_schema() {
    Schema schema = game_schema();
    schema.component<Cargo>("Cargo").field<&Cargo::crates>("crates");
    return schema;
}

std::vector<Entity> fill(Scene& scene, int tree_size = 3) {
    std::vector<Entity> entities;
    std::uint32_t noise = 1;
    for (int i = 0; i < crowd; ++i) {
        const Entity entity = entities.emplace_back(scene.create());
        std::ranges::generate(entity.add<Cargo>().crates, [&] { return noise = noise * 1'664'525 + 1'013'904'223; });
        if (i % tree_size != 0) {
            entity.set_parent(entities[static_cast<std::size_t>(i - i % tree_size)]);
        }
        if (i % 50 == 0) {
            entity.add<Label>(std::to_string(i));
            entity.add<Target>(entities.front().handle());
            entity.add<Enemy>();
        }
    }
    return entities;
}

/// Two threads, in the order that nothing should depend on.
Executor backwards(int& jobs) {
    return [&jobs, threads = thread_executor()](std::size_t count, const std::function<void(std::size_t)>& task) {
        ++jobs;
        threads(count, [&](std::size_t index) { task(count - 1 - index); });
    };
}

void note_thread(std::vector<std::thread::id>& ids) {
    ids.push_back(std::this_thread::get_id());
}

KEEPSAKE_EVERY_FORMAT(SharedWork);

TEST_P(SharedWork, SavesTheSameBytesAndLoadsTheSameWorld) {
    const Schema schema = cargo_schema();
    Scene scene{schema};
    fill(scene);
    const Bytes alone = save(scene);
    int save_jobs = 0;
    int load_jobs = 0;
    Scene loaded{schema};
    scene.set_executor(backwards(save_jobs));
    loaded.set_executor(backwards(load_jobs));

    EXPECT_TRUE(save(scene) == alone);
    ASSERT_OK(loaded.load(alone, {.strict = true}));

    EXPECT_EQ(first_difference(scene.capture().value(), loaded.capture().value()), std::nullopt);
    EXPECT_EQ(save_jobs, 1);
    EXPECT_EQ(load_jobs, format() == Format::packed ? 2 : 1);
}

class Helped : public testing::Test {
protected:
    Helped() { scene.set_executor(backwards(jobs)); }

    int jobs = 0;
    Schema schema = cargo_schema();
    Scene scene{schema};
};

TEST_F(Helped, ADocumentOfOneTreeIsWhole) {
    fill(scene, crowd);
    const std::string helped = saved_json(scene);
    scene.set_executor({});

    EXPECT_TRUE(saved_json(scene) == helped);
    EXPECT_EQ(jobs, 1);
}

TEST_F(Helped, ChangesAreFoundAndUndoneOnBothSidesOfEachCut) {
    const std::vector<Entity> entities = fill(scene);
    const Snapshot before = scene.capture().value();
    Tracker tracker{scene};
    for (std::size_t cut = 0; cut < crowd; cut += crowd / 4) {
        ++entities[cut].get<Cargo>().crates.front();
        ++entities[cut + crowd / 4 - 1].get<Cargo>().crates.back();
    }

    EXPECT_THAT(tracker.commit().value().changes(), SizeIs(8));
    ASSERT_OK(scene.restore(before));

    EXPECT_EQ(first_difference(before, scene.capture().value(), {.order = true}), std::nullopt);
    EXPECT_EQ(jobs, 2);
}

TEST_F(Helped, ASlotIsSavedWithHelpUnlessInTheBackground) {
    fill(scene);
    SaveSlots slots{MemoryStorage{}};

    ASSERT_OK(slots.save("now", scene));
    ASSERT_OK(slots.save_async("later", scene).wait());

    EXPECT_EQ(jobs, 1);
}

TEST_F(Helped, DamageIsStillFound) {
    fill(scene);
    Bytes bytes = saved(scene);
    bytes[bytes.size() / 2] ^= std::byte{1};

    EXPECT_THAT(scene.load(bytes), fails_with(ErrorCode::damaged, "Cargo", "checksum"));
    EXPECT_EQ(jobs, 2);
}

TEST_F(Helped, ListenersRunOnTheCallersThread) {
    fill(scene);
    const Bytes bytes = saved(scene);
    std::vector<std::thread::id> threads;
    scene.registry().on_construct<Cargo>().connect<&note_thread>(threads);

    ASSERT_OK(scene.load(bytes));

    EXPECT_THAT(threads, testing::AllOf(SizeIs(crowd), Each(std::this_thread::get_id())));
}

TEST_F(Helped, ASmallWorldWakesNobody) {
    scene.create("Hero").add<Health>();

    ASSERT_OK(scene.load(saved(scene)));
    ASSERT_OK(scene.load(saved_json(scene)));

    EXPECT_EQ(jobs, 0);
}

TEST_F(Helped, AnExecutorThatSkipsATaskIsAMistake) {
    scene.set_executor([](std::size_t, const std::function<void(std::size_t)>& task) { task(0); });
    fill(scene);

    EXPECT_DEATH(static_cast<void>(saved(scene)), "an executor must run each task");
}

TEST(ThreadExecutor, RunsEachTaskOnceForCallersThatShareIt) {
    for (const std::size_t extra_threads : {0U, 1U, 3U}) {
        const Executor executor = thread_executor(extra_threads);
        std::array<std::vector<int>, 2> runs{std::vector<int>(20), std::vector<int>(20)};
        const auto call_often = [&](std::vector<int>& counts) {
            for (int round = 0; round < 200; ++round) {
                executor(counts.size(), [&](std::size_t index) { ++counts[index]; });
            }
        };

        std::thread other{call_often, std::ref(runs[0])};
        call_often(runs[1]);
        other.join();

        EXPECT_THAT(runs, Each(Each(200)));
    }
}

TEST(ThreadExecutor, MayBeCalledFromItsOwnTasks) {
    const Executor executor = thread_executor();
    std::atomic<int> runs = 0;

    executor(4, [&](std::size_t) { executor(3, [&](std::size_t) { ++runs; }); });

    EXPECT_EQ(runs, 12);
}

TEST(ThreadExecutor, UsesItsThread) {
    std::atomic<int> begun = 0;
    std::array<std::thread::id, 2> threads;

    thread_executor()(2, [&](std::size_t index) {
        threads[index] = std::this_thread::get_id();
        for (++begun; begun < 2;) {
            std::this_thread::yield();
        }
    });

    EXPECT_NE(threads[0], threads[1]);
}

} // namespace
} // namespace keepsake::test::executor_test
