#include "net/session.hpp"

#include <set>

namespace keepsake::test::built_level_test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct Client {
    const char* name = "";
    Format format = Format::packed;
    bool sends_changes = false;
};

void PrintTo(const Client& client, std::ostream* out) {
    *out << client.name;
}

/// Both sides have built the level. Only the replica's entities have sprites of 9.
class BuiltLevel : public testing::TestWithParam<Client> {
protected:
    BuiltLevel() {
        EXPECT_OK(prefabs.add("Chest", [](Entity root) {
            root.add<Sprite>(1);
            const Entity lid = root.scene().create("Lid");
            lid.set_parent(root);
            lid.add<Sprite>(1);
        }));
        EXPECT_OK(prefabs.add("Rock", [](Entity root) { root.add<Sprite>(2); }));
        build(world);
        build(replica);
        replica.each<Sprite>([](Entity, Sprite& sprite) { sprite.texture = 9; });
    }

    void build(Scene& scene) const {
        scene.use_prefabs(prefabs);
        for (const char* key : {"gate", "barrel"}) {
            place(scene, key);
        }
        scene.spawn("Chest")->add<Placed>("chest");
    }
    static Entity place(Scene& scene, const char* key) {
        const Entity entity = scene.create(key);
        entity.add<Placed>(key);
        entity.add<Health>();
        entity.add<Sprite>(1);
        return entity;
    }
    void hide(std::initializer_list<const char*> names, bool hidden = true) {
        for (const char* name : names) {
            hidden ? world.find(name).add<Hidden>() : void(world.find(name).remove<Hidden>());
        }
        session.tick();
    }
    void expect_in_step(std::size_t entities, const ClientView& view = all_but_hidden()) {
        session.tick(2);
        EXPECT_TRUE(mirrors(replica, world, view));
        EXPECT_EQ(replica.entity_count(), entities);
        EXPECT_THAT(guest.resyncs, IsEmpty());
        EXPECT_THAT(guest.refusals, IsEmpty());
    }
    [[nodiscard]] bool is_own_one(const char* name) const {
        const auto* sprite = replica.find(name).try_get<Sprite>();
        return sprite != nullptr && sprite->texture == 9;
    }

    Prefabs prefabs{net_schema()};
    Session session;
    Scene& world = session.scene;
    Guest& guest = session.guests.emplace_back(
        session.server, ReplicationClientOptions{.format = GetParam().format, .send_changes = GetParam().sends_changes},
        all_but_hidden(), net_schema());
    Scene& replica = guest.scene;
};
INSTANTIATE_TEST_SUITE_P(, BuiltLevel,
                         testing::Values(Client{"packed"}, Client{"json", Format::json},
                                         Client{"msgpack", Format::msgpack}, Client{"editing", Format::packed, true}),
                         testing::PrintToStringParamName());

TEST_P(BuiltLevel, NothingComesTwiceAndWhatTheServerNeverHadStays) {
    place(replica, "decoration");
    expect_in_step(5);
    EXPECT_TRUE(is_own_one("gate") && is_own_one("Chest") && is_own_one("Lid"));
}

TEST_P(BuiltLevel, ALateJoinerHasNoGhosts) {
    world.find("barrel").destroy();
    world.find("Chest").destroy();
    expect_in_step(1);
}

TEST_P(BuiltLevel, ALateJoinerHasNoGhostOfAPart) {
    world.find("Lid").destroy();
    expect_in_step(3);
}

TEST_P(BuiltLevel, WhatIsDestroyedInViewGoes) {
    session.tick();
    world.find("barrel").destroy();
    world.find("Lid").destroy();
    expect_in_step(2);
}

TEST_P(BuiltLevel, AnEntityKeepsWhatIsUnsavedAsItEntersAndLeavesTheView) {
    const Entity barrel = replica.find("barrel");
    for (int health = 20; health < 22; ++health) {
        hide({"barrel", "Chest", "Lid"});
        expect_in_step(4);
        EXPECT_FALSE(barrel.has<Replicated>());
        health == 20 ? void(world.find("barrel").add<Position>(1.0, 2.0))
                     : void(world.find("barrel").remove<Position>());
        world.find("barrel").get<Health>().current = health;
        hide({"barrel", "Chest", "Lid"}, false);
        expect_in_step(4);
        EXPECT_EQ(barrel.get<Health>().current, health);
        EXPECT_TRUE(is_own_one("barrel") && is_own_one("Chest") && is_own_one("Lid"));
    }
}

