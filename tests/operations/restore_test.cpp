#include "scene/game.hpp"

#include <array>
#include <string>

namespace keepsake::test::restore_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// The ways back that promise the same handles, iteration order and later create() results.
enum class Way { snapshot, packed, packed_zstd };

class ExactRestore : public testing::TestWithParam<Way> {
protected:
    void remember(const Scene& scene) {
        snapshot_ = scene.capture().value();
        bytes_ = saved(scene, {.compress = GetParam() == Way::packed_zstd});
    }
    /// Whether the report calls it exact.
    [[nodiscard]] bool go_back(Scene& scene) const {
        return GetParam() == Way::snapshot ? scene.restore(snapshot_)->exact : scene.load(bytes_)->exact;
    }

private:
    Snapshot snapshot_;
    Bytes bytes_;
};

std::string name_of(const testing::TestParamInfo<Way>& way) {
    return std::array{"snapshot", "packed", "packed_zstd"}.at(way.index);
}

INSTANTIATE_TEST_SUITE_P(, ExactRestore, testing::Values(Way::snapshot, Way::packed, Way::packed_zstd), name_of);

/// Ten entities whose Health is their slot, of which three were destroyed and one reborn.
void fill_with_gaps(Scene& scene) {
    const std::vector<entt::entity> handles = create_handles(scene, 10);
    for (const entt::entity handle : handles) {
        scene.entity(handle).add<Health>(static_cast<int>(entt::to_entity(handle)));
    }
    for (const std::size_t slot : {7U, 1U, 4U}) {
        scene.entity(handles[slot]).destroy();
    }
    scene.create().add<Health>(4);
}

TEST_P(ExactRestore, RepeatsHandlesAndViewOrder) {
    const Schema schema = game_schema();
    Scene scene{schema};
    fill_with_gaps(scene);
    remember(scene);
    const auto play = [&] {
        const std::vector<entt::entity> created = create_handles(scene, 100);
        for (const entt::entity handle : created) {
            scene.entity(handle).add<Health>();
        }
        scene.entity(order_of<Health>(scene).back()).destroy();
        return std::vector{created, order_of<Health>(scene), order_of<entt::entity>(scene)};
    };
    const auto first_run = play();

    EXPECT_TRUE(go_back(scene));

    EXPECT_EQ(scene.entity_count(), 8U);
    EXPECT_EQ(play(), first_run);
}

TEST_P(ExactRestore, HoldsInAnotherScene) {
    const Schema schema = game_schema();
    Scene original{schema};
    fill_with_gaps(original);
    remember(original);
    Scene other{schema};
    for (const entt::entity handle : create_handles(other, 30)) {
        other.entity(handle).add<Health>();
    }

    EXPECT_TRUE(go_back(other));

    EXPECT_EQ(order_of<Health>(other), order_of<Health>(original));
    EXPECT_EQ(create_handles(other, 40), create_handles(original, 40));
}

TEST_P(ExactRestore, KeepsTransientEntitiesInTheirPlacesInSharedPools) {
    const Schema schema = game_schema();
    Scene scene{schema};
    scene.create("Hero").add<Position>();
    const Entity camera = scene.create("Camera");
    camera.add<Camera>();
    camera.add<Position>(3.0F, 4.0F);
    scene.create("Orc").add<Position>();
    scene.create("Imp").add<Position>();
    scene.create().destroy();
    remember(scene);
    const auto positions = order_of<Position>(scene);
    const auto entities = order_of<entt::entity>(scene);
    const auto created = create_handles(scene, 3);
    for (const char* name : {"Hero", "Imp", "Orc"}) {
        scene.find(name).destroy();
    }

    EXPECT_TRUE(go_back(scene));

    EXPECT_EQ(order_of<Position>(scene), positions);
    EXPECT_EQ(order_of<entt::entity>(scene), entities);
    EXPECT_EQ(create_handles(scene, 3), created);
    EXPECT_EQ(camera.get<Position>(), (Position{3, 4}));
}

TEST_P(ExactRestore, LeavesTombstonesToBeFilledInTheSameOrder) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const std::vector<entt::entity> handles = create_handles(scene, 8);
    for (const entt::entity handle : handles) {
        scene.entity(handle).add<Anchor>(static_cast<int>(entt::to_entity(handle)));
    }
    for (const std::size_t slot : {5U, 1U, 7U, 3U}) {
        scene.entity(handles[slot]).remove<Anchor>();
    }
    remember(scene);
    const auto play = [&] {
        std::vector<std::vector<entt::entity>> orders{order_of<Anchor>(scene)};
        for (int i = 0; i < 5; ++i) {
            scene.create().add<Anchor>();
            orders.push_back(order_of<Anchor>(scene));
        }
        return orders;
    };
    const auto first_run = play();

    EXPECT_TRUE(go_back(scene));

    EXPECT_EQ(scene.entity(handles[6]).get<Anchor>().depth, 6);
    EXPECT_EQ(play(), first_run);
}

