#include "scene/game.hpp"

#include <sstream>
#include <string>

namespace keepsake::test::save_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

KEEPSAKE_EVERY_FORMAT(Save);
KEEPSAKE_EVERY_FORMAT(SaveFilter);

TEST_P(Save, ReplacesTheBufferAndReportsWhatItWrote) {
    const Schema schema = game_schema();
    Scene scene{schema};
    scene.create("Sword").set_parent(scene.create("Hero"));
    Bytes bytes(100'000, std::byte{0xff});

    const Result<SaveReport> report = scene.save(bytes, options());

    ASSERT_OK(report);
    EXPECT_EQ(bytes, save(scene));
    EXPECT_EQ(report->bytes, bytes.size());
    EXPECT_EQ(report->entity_count, 2U);
    EXPECT_THAT(report->warnings, IsEmpty());
    EXPECT_EQ(inspect(bytes)->format, format());
}

TEST_P(Save, KeepsTheNameAndNestedSceneData) {
    const Schema schema = game_schema();
    Scene before{schema};
    before.set_name("Village");
    before.data()["quests"]["main"].push_back(Value::Object{{"step", 3}, {"done", false}});
    before.data()["prices"] = Value::Map{{"sword", 10.5}, {7, Value::Map{{true, nullptr}}}};
    before.data()["visited"] = Value::Set{"cave", "town"};
    before.data()["founded"] = Date{-86'400, 123'456'789};
    before.data()["seed"] = UINT64_MAX;
    Scene after{schema};

    ASSERT_OK(after.load(save(before), {.strict = true}));

    EXPECT_EQ(after.name(), "Village");
    EXPECT_EQ(after.data(), before.data());
}

TEST_P(Save, WhatWasJustLoadedGivesTheSameBytes) {
    const Schema schema = game_schema();
    Scene before{schema};
    const std::vector<entt::entity> handles = create_handles(before, 6);
    for (const int i : {4, 0, 5, 2}) {
        const Entity entity = before.entity(handles.at(static_cast<std::size_t>(i)));
        entity.add<Position>(0.1F * static_cast<float>(i), -0.0F);
        entity.add<Links>().orders = {{handles[0], {}}, {handles[5], {handles[2]}}};
    }
    before.entity(handles[0]).set_parent(before.entity(handles[5]));
    before.entity(handles[1]).destroy();
    before.data() = Value::Object{{"z", 1}, {"a", Value::Set{2, 1}}};
    const Bytes bytes = save(before);
    Scene after{schema};

    ASSERT_OK(after.load(bytes));

    EXPECT_EQ(save(after), bytes);
}

TEST(SaveAsDocument, DoesNotDependOnTheOrderThatThingsWereAddedIn) {
    const Schema schema = game_schema();
    Scene first{schema};
    Scene second{schema};
    for (Scene* scene : {&first, &second}) {
        scene->create("Hero");
        scene->create("Orc");
    }
    first.find("Hero").add<Position>();
    first.find("Hero").add<Health>();
    first.find("Orc").add<Health>();
    first.data() = Value::Object{{"a", 1}, {"b", 2}};
    second.find("Orc").add<Health>();
    second.find("Hero").add<Health>();
    second.find("Hero").add<Position>();
    second.data() = Value::Object{{"b", 2}, {"a", 1}};

    EXPECT_EQ(saved_json(first), saved_json(second));
    EXPECT_EQ(saved(first, {.format = Format::msgpack}), saved(second, {.format = Format::msgpack}));
}

TEST(SaveAsDocument, OneEditChangesOneLine) {
    const Schema schema = game_schema();
    Scene scene{schema};
    for (const char* name : {"Hero", "Orc", "Imp"}) {
        scene.create(name).add<Health>();
    }
    std::istringstream before{saved_json(scene, {.pretty = true})};

    scene.find("Hero").remove<Health>();
    scene.find("Hero").add<Health>(42);

    std::istringstream after{saved_json(scene, {.pretty = true})};
    std::vector<std::string> changed;
    for (std::string old_line, new_line; std::getline(after, new_line);) {
        if (!std::getline(before, old_line) || old_line != new_line) {
            changed.push_back(new_line);
        }
    }
    EXPECT_THAT(changed, ElementsAre(testing::AllOf(HasSubstr("42"), Not(HasSubstr("Orc")))));
}

TEST_P(Save, HoldsMetadataWithoutATimeUnlessAsked) {
    const Schema schema = game_schema();
    Scene scene{schema};
    scene.create().add<Health>();
    scene.metadata()["chapter"] = 2;

    const SaveInfo usual = inspect(save(scene)).value();
    const SaveInfo full = inspect(save(scene, {.timestamp = true})).value();
    const SaveInfo bare = inspect(save(scene, {.metadata = false})).value();

    EXPECT_EQ(usual.metadata, scene.metadata());
    EXPECT_FALSE(usual.time);
    EXPECT_EQ(full.metadata, Value(Value::Object{{"chapter", 2}, {"entityCount", 1}, {"componentTypeCount", 1}}));
    EXPECT_TRUE(full.time);
    EXPECT_TRUE(bare.metadata.empty());
    EXPECT_FALSE(bare.time);
}

TEST_P(Save, AssignsGuidsOnlyWhereASavedEntityLacksOne) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const Entity hero = scene.create("Hero");
    const Entity orc = scene.create("Orc");
    const Entity cursor = scene.create("Cursor");
    hero.set_guid(Guid::from_text("hero"));
    cursor.add<Transient>();
    Scene loaded{schema};

    ASSERT_OK(loaded.load(save(scene, {.assign_guids = true})));

    EXPECT_EQ(hero.guid(), Guid::from_text("hero"));
    EXPECT_TRUE(orc.guid());
    EXPECT_FALSE(cursor.guid());
    EXPECT_EQ(loaded.find("Orc").guid(), orc.guid());
}

TEST_P(Save, RefusesTwoEntitiesWithOneGuid) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const Guid guid = Guid::random();
    scene.create("Hero").set_guid(guid);
    scene.create("Twin").set_guid(guid);
    Bytes bytes;

    EXPECT_THAT(scene.save(bytes, options()), fails_with(ErrorCode::duplicate, guid.to_string()));
}

