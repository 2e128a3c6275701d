#include "commands.hpp"
#include "console.hpp"
#include "edit_options.hpp"
#include "files.hpp"
#include "help_options.hpp"
#include "running_game.hpp"
#include "system.hpp"
#include "version_control_options.hpp"
#include "world_commands.hpp"

#include <keepsake/version.hpp>

#include <CLI/CLI.hpp>

#include <map>
#include <memory>
#include <new>
#include <string>

namespace cli {
namespace {

CLI::App* declare(CLI::App& app, Info& command) {
    CLI::App* parser = app.add_subcommand("info", "Show a save's name, versions, time and counts");
    parser->add_option("FILE", command.file, "A save in any format, or ws://HOST:PORT")->required()->type_name("");
    parser->add_flag("--json", command.json, "Print JSON, for scripts");
    parser->add_flag("--sizes", command.sizes, "Account for every byte in JSON and of plain data too");
    return parser;
}

CLI::App* declare(CLI::App& app, Validate& command) {
    CLI::App* parser = app.add_subcommand("validate", "List every problem of each save, with its place");
    parser->add_option("FILE", command.files, "Saves in any format, or ws://HOST:PORT")->required()->type_name("");
    parser
        ->add_option_function<std::string>(
            "--schema", [&command](const std::string& file) { command.schema = file; },
            "Check types, versions and ranges too, against this schema file")
        ->type_name("FILE");
    parser
        ->add_option("--prefabs", command.prefabs,
                     "Check instances against this prefab file, or folder of them; may be repeated")
        ->allow_extra_args(false)
        ->option_text("PATH");
    parser->add_flag("--strict", command.strict, "Count warnings as errors");
    parser->add_flag("--json", command.json, "Print the problems as JSON, for scripts");
    return parser;
}

CLI::App* declare(CLI::App& app, SchemaCheck& command) {
    CLI::App* group = app.add_subcommand("schema", "Work with the schema files that a game exports");
    CLI::App* parser =
        group->require_subcommand(1)->add_subcommand("check", "Fail if NEW could not load what OLD saved");
    parser->add_option("OLD", command.before, "The schema file of the last release")->required()->type_name("");
    parser->add_option("NEW", command.after, "The schema file of the next one")->required()->type_name("");
    parser->add_flag("--strict", command.strict, "Count warnings as errors");
    return parser;
}

void declare_file(CLI::App& parser, const char* name, std::string& file, const char* description) {
    parser.add_option(name, file, description)->required()->type_name("");
}

/// `needed` is the option that names the file, unless that is required anyway.
void declare_encoding(CLI::App& parser, Output& output, CLI::Option* needed = nullptr) {
    static const std::map<std::string, ks::Format> formats{
        {"json", ks::Format::json}, {"msgpack", ks::Format::msgpack}, {"packed", ks::Format::packed}};
    const auto set_format = [&output](const std::string& name) { output.format = formats.at(name); };

    for (CLI::Option* option : {parser.add_option_function<std::string>("--to", set_format, "The format to write")
                                    ->check(CLI::IsMember(formats))
                                    ->option_text("json|msgpack|packed"),
                                parser.add_flag("--compact", output.compact, "Write JSON without indentation"),
                                parser.add_flag("--compress", output.compress, "Compress packed output with zstd")}) {
        if (needed != nullptr) {
            option->needs(needed);
        }
    }
    parser.footer("Without --to, the output's extension chooses the format: .keep is packed, .msgpack is\n"
                  "MessagePack, and anything else is JSON.");
}

CLI::App* declare(CLI::App& app, Convert& command) {
    CLI::App* parser = app.add_subcommand("convert", "Write a save in another format, with all its content");
    declare_file(*parser, "IN", command.input, "A save or a delta in any format, or ws://HOST:PORT");
    declare_file(*parser, "OUT", command.output.file, "The file to write; it may be IN");
    declare_encoding(*parser, command.output);
    return parser;
}

CLI::App* declare(CLI::App& app, Salvage& command) {
    CLI::App* parser =
        app.add_subcommand("salvage", "Write all that is intact in a damaged save, and list what is lost");
    declare_file(*parser, "FILE", command.input, "A packed save that is damaged or cut short");
    parser->add_option("-o,--output", command.output.file, "The file to write; it may not be FILE")
        ->required()
        ->type_name("OUT");
    declare_encoding(*parser, command.output);
    return parser;
}

void declare_world(CLI::App& parser, const std::string& name, std::string& world) {
    parser.add_option(name, world, "An SQLite file, or a postgresql:// address")->required()->type_name("");
}

CLI::App* declare(CLI::App& app, Regions& command) {
    CLI::App* parser = app.add_subcommand("regions", "List the regions of a world's database");
    declare_world(*parser, "WORLD", command.world);
    parser->add_flag("--json", command.json, "Print JSON, for scripts");
    return parser;
}

CLI::App* declare(CLI::App& app, Export& command) {
    CLI::App* parser = app.add_subcommand("export", "Write one region of a world, or all, as an ordinary save");
    declare_world(*parser, "WORLD", command.world);
    parser
        ->add_option_function<std::string>(
            "REGION", [&command](const std::string& name) { command.region = name; }, "Its name; '' for the scene data")
        ->type_name("");
    parser->add_option("-o,--output", command.output.file, "The file to write")->required()->type_name("OUT");
    declare_encoding(*parser, command.output);
    return parser;
}

CLI::App* declare(CLI::App& app, CopyWorld& command) {
    CLI::App* parser = app.add_subcommand("copy-world", "Copy a world's database, also while it is in use");
    declare_world(*parser, "FROM", command.from);
    declare_world(*parser, "TO", command.to);
    return parser;
}

CLI::App* declare(CLI::App& app, Diff& command) {
    const auto set_output = [&command](const std::string& file) {
        command.writes_delta = true;
        command.output.file = file;
    };
    CLI::App* parser = app.add_subcommand("diff", "List the changes from A to B, field by field");
    declare_file(*parser, "A", command.before, "A save in any format, or ws://HOST:PORT");
    declare_file(*parser, "B", command.after, "Another");
    declare_view(*parser, command.view);
    declare_encoding(
        *parser, command.output,
        parser->add_option_function<std::string>("-o,--output", set_output, "Write the changes as a delta too")
            ->option_text("DELTA"));
    return parser;
}

CLI::App* declare(CLI::App& app, Patch& command) {
    CLI::App* parser = app.add_subcommand("patch", "Apply a delta to a save");
    declare_file(*parser, "BASE", command.base, "A save in any format");
    declare_file(*parser, "DELTA", command.delta, "A delta in any format");
    parser->add_option("-o,--output", command.output.file, "The file to write; if it is BASE, it keeps its format")
        ->required()
        ->type_name("OUT");
    declare_encoding(*parser, command.output);
    return parser;
}

CLI::App* declare(CLI::App& app, Merge& command) {
    CLI::App* parser = app.add_subcommand("merge", "Join the changes that two sides made to a save");
    declare_file(*parser, "BASE", command.base, "The save that both began with; an empty file if there is none");
    declare_file(*parser, "OURS", command.ours, "The side that a conflict keeps");
    declare_file(*parser, "THEIRS", command.theirs, "The other side");
    parser->add_option("--name", command.name, "What messages call the save, if the three are temporary files")
        ->type_name("NAME");
    declare_resolution(*parser, command.resolution);
    parser->add_option("-o,--output", command.output.file, "The file to write; if it is OURS, it keeps its format")
        ->required()
        ->type_name("OUT");
    declare_encoding(*parser, command.output);
    return parser;
}

/// What all commands share.
struct Invocation {
    Sealing sealing;
    int timeout_seconds = 5;
    Exit status = Exit::success;
};

/// They may come before the command or after it.
void declare_global_options(CLI::App& parser, Invocation& invocation) {
    Sealing& sealing = invocation.sealing;
    const auto set_key_file = [&sealing](const std::string& file) { sealing.key_file = file; };
    parser
        .add_option_function<std::string>("--key-file", set_key_file,
                                          "Open sealed input with this key, and refuse any other")
        ->option_text("FILE");
    parser.add_option("--seal", sealing.output, "Seal the output with that key; the input then needs no seal")
        ->check(CLI::IsMember({"signed", "encrypted"}))
        ->option_text("signed|encrypted");
    parser.add_option("--timeout", invocation.timeout_seconds, "How long a running game may be silent; 5 unless given")
        ->check(CLI::Range(1, 3600))
        ->option_text("SECONDS");
}

/// Adds a command that runs once the whole line is parsed.
template <class Command>
void add_command(CLI::App& app, Invocation& invocation) {
    const auto command = std::make_shared<Command>();
    CLI::App* parser = declare(app, *command);
    declare_global_options(*parser, invocation);
    parser->callback([command, &invocation] {
        set_patience(std::chrono::seconds{invocation.timeout_seconds});
        const ks::Result<void> ready = use_sealing(invocation.sealing);
        invocation.status = ready ? run(*command) : fail(ready.error());
    });
}

Exit run_command_line(const std::vector<std::string>& words) {
    CLI::App app{"Inspects, checks, converts and merges Keepsake saves, without the game's code.", "keepsake"};
    app.set_version_flag("--version", "keepsake " + std::string{ks::version()}, "Print the version and exit");
    app.allow_windows_style_options(false); // They would take /saves/a.keep for one.
    app.require_subcommand(0, 1);           // CLI11's own demand for one would hide a misspelt command.
    app.footer("A file named - is standard input or output. In place of a save to read, ws://HOST:PORT is the\n"
               "world of a running game, which set and assign-guids change if the game accepts edits.\n"
               "Exit status: 0 success; 1 an invalid file, differences, conflicts or a breaking change;\n"
               "2 wrong usage, an I/O error or a game that does not answer.");

    Invocation invocation;
    declare_global_options(app, invocation);
    add_command<Info>(app, invocation);
    add_command<Validate>(app, invocation);
    add_command<Get>(app, invocation);
    add_command<Set>(app, invocation);
    add_command<Find>(app, invocation);
    add_command<AssignGuids>(app, invocation);
    add_command<Convert>(app, invocation);
    add_command<Diff>(app, invocation);
    add_command<Patch>(app, invocation);
    add_command<Merge>(app, invocation);
    add_command<Conflicts>(app, invocation);
    add_command<GitSetup>(app, invocation);
    add_command<GitText>(app, invocation);
    add_command<Salvage>(app, invocation);
    add_command<Regions>(app, invocation);
    add_command<Export>(app, invocation);
    add_command<CopyWorld>(app, invocation);
    add_command<SchemaCheck>(app, invocation);
    add_command<Help>(app, invocation);

    try {
        app.parse(std::vector<std::string>(words.rbegin(), words.rend())); // CLI11 takes them from the back.
    } catch (const CLI::CallForHelp&) {
        return print(app.help());
    } catch (const CLI::CallForVersion&) {
        return print(app.version() + "\n");
    } catch (const CLI::ParseError& mistake) {
        return fail_usage(mistyped_command(app).value_or(mistake.what()));
    }
    return app.get_subcommands().empty() ? fail_usage("a command is required") : invocation.status;
}

} // namespace
} // namespace cli

int main(int argc, char** argv) try {
    cli::prepare_streams();
    const std::optional<std::vector<std::string>> words = cli::arguments(argc, argv);
    return static_cast<int>(words ? cli::run_command_line(*words)
                                  : cli::fail_usage("an argument is not valid Unicode"));
} catch (const std::bad_alloc&) {
    return static_cast<int>(cli::fail({ks::ErrorCode::io, "out of memory"}));
}
