#include "editor.hpp"
#include "window.hpp"

#include <keepsake/text.hpp>
#include <keepsake/version.hpp>

#include <getopt.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

constexpr int trouble = 2;
constexpr const char* help = R"(Edits a Keepsake save or level, in any format, without the game's code.

Usage: keepsake-editor [FILE | ws://HOST:PORT] [--schema SCHEMA] [--prefabs PATH]...

  ws://HOST:PORT       A running game, to watch and, if it accepts that, to edit; wss:// for TLS
  -s, --schema SCHEMA  The game's schema file, for ranges, enums, defaults and checks
  -p, --prefabs PATH   A prefab file, or a folder of them; may be repeated
  -h, --help           Print this help
      --version        Print the version
)";

int refuse_usage() {
    std::fputs("Run keepsake-editor --help for its usage.\n", stderr);
    return trouble;
}

int edit(const editor::Sources& sources) {
    const auto opened = gui::Window::open({.title = "Keepsake Editor", .width = 1360, .height = 800});
    if (!opened) {
        std::fprintf(stderr, "keepsake-editor: %s\n", opened.error().message.c_str());
        return trouble;
    }
    gui::Window& window = **opened;
    SDL_SetWindowMinimumSize(window.handle(), 640, 400);

    editor::Editor editor;
    editor.open(sources);
    std::string title;
    while (!editor.done()) {
        window.wait_for_input(editor.patience());
        editor.frame(window.begin_frame());
        window.end_frame();
        if (std::string now = editor.title(); now != title) {
            title = std::move(now);
            SDL_SetWindowTitle(window.handle(), title.c_str());
        }
    }
    return 0;
}

} // namespace

int main(int count, char** arguments) {
    constexpr std::array<option, 5> options{{{"schema", required_argument, nullptr, 's'},
                                             {"prefabs", required_argument, nullptr, 'p'},
                                             {"help", no_argument, nullptr, 'h'},
                                             {"version", no_argument, nullptr, 'v'},
                                             {}}};
    editor::Sources sources;
    for (int found = 0; (found = getopt_long(count, arguments, "s:p:h", options.data(), nullptr)) != -1;) {
        switch (found) {
        case 's':
            sources.schema = optarg;
            break;
        case 'p':
            sources.prefabs.emplace_back(optarg);
            break;
        case 'h':
            std::fputs(help, stdout);
            return 0;
        case 'v':
            std::printf("keepsake-editor %s\n", std::string{ks::version()}.c_str());
            return 0;
        default:
            return refuse_usage();
        }
    }
    if (count - optind > 1) {
        std::fprintf(stderr, "keepsake-editor: it edits one file at a time, and \"%s\" is a second\n",
                     ks::printable(arguments[optind + 1]).c_str());
        return refuse_usage();
    }
    sources.world = optind < count ? arguments[optind] : "";
    const int status = edit(sources);
    // A file that was being opened is only read, so there is no need to wait for it.
    if (editor::Opening::any_at_work()) {
        std::_Exit(status);
    }
    return status;
}
