#include "net/session.hpp"

#include <keepsake/history.hpp>

namespace keepsake::test::editing_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Result<void> accept_all(ClientId /*client*/, const Delta& /*changes*/) {
    return {};
}

ReplicationClientOptions editor() {
    return {.send_changes = true, .share = [](Entity entity) { return entity.name() != "Private"; }};
}

/// Two editors of one scene.
class Editing : public testing::Test {
protected:
    Editing() {
        hero.add<Position>();
        hero.add<Health>();
        session.tick();
    }

    void expect_agreement() {
        session.tick(3);
        const int said = ann.said + bob.said;
        session.tick(3);
        EXPECT_EQ(ann.said + bob.said, said) << "an echo";
        EXPECT_TRUE(mirrors(ann.scene, session.scene));
        EXPECT_TRUE(mirrors(bob.scene, session.scene));
        EXPECT_THAT(ann.resyncs, IsEmpty());
    }

    std::function<Result<void>(ClientId, const Delta&)> accept = accept_all;
    Session session{{.accept = [this](ClientId client, const Delta& changes) { return accept(client, changes); }}};
    Entity hero = session.scene.create("Hero");
    Guest& ann = session.join(editor());
    Guest& bob = session.join(editor());
};

TEST_F(Editing, ChangesToDifferentFieldsBothArrive) {
    ann.scene.find("Hero").get<Position>().x = 1;
    bob.scene.find("Hero").get<Position>().y = 2;
    expect_agreement();
    EXPECT_EQ(hero.get<Position>().x, 1);
    EXPECT_EQ(hero.get<Position>().y, 2);
}

TEST_F(Editing, AnEchoNeverOverwritesANewerChange) {
    double& x = ann.scene.find("Hero").get<Position>().x;
    for (int step = 1; step <= 10; ++step) {
        ann.speak();
        hero.get<Position>().y = step;
        ASSERT_OK(session.server.flush());
        x = step;
        ann.listen();
        EXPECT_EQ(x, step);
        EXPECT_EQ(ann.scene.find("Hero").get<Position>().y, step);
    }
    expect_agreement();
    EXPECT_EQ(hero.get<Position>().x, 10);
}

TEST_F(Editing, EntitiesMadeAtOnceWithOneIdAllArrive) {
    const Entity cat = ann.scene.create("Cat");
    const Entity dog = bob.scene.create("Dog");
    ASSERT_EQ(cat.id(), dog.id());
    ASSERT_EQ(cat.id(), session.scene.create("Owl").id());
    ann.scene.find("Hero").add<Follower>(cat.handle());
    dog.set_parent(bob.scene.find("Hero"));
    expect_agreement();

    EXPECT_EQ(session.scene.entity_count(), 4);
    EXPECT_EQ(hero.get<Follower>().target, session.scene.find("Cat").handle());
    EXPECT_THAT(hero.children(), ElementsAre(session.scene.find("Dog")));
    EXPECT_EQ(ann.scene.find("Cat"), cat);
    EXPECT_THAT(ann.refusals, IsEmpty());
}

TEST_F(Editing, ACloneIsAnOwnEntityUntilItIsShared) {
    const Entity twin = ann.scene.find("Hero").clone().value();
    EXPECT_FALSE(twin.has<Replicated>());
    expect_agreement();
    EXPECT_TRUE(twin.has<Replicated>());
    EXPECT_EQ(session.scene.entity_count(), 2);
}

TEST_F(Editing, ANewEntityAndItsChangesCanBeUndone) {
    History history{ann.scene};
    const Entity cat = ann.scene.create("Cat");
    ASSERT_OK(ann.client.flush());
    ASSERT_OK(history.commit("Create"));
    cat.add<Health>(5);
    ASSERT_OK(history.commit("Hurt"));
    expect_agreement();
    ASSERT_OK(history.undo());
    expect_agreement();
    EXPECT_FALSE(session.scene.find("Cat").has<Health>());
    ASSERT_OK(history.undo());
    expect_agreement();
    EXPECT_FALSE(session.scene.find("Cat"));
    ASSERT_OK(history.redo());
    expect_agreement();
    ASSERT_OK(history.redo());
    expect_agreement();
    EXPECT_TRUE(session.scene.find("Cat").has<Health>());
    EXPECT_THAT(ann.refusals, IsEmpty());
}

TEST_F(Editing, AnUndoneRemovalBringsBackTheId) {
    const Id id = hero.id();
    History history{ann.scene};
    for (const int ticks : {0, 1, 3}) {
        ann.scene.find("Hero").destroy();
        session.tick(ticks);
        ASSERT_OK(history.undo());
        expect_agreement();
        EXPECT_EQ(bob.scene.find("Hero").id(), id);
    }
    EXPECT_THAT(ann.refusals, IsEmpty());
}

TEST_F(Editing, OwnEntitiesStayAtHomeUnlessShared) {
    Guest& player = session.join({.send_changes = true});
    const Entity own = player.scene.create("Own");
    ann.scene.create("Private");
    ann.scene.create("Camera").add<Transient>();
    expect_agreement();
    EXPECT_EQ(session.scene.entity_count(), 1);
    EXPECT_TRUE(own);
    EXPECT_EQ(ann.scene.entity_count(), 3);
}

