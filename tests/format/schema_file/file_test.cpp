#include "support/support.hpp"

#include <chrono>
#include <functional>
#include <map>
#include <random>
#include <set>

namespace keepsake::test::file_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Vec2 {
    float x = 0;
    float y = 0.1F;
};
enum class Mood : std::int16_t { gloomy = -1, calm, angry };
struct Shape {
    virtual ~Shape() = default;
    std::string kind;
};
struct Circle : Shape {
    double radius = 1;
};
struct Point : Shape {};
struct Quest {
    std::string title = "Begin";
    std::vector<Quest> steps;
};
struct Player {
    int health = 100;
    std::array<float, 2> speeds{1, 2};
    Vec2 home{3, 4};
    Mood mood = Mood::calm;
    entt::entity target{};
    Guid account = Guid::random();
    std::map<std::string, std::pair<bool, std::uint64_t>> bag{{"rope", {true, UINT64_MAX}}};
    std::set<int> badges;
    std::variant<std::monostate, Vec2> goal;
    std::unique_ptr<Shape> shape;
    std::chrono::milliseconds played{1500};
    std::chrono::sys_seconds born;
    Bytes portrait;
    Value notes;
    std::vector<float> light;
    int sprite = 0;
};
struct Enemy {};
struct Rng {
    std::uint32_t state = 1;
};

void describe_player(Schema& schema) {
    schema.component<Player>("Player", {.version = 3, .formerly = {"Hero", "Avatar"}})
        .field<&Player::health>("health", range(0, 100), formerly("hp"))
        .field<&Player::speeds>("speeds", clamp(0, 2.5))
        .field<&Player::home>("home")
        .field<&Player::mood>("mood")
        .field<&Player::target>("target")
        .field<&Player::account>("account")
        .field<&Player::bag>("bag")
        .field<&Player::badges>("badges")
        .field<&Player::goal>("goal")
        .field<&Player::shape>("shape")
        .field<&Player::played>("played")
        .field<&Player::born>("born")
        .field<&Player::portrait>("portrait")
        .field<&Player::notes>("notes")
        .field<&Player::light>("light", archived)
        .field<&Player::sprite>("sprite", unsaved)
        .retired("mana");
}

/// The schema of tests/data/format-1/schema.json.
SchemaFile game(bool backwards = false) {
    Schema schema;
    std::vector<std::function<void()>> parts{
        [&] { describe_player(schema); },
        [&] { schema.type<Vec2>("Vec2").field<&Vec2::x>("x").field<&Vec2::y>("y"); },
        [&] {
            schema.enumeration<Mood>("Mood")
                .value(Mood::angry, "angry", formerly("cross"))
                .value(Mood::calm, "calm")
                .value(Mood::gloomy, "gloomy")
                .retired("bored");
        },
        [&] {
            BaseBuilder<Shape> shape = schema.base<Shape>("Shape", &Shape::kind);
            backwards ? shape.derived<Point>().derived<Circle>() : shape.derived<Circle>().derived<Point>();
        },
        [&] { schema.type<Circle>("Circle").field<&Circle::radius>("radius"); },
        [&] { schema.type<Point>("Point"); },
        [&] { schema.type<Quest>("Quest").field<&Quest::title>("title").field<&Quest::steps>("steps"); },
        [&] { schema.component<Enemy>("Enemy"); },
        [&] { schema.resource<Rng>("Rng").field<&Rng::state>("state"); },
        [&] { schema.dictionary("Profile", {.version = 2}); },
        [&] { schema.retired("Ghost"); },
        [&] { schema.retired("Buff"); },
        [&] { schema.migrations().type("Buff").from(1).to(2).run([](Value&) {}); },
        [&] { schema.migrations().type("Hero").from(1).to(2).run([](Value&) {}); },
        [&] { schema.migrations().type("Player").from(2).to(3).run([](Value&) {}); },
        [&] { schema.migrations().scene().from(1).to(2).run([](Document&) {}); },
        [&] { schema.set_scene_version(2); },
        [&] {
            schema.archive_versions().add(Guid::parse("6f1c2a90-7b3e-4d55-9a41-0c8e5d2b7f13").value(), "Lighting", 4);
        },
    };
    if (backwards) {
        std::ranges::reverse(parts);
    }
    for (const auto& part : parts) {
        part();
    }
    return SchemaFile::of(schema).value();
}

