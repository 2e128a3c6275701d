#include "git.hpp"

#include "process.hpp"
#include "system.hpp"

#include <algorithm>
#include <filesystem>
#include <system_error>

namespace cli {

ks::Result<std::string> ask_git(const std::vector<std::string>& arguments) {
    ks::Result<ProgramOutcome> outcome = run_program("git", arguments);
    if (!outcome) {
        return outcome.error();
    }
    if (!outcome->succeeded) {
        return ks::Error{ks::ErrorCode::io, "git " + arguments.front() + " failed"};
    }
    return std::move(outcome->output);
}

ks::Result<std::string> top_of_repository() {
    ks::Result<ProgramOutcome> outcome = run_program("git", {"rev-parse", "--show-toplevel"});
    if (!outcome) {
        return outcome.error();
    }
    if (!outcome->succeeded || !outcome->output.ends_with('\n')) {
        return ks::Error{ks::ErrorCode::not_found, "git finds no working tree here; run this inside the repository"};
    }
    outcome->output.pop_back();
    return std::move(outcome->output);
}

bool is_absent_side(const std::string& file) {
    // Git for Windows says nul, which elsewhere may be the name of a file.
    std::error_code ignored;
    return file == "/dev/null" || (file == "nul" && !std::filesystem::is_regular_file(path_of(file), ignored));
}

std::vector<std::string_view> records_of(std::string_view text, char end) {
    std::vector<std::string_view> records;
    while (!text.empty()) {
        records.push_back(text.substr(0, text.find(end)));
        text.remove_prefix(std::min(records.back().size() + 1, text.size()));
    }
    return records;
}

} // namespace cli
