// The half of <keepsake/lookup.hpp> that reads.

#include "base/text.hpp"
#include "operations/inherited_values.hpp"

#include <keepsake/lookup.hpp>

namespace keepsake {
using namespace detail;

Result<Value> get_value(const Snapshot& snapshot, std::string_view path) {
    const Result<TextPath> parsed = parse_text_path(path);
    if (!parsed) {
        return parsed.error();
    }
    std::optional<SnapshotData> copy;
    const SnapshotData& world = SnapshotAccess::content(snapshot, copy);
    const SnapshotParts parts{world};
    const InheritedValues inherited{world, parts};
    Result<SnapshotPart> part = parts.find(*parsed);
    const Id entity = part ? part->entity : part.error().entity;
    if (auto whole = entity != no_id ? inherited.of_entity(entity, parsed->steps) : std::nullopt) {
        part = std::move(*whole);
    }
    const Reached reached = part ? follow_steps(part->value, part->rest) : Reached{};
    if (part && reached.rest.empty()) {
        return std::move(*reached.value);
    }
    Error error = part ? dead_end(reached) : part.error();
    if (inherited.is_unrecorded(entity)) {
        error.message +=
            concat("; the file does not say what it inherits from the prefab ", quote(inherited.prefab_of(entity)));
    }
    return Error{error.code, concat(printable(path), ": ", error.message), entity};
}

Result<std::vector<FoundEntity>> find_entities(const Snapshot& snapshot, const EntityFilter& filter,
                                               std::vector<Warning>* warnings) {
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
    const InheritedValues inherited{world, parts};
    enum class Match : std::uint8_t { passes, lacks, fails };
    const auto match_of = [&](Id id) {
        if (filter.name && parts.name_of(id) != *filter.name) {
            return Match::fails;
        }
        const auto has = [&](const std::string& type) { return inherited.has_component(id, type); };
        // The library's own components are never inherited.
        const auto is_built_in = [](std::string_view name) { return name.starts_with("ks."); };
        Match match = Match::passes;
        for (const std::string& type : filter.components) {
            match = std::max(match, has(type) ? Match::passes : is_built_in(type) ? Match::fails : Match::lacks);
        }
        for (std::size_t i = 0; i < paths.size() && match != Match::fails; ++i) {
            std::optional<SnapshotPart> part = inherited.of_entity(id, paths[i]);
            const Reached reached = part ? follow_steps(part->value, part->rest) : Reached{};
            const FieldTest& test = filter.tests[i];
            if (!part || !reached.rest.empty()) {
                match = is_built_in(test.path) ? Match::fails : Match::lacks;
            } else if (test.accepts && !test.accepts(*reached.value)) {
                match = Match::fails;
            }
        }
        return match;
    };
    std::vector<FoundEntity> found;
    std::size_t undecided = 0;
    world.entities.for_each([&](std::size_t, Id id) {
        if (const Match match = match_of(id); match == Match::passes) {
            found.push_back({id, std::string{parts.name_of(id)}});
        } else if (match == Match::lacks && inherited.is_unrecorded(id)) {
            ++undecided;
        }
    });
    if (undecided != 0 && warnings != nullptr) {
        warnings->push_back(
            {ErrorCode::not_found, concat(undecided, undecided == 1 ? " more entity" : " more entities",
                                          " may match: the file does not say what its prefab instances inherit")});
    }
    std::ranges::sort(found, {}, &FoundEntity::id);
    return found;
}

} // namespace keepsake
