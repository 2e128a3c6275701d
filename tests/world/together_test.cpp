// Regions with levels, prefabs, migrations, hooks and an engine's own types.

#include "world/sqlite.hpp"

#include <random>

namespace keepsake::test::world {
namespace {

using testing::ElementsAre;

struct Mesh {};

class Regions : public testing::Test {
protected:
    static Entity place(Scene& scene, const std::string& key, std::int32_t x, std::int32_t gold = 0) {
        const Entity entity = put(scene, key, x, gold);
        entity.add<Placed>(key);
        entity.add<Mesh>();
        return entity;
    }

    static Prefabs guards(std::int32_t gold, std::int32_t pouch, bool has_hat = false) {
        Prefabs prefabs{game_schema()};
        prefabs
            .add("Guard",
                 [&](Entity guard) {
                     guard.add<Place>();
                     guard.add<Purse>(gold);
                     put(guard.scene(), "Pouch", 0, pouch).set_parent(guard);
                     if (has_hat) {
                         guard.scene().create("Hat").set_parent(guard);
                     }
                 })
            .value();
        return prefabs;
    }

    SqliteBackend database;
};

TEST_F(Regions, LayThemselvesOverTheirLevel) {
    const auto build = [](Scene& scene) {
        place(scene, "Chest", 5, 1000);
        place(scene, "Vase", 6);
        place(scene, "Goat", 7);
        befriend(place(scene, "Lever", 8), place(scene, "Gate", 205));
    };
    {
        Server game{database};
        build(game.scene);
        game.load({"0", "1"});
        game["Chest"].get<Purse>().gold = 0;
        game["Vase"].destroy();
        game["Goat"].get<Place>().x = 105;
        game.save();
        EXPECT_TRUE(game["Gate"]);
    }
    for (const auto& [first, second] : {std::pair{"0", "1"}, std::pair{"1", "0"}}) {
        Server game{database};
        build(game.scene);
        const Entity chest = game["Chest"];
        place(game.scene, "Patched in", 9);
        game.save();
        game.load({first, second, "2"});
        EXPECT_EQ(game.scene.entity_count(), 5U);
        EXPECT_FALSE(game["Vase"]);
        EXPECT_EQ(chest.get<Purse>().gold, 0);
        EXPECT_TRUE(chest.has<Mesh>());
        EXPECT_EQ(game["Goat"].get<Place>().x, 105);
        EXPECT_EQ(game["Lever"].get<Friend>().ref.get(game.scene), game["Gate"]);

        ASSERT_OK(game.store.unload("2"));
        place(game.scene, "Gate", 205);
        game.load({"2"});
        EXPECT_EQ(game["Lever"].get<Friend>().ref.get(game.scene), game["Gate"]);
        EXPECT_EQ(game.scene.entity_count(), 5U);
        ASSERT_OK(game.store.close());
    }
    Scene whole{game_schema()};
    build(whole);
    Bytes bytes;
    ASSERT_OK(encode(database.connect().export_all().value().snapshot, bytes));
    ASSERT_OK(whole.load(bytes, {.strict = true}));
    EXPECT_FALSE(whole.find("Vase"));
    EXPECT_EQ(whole.entity_count(), 5U);
}

TEST_F(Regions, HaveInstancesThatFollowTheirPrefab) {
    {
        Server game{database};
        game.scene.use_prefabs(guards(10, 1));
        game.load({"0", "1"});
        const std::vector<Entity> spawned = game.scene.spawn_many("Guard", 3).value();
        spawned[1].get<Place>().x = 105;
        game.save();
        // These are in deltas and in a parcel.
        spawned[0].get<Purse>().gold = 77;
        spawned[2].children().at(0).set_parent({});
        game.save();
        spawned[2].get<Place>().x = 205;
        game.save();
        EXPECT_EQ(game.scene.entity_count(), 4U);
    }
    const auto expect_patched = [](Scene& scene) {
        std::map<std::int32_t, std::int32_t> gold;
        for (const auto [entity, name, place, purse] : scene.registry().view<Name, Place, Purse>().each()) {
            if (name.value == "Pouch") {
                EXPECT_EQ(purse.gold, 2);
            } else {
                gold[place.x] = purse.gold;
            }
        }
        EXPECT_THAT(gold, ElementsAre(std::pair{0, 77}, std::pair{105, 20}, std::pair{205, 20}));
        EXPECT_EQ(scene.entity_count(), 9U);
    };
    for (int run = 0; run < 2; ++run) {
        Scene whole{game_schema()};
        whole.use_prefabs(guards(20, 2, true));
        Bytes bytes;
        ASSERT_OK(encode(database.connect().export_all().value().snapshot, bytes));
        ASSERT_OK(whole.load(bytes));
        expect_patched(whole);

        Server game{database};
        game.scene.use_prefabs(guards(20, 2, true));
        game.load({"0", "1", "2"});
        expect_patched(game.scene);
        game.save();
    }
}

TEST_F(Regions, GiveAPlacedInstanceWhatItsLevelHasChanged) {
    for (const std::int32_t authored : {30, 40}) {
        Server game{database};
        game.scene.use_prefabs(guards(10, 1));
        const Entity guard = game.scene.spawn("Guard").value();
        guard.add<Placed>("guard");
        guard.get<Purse>().gold = authored;
        game.load({"0"});
        EXPECT_EQ(guard.get<Purse>().gold, authored);
        EXPECT_EQ(guard.children().at(0).get<Purse>().gold++, authored == 30 ? 1 : 2);
        EXPECT_EQ(game.scene.entity_count(), 2U);
        game.save();
    }
}

/// The guard and the scout are of region 0, and have walked to regions 1 and 2.
class Walkers : public Regions {
protected:
    Walkers() {
        Server game{database};
        build(game.scene, 30);
        game.load({"0", "1"});
        game["guard"].get<Place>().x = 105;
        game["scout"].get<Place>().x = 205;
        pouch_of(game["guard"]).gold = 77;
        game.save();
    }

