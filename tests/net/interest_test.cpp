#include "net/match.hpp"

#include <keepsake/schema.hpp>

#include <cmath>

namespace keepsake::test::interest_test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Interest : public testing::Test, public Match {
protected:
    explicit Interest(ReplicationServerOptions options = {.checksum_interval = {}}) : Match{std::move(options)} {}
    ~Interest() override {
        for (const Guest& guest : guests) {
            EXPECT_THAT(guest.resyncs, IsEmpty());
        }
    }

    Entity hero = place("Hero", 0);
    ClientView near = ClientView::around(grid, hero, 20);
};

TEST_F(Interest, AnEntityEntersAtTheRadiusAndLeavesPastTheMargin) {
    const Entity wolf = place("Wolf", 21);
    place("Bird", 0, 0, 21);
    const Guest& guest = join(near);
    for (const auto& [x, is_seen] : {std::pair{20.5F, false},
                                     {20.0F, true},
                                     {21.9F, true},
                                     {22.1F, false},
                                     {21.0F, false},
                                     {-19.0F, true},
                                     {9e9F, false}}) {
        wolf.get<Spot>().x = x;
        tick();
        EXPECT_EQ(static_cast<bool>(guest.scene.find("Wolf")), is_seen) << x;
    }
    hero.get<Spot>().z = 2;
    tick();
    EXPECT_THAT(names_seen(guest), ElementsAre("Bird", "Hero"));
}

TEST_F(Interest, AViewStaysWhereItsCentreDied) {
    place("Wolf", 5);
    const Guest& guest = join(near);
    hero.destroy();
    tick();
    place("Crow", -5);
    tick();
    EXPECT_THAT(names_seen(guest), ElementsAre("Crow", "Wolf"));
}

TEST_F(Interest, WhatHasNoFinitePlaceIsNotNear) {
    const Entity wolf = place("Wolf", 5);
    scene.create("Rules");
    const Guest& guest = join(near);
    wolf.get<Spot>().y = NAN;
    tick();
    EXPECT_THAT(names_seen(guest), ElementsAre("Hero"));
}

TEST_F(Interest, HierarchiesAndInstancesComeWholeByTheirTopmostPlace) {
    const Entity cart = scene.spawn("Cart").value();
    cart.get<Spot>().x = 100;
    cart.children().front().set_parent({});
    const Entity folder = scene.create("Folder");
    place("Far", 500).set_parent(folder);
    const Entity lamp = place("Lamp", 300);
    lamp.set_parent(folder);
    const Guest& guest = join(near);
    EXPECT_THAT(names_seen(guest), ElementsAre("Hero"));

    cart.get<Spot>().x = 10;
    lamp.get<Spot>().x = 3;
    tick();
    EXPECT_THAT(names_seen(guest), ElementsAre("Cart", "Far", "Folder", "Hero", "Lamp", "Left", "Right"));
    EXPECT_TRUE(is_shown(guest));
    EXPECT_TRUE(near.sees(scene.find("Far")));

    lamp.set_parent({});
    tick();
    EXPECT_THAT(names_seen(guest), ElementsAre("Cart", "Hero", "Lamp", "Left", "Right"));
}

TEST_F(Interest, AnInstanceWithoutAPlaceIsWhereItsLoosePartsAre) {
    const Entity cart = scene.spawn("Cart").value();
    cart.remove<Spot>();
    std::ranges::for_each(cart.children(), [](Entity wheel) { wheel.set_parent({}); });
    EXPECT_THAT(names_seen(join(near)), ElementsAre("Cart", "Hero", "Left", "Right"));
    EXPECT_TRUE(near.sees(cart));
}

TEST_F(Interest, ASetIsFollowedAsItChanges) {
    const Entity wolf = place("Wolf", 500);
    EntitySet picked{hero};
    const Guest& guest = join(ClientView::of(picked));
    picked.insert(wolf);
    picked.erase(hero);
    scene.create("Collar").set_parent(wolf);
    tick();
    EXPECT_THAT(names_seen(guest), ElementsAre("Collar", "Wolf"));
}

