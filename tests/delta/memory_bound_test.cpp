// A document is written and read in a process that has three times its size, the document included.

#include "support/support.hpp"

#include <fstream>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <map>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define KEEPSAKE_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define KEEPSAKE_SANITIZED
#endif
#endif

namespace keepsake::test::memory_bound_test {
namespace {

struct Position {
    float x = 0;
    float y = 0;
};

struct Tiles {
    std::map<std::int32_t, Position> cells;
};

class DeltaMemory : public testing::TestWithParam<Format> {
protected:
    void SetUp() override {
#ifdef KEEPSAKE_SANITIZED
        GTEST_SKIP() << "a sanitizer needs terabytes of address space";
#endif
        schema.component<Position>("Position").field<&Position::x>("x").field<&Position::y>("y");
        schema.component<Tiles>("Tiles").field<&Tiles::cells>("cells");
    }

    /// Named entities under one parent.
    static void populate(Scene& scene) {
        const Entity parent = scene.create();
        for (int i = 0; i < 10'000; ++i) {
            const Entity entity = scene.create("unit " + std::to_string(i));
            entity.add<Position>(static_cast<float>(i), 0.5F);
            entity.set_parent(parent);
        }
    }

    /// In a child process, whose address space may grow by `bytes`.
    [[noreturn]] static void run_capped(std::size_t bytes, const std::function<bool()>& work) {
        // Memory that was freed and is still mapped would be the work's beyond the cap.
        constexpr std::size_t block = 4096;
        std::vector<Bytes> ballast;
        ballast.reserve(mallinfo2().fordblks / block);
        while (ballast.size() != ballast.capacity()) {
            ballast.emplace_back(block);
        }
        rlim_t pages = 0;
        std::ifstream{"/proc/self/statm"} >> pages;
        const rlim_t total = pages * static_cast<rlim_t>(sysconf(_SC_PAGESIZE)) + bytes;
        const rlimit cap{total, total};
        std::_Exit(setrlimit(RLIMIT_AS, &cap) == 0 && work() ? 0 : 1);
    }

    /// Writing it once gives the size and the buffer.
    static void expect_bounded(const Delta& delta) {
        Bytes document;
        const auto write = [&] { return encode(delta, document, {.format = GetParam()}).has_value(); };
        const auto read = [&] {
            Delta copy;
            return decode(document, copy).has_value();
        };
        ASSERT_TRUE(write());

        EXPECT_EXIT(run_capped(2 * document.size(), write), testing::ExitedWithCode(0), "");
        EXPECT_EXIT(run_capped(2 * document.size(), read), testing::ExitedWithCode(0), "");
    }

    Schema schema;
};

TEST_P(DeltaMemory, Additions) {
    Scene scene{schema};
    Tracker tracker{scene};
    tracker.rebase().value();
    populate(scene);

    expect_bounded(tracker.commit().value());
}

TEST_P(DeltaMemory, Updates) {
    Scene scene{schema};
    populate(scene);
    Tracker tracker{scene, {.keep_old_values = true}};
    tracker.rebase().value();
    for (const Entity entity : scene.roots().front().children()) {
        entity.get<Position>().y = 7;
        entity.set_tag(3);
    }

    expect_bounded(tracker.commit().value());
}

TEST_P(DeltaMemory, Removals) {
    Scene scene{schema};
    populate(scene);
    Tracker tracker{scene, {.keep_old_values = true}};
    tracker.rebase().value();
    scene.roots().front().destroy();

    expect_bounded(tracker.commit().value());
}

TEST_P(DeltaMemory, IsRefusedAsASceneWithoutBeingBuilt) {
    Scene scene{schema};
    Tracker tracker{scene};
    tracker.rebase().value();
    populate(scene);
    Bytes document;
    ASSERT_OK(encode(tracker.commit().value(), document, {.format = GetParam()}));
    const auto refuse = [&] {
        const Result<LoadReport> loaded = scene.load(document);
        return !loaded && loaded.error().code == ErrorCode::wrong_kind;
    };

    EXPECT_EXIT(run_capped(document.size(), refuse), testing::ExitedWithCode(0), "");
}

TEST_P(DeltaMemory, OneLargeUnknownComponentIsDecodedWithoutATree) {
    std::string text = R"({"entities": [{"components": [{"type": "Map", "data": {"cells": [)";
    for (int i = 0; i < 100'000; ++i) {
        text += R"({"height": 1234, "ground": "grass"},)";
    }
    text += "{}]}}]}]}";
    Snapshot snapshot;
    Bytes document;
    ASSERT_OK(decode(text, snapshot));
    ASSERT_OK(encode(snapshot, document, {.format = GetParam()}));
    const auto read = [&] {
        Snapshot copy;
        return decode(document, copy).has_value();
    };

    // The cap counts what a growing buffer has reserved and not touched, so it goes by the larger document.
    EXPECT_EXIT(run_capped(3 * text.size(), read), testing::ExitedWithCode(0), "");
}

TEST_P(DeltaMemory, OneLargeMapIsLoadedWithoutATree) {
    constexpr std::size_t count = 100'000;
    Scene scene{schema};
    Tiles& tiles = scene.create().add<Tiles>();
    for (std::int32_t cell = 0; tiles.cells.size() < count; ++cell) {
        tiles.cells[cell] = {1.5F, 2.5F};
    }
    Bytes document;
    ASSERT_OK(scene.save(document, {.format = GetParam()}));
    const auto load = [&] { return Scene{schema}.load(document).has_value(); };

    constexpr std::size_t node_size = 64;
    EXPECT_EXIT(run_capped(2 * count * node_size, load), testing::ExitedWithCode(0), "");
}

INSTANTIATE_TEST_SUITE_P(Documents, DeltaMemory, testing::Values(Format::json, Format::msgpack),
                         [](const auto& format) { return std::string{to_string(format.param)}; });

} // namespace
} // namespace keepsake::test::memory_bound_test
#endif
