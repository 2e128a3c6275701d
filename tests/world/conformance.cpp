#include "world/conformance.hpp"

#include <thread>

namespace keepsake::test::world {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

Server::Server(Backend& backend, WorldStoreOptions options, const Schema& schema)
    : scene{schema}, store{[&] {
          options.region_of = options.region_of ? options.region_of : region_of;
          options.server = options.server.empty() ? "one" : options.server;
          options.poll_interval = std::chrono::milliseconds{2};
          return WorldStore::open(backend.connect(), scene, options).value();
      }()} {}

void Server::load(std::initializer_list<std::string_view> regions) {
    for (const std::string_view region : regions) {
        const Result<RegionReport> report = store.load(region);
        ASSERT_OK(report);
        EXPECT_THAT(report->warnings, IsEmpty());
    }
}

void Server::save() {
    const Result<std::uint64_t> commit = store.commit();
    ASSERT_OK(commit);
    ASSERT_OK(store.wait());
    EXPECT_EQ(store.durable(), *commit);
}

WorldUpdate Server::update_until(const std::function<bool(const WorldUpdate&)>& done) {
    WorldUpdate all;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{1};
    for (; !done(all) && std::chrono::steady_clock::now() < deadline;
         std::this_thread::sleep_for(std::chrono::milliseconds{1})) {
        WorldUpdate news = store.update();
        std::ranges::copy_if(news.loaded, std::back_inserter(all.loaded),
                             [](const RegionReport& report) { return !report.region.empty(); });
        std::ranges::move(news.arrived, std::back_inserter(all.arrived));
        std::ranges::move(news.failed, std::back_inserter(all.failed));
    }
    EXPECT_TRUE(done(all));
    return all;
}

namespace {

TEST_P(World, KeepsWhatWasCommittedAndNothingLater) {
    Id id = no_id;
    {
        Server game{*database};
        game.load({"0", "1"});
        const Entity hero = put(game.scene, "Hero", 5, 10);
        put(game.scene, "Chest", 150, 1000);
        game.scene.create("Camera").add<Transient>();
        game.scene.create("Quest");
        game.scene.set_name("Realm");
        game.scene.data()["day"] = 1;
        game.scene.registry().ctx().emplace<Weather>(1);
        game.save();
        hero.get<Purse>().gold = 11;
        game.scene.data()["day"] = 2;
        game.scene.registry().ctx().get<Weather>().rain = 2;
        game.save();
        id = game.store.id_of(hero);
        hero.get<Purse>().gold = 12;
    }
    Server game{*database};
    EXPECT_EQ(game.scene.name(), "Realm");
    EXPECT_EQ(game.scene.data()["day"], 2);
    EXPECT_EQ(game.scene.registry().ctx().get<Weather>().rain, 2);
    EXPECT_THAT(game.scene.roots(), ElementsAre(game["Quest"]));
    EXPECT_THAT(game.store.load("0").value().entities, ElementsAre(testing::Property(&Entity::name, "Hero")));
    EXPECT_EQ(game.store.find(id).get<Purse>().gold, 11);
    EXPECT_THAT(game.store.loaded(), ElementsAre("0"));
}

TEST_P(World, WritesOnlyWhatHasChangedAndFoldsIt) {
    Server game{*database};
    game.load({"0"});
    for (std::int32_t number = 0; number < 200; ++number) {
        put(game.scene, "Rock", number % 100);
    }
    game.save();
    const std::uint64_t whole = game.store.bytes_written();
    game.save();
    EXPECT_EQ(game.store.bytes_written(), whole);
    game["Rock"].get<Purse>().gold = 1;
    game.save();
    EXPECT_LT(game.store.bytes_written() - whole, whole / 20);

    WorldDatabase tool = database->connect();
    EXPECT_THAT(tool.regions().value(), ElementsAre(testing::FieldsAre("0", testing::_, 1, 0, "one")));
    for (int round = 0; round < 20; ++round) {
        for (const auto [entity, purse] : game.scene.registry().view<Purse>().each()) {
            ++purse.gold;
        }
        game.save();
        EXPECT_LE(tool.regions().value().at(0).bytes, 3 * whole);
    }
    ASSERT_OK(game.store.close());
    EXPECT_THAT(tool.regions().value(), ElementsAre(testing::FieldsAre("0", testing::_, 0, 0, "")));
    EXPECT_THAT(game.store.commit(), fails_with(ErrorCode::invalid_argument, "closed"));
}

TEST_P(World, MovesAnEntityWithItsHierarchyWhetherOrNotTheRegionIsLoaded) {
    Id id = no_id;
    {
        Server game{*database};
        game.load({"0", "1"});
        const Entity hero = put(game.scene, "Hero", 5);
        for (const char* name : {"Sword", "Shield"}) {
            put(game.scene, name, 0).set_parent(hero);
        }
        const Entity glow = game.scene.create("Glow");
        glow.add<Transient>();
        glow.set_parent(hero);
        game.save();
        id = game.store.id_of(hero);
        hero.get<Place>().x = 105;
        ASSERT_OK(game.store.unload("0"));
        EXPECT_EQ(game.scene.entity_count(), 4U);
        hero.get<Place>().x = 705;
        game.save();
        EXPECT_EQ(game.scene.entity_count(), 0U);
    }
    Server game{*database};
    game.load({"0", "1"});
    EXPECT_EQ(game.scene.entity_count(), 0U);
    for (int round = 0; round < 2; ++round) {
        game.load({"7"});
        EXPECT_THAT(game.store.find(id).children(), ElementsAre(game["Sword"], game["Shield"]));
        EXPECT_EQ(game.scene.entity_count(), 3U);
        ASSERT_OK(game.store.unload("7"));
    }
}

TEST_P(World, KeepsReferencesWhicheverSideLoadsFirst) {
    {
        Server game{*database};
        game.load({"0", "1"});
        befriend(put(game.scene, "Ann", 5), put(game.scene, "Bob", 105));
        befriend(game["Bob"], game["Ann"]);
        game.scene.registry().ctx().emplace<Weather>(0, game["Bob"].handle());
        game.scene.data()["king"] = game["Bob"].id();
        game.save();
    }
    for (const auto& [first, second] : {std::pair{"0", "1"}, std::pair{"1", "0"}, std::pair{"0", "1"}}) {
        Server game{*database};
        const Entity one = game.store.load(first).value().entities.at(0);
        EXPECT_FALSE(game.scene.registry().valid(one.get<Friend>().entity));
        EXPECT_EQ(one.get<Friend>().ref.presence(game.scene), Presence::away);
        ++one.get<Purse>().gold;
        game.save();
        for (int round = 0; round < 2; ++round) {
            const Entity other = game.store.load(second).value().entities.at(0);
            EXPECT_EQ(one.get<Friend>().entity, other.handle());
            EXPECT_EQ(other.get<Friend>().ref.get(game.scene), one);
            EXPECT_EQ(game.scene.registry().ctx().get<Weather>().eye, game["Bob"].handle());
            EXPECT_EQ(game.scene.data()["king"], game["Bob"].id());
            ASSERT_OK(game.store.unload(second));
            EXPECT_EQ(one.get<Friend>().ref.presence(game.scene), Presence::away);
        }
        game.save();
    }
}

TEST_P(World, TellsATargetThatWasDestroyedWhileTheReferenceWasAway) {
    Server game{*database};
    game.load({"0", "1"});
    befriend(put(game.scene, "Ann", 5), put(game.scene, "Bob", 105));
    ASSERT_OK(game.store.unload("0"));
    game["Bob"].destroy();
    ASSERT_OK(game.store.unload("1"));
    game.load({"0"});
    EXPECT_EQ(game["Ann"].get<Friend>().ref.presence(game.scene), Presence::gone);
}

TEST_P(World, LoadsInTheBackground) {
    Server game{*database};
    put(game.scene, "Hero", 305);
    ASSERT_OK(game.store.commit());
    for (const char* region : {"3", "4", "3"}) {
        game.store.load_async(region);
    }
    EXPECT_FALSE(game["Hero"]);
    game.update_until([&](const WorldUpdate& all) { return all.loaded.size() == 2 && game["Hero"]; });
    EXPECT_THAT(game.store.loaded(), ElementsAre("3", "4"));
    ASSERT_OK(game.store.unload("3"));
    game.store.load_async("3");
    EXPECT_EQ(game.store.load("3").value().entities.size(), 1U);
    EXPECT_THAT(game.store.update().loaded, IsEmpty());
    EXPECT_EQ(game.scene.entity_count(), 1U);
}

TEST_P(World, HasRegionsWhoseNamesStayText) {
    const std::string name = "'); DROP TABLE keepsake_parts; -- $1 \u00e9";
    Server game{*database, {.region_of = [](Entity entity) { return std::string{entity.name()}; }}};
    game.scene.create(name);
    game.save();
    EXPECT_EQ(game.store.load(name).value().entities.size(), 1U);
    const Entity nameless = game.scene.create(std::string(256, 'x'));
    EXPECT_THAT(game.store.commit(), fails_with(ErrorCode::invalid_argument, "region_of", "255"));
    nameless.destroy();
    game.save();
    EXPECT_THAT(game.store.load("\xff"), fails_with(ErrorCode::invalid_argument, "UTF-8"));
    EXPECT_THAT(game.store.unload("9"), fails_with(ErrorCode::not_found, "9"));
}

TEST_P(World, ForgetsNothingWhileTheDatabaseFails) {
    Server game{*database};
    game.load({"0", "1"});
    const Entity hero = put(game.scene, "Hero", 5);
    put(game.scene, "Chest", 105, 1000);
    game.save();
    const std::uint64_t durable = game.store.durable();
    database->run("ALTER TABLE keepsake_parts RENAME TO hidden");
    put(game.scene, "Scout", 905);
    hero.get<Purse>().gold = 1;
    ASSERT_OK(game.store.commit());
    EXPECT_THAT(game.store.wait(), fails_with(ErrorCode::io, "keepsake_parts"));
    game["Chest"].get<Purse>().gold = 900;
    ASSERT_OK(game.store.unload("1"));
    EXPECT_THAT(game.store.load("1"), fails_with(ErrorCode::io));
    for (std::int32_t gold = 2; gold <= 100; ++gold) {
        hero.get<Purse>().gold = gold;
        EXPECT_THAT(game.store.commit(), fails_with(ErrorCode::io));
    }
    EXPECT_EQ(game.store.durable(), durable);

    database->run("ALTER TABLE hidden RENAME TO keepsake_parts");
    ASSERT_OK(game.store.wait());
    EXPECT_LE(database->connect().regions().value().at(0).deltas, 2U);
    Server later{*database};
    later.load({"0", "1", "9"});
    EXPECT_EQ(later["Hero"].get<Purse>().gold + later["Chest"].get<Purse>().gold, 1000);
    EXPECT_EQ(later.scene.entity_count(), 3U);
}

TEST_P(World, ForgetsNothingWhileTheWorldCannotBeSaved) {
    Server game{*database};
    game.load({"0", "1"});
    put(game.scene, "Chest", 105, 1000);
    const Guid guid = Guid::random();
    put(game.scene, "Hero", 5).set_guid(guid);
    put(game.scene, "Twin", 5).set_guid(guid);
    ASSERT_OK(game.store.unload("1"));
    EXPECT_THAT(game.store.wait(), fails_with(ErrorCode::duplicate, "region \"0\"", "guid"));
    EXPECT_THAT(game.store.commit(), fails_with(ErrorCode::duplicate));
    EXPECT_THAT(game.store.unload("0"), fails_with(ErrorCode::duplicate));
    game["Twin"].set_guid({});
    static_cast<void>(game.store.commit());
    ASSERT_OK(game.store.wait());
    game.load({"1"});
    EXPECT_EQ(game.scene.entity_count(), 3U);
}

TEST_P(World, LetsADamagedRegionFailAlone) {
    Server game{*database};
    game.load({"0", "1"});
    put(game.scene, "Ann", 5);
    put(game.scene, "Bob", 105);
    ASSERT_OK(game.store.close());
    database->run("UPDATE keepsake_parts SET bytes = substr(bytes, 1, length(bytes) - 3) WHERE region = '0'");

    Server later{*database};
    EXPECT_THAT(later.store.load("0"), fails_with(ErrorCode::damaged, "region \"0\""));
    later.store.load_async("0");
    EXPECT_THAT(later.update_until([](const WorldUpdate& all) { return !all.failed.empty(); }).failed,
                ElementsAre(Field(&RegionFailure::region, "0")));
    later.load({"1"});
    later["Bob"].get<Place>().x = 5;
    later.save();
    WorldDatabase tool = database->connect();
    EXPECT_THAT(tool.export_all(), fails_with(ErrorCode::damaged, "region \"0\""));
    EXPECT_THAT(tool.regions().value(), ElementsAre(Field(&RegionInfo::arrivals, 1U)));
}

TEST_P(World, ThatIsNewerIsRefused) {
    EXPECT_THAT(database->connect().regions(), fails_with(ErrorCode::wrong_kind, "no world"));
    Server{*database}.save();
    database->run("UPDATE keepsake_world SET format = 2");
    Scene scene{game_schema()};
    EXPECT_THAT(WorldStore::open(database->connect(), scene, {.region_of = region_of}),
                fails_with(ErrorCode::newer_format, "format 2"));
    EXPECT_THAT(database->connect().export_all(), fails_with(ErrorCode::newer_format));
}

TEST_P(World, IsExportedAndCopiedWhileInUse) {
    Server game{*database};
    game.load({"0"});
    befriend(put(game.scene, "Ann", 5), put(game.scene, "Bob", 105));
    game.scene.data()["day"] = 3;
    game.save();
    game["Ann"].get<Purse>().gold = 7;
    game.save();

    WorldDatabase tool = database->connect();
    const WorldExport one = tool.export_region("0").value();
    EXPECT_EQ(one.snapshot.entity_count(), 1U);
    EXPECT_THAT(one.warnings, testing::Contains(problem(ErrorCode::dangling_reference, "Ann", "Friend.ref")));
    EXPECT_THAT(tool.export_region("5"), fails_with(ErrorCode::not_found, "region \"5\""));
    Bytes bytes;
    ASSERT_OK(encode(tool.export_all().value().snapshot, bytes));
    Scene all{game_schema()};
    ASSERT_OK(all.load(bytes, {.strict = true}));
    EXPECT_EQ(all.find("Ann").get<Friend>().ref.get(all), all.find("Bob"));
    EXPECT_EQ(all.find("Ann").id(), game.store.id_of(game["Ann"]));
    EXPECT_EQ(all.data()["day"], 3);

    const std::unique_ptr<Backend> spare = GetParam()();
    WorldDatabase target = spare->connect();
    ASSERT_OK(tool.copy_to(target));
    EXPECT_THAT(tool.copy_to(target), fails_with(ErrorCode::invalid_argument, "already"));
    Server copy{*spare, {.server = "other"}};
    copy.load({"0"});
    EXPECT_EQ(copy["Ann"].get<Purse>().gold, 7);
    EXPECT_EQ(copy["Ann"].get<Friend>().ref.presence(copy.scene), Presence::away);
    put(copy.scene, "Cid", 5);
    copy.save();
    copy.load({"1"});
    EXPECT_EQ(copy.scene.entity_count(), 3U);
}

} // namespace
} // namespace keepsake::test::world
