#include "support/support.hpp"

namespace keepsake::test::taken_guids_test {
namespace {

using testing::ElementsAre;

struct Purse {
    std::int32_t gold = 0;
};
struct Cursed {};
struct Owner {
    entt::entity entity = entt::null;
};

/// The save has a chest with a lid, and a key that names it. Since then the key has gone, and the chest has changed.
class TakenGuids : public testing::Test {
protected:
    TakenGuids() {
        chest.set_guid(Guid::random());
        chest.add<Purse>(1000);
        scene.create("Lid").set_parent(chest);
        const Entity key = scene.create("Key");
        key.add<Owner>(chest.handle());
        save = saved(scene);
        key.destroy();
        chest.get<Purse>().gold = 5;
        chest.add<Cursed>();
        chest.set_parent(scene.create("Cart"));
    }

    static Schema described() {
        Schema types;
        types.component<Purse>("Purse").field<&Purse::gold>("gold");
        types.component<Cursed>("Cursed");
        types.component<Owner>("Owner").field<&Owner::entity>("entity");
        return types;
    }

    Result<LoadReport> merge(TakenGuid choice) {
        return scene.load(save, {.strategy = Strategy::merge, .strict = true, .taken_guid = choice});
    }
    [[nodiscard]] Entity owner_of_key() const { return scene.entity(scene.find("Key").get<Owner>().entity); }

    Schema schema = described();
    Scene scene{schema};
    Entity chest = scene.create("Chest");
    Bytes save;
};

TEST_F(TakenGuids, AreRenewedAndListed) {
    EXPECT_THAT(merge(TakenGuid::renew).value().taken_guids, ElementsAre(chest.guid()));
    EXPECT_EQ(scene.entity_count(), 6U);
    EXPECT_NE(owner_of_key().guid(), chest.guid());
}

TEST_F(TakenGuids, AreSkippedWithWhatIsBelowThem) {
    const Entity lid = scene.find("Lid");
    EXPECT_THAT(merge(TakenGuid::skip).value().taken_guids, ElementsAre(chest.guid()));
    EXPECT_EQ(scene.entity_count(), 4U);
    EXPECT_EQ(owner_of_key(), chest);
    EXPECT_EQ(chest.get<Purse>().gold, 5);
    EXPECT_THAT(chest.children(), ElementsAre(lid));
    EXPECT_EQ(chest.parent(), scene.find("Cart"));
}

TEST_F(TakenGuids, AreReplacedInPlace) {
    const Entity lid = scene.find("Lid");
    EXPECT_THAT(merge(TakenGuid::replace).value().taken_guids, ElementsAre(chest.guid()));
    EXPECT_EQ(scene.entity_count(), 4U);
    EXPECT_EQ(owner_of_key(), chest);
    EXPECT_EQ(chest.get<Purse>().gold, 1000);
    EXPECT_FALSE(chest.has<Cursed>());
    EXPECT_FALSE(lid);
    EXPECT_THAT(chest.children(), ElementsAre(scene.find("Lid")));
    EXPECT_EQ(chest.parent(), Entity{});
}

TEST_F(TakenGuids, PairThePartsOfAnInstance) {
    Prefabs prefabs{schema};
    ASSERT_OK(prefabs.add("Guard", [](Entity guard) {
        for (const char* name : {"Pouch", "Hat", "Sword"}) {
            const Entity part = guard.scene().create(name);
            part.add<Purse>(1);
            part.set_parent(guard);
        }
    }));
    for (const TakenGuid choice : {TakenGuid::skip, TakenGuid::replace}) {
        for (const Format format : {Format::packed, Format::json}) {
            const bool skips = choice == TakenGuid::skip;
            Scene town{schema};
            town.use_prefabs(prefabs);
            const Entity guard = town.spawn("Guard").value();
            guard.set_guid(Guid::random());
            const Entity pouch = town.find("Pouch");
            town.create("Thief").add<Owner>(pouch.handle());
            town.find("Sword").set_parent({});
            ASSERT_OK(town.save(save, {.format = format}));
            town.find("Thief").set_name("Old thief");
            town.find("Hat").destroy();
            pouch.get<Purse>().gold = 2;

            ASSERT_OK(town.load(save, {.strategy = Strategy::merge, .strict = true, .taken_guid = choice}));
            EXPECT_EQ(town.find("Thief").get<Owner>().entity, pouch.handle());
            EXPECT_EQ(town.find("Old thief").get<Owner>().entity, pouch.handle());
            EXPECT_EQ(pouch.get<Purse>().gold, skips ? 2 : 1);
            EXPECT_EQ(pouch.parent(), guard);
            EXPECT_EQ(guard.children().size(), skips ? 1U : 2U);
            EXPECT_EQ(town.entity_count(), skips ? 5U : 6U);
        }
    }
}

TEST_F(TakenGuids, AreNotReplacedInPart) {
    EXPECT_THAT(
        scene.load(save, {.strategy = Strategy::merge, .components = {"Purse"}, .taken_guid = TakenGuid::replace}),
        fails_with(ErrorCode::invalid_argument, "components"));
}

TEST_F(TakenGuids, FailTheLoadIfThatIsAsked) {
    EXPECT_THAT(merge(TakenGuid::fail), fails_with(ErrorCode::duplicate, "Chest", chest.guid().to_string()));
    EXPECT_EQ(scene.entity_count(), 3U);
}

} // namespace
} // namespace keepsake::test::taken_guids_test
