#pragma once

#include "exit.hpp"
#include "version_control.hpp"

#include <keepsake/format.hpp>

#include <optional>
#include <string>
#include <vector>

// Each command is its arguments and a function that runs it. Only main.cpp sees CLI11, which is slow to compile.

namespace cli {

struct Info {
    std::string file;
    bool json = false;
    bool sizes = false;
};
Exit run(const Info& command);

struct Validate {
    std::vector<std::string> files;
    std::optional<std::string> schema;
    std::vector<std::string> prefabs;
    bool strict = false;
    bool json = false;
};
Exit run(const Validate& command);

struct SchemaCheck {
    std::string before;
    std::string after;
    bool strict = false;
};
Exit run(const SchemaCheck& command);

/// A file to write, and how the user asked for it.
struct Output {
    std::string file;
    std::optional<keepsake::Format> format;
    bool compact = false;
    bool compress = false;
};

struct Convert {
    std::string input;
    Output output;
};
Exit run(const Convert& command);

struct Salvage {
    std::string input;
    Output output;
};
Exit run(const Salvage& command);

struct Diff {
    std::string before;
    std::string after;
    bool writes_delta = false;
    Output output;
    DiffView view;
};
Exit run(const Diff& command);

struct Patch {
    std::string base;
    std::string delta;
    Output output;
};
Exit run(const Patch& command);

struct Merge {
    std::string base;
    std::string ours;
    std::string theirs;
    /// What messages call the file, if not the three paths.
    std::string name;
    Output output;
    Resolution resolution;
};
Exit run(const Merge& command);

} // namespace cli
