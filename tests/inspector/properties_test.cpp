#include "inspector/inspected.hpp"

#include <numeric>

namespace keepsake::test::properties_test {

using namespace inspected;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class InspectorProperties : public Inspected {
protected:
    Stats& stats() { return hero.get<Stats>(); }
    void drag_right(ImVec2 from, float pixels) { screen.drag(from, {from.x + pixels, from.y}); }

    const Entity hero = create_hero();
};

TEST_F(InspectorProperties, TypingSetsNumbersAndStrings) {
    open(hero);
    screen.enter(screen.beside("gold", "7"), "-12");
    screen.enter(screen.beside("speed", "1.5"), "0.25");
    screen.enter(screen.beside("motto", "onward"), "à la mer");
    screen.enter(screen.beside("name", "Hero"), "Heroine");

    EXPECT_EQ(stats().gold, -12);
    EXPECT_EQ(stats().speed, 0.25F);
    EXPECT_EQ(stats().motto, "à la mer");
    EXPECT_EQ(hero.name(), "Heroine");
    EXPECT_EQ(history.size(), 4U);
    EXPECT_EQ(history.label(0), "Set Stats.gold of Hero");
}

TEST_F(InspectorProperties, FloatTooLargeIsRefusedAndOneTooSmallIsZero) {
    open(hero);
    screen.enter(screen.beside("speed", "1.5"), "1e39");
    EXPECT_THAT(error(), HasSubstr("1e39 is outside the range"));
    screen.enter(screen.beside("speed", "1.5"), "1e-60");
    EXPECT_EQ(stats().speed, 0);
}

TEST_F(InspectorProperties, WhatDoesNotFitTheFieldIsRefused) {
    open(hero);
    screen.enter(screen.beside("health", "50"), "101");
    EXPECT_THAT(error(), HasSubstr("101 is outside the range 0 to 100"));
    screen.enter(screen.beside("health", "50"), "1.5");
    EXPECT_THAT(error(), HasSubstr("expected an integer"));
    EXPECT_EQ(stats().health, 50);
    EXPECT_EQ(history.size(), 0U);

    screen.enter(screen.beside("health", "50"), "100");
    EXPECT_EQ(stats().health, 100);
    EXPECT_FALSE(inspector->error());
}

TEST_F(InspectorProperties, EscapeDropsWhatWasTypedAndFinishEditTakesIt) {
    open(hero);
    screen.click(screen.beside("gold", "7"));
    screen.type("8");
    screen.key(ImGuiKey_Escape);
    EXPECT_EQ(stats().gold, 7);

    screen.click(screen.beside("gold", "7"));
    screen.type("9");
    EXPECT_EQ(stats().gold, 7);
    inspector->finish_edit();
    EXPECT_EQ(stats().gold, 9);
}

TEST_F(InspectorProperties, WhatWasTypedGoesToItsOwnEntityWhenAnotherIsClicked) {
    const Entity rival = scene.create("Rival");
    rival.add<Stats>();
    open(hero);
    screen.click(screen.beside("gold", "7"));
    screen.type("9");
    screen.click("Rival");

    EXPECT_EQ(stats().gold, 9);
    EXPECT_EQ(rival.get<Stats>().gold, 7);
    EXPECT_EQ(inspector->selected(), rival);
}

TEST_F(InspectorProperties, AnEditKeepsWhatTheGameWroteMeanwhile) {
    open(hero);
    screen.click(screen.beside("gold", "7"));
    screen.type("9");
    stats().health = 20;
    screen.key(ImGuiKey_Enter);
    EXPECT_EQ(stats().gold, 9);
    EXPECT_EQ(stats().health, 20);

    inspector->undo();
    EXPECT_EQ(stats().gold, 7);
    EXPECT_EQ(stats().health, 20);
}

TEST_F(InspectorProperties, TheGameMayDestroyTheEntityThatIsBeingTypedIn) {
    open(hero);
    screen.click(screen.beside("gold", "7"));
    screen.type("9");
    hero.destroy();
    const Entity heir = create_hero();
    screen.key(ImGuiKey_Enter);

    EXPECT_EQ(heir.get<Stats>().gold, 7);
    EXPECT_THAT(error(), HasSubstr("no longer there"));
}

TEST_F(InspectorProperties, ADragIsOneStepAndStopsAtTheRange) {
    open(hero);
    drag_right(screen.beside("health", "50"), 280);
    EXPECT_EQ(stats().health, 100);
    EXPECT_EQ(history.size(), 1U);

    inspector->undo();
    EXPECT_EQ(stats().health, 50);
}

TEST_F(InspectorProperties, ADragThatStartsWithoutAChangeIsStillAStepOfItsOwn) {
    open(hero);
    drag_right(screen.beside("health", "50"), 280);
    const ImVec2 field = screen.beside("health", "100");
    screen.press(field);
    for (const float pixels : {10.0F, -30.0F, -60.0F}) {
        screen.move_to({field.x + pixels, field.y});
    }
    screen.release();
    EXPECT_LT(stats().health, 100);

    inspector->undo();
    EXPECT_EQ(stats().health, 100);
}

TEST_F(InspectorProperties, AnEnumOffersItsNames) {
    open(hero);
    screen.click("calm");
    screen.click("angry");
    EXPECT_EQ(stats().mood, Mood::angry);
    EXPECT_FALSE(screen.shows("calm"));
}

TEST_F(InspectorProperties, AListGrowsReordersAndShrinks) {
    std::vector<int>& coins = hero.add<Bag>().coins;
    coins = {11, 22};
    open(hero);
    screen.click(screen.beside("coins", "+"));
    screen.enter(screen.beside("2", "0"), "33");
    EXPECT_THAT(coins, ElementsAre(11, 22, 33));

    screen.click(screen.at("2"), ImGuiMouseButton_Right);
    screen.click("Move up");
    EXPECT_THAT(coins, ElementsAre(11, 33, 22));

    screen.click(screen.beside("11", cross));
    EXPECT_THAT(coins, ElementsAre(33, 22));
}

TEST_F(InspectorProperties, AMapTakesNewKeysButNoneTwice) {
    auto& counts = hero.add<Bag>().counts;
    counts["arrows"] = 12;
    open(hero);
    screen.click(screen.beside("counts", "+"));
    screen.enter(screen.at("new"), "bolts");
    EXPECT_THAT(counts, ElementsAre(Pair("arrows", 12), Pair("bolts", 0)));

    screen.enter(screen.at("bolts"), "arrows");
    EXPECT_TRUE(inspector->error());
    EXPECT_THAT(counts, ElementsAre(Pair("arrows", 12), Pair("bolts", 0)));
}

TEST_F(InspectorProperties, ALongListDrawsOnlyItsVisibleRows) {
    std::vector<int>& coins = hero.add<Bag>().coins;
    coins.resize(20'000);
    std::iota(coins.begin(), coins.end(), 500'000);
    open(hero);
    screen.click("coins");
    EXPECT_TRUE(screen.shows("500000"));
    EXPECT_LT(Screen::vertex_count(), 10'000);

    screen.scroll(screen.at("coins"), 1e6F);
    screen.enter(screen.at("519999"), "1");
    EXPECT_EQ(coins.back(), 1);
}

TEST_F(InspectorProperties, AReferenceIsPickedDroppedFollowedAndCleared) {
    const Entity priest = scene.create("Priest");
    const Entity squire = scene.create("Squire");
    open(hero);

    screen.click(screen.beside("ally", "..."));
    screen.type("pri");
    screen.click(screen.at("Priest", 1));
    EXPECT_EQ(stats().ally, priest.handle());

    screen.drag(screen.at("Squire"), screen.beside("ally", "Priest"));
    EXPECT_EQ(stats().ally, squire.handle());

    screen.click(screen.beside("ally", "Squire"));
    EXPECT_EQ(inspector->selected(), squire);

    screen.click("Hero");
    screen.click(screen.beside("ally", "..."));
    screen.click("Clear the link");
    EXPECT_FALSE(scene.entity(stats().ally));
}

TEST_F(InspectorProperties, ComponentsAreAddedAndRemoved) {
    open(hero);
    screen.click("Add component");
    screen.click("Bag");
    EXPECT_TRUE(hero.has<Bag>());

    screen.click(screen.beside("Stats", cross));
    EXPECT_FALSE(hero.has<Stats>());
    EXPECT_EQ(history.undo_label(), "Remove Stats from Hero");
}

TEST_F(InspectorProperties, ASchemaFileDescribesWhatTheSceneOnlyCarries) {
    const Schema verbatim = Schema::verbatim();
    Scene level{verbatim};
    const Entity guest = level.create("Guest");
    ASSERT_OK(guest.write("Stats", Value::Object{{"health", 50}}));
    inspector.emplace(level, InspectorOptions{.schema_file = SchemaFile::of(schema).value()});
    inspector->select(guest);
    screen.frames();

    screen.enter(screen.beside("health", "50"), "101");
    EXPECT_THAT(error(), HasSubstr("outside the range"));
    screen.click("calm");
    screen.click("angry");
    EXPECT_EQ(guest.read("Stats").value(), (Value{Value::Object{{"health", 50}, {"mood", "angry"}}}));
    inspector.reset();
}

TEST_F(InspectorProperties, TheSceneTabEditsDataAndResources) {
    scene.data()["chapter"] = 4;
    scene.registry().ctx().emplace<Weather>();
    open();
    screen.click("Scene");
    screen.enter(screen.beside("chapter", "4"), "5");
    screen.enter(screen.beside("wind", "3"), "9");
    screen.click("+ Add member");
    screen.type("title");
    screen.click("Text");

    EXPECT_EQ(scene.data(), (Value{Value::Object{{"chapter", 5}, {"title", ""}}}));
    EXPECT_EQ(scene.registry().ctx().get<Weather>().wind, 9);
    EXPECT_EQ(history.size(), 3U);
}

TEST_F(InspectorProperties, ReadOnlyChangesNothing) {
    scene.create("Rock");
    ASSERT_OK(timeline.record(1));
    stats().gold = 8;
    ASSERT_OK(timeline.record(2));
    ASSERT_OK(slots.save("first", scene));
    const Snapshot before = scene.capture().value();
    open(hero, {.timeline = &timeline, .slots = &slots, .read_only = true});

    screen.enter(screen.beside("gold", "8"), "9");
    drag_right(screen.beside("health", "50"), 100);
    screen.click("calm");
    EXPECT_FALSE(screen.shows("angry"));
    EXPECT_FALSE(screen.shows("Add component"));
    screen.drag(screen.at("Rock"), screen.at("Hero"));
    screen.click("<");
    screen.click("Slots");
    screen.click("Delete");
    EXPECT_FALSE(screen.shows("Yes, delete"));
    inspector->create_entity();
    inspector->clone_selected();
    inspector->destroy_selected();

    EXPECT_THAT(error(), HasSubstr("read-only"));
    EXPECT_EQ(first_difference(before, scene.capture().value()), std::nullopt);
}

} // namespace keepsake::test::properties_test
