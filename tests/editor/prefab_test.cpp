#include "pond.hpp"

namespace keepsake::test::prefab_test {

using namespace pond;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class EditorPrefabs : public OpenPond {
protected:
    std::vector<std::string> overrides_of(Entity entity) { return space().level.instance(entity)->overrides; }
    /// As the inspector does it.
    Result<void> apply(Entity entity, const std::string& path) {
        Result<void> applied = space().level.apply(entity, path);
        EXPECT_OK(project->file->history().commit(std::string{detail::apply_label} + path));
        EXPECT_OK(project->library.follow(project->file->history()));
        return applied;
    }
};

TEST_F(EditorPrefabs, AnInstanceShowsWhatTheGameWouldLoad) {
    open();
    const Entity tang = find("Old tang");

    EXPECT_EQ(shown(tang, "Fish"), *Game{folder}.scene.find("Old tang").read("Fish"));
    EXPECT_EQ(to_json(shown(tang, "Fish")), R"({"species":"tang","size":3,"goal":{"x":5,"y":6}})");
    EXPECT_EQ(space().level.properties(tang).tag, 4);
    EXPECT_THAT(overrides_of(tang), ElementsAre("Fish.size", "Transform.position.x", "Transform.position.y"));
}

TEST_F(EditorPrefabs, WithoutTheLibraryNoDefaultPassesForAnInheritedValue) {
    open("level.json", true, false);

    EXPECT_FALSE(space().level.instance(find("Old tang"))->is_known);
    EXPECT_EQ(to_json(shown(find("Old tang"), "Fish")), R"({"size":3})");
}

TEST_F(EditorPrefabs, ASaveShowsThePrefabsThatItHoldsAndTakesOverrides) {
    for (const char* name : {"save.keep", "save.json"}) {
        Game game{folder};
        game.scene.spawn("Tang")->get<Fish>().size = 2;
        ASSERT_OK(game.scene.save_file(folder / name));
        open(name, true, false);
        EXPECT_EQ(to_json(shown(find("Tang"), "Fish")), R"({"species":"tang","size":2,"goal":{"x":5,"y":6}})");

        set(find("Tang"), "Fish", [](Value& fish) { fish["goal"]["y"] = 9; });
        ASSERT_OK(space().level.revert(find("Tang"), "Fish.size"));
        save();

        ASSERT_OK(game.scene.load_file(folder / name, {.strict = true}));
        EXPECT_THAT(overrides(game.scene.find("Tang")), ElementsAre("Fish.goal.y")) << name;
        EXPECT_EQ(game.scene.find("Tang").get<Fish>().goal, (Vec{5, 9}));
    }
}

TEST_F(EditorPrefabs, AnEditOverridesOnlyItsField) {
    open();
    set(find("Old tang"), "Fish", [](Value& fish) { fish["goal"]["y"] = 9; });
    save();

    EXPECT_THAT(overrides(Game{folder}.scene.find("Old tang")),
                ElementsAre("Fish.goal.y", "Fish.size", "Transform.position.x", "Transform.position.y"));
}

TEST_F(EditorPrefabs, WithoutASchemaAnOverrideHasItsPrefabsVersion) {
    write_text(folder / "level.json", R"({"entities": []})");
    open("level.json", false);
    space().place("Tang", {});
    set(find("Tang"), "Fish", [](Value& fish) { fish["goal"]["y"] = 9; });
    save();

    EXPECT_EQ(find("Tang").version("Fish"), 2U);
    EXPECT_EQ(Game{folder}.scene.find("Tang").get<Fish>().goal, (Vec{5, 9}));
}

TEST_F(EditorPrefabs, AnAddedComponentSpellsNoDefaults) {
    open();
    const Entity tang = find("Old tang");
    ASSERT_OK(space().level.write(tang, "Lamp", project->schema->defaults("Lamp"), {}));

    EXPECT_EQ(to_json(*tang.read("Lamp")), "{}");
    EXPECT_EQ(shown(tang, "Lamp")["power"], 1);
    save();
    EXPECT_TRUE(Game{folder}.scene.find("Old tang").has<Lamp>());
}

TEST_F(EditorPrefabs, WhatIsRemovedStaysRemovedInTheGameUntilItIsReverted) {
    open();
    const Entity tang = find("Old tang");
    ASSERT_TRUE(space().level.remove(tang, "Fish"));
    ASSERT_OK(space().level.set_properties(tang, {.tag = 0}));
    save();
    EXPECT_FALSE(Game{folder}.scene.find("Old tang").has<Fish>());
    EXPECT_EQ(Game{folder}.scene.find("Old tang").tag(), 0);

    ASSERT_OK(space().level.revert(tang, "-Fish"));
    ASSERT_OK(space().level.revert(tang, "@tag"));
    save();
    EXPECT_EQ(read_text(folder / "level.json"),
              edited(level_text, "      {\"type\": \"Fish\", \"version\": 2, \"data\": {\"size\": 3}},\n", ""));
    EXPECT_THAT(space().level.revert(tang, "Fish.size"), fails_with(ErrorCode::not_found, "Fish.size"));
}

TEST_F(EditorPrefabs, APlacedInstanceHasThePartsOfNestedPrefabsAndOneKey) {
    open();
    space().place("Boat", {30, 40});
    EXPECT_EQ(project->file->history().size(), 1U);
    EXPECT_EQ(shown(find("Bulb"), "Lamp")["owner"], find("Light").id());
    set(find("Bulb"), "Lamp", [](Value& lamp) { lamp["power"] = 100; });
    save();

    Game game{folder};
    EXPECT_EQ(game.scene.entity_count(), 8U);
    EXPECT_EQ(game.scene.find("Boat").get<Transform>().position, (Vec{30, 40}));
    EXPECT_THAT(game.scene.find("Boat").get<Placed>().key, testing::StartsWith("boat-"));
    const Entity bulb = game.scene.find("Bulb");
    EXPECT_FALSE(bulb.has<Placed>());
    EXPECT_EQ(bulb.get<Lamp>().owner, game.scene.find("Light").handle());
    EXPECT_THAT(overrides(bulb), ElementsAre("Lamp.power"));
}

TEST_F(EditorPrefabs, ACopyOfAnInstanceIsAnInstanceWithPartsOfItsOwn) {
    open();
    space().place("Boat", {});
    set(find("Bulb"), "Lamp", [](Value& lamp) { lamp["power"] = 100; });
    const std::string text = space().copy().value();
    space().inspector.clone_selected();
    space().paste(text, {});
    save();

    Game game{folder};
    EXPECT_EQ(game.scene.entity_count(), 14U);
    for (const char* name : {"Boat 2", "Boat 3"}) {
        const Entity light = game.scene.find(name).children().at(0);
        const Entity bulb = light.children().at(0);
        EXPECT_EQ(prefab_of(bulb), "Boat") << name;
        EXPECT_THAT(bulb.get<Lamp>(), testing::FieldsAre(100, light.handle())) << name;
    }
}

TEST_F(EditorPrefabs, PartsThatAFileLeavesOutCanBeListed) {
    write_text(folder / "level.json", R"({"entities": [{"name": "Ferry", "components": [
        {"type": "ks.Prefab", "data": {"name": "Boat"}}]}]})");
    open();
    space().inspector.select(find("Ferry"));
    space().add_parts();
    save();

    EXPECT_EQ(shown(find("Bulb"), "Lamp")["power"], 60);
    EXPECT_EQ(Game{folder}.scene.entity_count(), 3U);
}

