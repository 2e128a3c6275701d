#include "condition.hpp"
#include "content.hpp"
#include "edit_commands.hpp"
#include "edited_file.hpp"

#include <keepsake/text.hpp>

#include <algorithm>

namespace cli {
namespace {

std::string list_entities(const std::vector<ks::FoundEntity>& entities, bool as_json) {
    std::string lines;
    ks::Value json = ks::Value::Array{};
    for (const ks::FoundEntity& entity : entities) {
        const auto id = static_cast<std::uint64_t>(entity.id);
        if (as_json) {
            json.push_back(ks::Value::Object{{"id", id}, {"name", entity.name}});
        } else {
            lines.append("#").append(std::to_string(id)).append(entity.name.empty() ? "" : "\t");
            lines.append(ks::printable(entity.name)).append("\n");
        }
    }
    return as_json ? ks::to_json(json, true) + "\n" : lines;
}

} // namespace

Exit run(const Find& command) {
    ks::EntityFilter filter{command.name, command.types};
    for (const std::string& condition : command.conditions) {
        ks::Result<ks::FieldTest> test = parse_condition(condition);
        if (!test) {
            return fail_usage(test.error().message);
        }
        filter.tests.push_back(std::move(*test));
    }
    const ks::Result<ks::Snapshot> snapshot = decode_input<ks::Snapshot>(command.file, read_input(command.file));
    std::vector<ks::Warning> warnings;
    const ks::Result<std::vector<ks::FoundEntity>> found =
        snapshot ? ks::find_entities(*snapshot, filter, &warnings) : snapshot.error();
    if (!found) {
        return fail(found.error());
    }
    for (const ks::Warning& warning : warnings) {
        warn({in_file(command.file, warning)});
    }
    return std::max(print(list_entities(*found, command.json)), found->empty() ? Exit::invalid : Exit::success);
}

} // namespace cli
