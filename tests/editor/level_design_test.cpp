#include "desktop.hpp"
#include "pond.hpp"

#include <sys/stat.h>

#include <csignal>
#include <regex>

namespace keepsake::test::level_design_test {

using namespace pond;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* clean = "level.json - Keepsake Editor";
constexpr const char* changed = "*level.json - Keepsake Editor";

class LevelDesign : public Desktop {
protected:
    LevelDesign() {
        write_files(folder);
        write_text(folder / "before.json", level_text);
    }

    testing::AssertionResult start_on_the_pond() {
        return start({"level.json", "--schema", "schema.json", "--prefabs", "prefabs"});
    }
    std::string changes() { return diff("before.json", "level.json"); }

    static std::string move_to(double x, double y) {
        return "mousemove " + std::to_string(std::lround(x)) + " " + std::to_string(std::lround(y)) + " ";
    }
    /// The view starts with the pond's 400 by 200 units in its middle, at 84% of its width.
    static std::string on_map(double x, double y) {
        const double scale = 0.84 * (1360 - panels.left - panels.right - 10) / 400;
        return move_to((1360 + panels.left - panels.right) / 2 + (x - 200) * scale,
                       (800 - panels.bottom) / 2 - 2 + (y - 100) * scale);
    }
    void click(const std::string& place) { mouse(place + "click 1"); }

