#include "inspector/inspected.hpp"

namespace keepsake::test::inspected_engine_test {

enum class Layers : std::uint8_t { none = 0, ground = 1, water = 2, air = 4 };

struct Body {
    Layers layers = Layers::ground;
};

struct Parent {
    entt::entity entity = entt::null;
};

struct Forgotten {
    int count = 0;
};

Schema describe() {
    Schema schema;
    schema.enumeration<Layers>("Layers")
        .value(Layers::none, "none")
        .value(Layers::ground, "ground")
        .value(Layers::water, "water")
        .value(Layers::air, "air")
        .flags();
    schema.component<Body>("Body").field<&Body::layers>("layers");
    schema.hierarchy(&Parent::entity);
    return schema;
}

class InspectedEngine : public testing::Test {
protected:
    const Schema schema = describe();
    Scene scene{schema};
    entt::registry& registry = scene.registry();
    History history{scene};
    Inspector inspector{scene, {.history = &history}};
    Screen screen{[this] { inspector.draw(); }};
};

TEST_F(InspectedEngine, FlagsAreTickedOneByOneAndKeepBitsWithoutAName) {
    const Entity boat = scene.create("Boat");
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): a bit without a name
    boat.add<Body>(static_cast<Layers>(65));
    inspector.select(boat);
    screen.frames();

    screen.click("ground|64");
    screen.click("water");
    EXPECT_EQ(static_cast<int>(boat.get<Body>().layers), 67);
    screen.click("ground");
    EXPECT_EQ(static_cast<int>(boat.get<Body>().layers), 66);
    EXPECT_TRUE(screen.shows("water|64"));
}

TEST_F(InspectedEngine, DraggingARowWritesTheEnginesParentAndUndoTakesItBack) {
    const Entity ship = scene.create("Ship");
    const Entity mast = scene.create("Mast");
    ASSERT_OK(history.reset());
    screen.frames();

    screen.drag(screen.at("Mast"), screen.at("Ship"));
    ASSERT_TRUE(mast.has<Parent>());
    EXPECT_EQ(mast.get<Parent>().entity, ship.handle());

    ASSERT_OK(history.undo());
    EXPECT_FALSE(mast.has<Parent>());
}

TEST_F(InspectedEngine, TheSceneTabNamesWhatNoSaveHoldsForAsLongAsItIsThere) {
    const auto names_it = [this] {
        return std::ranges::any_of(screen.texts(), [](const std::string& text) {
            return text.find("Forgotten is a component of 1 entity") != std::string::npos;
        });
    };
    const Entity crate = scene.create("Crate");
    screen.frames();
    screen.click("Scene");
    EXPECT_FALSE(screen.shows("Not saved"));

    crate.add<Forgotten>();
    EXPECT_TRUE(screen.comes_to_show("Not saved"));
    screen.frames();
    EXPECT_TRUE(names_it());

    crate.remove<Forgotten>();
    screen.frames(125);
    EXPECT_FALSE(screen.shows("Not saved"));
}

} // namespace keepsake::test::inspected_engine_test
