#include "content.hpp"
#include "edit_commands.hpp"
#include "edited_file.hpp"

#include <keepsake/game_files.hpp>
#include <keepsake/lookup.hpp>

#include <set>

namespace cli {
namespace {

/// What `validate` says without the game's files. As packed, so that no message depends on a line or column.
ks::ValidationReport problems_of(const ks::Snapshot& content) {
    ks::Bytes packed;
    return ks::encode(content, packed, {.format = ks::Format::packed}) ? ks::validate(packed, ks::GameFiles{})
                                                                       : ks::ValidationReport{};
}

void drop_known(std::vector<ks::Error>& problems, const std::vector<ks::Error>& known) {
    std::set<std::string_view> messages;
    for (const ks::Error& problem : known) {
        messages.insert(problem.message);
    }
    std::erase_if(problems, [&](const ks::Error& problem) { return messages.contains(problem.message); });
}

/// A file that has problems already can so be mended one value at a time.
ks::ValidationReport new_problems(const ks::Snapshot& before, const ks::Snapshot& after) {
    const ks::ValidationReport known = problems_of(before);
    ks::ValidationReport found = problems_of(after);
    drop_known(found.errors, known.errors);
    drop_known(found.warnings, known.warnings);
    return found;
}

} // namespace

Exit run(const Get& command) {
    const ks::Result<ks::Snapshot> snapshot = decode_input<ks::Snapshot>(command.file, read_input(command.file));
    if (!snapshot) {
        return fail(snapshot.error());
    }
    const ks::Result<ks::Value> value = ks::get_value(*snapshot, command.path);
    return value ? print(ks::to_json(*value) + "\n") : fail(in_file(command.file, value.error()));
}

Exit run(const Set& command) {
    // Strict, or an integer beyond 64 bits would be rounded without a word.
    const ks::Result<ks::Value> value = ks::from_json(command.value, {.source = "VALUE", .strict = true});
    if (!value && value.error().code == ks::ErrorCode::dangling_reference) {
        return fail_usage(R"(a reference in VALUE needs its entity's id: {"__entityRef": {"id": 7}})");
    }
    if (!value) {
        const bool may_be_text = value.error().code == ks::ErrorCode::malformed;
        return fail_usage(value.error().message +
                          (may_be_text ? R"(; VALUE is JSON, so text needs quotes: '"rainy"')" : ""));
    }
    ks::Result<EditedFile> file = EditedFile::open(command.file);
    if (!file) {
        return fail(file.error());
    }
    const ks::Snapshot before = file->content();
    ks::Result<ks::SetValueReport> report = ks::set_value(file->content(), command.path, *value);
    if (!report) {
        return fail(in_file(command.file, report.error()));
    }
    // The library's own types are the only ones that are known without the game.
    if (command.path.find("ks.") != std::string::npos) {
        const ks::ValidationReport found = new_problems(before, file->content());
        if (!found.ok()) {
            return fail(in_file(command.file, found.errors.front()));
        }
        report->warnings.insert(report->warnings.end(), found.warnings.begin(), found.warnings.end());
    }
    for (const ks::Warning& warning : report->warnings) {
        warn({in_file(command.file, warning)});
    }
    return file->save(report->changed);
}

} // namespace cli
