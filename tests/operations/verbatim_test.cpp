#include "support/support.hpp"

namespace keepsake::test::verbatim_test {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char* save_game = R"({
  "name": "Reef", "version": 7, "madeBy": "hand", "metadata": {"author": "Zoë", "__slot": {"title": "Quick"}},
  "entities": [
    {"id": 9000000000, "guid": "GATE-1", "name": "Gate", "folder": "walls", "components": [
      {"type": "ks.Placed", "data": {"key": "gate"}},
      {"type": "Door", "version": 3, "note": "squeaks", "data": {"opener": {"__entityRef": {"id": 4}}}}]},
    {"id": 4, "guid": "BA8ADC75-E6F6-42BD-ABC0-619EE88EC6A5", "colour": "red", "components": [
      {"type": "ks.Prefab", "data": {"name": "Clownfish", "overrides": ["Fish.hp", "@tag"]}},
      {"type": "Fish", "version": 2, "data": {"hp": 20}}],
     "children": [{"id": 5, "name": "Fin", "components": [{"type": "Fish", "version": 1, "data": {"points": 3}}]}]}],
  "resourceTypeRegistry": [{"typeName": "Dice", "version": 4}, {"typeName": "ks.Level", "version": 1}],
  "sceneData": {"Dice": {"state": 5}, "boss": {"__entityRef": {"id": 5}},
                "ks.Level": {"destroyed": ["barrel"], "types": ["Door", "Fish"]}}})";

std::string as_json(ByteView save) {
    return std::string{ByteView{converted(save, every_encoding[1])}.text()};
}

KEEPSAKE_EVERY_FORMAT(Verbatim);

TEST_P(Verbatim, ALoadAndASaveChangeNothing) {
    const Schema schema = Schema::verbatim(7);
    Scene scene{schema};
    ASSERT_OK(scene.load(document(save_game)));

    EXPECT_EQ(as_json(save(scene)), as_json(save_game));
    EXPECT_THAT(scene.find("Gate").components(), ElementsAre("Door", "ks.Placed"));
}

TEST_P(Verbatim, TakesSceneVersionZero) {
    const Schema schema = Schema::verbatim(0);
    Scene scene{schema};
    ASSERT_OK(scene.load(document(R"({"version": 0, "entities": []})")));

    EXPECT_EQ(inspect(save(scene))->scene_version, 0U);
}

TEST_P(Verbatim, ALevelDoesNotGainTheRecordOfASaveGame) {
    const Schema schema = Schema::verbatim();
    Scene scene{schema};
    ASSERT_OK(scene.load(document(R"({"entities": [
        {"name": "Gate", "components": [{"type": "ks.Placed", "data": {"key": "gate"}}]},
        {"name": "Well", "components": [{"type": "ks.Placed", "data": {"key": "well"}}]}]})")));
    scene.find("Well").destroy();

    EXPECT_THAT(as_json(save(scene)), testing::Not(testing::HasSubstr("ks.Level")));
}

TEST_P(Verbatim, UndoBringsBackADestroyedEntityAndTheReferencesToIt) {
    const Schema schema = Schema::verbatim(7);
    Scene scene{schema};
    ASSERT_OK(scene.load(document(save_game)));
    History history{scene};

    for (const Id id : {Id{4}, Id{9'000'000'000}}) {
        scene.find(id).destroy();
        ASSERT_OK(history.commit("Delete"));
        static_cast<void>(save(scene));
    }
    scene.create("In a freed slot");
    ASSERT_OK(history.commit("Create"));
    while (history.can_undo()) {
        ASSERT_OK(history.undo());
    }

    EXPECT_EQ(as_json(save(scene)), as_json(save_game));
}

TEST_P(Verbatim, AWriteKeepsTheComponentsVersionAndUnknownKeys) {
    const Schema schema = Schema::verbatim(7);
    Scene scene{schema};
    ASSERT_OK(scene.load(document(save_game)));
    const Entity gate = scene.find("Gate");
    const Value door = gate.read("Door").value();

    EXPECT_THAT(gate.write("Door", Value::Object{{"opener", nullptr}}).value().warnings, IsEmpty());
    ASSERT_OK(gate.write("Door", door));

    EXPECT_EQ(as_json(save(scene)), as_json(save_game));
}

TEST(ToolScene, RestoresWhatItCanLoad) {
    const Schema schema = Schema::verbatim();
    for (const char* document :
         {R"({"entities": [{"id": 1, "components": [{"type": "ks.Prefab", "data": {"name": "Fish"}}]}]})",
          R"({"entities": [], "resourceTypeRegistry": [{"typeName": "ks.Level", "version": 1}],
                                     "sceneData": {"ks.Level": {"destroyed": ["barrel"], "types": []}}})"}) {
        Scene loaded{schema};
        Scene restored{schema};
        Snapshot snapshot;
        ASSERT_OK(decode(document, snapshot));
        ASSERT_OK(loaded.load(document));
        ASSERT_OK(restored.restore(snapshot));
        EXPECT_EQ(saved_json(restored), saved_json(loaded));
        EXPECT_THAT(saved_json(restored), testing::HasSubstr("ks."));
    }
}

} // namespace keepsake::test::verbatim_test
