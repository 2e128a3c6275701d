#include "commands.hpp"
#include "destination.hpp"
#include "files.hpp"

#include <keepsake/salvage.hpp>
#include <keepsake/text.hpp>

namespace cli {

Exit run(const Salvage& command) {
    if (is_same_file(command.input, command.output.file)) {
        return fail_usage("OUT is the damaged file, which may hold more than can be salvaged; name another");
    }
    const std::optional<Destination> destination = Destination::of(command.output);
    if (!destination) {
        return Exit::trouble;
    }
    const ks::Result<ks::Bytes> bytes = read_damaged_input(command.input);
    ks::Snapshot snapshot;
    const ks::Result<ks::SalvageReport> report =
        bytes ? ks::salvage(*bytes, snapshot, {.source = source_name(command.input)}) : bytes.error();
    if (!report) {
        return fail(report.error());
    }
    warn(report->warnings);
    if (const Exit written = destination->write(snapshot); written != Exit::success) {
        return written;
    }
    std::string list = report->lost.empty() ? ks::printable(source_name(command.input)) + ": nothing is lost\n" : "";
    for (const ks::LostSection& section : report->lost) {
        list += ks::printable(section.message) + "\n";
    }
    if (is_standard_output(command.output.file)) {
        print_aside(list);
        return Exit::success;
    }
    return print(list);
}

} // namespace cli