TEST_P(Save, WarnsOfANamedPoolThatItLeavesOut) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const Entity hero = scene.create("Hero");
    auto& last_frame = scene.registry().storage<Position>(entt::hashed_string::value("last frame"));
    Bytes bytes;
    EXPECT_OK(scene.save(bytes, options({.strict = true}))) << "an empty pool loses nothing";
    last_frame.emplace(hero.handle());

    const Result<SaveReport> report = scene.save(bytes, options());

    ASSERT_OK(report);
    EXPECT_THAT(report->warnings, ElementsAre(problem(ErrorCode::not_saved, "Position")));
    EXPECT_THAT(scene.save(bytes, options({.strict = true})), fails_with(ErrorCode::not_saved, "Position"));
}

TEST_P(Save, NeverWritesMoreThanALoadWouldTake) {
    const Schema schema = game_schema();
    Scene scene{schema};
    scene.create("Hero");
    const std::size_t size = save(scene).size();
    Bytes bytes;

    EXPECT_OK(scene.save(bytes, options({.limits = {.max_input_bytes = size}})));
    EXPECT_THAT(scene.save(bytes, options({.limits = {.max_input_bytes = size - 1}})),
                fails_with(ErrorCode::limit_exceeded, "max_input_bytes"));
    EXPECT_THAT(bytes, IsEmpty());
}

TEST(SaveOptions, CompressionIsForPackedOnly) {
    const Schema schema = game_schema();
    Scene scene{schema};
    for (int i = 0; i < 1000; ++i) {
        scene.create().add<Position>();
    }
    Bytes bytes;

    EXPECT_LT(saved(scene, {.compress = true}).size(), saved(scene).size() / 4);
    EXPECT_THAT(scene.save(bytes, {.format = Format::json, .compress = true}), fails_with(ErrorCode::invalid_argument));
}

