// What the game's listeners, groups, setters and pools do during a load or a restore must not change what was saved.

#include "scene/game.hpp"

#include <algorithm>
#include <unordered_set>

namespace keepsake::test::interference_test {
namespace {

struct Mass {
    int kilos = 0;
};
struct Body {
    int shape = 0;
};
struct Pinned {
    static constexpr bool in_place_delete = true;
    int number = 0;
};
struct Census {
    int bodies = 0;
};
struct Owns {
    entt::entity item = entt::null;
};

class Span {
public:
    [[nodiscard]] int low() const { return low_; }
    [[nodiscard]] int high() const { return high_; }
    bool set_low(int low) {
        low_ = low <= high_ ? low : low_;
        return low_ == low;
    }
    void set_high(int high) { high_ = high; }

private:
    int low_ = 0;
    int high_ = 100;
};

Schema physics_schema() {
    Schema schema;
    schema.component<Mass>("Mass").field<&Mass::kilos>("kilos", range(0, 100));
    schema.component<Body>("Body").field<&Body::shape>("shape").validate(
        [](const Body& body) { return body.shape >= 0; });
    schema.component<Pinned>("Pinned").field<&Pinned::number>("number");
    schema.component<Span>("Span").field<&Span::low, &Span::set_low>("low").field<&Span::high, &Span::set_high>("high");
    schema.resource<Census>("Census").field<&Census::bodies>("bodies");
    return schema;
}

void count_body(entt::registry& registry, entt::entity /*entity*/) {
    ++registry.ctx().get<Census>().bodies;
}

void destroy_item(entt::registry& registry, entt::entity owner) {
    registry.destroy(registry.get<Owns>(owner).item);
}

KEEPSAKE_EVERY_FORMAT(Interference);

TEST_P(Interference, SavedValueWinsOverWhatAListenerAdds) {
    const Schema schema = physics_schema();
    Scene scene{schema};
    scene.registry().on_construct<Body>().connect<&entt::registry::emplace_or_replace<Mass>>();
    scene.create("Crate").add<Body>();
    scene.find("Crate").get<Mass>().kilos = 42;

    ASSERT_OK(scene.load(save(scene)));

    EXPECT_EQ(scene.find("Crate").get<Mass>().kilos, 42);
}

TEST_P(Interference, ResourceThatAListenerCountsInIsNotCountedTwice) {
    const Schema schema = physics_schema();
    Scene scene{schema};
    scene.registry().ctx().emplace<Census>();
    scene.registry().on_construct<Body>().connect<&count_body>();
    scene.create().add<Body>();

    ASSERT_OK(scene.load(save(scene)));

    EXPECT_EQ(scene.registry().ctx().get<Census>().bodies, 1);
}

TEST_P(Interference, InPlacePoolDoesNotGrowWithEachLoad) {
    const Schema schema = physics_schema();
    Scene scene{schema};
    scene.create("Cursor").add<Transient>();
    for (int i = 0; i < 10; ++i) {
        scene.create().add<Pinned>(i);
    }
    const Bytes bytes = save(scene);

    ASSERT_OK(scene.load(bytes));
    EXPECT_EQ(scene.registry().storage<Pinned>().size(), 10U);

    const Pinned* address = &scene.find("Cursor").add<Pinned>(99);
    ASSERT_OK(scene.load(bytes));
    ASSERT_OK(scene.load(bytes));
    EXPECT_EQ(scene.registry().storage<Pinned>().size(), 11U);
    EXPECT_EQ(&scene.find("Cursor").get<Pinned>(), address);
}

TEST_P(Interference, OwningGroupKeepsUnknownFields) {
    const Schema schema = physics_schema();
    Scene writer{schema};
    ASSERT_OK(writer.load(R"({"entities": [
        {"id": 0, "components": [{"type": "Mass", "data": {"kilos": 1, "modded": 7}}]},
        {"id": 1, "components": [{"type": "Mass", "data": {"kilos": 2, "modded": 8}}, {"type": "Body"}]}]})"));
    Scene scene{schema};
    const auto group = scene.registry().group<Mass, Body>();

