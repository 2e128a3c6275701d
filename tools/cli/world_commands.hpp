#pragma once

#include "commands.hpp"

// A WORLD is an SQLite file, or a `postgresql://` address.

namespace cli {

struct Regions {
    std::string world;
    bool json = false;
};
Exit run(const Regions& command);

struct Export {
    std::string world;
    std::optional<std::string> region;
    Output output;
};
Exit run(const Export& command);

struct CopyWorld {
    std::string from;
    std::string to;
};
Exit run(const CopyWorld& command);

} // namespace cli