TEST_F(Interest, WhatIsOwnedOrShownToAllIsInEachViewButAPredicate) {
    const Entity rules = scene.create("Rules");
    const Entity horse = place("Horse", 500);
    const Guest& around = join(near);
    const Guest& picked = join(ClientView::of({}));
    const Guest& asked = join(ClientView{[](Entity) { return false; }});
    server.show_to_all(rules);
    server.set_owner(horse, around.id);
    server.set_owner(hero, asked.id);
    tick();
    EXPECT_THAT(names_seen(around), ElementsAre("Hero", "Horse", "Rules"));
    EXPECT_THAT(names_seen(picked), ElementsAre("Rules"));
    EXPECT_THAT(names_seen(asked), IsEmpty());

    server.show_to_all(rules, false);
    server.set_owner(horse, picked.id);
    tick();
    EXPECT_THAT(names_seen(around), ElementsAre("Hero"));
    EXPECT_THAT(names_seen(picked), ElementsAre("Horse"));
}

struct Fragile {
    bool is_broken = false;
};

TEST(Views, AnEntityThatNobodySeesNeedNotBeSavable) {
    Schema schema;
    schema.component<Fragile>("Fragile").field<&Fragile::is_broken>(
        "isBroken", stored_as<int>([](bool is_broken) { return is_broken ? Result<int>{reject("broken")} : 0; },
                                   [](int) { return false; }));
    Scene world{schema};
    world.create("Vase").add<Fragile>(true);
    world.create("Hero");
    ReplicationServer server{world};
    Guest guest{server, {}, ClientView{[](Entity entity) { return entity.name() != "Vase"; }}, schema};
    guest.speak();
    ASSERT_OK(server.flush());
    guest.listen();
    EXPECT_THAT(names_seen(guest), ElementsAre("Hero"));

    server.set_view(guest.id, {});
    EXPECT_THAT(server.flush(), fails_with(ErrorCode::rejected, "broken"));
}

TEST_F(Interest, RestoringAReplicasOwnSnapshotMakesNoSecondCopy) {
    const Entity wolf = place("Wolf", 5);
    wolf.add<Mood>(3);
    Guest& guest = join(near);
    const Snapshot earlier = guest.scene.capture().value();
    wolf.get<Spot>().x = 50;
    wolf.remove<Mood>();
    tick();
    ASSERT_OK(guest.scene.restore(earlier));
    wolf.get<Spot>().x = 6;
    tick();
    EXPECT_EQ(guest.scene.entity_count(), 2);
    EXPECT_TRUE(is_shown(guest));
}

class Privacy : public Interest, public testing::WithParamInterface<ReplicationClientOptions> {};
INSTANTIATE_TEST_SUITE_P(, Privacy,
                         testing::Values(ReplicationClientOptions{}, ReplicationClientOptions{.max_protocol = 1},
                                         ReplicationClientOptions{.format = Format::json},
                                         ReplicationClientOptions{.format = Format::msgpack}));

TEST_P(Privacy, AComponentForItsOwnerReachesNobodyElse) {
    const Entity cart = scene.spawn("Cart").value();
    cart.get<Purse>() = {5, "swordfish"};
    Bytes save;
    ASSERT_OK(scene.save(save));
    ASSERT_OK(scene.load(save));
    Guest& owner = join({}, GetParam());
    Guest& other = join({}, GetParam());
    server.set_owner(scene.find("Cart"), owner.id);
    tick();
    ++scene.find("Cart").get<Purse>().gold;
    const std::size_t heard = other.heard.size();
    tick();
    EXPECT_EQ(other.heard.size(), heard);
    const Guest& late = join({}, GetParam());

    EXPECT_EQ(owner.scene.find("Cart").get<Purse>().gold, 6);
    EXPECT_FALSE(other.scene.find("Cart").has<Purse>());
    for (const std::string& text : {other.heard, late.heard}) {
        EXPECT_THAT(text, Not(HasSubstr("swordfish")));
        EXPECT_THAT(text, Not(HasSubstr("password")));
    }

    server.set_owner(scene.find("Cart"), other.id);
    tick();
    EXPECT_FALSE(owner.scene.find("Cart").has<Purse>());
    EXPECT_EQ(other.scene.find("Cart").get<Purse>().password, "swordfish");
}

