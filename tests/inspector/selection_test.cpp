#include "inspector/inspected.hpp"

namespace keepsake::test::selection_test {

using namespace inspected;
using testing::ElementsAre;
using testing::IsEmpty;

class InspectorSelection : public Inspected {
protected:
    void click_with(Screen::Modifier modifier, std::string_view text) {
        screen.hold(modifier, true);
        screen.click(text);
        screen.hold(modifier, false);
    }

    const Entity ann = scene.create("Ann");
    const Entity bob = scene.create("Bob");
    const Entity cid = scene.create("Cid");
    const Entity dee = scene.create("Dee");
};

TEST_F(InspectorSelection, CtrlAddsOrDropsARowAndShiftARange) {
    open();
    screen.click("Ann");
    click_with(Screen::Modifier::ctrl, "Cid");
    EXPECT_THAT(inspector->selection(), ElementsAre(ann, cid));
    EXPECT_EQ(inspector->selected(), cid);
    EXPECT_TRUE(screen.shows("4 entities, 2 selected"));

    click_with(Screen::Modifier::ctrl, "Cid");
    EXPECT_THAT(inspector->selection(), ElementsAre(ann));

    screen.click("Dee");
    click_with(Screen::Modifier::shift, "Bob");
    EXPECT_THAT(inspector->selection(), ElementsAre(dee, cid, bob));

    screen.click("Cid");
    EXPECT_THAT(inspector->selection(), ElementsAre(cid));
}

TEST_F(InspectorSelection, DeletingSeveralIsOneStepThatBringsTheSelectionBack) {
    bob.set_parent(ann);
    open();
    inspector->set_selection(std::array{bob, Entity{}, ann, cid, cid});

    inspector->destroy_selected();
    EXPECT_EQ(scene.entity_count(), 1U);
    EXPECT_THAT(inspector->selection(), IsEmpty());
    ASSERT_EQ(history.size(), 1U);
    EXPECT_EQ(history.undo_label(), "Delete 2 entities");

    inspector->undo();
    EXPECT_THAT(inspector->selection(), ElementsAre(scene.find("Bob"), scene.find("Ann"), scene.find("Cid")));
}

TEST_F(InspectorSelection, ClonesOfSeveralReferToEachOther) {
    ann.add<Stats>().ally = bob.handle();
    bob.add<Stats>().ally = dee.handle();
    cid.set_parent(bob);
    open();
    inspector->set_selection(std::array{ann, bob, cid});

    inspector->clone_selected();

    const std::vector<Entity> copies = inspector->selection();
    ASSERT_EQ(copies.size(), 2U);
    EXPECT_EQ(scene.entity_count(), 7U);
    EXPECT_EQ(copies[0].get<Stats>().ally, copies[1].handle());
    EXPECT_EQ(copies[1].get<Stats>().ally, dee.handle());
    EXPECT_EQ(ann.get<Stats>().ally, bob.handle());
    EXPECT_EQ(history.size(), 1U);
}

TEST_F(InspectorSelection, ADragTakesAllThatIsSelectedOrNothing) {
    open();
    inspector->set_selection(std::array{ann, cid});
    screen.frames();
    screen.drag(screen.at("Ann"), screen.at("Dee"));
    EXPECT_THAT(dee.children(), ElementsAre(ann, cid));
    EXPECT_EQ(history.size(), 1U);

    inspector->set_selection(std::array{bob, dee});
    screen.frames();
    screen.drag(screen.at("Bob"), screen.at("Cid"));
    EXPECT_EQ(error(), "Dee cannot go below itself");
    EXPECT_FALSE(bob.parent());
}

} // namespace keepsake::test::selection_test
