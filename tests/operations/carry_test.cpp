#include "scene/game.hpp"

#include <string>
#include <tuple>

namespace keepsake::test::carry_test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

KEEPSAKE_EVERY_FORMAT(Carry);

/// The mod writes in one encoding, and the plain game in another.
class CarryAcrossFormats : public testing::TestWithParam<std::tuple<Encoding, Encoding>> {
protected:
    static SaveOptions first() { return std::get<0>(GetParam()).save_options(); }
    static SaveOptions second() { return std::get<1>(GetParam()).save_options(); }
};

const auto each_format = testing::Values(every_encoding[0], every_encoding[2], every_encoding[3]);
INSTANTIATE_TEST_SUITE_P(, CarryAcrossFormats, testing::Combine(each_format, each_format), [](const auto& pair) {
    return std::string{std::get<0>(pair.param).name} + "_to_" + std::get<1>(pair.param).name;
});

enum class Breed : std::uint8_t { cat, dragon };

/// Only the mod knows it.
struct Pet {
    Breed breed = Breed::cat;
    float weight = 0;
    std::uint64_t seed = 0;
    entt::entity owner = entt::null;
    std::map<entt::entity, std::string> friends = {};
};

struct Gem {
    int carats = 0;
    int glow = 0; // Only the mod describes it.
};

struct Sword {
    int damage = 0;
    Gem pommel = {};
    std::vector<Gem> inlay = {};
    entt::entity smith = entt::null; // Only the mod describes it.
};

Schema plain_schema() {
    Schema schema = game_schema();
    schema.type<Gem>("Gem").field<&Gem::carats>("carats");
    schema.component<Sword>("Sword")
        .field<&Sword::damage>("damage")
        .field<&Sword::pommel>("pommel")
        .field<&Sword::inlay>("inlay");
    return schema;
}

Schema modded_schema() {
    Schema schema = game_schema();
    schema.enumeration<Breed>("Breed").value(Breed::cat, "cat").value(Breed::dragon, "dragon");
    schema.component<Pet>("Pet", {.version = 3})
        .field<&Pet::breed>("breed")
        .field<&Pet::weight>("weight")
        .field<&Pet::seed>("seed")
        .field<&Pet::owner>("owner")
        .field<&Pet::friends>("friends");
    schema.type<Gem>("Gem").field<&Gem::carats>("carats").field<&Gem::glow>("glow");
    schema.component<Sword>("Sword")
        .field<&Sword::smith>("smith")
        .field<&Sword::damage>("damage")
        .field<&Sword::pommel>("pommel")
        .field<&Sword::inlay>("inlay");
    return schema;
}

TEST_P(CarryAcrossFormats, AnUnknownComponentComesBackIntact) {
    const Schema with_mod = modded_schema();
    const Schema without_mod = plain_schema();
    Scene modded{with_mod};
    const entt::entity hero = modded.create("Hero").handle();
    modded.create("Smaug").add<Pet>(Pet{Breed::dragon, 0.1F, UINT64_MAX, hero, {{hero, "best"}}});
    const Bytes bytes = saved(modded, first());

    for (const Strategy strategy : {Strategy::replace, Strategy::merge}) {
        Scene plain{without_mod};
        plain.create("Bystander");
        const Result<LoadReport> report = plain.load(bytes, {.strategy = strategy});
        ASSERT_OK(report);
        EXPECT_THAT(report->warnings, ElementsAre(problem(ErrorCode::unknown_type, "Pet")));
        plain.find("Smaug").add<Health>(50);

        ASSERT_OK(modded.load(saved(plain, second()), {.strict = true}));

        const Pet& pet = modded.find("Smaug").get<Pet>();
        EXPECT_EQ(pet.breed, Breed::dragon);
        EXPECT_EQ(pet.weight, 0.1F);
        EXPECT_EQ(pet.seed, UINT64_MAX);
        EXPECT_EQ(modded.entity(pet.owner), modded.find("Hero"));
        EXPECT_THAT(pet.friends, ElementsAre(testing::Pair(modded.find("Hero").handle(), "best")));
        EXPECT_EQ(modded.find("Smaug").get<Health>().current, 50);
    }
}

