#include "desktop.hpp"

#ifdef KEEPSAKE_AQUARIUM

#include <keepsake/websocket.hpp>

#include <atomic>
#include <csignal>
#include <thread>

namespace keepsake::test::running_game_test {

using testing::HasSubstr;

/// The editor, attached to an aquarium that the test hosts on loopback.
class EditorOnAquarium : public Desktop {
protected:
    testing::AssertionResult attach(const Words& options) {
        std::filesystem::create_directory(folder / "data");
        write_text(folder / "data/reef.json", R"({"name": "Reef", "entities": [{"name": "Dory", "components": [
            {"type": "ks.Prefab", "data": {"name": "Tang"}},
            {"type": "Transform", "data": {"position": {"x": 2900, "y": 300}}}]}]})");
        Words command{KEEPSAKE_AQUARIUM, "--headless", "--host", "0", "--saves", "saves", "--data", "data"};
        command.insert(command.end(), options.begin(), options.end());
        game.emplace(command, folder.path(), logs / "game");
        constexpr std::string_view greeting = "Hosting on ";
        if (!eventually([&] { return game->output().ends_with('\n') || !game->running(); }) ||
            !game->output().starts_with(greeting)) {
            return testing::AssertionFailure() << game->output();
        }
        address = "ws://" + game->output().substr(greeting.size(), game->output().find('\n') - greeting.size());
        const testing::AssertionResult started = start({address});
        return started ? has_state("live") : started;
    }
    testing::AssertionResult has_state(const std::string& state) {
        return has_title(address + " (" + state + ") - Keepsake Editor");
    }
    /// The fish's size comes after the name, the tag, the update order and the guid.
    void type_size(const std::string& size) {
        press("F2 Tab Tab Tab Tab");
        type(size);
        press("Return");
    }
    std::string get(const std::string& path) { return run({KEEPSAKE_CLI, "get", address, path}).output; }

    std::optional<Process> game;
    std::string address;
};

TEST_F(EditorOnAquarium, ChangesAFishWhileItSwims) {
    ASSERT_TRUE(attach({"--accept-edits"}));
    select("Dory");
    type_size("4.5");
    EXPECT_TRUE(eventually([&] { return get("Dory/Fish.size") == "4.5\n"; })) << editor->output();

    // The copy stays selected, though the game gives it another id.
    press("ctrl+d");
    ASSERT_TRUE(eventually([&] { return get("Dory 2/Fish.species") == "\"tang\"\n"; })) << editor->output();
    type_size("0.5");
    EXPECT_TRUE(eventually([&] { return get("Dory 2/Fish.size") == "0.5\n"; })) << editor->output();
    press("ctrl+q");
    EXPECT_EQ(editor->wait(), 0) << editor->output();
}

TEST_F(EditorOnAquarium, SaysWhenTheGameRefusesAnEditAndWhenItIsGone) {
    ASSERT_TRUE(attach({}));
    select("Dory");
    type_size("4.5");
    EXPECT_TRUE(eventually([&] { return editor->output().find("--accept-edits") != std::string::npos; }));
    EXPECT_EQ(get("Dory/Fish.size"), "1.5\n");

    game->signal(SIGTERM);
    ASSERT_TRUE(has_state("lost, trying again"));
    EXPECT_THAT(editor->output(), HasSubstr("lost the game"));
    press("Delete ctrl+q");
    EXPECT_EQ(editor->wait(), 0) << editor->output();
}

using EditorOnGame = Desktop;

TEST_F(EditorOnGame, IsReadOnlyIfTheGameAcceptsNoEdits) {
    const Schema schema;
    Scene scene{schema};
    scene.create("Hero");
    WebSocketServer host = WebSocketServer::listen(scene, {.port = 0}).value();
    const std::string address = "ws://127.0.0.1:" + std::to_string(host.port());
    std::atomic<bool> is_over = false;
    std::thread game{[&] {
        for (; !is_over; std::this_thread::sleep_for(std::chrono::milliseconds{5})) {
            EXPECT_OK(host.poll());
        }
    }};

    EXPECT_TRUE(start({address}) && has_title(address + " (live, read-only) - Keepsake Editor"));
    press("ctrl+a Delete ctrl+q");
    EXPECT_EQ(editor->wait(), 0);
    is_over = true;
    game.join();
    EXPECT_THAT(editor->output(), testing::Not(HasSubstr("refused")));
}

TEST_F(EditorOnGame, SaysWhatIsWrongWithAnAddress) {
    ASSERT_TRUE(start({"ws://127.0.0.1:port"}));
    EXPECT_TRUE(has_title("Keepsake Editor - Cannot attach to ws://127.0.0.1:port"));
}

} // namespace keepsake::test::running_game_test

#endif
