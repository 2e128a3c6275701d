#include "commands.hpp"
#include "content.hpp"
#include "destination.hpp"
#include "git.hpp"
#include "three_way.hpp"

#include <algorithm>

namespace cli {

namespace {

/// Git leaves our side in the working tree, and adding that would drop theirs. It refuses a binary file by itself.
void merge_by_lines(const Merge& command) {
    const ks::Result<ks::Bytes> before = read_as_is(command.ours);
    static_cast<void>(ask_git({"merge-file", "-q", "-L", "ours", "-L", "base", "-L", "theirs", "--", command.ours,
                               command.base, command.theirs}));
    if (const ks::Result<ks::Bytes> after = read_as_is(command.ours); before && after && *before != *after) {
        warn({{ks::ErrorCode::ambiguous, command.name + ": it is merged by lines instead; check it before git add"}});
    }
}

} // namespace

Exit run(const Merge& command) {
    if (reads_standard_input_twice({command.base, command.ours, command.theirs})) {
        return fail_usage("standard input can be only one of BASE, OURS and THEIRS");
    }
    const auto name = [&](const std::string& file, const char* side) {
        return command.name.empty() ? file : command.name + " (" + side + ")";
    };
    const ks::Result<ThreeWay> versions = ThreeWay::open(
        {name(command.base, "base"), is_absent_side(command.base) ? ks::Bytes{} : read_as_is(command.base)},
        {name(command.ours, "ours"), read_as_is(command.ours)},
        {name(command.theirs, "theirs"), read_as_is(command.theirs)});
    const ks::Result<ks::MergeReport> merged = versions ? versions->merge(command.resolution) : versions.error();
    if (!merged) {
        const Exit failed = fail(merged.error());
        if (!versions && !command.name.empty() && is_same_file(command.output.file, command.ours)) {
            merge_by_lines(command);
        }
        return failed;
    }
    const std::optional<Destination> destination = Destination::of(command.output, command.ours, versions->our_bytes);
    if (!destination) {
        return Exit::trouble;
    }
    warn(merged->warnings);
    const std::string lines = versions->list(*merged, command.resolution);
    if (const Exit written = destination->write_merged(merged->snapshot, *versions);
        written != Exit::success || lines.empty()) {
        return written;
    }
    const Exit verdict = command.resolution.settles() ? Exit::success : Exit::invalid;
    if (is_standard_output(command.output.file)) {
        print_aside(lines);
        return verdict;
    }
    return std::max(print(lines), verdict);
}

} // namespace cli
