// Shared objects and open types together with clones, merges, prefabs, levels and replicas.

#include "support/support.hpp"

#include <map>
#include <memory>
#include <set>

namespace keepsake::test::modded_sharing_test {
namespace {

using testing::IsEmpty;

enum class Spell : std::uint8_t { fire, frost, venom };

struct Chest {
    int gold = 0;
    entt::entity owner = entt::null;
    int texture = 0;
};
struct Bag {
    std::shared_ptr<Chest> chest;
};
struct ModBag {
    std::shared_ptr<Chest> chest;
};
struct Tally {
    std::shared_ptr<int> count;
};
struct Effect {
    Effect() = default;
    Effect(const Effect&) = default;
    Effect& operator=(const Effect&) = default;
    virtual ~Effect() = default;
};
struct Curse final : Effect {
    std::shared_ptr<Chest> chest;
};
struct Mage {
    std::unique_ptr<Effect> effect;
    std::map<Spell, int> book;
};

Schema describe(bool has_mod) {
    Schema schema;
    auto spell = schema.enumeration<Spell>("Spell");
    spell.value(Spell::fire, "fire").open();
    auto effect = schema.base<Effect>("Effect", [](const Effect&) { return "Curse"; });
    effect.open();
    schema.type<Chest>("Chest").field<&Chest::gold>("gold").field<&Chest::owner>("owner");
    // The holders that a game without the mod carries come first, so their copies would count.
    if (has_mod) {
        spell.value(Spell::frost, "frost").value(Spell::venom, "venom");
        effect.derived<Curse>();
        schema.type<Curse>("Curse").field<&Curse::chest>("chest", shared);
        schema.component<ModBag>("ModBag").field<&ModBag::chest>("chest", shared);
    }
    schema.component<Mage>("Mage").field<&Mage::effect>("effect").field<&Mage::book>("book");
    schema.component<Bag>("Bag").field<&Bag::chest>("chest", shared);
    schema.component<Tally>("Tally").field<&Tally::count>("count", shared);
    return schema;
}

std::shared_ptr<Chest> new_chest(int gold, Entity owner) {
    return std::make_shared<Chest>(gold, owner.handle());
}
Chest& chest_of(Entity entity) {
    return *entity.get<Bag>().chest;
}

class Modded : public testing::TestWithParam<Format> {
protected:
    /// Ann holds one chest in three ways, two of which need the mod.
    Modded() {
        const Entity ann = modded.create("Ann");
        const auto chest = new_chest(5, ann);
        ann.add<Bag>(chest);
        ann.add<ModBag>(chest);
        auto curse = std::make_unique<Curse>();
        curse->chest = chest;
        ann.add<Mage>().effect = std::move(curse);
        first_save = bytes_of(modded);
        EXPECT_OK(plain.load(first_save));
    }

    [[nodiscard]] static Bytes bytes_of(const Scene& scene) {
        Bytes bytes;
        EXPECT_OK(scene.save(bytes, {.format = GetParam()}));
        return bytes;
    }
    void bring_the_mod_back(const Scene& from) {
        modded.registry().clear();
        const Result<LoadReport> report = modded.load(bytes_of(from));
        ASSERT_OK(report);
        EXPECT_THAT(report->warnings, IsEmpty());
    }
    void expect_chest(std::string_view holder, int gold, std::string_view owner) const {
        const Entity entity = modded.find(holder);
        const std::shared_ptr<Chest> chest = entity.get<ModBag>().chest;
        EXPECT_EQ(chest, static_cast<const Curse&>(*entity.get<Mage>().effect).chest);
        EXPECT_TRUE(!entity.has<Bag>() || entity.get<Bag>().chest == chest);
        EXPECT_EQ(chest->gold, gold);
        EXPECT_EQ(modded.entity(chest->owner).name(), owner);
    }