TEST_P(CarryAcrossFormats, UnknownFieldsComeBackBesideEditedOnes) {
    const Schema with_mod = modded_schema();
    const Schema without_mod = plain_schema();
    Scene modded{with_mod};
    const entt::entity smith = modded.create("Smith").handle();
    modded.create("Hero").add<Sword>(Sword{.damage = 5, .pommel = {.carats = 1, .glow = 9}, .smith = smith});
    const Bytes bytes = saved(modded, first());

    for (const Strategy strategy : {Strategy::replace, Strategy::merge}) {
        Scene plain{without_mod};
        plain.create("Bystander");
        const Result<LoadReport> report = plain.load(bytes, {.strategy = strategy});
        ASSERT_OK(report);
        EXPECT_THAT(report->warnings, Contains(problem(ErrorCode::unknown_field, "Sword", "smith")));
        EXPECT_THAT(report->warnings, Contains(problem(ErrorCode::unknown_field, "glow")));
        plain.find("Hero").get<Sword>().damage = 6;
        plain.find("Hero").get<Sword>().pommel.carats = 2;

        ASSERT_OK(modded.load(saved(plain, second()), {.strict = true}));

        const Sword& sword = modded.find("Hero").get<Sword>();
        EXPECT_EQ(sword.damage, 6);
        EXPECT_EQ(sword.pommel.carats, 2);
        EXPECT_EQ(sword.pommel.glow, 9);
        EXPECT_EQ(modded.entity(sword.smith), modded.find("Smith"));
    }
}

TEST_P(CarryAcrossFormats, ACarriedReferenceToAnEntityDestroyedMeanwhileBecomesNull) {
    const Schema with_mod = modded_schema();
    const Schema without_mod = plain_schema();
    Scene modded{with_mod};
    const entt::entity hero = modded.create("Hero").handle();
    const Entity cat = modded.create("Cat");
    cat.add<Pet>(Pet{.owner = hero, .friends = {{hero, "best"}}});
    cat.add<Sword>().smith = hero;
    Scene plain{without_mod};
    ASSERT_OK(plain.load(saved(modded, first())));
    plain.find("Hero").destroy();
    plain.create("Heir");
    Bytes bytes;

    const Result<SaveReport> report = plain.save(bytes, second());

    ASSERT_OK(report);
    EXPECT_THAT(report->warnings, Contains(problem(ErrorCode::dangling_reference, "Cat", "Pet.owner")));
    ASSERT_OK(modded.load(bytes, {.strict = true}));
    EXPECT_EQ(modded.find("Cat").get<Pet>().owner, no_entity);
    EXPECT_TRUE(modded.find("Cat").get<Pet>().friends.empty());
    EXPECT_EQ(modded.find("Cat").get<Sword>().smith, no_entity);
}

TEST_P(Carry, AnUnknownFieldInsideAContainerIsDroppedWithAWarning) {
    const Schema with_mod = modded_schema();
    const Schema without_mod = plain_schema();
    Scene modded{with_mod};
    modded.create("Hero").add<Sword>().inlay = {{.carats = 1, .glow = 9}};
    Scene plain{without_mod};

    const Result<LoadReport> report = plain.load(save(modded));

    ASSERT_OK(report);
    EXPECT_THAT(report->warnings, Contains(problem(ErrorCode::unknown_field, "inlay", "glow")));
    ASSERT_OK(modded.load(save(plain)));
    EXPECT_EQ(modded.find("Hero").get<Sword>().inlay.at(0).carats, 1);
    EXPECT_EQ(modded.find("Hero").get<Sword>().inlay.at(0).glow, 0);
}

constexpr const char* haunted_orc = R"({"entities":[{"name":"Orc","components":[
    {"type":"Haunted","data":{"by":"a ghost"}},{"type":"Health","data":{"current":30,"poisoned":true}}]}]})";

