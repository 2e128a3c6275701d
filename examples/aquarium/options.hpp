#pragma once

#include <optional>
#include <string>

namespace aquarium {

struct Options {
    std::optional<std::string> host;
    std::optional<std::string> join;
    std::optional<std::string> saves;
    std::optional<std::string> data;
    std::optional<std::string> load;
    bool accept_edits = false;
    bool headless = false;
    bool paused = false;
    bool tour = false;
    bool print_schema = false;
};

/// Gives the exit status if the program is done: it has printed its help, or what is wrong with the arguments.
std::optional<int> parse_options(int argc, char** argv, Options& options);

} // namespace aquarium
