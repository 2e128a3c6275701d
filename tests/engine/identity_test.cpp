#include "support/support.hpp"

#include <keepsake/reflect.hpp>

namespace keepsake::test::identity_test {
namespace {

struct Card {
    std::uint64_t number = 0;
    std::string title;
};

struct Key {
    std::string text;
};

class EngineIdentity : public testing::Test {
protected:
    static Schema described() {
        Schema types;
        types.component<Card>("Card").all_fields();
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
    for (const auto [number, entity] : index.entities) {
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

} // namespace
} // namespace keepsake::test::identity_test