    static Purse& pouch_of(Entity guard) { return guard.children().at(0).get<Purse>(); }

    /// Each patch has more gold, and from 40 on the guard has a post.
    static void build(Scene& scene, std::int32_t gold) {
        scene.use_prefabs(guards(10, 1));
        const Entity post = put(scene, "post", 5);
        post.add<Placed>("post");
        for (const auto& [key, x] : {std::pair{"guard", 5}, {"scout", 6}, {"stayer", 7}, {"native", 108}}) {
            const Entity guard = scene.spawn("Guard").value();
            guard.set_name(key);
            guard.add<Placed>(key);
            guard.get<Place>().x = x;
            guard.get<Purse>().gold = pouch_of(guard).gold = gold;
        }
        befriend(scene.find("scout"), scene.find("stayer").children().at(0));
        befriend(scene.find("guard"), gold >= 40 ? post : Entity{});
    }

    static void expect_patched(Scene& scene, std::int32_t gold) {
        for (const char* name : {"guard", "scout", "stayer", "native"}) {
            EXPECT_EQ(scene.find(name).get<Purse>().gold, gold) << name;
        }
        EXPECT_EQ(scene.find("guard").get<Place>().x, 105);
        EXPECT_EQ(pouch_of(scene.find("guard")).gold, 77);
        EXPECT_EQ(pouch_of(scene.find("scout")).gold, gold);
        EXPECT_EQ(scene.find("guard").get<Friend>().ref.get(scene), scene.find("post"));
        EXPECT_EQ(scene.find("scout").get<Friend>().ref.get(scene), scene.find("stayer").children().at(0));
        EXPECT_EQ(scene.entity_count(), 9U);
    }
};

TEST_F(Walkers, GetEachPatchWhicheverRegionLoadsFirst) {
    for (const std::int32_t gold : {40, 50, 60, 70}) {
        Server game{database};
        build(game.scene, gold);
        gold % 20 == 0 ? game.load({"2", "1", "0"}) : game.load({"0", "1", "2"});
        expect_patched(game.scene, gold);
        game.save();
    }
}

TEST_F(Walkers, GetAPatchAfterTheirHomeWasUnloaded) {
    Server game{database};
    build(game.scene, 40);
    game.load({"0"});
    ASSERT_OK(game.store.unload("0"));
    game.load({"1", "2", "0"});
    expect_patched(game.scene, 40);
}

TEST_F(Walkers, GetAPatchThatTheyHaveMissed) {
    {
        Server game{database};
        build(game.scene, 40);
        game.load({"0"});
        game.save();
    }
    {
        Server without_level{database};
        without_level.scene.use_prefabs(guards(10, 1));
        without_level.load({"0", "1", "2"});
        without_level["scout"].get<Place>().x = 9;
        without_level.save();
    }
    Scene whole{game_schema()};
    build(whole, 50);
    Bytes bytes;
    ASSERT_OK(encode(database.connect().export_all().value().snapshot, bytes));
    ASSERT_OK(whole.load(bytes, {.strict = true}));
    expect_patched(whole, 50);

    Server game{database};
    build(game.scene, 50);
    game.load({"0", "1"});
    expect_patched(game.scene, 50);
}

TEST_F(Walkers, ThatWereImportedGetAPatch) {
    Scene played{game_schema()};
    build(played, 30);
    ASSERT_OK(played.keep_level());
    played.find("guard").get<Place>().x = 105;
    pouch_of(played.find("guard")).gold = 77;
    SqliteBackend imported;
    ASSERT_OK(
        WorldStore::open(imported.connect(), played, {.region_of = region_of, .import_scene = true}).value().close());

    Server game{imported};
    build(game.scene, 40);
    game.load({"1", "0"});
    expect_patched(game.scene, 40);
}

TEST_F(Regions, ThatWereWrittenVersionsAgoMigrate) {
    {
        Server game{database};
        game.load({"0", "1"});
        befriend(put(game.scene, "Ann", 5, 1), put(game.scene, "Bob", 105, 2));
        for (int number = 0; number < 20; ++number) {
            put(game.scene, "Rock", 5);
        }
        game.save();
        game["Ann"].get<Purse>().gold = 3;
        game.save();
    }
    Schema newer;
    newer.set_scene_version(2);
    describe(newer);
    newer.component<Purse>("Purse", {.version = 3})
        .field<&Purse::gold>("cents")
        .migrate(1, 2, [](Value& purse) { purse["dimes"] = purse.take("gold").as<std::int32_t>().value() * 10; })
        .migrate(2, 3, [](Value& purse) { purse["cents"] = purse.take("dimes").as<std::int32_t>().value() * 10; });
    newer.migrations().scene().from(1).to(2).run([](Document&) {});
    for (const std::int32_t cents : {300, 301}) {
        Server game{database, {}, newer};
        EXPECT_EQ(game.store.load("0").value().migrations.empty(), cents != 300);
        EXPECT_EQ(game["Ann"].get<Purse>().gold++, cents);
        EXPECT_EQ(game["Ann"].get<Friend>().ref.presence(game.scene), Presence::away);
        game.save();
    }
    EXPECT_THAT(database.connect().export_all(), fails_with(ErrorCode::version_mismatch, "region \"1\""));
    EXPECT_THAT(Server{database}.store.load("0"), fails_with(ErrorCode::version_mismatch, "region \"0\""));
    Server game{database, {}, newer};
    game.load({"0", "1"});
    EXPECT_EQ(game["Ann"].get<Friend>().ref.get(game.scene).get<Purse>().gold, 200);
}

TEST_F(Regions, CarryWhatTheGameDoesNotKnow) {
    {
        Server game{database};
        befriend(put(game.scene, "Ann", 5, 7), put(game.scene, "Bob", 105));
        game.save();
    }
    {
        Schema lesser;
        lesser.component<Place>("Place").field<&Place::x>("x");
        Server game{database, {}, lesser};
        ASSERT_OK(game.store.load("0"));
        game.save();
        ASSERT_OK(game.store.load("1"));
        ASSERT_OK(game.store.unload("1"));
        game["Ann"].get<Place>().x = 205;
        game.save();
    }
    Server game{database};
    game.load({"2", "1"});
    EXPECT_EQ(game["Ann"].get<Purse>().gold, 7);
    EXPECT_EQ(game["Ann"].get<Friend>().entity, game["Bob"].handle());
}

TEST_F(Regions, RunTheHooksOfASaveAndALoad) {
    std::vector<std::string> calls;
    Schema hooked;
    describe(hooked);
    hooked.component<Purse>("Purse")
        .field<&Purse::gold>("gold")
        .on_save([](Entity, Purse& copy) { return (copy.gold /= 10) != 0; })
        .before_load([&](Entity entity, Purse&) { calls.push_back("before " + std::string{entity.name()}); })
        .on_load([&](Entity entity, Purse&) { calls.push_back("after " + std::string{entity.name()}); });
    Server game{database, {}, hooked};
    game.load({"0"});
    put(game.scene, "Rich", 5, 50);
    put(game.scene, "Poor", 5, 5);
    game.save();
    EXPECT_EQ(game["Rich"].get<Purse>().gold, 50);
    ASSERT_OK(game.store.unload("0"));
    game.load({"0"});
    EXPECT_THAT(game.scene.roots(), ElementsAre(game["Rich"]));
    EXPECT_EQ(game["Rich"].get<Purse>().gold, 5);
    EXPECT_THAT(calls, ElementsAre("before Rich", "before Poor", "after Rich"));
}

TEST_F(Regions, FollowAnEnginesHierarchyAndIds) {
    struct Family {
        entt::entity parent = entt::null;
        std::vector<entt::entity> children;
    };
    struct Uuid {
        std::uint64_t number = 0;
    };
    Schema engine;
    describe(engine);
    engine.component<Purse>("Purse").field<&Purse::gold>("gold");
    engine.hierarchy(&Family::parent, &Family::children);
    engine.identity(&Uuid::number);
    Server game{database, {}, engine};
    game.load({"0"});
    const Entity stays = game.scene.create("Stays");
    stays.add<Uuid>(1U);
    const Entity ship = put(game.scene, "Ship", 5);
    put(game.scene, "Mast", 905).add<Family>(ship.handle());
    ship.add<Uuid>(2U);
    ASSERT_OK(game.store.unload("0"));
    game.load({"0"});
    EXPECT_THAT(game["Ship"].get<Family>().children, ElementsAre(game["Mast"].handle()));
    EXPECT_EQ(game["Ship"].get<Uuid>().number, 2U);
    EXPECT_EQ(stays.get<Uuid>().number, 1U);
}

void refuse(entt::registry& /*registry*/, entt::entity /*entity*/) {
    throw std::runtime_error{"no room"};
}

TEST_F(Regions, AreNotEmptiedByALoadOrAnException) {
    {
        Server game{database};
        game.load({"0"});
        put(game.scene, "Hero", 5);
        game.save();
        ASSERT_OK(game.scene.load(R"({"entities": []})"));
        EXPECT_THAT(game.store.commit(), fails_with(ErrorCode::wrong_base, "merge"));
    }
    {
        Server game{database};
        game.scene.registry().on_construct<Purse>().connect<refuse>();
        EXPECT_THROW(static_cast<void>(game.store.load("0")), std::runtime_error);
        game.scene.accept_half_written();
        EXPECT_THAT(game.store.commit(), fails_with(ErrorCode::not_saved, "half written"));
    }
    Server game{database};
    game.load({"0"});
    EXPECT_TRUE(game["Hero"].has<Purse>());
}

void drop_loot(Server& server, entt::registry& registry, entt::entity entity) {
    EXPECT_TRUE(server.store.is_unloading());
    if (server.scene.entity(entity).name() != "Loot") {
        registry.emplace<Name>(registry.create(), "Loot");
    }
}

void kill_friend(entt::registry& registry, entt::entity entity) {
    registry.destroy(registry.get<Friend>(entity).ref.handle());
}

TEST_F(Regions, KeepNothingThatListenersDoWhenEntitiesLeave) {
    {
        Server game{database};
        game.load({"0", "1"});
        befriend(put(game.scene, "Ann", 5), put(game.scene, "Pet", 105));
        game["Ann"].add<Friend>().ref = game["Pet"];
        put(game.scene, "Goblin", 205);
        const entt::scoped_connection looting = game.scene.registry().on_destroy<Place>().connect<drop_loot>(game);
        game.save();
        EXPECT_EQ(game.scene.entity_count(), 2U);

        const entt::scoped_connection killing = game.scene.registry().on_destroy<Friend>().connect<kill_friend>();
        ASSERT_OK(game.store.unload("0"));
        EXPECT_THAT(game.store.commit(), fails_with(ErrorCode::not_saved, "listener"));
    }
    Server game{database};
    game.load({"0", "1", "2"});
    EXPECT_EQ(game.scene.entity_count(), 3U);
}

TEST_F(Regions, AreNotWrittenAsALoadWouldRefuseThem) {
    Schema strict;
    describe(strict);
    strict.component<Purse>("Purse").field<&Purse::gold>("gold", range(0, 100)).validate([](const Purse& purse) {
        return purse.gold != 13;
    });
    Server game{database, {}, strict};
    game.load({"0"});
    const Entity hero = put(game.scene, "Hero", 5, -3);
    EXPECT_THAT(game.store.unload("0"), fails_with(ErrorCode::out_of_range, "Hero", "Purse.gold"));
    hero.get<Purse>().gold = 13;
    EXPECT_THAT(game.store.commit(), fails_with(ErrorCode::rejected, "Hero"));
    hero.get<Purse>().gold = 14;
    ASSERT_OK(game.store.unload("0"));
    game.load({"0"});
}

TEST_F(Regions, RefuseACopyThatAnUndoHasBroughtBack) {
    Server game{database};
    game.load({"0"});
    const Entity cart = put(game.scene, "Cart", 5);
    History history{game.scene};
    cart.get<Place>().x = 105;
    game.save();
    ASSERT_OK(history.undo());
    EXPECT_THAT(game.store.commit(), fails_with(ErrorCode::duplicate, "Cart", "undo"));
    cart.destroy();
    game.save();
}

TEST_F(Regions, KeepAReferenceThatIsAwayThroughAnEdit) {
    Server game{database};
    game.load({"0", "1"});
    befriend(put(game.scene, "Ann", 5), put(game.scene, "Bob", 105));
    ASSERT_OK(game.store.unload("1"));
    ASSERT_OK(game["Ann"].write("Friend", game["Ann"].read("Friend").value(), {.strict = true}));
    game.load({"1"});
    EXPECT_EQ(game["Ann"].get<Friend>().entity, game["Bob"].handle());
}

TEST_F(Regions, KeepWhatIsUnsavedBesideAReference) {
    struct Threat {
        Ref who;
        std::int32_t cached = 0;
    };
    struct Threats {
        std::vector<Threat> all;
        std::set<entt::entity> seen;
    };
    Schema schema;
    describe(schema);
    schema.component<Purse>("Purse").field<&Purse::gold>("gold");
    schema.type<Threat>("Threat").field<&Threat::who>("who");
    schema.component<Threats>("Threats").field<&Threats::all>("all").field<&Threats::seen>("seen");
    Server game{database, {}, schema};
    game.load({"0", "1"});
    const Entity bob = put(game.scene, "Bob", 105);
    const Threats& threats = put(game.scene, "Ann", 5).add<Threats>(Threats{{{bob, 7}}, {bob.handle()}});
    ASSERT_OK(game.store.unload("1"));
    EXPECT_EQ(threats.all.at(0).who.presence(game.scene), Presence::away);
    game.load({"1"});
    EXPECT_EQ(threats.all.at(0).who.get(game.scene), game["Bob"]);
    EXPECT_EQ(threats.all.at(0).cached, 7);
    EXPECT_THAT(threats.seen, ElementsAre(game["Bob"].handle()));
}

TEST_F(Regions, KeepTheReferencesOfASharedObjectThatTheGameHolds) {
    struct Squad {
        entt::entity leader = entt::null;
        std::set<entt::entity> foes;
        std::shared_ptr<Squad> reserve;
        std::int32_t cached = 0;
    };
    struct Member {
        std::shared_ptr<Squad> squad;
    };
    Schema schema;
    describe(schema);
    schema.component<Purse>("Purse").field<&Purse::gold>("gold");
    schema.type<Squad>("Squad").field<&Squad::leader>("leader").field<&Squad::foes>("foes").field<&Squad::reserve>(
        "reserve", shared);
    schema.component<Member>("Member").field<&Member::squad>("squad", shared);
    const auto expect_whole = [](const Server& game) {
        const Squad& squad = *game["Ann"].get<Member>().squad;
        EXPECT_EQ(squad.leader, game["Ann"].handle());
        EXPECT_THAT(squad.foes, ElementsAre(game["Bob"].handle()));
        EXPECT_EQ(squad.reserve->leader, game["Bob"].handle());
    };
    {
        Server game{database, {}, schema};
        game.load({"0", "1"});
        const entt::entity bob = put(game.scene, "Bob", 105).handle();
        const Entity ann = put(game.scene, "Ann", 5);
        const auto held = std::make_shared<Squad>(Squad{ann.handle(), {bob}, std::make_shared<Squad>(), 7});
        held->reserve->leader = bob;
        ann.add<Member>(held);
        ASSERT_OK(game.store.unload("0"));
        EXPECT_EQ(Ref{held->leader}.presence(game.scene), Presence::away);
        // So many that the ghosts are swept.
        for (int i = 0; i < 1100; ++i) {
            befriend(put(game.scene, "Fan", 105), put(game.scene, "Star", 205));
        }
        game.save();
        ASSERT_OK(game.store.unload("1"));
        game.load({"0", "1"});
        EXPECT_EQ(game["Ann"].get<Member>().squad, held);
        EXPECT_EQ(held->cached, 7);
        expect_whole(game);
        game.save();
    }
    Server game{database, {}, schema};
    game.load({"1", "0"});
    expect_whole(game);
}

/// Sends twenty to region 1, each in a parcel of its own, and each the friend of the one before.
void send_one_by_one(Server& game) {
    Entity last = game["Smith"];
    for (std::int32_t number = 0; number < 20; ++number) {
        const Entity walker = put(game.scene, std::to_string(number), 5, number);
        befriend(walker, std::exchange(last, walker));
    }
    for (std::int32_t number = 0; number < 20; ++number) {
        game[std::to_string(number)].get<Place>().x = 105;
        game.save();
    }
}

TEST_F(Regions, TakeTheirParcelsInOneArrival) {
    Server game{database};
    game.load({"0"});
    put(game.scene, "Smith", 5);
    send_one_by_one(game);
    game.store.load_async("1");
    const WorldUpdate news = game.update_until([](const WorldUpdate& all) { return !all.arrived.empty(); });
    ASSERT_EQ(news.arrived.size(), 1U);
    EXPECT_EQ(news.arrived[0].entities.size(), 20U);
    EXPECT_EQ(game["0"].get<Friend>().ref.get(game.scene), game["Smith"]);
    EXPECT_EQ(game["19"].get<Friend>().ref.get(game.scene), game["18"]);
    game.save();
    EXPECT_EQ(database.connect().regions().value().back().arrivals, 0U);
}

TEST_F(Regions, LeaveOnlyTheParcelThatIsRefused) {
    {
        Server game{database};
        game.load({"0"});
        put(game.scene, "Smith", 5);
        send_one_by_one(game);
    }
    Schema strict;
    describe(strict);
    strict.component<Purse>("Purse").field<&Purse::gold>("gold").validate(
        [](const Purse& purse) { return purse.gold != 13; });
    Server game{database, {}, strict};
    const RegionReport report = game.store.load("1").value();
    EXPECT_EQ(report.entities.size(), 19U);
    EXPECT_EQ(report.warnings.size(), 1U);
    EXPECT_EQ(game["14"].get<Friend>().ref.presence(game.scene), Presence::away);
    game.save();
    EXPECT_EQ(database.connect().regions().value().back().arrivals, 1U);
}

TEST_F(Regions, GetTheirParcelsAfterAnException) {
    bool throws = false;
    Schema touchy;
    describe(touchy);
    touchy.component<Purse>("Purse").field<&Purse::gold>("gold").validate(
        [&](const Purse&) { return std::exchange(throws, false) ? throw std::runtime_error{"not now"} : true; });
    Server game{database, {.poll_interval = std::chrono::milliseconds{1}}, touchy};
    put(game.scene, "Ann", 105);
    game.save();
    throws = true;
    EXPECT_THROW(static_cast<void>(game.store.load("1")), std::runtime_error);
    game.update_until([](const WorldUpdate& all) { return !all.arrived.empty(); });
    EXPECT_THAT(game.scene.roots(), ElementsAre(game["Ann"]));
}

TEST_F(Regions, TellOfAGuidThatWasTakenWhileItWasAway) {
    Server game{database};
    game.load({"0", "1"});
    const Guid guid = Guid::random();
    put(game.scene, "Chest", 105).set_guid(guid);
    ASSERT_OK(game.store.unload("1"));
    put(game.scene, "Copy", 5).set_guid(guid);
    const std::vector<Warning> warnings = game.store.load("1").value().warnings;
    ASSERT_EQ(warnings.size(), 1U);
    EXPECT_EQ(warnings[0].code, ErrorCode::duplicate);
    EXPECT_THAT(warnings[0].message, testing::HasSubstr(guid.to_string()));
}

TEST_F(Regions, KeepTheIdOfWhatAnUndoBringsBack) {
    Server game{database};
    game.load({"0", "1"});
    befriend(put(game.scene, "Ann", 5), put(game.scene, "Bob", 105));
    ASSERT_OK(game.store.unload("0"));
    History history{game.scene};
    game["Bob"].destroy();
    ASSERT_OK(history.commit("Destroy"));
    game.save();
    ASSERT_OK(history.undo());
    game.save();
    game.load({"0"});
    EXPECT_EQ(game["Ann"].get<Friend>().ref.get(game.scene), game["Bob"]);
}

/// Plays at random, and restarts without closing, beside a plain model of what was committed.
class RandomPlay {
public:
    RandomPlay(Backend& database, unsigned seed) : database_{database}, random_{seed} {}