TEST(Owner, AloneMayEditAComponentForItAndOthersLearnNothingByTrying) {
    Match match{{.accept = [](ClientId, const Delta&) { return Result<void>{}; }}};
    const Entity rich = match.place("Rich", 0);
    const Entity poor = match.place("Poor", 0);
    rich.add<Purse>(5);
    Guest& thief = match.join({}, {.send_changes = true});
    for (const Entity victim : {rich, poor}) {
        thief.scene.find(victim.id()).add<Purse>(9);
        match.tick(2);
    }
    const auto refusal = problem(ErrorCode::rejected, "only the owner");
    EXPECT_THAT(thief.refusals, ElementsAre(refusal, refusal));

    match.server.set_owner(rich, thief.id);
    match.tick();
    thief.scene.find("Rich").get<Purse>().gold = 7;
    thief.scene.find("Rich").add<Mood>(1);
    match.tick();
    thief.scene.find("Rich").get<Mood>().level = 2;
    match.tick();
    EXPECT_EQ(rich.get<Purse>().gold, 7);
    EXPECT_EQ(thief.scene.find("Rich").get<Mood>().level, 2);
}

TEST_F(Interest, APacedComponentGoesOutEveryFewTicksAndEndsRight) {
    hero.add<Mood>();
    const Guest& guest = join();
    std::vector<int> seen;
    for (int level = 1; level <= 13; ++level) {
        hero.get<Mood>().level = std::min(level, 10);
        tick();
        seen.push_back(guest.scene.find("Hero").get<Mood>().level);
    }
    EXPECT_THAT(seen, ElementsAre(0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8, 10, 10));
}

TEST(Budget, SendsTheNearestFirstKeepsToItsBytesAndStarvesNothing) {
    Match match{{.checksum_interval = {}, .budget = 120}};
    const Entity hero = match.place("Hero", 0);
    std::vector<Entity> herd;
    for (int i = 100; i > 0; --i) {
        herd.push_back(match.place(std::to_string(i), static_cast<float>(i)));
    }
    Guest& guest = match.join(ClientView::around(match.grid, hero, 110));
    EXPECT_THAT(names_seen(guest), Contains("1"));
    EXPECT_THAT(names_seen(guest), Not(Contains("20")));
    match.tick(30);
    ASSERT_TRUE(match.is_shown(guest));
    ASSERT_EQ(names_seen(guest).size(), 101);

    std::map<std::string, int> updates;
    for (int tick = 1; tick <= 100; ++tick) {
        const float y = static_cast<float>(tick) / 16;
        std::ranges::for_each(herd, [&](Entity beast) { beast.get<Spot>().y = y; });
        guest.heard.clear();
        match.tick();
        ASSERT_LE(guest.heard.size(), 120);
        for (const char* name : {"1", "100"}) {
            updates[name] += guest.scene.find(name).get<Spot>().y == y ? 1 : 0;
        }
    }
    EXPECT_GT(updates["1"], 3 * updates["100"]);
    EXPECT_GE(updates["100"], 3);
    match.tick(30);
    EXPECT_TRUE(match.is_shown(guest));
    EXPECT_THAT(guest.resyncs, IsEmpty());
}

TEST_F(Interest, AnEntityLargerThanTheBudgetGoesAndIsPaidOff) {
    const Guest& guest = join(near);
    server.set_budget(guest.id, 100);
    place("Wagon", 1).add<Bag>(std::vector<int>(100, 7));
    place("Wolf", 15);
    place("Barge", 10).add<Bag>(std::vector<int>(100, 7));
    tick(5);
    EXPECT_THAT(names_seen(guest), ElementsAre("Hero", "Wagon", "Wolf"));
    tick(5);
    EXPECT_THAT(names_seen(guest), ElementsAre("Barge", "Hero", "Wagon", "Wolf"));
}

/// A herd that always has more to say than the budget takes.
class Crowded : public Interest {
protected:
    Crowded() : Interest{{.checksum_interval = {}, .accept = [](ClientId, const Delta&) { return Result<void>{}; }}} {
        for (int i = 0; i < 60; ++i) {
            herd.push_back(place(std::to_string(i), static_cast<float>(i) / 4));
        }
        herd.back().add<Bag>(std::vector<int>(5000));
        guest = &join(near, {.send_changes = true, .share = [](Entity) { return true; }});
        server.set_budget(guest->id, 60);
    }

