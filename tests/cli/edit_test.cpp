#include "cli/shell.hpp"

namespace keepsake::test::edit_test {
namespace {

using testing::AllOf;
using testing::FieldsAre;
using testing::HasSubstr;

constexpr std::string_view level = R"({"entities": [ // by hand
  {"id": 7, "name": "Hero", "components": [
    {"type": "Health", "data": {"current": 80, "seed": 9007199254740993}},
    {"type": "ks.Placed", "data": {"key": "hero"}}]},
  {"id": 8, "name": "Bat", "components": [{"type": "Health", "data": {"current": 2.5}}]},
  {"id": 9, "name": "Bat", "guid": "bat-2"},
  {"id": 10, "name": "a/\u001b"}
], "sceneData": {"weather": "dry", "waves": [1, {"a.b": 2}]}})";

struct Health {
    std::uint8_t current = 80;
    float speed = 1;
    std::map<std::string, int> marks{{"old", 1}};
};

testing::Matcher<Outcome> prints(const std::string& text) {
    return FieldsAre(0, text, "");
}

class CliEdit : public Shell {
protected:
    CliEdit() { write("level.json", level); }

    /// `slots/quick.keep`, as a game writes it.
    SaveSlots save_slot() const {
        Schema schema;
        schema.component<Health>("Health")
            .field<&Health::current>("current")
            .field<&Health::speed>("speed")
            .field<&Health::marks>("marks");
        Scene game{schema};
        game.create("Hero").add<Health>();
        SaveSlots slots{DirectoryStorage::open(folder / "slots").value()};
        EXPECT_OK(slots.save("quick", game, {.title = "Gate", .thumbnail = picture}));
        return slots;
    }

    const Thumbnail picture{2, 1, Bytes(8, std::byte{200})};
};

TEST_F(CliEdit, GetPrintsOneValueInEveryFormat) {
    ASSERT_THAT(run("keepsake convert level.json level.keep && keepsake convert level.json level.msgpack"), succeeds());
    for (const std::string file : {"level.json", "level.keep", "level.msgpack"}) {
        const std::string get = "keepsake get " + file;
        EXPECT_THAT(run(get + " Hero/Health.seed"), prints("9007199254740993\n"));
        EXPECT_THAT(run(get + " '#8/Health'"), prints("{\"current\":2.5}\n"));
        EXPECT_THAT(run(get + " Hero/ks.Placed.key"), prints("\"hero\"\n"));
        EXPECT_THAT(run(get + " 'data/waves[1].a.b'"), prints("2\n"));
        EXPECT_THAT(run(get + " '#9/guid'"), prints("\"bat-2\"\n"));
        EXPECT_THAT(run(get + " '\"a/\x1b\"/name'"), prints("\"a/\\u001b\"\n"));
    }
}

TEST_F(CliEdit, APathThatLeadsNowhereSaysWhy) {
    EXPECT_THAT(run("keepsake get level.json Bat/Health"), exits_with(2, "#8, #9"));
    EXPECT_THAT(run("keepsake get level.json hero/Health"), exits_with(2, R"(did you mean "Hero")"));
    EXPECT_THAT(run("keepsake get level.json Hero/Mana"), exits_with(2, "it has Health, ks.Placed"));
    EXPECT_THAT(run("keepsake get level.json 'data/waves[2]'"), exits_with(2, "no element [2] in an array of 2"));
    EXPECT_THAT(run("keepsake get level.json '#3/Health'"), exits_with(2, "no entity 3"));
    for (const std::string path :
         {"Hero", "Hero/", "#x/A", "Hero/A..b", "Hero/A[", "Hero/A[-1]", "Hero/\"A", "Hero/[0]"}) {
        EXPECT_THAT(run("keepsake get level.json '" + path + "'"), exits_with(2, "is no path")) << path;
    }
}

TEST_F(CliEdit, SetChangesOnlyThatTextOfAJsonFile) {
    ASSERT_THAT(run("keepsake set level.json Hero/Health.current 18446744073709551615"), prints(""));
    std::string expected{level};
    EXPECT_EQ(read("level.json"), expected.replace(expected.find("80"), 2, "18446744073709551615"));
    EXPECT_THAT(run("keepsake set - data/weather -5 <level.json | keepsake get - data/weather"), prints("-5\n"));
}

TEST_F(CliEdit, SetWarnsWhenItAddsAKey) {
    EXPECT_THAT(run("keepsake set level.json Hero/Health.Current 1"), exits_with(0, R"(did you mean "current")"));
    EXPECT_THAT(run("keepsake get level.json Hero/Health.Current"), prints("1\n"));
}

