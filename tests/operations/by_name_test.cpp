#include "support/support.hpp"

namespace keepsake::test::by_name_test {

using testing::ElementsAre;
using testing::IsEmpty;

struct Health {
    int current = 100;
    int max = 100;
    entt::entity healer = entt::null;
    int flash = 0;
};
struct Enemy {};
struct Dice {
    std::uint64_t state = 1;
};

void count_up(int& count) {
    ++count;
}

class ByName : public testing::Test {
protected:
    static Schema describe() {
        Schema types;
        types.component<Health>("Health", {.version = 2})
            .field<&Health::current>("current", range(0, 100))
            .field<&Health::max>("max", clamp(1, 500))
            .field<&Health::healer>("healer");
        types.component<Enemy>("Enemy");
        types.resource<Dice>("Dice", {.version = 3}).field<&Dice::state>("state");
        return types;
    }

    Schema schema = describe();
    Scene scene{schema};
    Entity hero = scene.create("Hero");
    Schema no_types;
    Scene tool{no_types};
};

TEST_F(ByName, ReadsWhatADocumentWouldHold) {
    hero.add<Health>(80, 90, hero.handle());
    hero.add<Enemy>();
    EXPECT_THAT(hero.components(), ElementsAre("Enemy", "Health"));
    EXPECT_EQ(hero.read("Health").value(), Value(Value::Object{{"current", 80}, {"max", 90}, {"healer", hero.id()}}));
    EXPECT_EQ(hero.read("Enemy").value(), Value(Value::Object{}));
    EXPECT_THAT(hero.read("Mana"), fails_with(ErrorCode::not_found, "Hero", "Mana"));
    EXPECT_FALSE(Entity{}.has("Health"));
}

TEST_F(ByName, FieldsMayNestAsDeepAsInASave) {
    Value fields = 1;
    for (std::size_t level = 0; level < Limits{}.max_nesting; ++level) {
        fields = Value::Object{{"in", std::move(fields)}};
    }
    const Entity crate = tool.create();

    ASSERT_OK(crate.write("Mod", fields));
    EXPECT_EQ(crate.read("Mod").value(), fields);
    EXPECT_THAT(crate.write("Mod", Value::Object{{"in", fields}}),
                fails_with(ErrorCode::limit_exceeded, "max_nesting"));
}

TEST_F(ByName, AWriteSetsAllSavedFieldsAndKeepsTheRest) {
    hero.add<Health>(80, 90, hero.handle(), 7);
    int updates = 0;
    scene.registry().on_update<Health>().connect<&count_up>(updates);

    EXPECT_THAT(hero.write("Health", Value::Object{{"current", 5}}).value().warnings, IsEmpty());

    EXPECT_EQ(hero.get<Health>().current, 5);
    EXPECT_EQ(hero.get<Health>().max, 100);
    EXPECT_TRUE(hero.get<Health>().healer == entt::null);
    EXPECT_EQ(hero.get<Health>().flash, 7);
    EXPECT_EQ(updates, 1);
}

TEST_F(ByName, AWriteIsCheckedAsALoadIs) {
    hero.add<Health>(80);
    const auto refused = hero.write("Health", Value::Object{{"current", 101}});
    EXPECT_THAT(refused, fails_with(ErrorCode::out_of_range, "Hero", "Health.current"));
    EXPECT_EQ(refused.error().entity, hero.id());
    EXPECT_THAT(hero.write("Health", Value::Object{{"max", "full"}}), fails_with(ErrorCode::type_mismatch, "max"));
    EXPECT_THAT(hero.write("Health", Value::Object{{"max", 900}}, {.strict = true}), fails_with(ErrorCode::clamped));
    EXPECT_THAT(hero.write("", Value::Object{}), fails_with(ErrorCode::invalid_argument, "1 to 255"));
    EXPECT_EQ(hero.get<Health>().current, 80);

    EXPECT_EQ(hero.write("Health", Value::Object{{"max", 900}}).value().warnings.at(0).code, ErrorCode::clamped);
    EXPECT_EQ(hero.get<Health>().max, 500);
}

TEST_F(ByName, AddsAndRemoves) {
    hero.write("Enemy", Value::Object{}).value();
    EXPECT_TRUE(hero.has<Enemy>());
    EXPECT_TRUE(hero.remove("Enemy"));
    EXPECT_FALSE(hero.has("Enemy"));
    EXPECT_FALSE(hero.remove("Enemy"));
}

TEST_F(ByName, ReachesTransientEntities) {
    const Entity camera = scene.create("Camera");
    camera.add<Transient>();
    EXPECT_THAT(camera.write("Health", Value::Object{{"healer", camera.id()}}).value().warnings, IsEmpty());
    EXPECT_EQ(camera.get<Health>().healer, camera.handle());
}

TEST_F(ByName, UnknownFieldsGoRound) {
    scene
        .load(R"({"entities": [{"name": "Hero", "components": [
        {"type": "Health", "version": 2, "data": {"current": 3, "shield": 4}}]}]})")
        .value();
    Value fields = scene.find("Hero").read("Health").value();
    fields["current"] = 9;
    scene.find("Hero").write("Health", fields).value();
    EXPECT_EQ(scene.find("Hero").read("Health").value(), fields);
    EXPECT_EQ(fields["shield"], Value(4));
}

