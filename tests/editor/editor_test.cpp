#include "desktop.hpp"
#include "workspace.hpp"

#include <csignal>

namespace keepsake::test::editor_test {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr const char* level = R"({"name": "Village", "entities": [
    {"id": 1, "name": "Hero", "components": [
        {"type": "Health", "data": {"current": 80, "max": 100}},
        {"type": "Transform", "data": {"position": {"x": 100, "y": 50, "z": 7}}}]},
    {"id": 2, "name": "Wolf", "components": [{"type": "Target", "data": {"prey": {"__entityRef": {"id": 1}}}}]},
    {"id": 3, "name": "铁匠 Zoë"}]})";

constexpr const char* clean = "level.json - Keepsake Editor";
constexpr const char* changed = "*level.json - Keepsake Editor";

class Editor : public Desktop {
protected:
    Editor() {
        write_text(folder / "level.json", level);
        write_text(folder / "before.json", level);
    }

    /// Leaves the field active. It comes after the name, the tag, the update order and the guid.
    void type_in_first_field(const std::string& text) {
        press("F2 Tab Tab Tab Tab");
        type(text);
    }
    void rename(const std::string& from, const std::string& to) {
        select(from);
        press("F2");
        type(to);
        press("Return");
    }
    std::string changes() { return diff("before.json", "level.json"); }

    /// A place in the 2D view, from its middle.
    static std::string move_to(int right, int down) {
        const ::editor::Layout panels;
        return "mousemove " + std::to_string(static_cast<int>(1360 + panels.left - panels.right) / 2 + right) + " " +
               std::to_string(static_cast<int>(800 - panels.bottom) / 2 - 2 + down) + " ";
    }
};

TEST_F(Editor, ChangesAValueUndoesRedoesAndSaves) {
    ASSERT_TRUE(start({"level.json"}));
    select("Hero");
    type_in_first_field("55");
    press("Return");
    ASSERT_TRUE(has_title(changed));

    press("ctrl+z");
    ASSERT_TRUE(has_title(clean));
    press("ctrl+y");
    ASSERT_TRUE(has_title(changed));
    press("ctrl+z");
    ASSERT_TRUE(has_title(clean));
    press("ctrl+shift+z");
    ASSERT_TRUE(has_title(changed));
    EXPECT_EQ(read_text(folder / "level.json"), level);

    ASSERT_TRUE(saves("level.json"));
    EXPECT_EQ(changes(), "~ entity 1 \"Hero\", Health.current: 80 -> 55\n");
    ASSERT_TRUE(has_title(clean));
    press("ctrl+q");
    EXPECT_EQ(editor->wait(), 0) << editor->output();
}

TEST_F(Editor, ASaveTakesTheValueThatIsBeingTyped) {
    ASSERT_TRUE(start({"level.json"}));
    select("Hero");
    type_in_first_field("12");

    ASSERT_TRUE(saves("level.json"));
    EXPECT_EQ(changes(), "~ entity 1 \"Hero\", Health.current: 80 -> 12\n");
}

TEST_F(Editor, ADragInTheViewIsOneStepThatChangesXAndY) {
    // A lone position is shown in the middle, at a pixel to a unit.
    ASSERT_TRUE(start({"level.json"}));
    mouse(move_to(0, 0) + "mousedown 1 " + move_to(20, 5) + move_to(60, 40) + "mouseup 1");
    ASSERT_TRUE(saves("level.json"));
    const std::string moved = "~ entity 1 \"Hero\", Transform.position.x: 100 -> 160\n"
                              "~ entity 1 \"Hero\", Transform.position.y: 50 -> 10\n";
    EXPECT_EQ(changes(), moved);

    // Neither a drag that is cancelled nor a pan is a step.
    mouse(move_to(60, 40) + "mousedown 1 " + move_to(90, 90) + "key Escape mouseup 1");
    mouse(move_to(-100, -100) + "mousedown 3 " + move_to(-50, -50) + "mouseup 3");
    press("ctrl+z");
    ASSERT_TRUE(saves("level.json"));
    EXPECT_EQ(changes(), "");
}