TEST_F(CliEdit, AValueThatIsRefusedLeavesTheFileAlone) {
    EXPECT_THAT(run("keepsake set level.json data/weather wet"), exits_with(2, "needs quotes"));
    EXPECT_THAT(run("keepsake set level.json data/n 18446744073709551617"), exits_with(2, "64 bits"));
    EXPECT_THAT(run(R"(keepsake set level.json data/to '{"__entityRef": {"id": 3}}')"), exits_with(1, "entity 3"));
    EXPECT_THAT(run("keepsake set level.json Hero/Health 5"), exits_with(1, "an object of fields"));
    EXPECT_THAT(run("keepsake set level.json Hero/tag 1.5"), exits_with(1, "1.5"));
    EXPECT_EQ(read("level.json"), level);
}

TEST_F(CliEdit, SetKeepsTheFormatAndTheCompressionWhateverTheName) {
    for (const Encoding& encoding : every_encoding) {
        write("save", ByteView{converted(level, encoding)}.text());
        ASSERT_THAT(run("keepsake set save Hero/Health.current 3 && keepsake set save Hero/name '\"Ann\"'"),
                    succeeds());
        EXPECT_THAT(run("keepsake get save Ann/Health.current"), prints("3\n"));
        EXPECT_EQ(inspect(read("save"))->format, encoding.format);
        EXPECT_EQ(inspect(read("save"))->compressed, encoding.compress);
    }
}

TEST_F(CliEdit, APackedSlotKeepsItsLayoutAndItsThumbnail) {
    SaveSlots slots = save_slot();
    const std::string before = read("slots/quick.keep");
    const std::string set = "keepsake set slots/quick.keep Hero/Health";
    EXPECT_THAT(run(set + ".current 256"), exits_with(1, "256"));
    EXPECT_THAT(run(set + ".current '\"many\"'"), exits_with(1, "many"));
    EXPECT_THAT(run(set + ".mana 1"), exits_with(1, "has no field mana"));
    EXPECT_THAT(run(set + " '{\"current\": 1}'"), exits_with(1, "speed"));
    EXPECT_EQ(read("slots/quick.keep"), before);

    EXPECT_THAT(run(set + ".current 255 && " + set + ".marks.old 2"), succeeds());
    EXPECT_THAT(run(set + ".speed 16777217"), exits_with(0, "holds it as 16777216"));
    EXPECT_THAT(run("keepsake get slots/quick.keep Hero/Health.current"), prints("255\n"));
    EXPECT_EQ(read("slots/quick.keep").size(), before.size());
    EXPECT_EQ(slots.list().value().at(0).thumbnail, picture);
}

TEST_F(CliEdit, SetEditsPlainData) {
    write("settings.json", R"({"type": "Settings", "data": {"volume": 1 /* loud */}})");
    ASSERT_THAT(run("keepsake convert settings.json s.keep && keepsake set settings.json data/volume 0.5 && "
                    "keepsake set s.keep data/volume 0.25"),
                succeeds());
    EXPECT_EQ(read("settings.json"), R"({"type": "Settings", "data": {"volume": 0.5 /* loud */}})");
    EXPECT_THAT(run("keepsake get s.keep data/volume"), prints("0.25\n"));
}

#ifdef KEEPSAKE_HAS_SEAL
TEST_F(CliEdit, ASealedSaveKeepsItsKindOfSeal) {
    write("key", std::string(64, 'a'));
    for (const std::string kind : {"signed", "encrypted"}) {
        ASSERT_THAT(run("keepsake convert level.json save --key-file key --seal " + kind), succeeds());
        EXPECT_THAT(run("keepsake set save Hero/Health.current 1"), exits_with(1, "sealed"));
        ASSERT_THAT(run("keepsake set save Hero/Health.current 1 --key-file key"), succeeds());

        EXPECT_THAT(run("keepsake get save Hero/Health.current --key-file key"), prints("1\n"));
        EXPECT_EQ(read("save").find("Hero") == std::string::npos, kind == "encrypted");
        EXPECT_EQ(from_json(run("keepsake info save --json --sizes --key-file key").out).value()["sizes"]["total"],
                  read("save").size());
    }
}
#endif