    static constexpr ::editor::Layout panels{};
    // These follow the window's font and theme.
    static std::string tree_row(int row) { return move_to(120, 104 + 24 * row); }
    static std::string prefab_row(int row) { return move_to(100, 800 - panels.prefabs + 15 + 21.0 * row); }
    static std::string revert_button(int row) { return move_to(1260, 312 + 29 * row); }
};

/// Those of `before` that `after` lacks, if the rest keep their order.
std::vector<std::string> lost_lines(std::string_view before, const std::string& after) {
    std::vector<std::string> lost;
    std::istringstream lines{std::string{before}};
    std::size_t from = 0;
    for (std::string line; std::getline(lines, line);) {
        if (const std::size_t at = ("\n" + after).find("\n" + line + "\n", from); at != std::string::npos) {
            from = at + line.size();
        } else {
            lost.push_back(line);
        }
    }
    return lost;
}

TEST_F(LevelDesign, ADaysWorkChangesOnlyItsTextAndReachesAnOlderSave) {
    Game played{folder};
    played.scene.find("Pearl").destroy();
    played.scene.find("Reed 1").get<Transform>().position.x = -50;
    const Bytes older_save = saved(played.scene);

    write_text(folder / "other.json", R"({"entities": [{"name": "Wreck", "components": [
        {"type": "ks.Placed", "data": {"key": "bank"}}, {"type": "Transform", "data": {"position": {"x": 9, "y": 9}}}]}]})");
    ASSERT_TRUE(start_other({"other.json"}));
    select("Wreck");
    // The title shows that the cut, and so the copy before it, is done.
    press("ctrl+c ctrl+x");
    ASSERT_TRUE(eventually([&] { return run({"xdotool", "search", "--name", "^[*]other"}).status == 0; }));

    ASSERT_TRUE(start_on_the_pond());
    click(tree_row(0));
    press("ctrl+d");
    click(prefab_row(3));
    for (const double x : {50, 100, 150}) {
        click(on_map(x, 180));
    }
    press("Escape");
    click(on_map(400, 200));
    click(revert_button(0));
    mouse(on_map(300, 20));
    press("ctrl+v");
    ASSERT_TRUE(saves("level.json"));

    const std::string text = read_text(folder / "level.json");
    EXPECT_THAT(lost_lines(level_text, text),
                ElementsAre(R"(      {"type": "Fish", "version": 2, "data": {"size": 3}},)",
                            "    ]} // Keeps to the deep end."))
        << text;
    EXPECT_THAT(text, HasSubstr("    ]}, // Keeps to the deep end.\n"));
    std::vector<std::string> touched;
    std::istringstream lines{changes()};
    for (std::string line; std::getline(lines, line);) {
        line = std::regex_replace(line, std::regex{R"re(^(.) entity \d+ "([^"]*)".*)re"}, "$1$2");
        if (std::ranges::find(touched, line) == touched.end()) {
            touched.push_back(line);
        }
    }
    EXPECT_THAT(touched, testing::UnorderedElementsAre("+Bank 2", "+Reed 2", "+Clam 2", "+Pearl", "+Tang", "+Tang 2",
                                                       "+Tang 3", "-Old tang", "+Wreck"))
        << changes();

    Game game{folder};
    ASSERT_OK(game.scene.load(older_save, {.strict = true}));
    const auto lies_at = [&](const char* name, float x, float y) {
        const Transform* place = game.scene.find(name).try_get<Transform>();
        return place != nullptr && std::hypot(place->position.x - x, place->position.y - y) < 2;
    };
    EXPECT_EQ(game.scene.entity_count(), 12U);
    EXPECT_TRUE(lies_at("Reed 1", -50, 0) && lies_at("Reed 2", 0, 0));
    EXPECT_EQ(game.scene.find("Pearl").parent(), game.scene.find("Clam 2"));
    EXPECT_TRUE(lies_at("Tang", 50, 180) && lies_at("Tang 2", 100, 180) && lies_at("Tang 3", 150, 180)) << text;
    EXPECT_EQ(game.scene.find("Tang 3").get<Fish>().species, "tang");
    EXPECT_EQ(game.scene.find("Old tang").get<Fish>().size, 1.5F);
    EXPECT_TRUE(lies_at("Wreck", 300, 20)) << text;

    // Each of them was one step.
    press("ctrl+z ctrl+z ctrl+z ctrl+z ctrl+z");
    ASSERT_TRUE(saves("level.json"));
    EXPECT_THAT(changes(), testing::AllOf(HasSubstr("Bank 2"), testing::Not(HasSubstr("ang"))));
    press("ctrl+z");
    ASSERT_TRUE(saves("level.json"));
    EXPECT_EQ(read_text(folder / "level.json"), level_text);
}

TEST_F(LevelDesign, ABoxSelectsAndADragOrAnArrowMovesAllOfIt) {
    ASSERT_TRUE(start_on_the_pond());
    mouse(on_map(-20, -20) + "mousedown 1 " + on_map(10, 10) + on_map(30, 30) + "mouseup 1");
    mouse(on_map(200, 100) + "keydown shift click 1 keyup shift");
    press("Right shift+Down");
    ASSERT_TRUE(saves("level.json"));
    const std::string nudged = changes();
    EXPECT_THAT(nudged, testing::AllOf(HasSubstr("\"Reed 1\", Transform.position.x: 0 -> 0.1"),
                                       HasSubstr("\"Clam 1\", Transform.position.y: 100 -> 101"),
                                       HasSubstr("\"Pearl\", Transform.position.y: 80 -> 81"),
                                       testing::Not(HasSubstr("tang"))));

    mouse(on_map(0, 0) + "mousedown 1 " + on_map(10, 0) + on_map(50, 0) + "mouseup 1");
    ASSERT_TRUE(saves("level.json"));
    Game game{folder};
    const float reed = game.scene.find("Reed 1").get<Transform>().position.x;
    EXPECT_NEAR(reed, 50, 2);
    EXPECT_FLOAT_EQ(game.scene.find("Pearl").get<Transform>().position.x, reed + 200);

    press("ctrl+z");
    ASSERT_TRUE(saves("level.json"));
    EXPECT_EQ(changes(), nudged);
}

TEST_F(LevelDesign, ApplyingAnOverrideSavesTheLibraryTooAndUndoTakesBothBack) {
    ASSERT_TRUE(start({"level.json"}));
    press("ctrl+p");
    type("prefabs/fish.json");
    press("Return");
    click(on_map(400, 200));
    click(revert_button(0) + "mousemove_relative 60 0 ");
    ASSERT_TRUE(saves("level.json"));
    EXPECT_EQ(read_text(folder / "prefabs/fish.json"), edited(fish_text, "1.50", "3"));

    press("ctrl+z");
    ASSERT_TRUE(saves("level.json"));
    EXPECT_EQ(read_text(folder / "prefabs/fish.json"), fish_text);
    EXPECT_EQ(read_text(folder / "level.json"), level_text);
}

TEST_F(LevelDesign, AChangeFromOutsideGetsANoticeWhoseButtonReloads) {
    ASSERT_TRUE(start_on_the_pond());
    press("Insert");
    ASSERT_TRUE(has_title(changed));
    const std::string theirs = edited(level_text, "Reed 1", "Rush");
    write_text(folder / "level.json", theirs);

    // Until the notice is there, this is a click on nothing.
    ASSERT_TRUE(eventually([&] {
        click(move_to(715, 56));
        return run({"xdotool", "search", "--name", " - Reload$"}).status == 0;
    }));
    press("alt+r");
    ASSERT_TRUE(has_title(clean));
    ASSERT_TRUE(saves("level.json"));
    EXPECT_EQ(read_text(folder / "level.json"), theirs);
}

TEST_F(LevelDesign, ANewLevelIsAmongTheRecentFilesWithItsPrefabs) {
    ASSERT_TRUE(start_on_the_pond());
    press("ctrl+shift+n");
    type("level.json");
    press("Return");
    ASSERT_TRUE(has_title(std::string{clean} + " - File exists"));
    press("Return ctrl+shift+n");
    type("new.json");
    press("Return");
    ASSERT_TRUE(saves("new.json"));
    press("ctrl+q");
    ASSERT_EQ(editor->wait(), 0) << editor->output();

    // The start page lists them, and comes up behind the message.
    ASSERT_TRUE(start({"--schema", "missing.json"}));
    press("Return");
    ASSERT_TRUE(has_title("Keepsake Editor"));
    click(move_to(600, 327));
    ASSERT_TRUE(has_title("new.json - Keepsake Editor"));
    click(prefab_row(3));
    click(on_map(200, 100));
    ASSERT_TRUE(saves("new.json"));
    EXPECT_THAT(read_text(folder / "new.json"), testing::AllOf(HasSubstr("\"Tang\""), HasSubstr("\"tang-")));
}

TEST_F(LevelDesign, TheWindowAnswersWhileAFileIsOnItsWay) {
    // A pipe takes as long to open as the test likes.
    ASSERT_EQ(::mkfifo((folder / "slow.json").c_str(), 0600), 0);
    ASSERT_EQ(::mkfifo((folder / "never.json").c_str(), 0600), 0);
    ASSERT_TRUE(start({"slow.json"}));
    ASSERT_TRUE(has_title("Keepsake Editor - Opening slow.json"));
    EXPECT_EQ(run({"sh", "-c", "cat level.json >slow.json"}).status, 0);
    ASSERT_TRUE(has_title("slow.json - Keepsake Editor"));

    press("ctrl+o");
    type("never.json");
    press("Return");
    ASSERT_TRUE(has_title("slow.json - Keepsake Editor - Opening never.json"));
    press("Escape");
    ASSERT_TRUE(has_title("slow.json - Keepsake Editor"));
    press("ctrl+q");
    EXPECT_EQ(editor->wait(), 0) << editor->output();
}

} // namespace keepsake::test::level_design_test