TEST_F(EditorPrefabs, ADeletedPartDoesNotComeBackInTheGame) {
    open();
    space().place("Boat", {});
    space().inspector.select(find("Light"));
    space().inspector.destroy_selected();
    save();
    EXPECT_THAT(overrides_of(find("Boat")), ElementsAre("/Light"));
    EXPECT_THAT(Game{folder}.scene.find("Boat").children(), IsEmpty());

    ASSERT_OK(space().level.revert(find("Boat"), "/Light"));
    EXPECT_EQ(find("Bulb").parent().parent(), find("Boat"));
}

TEST_F(EditorPrefabs, ThePartThatIsCopiedAloneBecomesAPlainEntity) {
    open();
    space().place("Boat", {});
    space().inspector.select(find("Bulb"));
    const std::string text = space().copy().value();
    space().inspector.clone_selected();
    space().paste(text, {});
    save();

    Game game{folder};
    for (const char* name : {"Bulb 2", "Bulb 3"}) {
        EXPECT_EQ(prefab_of(game.scene.find(name)), "") << name;
        EXPECT_EQ(game.scene.find(name).get<Lamp>().power, 60);
    }
}

TEST_F(EditorPrefabs, ApplyingChangesOneNumberOfTheLibraryAndIsUndoneWithTheLevel) {
    open();
    space().place("Tang", {});
    ASSERT_OK(apply(find("Old tang"), "Fish.size"));
    EXPECT_EQ(shown(find("Tang"), "Fish")["size"], 3);
    EXPECT_FALSE(find("Old tang").has("Fish"));
    EXPECT_EQ(read_text(folder / "prefabs/fish.json"), fish_text);
    save();
    EXPECT_EQ(read_text(folder / "prefabs/fish.json"), edited(fish_text, "1.50", "3"));

    space().inspector.undo();
    EXPECT_EQ(shown(find("Tang"), "Fish")["size"], 1.5);
    space().inspector.redo();
    EXPECT_EQ(shown(find("Tang"), "Fish")["size"], 3);

    // A new step forgets the one that could be redone, and must not be taken for it.
    space().inspector.undo();
    space().inspector.create_entity();
    space().inspector.undo();
    space().inspector.undo();
    save();
    EXPECT_EQ(read_text(folder / "prefabs/fish.json"), fish_text);
    EXPECT_EQ(read_text(folder / "level.json"), level_text);
}

