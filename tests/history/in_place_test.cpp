#include "support/support.hpp"

#include <entt/container/dense_map.hpp>

#include <unordered_map>

namespace keepsake::test::in_place_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Sprite {
    float red = 1;
    std::shared_ptr<std::string> texture = {};
    std::unordered_map<int, int> frames = {};
    entt::dense_map<int, int> layers = {};
};

struct Theme {
    int size = 1;
    Sprite sprite = {};
};

class Rank {
public:
    [[nodiscard]] int level() const { return level_; }
    [[nodiscard]] int health() const { return health_; }
    void set_level(int level) { health_ = 10 * (level_ = level); }
    void set_health(int health) { health_ = std::min(health, 10 * level_); }

private:
    int level_ = 1;
    int health_ = 10;
};

struct Node {
    entt::entity parent = entt::null;
    entt::entity first = entt::null;
    std::vector<entt::entity> children = {};
};

struct Holder {
    entt::entity held = entt::null;
};

/// Not described.
struct Mesh {};

void destroy_children(entt::registry& registry, entt::entity entity) {
    const Node node = registry.get<Node>(entity);
    registry.destroy(node.children.begin(), node.children.end());
    if (node.first != entt::null) {
        registry.destroy(node.first);
    }
}

void destroy_those_below(entt::registry& registry, entt::entity entity) {
    std::vector<entt::entity> below;
    registry.view<Node>().each(
        [&](entt::entity other, const Node& node) { node.parent == entity ? below.push_back(other) : void(); });
    registry.destroy(below.begin(), below.end());
}

void destroy_held(entt::registry& registry, entt::entity entity) {
    registry.destroy(registry.get<Holder>(entity).held);
}

enum class Way : std::uint8_t { undo, seek, apply, apply_json };

class InPlace : public testing::TestWithParam<Way> {
protected:
    Schema describe() {
        Schema types;
        const auto to_path = [](const std::shared_ptr<std::string>& texture) { return texture ? *texture : ""; };
        const auto from_path = [this](const std::string& path) {
            ++textures_loaded;
            return std::make_shared<std::string>(path);
        };
        types.component<Sprite>("Sprite")
            .field<&Sprite::red>("red")
            .field<&Sprite::texture>("texture", stored_as<std::string>(to_path, from_path))
            .field<&Sprite::frames>("frames")
            .field<&Sprite::layers>("layers");
        types.resource<Theme>("Theme").field<&Theme::size>("size").field<&Theme::sprite>("sprite");
        types.component<Rank>("Rank")
            .field<&Rank::level, &Rank::set_level>("level")
            .field<&Rank::health, &Rank::set_health>("health");
        types.component<Node>("Node")
            .field<&Node::parent>("parent")
            .field<&Node::first>("first")
            .field<&Node::children>("children");
        types.component<Holder>("Holder").field<&Holder::held>("held");
        return types;
    }

    /// Makes the change, and takes it back. Returns the warnings.
    std::vector<Warning> there_and_back(const std::function<void()>& change) {
        // Its own entities then count as those that the deltas know.
        EXPECT_OK(scene.restore(scene.capture().value()));
        History history{scene};
        Timeline timeline{scene};
        Tracker tracker{scene, {.keep_old_values = true}};
        EXPECT_OK(timeline.record(0));
        change();
        textures_loaded = 0;
        if (GetParam() == Way::undo) {
            return history.undo().value().warnings;
        }
        if (GetParam() == Way::seek) {
            return timeline.seek(0).value().warnings;
        }
        const Delta back = tracker.commit().value().inverse().value();
        Bytes bytes;
        EXPECT_OK(encode(back, bytes, {.format = Format::json}));
        return (GetParam() == Way::apply ? scene.apply(back) : scene.apply(bytes)).value().warnings;
    }

    int textures_loaded = 0;
    const Schema schema = describe();
    entt::registry registry;
    Scene scene{schema, registry};
    const Entity hero = scene.create("Hero");
};
INSTANTIATE_TEST_SUITE_P(, InPlace, testing::Values(Way::undo, Way::seek, Way::apply, Way::apply_json));

TEST_P(InPlace, OtherFieldsAreLeftAlone) {
    const auto drawn = std::make_shared<std::string>();
    Sprite& sprite = hero.add<Sprite>(Sprite{1, drawn, {{5, 0}, {1, 0}}});
    Theme& theme = registry.ctx().emplace<Theme>(Theme{1, sprite});
    const int* frame = &sprite.frames.at(5);
    there_and_back([&] { sprite.red = theme.sprite.red = 0; });
    EXPECT_EQ(sprite.red, 1);
    EXPECT_EQ(theme.sprite.red, 1);
    EXPECT_EQ(sprite.texture, drawn);
    EXPECT_EQ(theme.sprite.texture, drawn);
    EXPECT_EQ(&sprite.frames.at(5), frame);
    EXPECT_EQ(textures_loaded, 0);

    there_and_back([&] { sprite.texture = std::make_shared<std::string>("moss.png"); });
    EXPECT_EQ(*sprite.texture, "");
    EXPECT_EQ(textures_loaded, 1);
}

