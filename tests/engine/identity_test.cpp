#include "support/support.hpp"

#include <keepsake/reflect.hpp>

namespace keepsake::test::identity_test {
namespace {

struct Card {
    std::uint64_t number = 0;
    std::string title;
};

struct Marker {
    Guid target;
};

struct Key {
    std::string text;
};

class EngineIdentity : public testing::Test {
protected:
    static Schema described() {
        Schema types;
        types.component<Card>("Card").all_fields();
        types.component<Marker>("Marker").all_fields();
        types.identity(&Card::number);
        return types;
    }

    Schema schema = described();
    Scene scene{schema};
    Entity hero = scene.create("Hero");
};

TEST_F(EngineIdentity, IsTheGuid) {
    EXPECT_FALSE(hero.guid());
    hero.add<Card>().number = 0xabc;
    EXPECT_EQ(hero.guid().to_string(), "00000000-0000-0000-0000-000000000abc");
    EXPECT_EQ(scene.find(hero.guid()), hero);
    const Guid former = hero.guid();
    hero.get<Card>().number = 5;
    EXPECT_EQ(scene.find(former), Entity{});
    hero.set_guid(Guid::parse("ffffffff-0000-0000-0000-000000000009").value());
    EXPECT_EQ(hero.get<Card>().number, 9U);
    EXPECT_EQ(scene.find(hero.guid()), hero);
}

TEST_F(EngineIdentity, IsThereWhenAListenerHearsOfTheComponent) {
    hero.add<Card>().number = 7;
    const Bytes bytes = saved(scene);
    struct Index {
        void add(entt::registry& registry, entt::entity entity) {
            entities[registry.get<Card>(entity).number] = entity;
        }
        std::map<std::uint64_t, entt::entity> entities;
    } index;
    const entt::scoped_connection listening = scene.registry().on_construct<Card>().connect<&Index::add>(index);
    ASSERT_OK(scene.load(bytes));
    ASSERT_OK(scene.load(bytes, {.strategy = Strategy::merge}));
    ASSERT_OK(scene.find("Hero").clone());
    ASSERT_EQ(index.entities.size(), 3U);
    EXPECT_TRUE(index.entities.contains(7));
    for (const auto& [number, entity] : index.entities) {
        EXPECT_EQ(scene.registry().get<Card>(entity).number, number);
    }
}

TEST_F(EngineIdentity, IsAssignedAndUndone) {
    History history{scene};
    static_cast<void>(saved(scene, {.assign_guids = true}));
    const std::uint64_t number = hero.get<Card>().number;
    EXPECT_NE(number, 0U);
    ASSERT_OK(history.commit("Assign"));
    hero.get<Card>().number = 3;
    ASSERT_OK(history.commit("Renumber"));
    ASSERT_OK(history.undo());
    EXPECT_EQ(hero.get<Card>().number, number);
    ASSERT_OK(history.undo());
    EXPECT_FALSE(hero.has<Card>());
}

TEST_F(EngineIdentity, ThatComesTwiceFailsTheSave) {
    hero.add<Card>().number = scene.create("Twin").add<Card>().number = 7;
    Bytes bytes;
    EXPECT_THAT(scene.save(bytes), fails_with(ErrorCode::duplicate, "guid"));
}

TEST_F(EngineIdentity, IsTakenFromTheFieldOfOlderSaves) {
    Schema older;
    older.component<Card>("Card").all_fields();
    Scene from{older};
    from.create("Hero").add<Card>().number = 7;
    Schema newer;
    newer.component<Card>("Card").field<&Card::number>("number").all_fields();
    newer.identity(&Card::number);
    Scene to{newer};
    ASSERT_OK(to.load(saved(from), {.assign_guids = true, .strict = true}));
    EXPECT_EQ(to.find("Hero").get<Card>().number, 7U);
    const Entity twin = to.load(saved(from), {.strategy = Strategy::merge}).value().entities.front();
    EXPECT_NE(twin.get<Card>().number, 7U);
    EXPECT_TRUE(twin.guid());
}

TEST_F(EngineIdentity, MayBeAText) {
    Schema keyed;
    keyed.identity(
        &Key::text, [](const std::string& text) { return Guid::parse(text).value_or({}); },
        [](const Guid& guid) { return guid ? guid.to_string() : ""; });
    Scene world{keyed};
    const std::string text = Guid::random().to_string();
    world.create("Hero").add<Key>(text);
    ASSERT_OK(world.load(saved_json(world)));
    EXPECT_EQ(world.find("Hero").get<Key>().text, text);
    EXPECT_NE(world.find("Hero").clone().value().get<Key>().text, text);
}

TEST_F(EngineIdentity, OfEightBytesShortensAGuidEverywhereAndSaysSo) {
    Schema wide;
    wide.component<Marker>("Marker").all_fields();
    Scene from{wide};
    const Entity gate = from.create("Gate");
    gate.set_guid(Guid::parse("11111111-0000-4000-8000-000000000001").value());
    gate.add<Marker>(gate.guid());
    EXPECT_THAT(scene.load(saved(from)).value().warnings,
                testing::ElementsAre(problem(ErrorCode::out_of_range, "Gate", "11111111-")));
    const Entity copy = scene.find("Gate").clone().value();
    for (const Entity entity : {scene.find("Gate"), copy}) {
        EXPECT_EQ(entity.get<Marker>().target, entity.guid());
    }

    from.create("Lever").set_guid(Guid::parse("22222222-0000-4000-8000-000000000001").value());
    EXPECT_THAT(scene.load(saved(from)), fails_with(ErrorCode::duplicate, "Lever", "holds only"));
}

TEST_F(EngineIdentity, ListedAsAFieldIsNoOverride) {
    Schema listed;
    listed.component<Card>("Card").field<&Card::number>("number").all_fields();
    listed.identity(&Card::number);
    Scene world{listed};
    Prefabs prefabs{world};
    ASSERT_OK(prefabs.add("Guard", [](Entity guard) { guard.add<Card>().number = 5; }));
    world.use_prefabs(prefabs);
    const Entity guard = world.spawn("Guard").value();
    const Guid guid = guard.guid();
    EXPECT_THAT(overrides(guard), testing::IsEmpty());
    guard.get<Card>().title = "Captain";
    ASSERT_OK(revert(guard));
    EXPECT_EQ(guard.guid(), guid);
    History history{world};
    guard.get<Card>().title = "Major";
    ASSERT_OK(history.commit("Promote"));
    ASSERT_OK(history.undo());
    EXPECT_EQ(guard.guid(), guid);
    ASSERT_OK(world.load(saved(world)));
    EXPECT_EQ(world.find("Guard").guid(), guid);
}

struct Uuid {
    std::uint64_t number = 0;
};
struct Identity {
    Uuid uuid;
};
struct Links {
    Uuid parent;
    std::vector<Uuid> children;
};
struct Target {
    Uuid uuid;
};

/// An engine that finds entities by UUID, in an index that its listeners keep.
class IndexedEngine : public testing::Test {
protected:
    IndexedEngine() {
        scene.registry().on_construct<Identity>().connect<&IndexedEngine::enter>(*this);
        scene.registry().on_destroy<Identity>().connect<&IndexedEngine::leave>(*this);
    }