TEST_P(ExactRestore, BringsBackTheOrderOfASortedPool) {
    const Schema schema = game_schema();
    Scene scene{schema};
    fill_with_gaps(scene);
    scene.registry().sort<Health>([](const Health& a, const Health& b) { return a.current < b.current; });
    remember(scene);
    scene.registry().sort<Health>([](const Health& a, const Health& b) { return a.current > b.current; });

    EXPECT_TRUE(go_back(scene));

    std::vector<int> values;
    scene.each<Health>([&](Entity entity, const Health& health) {
        values.push_back(health.current);
        EXPECT_EQ(health.current, static_cast<int>(entt::to_entity(entity.handle())));
    });
    EXPECT_THAT(values, ElementsAre(0, 2, 3, 4, 5, 6, 8, 9));
}

TEST_P(ExactRestore, BringsBackTheOrderOfAnOwningGroup) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const auto group = scene.registry().group<Position, Health>(entt::get<>, entt::exclude<Enemy>);
    fill_with_gaps(scene);
    scene.create("Rock").add<Position>();
    const std::vector<entt::entity> living = order_of<Health>(scene);
    for (const std::size_t index : {3U, 0U, 6U, 2U, 5U}) {
        const Entity entity = scene.entity(living[index]);
        entity.add<Position>().x = static_cast<float>(entity.get<Health>().current);
    }
    scene.entity(living[0]).add<Enemy>();
    remember(scene);
    const auto orders = [&] {
        return std::vector{std::vector(group.begin(), group.end()), order_of<Position>(scene), order_of<Health>(scene)};
    };
    const auto before = orders();
    scene.entity(living[0]).remove<Enemy>();
    scene.entity(living[3]).destroy();
    scene.entity(living[6]).remove<Position>();
    scene.find("Rock").add<Health>();

    EXPECT_TRUE(go_back(scene));

    EXPECT_EQ(orders(), before);
    for (const auto [member, position, health] : group.each()) {
        EXPECT_EQ(position.x, static_cast<float>(health.current));
    }
}

TEST(Restore, PutsBackValuesPropertiesHierarchyAndSceneData) {
    const Schema schema = game_schema();
    Scene scene{schema};
    scene.set_name("Village");
    scene.data()["weather"] = "rainy";
    const Entity hero = scene.create("Hero");
    const Entity sword = scene.create("Sword");
    const Entity shield = scene.create("Shield");
    hero.add<Label>("the bold");
    hero.add<Target>(sword.handle());
    sword.set_guid(Guid::from_text("sword"));
    sword.set_parent(hero);
    shield.set_parent(hero);
    const Snapshot snapshot = scene.capture().value();
    scene.set_name("Ruins");
    scene.data() = Value::Object{{"fire", true}};
    hero.get<Label>().text = "the burnt";
    hero.add<Enemy>();
    hero.set_active(false);
    sword.destroy();
    const Entity ash = scene.create("Ash");
    ash.set_parent(hero);

    ASSERT_OK(scene.restore(snapshot));

    EXPECT_EQ(scene.name(), "Village");
    EXPECT_EQ(scene.data(), Value(Value::Object{{"weather", "rainy"}}));
    EXPECT_EQ(hero.get<Label>().text, "the bold");
    EXPECT_FALSE(hero.has<Enemy>());
    EXPECT_TRUE(hero.active());
    EXPECT_THAT(hero.children(), ElementsAre(sword, shield));
    EXPECT_EQ(target_of(hero), sword);
    EXPECT_EQ(scene.find(Guid::from_text("sword")), sword);
    EXPECT_FALSE(ash);
}

TEST(Restore, SurvivorsKeepTheirUnsavedMembersAndComponents) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const Entity orc = scene.create("Orc");
    const Entity hero = scene.create("Hero");
    orc.add<Label>("orc", 30);
    orc.add<Sprite>(3);
    hero.add<Label>("hero", 40);
    const Snapshot snapshot = scene.capture().value();
    hero.add<Label>("hero of the village", 190);
    hero.add<Sprite>(7);
    orc.destroy();
    scene.create("Heir").add<Sprite>(9);

    ASSERT_OK(scene.restore(snapshot));

    EXPECT_EQ(hero.get<Label>().text, "hero");
    EXPECT_EQ(hero.get<Label>().width, 190);
    EXPECT_EQ(hero.get<Sprite>().texture, 7);
    EXPECT_EQ(orc.get<Label>().text, "orc");
    EXPECT_EQ(orc.get<Label>().width, 0);
    EXPECT_THAT(order_of<Sprite>(scene), ElementsAre(hero.handle()));
}

