#include "files.hpp"
#include "git.hpp"
#include "system.hpp"
#include "version_control.hpp"

#include <keepsake/file.hpp>
#include <keepsake/text.hpp>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

namespace cli {
namespace {

std::string with_each(std::string_view text, char wanted, std::string_view replacement) {
    std::string changed;
    for (const char c : text) {
        changed += c == wanted ? replacement : std::string_view{&c, 1};
    }
    return changed;
}

/// Git gives its drivers to sh, on Windows too.
std::string as_shell_word(const std::string& text) {
    return "'" + with_each(text, '\'', R"('\'')") + "'";
}

/// Git runs the drivers at the top of the repository, wherever this command was given.
std::string from_anywhere(const std::string& file) {
    std::error_code problem;
    const std::u8string path = std::filesystem::absolute(path_of(file), problem).generic_u8string();
    return problem ? file : std::string{path.begin(), path.end()};
}

std::vector<std::pair<std::string, std::string>> driver_settings(const std::string& program, const Sealing& sealing) {
    std::string reader = as_shell_word(path_of(program).has_parent_path() ? from_anywhere(program) : program);
    std::string writer = reader;
    if (sealing.key_file) {
        reader += " --key-file " + as_shell_word(from_anywhere(*sealing.key_file));
        writer = reader + " --seal " + sealing.output;
    }
    // Only in a merge driver does git read %.
    const std::string merge = with_each(writer, '%', "%%") + " merge --name=%P -o %A -- %O %A %B";
    return {
        {"merge.keepsake.name", "Keepsake merge by entity and field"},
        {"merge.keepsake.driver", merge},
        // Several common ancestors are first merged into one, and git ignores the conflicts of that. With our side
        // of them in the base, the real merge would take our edit for no edit.
        {"merge.keepsake.recursive", "keepsake-ancestors"},
        {"merge.keepsake-ancestors.name", "Keepsake merge of common ancestors"},
        {"merge.keepsake-ancestors.driver",
         merge + " >/dev/null 2>&1 || { echo " + as_shell_word(std::string{conflicting_ancestors}) + "; cat %O; } >%A"},
        {"diff.keepsake.command",
         R"(f() { printf "%s\n" "$1"; test $# = 1 || )" + reader + R"( diff -- "$2" "$5" || test $? = 1; }; f)"},
        {"diff.keepsake.textconv", reader + " git-text --"},
    };
}

ks::Result<void> check_pattern(const std::string& pattern) {
    const bool has_control = std::ranges::any_of(pattern, [](char c) { return static_cast<unsigned char>(c) < ' '; });
    const char* fault = pattern.empty()                 ? "it is empty"
                        : has_control                   ? "it has a control code"
                        : pattern.starts_with('!')      ? "git takes no negative patterns there"
                        : pattern.starts_with("[attr]") ? "git would take it for a macro"
                        : pattern.ends_with('/')        ? "it would match no file; add ** for all in the folder"
                                                        : nullptr;
    if (fault != nullptr) {
        return ks::Error{ks::ErrorCode::invalid_argument,
                         "the pattern \"" + pattern + "\" cannot go in .gitattributes: " + fault};
    }
    return {};
}

std::string as_attributes_word(const std::string& pattern) {
    const bool is_plain = pattern.find_first_of(" \"") == std::string::npos && !pattern.starts_with('#');
    return is_plain ? pattern : '"' + with_each(with_each(pattern, '\\', R"(\\)"), '"', R"(\")") + '"';
}

/// Whether a line gives our merge driver to this pattern or, for an empty one, to any.
bool has_driver_line(std::string_view attributes, const std::string& word) {
    return std::ranges::any_of(records_of(attributes, '\n'), [&](std::string_view record) {
        const std::string line = with_each(with_each(record, '\t', " "), '\r', "") + " ";
        return !line.starts_with('#') && line.find(" merge=keepsake ") != std::string::npos &&
               (word.empty() || line.starts_with(word + " "));
    });
}

/// The attributes with a line for each pattern that has none.
std::string with_driver_lines(std::string attributes, std::vector<std::string> patterns) {
    if (patterns.empty() && !has_driver_line(attributes, "")) {
        patterns = {"levels/**/*.json", "*.keep"};
    }
    const char* line_end = attributes.find("\r\n") != std::string::npos ? "\r\n" : "\n";
    for (const std::string& pattern : patterns) {
        const std::string word = as_attributes_word(pattern);
        if (!has_driver_line(attributes, word)) {
            const bool is_binary = pattern.ends_with(".keep") || pattern.ends_with(".msgpack");
            attributes.append(attributes.empty() || attributes.ends_with('\n') ? "" : line_end)
                .append(word)
                .append(" diff=keepsake merge=keepsake")
                .append(is_binary ? " -text" : "")
                .append(line_end);
        }
    }
    return attributes;
}

ks::Result<void> update_attributes(const std::filesystem::path& file, const std::vector<std::string>& patterns) {
    const ks::Result<ks::Bytes> bytes = ks::read_file(file);
    if (!bytes && bytes.error().code != ks::ErrorCode::not_found) {
        return bytes.error();
    }
    const std::string before{bytes ? ks::ByteView{*bytes}.text() : ""};
    const std::string after = with_driver_lines(before, patterns);
    return after != before ? ks::write_file(file, after) : ks::Result<void>{};
}

} // namespace

Exit run(const GitSetup& command) {
    const Sealing& sealing = sealing_in_use();
    if (sealing.key_file && sealing.output.empty()) {
        return fail_usage("--key-file needs --seal here, or a merge would leave its result without a seal");
    }
    for (const std::string& pattern : command.patterns) {
        if (const ks::Result<void> fits = check_pattern(pattern); !fits) {
            return fail(fits.error());
        }
    }
    const ks::Result<std::string> top = top_of_repository();
    if (!top) {
        return fail(top.error());
    }
    for (const auto& [key, value] : driver_settings(command.program, sealing)) {
        if (const ks::Result<std::string> set = ask_git({"config", "--local", "--replace-all", key, value}); !set) {
            return fail(set.error());
        }
    }
    if (const ks::Result<void> updated = update_attributes(path_of(*top) / ".gitattributes", command.patterns);
        !updated) {
        return fail(updated.error());
    }
    return print("The drivers are set up in " + ks::printable(*top) +
                 ".\nKeep .gitattributes committed, and run this once in each clone.\n");
}

} // namespace cli