const std::filesystem::path committed = KEEPSAKE_TEST_DATA "/format-1/schema.json";

TEST(SchemaExport, TheCommittedFileOfFormatOneReadsAndMatchesItsSchema) {
    const Result<SchemaFile> file = SchemaFile::open_file(committed);

    ASSERT_OK(file);
    EXPECT_EQ(file->content(), game().content());
    EXPECT_EQ(game().to_json(), read_text(committed));
    EXPECT_THAT(check_schema(*file, game()), testing::FieldsAre(IsEmpty(), IsEmpty()));
}

TEST(SchemaExport, TheOrderOfDescriptionLeavesNoTrace) {
    EXPECT_EQ(game(true).to_json(), game().to_json());
}

TEST(SchemaExport, ASavedFileReadsBackToTheSameText) {
    const TempFolder folder;
    ASSERT_OK(game().save_file(folder / "schema.json"));

    EXPECT_EQ(SchemaFile::open_file(folder / "schema.json").value().to_json(), game().to_json());
    EXPECT_THAT(SchemaFile::open_file(folder / "other.json"), fails_with(ErrorCode::not_found, "other.json"));
}

TEST(SchemaExport, DefaultsMakeAValidComponentAndLeaveOutWhatIsRandom) {
    const Value player = game().defaults("Hero");
    const std::string level =
        R"({"version": 2, "entities": [{"components": [{"type": "Player", "version": 3, "data": )" + to_json(player) +
        "}]}]}";

    EXPECT_EQ(player["health"], 100);
    EXPECT_EQ(player["home"]["y"], 4);
    EXPECT_EQ(player["mood"], "calm");
    EXPECT_TRUE(player.contains("target") && player["target"].is_null());
    EXPECT_FALSE(player.contains("account"));
    EXPECT_TRUE(validate(level, game(), {.strict = true}).ok());
    EXPECT_TRUE(game().defaults("Nobody").is_null());
}

TEST(SchemaExport, ATypeMayBeNamedLikeABuiltInOneAndAConverterMayRefuseTheDefault) {
    Schema schema;
    schema.type<Vec2>("string").field<&Vec2::x>(
        "x", stored_as<int>([](float) -> Result<int> { return reject("unset"); }, [](int) { return 0.F; }));
    schema.component<Player>("Player").field<&Player::home>("home");
    const SchemaFile file = SchemaFile::of(schema).value();

    EXPECT_EQ(to_json(file.content()["types"]["Player"]["fields"]), R"({"home":{"type":{"named":"string"}}})");
}

std::string with_types(const std::string& types) {
    return R"({"keepsakeSchema": 1, "scene": {"version": 1}, "types": {)" + types + "}}";
}

std::string struct_with(const std::string& name, const std::string& field) {
    return "\"" + name + R"(": {"role": "struct", "version": 1, "fields": {"a": {)" + field + "}}}";
}

Result<SchemaFile> open_field(const std::string& field) {
    return SchemaFile::open(with_types(struct_with("A", field)));
}

TEST(SchemaReading, AFaultIsGivenWithItsLineAndPath) {
    const std::string text = with_types(struct_with("A", "\n\"type\": {\"list\": \"a\"}"));

    EXPECT_THAT(
        SchemaFile::open(text, {.source = "game.json"}),
        fails_with(ErrorCode::unknown_type, "game.json:2:18: types.A.fields.a.type.list", R"(did you mean "A"?)"));
}

