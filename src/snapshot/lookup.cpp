// The half of <keepsake/lookup.hpp> that reads.

#include "base/text.hpp"
#include "snapshot/snapshot_parts.hpp"

#include <keepsake/lookup.hpp>

namespace keepsake {
using namespace detail;

Result<Value> get_value(const Snapshot& snapshot, std::string_view path) {
    const Result<TextPath> parsed = parse_text_path(path);
    if (!parsed) {
        return parsed.error();
    }
    std::optional<SnapshotData> copy;
    Result<SnapshotPart> part = SnapshotParts{SnapshotAccess::content(snapshot, copy)}.find(*parsed);
    const Reached reached = part ? follow_steps(part->value, part->rest) : Reached{};
    if (part && reached.rest.empty()) {
        return std::move(*reached.value);
    }
    const Error error = part ? dead_end(reached) : part.error();
    return Error{error.code, concat(printable(path), ": ", error.message), part ? part->entity : error.entity};
}

Result<std::vector<FoundEntity>> find_entities(const Snapshot& snapshot, const EntityFilter& filter) {
    std::vector<Path> paths;
    for (const FieldTest& test : filter.tests) {
        Result<Path> steps = parse_steps(test.path);
        if (!steps) {
            return steps.error();
        }
        paths.push_back(std::move(*steps));
    }
    std::optional<SnapshotData> copy;
    const SnapshotData& world = SnapshotAccess::content(snapshot, copy);
    const SnapshotParts parts{world};
    const auto passes_tests = [&](Id id) {
        for (std::size_t i = 0; i < paths.size(); ++i) {
            std::optional<SnapshotPart> part = parts.of_entity(id, paths[i]);
            const Reached reached = part ? follow_steps(part->value, part->rest) : Reached{};
            const auto& accepts = filter.tests[i].accepts;
            if (!part || !reached.rest.empty() || (accepts && !accepts(*reached.value))) {
                return false;
            }
        }
        return true;
    };
    std::vector<FoundEntity> found;
    world.entities.for_each([&](std::size_t, Id id) {
        const auto has = [&](const std::string& type) { return parts.has_component(id, type); };
        if ((!filter.name || parts.name_of(id) == *filter.name) && std::ranges::all_of(filter.components, has) &&
            passes_tests(id)) {
            found.push_back({id, std::string{parts.name_of(id)}});
        }
    });
    std::ranges::sort(found, {}, &FoundEntity::id);
    return found;
}

} // namespace keepsake