TEST_F(Editing, TheCallbackReadsTheChangesBeforeTheyApply) {
    accept = [&](ClientId client, const Delta& changes) -> Result<void> {
        EXPECT_EQ(client, ann.client.id());
        EXPECT_EQ(hero.get<Health>().current, 100);
        return reject(to_string(changes.changes().at(0)));
    };
    ann.scene.find("Hero").get<Health>().current = 5;
    expect_agreement();
    EXPECT_THAT(ann.refusals, ElementsAre(problem(ErrorCode::rejected, R"("Hero", Health.current)", "5")));
    EXPECT_EQ(ann.scene.find("Hero").get<Health>().current, 100);
}

TEST_F(Editing, TheCallbackMayDropTheClient) {
    accept = [&](ClientId client, const Delta&) -> Result<void> {
        session.server.drop(client, reject("cheating"));
        return reject("no");
    };
    ann.scene.find("Hero").destroy();
    ASSERT_OK(ann.client.flush());
    ann.speak();
    EXPECT_THAT(ann.client.receive(session.server.next_message(ann.id)->bytes()),
                fails_with(ErrorCode::rejected, "cheating"));
    EXPECT_TRUE(hero);
}

TEST_F(Editing, RangesAndValidatorsHold) {
    ann.scene.find("Hero").get<Health>().current = 101;
    bob.scene.find("Hero").get<Health>().current = 13;
    expect_agreement();
    EXPECT_THAT(ann.refusals, ElementsAre(problem(ErrorCode::out_of_range, "Health.current")));
    EXPECT_THAT(bob.refusals, ElementsAre(problem(ErrorCode::rejected, "unlucky")));
    EXPECT_EQ(hero.get<Health>().current, 100);
}

TEST_F(Editing, ChangesBeyondTheServersLimitAreTakenBack) {
    ann.scene.find("Hero").add<Secret>(std::string(2 << 20, 'x'));
    expect_agreement();
    EXPECT_THAT(ann.refusals, ElementsAre(problem(ErrorCode::limit_exceeded)));
}

TEST_F(Editing, ChangesMadeWithoutAConnectionAreSentOnTheNext) {
    ann.reconnect();
    ann.scene.find("Hero").get<Position>().x = 1;
    ann.scene.create("Cat");
    hero.get<Position>().y = 2;
    expect_agreement();
    EXPECT_EQ(hero.get<Position>().x, 1);
    EXPECT_EQ(hero.get<Position>().y, 2);
    EXPECT_TRUE(session.scene.find("Cat"));
}

TEST(Changes, AreRefusedWithoutACallback) {
    Session session;
    session.scene.create("Hero").add<Health>(50);
    Guest& guest = session.join(editor());
    guest.scene.find("Hero").destroy();
    const Entity cat = guest.scene.create("Cat");
    session.tick(3);

    EXPECT_THAT(guest.refusals, ElementsAre(problem(ErrorCode::rejected, "takes no changes")));
    EXPECT_FALSE(cat);
    EXPECT_EQ(guest.scene.find("Hero").get<Health>().current, 50);
    EXPECT_EQ(session.scene.entity_count(), 1);
}

/// A client that writes its changes by hand. Entity 0 is visible, 1 is hidden and 2 is Transient.
class Forging : public testing::Test {
protected:
    Forging() {
        hero.add<Position>();
        spy.add<Hidden>();
        spy.set_guid(Guid::random());
        session.scene.create("Camera").add<Transient>();
        EXPECT_OK(session.server.receive(client, R"({"type":"hello","protocol":1,"sendsChanges":true})"));
    }

    /// Returns the answer.
    std::string send(const std::string& list, std::string_view change) {
        Value delta =
            from_json(
                R"({"version":2,"baseVersion":1,"timestamp":0,"sceneName":"","entityChanges":[],"componentChanges":[],"sceneDataChanges":[]})")
                .value();
        delta[list].push_back(from_json(change).value());
        EXPECT_OK(session.server.receive(client, std::string{"{\"type\":\"changes\"}\n"}.append(to_json(delta))));
        session.tick();
        std::string last;
        while (const auto message = session.server.next_message(client)) {
            last = message->bytes().text();
        }
        return last;
    }

    std::size_t listed = 0;
    Session session{{.server_only = {"Secret", "Vault"},
                     .server_only_data = {"password"},
                     .accept = [this](ClientId, const Delta& changes) {
                         listed += changes.changes().size();
                         return Result<void>{};
                     }}};
    Entity hero = session.scene.create("Hero");
    Entity spy = session.scene.create("Spy");
    ClientId client = session.server.connect(all_but_hidden());
};