TEST_F(EditorPrefabs, ApplyingToAVariantLeavesItsBaseAlone) {
    open();
    const Entity tang = find("Old tang");
    set(tang, "Fish", [](Value& fish) { fish["goal"]["x"] = 7; });
    ASSERT_OK(space().level.write(tang, "Lamp", Value::Object{{"power", 2}}, {}));
    ASSERT_OK(apply(tang, "Fish.goal"));
    ASSERT_OK(apply(tang, "Lamp"));
    save();

    Game game{folder};
    EXPECT_EQ(game.scene.spawn("Tang")->get<Fish>().goal, (Vec{7, 6}));
    EXPECT_EQ(game.scene.spawn("Tang")->get<Lamp>().power, 2);
    EXPECT_EQ(game.scene.spawn("Fish")->get<Fish>().goal, (Vec{5, 6}));
}

TEST_F(EditorPrefabs, WhatCannotBeAppliedIsRefusedAndStays) {
    open();
    space().place("Boat", {});
    ASSERT_OK(space().level.write(find("Old tang"), "Lamp", Value::Object{{"owner", find("Bank").id()}}, {}));
    set(find("Bulb"), "Lamp", [](Value& lamp) { lamp["power"] = 100; });

    EXPECT_THAT(space().level.apply(find("Old tang"), "Lamp"), fails_with(ErrorCode::rejected, "refers to an entity"));
    EXPECT_THAT(space().level.apply(find("Bulb"), "Lamp.power"),
                fails_with(ErrorCode::not_found, "boat.json", "nested"));
    EXPECT_TRUE(find("Old tang").has("Lamp") && find("Bulb").has("Lamp"));
    EXPECT_EQ(project->files_to_save().size(), 1U);
}

TEST_F(EditorPrefabs, TheProblemListRefusesWhatTheGameWould) {
    write_text(folder / "level.json", edited(edited(level_text, "\"Tang\"", "\"Tnag\""), "\"reed-1\"", "7"));
    const auto errors = [&](bool with_prefabs) {
        open("level.json", false, with_prefabs);
        space().problems.update(true);
        std::vector<std::string> found;
        for (const editor::Problem& each : space().problems.problems()) {
            found.push_back(each.is_error ? each.what.message : "a warning");
        }
        return found;
    };
    EXPECT_THAT(errors(false), ElementsAre(HasSubstr("ks.Placed.key")));

    write_text(folder / "level.json", edited(level_text, "\"Tang\"", "\"Tnag\""));
    EXPECT_THAT(errors(false), IsEmpty());
    EXPECT_THAT(errors(true), ElementsAre(HasSubstr("Tnag")));
}

TEST_F(EditorPrefabs, ALibraryThatTheGameWouldRefuseIsNotOpened) {
    open();
    write_text(folder / "loop.json", R"({"entities": [{"name": "Loop", "children": [
        {"components": [{"type": "ks.Prefab", "data": {"name": "Loop"}}]}]}]})");

    EXPECT_THAT(project->library.open(folder / "loop.json"), fails_with(ErrorCode::cycle, "loop.json"));
    EXPECT_EQ(project->library.prefabs().size(), 4U);
}

} // namespace keepsake::test::prefab_test
