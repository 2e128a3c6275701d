#include "desktop.hpp"

#include <sys/stat.h>

#include <csignal>
#include <sstream>

namespace keepsake::test {
namespace {

std::string first_line(const std::string& text) {
    return text.substr(0, text.find('\n'));
}

} // namespace

void Desktop::SetUp() {
    if (run({"sh", "-c", "command -v Xvfb && command -v xdotool"}).status != 0) {
        GTEST_SKIP() << "needs Xvfb and xdotool";
    }
    // Without key repeat, which a stalled xdotool would set off.
    server.emplace(
        Words{"sh", "-c", "exec Xvfb -displayfd 3 -nolisten tcp -noreset -r -screen 0 1360x800x24 3>display"},
        logs.path(), logs / "server");
    const auto has_spoken = [&] {
        return std::filesystem::exists(logs / "display") && read_text(logs / "display").ends_with('\n');
    };
    ASSERT_TRUE(eventually([&] { return has_spoken() || !server->running(); }) && has_spoken()) << server->output();
    display_ = ":" + first_line(read_text(logs / "display"));
}

void Desktop::TearDown() {
    editor.reset();
    other_editor.reset();
    if (server) {
        // So that it removes its socket.
        server->signal(SIGTERM);
        server->wait();
    }
}

/// Nothing of the user's own desktop is reached: neither its display, its input method, its buses nor its files.
Desktop::Words Desktop::on_display(const Words& command) const {
    Words whole{"env",
                "-u",
                "WAYLAND_DISPLAY",
                "DISPLAY=" + display_,
                "XDG_DATA_HOME=" + (logs / "data").string(),
                "LC_ALL=C.UTF-8",
                "XMODIFIERS=@im=none",
                "DBUS_SESSION_BUS_ADDRESS=disabled:",
                "DBUS_SYSTEM_BUS_ADDRESS=disabled:",
                "SDL_VIDEODRIVER=x11",
                "SDL_RENDER_DRIVER=software",
                "SDL_FRAMEBUFFER_ACCELERATION=0"};
    whole.insert(whole.end(), command.begin(), command.end());
    return whole;
}

Desktop::Ran Desktop::run(const Words& command) {
    Process process{on_display(command), folder.path(), logs / "command"};
    const int status = process.wait();
    return {status, process.output()};
}

testing::AssertionResult Desktop::start(const Words& arguments) {
    return launch(editor, arguments, "editor");
}

testing::AssertionResult Desktop::start_other(const Words& arguments) {
    testing::AssertionResult started = launch(other_editor, arguments, "other editor");
    other_window_ = window_;
    return started;
}

testing::AssertionResult Desktop::launch(std::optional<Process>& process, const Words& arguments, const char* log) {
    Words command{KEEPSAKE_EDITOR};
    command.insert(command.end(), arguments.begin(), arguments.end());
    process.emplace(on_display(command), folder.path(), logs / log);
    // The title gains its dash with the first frame.
    const bool ended_or_shown = eventually([&] {
        const Ran found = run({"xdotool", "search", "--onlyvisible", "--name", " - "});
        std::istringstream windows{found.status == 0 ? found.output : ""};
        while (std::getline(windows, window_)) {
            if (window_ != other_window_) {
                return true;
            }
        }
        return !process->running();
    });
    if (!ended_or_shown || !process->running()) {
        return testing::AssertionFailure() << "no window came: " << process->output();
    }
    xdotool({"windowfocus", "--sync", window_}, "");
    return testing::AssertionSuccess();
}

testing::AssertionResult Desktop::has_title(const std::string& title) {
    std::string found;
    if (eventually([&] {
            found = first_line(run({"xdotool", "getwindowname", window_}).output);
            return found == title || !editor->running();
        }) &&
        found == title) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the title is \"" << found << "\"; " << editor->output();
}

void Desktop::xdotool(Words first, const std::string& rest) {
    first.insert(first.begin(), "xdotool");
    std::istringstream words{rest};
    for (std::string word; words >> word;) {
        first.push_back(word);
    }
    const Ran ran = run(first);
    EXPECT_EQ(ran.status, 0) << ran.output;
}

// With less delay, SDL takes the same key twice for one that repeats.
void Desktop::press(const std::string& keys) {
    xdotool({"key", "--delay", "12"}, keys);
}

void Desktop::type(const std::string& text) {
    xdotool({"type", "--delay", "12", "--", text}, "");
}

void Desktop::mouse(const std::string& commands) {
    xdotool({}, commands);
}

bool Desktop::saves(const std::string& name) {
    const auto identity = [&] {
        struct stat facts{};
        return ::stat((folder / name).c_str(), &facts) == 0 ? facts.st_ino : 0;
    };
    const auto before = identity();
    press("ctrl+s");
    return eventually([&] { return identity() != before || !editor->running(); }) && editor->running();
}

void Desktop::select(const std::string& name) {
    press("ctrl+f");
    type(name);
    press("Return");
}

std::string Desktop::diff(const std::string& before, const std::string& after) {
    const Ran ran = run({KEEPSAKE_CLI, "diff", before, after});
    EXPECT_EQ(ran.status, ran.output.empty() ? 0 : 1) << ran.output;
    return ran.output;
}

} // namespace keepsake::test