    void stir(int ticks) {
        for (; ticks > 0; --ticks) {
            std::ranges::for_each(herd, [](Entity beast) { beast.get<Spot>().y += spot_step; });
            tick();
        }
    }

    std::vector<Entity> herd;
    Guest* guest = nullptr;
};

TEST_F(Crowded, ASmallChangeThatWasHeldBackStaysSmall) {
    guest->heard.clear();
    for (std::size_t turn = 0; turn < 5; ++turn) {
        herd.back().get<Bag>().items[turn * 100] = 1;
        stir(10);
    }
    EXPECT_LE(guest->heard.size(), 50 * 60);
    tick(20);
    EXPECT_TRUE(is_shown(*guest));
}

TEST_F(Crowded, AnEditIsNotTakenBackAndWhatIsSharedWithAPurseIsOwned) {
    stir(3);
    const Entity own = guest->scene.create("Own");
    own.add<Spot>(19.0F);
    own.add<Purse>(3);
    for (int level = 1; level < 5; ++level) {
        guest->scene.find("58").add<Mood>(level);
        stir(1);
        ASSERT_EQ(guest->scene.find("58").get<Mood>().level, level);
    }
    ASSERT_TRUE(own);
    EXPECT_EQ(own.get<Purse>().gold, 3);
    EXPECT_EQ(server.owner(scene.find("Own")), guest->id);
}

TEST_F(Crowded, ANewViewOrConnectionKeepsWhatTheClientHas) {
    const Entity copy = guest->scene.find("59");
    server.set_view(guest->id, ClientView::around(grid, hero, 30));
    copy.add<Mood>(4);
    stir(2);
    EXPECT_THAT(guest->refusals, IsEmpty());
    guest->reconnect(near);
    server.set_budget(guest->id, 60);
    stir(2);
    EXPECT_TRUE(copy);
}

TEST_F(Crowded, AChangeOfTheHierarchyDoesNotWait) {
    stir(5);
    herd[58].set_parent(place("Horse", 19));
    scene.create("Bell").set_parent(herd[57]);
    stir(1);
    EXPECT_EQ(guest->scene.find("58").parent().name(), "Horse");
    EXPECT_TRUE(guest->scene.find("Bell"));
}

TEST_F(Interest, AViewMayFollowATransientEntity) {
    const Entity camera = place("Camera", 100);
    camera.add<Transient>();
    const Guest& guest = join(ClientView::around(grid, camera, 20));
    camera.get<Spot>().x = 10;
    tick();
    EXPECT_THAT(names_seen(guest), ElementsAre("Hero"));
}

TEST_F(Interest, AnEntityThatGetsTheHandleOfAnOwnedOneInheritsNothing) {
    const Guest& guest = join();
    const Snapshot earlier = scene.capture().value();
    const Entity wallet = place("Wallet", 0);
    server.set_owner(wallet, guest.id);
    tick();
    ASSERT_OK(scene.restore(earlier));
    const Entity bank = place("Bank", 0);
    bank.add<Purse>(9, "swordfish");
    ASSERT_EQ(bank.handle(), wallet.handle());
    tick();
    EXPECT_EQ(server.owner(bank), ClientId{});
    EXPECT_THAT(guest.heard, Not(HasSubstr("swordfish")));
}

TEST_F(Interest, NeitherDoesACloneNorAWorldThatIsLoaded) {
    const Guest& guest = join();
    hero.add<Purse>();
    server.set_owner(hero, guest.id);
    tick();
    EXPECT_EQ(server.owner(hero.clone().value()), ClientId{});
    Bytes save;
    ASSERT_OK(scene.save(save));
    ASSERT_OK(scene.load(save));
    scene.find("Hero").get<Purse>().password = "swordfish";
    tick();
    EXPECT_THAT(guest.heard, Not(HasSubstr("swordfish")));
}

} // namespace
} // namespace keepsake::test::interest_test
