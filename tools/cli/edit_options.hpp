#pragma once

#include "edit_commands.hpp"

#include <CLI/CLI.hpp>

// For main.cpp alone, which is the one source that sees CLI11.

namespace cli {

inline void declare_file_and_path(CLI::App& parser, std::string& file, std::string& path) {
    parser.add_option("FILE", file, "A save or plain data in any format, or ws://HOST:PORT")->required()->type_name("");
    parser.add_option("PATH", path, "Such as Hero/Health.current, '#7/Health' or data/weather")
        ->required()
        ->type_name("");
}

inline CLI::App* declare(CLI::App& app, Get& command) {
    CLI::App* parser = app.add_subcommand("get", "Print one value of a save as JSON");
    declare_file_and_path(*parser, command.file, command.path);
    return parser;
}

inline CLI::App* declare(CLI::App& app, Set& command) {
    CLI::App* parser = app.add_subcommand("set", "Change one value of a save, in place");
    declare_file_and_path(*parser, command.file, command.path);
    parser->add_option("VALUE", command.value, R"(JSON, such as 50, true or '"rainy"')")->required()->type_name("");
    parser->footer("The file keeps its format, compression, thumbnail and seal, and JSON its comments and layout.\n"
                   "Of a running game, it waits until the game has taken or refused the edit.");
    return parser;
}

inline CLI::App* declare(CLI::App& app, Find& command) {
    CLI::App* parser = app.add_subcommand("find", "List the entities that meet all of the conditions");
    parser->add_option("FILE", command.file, "A save in any format, or ws://HOST:PORT")->required()->type_name("");
    parser
        ->add_option_function<std::string>(
            "--name", [&command](const std::string& name) { command.name = name; }, "It has exactly this name")
        ->option_text("N");
    parser->add_option("--with", command.types, "It has this component; may be repeated")
        ->allow_extra_args(false)
        ->option_text("TYPE");
    parser->add_option("--where", command.conditions, "Such as 'Health.current < 10'; may be repeated")
        ->allow_extra_args(false)
        ->option_text("EXPR");
    parser->add_flag("--json", command.json, "Print JSON, for scripts");
    parser->footer("EXPR is a field, one of == != < <= > >=, and a value as JSON. The exit status is 1 if no\n"
                   "entity is found.");
    return parser;
}

inline CLI::App* declare(CLI::App& app, AssignGuids& command) {
    CLI::App* parser = app.add_subcommand("assign-guids", "Give a guid to each entity that has none, in place");
    parser->add_option("FILE", command.files, "Saves in any format")->required()->type_name("");
    return parser;
}

} // namespace cli
