#include "change_view.hpp"
#include "commands.hpp"
#include "content.hpp"
#include "destination.hpp"
#include "git.hpp"

#include <keepsake/inspect.hpp>

#include <algorithm>

namespace cli {
namespace {

/// An empty scene or, beside plain data, data of that type without fields.
ks::Bytes nothing_like(ks::ByteView save) {
    const ks::SaveInfo info = ks::inspect(save).value_or({});
    const std::string json = ks::to_json(info.data_type.empty() ? ks::Value::Object{{"entities", ks::Value::Array{}}}
                                                                : ks::Value::Object{{"type", info.data_type},
                                                                                    {"version", info.scene_version},
                                                                                    {"data", ks::Value::Object{}}});
    const ks::ByteView bytes{json};
    return {bytes.begin(), bytes.end()};
}

ks::Result<ks::Delta> compare(const Diff& command) {
    const auto read = [](const std::string& file) { return is_absent_side(file) ? ks::Bytes{} : read_input(file); };
    const ks::Result<ks::Bytes> old_bytes = read(command.before);
    const ks::Result<ks::Bytes> new_bytes = read(command.after);
    if (!old_bytes || !new_bytes) {
        return (old_bytes ? new_bytes : old_bytes).error();
    }
    const auto decode = [](const std::string& file, const ks::Result<ks::Bytes>& bytes, ks::ByteView other) {
        return is_absent_side(file) ? decode_input<ks::Snapshot>(file, nothing_like(other))
                                    : decode_input<ks::Snapshot>(file, bytes);
    };
    const ks::Result<ks::Snapshot> before = decode(command.before, old_bytes, *new_bytes);
    const ks::Result<ks::Snapshot> after = before ? decode(command.after, new_bytes, *old_bytes) : before;
    return after ? ks::diff(*before, *after, {.keep_old_values = true}) : after.error();
}

} // namespace

Exit run(const Diff& command) {
    if (reads_standard_input_twice({command.before, command.after})) {
        return fail_usage("standard input cannot be both A and B");
    }
    const DiffView& view = command.view;
    if (command.writes_delta && !view.ignored.empty()) {
        return fail_usage("--ignore cannot go with --output: a delta has every change");
    }
    if (command.writes_delta && view.json && is_standard_output(command.output.file)) {
        return fail_usage("--json and the delta cannot both go to standard output");
    }
    if (std::ranges::any_of(view.ignored,
                            [](const std::string& name) { return name.empty() || name.ends_with('.'); })) {
        return fail_usage("--ignore needs a type or a field, such as Transform or Transform.x");
    }
    const std::optional<Destination> destination =
        command.writes_delta ? Destination::of(command.output) : std::nullopt;
    if (command.writes_delta && !destination) {
        return Exit::trouble;
    }
    const ks::Result<ks::Delta> delta = compare(command);
    if (!delta) {
        return fail(delta.error());
    }
    const Exit verdict = delta->empty() ? Exit::success : Exit::invalid;
    if (destination) {
        const Exit written = destination->write(*delta);
        if (written != Exit::success || is_standard_output(command.output.file)) {
            return std::max(written, verdict);
        }
    }
    std::vector<ks::Change> changes = delta->changes();
    drop_ignored(changes, view.ignored);
    return std::max(print(view.json ? changes_as_json(changes) : changes_as_lines(changes)),
                    changes.empty() && !view.ignored.empty() ? Exit::success : verdict);
}

} // namespace cli
