#include "attachment.hpp"
#include "live/running_game.hpp"

namespace keepsake::test::attachment_test {
namespace {

using tools::Attachment;
using State = Attachment::State;

std::unique_ptr<Attachment> attach(const RunningGame& game, tools::AttachOptions options = {.edits = true}) {
    options.patience = std::chrono::minutes{1};
    std::unique_ptr<Attachment> tool = Attachment::open(game.address(), options).value();
    tool->wait_for_world().value();
    return tool;
}

/// Polls as a window would. The deadline only keeps a failure from hanging.
bool polls_until(Attachment& tool, const std::function<bool(const Attachment::News&)>& is_done) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{1};
    while (!is_done(tool.poll())) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds{2});
    }
    return true;
}

bool reaches(Attachment& tool, State state) {
    return polls_until(tool, [&](const Attachment::News&) { return tool.state() == state; });
}

Value hp_of(Entity entity) {
    return entity.read("Stats").value()["hp"];
}

TEST(Attachment, MirrorsAGameWhoseTypesAndVersionItDoesNotKnow) {
    RunningGame game{RunningGame::open_to_tools()};
    for (const bool edits : {false, true}) {
        const auto tool = attach(game, {.edits = edits});
        const Entity wolf = tool->scene().find("Wolf");
        const int hp = edits ? 8 : 9;
        game.between_frames([&](Scene& scene) { scene.find("Wolf").get<Stats>().hp = hp; });

        EXPECT_TRUE(
            polls_until(*tool, [&](const Attachment::News& news) { return news.changed && hp_of(wolf) == hp; }));
        EXPECT_EQ(tool->scene().schema().scene_version(), 3U);
        ASSERT_TRUE(tool->schema_file());
        EXPECT_EQ(tool->schema_file()->defaults("Stats")["hp"], 100);
        EXPECT_EQ(tool->may_edit(), edits);
        EXPECT_FALSE(tool->trouble());
    }
}

TEST(Attachment, SendsNewEntitiesAndRemovals) {
    RunningGame game{RunningGame::open_to_tools()};
    const auto tool = attach(game);

    const Entity cub = tool->scene().find("Wolf").clone().value();
    cub.set_name("Cub");
    ASSERT_OK(tool->scene().create("Bear").write("Stats", Value::Object{{"hp", 70}}));
    tool->scene().find("Hero").destroy();
    ASSERT_OK(tool->send_edits());

    game.between_frames([](Scene& scene) {
        EXPECT_FALSE(scene.find("Hero"));
        ASSERT_TRUE(scene.find("Bear") && scene.find("Cub"));
        EXPECT_EQ(scene.find("Bear").get<Stats>().hp, 70);
        EXPECT_EQ(prefab_of(scene.find("Cub")), "Wolf");
    });
    EXPECT_EQ(tool->scene().find("Cub"), cub);
}

TEST(Attachment, TakesARefusedEditBackAndTellsWhy) {
    RunningGame game{RunningGame::open_to_tools()};
    const auto tool = attach(game);
    const Entity hero = tool->scene().find("Hero");
    ASSERT_OK(hero.write("Stats", Value::Object{{"hp", 101}}));

    std::vector<Error> refusals;
    ASSERT_TRUE(polls_until(*tool, [&](const Attachment::News& news) { return !(refusals = news.refusals).empty(); }));

    EXPECT_THAT(refusals, testing::ElementsAre(problem(ErrorCode::out_of_range, game.address(), "Stats.hp")));
    EXPECT_EQ(hp_of(hero), 100);
}

TEST(Attachment, KnowsOfAGameThatTakesNoEdits) {
    const RunningGame game;
    const auto tool = attach(game);

    EXPECT_FALSE(tool->may_edit());
    EXPECT_FALSE(tool->schema_file());
}

TEST(Attachment, KeepsTheWorldOfAGameThatHasGone) {
    std::optional<RunningGame> game{std::in_place};
    const auto tool = attach(*game);
    game.reset();

    ASSERT_TRUE(reaches(*tool, State::ended));
    EXPECT_THAT(tool->trouble().value_or(Error{}), problem(ErrorCode::io, "lost the game"));
    EXPECT_TRUE(tool->scene().find("Hero"));
    EXPECT_THAT(tool->send_edits(), fails_with(ErrorCode::io, "lost the game"));
}

TEST(Attachment, FindsARestartedGameAgain) {
    WebSocketServerOptions options = RunningGame::open_to_tools();
    std::optional<RunningGame> game{options};
    game->between_frames([](Scene& scene) { scene.create("Ghost"); });
    const auto tool = attach(*game, {.edits = true, .reconnect = true});
    const Scene& scene = tool->scene();
    options.port = game->port();
    game.emplace(options);

    ASSERT_TRUE(reaches(*tool, State::reconnecting));
    ASSERT_TRUE(reaches(*tool, State::live));
    EXPECT_EQ(&tool->scene(), &scene);
    EXPECT_FALSE(scene.find("Ghost"));
    EXPECT_FALSE(tool->trouble());
}

TEST(Attachment, StopsWaitingForAnAnswerThatDoesNotCome) {
    RunningGame game{RunningGame::open_to_tools()};
    const auto tool = Attachment::open(game.address(), {.edits = true, .patience = std::chrono::seconds{3}}).value();
    ASSERT_OK(tool->wait_for_world());
    ASSERT_OK(tool->scene().find("Hero").write("Stats", Value::Object{{"hp", 1}}));

    game.between_frames([&](Scene&) { EXPECT_THAT(tool->send_edits(), fails_with(ErrorCode::io, "may")); });
}

} // namespace
} // namespace keepsake::test::attachment_test