TEST(Restore, AnUnsavedMemberOfAPlainStructIsNotRewound) {
    struct Body {
        float x = 0;
        int physics_handle = 0;
        float y = 0;
    };
    Schema schema;
    schema.component<Body>("Body").field<&Body::x>("x").field<&Body::y>("y");
    Scene scene{schema};
    const Entity hero = scene.create();
    hero.add<Body>(1.0F, 10, 2.0F);
    const Snapshot snapshot = scene.capture().value();
    hero.add<Body>(3.0F, 20, 4.0F);

    ASSERT_OK(scene.restore(snapshot));

    EXPECT_THAT(hero.get<Body>(), testing::FieldsAre(1.0F, 20, 2.0F));
}

TEST(Restore, ListenersAndHooksHearOnlyOfWhatDiffers) {
    struct Voice {
        int pitch = 0;
    };
    struct Listener {
        std::vector<entt::entity> heard;
        void hear(entt::registry& /*registry*/, entt::entity handle) { heard.push_back(handle); }
    };
    Listener added;
    Listener changed;
    Listener removed;
    std::vector<Entity> hooked;
    Schema schema;
    schema.component<Voice>("Voice").field<&Voice::pitch>("pitch").on_load(
        [&](Entity entity, Voice&) { hooked.push_back(entity); });
    Scene scene{schema};
    const Entity dies = scene.create();
    dies.add<Voice>();
    const Entity sings = scene.create();
    sings.add<Voice>();
    scene.create().add<Voice>();
    const Snapshot snapshot = scene.capture().value();
    const Entity born = scene.create();
    born.add<Voice>();
    sings.get<Voice>().pitch = 440;
    dies.destroy();
    scene.registry().on_update<Voice>().connect<&Listener::hear>(changed);
    scene.registry().on_construct<Voice>().connect<&Listener::hear>(added);
    scene.registry().on_destroy<Voice>().connect<&Listener::hear>(removed);

    ASSERT_OK(scene.restore(snapshot));

    EXPECT_THAT(added.heard, ElementsAre(dies.handle()));
    EXPECT_THAT(changed.heard, ElementsAre(sings.handle()));
    EXPECT_THAT(removed.heard, ElementsAre(born.handle()));
    EXPECT_THAT(hooked, ElementsAre(dies));
}

TEST(Restore, AFailureChangesNothing) {
    const Schema schema = game_schema();
    Scene scene{schema};
    scene.create("Hero").add<Health>(80);
    const Bytes before = saved(scene);
    Snapshot snapshot;
    ASSERT_OK(
        decode(R"({"entities":[{"name":"Orc","components":[{"type":"Health","data":{"current":"n/a"}}]}]})", snapshot));

    EXPECT_THAT(scene.restore(snapshot), fails_with(ErrorCode::type_mismatch, "Orc", "Health.current"));

    EXPECT_EQ(saved(scene), before);
}

TEST(Restore, ADefaultSnapshotIsAnEmptyWorld) {
    const Schema schema = game_schema();
    Scene scene{schema};
    scene.create("Hero");
    scene.data()["weather"] = "rainy";

    ASSERT_OK(scene.restore(Snapshot{}));

    EXPECT_THAT(names_in(scene), IsEmpty());
    EXPECT_TRUE(scene.data().empty());
}

TEST(Capture, OutlivesItsSceneAndSchema) {
    Snapshot snapshot;
    {
        Schema schema = game_schema();
        schema.set_scene_version(3);
        Scene scene{schema};
        scene.set_name("Village");
        scene.create("Hero").add<Label>("the bold");
        ASSERT_OK(scene.capture_into(snapshot));
    }
    Bytes bytes;

    ASSERT_OK(encode(snapshot, bytes, {.format = Format::json}));

    EXPECT_EQ(snapshot.name(), "Village");
    EXPECT_EQ(snapshot.scene_version(), 3U);
    EXPECT_THAT(ByteView{bytes}.text(), testing::HasSubstr(R"({"text":"the bold"})"));
}

TEST(Capture, IntoASnapshotLeavesItsCopiesAloneAndNothingOfItsPast) {
    const Schema schema = game_schema();
    Scene scene{schema};
    const Entity hero = scene.create("Hero");
    hero.add<Health>(80);
    Snapshot snapshot = scene.capture().value();
    const Snapshot copy = snapshot;

    hero.add<Health>(50);
    ASSERT_OK(scene.capture_into(snapshot));
    hero.remove<Health>();
    ASSERT_OK(scene.capture_into(snapshot));

    ASSERT_OK(scene.restore(copy));
    EXPECT_EQ(hero.get<Health>().current, 80);
    ASSERT_OK(scene.restore(snapshot));
    EXPECT_FALSE(hero.has<Health>());
}

} // namespace
} // namespace keepsake::test::restore_test
