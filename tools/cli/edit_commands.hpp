#pragma once

#include "exit.hpp"

#include <optional>
#include <string>
#include <vector>

// The commands that look into a save, or change a part of it in place.

namespace cli {

struct Get {
    std::string file;
    std::string path;
};
Exit run(const Get& command);

struct Set {
    std::string file;
    std::string path;
    std::string value;
};
Exit run(const Set& command);

struct Find {
    std::string file;
    std::optional<std::string> name;
    std::vector<std::string> types;
    std::vector<std::string> conditions;
    bool json = false;
};
Exit run(const Find& command);

struct AssignGuids {
    std::vector<std::string> files;
};
Exit run(const AssignGuids& command);

} // namespace cli