TEST(SchemaReading, OtherFilesAreCalledWhatTheyAre) {
    const Schema empty;
    EXPECT_THAT(SchemaFile::open(""), fails_with(ErrorCode::wrong_kind, "an empty file"));
    EXPECT_THAT(SchemaFile::open(saved(Scene{empty})), fails_with(ErrorCode::wrong_kind, "a packed save"));
    EXPECT_THAT(SchemaFile::open(saved_json(Scene{empty})), fails_with(ErrorCode::wrong_kind, "keepsakeSchema"));
    EXPECT_THAT(SchemaFile::open(R"({"keepsakeSchema": 2, "new": 1})"),
                fails_with(ErrorCode::newer_format, "version 2"));
    EXPECT_THAT(SchemaFile::open(R"({"keepsakeSchema": 1,)"), fails_with(ErrorCode::malformed));
}

TEST(SchemaReading, WhatNoSchemaCouldSayIsRefused) {
    const std::vector<std::pair<std::string, std::string>> fields{
        {R"("Type": "bool")", R"(did you mean "type"?)"},
        {R"("type": 7)", "expected a type"},
        {R"("type": "string", "range": [0, 1])", "a range needs a number"},
        {R"("type": "uint8", "range": [0, 256])", "fits uint8"},
        {R"("type": "float", "clamp": [NaN, 1])", "at most the maximum"},
        {R"("type": {"list": "int8"}, "default": [1, "x"])", "default[1]"},
        {R"("type": "bool", "formerly": ["a"])", "used twice"},
        {R"("type": {"array": "bool", "length": 0})", "length"},
        {R"("type": {"array": "double", "length": 1e18})", "too large"},
        {R"("type": {"map": ["bool"]})", "[key, value]"},
        {R"("type": {"tuple": []})", "an array of types"},
        {R"("type": {"variant": ["bool", "bool"]})", "used twice"},
        {R"("type": {"duration": "int64", "tick": [1, 0]})", "tick[1]"},
        {R"("type": {"date": "int64", "tick": [1, 7]})", "a date's tick"},
    };
    for (const auto& [field, fact] : fields) {
        const Result<SchemaFile> file = open_field(field);
        ASSERT_FALSE(file) << field;
        EXPECT_THAT(file.error().message, testing::HasSubstr(fact));
    }
    EXPECT_THAT(SchemaFile::open(with_types(R"("A": {"role": "dictionary", "version": 2, "migrations": [[2, 1]]})")),
                fails_with(ErrorCode::malformed, "migrations[0]"));
}

TEST(SchemaReading, ATypeMayHoldItselfOnlyThroughAContainer) {
    EXPECT_OK(open_field(R"("type": {"optional": "A"})"));
    for (const std::string type :
         {R"("A")", R"({"array": "A", "length": 1})", R"({"tuple": ["bool", "A"]})", R"({"variant": ["A"]})"}) {
        EXPECT_THAT(open_field("\"type\": " + type), fails_with(ErrorCode::cycle, "A contains itself by value"));
    }
}

TEST(SchemaReading, NestingHasABound) {
    for (const std::string wrap : {"", R"({"list": )"}) {
        std::string chain = struct_with("T2000", R"("type": "bool")");
        for (int i = 0; i < 2000; ++i) {
            const std::string next = "\"T" + std::to_string(i + 1) + (wrap.empty() ? "\"" : "\"}");
            chain.append(",").append(struct_with(std::string{"T"}.append(std::to_string(i)),
                                                 std::string{"\"type\": "}.append(wrap).append(next)));
        }
        EXPECT_THAT(SchemaFile::open(with_types(chain)), fails_with(ErrorCode::limit_exceeded, "512"));
    }
    std::string lists = R"("type": )";
    for (int i = 0; i < 33; ++i) {
        lists += R"({"list": )";
    }
    EXPECT_THAT(open_field(lists + "\"bool\"" + std::string(33, '}')), fails_with(ErrorCode::limit_exceeded, "32"));
}

void gather(Value& value, std::vector<Value*>& all) {
    all.push_back(&value);
    if (auto* object = value.get_if<Value::Object>()) {
        for (auto& member : *object) {
            gather(member.second, all);
        }
    } else if (auto* array = value.get_if<Value::Array>()) {
        for (Value& element : *array) {
            gather(element, all);
        }
    }
}

