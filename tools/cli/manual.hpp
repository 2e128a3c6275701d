#pragma once

#include <string>
#include <string_view>
#include <vector>

// What is made from the definitions of the commands, so that a new command or option needs no more than its own.

namespace cli {

struct OptionEntry {
    /// Such as `-o` and `--output`; or the one name of a positional argument.
    std::vector<std::string> names;
    /// What stands for its value, with `|` between the choices if there are few. Empty for a flag.
    std::string value;
    std::string description;
    bool is_positional = false;
    bool is_required = false;
    bool is_list = false;
};

struct CommandEntry {
    std::string name;
    std::string description;
    std::string footer;
    std::vector<OptionEntry> options = {};
    std::vector<CommandEntry> commands = {};
};

/// In roff, for section 1.
[[nodiscard]] std::string man_page(const CommandEntry& program, std::string_view version);

/// A script for bash to source.
[[nodiscard]] std::string bash_completion(const CommandEntry& program);

/// Says that `parent` has no such command, and which one may be meant.
[[nodiscard]] std::string unknown_command(const CommandEntry& parent, std::string_view word);

} // namespace cli
