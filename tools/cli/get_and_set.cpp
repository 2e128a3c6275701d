#include "content.hpp"
#include "edit_commands.hpp"
#include "edited_file.hpp"

#include <keepsake/lookup.hpp>

namespace cli {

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
    const ks::Result<ks::SetValueReport> report = ks::set_value(file->content(), command.path, *value);
    if (!report) {
        return fail(in_file(command.file, report.error()));
    }
    for (const ks::Warning& warning : report->warnings) {
        warn({in_file(command.file, warning)});
    }
    return file->save(report->changed);
}

} // namespace cli
