#include "support/support.hpp"

#include <map>
#include <memory>

namespace keepsake::test::open_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

enum class Spell : std::uint8_t { fire, heal, frost };

struct Effect {
    Effect() = default;
    Effect(const Effect&) = default;
    Effect& operator=(const Effect&) = default;
    virtual ~Effect() = default;
    [[nodiscard]] virtual const char* kind() const = 0;
};
struct Burn : Effect {
    [[nodiscard]] const char* kind() const override { return "Burn"; }
    int heat = 1;
};
struct Curse : Effect {
    [[nodiscard]] const char* kind() const override { return "Curse"; }
    int depth = 0;
    entt::entity caster = entt::null;
};
struct Missing : Effect {
    [[nodiscard]] const char* kind() const override { return "Missing"; }
};

struct Mage {
    Spell favourite = Spell::fire;
    std::vector<Spell> known;
    std::map<Spell, int> uses;
};
struct Afflicted {
    Afflicted() = default;
    Afflicted(Afflicted&&) = default;
    Afflicted& operator=(Afflicted&&) = default;
    ~Afflicted() = default;

    std::vector<std::unique_ptr<Effect>> effects;
};

enum class Mod : std::uint8_t { absent, absent_with_stand_in, retired, present, patched };

Schema describe(Mod mod) {
    Schema schema;
    auto spell = schema.enumeration<Spell>("Spell").value(Spell::fire, "fire").value(Spell::heal, "heal").open();
    auto effect = schema.base<Effect>("Effect", &Effect::kind).derived<Burn>().open();
    schema.type<Burn>("Burn").field<&Burn::heat>("heat");
    schema.component<Mage>("Mage")
        .field<&Mage::favourite>("favourite")
        .field<&Mage::known>("known")
        .field<&Mage::uses>("uses");
    schema.component<Afflicted>("Afflicted").field<&Afflicted::effects>("effects");
    if (mod == Mod::absent_with_stand_in) {
        effect.open<Missing>();
    } else if (mod == Mod::retired) {
        spell.retired("frost");
        schema.retired("Curse");
    } else if (mod != Mod::absent) {
        spell.value(Spell::frost, "frost");
        effect.derived<Curse>();
        auto curse = schema.type<Curse>("Curse", {.version = mod == Mod::patched ? 3U : 2U});
        curse.field<&Curse::depth>("depth").field<&Curse::caster>("caster");
        if (mod == Mod::patched) {
            curse.migrate(2, 3, [](Value& data) { data["depth"] = data["depth"].as<int>().value() * 10; });
        }
    }
    return schema;
}

struct Game {
    explicit Game(Mod mod) : schema{describe(mod)} {}

    void populate() {
        const Entity hero = scene.create("Hero");
        hero.add<Mage>(Spell::frost, std::vector{Spell::fire, Spell::frost, Spell::heal}).uses = {{Spell::frost, 3},
                                                                                                  {Spell::heal, 1}};
        auto curse = std::make_unique<Curse>();
        curse->depth = 4;
        curse->caster = scene.create("Witch").handle();
        hero.add<Afflicted>().effects.push_back(std::make_unique<Burn>());
        effects().push_back(std::move(curse));
    }
    [[nodiscard]] Mage& mage() const { return scene.find("Hero").get<Mage>(); }
    [[nodiscard]] std::vector<std::unique_ptr<Effect>>& effects(std::string_view of = "Hero") const {
        return scene.find(of).get<Afflicted>().effects;
    }
    [[nodiscard]] const Curse& curse(std::string_view of = "Hero") const {
        return dynamic_cast<const Curse&>(*effects(of).back());
    }

    Schema schema;
    Scene scene{schema};
};

class Open : public EveryFormat {
protected:
    Open() {
        modded.populate();
        warnings = plain.scene.load(save(modded.scene)).value().warnings;
    }

    Game modded{Mod::present};
    Game plain{Mod::absent};
    std::vector<Warning> warnings;
};

INSTANTIATE_TEST_SUITE_P(, Open, testing::ValuesIn(every_encoding), testing::PrintToStringParamName());

