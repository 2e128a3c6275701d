#include "pond.hpp"
#include "recent_files.hpp"
#include "subtrees.hpp"

namespace keepsake::test::editing_test {

using namespace pond;
using testing::ElementsAre;
using testing::HasSubstr;

class EditorEdits : public OpenPond {
protected:
    Value position_of(std::string_view name) { return shown(find(name), "Transform").take("position"); }
    static Value at(double x, double y) { return Value::Object{{"x", x}, {"y", y}}; }
    std::size_t steps() { return project->file->history().size(); }
};

TEST_F(EditorEdits, AGroupMovesWithAllBelowItAsOneStep) {
    open();
    space().inspector.set_selection(std::array{find("Bank"), find("Pearl")});
    space().move_selection({0, 0.5});
    save();

    EXPECT_EQ(steps(), 1U);
    EXPECT_EQ(read_text(folder / "level.json"),
              edited(edited(edited(level_text, "\"y\": 0}", "\"y\": 0.5}"), "100}", "100.5}"), "80}", "80.5}"));
}

TEST_F(EditorEdits, AChildThatIsAnOffsetIsNotMovedTwice) {
    open();
    space().map.set_children_are_offsets(true);
    space().inspector.set_selection(std::array{find("Clam 1"), find("Pearl")});
    space().move_selection({10, 0});
    space().move_selection({10, 0}, true);

    EXPECT_EQ(position_of("Clam 1"), at(220, 100));
    EXPECT_EQ(position_of("Pearl"), at(200, 80));
    EXPECT_EQ(steps(), 1U);

    space().inspector.select(find("Pearl"));
    space().paste(space().copy().value(), {});
    EXPECT_EQ(position_of("Pearl 2"), at(420, 180));
}

TEST_F(EditorEdits, CopiesGetNamesAndKeysOfTheirOwn) {
    open();
    for (int round = 0; round < 2; ++round) {
        space().inspector.select(find("Bank"));
        space().inspector.clone_selected();
    }
    space().inspector.create_entity();
    save();

    Game game{folder};
    std::vector<std::string> names;
    std::set<std::string> keys;
    for (const Entity entity : editor::with_all_below(game.scene.roots())) {
        names.emplace_back(entity.name());
        keys.insert(entity.get<Placed>().key);
    }
    EXPECT_THAT(names, ElementsAre("Bank", "Old tang", "Bank 2", "Bank 3", "Entity", "Reed 1", "Clam 1", "Reed 2",
                                   "Clam 2", "Reed 3", "Clam 3", "Pearl", "Pearl", "Pearl"));
    EXPECT_EQ(keys.size(), names.size());
}

TEST_F(EditorEdits, ANewEntityNeverGetsTheKeyOfADeletedOne) {
    const auto key_of_copy = [&] {
        open();
        space().inspector.select(find("Reed 1"));
        space().inspector.clone_selected();
        return find("Reed 2").read("ks.Placed").value();
    };
    EXPECT_NE(key_of_copy(), key_of_copy());
}

TEST_F(EditorEdits, WhatIsMadeInASaveOrAPrefabFileIsNotPlaced) {
    ASSERT_OK(Game{folder}.scene.save_file(folder / "save.json"));
    for (const char* name : {"save.json", "prefabs/fish.json"}) {
        open(name);
        space().inspector.create_entity();
        EXPECT_FALSE(find("Entity").has("ks.Placed")) << name;
    }
}

TEST_F(EditorEdits, APasteKeepsReferencesAmongWhatWasCopiedAndSaysWhatItDrops) {
    open();
    ASSERT_OK(find("Reed 1").write("Lamp", Value::Object{{"owner", find("Pearl").id()}}));
    ASSERT_OK(find("Pearl").write("Lamp", Value::Object{{"owner", find("Old tang").id()}}));
    space().inspector.set_selection(std::array{find("Reed 1"), find("Clam 1")});
    const std::string text = space().copy().value();
    EXPECT_THAT(space().news, testing::AllOf(HasSubstr("3 entities"), HasSubstr("null")));

    write_text(folder / "other.json", R"({"entities": [{"name": "Reed 1"}]})");
    open("other.json");
    space().paste(text, editor::Point{1100, 1050});

    EXPECT_EQ(steps(), 1U);
    EXPECT_THAT(space().inspector.selection(), ElementsAre(find("Reed 2"), find("Clam 1")));
    EXPECT_EQ(position_of("Reed 2"), at(1000, 1000));
    EXPECT_EQ(position_of("Pearl"), at(1200, 1080));
    EXPECT_EQ(shown(find("Reed 2"), "Lamp")["owner"], find("Pearl").id());
    EXPECT_TRUE(shown(find("Pearl"), "Lamp")["owner"].is_null());
    EXPECT_EQ(project->scene().name(), "");
}

TEST_F(EditorEdits, APasteOfWhatIsNoSceneSaysSoAndChangesNothing) {
    open();
    for (const char* text : {"", "Dear diary", R"({"entities": []})", R"({"version": 9, "entities": [{}]})"}) {
        space().paste(text, {});
        EXPECT_THAT(std::exchange(space().failure, {}).value().error.message, HasSubstr("the clipboard")) << text;
    }
    EXPECT_EQ(steps(), 0U);
    save();
    EXPECT_EQ(read_text(folder / "level.json"), level_text);
}

TEST_F(EditorEdits, AChangeOnDiskIsNoticedOnceAndASaveIsNone) {
    open();
    editor::OpenFile& file = *project->file;
    space().inspector.create_entity();
    save();
    EXPECT_FALSE(file.notice_change_on_disk());

    write_text(folder / "level.json", level_text);
    EXPECT_TRUE(file.notice_change_on_disk());
    EXPECT_FALSE(file.notice_change_on_disk());
}

TEST(EditorRecentFiles, KeepTheNewestWithTheirPrefabsAndNoAddress) {
    const TempFolder folder;
    write_text(folder / "recent.json", "{broken");
    editor::RecentFiles recent{folder / "recent.json"};
    for (int number = 0; number < 12; ++number) {
        recent.note({folder / std::to_string(number)});
    }
    recent.note({folder / "5", folder / "schema", {folder / "prefabs"}});
    recent.note({"ws://127.0.0.1:1/?token=secret"});

    const std::vector<editor::Sources> entries = editor::RecentFiles{folder / "recent.json"}.entries();
    ASSERT_EQ(entries.size(), editor::RecentFiles::most);
    EXPECT_THAT(entries[0], testing::FieldsAre(folder / "5", folder / "schema", ElementsAre(folder / "prefabs")));
    EXPECT_EQ(entries[1].world, folder / "11");
    EXPECT_EQ(entries.back().world, folder / "2");
}

} // namespace keepsake::test::editing_test
