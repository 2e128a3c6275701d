#include "manual.hpp"

#include <algorithm>

namespace cli {
namespace {

/// Text that roff shows as it is.
std::string roff(std::string_view text) {
    std::string out;
    for (const char c : text) {
        if (c == '.' && (out.empty() || out.back() == '\n')) {
            out += "\\&";
        }
        out += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : std::string{c};
    }
    return out;
}

std::string roff_usage(const OptionEntry& option) {
    if (option.is_positional) {
        return "\\fI" + roff(option.names.front()) + (option.is_list ? "\\fR..." : "\\fR");
    }
    std::string text;
    for (const std::string& name : option.names) {
        text.append(text.empty() ? "\\fB" : "|\\fB").append(roff(name)).append("\\fR");
    }
    return option.value.empty() ? text : text + " \\fI" + roff(option.value) + "\\fR";
}

void add_options(const std::vector<OptionEntry>& options, std::string& page) {
    for (const OptionEntry& option : options) {
        page.append(".TP\n").append(roff_usage(option)).append("\n").append(roff(option.description)).append("\n");
    }
}

void add_commands(const CommandEntry& program, const CommandEntry& parent, const std::string& prefix,
                  std::string& page) {
    for (const CommandEntry& command : parent.commands) {
        const std::string title = prefix + " " + command.name;
        if (!command.commands.empty()) {
            add_commands(program, command, title, page);
            continue;
        }
        std::vector<OptionEntry> own = command.options;
        std::erase_if(own, [&](const OptionEntry& option) {
            return std::ranges::count(program.options, option.names, &OptionEntry::names) != 0;
        });
        page.append(".SS ").append(roff(title)).append("\n\\fB").append(roff(title)).append("\\fR");
        for (const OptionEntry& option : own) {
            page.append(option.is_required ? " " : " [")
                .append(roff_usage(option))
                .append(option.is_required ? "" : "]");
        }
        page.append("\n.PP\n").append(roff(command.description)).append(".\n");
        add_options(own, page);
        if (command.footer != program.footer) {
            page.append(".PP\n").append(roff(command.footer)).append("\n");
        }
    }
}

} // namespace

std::string man_page(const CommandEntry& program, std::string_view version) {
    const std::string name = roff(program.name);
    std::string page = R"(.TH KEEPSAKE 1 "" "Keepsake )" + roff(version) + "\" \"User Commands\"\n.nh\n.ad l\n";
    page += ".SH NAME\n" + name + " \\- " + roff(program.description) + "\n";
    page += ".SH SYNOPSIS\n\\fB" + name + "\\fR \\fICOMMAND\\fR [\\fIARGUMENT\\fR...]\n";
    page += ".SH DESCRIPTION\n" + roff(program.footer) + "\n.SH OPTIONS\n";
    add_options(program.options, page);
    page += ".SH COMMANDS\n";
    add_commands(program, program, program.name, page);
    return page;
}

} // namespace cli
