#include "merge/snapshots.hpp"

#include <algorithm>

namespace keepsake::test::identity_test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

/// An entity with the component `Spot`, in JSON with ' for ". `more` are its other keys.
std::string thing(const std::string& name, int x, const std::string& more = "") {
    return "{'name':'" + name + "','components':[{'type':'Spot','data':{'x':" + std::to_string(x) + "}}]," + more +
           "},";
}

std::string placed(const std::string& key, const std::string& name, int x, const std::string& more = "") {
    return "{'name':'" + name + "','components':[{'type':'ks.Placed','data':{'key':'" + key +
           "'}},{'type':'Spot','data':{'x':" + std::to_string(x) + "}}]," + more + "},";
}

std::string group(const std::string& name, const std::string& children) {
    return "{'name':'" + name + "','children':[" + children + "]},";
}

Snapshot level(const std::string& entities) {
    std::string text = "{'entities':[" + group("Level", entities) + "]}";
    std::ranges::replace(text, '\'', '"');
    return snapshot_of(text);
}

const std::string off = "'active':false";

void expect_clean(const std::string& base, const std::string& one, const std::string& other, const std::string& both) {
    for (const MergeReport& result :
         {merged(level(base), level(one), level(other)), merged(level(base), level(other), level(one))}) {
        EXPECT_THAT(lines_of(result.conflicts), IsEmpty());
        EXPECT_THAT(result.warnings, IsEmpty());
        EXPECT_THAT(differences(result.snapshot, level(both)), IsEmpty());
    }
}

void expect_ambiguous(const std::string& base, const std::string& one, const std::string& other) {
    for (const MergeReport& result :
         {merged(level(base), level(one), level(other)), merged(level(base), level(other), level(one))}) {
        EXPECT_THAT(result.conflicts, Contains(Field(&Conflict::kind, ConflictKind::ambiguous_identity)));
    }
}

TEST(MergeIdentity, AnInsertionDoesNotShiftTheOtherSidesEdit) {
    const std::string door = thing("Door", 1);
    const std::string lamp = thing("Lamp", 9);

    expect_clean(door + thing("Key", 2), lamp + door + thing("Key", 2), door + thing("Key", 2, off),
                 lamp + door + thing("Key", 2, off));
}

TEST(MergeIdentity, ADiffListsOnlyTheInsertion) {
    EXPECT_THAT(differences(level(thing("Door", 1)), level(thing("Lamp", 9) + thing("Door", 1))),
                testing::Each(testing::AllOf(testing::StartsWith("+ "), HasSubstr("Lamp"))));
}

TEST(MergeIdentity, APlacedKeyOutranksNameAndId) {
    expect_clean(placed("a", "A", 1, "'id':1") + placed("b", "B", 2, "'id':2"),
                 placed("a", "B", 5, "'id':2") + placed("b", "A", 6, "'id':1"),
                 placed("a", "A", 1, "'id':1," + off) + placed("b", "B", 2, "'id':2"),
                 placed("a", "B", 5, off) + placed("b", "A", 6));
}

TEST(MergeIdentity, EntitiesThatShareAKeyMatchByName) {
    const std::string lamp = thing("Lamp", 9);
    const std::string first = placed("k", "A", 1);

    expect_clean(first + placed("k", "B", 2), lamp + first + placed("k", "B", 2), first + placed("k", "B", 3),
                 lamp + first + placed("k", "B", 3));
}

TEST(MergeIdentity, ARenumberedFileMatchesByName) {
    const std::string lamp = thing("Lamp", 9, "'id':1");

    expect_clean(thing("Door", 1, "'id':1") + thing("Key", 2, "'id':2"),
                 lamp + thing("Door", 1, "'id':2") + thing("Key", 2, "'id':3"),
                 thing("Door", 1, "'id':1") + thing("Key", 7, "'id':2"),
                 lamp + thing("Door", 1, "'id':2") + thing("Key", 7, "'id':3"));
}

TEST(MergeIdentity, ARenameMergesWithAnEdit) {
    for (const std::string id : {"", "'id':5"}) {
        expect_clean(thing("Door", 1, id), thing("Gate", 1, id), thing("Door", 2, id), thing("Gate", 2, id));
    }
}

TEST(MergeIdentity, NamesakesAreToldApartByParentAndPlace) {
    const auto rooms = [](const std::string& first, int a, int b, int c) {
        return first + group("Hall", thing("Lamp", a) + thing("Lamp", b)) + group("Cellar", thing("Lamp", c));
    };

    expect_clean(rooms("", 1, 1, 1), rooms(thing("Sun", 0), 2, 1, 1), rooms("", 1, 3, 4),
                 rooms(thing("Sun", 0), 2, 3, 4));
}

