#include "options.hpp"

#include <CLI/CLI.hpp>

namespace aquarium {

std::optional<int> parse_options(int argc, char** argv, Options& options) {
    CLI::App app{"A small game that shows Keepsake at work. Without a display, it plays the tour.", "aquarium"};
    std::string where;
    CLI::Option* host = app.add_option("--host", where, "Let others join; on 127.0.0.1:7777 unless given")
                            ->expected(0, 1)
                            ->option_text("[[ADDRESS:]PORT]");
    CLI::Option* join = app.add_option("--join", options.join, "Join a game")->excludes(host)->option_text("HOST:PORT");
    app.add_option("--saves", options.saves, "Keep the saves in this folder")->option_text("FOLDER");
    CLI::Option* data = app.add_option("--data", options.data, "Play this folder's reef.json, with its prefabs/ if any")
                            ->option_text("FOLDER");
    CLI::Option* load = app.add_option("--load", options.load, "Start from this save, such as quick")
                            ->excludes(join)
                            ->option_text("SLOT");
    app.add_flag("--accept-edits", options.accept_edits, "Let the tools that attach change the world")->needs(host);
    CLI::Option* headless =
        app.add_flag("--headless", options.headless, "Host without a window, until Ctrl+C")->needs(host);
    app.add_flag("--paused", options.paused, "Let no time pass, so that only edits change the world")->needs(headless);
    app.add_flag("--tour", options.tour, "Play a script without a display, and check each step")
        ->excludes(host, join, data, load);
    app.add_flag("--print-schema", options.print_schema, "Print the schema file of the game's types");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    if (host->count() != 0) {
        options.host = where;
    }
    return {};
}

} // namespace aquarium