TEST_P(BuiltLevel, ARootAndItsPartMayEnterAndLeaveApart) {
    hide({"Chest", "Lid"});
    for (const char* first : {"Chest", "Lid"}) {
        hide({first}, false);
        expect_in_step(4);
        hide({"Chest", "Lid"}, false);
        expect_in_step(4);
        hide({first});
        hide({"Chest", "Lid"});
    }
    EXPECT_TRUE(is_own_one("Chest") && is_own_one("Lid"));
}

TEST_P(BuiltLevel, AnEntityThatMovedOutOfViewEntersUnderItsNewParent) {
    world.find("barrel").set_parent(world.find("gate"));
    session.tick();
    hide({"barrel", "gate"});
    world.find("barrel").set_parent({});
    world.find("gate").set_parent(world.find("barrel"));
    hide({"barrel", "gate"}, false);
    expect_in_step(4);
}

TEST_P(BuiltLevel, WhatIsDestroyedOutOfViewGoesAndItsKeyIsNotSent) {
    hide({"barrel"});
    hide({"Chest", "Lid"});
    world.find("barrel").destroy();
    world.find("Lid").destroy();
    expect_in_step(2);
    EXPECT_THAT(guest.heard, Not(HasSubstr("barrel")));
}

TEST_P(BuiltLevel, ANewViewOrConnectionKeepsWhatIsHiddenAndDropsWhatIsGone) {
    session.tick();
    const ClientView nothing{[](Entity) { return false; }};
    session.server.set_view(guest.id, nothing);
    expect_in_step(4, nothing);
    guest.reconnect(all_but_hidden());
    world.find("barrel").destroy();
    expect_in_step(3);
    EXPECT_TRUE(is_own_one("gate") && is_own_one("Chest") && is_own_one("Lid"));
}

TEST_P(BuiltLevel, SeveralEntitiesOfOneKeyAreToldApart) {
    std::vector<Entity> theirs;
    std::vector<Entity> ours;
    for (int coin = 0; coin < 4; ++coin) {
        theirs.push_back(place(world, "coin"));
        theirs.back().get<Health>().current = coin;
        ours.push_back(place(replica, "coin"));
    }
    theirs[0].destroy();
    theirs[1].add<Hidden>();
    theirs[2].add<Hidden>();
    expect_in_step(7);
    theirs[1].destroy();
    theirs[2].remove<Hidden>();
    expect_in_step(6);
    ASSERT_TRUE(ours[2] && ours[3]);
    EXPECT_EQ(ours[2].get<Health>().current, 2);
    EXPECT_EQ(ours[3].get<Health>().current, 3);
}

TEST_P(BuiltLevel, ALoadThatGivesTheLevelOtherIdsLeavesEachEntityItsOwn) {
    Scene played{net_schema()};
    played.create("Loot");
    build(played);
    session.tick();
    const Entity gate = replica.find("gate");
    ASSERT_OK(world.load(saved(played)));
    expect_in_step(5);
    EXPECT_EQ(replica.find("gate"), gate);
    EXPECT_TRUE(is_own_one("barrel") && is_own_one("Chest") && is_own_one("Lid") && !is_own_one("Loot"));
}

TEST_P(BuiltLevel, AChangeOfLevelTakesTheHiddenEntitiesToo) {
    hide({"barrel"});
    ASSERT_OK(world.load(R"({"entities": [{"name": "Dungeon"}]})", {.keep_placed = false}));
    expect_in_step(1);
    EXPECT_FALSE(is_own_one("Dungeon"));
}

TEST_P(BuiltLevel, AnotherPrefabsInstanceUnderAnIdGetsItsOwnUnsavedComponents) {
    Scene played{net_schema()};
    build(played);
    const Id id = played.spawn("Rock")->id();
    ASSERT_EQ(world.spawn("Chest")->id(), id);
    session.tick();
    ASSERT_OK(world.load(saved(played)));
    expect_in_step(5);
    EXPECT_EQ(replica.find(id).get<Sprite>().texture, 2);
}