    void step() {
        const std::vector<Entity> here = loaded();
        const Entity one = here.empty() ? Entity{} : here[random_() % here.size()];
        const Entity other = here.empty() ? Entity{} : here[random_() % here.size()];
        const auto x = static_cast<std::int32_t>(random_() % 400);
        switch (random_() % 10) {
        case 0:
        case 1:
            create(x);
            break;
        case 2:
            game_->load({std::to_string(x / 100)});
            break;
        case 3:
            static_cast<void>(game_->store.unload(std::to_string(x / 100)));
            break;
        case 4:
            static_cast<void>(game_->store.update());
            ASSERT_OK(game_->store.commit());
            break;
        case 5:
            if (one) {
                one.get<Place>().x = facts_of(one).x = x;
            }
            break;
        case 6:
            if (one) {
                befriend(one, other);
                facts_of(one).ally = other.name();
            }
            break;
        case 7:
            if (one && one.set_parent(other)) {
                facts_of(one).parent = other.name();
            }
            break;
        case 8:
            if (one && one.children().empty()) {
                model_.erase(std::string{one.name()});
                one.destroy();
            }
            break;
        default:
            if (x < 100) {
                restart();
            }
        }
    }

    void check() {
        restart();
        game_->load({"0", "1", "2", "3"});
        EXPECT_EQ(game_->scene.entity_count(), model_.size());
        for (const auto& [name, facts] : model_) {
            const Entity entity = (*game_)[name];
            ASSERT_TRUE(entity) << name;
            EXPECT_EQ(entity.get<Place>().x, facts.x) << name;
            EXPECT_EQ(entity.parent(), (*game_)[facts.parent]) << name;
            EXPECT_EQ(entity.get<Friend>().ref.get(game_->scene), (*game_)[facts.ally]) << name;
            EXPECT_NE(entity.get<Friend>().ref.presence(game_->scene), Presence::away) << name;
        }
    }

private:
    struct Facts {
        std::int32_t x = 0;
        std::string parent = "none";
        std::string ally = "none";
    };

    [[nodiscard]] std::vector<Entity> loaded() const {
        std::vector<Entity> entities;
        for (const entt::entity entity : game_->scene.registry().view<Place>()) {
            entities.push_back(game_->scene.entity(entity));
        }
        return entities;
    }
    Facts& facts_of(Entity entity) { return model_.at(std::string{entity.name()}); }
    void create(std::int32_t x) {
        const std::string name = std::to_string(created_++);
        put(game_->scene, name, x).add<Friend>();
        model_[name].x = x;
    }
    void restart() {
        game_->save();
        game_.emplace(database_);
    }

    Backend& database_;
    std::minstd_rand random_;
    std::optional<Server> game_{std::in_place, database_};
    std::map<std::string, Facts> model_;
    int created_ = 0;
};

TEST(RandomPlays, EndAsTheirModel) {
    for (unsigned seed = 1; seed <= 12 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        SqliteBackend database;
        RandomPlay play{database, seed};
        for (int step = 1; step <= 400 && !HasFailure(); ++step) {
            step % 200 == 0 ? play.check() : play.step();
        }
    }
}

} // namespace
} // namespace keepsake::test::world