TEST_P(Open, WhatIsUnknownIsCarriedWhereTheGameMovesIt) {
    EXPECT_THAT(warnings, testing::UnorderedElementsAre(problem(ErrorCode::unknown_type, "Hero", "frost"),
                                                        problem(ErrorCode::unknown_type, "Hero", "Curse")));
    plain.mage().known.erase(plain.mage().known.begin());
    plain.effects().erase(plain.effects().begin());
    plain.scene.create("Pupil").add<Mage>(plain.mage().favourite);
    // Once more without the mod, from its own save.
    ASSERT_OK(plain.scene.load(save(plain.scene)));

    ASSERT_OK(modded.scene.load(save(plain.scene), {.strict = true}));
    EXPECT_THAT(modded.mage().known, ElementsAre(Spell::frost, Spell::heal));
    EXPECT_EQ(modded.mage().uses, (std::map<Spell, int>{{Spell::frost, 3}, {Spell::heal, 1}}));
    EXPECT_EQ(modded.scene.find("Pupil").get<Mage>().favourite, Spell::frost);
    ASSERT_EQ(modded.effects().size(), 1U);
    EXPECT_EQ(modded.curse().depth, 4);
    EXPECT_EQ(modded.curse().caster, modded.scene.find("Witch").handle());
}

TEST_P(Open, ACarriedObjectIsMigratedFromItsOwnVersion) {
    Game patched{Mod::patched};
    ASSERT_OK(patched.scene.load(save(plain.scene), {.strict = true}));
    EXPECT_EQ(patched.curse().depth, 40);
}

TEST_P(Open, WhatWasCarriedCanBeRetired) {
    Game later{Mod::retired};
    ASSERT_OK(later.scene.load(save(plain.scene), {.strict = true}));
    EXPECT_THAT(later.mage().known, ElementsAre(Spell::fire, Spell::heal));
    EXPECT_EQ(later.effects().back(), nullptr);
}

TEST_P(Open, ItGoesThroughUndoClonesAndMerges) {
    History history{plain.scene};
    plain.scene.find("Hero").destroy();
    ASSERT_OK(history.undo());
    plain.scene.find("Hero").clone()->set_name("Twin");
    Game crowd{Mod::absent};
    crowd.scene.create("Stranger");
    ASSERT_OK(crowd.scene.load(save(plain.scene), {.strategy = Strategy::merge}));

    ASSERT_OK(modded.scene.load(save(crowd.scene), {.strict = true}));
    EXPECT_EQ(modded.mage().favourite, Spell::frost);
    EXPECT_EQ(modded.curse("Twin").caster, modded.scene.find("Witch").handle());
}

TEST_P(Open, TheGameCanTellAStandIn) {
    Game careful{Mod::absent_with_stand_in};
    ASSERT_OK(careful.scene.load(save(modded.scene)));

    EXPECT_STREQ(careful.effects().back()->kind(), "Missing");
    EXPECT_EQ(unknown_class(*careful.effects().back()), "Curse");
    EXPECT_EQ(unknown_class(*plain.effects().back()), "Curse");
    EXPECT_EQ(unknown_class(*plain.effects().front()), "");
}

TEST_P(Open, TheSchemaFileKnowsOfIt) {
    const SchemaFile file = SchemaFile::open(SchemaFile::of(plain.schema)->to_json()).value();
    const ValidationReport report = validate(save(modded.scene), file);

    EXPECT_TRUE(report.ok());
    EXPECT_EQ(report.warnings.size(), 2U);
    EXPECT_TRUE(check_schema(file, SchemaFile::of(modded.schema).value()).ok());
}

TEST(OpenEnum, ADocumentHasPlainNamesAndANearMissIsPointedOut) {
    Game game{Mod::absent};
    const Result<LoadReport> loaded =
        game.scene.load(R"({"entities":[{"components":[{"type":"Mage","data":{"favourite":"Fire"}}]}]})");
    ASSERT_OK(loaded);

    EXPECT_THAT(loaded->warnings, ElementsAre(problem(ErrorCode::unknown_type, "Fire", "did you mean")));
    EXPECT_THAT(saved_json(game.scene), HasSubstr(R"("favourite":"Fire")"));
}

TEST(OpenEnum, RefusesMoreNamesThanItHasNumbersFor) {
    Game game{Mod::absent};
    Value names;
    for (int i = 0; i < 300; ++i) {
        names.push_back("spell " + std::to_string(i));
    }
    EXPECT_THAT(game.scene.create().write("Mage", Value::Object{{"known", names}}),
                fails_with(ErrorCode::limit_exceeded, "Spell", "no number left"));
}

TEST(OpenTypes, StoredSavesOpen) {
    for (const char* file :
         {KEEPSAKE_TEST_DATA "/format-2/carried.keep", KEEPSAKE_TEST_DATA "/format-2/carried.json"}) {
        Game game{Mod::patched};
        ASSERT_OK(game.scene.load_file(file, {.strict = true}));
        EXPECT_THAT(game.mage().known, ElementsAre(Spell::fire, Spell::frost, Spell::heal));
        EXPECT_EQ(game.curse().depth, 40);
    }
}

} // namespace
} // namespace keepsake::test::open_test
