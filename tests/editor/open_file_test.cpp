#include "open_file.hpp"
#include "position.hpp"
#include "problem_list.hpp"
#include "support/support.hpp"

namespace keepsake::test::open_file_test {

using editor::OpenFile;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* save_game = R"({"name": "Reef", "version": 7, "entities": [
    {"id": 1, "name": "Gate", "components": [{"type": "ks.Placed", "data": {"key": "gate"}}]},
    {"id": 2, "name": "Nemo", "components": [{"type": "ks.Prefab", "data": {"name": "Clownfish"}},
        {"type": "Fish", "version": 2, "data": {"hp": 20, "home": {"__entityRef": {"id": 1}}}}]}],
    "resourceTypeRegistry": [{"typeName": "ks.Level", "version": 1}],
    "sceneData": {"ks.Level": {"destroyed": ["barrel"], "types": ["Fish"]}}})";

constexpr const char* fish_schema = R"({"keepsakeSchema": 1, "scene": {"version": 7}, "types": {"Fish": {
    "role": "component", "version": 2, "fields": {"hp": {"type": "int32", "range": [0, 50]}, "home": {"type": "entity"}}}}})";

struct Position {
    float x = 0;
    float y = 0;
};

class EditorFile : public testing::Test {
protected:
    std::unique_ptr<OpenFile> open(ByteView bytes) {
        write_text(path, bytes.text());
        return OpenFile::open(path).value();
    }
    static std::vector<Error> problems_of(OpenFile& file, std::optional<SchemaFile> schema = {}) {
        editor::ProblemList list{file.scene(), &file, {std::move(schema)}};
        list.update(true);
        std::vector<Error> found;
        for (const editor::Problem& each : list.problems()) {
            found.push_back(each.what);
        }
        return found;
    }

    detail::InspectorHost host;
    const TempFolder folder;
    const std::filesystem::path path = folder / "reef.sav";
};

TEST_F(EditorFile, SavesWhatItOpenedInTheSameEncoding) {
    for (const Encoding& encoding : every_encoding) {
        const Bytes before = converted(save_game, encoding);
        ASSERT_OK(open(before)->save());

        const std::string after = read_text(path);
        EXPECT_EQ(inspect(after)->format, encoding.format);
        EXPECT_EQ(inspect(after)->compressed, encoding.compress);
        EXPECT_EQ(converted(after, every_encoding[0]), converted(before, every_encoding[0])) << encoding.name;
        // A scene's packed save also holds its handles, which a conversion lacks.
        EXPECT_TRUE(encoding.format == Format::packed || after == ByteView{before}.text()) << encoding.name;
    }
}

TEST_F(EditorFile, StoredSavesKeepTheirContent) {
    for (const char* name :
         {"format-1/world.keep", "format-1/world.zstd.keep", "format-1/world.json", "format-1/world.msgpack",
          "format-1/game.keep", "format-1/game.json", "format-1/slot.keep", "generations/first.keep",
          "esengine/2.2.1/village.msgpack", "esengine/2.11.2/village.json"}) {
        const std::string stored = read_text(std::filesystem::path{KEEPSAKE_TEST_DATA} / name);
        ASSERT_OK(open(stored)->save());

        Snapshot before;
        Snapshot after;
        ASSERT_OK(decode(stored, before));
        ASSERT_OK(decode(read_text(path), after));
        for (const Change& change : diff(before, after)->changes()) {
            ADD_FAILURE() << name << ": " << to_string(change);
        }
    }
}

TEST_F(EditorFile, KeepsTabsAndLineEnds) {
    const auto file = open("{\r\n\t\"name\": \"Reef\",\r\n\t\"entities\": []\r\n}\r\n");
    file->scene().create("Kelp");
    ASSERT_OK(file->save());

    EXPECT_THAT(read_text(path), testing::StartsWith("{\r\n\t\"name\": \"Reef\",\r\n"));
    EXPECT_THAT(read_text(path), HasSubstr("\r\n\t\t\t\"id\": 0,\r\n"));
}

TEST_F(EditorFile, ASlotKeepsItsTitleThumbnailAndATime) {
    const Schema schema;
    Scene game{schema};
    game.create("Hero");
    SaveSlots slots{DirectoryStorage::open(folder / "slots").value()};
    const Thumbnail picture{1, 1, Bytes(4, std::byte{200})};
    ASSERT_OK(slots.save("quick", game, {.title = "At the gate", .thumbnail = picture}));

    const auto file = OpenFile::open(folder / "slots" / "quick.keep").value();
    file->scene().find("Hero").set_name("Heroine");
    ASSERT_OK(file->save());

    const SlotInfo info = slots.list().value().at(0);
    EXPECT_EQ(info.title, "At the gate");
    EXPECT_EQ(info.thumbnail, picture);
    EXPECT_TRUE(info.time);
    ASSERT_OK(slots.load("quick", game));
    EXPECT_TRUE(game.find("Heroine"));
}

TEST_F(EditorFile, TheGameLoadsAPackedSaveWithOneRowEdited) {
    Schema schema;
    schema.component<Position>("Position", {.version = 3}).field<&Position::x>("x").field<&Position::y>("y");
    Scene game{schema};
    game.create("Moved").add<Position>(1.0F, 0.1F);
    game.create("Still").add<Position>(2.0F, 0.2F);

    const auto file = open(saved(game));
    ASSERT_OK(editor::write_position(host, file->scene().find("Moved"), {"Position", "", {}}, {7.3, 0.1}));
    ASSERT_OK(file->save());

    ASSERT_OK(game.load_file(path, {.strict = true}));
    EXPECT_EQ(to_json(*game.find("Moved").read("Position")), R"({"x":7.3,"y":0.1})");
    EXPECT_EQ(to_json(*game.find("Still").read("Position")), R"({"x":2,"y":0.2})");
}