TEST(SchemaReading, AMangledFileIsRefusedWithAPlaceOrIsCompatibleWithItself) {
    const SchemaFile sound = game();
    std::mt19937 random{1};
    int accepted = 0;
    for (int round = 0; round < 400; ++round) {
        Value content = sound.content();
        std::vector<Value*> parts;
        gather(content, parts);
        Value& target = *parts[1 + random() % (parts.size() - 1)];
        target = *parts[random() % parts.size()];
        const Result<SchemaFile> file = SchemaFile::open(to_json(content), {.source = "mangled"});
        if (!file) {
            EXPECT_THAT(file.error().message, testing::StartsWith("mangled:1:"));
            continue;
        }
        ++accepted;
        EXPECT_THAT(check_schema(*file, *file).errors, IsEmpty());
        for (const Error& error : check_schema(sound, *file).errors) {
            EXPECT_THAT(error, problem(ErrorCode::breaking_change, "; "));
        }
    }
    EXPECT_GT(accepted, 10);
}

KEEPSAKE_EVERY_FORMAT(SchemaFileValidation);

TEST_P(SchemaFileValidation, ListsEveryProblemWithItsPlace) {
    const Bytes level = document(R"({"version": 2, "sceneData": {"Rng": {"state": -1}}, "entities": [
        {"id": 1, "name": "Ann", "components": [{"type": "Player", "version": 3, "data": {"hp": 101, "mood": "glad"}}]},
        {"id": 2, "components": [{"type": "Player", "version": 3, "data": {"badges": [1, 1], "speeds": [0, 9], "mana": 1}},
                                 {"type": "Ghost"}, {"type": "enemy"}]},
        {"id": 3, "components": [{"type": "Player", "version": 4}]}]})");

    const ValidationReport report = validate(level, game());

    EXPECT_THAT(report.errors,
                testing::UnorderedElementsAre(problem(ErrorCode::out_of_range, "Rng.state"),
                                              problem(ErrorCode::out_of_range, "\"Ann\", Player.health"),
                                              problem(ErrorCode::type_mismatch, "Player.mood"),
                                              problem(ErrorCode::duplicate, "entity 2, Player.badges[1]"),
                                              problem(ErrorCode::version_mismatch, "entity 3", "version 4")));
    EXPECT_THAT(report.warnings, testing::UnorderedElementsAre(problem(ErrorCode::clamped, "Player.speeds[1]"),
                                                               problem(ErrorCode::unknown_type, "\"Enemy\"")));
}

TEST_P(SchemaFileValidation, SaysWhatItCannotCheckWithoutTheGamesMigrations) {
    const std::string entities = R"("entities": [{"components": [{"type": "Hero", "data": {"hp": "full"}}]}]})";

    EXPECT_THAT(validate(document(R"({"version": 2, )" + entities), game()),
                testing::FieldsAre(IsEmpty(), ElementsAre(problem(ErrorCode::version_mismatch,
                                                                  "Player at version 1 is not checked"))));
    EXPECT_THAT(validate(document(R"({"version": 1, )" + entities), game()),
                testing::FieldsAre(IsEmpty(), ElementsAre(problem(ErrorCode::version_mismatch, "scene migration"))));
}

TEST_P(SchemaFileValidation, ChecksPlainDataByTheTypeThatItNames) {
    const auto errors = [](const char* json) { return validate(document(json), game()).errors; };

    EXPECT_THAT(errors(R"({"type": "Quest", "data": {"steps": [{"title": "Go"}]}})"), IsEmpty());
    EXPECT_THAT(errors(R"({"type": "Profile", "version": 2, "data": {"any": 1}})"), IsEmpty());
    EXPECT_THAT(errors(R"({"type": "Quest", "data": {"steps": [{"title": 1}]}})"),
                ElementsAre(problem(ErrorCode::type_mismatch, "Quest.steps[0].title")));
    EXPECT_THAT(errors(R"({"type": "Profile", "data": {}})"),
                ElementsAre(problem(ErrorCode::version_mismatch, "Profile")));
    EXPECT_THAT(errors(R"({"type": "Other", "data": {}})"), ElementsAre(problem(ErrorCode::unknown_type, "Other")));
}

} // namespace

} // namespace keepsake::test::file_test