TEST(MergeIdentity, AnIdThatWasUsedAgainDoesNotTakeTheOldEntitysEdit) {
    const std::string rock = thing("Rock", 1, "'id':5");
    const std::string torch = thing("Torch", 8, "'id':5");
    const std::string edited = thing("Rock", 1, "'id':5," + off);

    expect_ambiguous(rock, torch, edited);
    expect_ambiguous(rock, torch, thing("Rock", 1, "'id':5,'children':[" + thing("Moss", 2) + "]"));
    expect_ambiguous(rock, torch, rock + "{'components':[{'type':'Aim','data':{'at':{'__entityRef':{'id':5}}}}]}");
    EXPECT_EQ(text_of(merged(level(rock), level(torch), level(edited)).snapshot), text_of(level(torch)));
    EXPECT_EQ(text_of(merged(level(rock), level(edited), level(torch)).snapshot), text_of(level(edited)));
}

TEST(MergeIdentity, ADoubtAboutWhatTheOtherSideLeftAloneIsNoConflict) {
    const std::string torch = thing("Torch", 8, "'id':5");

    expect_clean(thing("Rock", 1, "'id':5") + thing("Key", 2), torch + thing("Key", 2),
                 thing("Rock", 1, "'id':5") + thing("Key", 3), torch + thing("Key", 3));
}

TEST(MergeIdentity, EqualNamesakesThatBecameFewerCannotBeToldApart) {
    const std::string tree = thing("Tree", 1);

    expect_ambiguous(tree + tree, tree, thing("Tree", 2) + tree);
    expect_ambiguous(tree + thing("Well", 5) + tree, tree + thing("Well", 5), thing("Well", 5) + tree);
}

TEST(MergeIdentity, WhatBothRenamedAndEditedDoesNotBecomeTwo) {
    expect_ambiguous(thing("Door", 1), thing("Gate", 2), thing("Hatch", 3));
    expect_ambiguous(thing("Door", 1), thing("Gate", 2), "");
}

TEST(MergeIdentity, NamesThatWereSwappedDoNotTakeAnEditAlong) {
    expect_ambiguous(thing("A", 1) + thing("B", 2), thing("B", 1) + thing("A", 2), thing("A", 1, off) + thing("B", 2));
}

TEST(MergeIdentity, ADiffKeepsSpelledIdsWhenOnlyNamesMoved) {
    EXPECT_THAT(differences(level(thing("A", 1, "'id':1") + thing("B", 2, "'id':2")),
                            level(thing("B", 1, "'id':1") + thing("A", 2, "'id':2"))),
                ElementsAre(HasSubstr(R"(name: "A" -> "B")"), HasSubstr(R"(name: "B" -> "A")")));
}

TEST(MergeIdentity, AnAdditionOfBothSidesComesOnce) {
    const std::string room = group("Room", thing("Lamp", 2));

    expect_clean(thing("Door", 1), thing("Door", 1) + room, thing("Door", 5) + room, thing("Door", 5) + room);
    EXPECT_THAT(lines_of(merged(level(""), level(placed("k", "Key", 1)), level(placed("k", "Key", 2))).conflicts),
                ElementsAre(HasSubstr("Spot.x: both changed it")));
}

TEST(MergeIdentity, DifferentAdditionsOfOneNameAreBothKeptAndReported) {
    const MergeReport result = merged(level(""), level(thing("Boss", 1)), level(thing("Boss", 2)));

    EXPECT_THAT(lines_of(result.conflicts), ElementsAre(HasSubstr(R"("Boss": nothing tells for sure)")));
    EXPECT_EQ(text_of(result.snapshot), text_of(level(thing("Boss", 1) + thing("Boss", 2))));
}

TEST(MergeIdentity, ASpelledIdIsKeptBeforeOneThatWasMadeUp) {
    const MergeReport result = merged(level(""), level(thing("Lamp", 1)), level(thing("Boss", 2, "'id':1")));

    EXPECT_THAT(text_of(result.snapshot), HasSubstr(R"("id":1,"name":"Boss")"));
    EXPECT_THAT(result.warnings, IsEmpty());
}

TEST(MergeIdentity, AReferenceByGuidFollowsItsTargetThroughAShift) {
    const std::string aim = "{'name':'Aim','components':[{'type':'Aim','data':{'at':{'__entityRef':{'guid':'g'}}}}]},";
    const std::string door = thing("Door", 1, "'guid':'g'");

    expect_clean(door, thing("Lamp", 9) + door, door + aim, thing("Lamp", 9) + door + aim);
}

} // namespace

} // namespace keepsake::test::identity_test