TEST_F(Editor, CreatesClonesAndDeletes) {
    ASSERT_TRUE(start({"level.json"}));
    select("Hero");
    press("Delete");
    ASSERT_TRUE(saves("level.json"));
    EXPECT_THAT(changes(), testing::AllOf(HasSubstr("- entity 1 \"Hero\""), HasSubstr("Target.prey")));

    press("ctrl+z");
    ASSERT_TRUE(saves("level.json"));
    EXPECT_EQ(changes(), "");

    select("Wolf");
    press("ctrl+d ctrl+n Insert");
    ASSERT_TRUE(saves("level.json"));
    const Value entities = from_json(read_text(folder / "level.json"))->take("entities");
    std::vector<std::string> with_guids;
    for (const Value& entity : *entities.get_if<Value::Array>()) {
        if (entity.contains("guid")) {
            with_guids.push_back(entity["name"].as<std::string>().value());
        }
    }
    EXPECT_EQ(entities.size(), 6U);
    EXPECT_THAT(with_guids, testing::UnorderedElementsAre("Wolf 2", "Entity", "Entity 2"));
}

TEST_F(Editor, ClosingOrOpeningWithChangesAsksFirst) {
    const std::string asking = std::string{changed} + " - Unsaved changes";
    ASSERT_TRUE(start({"level.json"}));
    rename("Wolf", "Fox");
    ASSERT_TRUE(has_title(changed));

    // To SDL this is the window's close button.
    editor->signal(SIGTERM);
    ASSERT_TRUE(has_title(asking));
    press("Escape");
    ASSERT_TRUE(has_title(changed));

    press("ctrl+o");
    type("level.json");
    press("Return");
    ASSERT_TRUE(has_title(asking));
    press("alt+d");
    ASSERT_TRUE(has_title(clean));
    EXPECT_EQ(read_text(folder / "level.json"), level);

    rename("Wolf", "Dog");
    press("ctrl+q");
    ASSERT_TRUE(has_title(asking));
    press("Return");
    EXPECT_EQ(editor->wait(), 0) << editor->output();
    EXPECT_EQ(changes(), "~ entity 2 \"Dog\", name: \"Wolf\" -> \"Dog\"\n");
}

TEST_F(Editor, ABadFileGivesAMessageAndIsUntouched) {
    const std::string bad = "{\"entities\": [\n{\"name\": \"Hero\"";
    write_text(folder / "bad.json", bad);
    ASSERT_TRUE(start({"bad.json"}));
    ASSERT_TRUE(has_title("Keepsake Editor - Cannot open bad.json"));
    EXPECT_THAT(editor->output(), HasSubstr("bad.json:2:"));

    press("Return ctrl+n ctrl+s ctrl+q");
    EXPECT_EQ(editor->wait(), 0) << editor->output();
    EXPECT_EQ(read_text(folder / "bad.json"), bad);
}

TEST_F(Editor, AsksBeforeOverwritingAnotherProgramsChange) {
    const std::string asking = std::string{changed} + " - Changed on disk";
    ASSERT_TRUE(start({"level.json"}));
    rename("Wolf", "Fox");
    write_text(folder / "level.json", R"({"entities": []})");

    press("ctrl+s");
    ASSERT_TRUE(has_title(asking));
    press("Escape");
    ASSERT_TRUE(has_title(changed));
    EXPECT_EQ(read_text(folder / "level.json"), R"({"entities": []})");

    press("ctrl+s alt+o");
    ASSERT_TRUE(has_title(clean));
    EXPECT_EQ(changes(), "~ entity 2 \"Fox\", name: \"Wolf\" -> \"Fox\"\n");
}

