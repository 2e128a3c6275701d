#pragma once

#include "console.hpp"
#include "manual.hpp"

#include <keepsake/version.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <optional>

// For main.cpp alone, which is the one source that sees CLI11.

namespace cli {

inline OptionEntry entry_of(const CLI::Option& option) {
    OptionEntry entry;
    entry.description = option.get_description();
    entry.is_positional = !option.nonpositional();
    entry.is_required = option.get_required();
    entry.is_list = option.get_expected_max() > 1;
    for (const std::string& name : option.get_snames()) {
        entry.names.push_back("-" + name);
    }
    for (const std::string& name : option.get_lnames()) {
        entry.names.push_back("--" + name);
    }
    if (entry.is_positional) {
        entry.names.push_back(option.get_name(true));
    } else if (option.get_items_expected_max() != 0) {
        entry.value = option.get_option_text().empty() ? option.get_type_name() : option.get_option_text();
    }
    return entry;
}

inline CommandEntry entry_of(const CLI::App& parser) {
    CommandEntry entry{parser.get_name(), parser.get_description(), parser.get_footer()};
    for (const CLI::Option* option : parser.get_options()) {
        entry.options.push_back(entry_of(*option));
    }
    for (const CLI::App* command : parser.get_subcommands({})) {
        entry.commands.push_back(entry_of(*command));
    }
    return entry;
}

/// The message for a line that was refused, if a word stands where a command should.
inline std::optional<std::string> mistyped_command(const CLI::App& app) {
    const CLI::App* parser = &app;
    while (!parser->get_subcommands().empty()) {
        parser = parser->get_subcommands().front();
    }
    const std::vector<std::string> rest = parser->remaining();
    if (rest.empty() || rest.front().starts_with('-') || parser->get_subcommands({}).empty()) {
        return std::nullopt;
    }
    return unknown_command(entry_of(*parser), rest.front());
}

struct Help {
    const CLI::App* program = nullptr;
    std::vector<std::string> words;
    bool man = false;
    bool completion = false;
};

inline CLI::App* declare(CLI::App& app, Help& command) {
    command.program = &app;
    CLI::App* parser = app.add_subcommand("help", "Describe a command, or list them all");
    CLI::Option* words = parser->add_option("COMMAND", command.words, "The command to describe")->type_name("");
    CLI::Option* man = parser->add_flag("--man", command.man, "Print the man page")->excludes(words);
    parser->add_flag("--completion", command.completion, "Print the completion script for bash")->excludes(words, man);
    return parser;
}

inline Exit run(const Help& command) {
    const CLI::App* parser = command.program;
    if (command.man || command.completion) {
        const CommandEntry program = entry_of(*parser);
        return print(command.man ? man_page(program, ks::version()) : bash_completion(program));
    }
    std::string line = parser->get_name();
    for (const std::string& word : command.words) {
        const std::vector<const CLI::App*> found =
            parser->get_subcommands([&](const CLI::App* each) { return each->get_name() == word; });
        if (found.empty()) {
            return fail_usage(unknown_command(entry_of(*parser), word));
        }
        parser = found.front();
        line.append(" ").append(word);
    }
    // App::help would describe the command that is running, which is this one.
    return print(parser->get_formatter()->make_help(parser, line, CLI::AppFormatMode::Normal));
}

} // namespace cli