TEST_F(ByName, AToolEditsASaveWithoutItsTypes) {
    const SchemaFile file = SchemaFile::of(schema).value();
    hero.add<Health>(80, 90, hero.handle());
    scene.create("Priest").add<Health>(30);
    for (const Format format : {Format::packed, Format::json, Format::msgpack}) {
        Bytes bytes;
        scene.save(bytes, {.format = format}).value();
        tool.load(bytes).value();
        Value fields = tool.find("Hero").read("Health").value();
        fields["current"] = 1;
        EXPECT_THAT(tool.find("Hero").write("Health", fields).value().warnings, IsEmpty());
        EXPECT_THAT(
            tool.create("Bat").write("Health", file.defaults("Health"), {.schema_file = &file}).value().warnings,
            IsEmpty());
        tool.save(bytes, {.format = format}).value();

        Scene game{schema};
        game.load(bytes, {.strict = true}).value();
        EXPECT_EQ(game.find("Hero").get<Health>().current, 1);
        EXPECT_EQ(game.find("Hero").get<Health>().healer, game.find("Hero").handle());
        EXPECT_EQ(game.find("Priest").get<Health>().current, 30);
        EXPECT_EQ(game.find("Bat").get<Health>().current, 100);
    }
}

TEST_F(ByName, ANewUnknownComponentHasTheVersionOfItsFellows) {
    hero.add<Health>();
    scene.registry().ctx().emplace<Dice>();
    Bytes bytes;
    scene.save(bytes).value();
    tool.load(bytes).value();
    const Entity bat = tool.create("Bat");
    EXPECT_EQ(bat.version("Health"), 0U);

    bat.write("Health", Value::Object{{"current", 3}}).value();
    bat.write("Wings", Value::Object{}).value();

    EXPECT_EQ(hero.version("Health"), 2U);
    EXPECT_EQ(bat.version("Health"), 2U);
    EXPECT_EQ(bat.version("Wings"), 1U);
    EXPECT_EQ(scene.resource_version("Dice"), 3U);
    EXPECT_EQ(tool.resource_version("Dice"), 3U);
    EXPECT_EQ(tool.resource_version("Cards"), 0U);
}

TEST_F(ByName, ANewUnknownTypeWarns) {
    EXPECT_EQ(hero.write("Helth", Value::Object{{"x", 1}}).value().warnings.at(0).code, ErrorCode::unknown_type);
    EXPECT_THAT(hero.components(), ElementsAre("Helth"));
    EXPECT_TRUE(hero.remove("Helth"));
    EXPECT_THAT(hero.components(), IsEmpty());
}

TEST_F(ByName, Resources) {
    EXPECT_THAT(scene.read_resource("Dice"), fails_with(ErrorCode::not_found, "Dice"));
    scene.write_resource("Dice", Value::Object{{"state", 6}}).value();
    EXPECT_EQ(scene.registry().ctx().get<Dice>().state, 6U);
    EXPECT_THAT(scene.resources(), ElementsAre("Dice"));
    EXPECT_EQ(scene.read_resource("Dice").value()["state"], Value(6));
    EXPECT_THAT(scene.write_resource("Dyce", Value::Object{}), fails_with(ErrorCode::unknown_type, "Dyce"));
    EXPECT_TRUE(scene.remove_resource("Dice"));
    EXPECT_THAT(scene.resources(), IsEmpty());
}

} // namespace keepsake::test::by_name_test
