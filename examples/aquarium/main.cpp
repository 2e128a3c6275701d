#include "headless.hpp"
#include "options.hpp"
#include "play.hpp"
#include "tour.hpp"

#include <keepsake/schema_file.hpp>
#include <keepsake/text.hpp>
#include <keepsake/user_directory.hpp>

#include <cstdio>
#include <random>

namespace aquarium {
namespace {

int fail(const ks::Error& error) {
    std::fprintf(stderr, "aquarium: %s\n", ks::printable(error.message).c_str());
    return 1;
}

int run_tour(const Options& options) {
    const ks::Result<bool> passed = tour(options.saves.value_or(AQUARIUM_TOUR));
    return !passed.has_value() ? fail(passed.error()) : *passed ? 0 : 1;
}

/// The level, and the save of --load on top. It prints what there is to say, and returns it for the window.
ks::Result<LoadNotice> start_game(Game& game, const Options& options) {
    if (const ks::Result<void> started = game.new_game(std::random_device{}()); !started) {
        return started.error();
    }
    for (const ks::Warning& warning : game.level_warnings) {
        std::fprintf(stderr, "aquarium: warning: %s\n", ks::printable(warning.message).c_str());
    }
    if (!options.load) {
        return LoadNotice{};
    }
    const ks::Result<ks::SlotLoadReport> loaded = game.load(*options.load);
    if (!loaded) {
        return loaded.error();
    }
    LoadNotice notice = notice_of(*loaded);
    std::fprintf(notice.is_bad_news ? stderr : stdout, "%s\n", notice.text.c_str());
    return notice;
}

/// Without a window, it only hosts.
ks::Result<void> run_game(gui::Window* window, const Options& options) {
    const ks::Result<std::filesystem::path> saves =
        options.saves ? std::filesystem::path{*options.saves} : ks::user_directory("Keepsake", "Aquarium");
    if (!saves) {
        return saves.error();
    }
    const auto opened = Game::open(*saves, options.data ? std::filesystem::path{*options.data} : data_folder());
    if (!opened) {
        return opened.error();
    }
    Game& game = **opened;
    Network network{game.scene};
    const ks::Result<LoadNotice> notice = options.join ? LoadNotice{} : start_game(game, options);
    const ks::Result<void> started = !notice        ? notice.error()
                                     : options.join ? network.join(*options.join)
                                     : options.host ? network.host(*options.host, options.accept_edits)
                                                    : ks::Result<void>{};
    if (!started) {
        return started.error();
    }
    if (window == nullptr) {
        return host_headless(game, network, options.paused);
    }
    if (options.host) {
        std::printf("Hosting on %s\n", network.address().c_str());
    }
    if (!options.join) {
        std::printf("Saves are in %s\n", saves->string().c_str());
    }
    std::fflush(stdout);
    return play(*window, game, network, *notice);
}

int status_of(const ks::Result<void>& played) {
    return played ? 0 : fail(played.error());
}

int run(const Options& options) {
    if (options.print_schema) {
        std::fputs(ks::SchemaFile::of(schema()).value().to_json().c_str(), stdout);
        return 0;
    }
    if (options.tour) {
        return run_tour(options);
    }
    if (options.headless) {
        return status_of(run_game(nullptr, options));
    }
    const auto window = gui::Window::open({.title = options.join ? "Aquarium (guest)" : "Aquarium"});
    if (window) {
        return status_of(run_game(window->get(), options));
    }
    if (options.host) {
        std::printf("No window (%s), so it only hosts.\n", window.error().message.c_str());
        return status_of(run_game(nullptr, options));
    }
    if (options.join || options.data || options.load) {
        return fail(window.error());
    }
    std::printf("No window (%s), so here is the tour.\n\n", window.error().message.c_str());
    return run_tour(options);
}

} // namespace
} // namespace aquarium

int main(int argc, char** argv) {
    aquarium::Options options;
    const std::optional<int> status = aquarium::parse_options(argc, argv, options);
    return status ? *status : aquarium::run(options);
}
