#include "store/game.hpp"

namespace keepsake::test::refused_saves_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Portrait {
    std::string file = "hero.png";
};

Schema describe(int most = 100) {
    Schema schema;
    schema.component<Health>("Health")
        .field<&Health::current>("current", range(0, 1000))
        .validate([most](const Health& health) { return health.current <= most; });
    schema.component<Portrait>("Portrait")
        .field<&Portrait::file>(
            "file", stored_as<std::string>([](const std::string& file) { return file; },
                                           [](std::string file) {
                                               return file.empty() ? Result<std::string>{reject("no such picture")}
                                                                   : std::move(file);
                                           }));
    return schema;
}

class RefusedSaves : public testing::Test {
protected:
    RefusedSaves() {
        scene.create("Hero").add<Health>();
        for (const int good : {1, 2, 3}) {
            save(good);
        }
    }

    std::vector<Warning> save(int current) {
        health() = current;
        return slots.save("auto", scene).value().warnings;
    }
    int& health() { return scene.find("Hero").get<Health>().current; }
    /// Of the saves that the slot has, newest first.
    std::vector<int> stored() {
        std::vector<int> all;
        for (Result<StoredSave> save = storage.read("auto", 0, {}); save; save = storage.read("auto", all.size(), {})) {
            const Schema lenient = describe(1000);
            Scene any{lenient};
            all.push_back(any.load(save->bytes) ? any.find("Hero").get<Health>().current : -1);
        }
        return all;
    }

    const Schema schema = describe();
    Scene scene{schema};
    MemoryStorage storage;
    SaveSlots slots{storage};
};

TEST_F(RefusedSaves, WarnAndPushOutNoSaveThatLoads) {
    for (const int bad : {101, 102, 103}) {
        EXPECT_THAT(save(bad), ElementsAre(problem(ErrorCode::rejected, "Hero", "Health", "refuse")));
    }
    EXPECT_THAT(stored(), ElementsAre(103, 3, 2, 1));
    EXPECT_TRUE(slots.info("auto")->refused);

    EXPECT_THAT(save(2000), ElementsAre(problem(ErrorCode::out_of_range, "Health.current")));
    EXPECT_THAT(stored(), ElementsAre(-1, 3, 2, 1));
    EXPECT_THAT(save(4), IsEmpty());
    EXPECT_THAT(stored(), ElementsAre(4, 3, 2));
}

TEST_F(RefusedSaves, FailUnderStrict) {
    health() = 101;
    EXPECT_THAT(slots.save("auto", scene, {}, {.strict = true}), fails_with(ErrorCode::rejected, "Health"));
    EXPECT_THAT(stored(), ElementsAre(3, 2, 1));
}

TEST_F(RefusedSaves, ALoadFallsBackOnlyIfAsked) {
    save(101);
    EXPECT_THAT(slots.load("auto", scene), fails_with(ErrorCode::rejected, "Health"));

    const SlotLoadReport loaded = slots.load("auto", scene, {}, {.fall_back = true}).value();
    EXPECT_EQ(health(), 3);
    EXPECT_EQ(loaded.slot.backup, 1U);
    EXPECT_THAT(loaded.warnings, ElementsAre(problem(ErrorCode::rejected, "Health")));
}

TEST_F(RefusedSaves, InTheBackgroundItIsTheSame) {
    for (const bool check_in_background : {false, true}) {
        SaveSlots background{storage, {.backups = 2, .check_in_background = check_in_background}};
        health() = 150;
        for (int i = 0; i < 4; ++i) {
            EXPECT_EQ(background.save_async("auto", scene).wait()->warnings.size(), 1U);
        }
        EXPECT_THAT(stored(), ElementsAre(150, 3, 2, 1));
    }
}

TEST_F(RefusedSaves, OneThatAPatchLoadsBecomesABackup) {
    save(101);
    const Schema patched = describe(200);
    Scene game{patched};
    ASSERT_OK(slots.load("auto", game));
    game.find("Hero").get<Health>().current = 102;
    ASSERT_OK(slots.save("auto", game));
    EXPECT_THAT(stored(), ElementsAre(102, 101, 3));
}

TEST_F(RefusedSaves, ConvertersAreTriedOnRequest) {
    scene.find("Hero").add<Portrait>("");
    SaveSlots thorough{storage, {.check_converters = true}};
    EXPECT_THAT(thorough.save("auto", scene)->warnings, ElementsAre(problem(ErrorCode::rejected, "no such picture")));
}

} // namespace
} // namespace keepsake::test::refused_saves_test