TEST_P(InPlace, ADenseMapComesBackInItsOrder) {
    Sprite& sprite = hero.add<Sprite>();
    for (const int key : {5, 1, 9}) {
        sprite.layers[key] = 0;
    }
    there_and_back([&] { sprite.layers.erase(5); });
    std::vector<int> keys;
    for (const auto& [key, layer] : sprite.layers) {
        keys.push_back(key);
    }
    EXPECT_THAT(keys, ElementsAre(5, 1, 9));
}

TEST_P(InPlace, SettersThatDependOnEachOtherGiveTheRightValues) {
    Rank& rank = hero.add<Rank>();
    rank.set_level(5);
    rank.set_health(20);
    there_and_back([&] { rank.set_health(3); });
    EXPECT_EQ(rank.health(), 20);

    there_and_back([&] {
        rank.set_level(6);
        rank.set_health(20);
    });
    EXPECT_EQ(rank.level(), 5);
    EXPECT_EQ(rank.health(), 20);
}

TEST_P(InPlace, AListenerThatCascadesSparesWhatStays) {
    registry.on_destroy<Node>().connect<&destroy_children>();
    registry.on_destroy<Node>().connect<&destroy_those_below>();
    hero.add<Mesh>();
    const Entity squire = scene.create();
    squire.add<Mesh>();
    squire.add<Node>();
    EXPECT_THAT(there_and_back([&] {
                    const Entity group = scene.create();
                    group.add<Node>(Node{.first = squire.handle(), .children = {hero.handle()}});
                    hero.add<Node>(group.handle());
                    squire.get<Node>().parent = group.handle();
                }),
                IsEmpty());
    ASSERT_EQ(scene.entity_count(), 2U);
    EXPECT_TRUE(hero.has<Mesh>() && squire.has<Mesh>() && !hero.has<Node>());
    EXPECT_TRUE(squire.get<Node>().parent == entt::null);
}

TEST_P(InPlace, SoDoesOneWhoseEntityHasTakenOverFromAnOwnerThatComesBack) {
    registry.on_destroy<Node>().connect<&destroy_children>();
    const Entity chest = scene.create();
    chest.add<Node>().children = {hero.handle()};
    hero.add<Mesh>();
    EXPECT_THAT(there_and_back([&] {
                    chest.get<Node>().children.clear();
                    chest.destroy();
                    scene.create().add<Node>().children = {hero.handle()};
                }),
                IsEmpty());
    ASSERT_TRUE(chest && hero);
    EXPECT_TRUE(hero.has<Mesh>());
    EXPECT_THAT(chest.get<Node>().children, ElementsAre(hero.handle()));
}

TEST_P(InPlace, OneThatAListenerDestroysEvenSoComesBackWithAWarning) {
    registry.on_destroy<Holder>().connect<&destroy_held>();
    const Entity sword = scene.create("Sword");
    ASSERT_TRUE(sword.set_parent(hero));
    ASSERT_TRUE(scene.create("Shield").set_parent(hero));
    ASSERT_TRUE(scene.create("Gem").set_parent(sword));
    ASSERT_OK(sword.write("Curse", Value::Object{{"turns", 3}}));
    sword.add<Sprite>().red = 0.5F;
    const std::string before = saved_json(scene);
    EXPECT_THAT(there_and_back([&] {
                    scene.create().add<Holder>(sword.handle());
                    sword.get<Sprite>().red = 0;
                }),
                testing::Contains(problem(ErrorCode::not_saved, "a listener destroyed it", "is back")));
    EXPECT_TRUE(sword);
    EXPECT_EQ(saved_json(scene), before);
}

TEST_P(InPlace, AnUnknownFieldGoesThoughTheComponentRefersToAnEntityThatGoesToo) {
    hero.add<Holder>();
    there_and_back([&] { ASSERT_OK(hero.write("Holder", Value::Object{{"healer", scene.create().id()}})); });
    EXPECT_FALSE(hero.read("Holder")->contains("healer"));

    const Entity orc = scene.create();
    hero.get<Holder>().held = orc.handle();
    there_and_back([&] {
        ASSERT_OK(hero.write("Holder", Value::Object{{"held", nullptr}, {"mana", 5}}));
        orc.destroy();
    });
    EXPECT_FALSE(hero.read("Holder")->contains("mana"));
    EXPECT_EQ(hero.get<Holder>().held, orc.handle());
}

} // namespace
} // namespace keepsake::test::in_place_test