TEST_F(Forging, CannotTouchWhatIsNotShared) {
    const std::string before = saved_json(session.scene);
    for (
        const auto& [list, change] : std::vector<std::pair<std::string, std::string>>{
            {"entityChanges", R"({"operation":"entity_removed","entityId":1})"},
            {"entityChanges", R"({"operation":"entity_removed","entityId":2})"},
            {"entityChanges", R"({"operation":"entity_updated","entityId":1,"entityData":{"name":"x"}})"},
            {"entityChanges", R"({"operation":"entity_updated","entityId":0,"entityData":{"parentId":1}})"},
            {"entityChanges", R"({"operation":"entity_added","entityId":1,"entityData":{"name":"x"}})"},
            {"componentChanges", R"({"operation":"component_removed","entityId":1,"componentType":"Hidden"})"},
            {"componentChanges",
             R"({"operation":"component_added","entityId":0,"componentType":"Secret","componentData":{"type":"Secret","version":1,"data":{}}})"},
            {"componentChanges",
             R"({"operation":"component_added","entityId":0,"componentType":"Junk","componentData":{"type":"Junk","version":1,"data":{}}})"},
            {"sceneDataChanges", R"({"operation":"scene_data_updated","key":"Vault","value":{"gold":9}})"},
            {"sceneDataChanges", R"({"operation":"scene_data_updated","key":"password","value":"x"})"}}) {
        EXPECT_THAT(send(list, change),
                    testing::AllOf(testing::HasSubstr("refused"), testing::Not(testing::HasSubstr("Spy"))))
            << change;
    }
    EXPECT_EQ(listed, 0);
    EXPECT_EQ(saved_json(session.scene), before);
}

TEST_F(Forging, AHiddenEntityAnswersAsOneThatIsGone) {
    const char* removal = R"({"operation":"entity_removed","entityId":1})";
    const std::string while_hidden = send("entityChanges", removal);
    spy.destroy();
    EXPECT_EQ(send("entityChanges", removal), while_hidden);
}

TEST_F(Forging, AReferenceToAHiddenEntityBecomesNull) {
    send("componentChanges", R"({"operation":"component_added","entityId":0,"componentType":"Follower",
        "componentData":{"type":"Follower","version":1,"data":{"target":{"__entityRef":{"id":1}}}}})");
    EXPECT_TRUE(hero.get<Follower>().target == entt::null);
}

TEST_F(Forging, CannotHideAChangeFromTheCallback) {
    send("sceneDataChanges", R"({"operation":"scene_data_updated","key":"score","value":9,"implied":true})");
    EXPECT_EQ(listed, 1);
}

TEST(Changes, RandomEditorsOnSlowLinksEndEqual) {
    for (unsigned seed = 1; seed <= 4; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random{seed};
        Session session{
            {.accept = [&](ClientId, const Delta&) { return random() % 8 != 0 ? Result<void>{} : reject("no"); },
             .max_backlog_messages = 6}};
        const std::array views{ClientView{}, all_but_hidden(), ClientView{}};
        for (const ClientView& view : views) {
            session.join(editor(), view);
        }
        for (int step = 0; step < 250; ++step) {
            const std::size_t index = random() % views.size();
            Guest& guest = *std::next(session.guests.begin(), static_cast<std::ptrdiff_t>(index));
            edit_at_random(random() % 3 == 0 ? session.scene : guest.scene, random);
            ASSERT_OK(random() % 2 == 0 ? guest.client.flush() : session.server.flush());
            random() % 2 == 0 ? guest.speak() : static_cast<void>(guest.listen(static_cast<int>(random() % 8)));
            if (random() % 60 == 0) {
                guest.reconnect(views[index]);
            }
        }
        session.tick(5);
        const auto* view = views.begin();
        for (Guest& guest : session.guests) {
            EXPECT_TRUE(mirrors(guest.scene, session.scene, *view++));
            EXPECT_THAT(guest.resyncs, IsEmpty());
            EXPECT_FALSE(guest.client.awaits_answer());
        }
    }
}

TEST_F(Editing, WhatHoldsTheIdOfAnEntityFollowsWhenItIsShared) {
    const Entity tower = ann.scene.create("Tower");
    tower.add<Position>();
    ann.scene.data()["newest"] = tower.id();
    History history{ann.scene};
    tower.get<Position>().x = 5;
    ASSERT_OK(history.commit("Move"));
    expect_agreement();
    EXPECT_EQ(session.scene.data()["newest"], Value{session.scene.find("Tower").id()});

    ASSERT_OK(history.undo());
    expect_agreement();
    EXPECT_EQ(history.size(), 1U);
    EXPECT_EQ(ann.scene.find("Tower"), tower);
    EXPECT_EQ(session.scene.find("Tower").get<Position>().x, 0);
}

TEST(OwnHistory, OfAReplicaLeavesTheServersEntitiesAlone) {
    Session session;
    Guest& guest = session.join();
    const Entity marker = guest.scene.create("Marker");
    marker.add<Position>();
    History history{guest.scene,
                    {.entities = [](Entity entity) { return !entity.has<Replicated>(); }, .scene_data = false}};
    marker.get<Position>().x = 2;
    ASSERT_OK(history.commit("Move"));
    session.scene.create("Dragon").add<Position>(50.0);
    session.tick();

    ASSERT_OK(history.undo());

    EXPECT_EQ(marker.get<Position>().x, 0);
    EXPECT_TRUE(mirrors(guest.scene, session.scene));
}

} // namespace

} // namespace keepsake::test::editing_test