    void enter(entt::registry& registry, entt::entity entity) {
        index[registry.get<Identity>(entity).uuid.number] = entity;
    }
    void leave(entt::registry& registry, entt::entity entity) {
        index.erase(registry.get<Identity>(entity).uuid.number);
    }
    [[nodiscard]] entt::entity find(Uuid uuid) const {
        return index.contains(uuid.number) ? index.at(uuid.number) : entt::null;
    }

    Schema described() {
        Schema types;
        types.identity(&Identity::uuid);
        types.component<Target>("Target").all_fields();
        types.hierarchy<Links>({.parent = [this](Entity entity) { return find(entity.get<Links>().parent); },
                                .children =
                                    [this](Entity entity, std::vector<entt::entity>& out) {
                                        for (const Uuid child : entity.get<Links>().children) {
                                            out.push_back(find(child));
                                        }
                                    },
                                .link =
                                    [](Entity entity, entt::entity parent, std::span<const entt::entity> children) {
                                        const auto uuid_of = [&](entt::entity other) {
                                            const auto* identity = entity.scene().registry().try_get<Identity>(other);
                                            return identity != nullptr ? identity->uuid : Uuid{};
                                        };
                                        Links& links = entity.add<Links>(uuid_of(parent));
                                        std::ranges::transform(children, std::back_inserter(links.children), uuid_of);
                                    }});
        return types;
    }

    Entity place(const std::string& key, std::uint64_t number) {
        const Entity entity = scene.create(key);
        entity.add<Placed>(key);
        entity.add<Identity>(Uuid{number});
        return entity;
    }

    void expect_index_is_right() {
        std::map<std::uint64_t, entt::entity> right;
        for (const auto [entity, identity] : scene.registry().view<Identity>().each()) {
            right[identity.uuid.number] = entity;
        }
        EXPECT_EQ(index, right);
    }

    std::map<std::uint64_t, entt::entity> index;
    Schema schema = described();
    Scene scene{schema};
};

TEST_F(IndexedEngine, FollowsALoadThatGivesTheLevelOtherIds) {
    place("Door", 2).set_parent(place("Wall", 1));
    const Bytes save = saved(scene);
    ASSERT_OK(scene.load(R"({"entities": []})", {.keep_placed = false}));

    const Entity wall = place("Wall", 2);
    const Entity door = place("Door", 1);
    const Entity patched_in = place("Lever", 3);
    patched_in.add<Target>(Uuid{1});
    ASSERT_OK(scene.load(save));
    expect_index_is_right();
    EXPECT_EQ(find({1}), wall.handle());
    EXPECT_EQ(door.parent(), wall);
    EXPECT_EQ(find(patched_in.get<Target>().uuid), door.handle());
}

TEST_F(IndexedEngine, GetsIdsForALevelWhoseLinksNeedThem) {
    ASSERT_OK(scene.load(R"({"entities": [{"name": "Wall", "children": [{"name": "Door"}]}, {"name": "Rock"}]})"));
    EXPECT_EQ(scene.find("Door").parent(), scene.find("Wall"));
    EXPECT_THAT(scene.find("Wall").children(), testing::ElementsAre(scene.find("Door")));
    EXPECT_FALSE(scene.find("Rock").guid());
    expect_index_is_right();
}

void expect_id(entt::registry& registry, entt::entity entity) {
    EXPECT_TRUE(registry.all_of<Identity>(entity));
}

TEST_F(IndexedEngine, HasTheIdBeforeAnotherListenerHandsOneOut) {
    place("Wall", 1).add<Target>();
    scene.registry().on_construct<Target>().connect<expect_id>();
    ASSERT_OK(scene.load(saved(scene), {.keep_placed = false}));
    ASSERT_OK(scene.find("Wall").clone());
    EXPECT_EQ(index.size(), 2U);
    expect_index_is_right();
}

TEST_F(EngineIdentity, GoesWithItsComponentWhenThatIsRemovedByName) {
    hero.add<Card>().number = 7;
    EXPECT_TRUE(hero.remove("Card"));
    EXPECT_FALSE(hero.has<Card>());
    EXPECT_FALSE(hero.guid());
}

} // namespace
} // namespace keepsake::test::identity_test
