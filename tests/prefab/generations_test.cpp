#include "prefab/camp.hpp"
#include "support/support.hpp"

namespace keepsake::test::prefab_generations_test {
namespace {

using namespace camp;
using testing::ElementsAre;
using testing::IsEmpty;

/// Renames and moves the axe, renames the flag, and drops the first ring.
void second_patch(Entity root) {
    root.get<Body>().hp = 35;
    root.get<Body>().home = {48, 64};
    const std::vector<Entity> parts = root.children();
    parts[0].set_name("Cleaver");
    parts[0].set_parent(add_part(root, "Hand", 2));
    parts[1].set_name("Banner");
    parts[2].destroy();
}

void third_patch(Entity root) {
    root.get<Body>().hp = 50;
    root.get<Body>().area = 8;
    root.scene().spawn("Torch")->set_parent(root);
}

struct Game {
    explicit Game(int generation) : schema{make_schema(generation)} {
        const char* orc = generation >= 3 ? "Grunt" : "Orc";
        prefabs.add(orc, build_orc, {.nested = true}).value();
        if (generation >= 2) {
            prefabs.edit(orc, second_patch).value();
        }
        if (generation >= 3) {
            prefabs.formerly("Grunt", "Orc");
            prefabs.add("Torch", [](Entity root) { root.add<Body>().hp = 1; }).value();
            prefabs.edit(orc, third_patch).value();
            prefabs.edit("Torch", [](Entity root) { root.get<Body>().hp = 3; }).value();
        }
        scene.use_prefabs(prefabs);
        build_level(scene, generation);
    }

    Schema schema;
    Prefabs prefabs{schema};
    Scene scene{schema};
};

void play_second(Scene& scene) {
    const Entity snik = scene.spawn("Orc").value();
    snik.set_name("Snik");
    snik.get<Body>().width = 5;
    scene.find("well").destroy();
}

/// The hp of all below it, as in `Hand 2 (Cleaver 5)`.
std::string parts_of(Entity parent) {
    std::string text;
    for (const Entity part : parent.children()) {
        text += (text.empty() ? "" : ", ") + std::string{part.name()} + " " + std::to_string(part.get<Body>().hp);
        text += part.children().empty() ? "" : " (" + parts_of(part) + ")";
    }
    return text;
}

void expect_the_first_play(const Scene& today) {
    EXPECT_EQ(today.find("gate").get<Body>().hp, 40);
    EXPECT_FALSE(today.find("barrel"));
    EXPECT_EQ(today.find("chief").get<Body>().hp, 99);
    EXPECT_EQ(today.find("chief").get<Body>().area, 8);
    EXPECT_EQ(parts_of(today.find("chief")), "Banner 1, Ring 12, Hand 2 (Cleaver 5), Torch 3");

    const Entity grok = today.find("Grok");
    EXPECT_EQ(prefab_of(grok), "Grunt");
    EXPECT_EQ(grok.get<Body>().hp, 50);
    EXPECT_EQ(grok.get<Body>().area, 8);
    EXPECT_THAT(grok.get<Body>().home, testing::FieldsAre(80, 64));
    EXPECT_EQ(grok.get<Mesh>().id, 1);
    EXPECT_THAT(overrides(grok), ElementsAre("/Banner", "Body.home.x"));
    ASSERT_EQ(parts_of(grok), "Ring 7, Hand 2 (Cleaver 4), Torch 3");
    EXPECT_EQ(grok.children()[1].children()[0].get<Mesh>().id, 2);
}

void expect_the_second_play(const Scene& today) {
    expect_the_first_play(today);
    EXPECT_FALSE(today.find("well"));
    EXPECT_EQ(today.find("Snik").get<Body>().area, 15);
    EXPECT_THAT(overrides(today.find("Snik")), ElementsAre("Body.area"));
}

std::string stored(const std::string& name) {
    return KEEPSAKE_TEST_DATA "/prefab-generations/" + name;
}

KEEPSAKE_EVERY_FORMAT(CampGenerations);

TEST_P(CampGenerations, SavesOfEachLoadInTheThird) {
    Game first{1};
    play_first(first.scene);
    Game second{2};
    ASSERT_OK(second.scene.load(save(first.scene), {.strict = true}));
    play_second(second.scene);

    Game from_first{3};
    ASSERT_OK(from_first.scene.load(save(first.scene), {.strict = true}));
    expect_the_first_play(from_first.scene);
    EXPECT_EQ(from_first.scene.find("well").get<Body>().hp, 70);

    Game from_second{3};
    ASSERT_OK(from_second.scene.load(save(second.scene), {.strict = true}));
    expect_the_second_play(from_second.scene);

    Game from_third{3};
    ASSERT_OK(from_third.scene.load(save(from_second.scene), {.strict = true}));
    expect_the_second_play(from_third.scene);
}

TEST(StoredCamp, ASaveWithoutItsPrefabsLoadsAndSaysWhatAMigrationCouldNotKnow) {
    for (const char* name : {"first.json", "first.keep"}) {
        SCOPED_TRACE(name);
        Game today{3};
        const Result<LoadReport> report = today.scene.load_file(stored(name));
        ASSERT_OK(report);
        EXPECT_THAT(report->warnings, ElementsAre(problem(ErrorCode::ambiguous, "Grok", "migration", "Orc")));
        expect_the_first_play(today.scene);
    }
}

TEST(StoredCamp, ASaveWithItsPrefabsLoads) {
    for (const char* name : {"second.json", "second.msgpack", "second.keep", "second.zstd.keep"}) {
        SCOPED_TRACE(name);
        Game today{3};
        ASSERT_OK(today.scene.load_file(stored(name), {.strict = true}));
        expect_the_second_play(today.scene);
    }
}

TEST(StoredCamp, AReplayWithShortLinksShowsWhatWasRecorded) {
    Game second{2};
    Timeline timeline{second.scene};
    ASSERT_OK(timeline.load_file(stored("second.replay.keep")));
    EXPECT_THAT(timeline.seek(1).value().warnings, IsEmpty());
    EXPECT_EQ(second.scene.find("Snik").get<Body>().width, 5);
    EXPECT_EQ(parts_of(second.scene.find("Grok")), "Ring 7, Hand 2 (Cleaver 4)");
}

} // namespace
} // namespace keepsake::test::prefab_generations_test
