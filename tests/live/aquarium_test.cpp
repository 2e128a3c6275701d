#include "cli/shell.hpp"

#ifdef KEEPSAKE_HAS_AQUARIUM

namespace keepsake::test::aquarium_test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

class HeadlessAquarium : public Shell {
protected:
    /// Starts it, runs `line` with `$G` as its address, and ends it by the signal. The status is 0 only if both
    /// succeed. What the game has printed is then in the file `log`.
    [[nodiscard]] Outcome while_hosting(const std::string& options, const std::string& line,
                                        const std::string& signal = "TERM") const {
        return run(": >log; SDL_VIDEODRIVER=none aquarium --host 0 --saves saves " + options + R"( >>log 2>&1 &
            game=$!
            until grep -q '^Hosting on' log; do kill -0 $game || exit 99; sleep 0.05; done
            G=ws://$(sed -n 's/^Hosting on //p' log)
            ()" + line +
                   "); status=$?; kill -" + signal + " $game; wait $game && exit $status");
    }

    void write_level(std::string_view entities) const {
        std::filesystem::create_directories(folder / "mod");
        write("mod/reef.json", R"({"name": "Reef", "entities": [)" + std::string{entities} + "]}");
    }
};

constexpr std::string_view nemo = R"({"name": "Nemo", "components": [{"type": "ks.Placed", "data": {"key": "nemo"}},
    {"type": "ks.Prefab", "data": {"name": "Tang"}}, {"type": "Transform", "data": {"position": {"x": 2900, "y": 300}}},
    {"type": "Fish", "version": 2, "data": {"speed": 0}}]})";

TEST_F(HeadlessAquarium, AToolChangesAFishInTheRunningGame) {
    write_level(nemo);
    const std::string change_it = R"(tick=$(keepsake get $G data/Clock.tick) && keepsake get $G Nemo/Fish.species &&
        keepsake set $G Nemo/Fish.species '"sardine"' && keepsake get $G Nemo/Fish.species &&
        test $(keepsake get $G data/Clock.tick) -gt $tick)";

    EXPECT_THAT(while_hosting("--headless --accept-edits --data mod", change_it),
                FieldsAre(0, "\"tang\"\n\"sardine\"\n", ""));
    EXPECT_THAT(read("log"), EndsWith("Stopped\n"));
}

TEST_F(HeadlessAquarium, AToolGetsNoSubmarineAndNoSayUnlessAskedFor) {
    EXPECT_THAT(
        while_hosting("", "keepsake find $G --with Submarine | wc -l; ! keepsake set $G 'Kelp 1/Scenery.size' 2", "INT")
            .out,
        "1\n");
    EXPECT_THAT(while_hosting("--headless", "keepsake set $G 'Kelp 1/Scenery.size' 2"),
                exits_with(1, "--accept-edits"));
}

TEST_F(HeadlessAquarium, PlaysTheFoldersPrefabsInAnyOrder) {
    write_level(R"({"name": "Bruce", "components": [{"type": "ks.Prefab", "data": {"name": "Shark"}}]})");
    std::filesystem::create_directories(folder / "mod/prefabs");
    write("mod/prefabs/a.json", R"({"entities": [{"name": "Shark", "components": [
        {"type": "ks.Prefab", "data": {"name": "Tang"}}]}]})");
    write("mod/prefabs/b.json", R"({"entities": [{"name": "Submarine"}, {"name": "Mine"}, {"name": "Clownfish"},
        {"name": "Angelfish"}, {"name": "Sardine"},
        {"name": "Tang", "components": [{"type": "Fish", "version": 2, "data": {"size": 4}}]}]})");

    EXPECT_THAT(while_hosting("--headless --paused --data mod", "keepsake get $G Bruce/Fish.size", "INT"),
                FieldsAre(0, "4\n", ""));
}

TEST_F(HeadlessAquarium, NamesThePlaceOfAMistakeInTheLevel) {
    write_level(R"({"components": [{"type": "Pearl", "data": {"points": "many"}}]})");

    EXPECT_THAT(run("aquarium --host 0 --headless --saves saves --data mod"), exits_with(1, "reef.json:1:"));
    EXPECT_THAT(run("aquarium --host 0 --headless --saves saves --data nowhere"), exits_with(1, "nowhere"));
}

TEST_F(HeadlessAquarium, TellsThePlayerOfAFallBackToABackup) {
    const Schema schema;
    Scene scene{schema};
    scene.create("From the backup");
    SaveSlots slots{DirectoryStorage::open(folder / "saves").value()};
    ASSERT_OK(slots.save("quick", scene, {.title = "Quick-save"}));
    ASSERT_OK(slots.save("quick", scene, {.title = "Quick-save"}));
    write("saves/quick.keep", read("saves/quick.keep").substr(0, 40));

    EXPECT_THAT(while_hosting("--headless --paused --load quick", "keepsake find $G --name 'From the backup'"),
                succeeds());
    EXPECT_THAT(read("log"), AllOf(HasSubstr("Your newest save is damaged, so an earlier \"Quick-save\" was loaded"),
                                   Not(HasSubstr("packed")), Not(HasSubstr("slot"))));
}

} // namespace
} // namespace keepsake::test::aquarium_test

#endif