TEST_F(Editor, AFailedSaveKeepsTheChangesAndTheWindow) {
    fs::create_directory(folder / "disk");
    fs::rename(folder / "level.json", folder / "disk/level.json");
    ASSERT_TRUE(start({"disk/level.json"}));
    rename("Wolf", "Fox");
    fs::rename(folder / "disk", folder / "unplugged");

    press("ctrl+q Return");
    ASSERT_TRUE(has_title(std::string{changed} + " - Cannot save"));
    EXPECT_THAT(editor->output(), testing::AllOf(HasSubstr("disk/level.json"), HasSubstr("No such file")));

    fs::rename(folder / "unplugged", folder / "disk");
    press("Return ctrl+s");
    ASSERT_TRUE(has_title(clean));
    EXPECT_THAT(diff("before.json", "disk/level.json"), HasSubstr("\"Wolf\" -> \"Fox\""));
}

TEST_F(Editor, ExportsAndAsksBeforeReplacingAFile) {
    write_text(folder / "level.keep", "precious");
    ASSERT_TRUE(start({"level.json"}));
    press("ctrl+e Return");
    ASSERT_TRUE(has_title(std::string{clean} + " - File exists"));
    EXPECT_EQ(read_text(folder / "level.keep"), "precious");

    press("alt+r ctrl+e");
    type("a.msgpack");
    press("Return ctrl+q");
    ASSERT_EQ(editor->wait(), 0) << editor->output();
    EXPECT_EQ(inspect_file(folder / "level.keep")->format, Format::packed);
    EXPECT_EQ(inspect_file(folder / "a.msgpack")->format, Format::msgpack);
    EXPECT_EQ(diff("before.json", "level.keep") + diff("before.json", "a.msgpack"), "");
}

TEST_F(Editor, JumpsToAProblemThatTheSchemaFinds) {
    write_text(folder / "schema.json", R"({"keepsakeSchema": 1, "scene": {"version": 1}, "types": {"Health": {
        "role": "component", "version": 1, "fields": {"current": {"type": "int32", "range": [0, 50]}, "max": {"type": "int32"}}}}})");
    ASSERT_TRUE(start({"level.json", "--schema", "schema.json"}));
    press("F8");
    type_in_first_field("50");

    ASSERT_TRUE(saves("level.json"));
    EXPECT_EQ(changes(), "~ entity 1 \"Hero\", Health.current: 80 -> 50\n");
}

TEST_F(Editor, EveryOutsideLevelOpensAndSavesWithEqualContent) {
    const fs::path levels = fs::path{KEEPSAKE_SHARED_DIR} / "levels";
    if (!fs::exists(levels)) {
        GTEST_SKIP() << "needs " << levels;
    }
    std::size_t count = 0;
    for (const fs::directory_entry& entry : fs::directory_iterator{levels}) {
        if (entry.path().extension() != ".json") {
            continue;
        }
        SCOPED_TRACE(entry.path());
        write_text(folder / "level.json", read_text(entry.path()));
        if (count++ == 0) {
            ASSERT_TRUE(start({"level.json"}));
        } else {
            press("ctrl+o");
            type("level.json");
            press("Return");
        }
        // A save that comes before the new content is open would stop to ask.
        ASSERT_TRUE(saves("level.json"));
        EXPECT_EQ(diff(entry.path().string(), "level.json"), "");
    }
    EXPECT_GT(count, 0U);
}

TEST(EditorCommand, AnswersWithoutADisplay) {
    const TempFolder folder;
    const auto answers = [&](const std::string& argument, int status, const std::string& fact) {
        Process process{
            {"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "-u", "SDL_VIDEODRIVER", KEEPSAKE_EDITOR, argument},
            folder.path(),
            folder / "log"};
        EXPECT_EQ(process.wait(), status) << argument;
        EXPECT_THAT(process.output(), HasSubstr(fact));
    };
    answers("--help", 0, "--schema");
    answers("--version", 0, std::string{version()});
    answers("--shema", 2, "--shema");
    answers("level.json", 2, "there is no display");
}

} // namespace keepsake::test::editor_test
