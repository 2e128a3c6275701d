#include "support/support.hpp"

namespace keepsake::test::game_files_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Scales {
    int count = 1;
};

const Schema& fish_schema() {
    static const Schema schema = [] {
        Schema types;
        types.set_scene_version(2);
        types.component<Scales>("Scales").field<&Scales::count>("count", range(0, 9));
        return types;
    }();
    return schema;
}

constexpr std::string_view library = R"({"version": 2, "entities": [{"name": "Tang",
    "components": [{"type": "Scales", "data": {"count": 3}}], "children": [{"name": "Fin"}, {"name": "Tail"}]}]})";

/// It has every field of every type of the library's.
constexpr std::string_view sound_save = R"({"version": 2, "entities": [
    {"id": 1, "guid": "00000000-0000-4000-8000-000000000001", "components": [
        {"type": "ks.Placed", "version": 1, "data": {"key": "a"}}, {"type": "Scales", "data": {"count": 2}},
        {"type": "ks.Prefab", "version": 1, "data": {"name": "Tang", "overrides": ["/Tail"], "whole": false}}],
     "children": [{"id": 2, "guid": "00000000-0000-4000-8000-000000000002", "components": [
        {"type": "ks.Prefab", "data": {"name": "Tang", "part": "Fin", "root": {"__entityRef": {"id": 1}}}}]}]}],
    "sceneData": {"ks.Level": {"destroyed": ["b"], "types": ["Scales"], "copyKeys": true, "instances": []},
        "ks.Prefabs": {"prefabs": {"Tang": [{"parts": [{"path": "", "name": "Tang"},
            {"path": "Fin", "name": "Fin", "parent": 0}]}]}}}})";

/// Calls `visit` with each value below `value`, which it may change for the time of the call.
void each_value(Value& value, const std::function<void(Value&)>& visit) {
    const auto descend = [&](Value& part) {
        visit(part);
        each_value(part, visit);
    };
    if (auto* object = value.get_if<Value::Object>()) {
        for (auto& [key, member] : *object) {
            descend(member);
        }
    } else if (auto* array = value.get_if<Value::Array>()) {
        std::ranges::for_each(*array, descend);
    }
}

std::string level_of(std::string_view type, std::string_view data) {
    return std::string{R"({"version": 2, "entities": [{"components": [{"type": ")"}
        .append(type)
        .append(R"(", "data": )")
        .append(data)
        .append("}]}]}");
}

class GameFilesCheck : public testing::Test {
protected:
    GameFilesCheck() {
        write_text(folder / "fish.json", library);
        game = {SchemaFile::of(fish_schema()).value(), PrefabFiles::open({folder.path()}).value()};
        prefabs.load(library).value();
    }

    [[nodiscard]] Result<LoadReport> load(ByteView bytes) const {
        Scene scene{fish_schema()};
        scene.use_prefabs(prefabs);
        return scene.load(bytes);
    }

    TempFolder folder;
    GameFiles game;
    Prefabs prefabs{fish_schema()};
};

TEST_F(GameFilesCheck, RefusesJustWhatALoadRefuses) {
    ASSERT_OK(load(sound_save));
    const Value wrong =
        from_json(R"([null, 0, 1, 2, -1, 99, 1.5, true, "", "x", "ks.Placed", "ks.Prefab", [], [7], ["a", "a"], {},
                      {"a": 1}, "00000000-0000-4000-8000-000000000001"])")
            .value();
    // As plain text, so that the parts of the reference are changed too.
    std::string text{sound_save};
    text.replace(text.find("__entityRef"), 2, "--");
    Value save = from_json(text).value();
    int refused = 0;

    each_value(save, [&](Value& place) {
        const Value original = place;
        for (const Value& other : *wrong.get_if<Value::Array>()) {
            place = other;
            std::string json = to_json(save);
            if (const std::size_t mark = json.find("--entityRef"); mark != std::string::npos) {
                json.replace(mark, 2, "__");
            }
            const Result<LoadReport> loaded = load(json);
            if (json.find(R"("count":null)") != std::string::npos) {
                // It loads only while the prefab has the component, so it is refused.
                EXPECT_THAT(validate(json, game).errors,
                            ElementsAre(problem(ErrorCode::type_mismatch, "Scales.count")));
                continue;
            }
            refused += loaded ? 0 : 1;
            EXPECT_EQ(validate(json, *game.schema).ok(), loaded.has_value()) << json;
            const ValidationReport report = validate(json, game);
            // Only a name that the library lacks may fail what loads.
            EXPECT_TRUE(report.ok() == loaded.has_value() || (loaded && report.errors[0].code == ErrorCode::not_found))
                << json;
            if (!loaded && loaded.error().message.find("ks.") != std::string::npos &&
                loaded.error().message.find("Scales") == std::string::npos) {
                EXPECT_FALSE(validate(json, GameFiles{}).ok()) << json;
            }
        }
        place = original;
    });

    EXPECT_GT(refused, 400);
}