    Schema with_mod = describe(true);
    Schema without_mod = describe(false);
    Scene modded{with_mod};
    Scene plain{without_mod};
    Bytes first_save;
};
INSTANTIATE_TEST_SUITE_P(, Modded, testing::Values(Format::packed, Format::json, Format::msgpack));

TEST_P(Modded, CarriedHoldersSeeWhatPlayDidToTheObject) {
    chest_of(plain.find("Ann")).gold = 2;
    bring_the_mod_back(plain);
    expect_chest("Ann", 2, "Ann");

    chest_of(plain.find("Ann")).gold = 0;
    plain.find("Ann").remove<Bag>();
    bring_the_mod_back(plain);
    expect_chest("Ann", 0, "Ann");
}

TEST_P(Modded, ACloneSharesTheObjectAndLeavesItsReferences) {
    plain.find("Ann").clone()->set_name("Copy");
    bring_the_mod_back(plain);
    expect_chest("Ann", 5, "Ann");
    expect_chest("Copy", 5, "Ann");
    modded.find("Ann").clone()->set_name("With the mod");
    expect_chest("With the mod", 5, "Ann");
}

TEST_P(Modded, EachCloneInAnotherSceneHasItsOwn) {
    const Schema other_schema = describe(false);
    Scene other{other_schema};
    plain.find("Ann").clone({.into = &other})->set_name("One");
    plain.find("Ann").clone({.into = &other})->set_name("Two");
    chest_of(other.find("Two")).gold = 9;
    bring_the_mod_back(other);
    expect_chest("One", 5, "One");
    expect_chest("Two", 9, "Two");
}

TEST_P(Modded, EachSpawnHasItsOwn) {
    Prefabs prefabs{without_mod};
    ASSERT_OK(prefabs.add("Ann", plain.find("Ann")));
    Scene game{without_mod};
    game.use_prefabs(prefabs);
    game.spawn("Ann")->set_name("One");
    game.spawn("Ann")->set_name("Two");
    Prefabs with_the_mod{with_mod};
    ASSERT_OK(with_the_mod.add("Ann", modded.find("Ann")));
    Scene later{with_mod};
    later.use_prefabs(with_the_mod);
    ASSERT_OK(later.load(bytes_of(game)));
    for (const Entity entity : {later.find("One"), later.find("Two")}) {
        EXPECT_EQ(entity.get<ModBag>().chest, entity.get<Bag>().chest);
        EXPECT_EQ(chest_of(entity).owner, entity.handle());
    }
}

TEST_P(Modded, AMergeMakesNewObjectsForCarriedHoldersToo) {
    plain.find("Ann").set_name("Old");
    chest_of(plain.find("Old")).gold = 99;
    ASSERT_OK(plain.load(first_save, {.strategy = Strategy::merge}));
    bring_the_mod_back(plain);
    expect_chest("Old", 99, "Old");
    expect_chest("Ann", 5, "Ann");
}

TEST_P(Modded, ALevelThatWasBuiltAnewKeepsItsObjects) {
    const auto build = [](Scene& scene, std::initializer_list<const char*> keys) {
        const auto chest = std::make_shared<Chest>(1, entt::null, 7);
        for (const char* key : keys) {
            scene.create(key).add<Placed>(key);
            scene.find(key).add<Bag>(chest);
        }
        return chest;
    };
    Scene played{with_mod};
    build(played, {"vault"})->gold = 5;
    Scene patched{with_mod};
    const auto chest = build(patched, {"vault", "annex"});
    ASSERT_OK(patched.load(bytes_of(played)));
    EXPECT_EQ(patched.find("vault").get<Bag>().chest, chest);
    EXPECT_EQ(patched.find("annex").get<Bag>().chest, chest);
    EXPECT_EQ(chest->gold, 5);
    EXPECT_EQ(chest->texture, 7);
}

TEST(SharedInPrefabs, AnInstanceHasItsOwnObjectsHoweverItCame) {
    const Schema schema = describe(true);
    Prefabs prefabs{schema};
    ASSERT_OK(prefabs.add("Squad", [](Entity root) {
        const Entity scout = root.scene().create("Scout");
        scout.set_parent(root);
        scout.add<Bag>(root.add<Bag>(new_chest(1, root)).chest);
        root.add<Tally>(std::make_shared<int>(3));
    }));
    Scene scene{schema};
    scene.use_prefabs(prefabs);
    ASSERT_OK(scene.load(R"({"entities": [
        {"name": "A", "components": [{"type": "ks.Prefab", "data": {"name": "Squad"}}]},
        {"name": "B", "components": [{"type": "ks.Prefab", "data": {"name": "Squad"}}]}]})",
                         {.strict = true}));
    scene.spawn("Squad")->set_name("C");
    scene.spawn("Squad")->set_name("D");
    const auto expect_apart = [&](bool with_parts) {
        std::set<const void*> objects;
        for (const char* name : {"A", "B", "C", "D"}) {
            const Entity root = scene.find(name);
            EXPECT_EQ(chest_of(root).owner, root.handle()) << name;
            EXPECT_TRUE(!with_parts || &chest_of(root) == &chest_of(*root.children().begin())) << name;
            objects.insert({&chest_of(root), root.get<Tally>().count.get()});
        }
        EXPECT_EQ(objects.size(), 8U);
    };
    expect_apart(true);

    Bytes bytes;
    ASSERT_OK(scene.save(bytes));
    ASSERT_OK(scene.load(bytes, {.strict = true}));
    expect_apart(true);

    chest_of(scene.find("C")).gold = 50;
    ASSERT_OK(revert(scene.find("C")));
    ASSERT_OK(revert(scene.find("D")));
    expect_apart(false);
    EXPECT_EQ(chest_of(scene.find("C")).gold, 1);
}