TEST_F(EditorFile, ASaveGameRecordsAPlacedEntityThatWasDeleted) {
    const auto file = open(save_game);
    file->scene().find("Gate").destroy();
    ASSERT_OK(file->history().commit("Delete"));

    ASSERT_OK(file->save());
    EXPECT_THAT(std::string{ByteView{converted(read_text(path), every_encoding[0])}.text()},
                HasSubstr(R"({"destroyed":["barrel","gate"],"types":["Fish"]})"));

    ASSERT_OK(file->history().undo());
    ASSERT_OK(file->save());
    EXPECT_EQ(converted(read_text(path), every_encoding[0]), converted(save_game, every_encoding[0]));
}

TEST_F(EditorFile, SaysWhyItCannotOpenWhatIsNoScene) {
    const std::filesystem::path stored = std::filesystem::path{KEEPSAKE_TEST_DATA} / "format-1";
    EXPECT_THAT(OpenFile::open(stored / "settings.json"),
                fails_with(ErrorCode::wrong_kind, "settings.json", "plain data"));
    EXPECT_THAT(OpenFile::open(stored / "delta.keep"), fails_with(ErrorCode::wrong_kind, "delta.keep", "a delta"));
    EXPECT_THAT(OpenFile::open(stored / "delta.json"), fails_with(ErrorCode::wrong_kind, "delta.json", "a delta"));
    EXPECT_THAT(OpenFile::open(stored / "slot.signed.keep"), fails_with(ErrorCode::wrong_kind, "sealed"));

    write_text(path, R"({"entities": [{"id": 1, "tag": "x"}, {"id": 2, "name": 5}]})");
    EXPECT_THAT(OpenFile::open(path).error().message, testing::AllOf(HasSubstr("entity 1"), HasSubstr("entity 2")));
}

TEST_F(EditorFile, ListsWhatTheSchemaRefusesAndWhatADeletionLeftDangling) {
    const auto file = open(save_game);
    const SchemaFile schema = SchemaFile::open(fish_schema).value();
    EXPECT_THAT(problems_of(*file, schema), IsEmpty());

    ASSERT_OK(file->scene().find("Nemo").write("Fish", Value::Object{{"hp", 99}, {"home", Id{1}}}));
    file->scene().find("Gate").destroy();

    const std::vector<Error> found = problems_of(*file, schema);
    ASSERT_THAT(found, ElementsAre(problem(ErrorCode::out_of_range, "Nemo", "Fish.hp"),
                                   problem(ErrorCode::dangling_reference, "Nemo", "Fish.home")));
    EXPECT_THAT(found, testing::Each(testing::Field(&Error::entity, Id{2})));
    EXPECT_THAT(found[0].message, testing::StartsWith("entity 2"));
}

TEST_F(EditorFile, ListsWhatOpeningMendedUntilItIsSaved) {
    const auto file = open(R"({"entities": [ // the first
        {"id": 3, "name": "a/b\"/", "components": [{"type": "Fish", "data": {"home": {"__entityRef": {"id": 44}}}}]}]})");

    const std::vector<Error> found = problems_of(*file);
    ASSERT_THAT(found, ElementsAre(problem(ErrorCode::dangling_reference, "reef.sav:2:", "Fish.home", "44")));
    EXPECT_EQ(found[0].entity, Id{3});

    ASSERT_OK(file->save());
    EXPECT_THAT(read_text(path), HasSubstr("// the first"));
    EXPECT_THAT(problems_of(*file), IsEmpty());
    EXPECT_THAT(problems_of(*OpenFile::open(path).value()), IsEmpty());
}

constexpr std::string_view written_by_hand = R"({"entities": [
    // Sways in the current.
    {"name": "Kelp", "components": [{"type": "Position", "data": {"x": 1.50, "y": 2e1}}]},
    {"name": "Rock"} // Hides the pearl.
]})";

TEST_F(EditorFile, MovingAnEntityChangesOneNumberOfTheText) {
    const auto file = open(written_by_hand);
    ASSERT_OK(editor::write_position(host, file->scene().find("Kelp"), {"Position", "", {}}, {7.25, 20}));
    ASSERT_OK(file->save());

    std::string expected{written_by_hand};
    EXPECT_EQ(read_text(path), expected.replace(expected.find("1.50"), 4, "7.25"));
    EXPECT_THAT(problems_of(*file), IsEmpty());
}

TEST_F(EditorFile, ListsACommentThatASaveDroppedAndUndoBringsItBack) {
    const auto file = open(written_by_hand);
    file->scene().find("Kelp").destroy();
    ASSERT_OK(file->history().commit("Delete"));
    ASSERT_OK(file->save());
    EXPECT_THAT(problems_of(*file), ElementsAre(problem(ErrorCode::not_saved, "reef.sav:2:5", "Sways")));

    ASSERT_OK(file->history().undo());
    ASSERT_OK(file->save());
    EXPECT_EQ(read_text(path), written_by_hand);
    EXPECT_THAT(problems_of(*file), IsEmpty());
}

} // namespace keepsake::test::open_file_test