TEST_F(CliEdit, FindListsTheEntitiesThatMeetEveryCondition) {
    const std::string find = "keepsake find level.json ";
    EXPECT_THAT(run(find), prints("#7\tHero\n#8\tBat\n#9\tBat\n#10\ta/\\x1b\n"));
    EXPECT_THAT(run("keepsake find --with Health level.json --name Bat"), prints("#8\tBat\n"));
    EXPECT_THAT(run(find + "--where 'Health.current > 2' --where 'Health.current<=2.5'"), prints("#8\tBat\n"));
    EXPECT_THAT(run(find + "--where 'Health.seed > 9007199254740992'"), prints("#7\tHero\n"));
    EXPECT_THAT(run(find + "--where 'Health.current != 80'"), prints("#8\tBat\n"));
    EXPECT_THAT(run(find + "--where Health.seed"), prints("#7\tHero\n"));
    EXPECT_EQ(to_json(from_json(run(find + R"(--where 'ks.Placed.key == "hero"' --json)").out).value()),
              R"([{"id":7,"name":"Hero"}])");
    EXPECT_THAT(run(find + "--with Mana"), FieldsAre(1, "", ""));
    EXPECT_THAT(run(find + "--where 'name == Bat'"), exits_with(2, "double quotes"));
    EXPECT_THAT(run(find + "--where '< 1'"), exits_with(2, "is no path"));
}

TEST_F(CliEdit, SetWarnsOfAnotherKindOfValue) {
    EXPECT_THAT(run(R"(keepsake set level.json Hero/Health.current '"80"')"), exits_with(0, "another kind of value"));
    EXPECT_THAT(run("keepsake set level.json Hero/Health.seed null"), prints(""));
}

TEST_F(CliEdit, SetHoldsTheLibrarysTypesToWhatALoadAsks) {
    EXPECT_THAT(run("keepsake set level.json Hero/ks.Placed.key 7"), exits_with(1, "expected a string"));
    EXPECT_EQ(read("level.json"), level);

    write("bad.json", R"({"entities": [{"name": "A", "components": [{"type": "ks.Placed", "data": {"key": 1}}]},
        {"name": "B", "components": [{"type": "ks.Placed", "data": {"key": 2}}]}]})");
    EXPECT_EQ(run(R"(keepsake set bad.json A/ks.Placed.key '"a"')").status, 0);
    EXPECT_THAT(run(R"(keepsake set bad.json B/ks.Placed.key '"a"')"), exits_with(0, R"(has the key "a" too)"));
}

struct Leash {
    entt::entity to = entt::null;
};

TEST_F(CliEdit, GetAndFindSeeWhatAnInstanceInherits) {
    Schema schema;
    schema.component<Health>("Health").field<&Health::current>("current").field<&Health::speed>("speed");
    schema.component<Leash>("Leash").field<&Leash::to>("to");
    Prefabs prefabs{schema};
    Scene workshop{schema};
    const Entity dog = workshop.create("Dog");
    const Entity collar = workshop.create("Collar");
    collar.set_parent(dog);
    collar.set_tag(4);
    dog.add<Health>().speed = 9;
    dog.add<Leash>().to = collar.handle();
    ASSERT_OK(prefabs.add("Dog", dog));

    Scene game{schema};
    game.use_prefabs(prefabs);
    const Entity hurt = game.spawn("Dog").value();
    const Entity ghost = game.spawn("Dog").value();
    hurt.set_name("Hurt");
    hurt.get<Health>().current = 3;
    ghost.set_name("Ghost");
    ghost.remove<Health>();
    const auto number = [](Entity entity) { return std::to_string(static_cast<std::uint64_t>(entity.id())); };
    const std::string ghosts_collar = number(ghost.children().at(0));

    for (const Format format : {Format::json, Format::msgpack, Format::packed}) {
        ASSERT_OK(game.save_file(folder / "save", {.format = format}));
        EXPECT_EQ(from_json(run("keepsake get save Hurt/Health").out).value(),
                  (Value{Value::Object{{"current", 3}, {"speed", 9}}}));
        EXPECT_THAT(run("keepsake get save Ghost/Health"), exits_with(2, "has no component"));
        EXPECT_THAT(run("keepsake get save Ghost/Leash.to").out, HasSubstr(R"("id":)" + ghosts_collar));
        EXPECT_THAT(run("keepsake get save '#" + ghosts_collar + "/tag'"), prints("4\n"));
        EXPECT_THAT(run("keepsake find save --with Leash --where 'Health.speed == 9'"),
                    prints("#" + number(hurt) + "\tHurt\n"));
        EXPECT_THAT(run("keepsake set save Ghost/Leash.to null"), exits_with(2, R"(only inherits from "Dog")"));
    }
}