TEST_F(GameFilesCheck, ListsEveryProblemOfTheLibrarysTypesInOneGo) {
    constexpr std::string_view level = R"({"version": 2, "entities": [
        {"name": "A", "components": [{"type": "ks.Prefab", "data": {"name": 0}}]},
        {"name": "B", "components": [{"type": "ks.Placed", "data": {"key": 7}}]},
        {"name": "C", "components": [{"type": "ks.Placed", "data": {"kye": "c"}}]},
        {"name": "D", "components": [{"type": "ks.Prefab", "data": {"name": "Tnag"}}]}]})";
    const auto bad_name = problem(ErrorCode::type_mismatch, "reef:2:", "ks.Prefab.name");
    const auto bad_key = problem(ErrorCode::type_mismatch, "reef:3:", "ks.Placed.key");

    EXPECT_THAT(validate(level, GameFiles{}, {.source = "reef"}).errors, ElementsAre(bad_name, bad_key));
    const ValidationReport report = validate(level, game, {.source = "reef"});
    EXPECT_THAT(report.errors, ElementsAre(bad_name, bad_key, problem(ErrorCode::not_found, "reef:5:", "Tnag")));
    EXPECT_THAT(report.warnings, ElementsAre(problem(ErrorCode::unknown_field, "reef:4:", "kye")));
    for (const Encoding& encoding : every_encoding) {
        EXPECT_EQ(validate(converted(level, encoding), game).errors.size(), 3U) << encoding.name;
    }
}

TEST_F(GameFilesCheck, HoldsAnInstanceAgainstItsPrefab) {
    EXPECT_THAT(validate(level_of("ks.Prefab", R"({"name": "tang"})"), game).errors,
                ElementsAre(problem(ErrorCode::not_found, R"(did you mean "Tang")")));
    EXPECT_THAT(validate(level_of("ks.Prefab", R"({"name": "Tang", "part": "Wing"})"), game).errors,
                ElementsAre(problem(ErrorCode::not_found, "no part \"Wing\"")));
    EXPECT_THAT(validate(level_of("ks.Prefab", R"({"name": "Tang", "overrides": ["/fin"]})"), game).warnings,
                ElementsAre(problem(ErrorCode::not_found, R"(did you mean "Fin")")));
    EXPECT_TRUE(validate(level_of("ks.Prefab", R"({"name": "Tnag"})"), *game.schema, {.strict = true}).ok());
}

TEST_F(GameFilesCheck, PassesASaveGameAndOnlyWarnsOfAPrefabThatItRemembers) {
    Scene scene{fish_schema()};
    scene.use_prefabs(prefabs);
    scene.spawn("Tang")->add<Placed>("twin");
    scene.create("Rock").add<Placed>("twin");
    write_text(folder / "fish.json", R"({"entities": [{"name": "Cod"}]})");
    const GameFiles later{.prefabs = PrefabFiles::open({folder / "fish.json"}).value()};

    for (const Encoding& encoding : every_encoding) {
        const Bytes bytes = saved(scene, encoding.save_options());
        EXPECT_THAT(validate(bytes, game, {.strict = true}).errors, IsEmpty()) << encoding.name;
        const ValidationReport report = validate(bytes, later);
        EXPECT_THAT(report.errors, IsEmpty());
        EXPECT_THAT(report.warnings, ElementsAre(problem(ErrorCode::not_found, "no prefab \"Tang\"")));
    }
}

TEST_F(GameFilesCheck, WarnsOfMistakesThatALoadLetsPass) {
    constexpr std::string_view twins = R"({"entities": [
        {"id": 4, "components": [{"type": "ks.Placed", "data": {"key": "rock"}}]},
        {"id": 5, "components": [{"type": "ks.Placed", "data": {"key": "rock"}}]}]})";

    EXPECT_THAT(validate(twins, GameFiles{}).warnings,
                ElementsAre(problem(ErrorCode::duplicate, "entity 5", "entity 4 has the key \"rock\"")));
    EXPECT_THAT(validate(level_of("ks.placed", "{}"), GameFiles{}).warnings,
                ElementsAre(problem(ErrorCode::unknown_type, "ks.Placed")));
}

TEST_F(GameFilesCheck, ReadsALibraryInAnyOrderAndRefusesABadOne) {
    write_text(folder / "a.json", R"({"entities": [{"name": "Runt",
        "components": [{"type": "ks.Prefab", "data": {"name": "Tang"}}]}]})");
    write_text(folder / "notes.txt", "No prefab.");
    game.prefabs = PrefabFiles::open({folder.path()}).value();
    EXPECT_THAT(game.prefabs->names(), ElementsAre("Runt", "Tang"));
    EXPECT_THAT(validate(level_of("ks.Prefab", R"({"name": "Runt", "part": "Fin"})"), game).errors, IsEmpty());

    write_text(folder / "fish.json", R"({"entities": [{"name": "Tang",
        "components": [{"type": "ks.Prefab", "data": {"name": "Runt"}}]}]})");
    EXPECT_THAT(PrefabFiles::open({folder.path()}), fails_with(ErrorCode::cycle, "fish.json"));
    write_text(folder / "fish.json", level_of("ks.Prefab", R"({"name": 1})"));
    EXPECT_THAT(PrefabFiles::open({folder.path()}), fails_with(ErrorCode::type_mismatch, "fish.json:1:"));
    EXPECT_THAT(PrefabFiles::open({TempFolder{}.path()}), fails_with(ErrorCode::not_found, "no prefab files"));
}

} // namespace
} // namespace keepsake::test::game_files_test