TEST_P(Carry, UnknownDataGoesWithItsEntity) {
    const Schema schema = game_schema();
    Scene scene{schema};
    ASSERT_OK(scene.load(document(haunted_orc)));

    scene.registry().destroy(scene.find("Orc").handle());
    scene.create("Heir").add<Health>();

    EXPECT_THAT(saved_json(scene), Not(testing::AnyOf(HasSubstr("a ghost"), HasSubstr("poisoned"))));
}

TEST_P(Carry, UnknownFieldsGoWithTheirComponent) {
    const Schema schema = game_schema();
    Scene scene{schema};
    ASSERT_OK(scene.load(document(haunted_orc)));

    scene.find("Orc").remove<Health>();
    scene.find("Orc").add<Health>();

    EXPECT_THAT(saved_json(scene), Not(HasSubstr("poisoned")));
    EXPECT_THAT(saved_json(scene), HasSubstr("a ghost"));
}

TEST_P(Carry, UnknownDataGoesWithTheWorldThatALoadReplaces) {
    const Schema schema = game_schema();
    Scene scene{schema};
    scene.create("Hero").add<Health>();
    const std::string clean = saved_json(scene);
    ASSERT_OK(scene.load(document(haunted_orc)));

    ASSERT_OK(scene.load(document(clean)));

    EXPECT_EQ(saved_json(scene), clean);
}

TEST_P(Carry, UnknownDataComesBackWithARestore) {
    const Schema schema = game_schema();
    Scene scene{schema};
    ASSERT_OK(scene.load(document(haunted_orc)));
    const std::string before = saved_json(scene);
    ASSERT_THAT(before, testing::AllOf(HasSubstr("a ghost"), HasSubstr("poisoned")));
    const Snapshot snapshot = scene.capture().value();
    scene.find("Orc").destroy();

    ASSERT_OK(scene.restore(snapshot));

    EXPECT_EQ(saved_json(scene), before);
}

TEST_P(Carry, TwoVersionsOfAnUnknownTypeEachKeepTheirOwn) {
    const Schema schema = game_schema();
    Scene scene{schema};
    ASSERT_OK(scene.load(document(R"({"entities":[{"components":[{"type":"Mod","version":1,"data":{"hp":1}}]}]})")));
    ASSERT_OK(scene.load(document(R"({"entities":[{"components":[{"type":"Mod","version":2,"data":{"life":2}}]}]})"),
                         {.strategy = Strategy::merge}));

    ASSERT_OK(scene.load(save(scene)));

    EXPECT_THAT(saved_json(scene), HasSubstr(R"({"type":"Mod","version":1,"data":{"hp":1}})"));
    EXPECT_THAT(saved_json(scene), HasSubstr(R"({"type":"Mod","version":2,"data":{"life":2}})"));
}

TEST_P(Carry, UnknownKeysOfADocumentAreWrittenBack) {
    const Schema schema = game_schema();
    Scene scene{schema};
    ASSERT_OK(scene.load(document(
        R"({"editor":{"zoom":2},"entities":[{"locked":true,"components":[{"type":"Health","folded":false}]}]})")));

    ASSERT_OK(scene.load(save(scene)));

    EXPECT_THAT(saved_json(scene), testing::AllOf(HasSubstr(R"("editor":{"zoom":2})"), HasSubstr(R"("locked":true)"),
                                                  HasSubstr(R"("folded":false)")));
}

TEST_P(Carry, AStrictLoadRefusesWhatItDoesNotKnow) {
    const Schema schema = game_schema();
    Scene scene{schema};

    EXPECT_THAT(scene.load(document(R"({"entities":[{"components":[{"type":"Haunted"}]}]})"), {.strict = true}),
                fails_with(ErrorCode::unknown_type, "Haunted"));
    EXPECT_THAT(scene.load(document(R"({"entities":[{"components":[{"type":"Health","data":{"poisoned":true}}]}]})"),
                           {.strict = true}),
                fails_with(ErrorCode::unknown_field, "Health", "poisoned"));
    EXPECT_EQ(scene.entity_count(), 0U);
}

} // namespace
} // namespace keepsake::test::carry_test