TEST_F(CliEdit, GetAndFindSayWhenTheFileLacksAnInstancesPrefab) {
    write("pond.json", R"({"entities": [{"name": "Bob", "components": [
        {"type": "ks.Prefab", "data": {"name": "Tang"}}, {"type": "Fish", "data": {"size": 2}}]}]})");
    EXPECT_THAT(run("keepsake get pond.json Bob/Fish.speed"), exits_with(2, R"(inherits from the prefab "Tang")"));
    EXPECT_THAT(run("keepsake find pond.json --where 'Fish.speed > 1'"), exits_with(1, "1 more entity may match"));
    EXPECT_THAT(run("keepsake find pond.json --with Paint"), exits_with(1, "1 more entity may match"));
    for (const std::string sure : {"--with Paint --where 'Fish.size > 2'", "--with ks.Placed", "--name Al --with A"}) {
        EXPECT_THAT(run("keepsake find pond.json " + sure), FieldsAre(1, "", "")) << sure;
    }
}

TEST_F(CliEdit, AssignGuidsAddsOnlyTheMissingOnesAndGoesOnAfterABadFile) {
    EXPECT_THAT(run("keepsake assign-guids absent.json level.json"),
                FieldsAre(2, "level.json: 3 guids assigned\n", HasSubstr("absent.json")));
    const std::string after = read("level.json");
    EXPECT_THAT(after, AllOf(HasSubstr("// by hand"), HasSubstr(R"({"id": 9, "name": "Bat", "guid": "bat-2"})")));
    EXPECT_EQ(after.size(), level.size() + 3 * (std::string_view{R"("guid": "", )"}.size() + 36));

    EXPECT_THAT(run("keepsake assign-guids level.json"), prints("level.json: 0 guids assigned\n"));
    EXPECT_EQ(read("level.json"), after);
}

TEST_F(CliEdit, InfoAccountsForEveryByte) {
    static_cast<void>(save_slot());
    for (const Encoding& encoding : every_encoding) {
        write("save", ByteView{converted(read("slots/quick.keep"), encoding)}.text());
        Value parts = from_json(run("keepsake info save --json --sizes").out).value()["sizes"];
        EXPECT_EQ(parts.take("total"), read("save").size()) << encoding.name;
        EXPECT_GE(parts["thumbnail"].as<std::size_t>().value(), picture.pixels.size()) << encoding.name;
        std::size_t sum = 0;
        for (const auto& part : *parts.get_if<Value::Object>()) {
            sum += part.second.as<std::size_t>().value();
        }
        EXPECT_EQ(sum, read("save").size()) << encoding.name;
    }
    EXPECT_THAT(run("keepsake info slots/quick.keep").out, HasSubstr(", 8 thumbnail, "));

    write("settings.json", R"({"type": "A", "data": {"b": 1}})");
    EXPECT_THAT(run("keepsake info settings.json --sizes").out, HasSubstr("31 bytes: 23 header, 8 data\n"));
}

TEST_F(CliEdit, AVersionThatIsTooNewIsPlacedAtItsValue) {
    write("schema.json", R"({"keepsakeSchema": 1, "scene": {"version": 1},
        "types": {"Settings": {"role": "struct", "version": 1, "fields": {}}}})");
    write("settings.json", "{\"type\": \"Settings\", \"data\": {},\n\"version\": 9}");
    write("scene.json", "{\"entities\": [],\n\"version\": 9}");
    for (const std::string file : {"settings.json", "scene.json"}) {
        EXPECT_THAT(run("keepsake validate --schema schema.json " + file).err,
                    AllOf(HasSubstr(file + ":2:12: "), HasSubstr("saved at version 9")));
    }
}

TEST_F(CliEdit, ValidateListsEveryFileAsJson) {
    write("bad.json", R"({"entities": [{"id": 2, "active": "yes", "colour": 1}]})");
    const Outcome outcome = run("keepsake validate --json level.json bad.json");
    EXPECT_THAT(outcome, FieldsAre(1, testing::_, ""));

    const Value files = from_json(outcome.out).value();
    EXPECT_EQ(files[0]["valid"], true);
    EXPECT_EQ(files[1]["valid"], false);
    EXPECT_EQ(files[1]["errors"][0]["code"], "type_mismatch");
    EXPECT_EQ(files[1]["errors"][0]["entity"], 2);
    EXPECT_EQ(files[1]["warnings"][0]["code"], "unknown_field");
    EXPECT_THAT(run("keepsake validate --json absent"), FieldsAre(2, HasSubstr("unreadable"), ""));
}

} // namespace
} // namespace keepsake::test::edit_test
