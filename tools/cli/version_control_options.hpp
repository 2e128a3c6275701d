#pragma once

#include "version_control.hpp"

#include <CLI/CLI.hpp>

// For main.cpp alone, because CLI11 is slow to compile.

namespace cli {

inline void declare_view(CLI::App& parser, DiffView& view) {
    parser.add_flag("--json", view.json, "Print JSON, for scripts");
    parser.add_option("--ignore", view.ignored, "Leave out a type, or a field such as Transform.x; may be repeated")
        ->allow_extra_args(false)
        ->option_text("TYPE[.FIELD]");
}

inline void declare_resolution(CLI::App& parser, Resolution& resolution) {
    CLI::Option* ours = parser.add_flag("--ours", resolution.ours, "Resolve each conflict with our side");
    parser.add_flag("--theirs", resolution.theirs, "Resolve each conflict with their side")->excludes(ours);
}

inline CLI::App* declare(CLI::App& app, GitSetup& command) {
    CLI::App* parser = app.add_subcommand("git-setup", "Make git compare and merge levels by field in this repository");
    parser->add_option("PATTERN", command.patterns, "The levels, as .gitattributes names files")->type_name("");
    parser->add_option("--program", command.program, "The keepsake for git to run, if it is not on the PATH")
        ->option_text("FILE");
    parser->footer("Without a pattern, it takes those that .gitattributes has, else levels/**/*.json and *.keep.");
    return parser;
}

inline CLI::App* declare(CLI::App& app, GitText& command) {
    CLI::App* parser = app.add_subcommand("git-text", "Print a file as text for git log and blame, valid or not");
    parser->add_option("FILE", command.file, "Any file")->required()->type_name("");
    return parser;
}

inline CLI::App* declare(CLI::App& app, Conflicts& command) {
    CLI::App* parser = app.add_subcommand("conflicts", "List or resolve the conflicts at which git has stopped");
    parser->add_option("FILE", command.files, "Unmerged levels; without any, all of them")->type_name("");
    declare_resolution(*parser, command.resolution);
    return parser;
}

} // namespace cli
