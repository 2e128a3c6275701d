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