constexpr std::string_view frost_then_venom =
    R"({"entities": [{"name": "Ann", "components": [{"type": "Mage", "data": {"book": {"frost": 1, "venom": 2}}}]}]})";

TEST(CarriedEnumValue, KeepsItsNameInASceneOfAnotherSchema) {
    const Schema first = describe(false);
    const Schema second = describe(false);
    Scene from{first};
    Scene to{second};
    ASSERT_OK(from.load(frost_then_venom));
    const Result<Entity> copy = from.find("Ann").clone({.into = &to, .strict = true});
    ASSERT_OK(copy);
    EXPECT_EQ(to_json(copy->read("Mage").value()["book"]), to_json(from.find("Ann").read("Mage").value()["book"]));
    EXPECT_THAT(to_json(copy->read("Mage").value()), testing::HasSubstr("frost"));
}

TEST(CarriedEnumValue, AsKeysTheyAreSavedInTheOrderOfTheirNames) {
    const Schema schema = describe(false);
    Scene scene{schema};
    ASSERT_OK(scene.load(frost_then_venom));
    const std::string book = to_json(scene.find("Ann").read("Mage").value()["book"]);
    EXPECT_LT(book.find("frost"), book.find("venom"));
}

class SharedOnReplicas : public testing::Test {
protected:
    SharedOnReplicas() {
        const Entity secret = world.create("Secret");
        world.create("Ann").add<Bag>(new_chest(1, secret));
        world.create("Bo");
        talk();
    }
    void talk() {
        for (int round = 0; round < 4; ++round) {
            ASSERT_OK(client.flush());
            while (const auto message = client.next_message()) {
                ASSERT_OK(server.receive(id, message->bytes()));
            }
            ASSERT_OK(server.flush());
            while (const auto message = server.next_message(id)) {
                ASSERT_OK(client.receive(message->bytes()));
            }
        }
    }

    Schema schema = describe(true);
    Scene world{schema};
    Scene replica{schema};
    ReplicationServer server{world, {.accept = [](ClientId, const Delta&) { return Result<void>{}; }}};
    ClientId id = server.connect(ClientView{[](Entity entity) { return entity.name() != "Secret"; }});
    ReplicationClient client{replica, {.send_changes = true}};
};

TEST_F(SharedOnReplicas, ANewHolderDoesNotUndoTheServersChange) {
    chest_of(world.find("Ann")).gold = 50;
    replica.find("Bo").add<Bag>(replica.find("Ann").get<Bag>());
    talk();
    for (const Scene* scene : {&world, &replica}) {
        EXPECT_EQ(&chest_of(scene->find("Ann")), &chest_of(scene->find("Bo")));
        EXPECT_EQ(chest_of(scene->find("Ann")).gold, 50);
    }
}

TEST_F(SharedOnReplicas, ChangesOfTwoFieldsBothCount) {
    chest_of(world.find("Ann")).gold = 50;
    chest_of(replica.find("Ann")).owner = replica.find("Bo").handle();
    talk();
    for (const Scene* scene : {&world, &replica}) {
        EXPECT_EQ(chest_of(scene->find("Ann")).gold, 50);
        EXPECT_EQ(chest_of(scene->find("Ann")).owner, scene->find("Bo").handle());
    }
}

TEST_F(SharedOnReplicas, AReferenceToAHiddenEntityOutlastsAnEdit) {
    chest_of(replica.find("Ann")).gold = 2;
    talk();
    EXPECT_EQ(chest_of(world.find("Ann")).gold, 2);
    EXPECT_EQ(chest_of(world.find("Ann")).owner, world.find("Secret").handle());
}

} // namespace
} // namespace keepsake::test::modded_sharing_test
