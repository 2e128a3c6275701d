// Features of prefabs that meet: patches, clones, owned Transient parts and the editing of overrides.

#include "prefab/aquarium.hpp"

namespace keepsake::test::prefab_together_test {
namespace {

using namespace aquarium;
using testing::ElementsAre;
using testing::IsEmpty;

Entity add_child(Entity parent, const char* name) {
    const Entity child = parent.scene().create(name);
    child.set_parent(parent);
    return child;
}

class Angler : public EveryFormat {
protected:
    Angler() {
        const auto build = [](Entity root) {
            root.add<Fish>(Fish{.hp = 50, .size = 4});
            const Entity rod = add_child(root, "Rod");
            add_child(rod, "Lure");
            add_child(rod, "Light").add<Transient>();
        };
        EXPECT_OK(prefabs.add("Angler", build, {.owns_transients = true}));
        scene.use_prefabs(prefabs);
        angler = scene.spawn("Angler").value();
    }

    const Schema schema = make_schema();
    Prefabs prefabs{schema};
    Scene scene{schema};
    Entity angler;
};
INSTANTIATE_TEST_SUITE_P(, Angler, testing::ValuesIn(every_encoding), testing::PrintToStringParamName());

TEST_P(Angler, AnOverriddenComponentThatThePrefabLosesStaysWhole) {
    angler.get<Fish>().size = 9;
    const Bytes bytes = save(scene);
    ASSERT_OK(prefabs.edit("Angler", [](Entity root) { root.remove<Fish>(); }));

    ASSERT_OK(scene.load(bytes, {.strict = true}));

    EXPECT_EQ(scene.find("Angler").get<Fish>().size, 9);
    EXPECT_EQ(scene.find("Angler").get<Fish>().hp, 50);
}

TEST_P(Angler, ARefreshRemovesAPartTogetherWithItsTransients) {
    ASSERT_OK(prefabs.edit("Angler", [](Entity root) { root.children().at(0).destroy(); }));

    EXPECT_THAT(scene.refresh_prefabs().value().warnings, IsEmpty());

    EXPECT_EQ(scene.entity_count(), 1U);
}

TEST_P(Angler, TheCloneOfAPartGetsItsTransientsBack) {
    scene.find("Rod").clone()->set_name("Second");

    ASSERT_OK(scene.load(save(scene)));

    EXPECT_THAT(names_of(scene.find("Rod").children()), ElementsAre("Lure", "Light"));
    EXPECT_THAT(names_of(scene.find("Second").children()), ElementsAre("Lure", "Light"));
}

TEST_P(Angler, AFieldOfAnAddedComponentAppliesAllOfIt) {
    const Entity rod = scene.find("Rod");
    rod.add<Fish>(Fish{.hp = 2, .size = 3});

    ASSERT_OK(prefabs.apply(rod, "Fish.hp"));

    EXPECT_THAT(overrides(rod), IsEmpty());
    EXPECT_EQ(scene.spawn("Angler")->children().at(0).get<Fish>().size, 3);
}

TEST_P(Angler, APartBelowADestroyedOneCannotComeBackAlone) {
    scene.find("Rod").destroy();

    const Result<void> reverted = revert(angler, "/Rod/Lure");

    ASSERT_FALSE(reverted);
    EXPECT_THAT(reverted.error(), problem(ErrorCode::invalid_argument, "/Rod"));
    ASSERT_OK(revert(angler, "/Rod"));
    EXPECT_TRUE(scene.find("Lure"));
}

TEST_P(Angler, ARemovedComponentHasNoOverriddenFields) {
    angler.get<Fish>().hp = 5;
    static_cast<void>(save(scene));

    angler.remove<Fish>();

    EXPECT_THAT(overrides(angler), ElementsAre("-Fish"));
}

} // namespace
} // namespace keepsake::test::prefab_together_test