TEST(SaveFile, TakesItsFormatFromTheExtensionUnlessToldOtherwise) {
    const Schema schema = game_schema();
    const Scene scene{schema};
    const TempFolder folder;
    const auto format_of = [&](const char* name, const SaveOptions& options = {}) {
        EXPECT_OK(scene.save_file(folder / name, options));
        return inspect_file(folder / name)->format;
    };

    EXPECT_EQ(format_of("level.json"), Format::json);
    EXPECT_EQ(format_of("level.ECS"), Format::json);
    EXPECT_EQ(format_of("level.msgpack"), Format::msgpack);
    EXPECT_EQ(format_of("level.keep"), Format::packed);
    EXPECT_EQ(format_of("level.sav"), Format::packed);
    EXPECT_EQ(format_of("level.json", {.format = Format::msgpack}), Format::msgpack);
}

TEST_P(SaveFilter, TwoTypesGiveOnlyThoseOnTheEntitiesThatHaveThem) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const Entity camp = scene.create("Camp");
    const Entity orc = scene.create("Orc");
    const Entity rock = scene.create("Rock");
    camp.add<Label>("has neither");
    orc.set_parent(camp);
    orc.add<Health>(30);
    orc.add<Enemy>();
    rock.set_parent(orc);
    rock.add<Position>(1.0F, 2.0F);
    Scene loaded{schema};

    ASSERT_OK(loaded.load(save(scene, {.components = {"Health", "Position"}}), {.strict = true}));

    ASSERT_THAT(names_in(loaded), ElementsAre("Orc", "Rock"));
    EXPECT_EQ(loaded.find("Orc").get<Health>().current, 30);
    EXPECT_FALSE(loaded.find("Orc").has<Enemy>());
    EXPECT_FALSE(loaded.find("Orc").parent());
    EXPECT_EQ(loaded.find("Rock").get<Position>(), (Position{1, 2}));
    EXPECT_EQ(loaded.find("Rock").parent(), loaded.find("Orc"));
}

TEST_P(SaveFilter, AMisspeltTypeIsRefusedRatherThanSavingNothing) {
    const Schema schema = game_schema();
    Scene scene{schema};
    scene.create().add<Health>();
    Bytes bytes;

    EXPECT_THAT(scene.save(bytes, options({.components = {"Helth"}})),
                fails_with(ErrorCode::invalid_argument, "Helth"));
}

TEST_P(SaveFilter, AnEntityLeftOutIsNoLongerAParentOrATarget) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const Entity hero = scene.create("Hero");
    const Entity dog = scene.create("Dog");
    dog.set_parent(hero);
    dog.add<Target>(hero.handle());
    Bytes bytes;
    Scene loaded{schema};

    const Result<SaveReport> report =
        scene.save(bytes, options({.entities = [&](Entity each) { return each != hero; }}));

    ASSERT_OK(report);
    EXPECT_EQ(report->entity_count, 1U);
    EXPECT_THAT(report->warnings, ElementsAre(problem(ErrorCode::dangling_reference, "Dog", "Target.entity")));
    EXPECT_FALSE(loaded.load(bytes)->exact);
    ASSERT_THAT(names_of(loaded.roots()), ElementsAre("Dog"));
    EXPECT_EQ(loaded.find("Dog").id(), dog.id());
    EXPECT_FALSE(target_of(loaded.find("Dog")));
}

TEST_P(SaveFilter, SceneDataCanBeLeftOut) {
    const Schema schema = game_schema();
    Scene scene{schema};
    scene.data()["weather"] = "rainy";
    Snapshot snapshot;

    ASSERT_OK(decode(save(scene, {.scene_data = false}), snapshot));

    EXPECT_TRUE(snapshot.data().empty());
}

} // namespace
} // namespace keepsake::test::save_test