TEST_P(BuiltLevel, AnInstanceThatIsDestroyedOutOfViewTakesTheTransientsThatItOwns) {
    const auto build_torch = [](Entity root) {
        const Entity flame = root.scene().create("Flame");
        flame.set_parent(root);
        flame.add<Transient>();
    };
    ASSERT_OK(prefabs.add("Torch", build_torch, {.owns_transients = true}));
    for (Scene* scene : {&world, &replica}) {
        scene->spawn("Torch")->add<Placed>("torch");
    }
    hide({"Torch"});
    expect_in_step(6);
    world.find("Torch").destroy();
    expect_in_step(4);
}

TEST_P(BuiltLevel, ItHasTheServersLevelThroughRandomPlay) {
    for (int chest = 0; chest < 15; ++chest) {
        for (Scene* scene : {&world, &replica}) {
            scene->spawn("Chest")->add<Placed>(std::to_string(chest));
        }
    }
    replica.each<Sprite>([](Entity, Sprite& sprite) { sprite.texture = 9; });
    const auto keys_of = [](Scene& scene) {
        std::multiset<std::string> keys;
        scene.each<Placed>([&](Entity, const Placed& placed) { keys.insert(placed.key); });
        return keys;
    };
    std::mt19937 random{7};
    for (int tick = 0; tick < 80; ++tick) {
        for (int edit = 0; edit < 3; ++edit) {
            edit_at_random(world, random);
        }
        if (tick % 20 == 10) {
            guest.reconnect(all_but_hidden());
        }
        session.tick();
        ASSERT_TRUE(mirrors(replica, world, all_but_hidden())) << tick;
        ASSERT_EQ(keys_of(replica), keys_of(world)) << tick;
        replica.each<Placed, Sprite>([](Entity, const Placed&, const Sprite& sprite) { EXPECT_EQ(sprite.texture, 9); });
    }
    EXPECT_THAT(guest.resyncs, IsEmpty());
}

TEST_P(BuiltLevel, APeerThatKnowsNothingOfLevelsGetsNoNewMessage) {
    // Without the key, the hello and so the welcome are those of a released peer.
    std::string hello{guest.client.next_message()->bytes().text()};
    const std::string_view wish = R"("level":true,)";
    ASSERT_OK(session.server.receive(guest.id, hello.erase(hello.find(wish), wish.size())));
    session.tick();
    world.find("gate").destroy();
    hide({"barrel"});
    expect_in_step(2);
    EXPECT_THAT(guest.heard, Not(HasSubstr(R"("level")")));
}

TEST_P(BuiltLevel, ABrokenListOfLossesEndsTheConnection) {
    session.tick();
    EXPECT_THAT(guest.client.receive(R"({"type": "level", "gone": [{"name": "gate"}]})"),
                fails_with(ErrorCode::malformed));
    EXPECT_EQ(replica.entity_count(), 4U);
}

TEST_P(BuiltLevel, TheReplicaHasNoMoreThanTheServerWhateverHappensBeforeAndAfterItJoins) {
    constexpr int actions = 7;
    for (int plan = 0; plan < actions * actions * actions; ++plan) {
        SCOPED_TRACE(plan);
        Session game;
        build(game.scene);
        const Entity chest = game.scene.find("Chest");
        const Entity lid = game.scene.find("Lid");
        const auto toggle = [](Entity entity) {
            entity.has<Hidden>() ? void(entity.remove<Hidden>()) : entity.add<Hidden>();
        };
        const auto act = [&](int action) {
            if (const Entity target = action % 2 == 0 ? chest : lid; target && action < 2) {
                toggle(target);
            } else if (target && action < 4) {
                game.scene.registry().destroy(target.handle());
            } else if (target && action < 6) {
                target == chest ? target.destroy() : void(target.set_parent({}));
            }
            game.tick();
        };
        act(plan % actions);
        act(plan / actions % actions);
        Guest& late = game.guests.emplace_back(
            game.server,
            ReplicationClientOptions{.format = GetParam().format, .send_changes = GetParam().sends_changes},
            all_but_hidden(), net_schema());
        build(late.scene);
        game.tick();
        act(plan / actions / actions);
        ASSERT_LE(late.scene.entity_count(), game.scene.entity_count());
        game.scene.registry().clear<Hidden>();
        game.tick(2);
        ASSERT_TRUE(mirrors(late.scene, game.scene, all_but_hidden()));
        ASSERT_EQ(late.scene.entity_count(), game.scene.entity_count());
    }
}

} // namespace
} // namespace keepsake::test::built_level_test
