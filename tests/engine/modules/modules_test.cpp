#include "module.hpp"
#include "support/support.hpp"

namespace keepsake::test::modules_test {
namespace {

using namespace shared_engine;

struct Player {
    Team team = Team::red;
    std::vector<Vec2> path;
    std::vector<Joint> joints;
};

class Modules : public EveryFormat {
protected:
    static Schema described() {
        Schema types;
        describe(types);
        types.component<Player>("Player")
            .field<&Player::team>("team")
            .field<&Player::path>("path")
            .field<&Player::joints>("joints");
        return types;
    }

    Schema schema = described();
    std::unique_ptr<Scene> scene = make_scene(schema);
};

INSTANTIATE_TEST_SUITE_P(, Modules, testing::ValuesIn(every_encoding), testing::PrintToStringParamName());

TEST_P(Modules, TheGameUsesTheTypesThatTheEngineDescribes) {
    const Entity hero = scene->create("Hero");
    hero.add<Player>(Player{Team::blue, {{3, 4}}, {Joint{hero.handle()}}});
    ASSERT_OK(scene->load(save(*scene), {.strict = true}));
    const Entity copy = scene->find("Hero").clone().value();
    EXPECT_EQ(copy.get<Player>().team, Team::blue);
    EXPECT_EQ(copy.get<Player>().path.at(0).y, 4);
    EXPECT_EQ(copy.get<Player>().joints.at(0).other, copy.handle());

    Bytes bytes;
    Vec2 loaded;
    ASSERT_OK(save_data(schema, Vec2{5, 6}, bytes));
    ASSERT_OK(load_data(schema, loaded, bytes));
    EXPECT_EQ(loaded.y, 6);
}

TEST_P(Modules, TakeTurnsAtOneScene) {
    build_level(*scene);
    const Snapshot built = capture(*scene);
    History history{*scene};
    ASSERT_OK(scene->load(save(*scene), {.strict = true}));
    scene->find("Knob").destroy();
    ASSERT_OK(history.commit("Break"));
    const Bytes broken = save(*scene, {.strict = true});
    ASSERT_OK(history.undo());
    EXPECT_EQ(scene->find("Knob").parent(), scene->find("Door"));

    ASSERT_OK(load(*scene, broken));
    EXPECT_FALSE(scene->find("Knob"));
    ASSERT_OK(scene->restore(built));
    EXPECT_EQ(scene->find("Knob").parent(), scene->find("Door"));
    EXPECT_TRUE(diff(built, scene->capture().value()).value().empty());

    Scene next_run{schema};
    build_level(next_run);
    ASSERT_OK(next_run.load(broken, {.strict = true}));
    EXPECT_FALSE(next_run.find("Knob"));
}

} // namespace
} // namespace keepsake::test::modules_test