    ASSERT_OK(scene.load(save(writer)));

    EXPECT_EQ(group.size(), 1U);
    EXPECT_EQ(saved_json(scene), saved_json(writer));
}

TEST_P(Interference, TransientChildFollowsItsParentIntoTheNewWorld) {
    const Schema schema = physics_schema();
    Scene scene{schema};
    const Entity camera = scene.create("Camera");
    camera.add<Transient>();
    camera.set_parent(scene.create("Hero"));

    ASSERT_OK(scene.load(save(scene)));

    EXPECT_EQ(camera.parent(), scene.find("Hero"));
}

TEST(RestoreInterference, WhatAListenerDestroysComesBackWhole) {
    const Schema schema = physics_schema();
    Scene scene{schema};
    scene.registry().on_destroy<Owns>().connect<&destroy_item>();
    const Entity sword = scene.create("Sword");
    sword.add<Mass>(3);
    const Snapshot before = scene.capture().value();
    scene.create("Thief").add<Owns>(sword.handle());

    EXPECT_TRUE(scene.restore(before).value().exact);

    ASSERT_TRUE(sword.has<Mass>());
    EXPECT_EQ(sword.get<Mass>().kilos, 3);
}

TEST(RestoreInterference, SetterThatJudgesByAnotherFieldGetsItsValue) {
    const Schema schema = physics_schema();
    Scene scene{schema};
    Span& span = scene.create().add<Span>();
    span.set_low(10);
    span.set_high(20);
    const Snapshot before = scene.capture().value();
    span.set_low(0);
    span.set_high(5);

    ASSERT_OK(scene.restore(before));

    EXPECT_EQ(span.low(), 10);
    EXPECT_EQ(span.high(), 20);
}

TEST(RestoreInterference, DecodedSnapshotIsCheckedLikeALoad) {
    const Schema schema = physics_schema();
    Scene writer{schema};
    Scene scene{schema};
    Snapshot decoded;
    const Entity crate = writer.create();

    crate.add<Mass>(999);
    ASSERT_OK(decode(saved(writer), decoded));
    EXPECT_THAT(scene.restore(decoded), fails_with(ErrorCode::out_of_range, "Mass.kilos"));

    crate.add<Mass>(1);
    crate.add<Body>(-1);
    ASSERT_OK(decode(saved(writer), decoded));
    EXPECT_THAT(scene.restore(decoded), fails_with(ErrorCode::rejected, "Body"));
    EXPECT_EQ(scene.entity_count(), 0U);
}

TEST(RestoreInterference, EntityOfAnotherLevelWithTheSameHandleLeavesNothingBehind) {
    const Schema schema = physics_schema();
    Scene scene{schema};
    const Entity hero = scene.create("Hero");
    const Snapshot before = scene.capture().value();
    ASSERT_OK(scene.load(R"({"entities": [{"id": 0, "name": "Rock"}]})"));
    ASSERT_EQ(scene.find("Rock").handle(), hero.handle());
    scene.find("Rock").add<Sprite>();

    ASSERT_OK(scene.restore(before));

    EXPECT_EQ(hero.name(), "Hero");
    EXPECT_FALSE(hero.has<Sprite>());
}

TEST(QueryRange, WorksWithAlgorithmsAndEntitiesHash) {
    const Schema schema = physics_schema();
    Scene scene{schema};
    scene.create().add<Mass>();
    scene.create().add<Mass>();
    std::unordered_set<Entity> seen;

    std::ranges::for_each(scene.with<Mass>(), [&](const auto& row) { seen.insert(std::get<0>(row)); });

    EXPECT_EQ(seen.size(), 2U);
}

} // namespace
} // namespace keepsake::test::interference_test
