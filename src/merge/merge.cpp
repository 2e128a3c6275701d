#include "base/text.hpp"
#include "delta/diff.hpp"
#include "merge/deletions.hpp"
#include "merge/hierarchy.hpp"
#include "merge/ids.hpp"
#include "merge/parts.hpp"
#include "merge/tables.hpp"
#include "snapshot/comparable.hpp"
#include "snapshot/references.hpp"

#include <keepsake/merge.hpp>

#include <algorithm>
#include <array>

namespace keepsake {
namespace {

using namespace detail;

constexpr std::array<std::string_view, 2> count_keys{"entityCount", "componentTypeCount"};

SnapshotData image_of(const Snapshot& snapshot) {
    std::optional<SnapshotData> copy;
    const SnapshotData& world = made_comparable(SnapshotAccess::content(snapshot, copy), copy);
    return copy ? std::move(*copy) : SnapshotData{world};
}

Result<void> check_kinds(const Three<SnapshotData>& images) {
    const auto& [base, ours, theirs] = images;
    const bool has_base = !base.entities.empty() || !base.tables.empty() || !base.data.empty();
    if (ours.is_plain_data != theirs.is_plain_data || (has_base && base.is_plain_data != ours.is_plain_data)) {
        return Error{ErrorCode::wrong_kind, "a scene cannot be merged with plain data"};
    }
    if (ours.is_plain_data && ours.tables.front().type->name != theirs.tables.front().type->name) {
        return Error{ErrorCode::wrong_kind,
                     concat("plain data of type ", quote(ours.tables.front().type->name),
                            " cannot be merged with that of type ", quote(theirs.tables.front().type->name))};
    }
    return {};
}

/// The name, version, time, metadata and unknown keys.
void merge_header(const Sides& sides, ValueMerger& values, SnapshotData& world) {
    const Three<const SnapshotData&> from{sides.base.world(), sides.ours.world(), sides.theirs.world()};
    const auto merge_object = [&](const char* subject, auto read) {
        const auto object = [&](const SnapshotData& side) {
            Value value = read(side);
            return value.is_null() ? Value::Object{} : std::move(value);
        };
        const Three<Value> objects{object(from.base), object(from.ours), object(from.theirs)};
        Value merged =
            values.merge({no_id, subject}, {&objects.base, &objects.ours, &objects.theirs}).value_or(Value{});
        return merged.empty() ? Value{} : std::move(merged);
    };
    const Value scene = merge_object("scene", [](const SnapshotData& side) {
        return Value::Object{{"name", side.name}, {"version", side.scene_version}};
    });
    world.name = scene["name"].as<std::string>().value();
    world.scene_version = scene["version"].as<std::uint32_t>().value();
    world.unknown_keys = merge_object("document", [](const SnapshotData& side) { return side.unknown_keys; });
    world.metadata = merge_object("metadata", [](const SnapshotData& side) {
        Value metadata = side.metadata;
        for (const std::string_view key : count_keys) {
            if (Value* count = metadata.find(key)) {
                *count = 0; // They are counted anew.
            }
        }
        return metadata;
    });
    world.time = from.ours.time == from.base.time     ? from.theirs.time
                 : from.theirs.time == from.base.time ? from.ours.time
                                                      : std::max(from.ours.time, from.theirs.time);
}

/// Those counts that the metadata has.
void recount(SnapshotData& world) {
    Value metadata = world.metadata;
    count_in_metadata(world);
    for (const std::string_view key : count_keys) {
        if (Value* count = metadata.find(key)) {
            *count = world.metadata.take(key);
        }
    }
    world.metadata = std::move(metadata);
}

/// No migration will ever see what a side changed at a version that the result has left behind.
void warn_of_old_changes(const Sides& sides, std::uint32_t version, std::vector<Warning>& warnings) {
    for (const auto& [side, whose] : {std::pair{&sides.ours, "our"}, std::pair{&sides.theirs, "their"}}) {
        const SnapshotData& world = side->world();
        if (world.scene_version != version && !diff_by_id(sides.base.world(), world, false).empty()) {
            warnings.push_back(
                {ErrorCode::version_mismatch, concat(whose, " changes were made at scene version ", world.scene_version,
                                                     ", and are not migrated to version ", version, " of the result")});
        }
    }
}

IdColumn entities_in_order(const Sides& sides, const IdMap& alive) {
    IdColumn entities;
    for (const Side* side : {&sides.ours, &sides.theirs}) {
        side->world().entities.for_each([&](std::size_t, Id id) {
            if (alive.contains(id) && (side == &sides.ours || !sides.ours.has(id))) {
                entities.push_back(id);
            }
        });
    }
    return entities;
}

} // namespace

Result<MergeReport> merge(const Snapshot& base, const Snapshot& ours, const Snapshot& theirs) {
    Three<SnapshotData> images{image_of(base), image_of(ours), image_of(theirs)};
    if (const Result<void> alike = check_kinds(images); !alike) {
        return alike.error();
    }
    MergeReport result;
    SnapshotData& world = SnapshotAccess::overwrite(result.snapshot);
    // Sides that agree in everything made the same additions, with or without guids.
    if (diff_by_id(images.ours, images.theirs, false).empty()) {
        world = std::move(images.ours);
        return result;
    }

    const MergeIds ids{images.base, images.ours, images.theirs};
    Sides sides{{Side{images.base}, Side{images.ours}, Side{images.theirs}}};
    Conflicts conflicts{sides};
    sides.disputed = find_disputes(sides, ids.doubts(), conflicts);
    IdMap parents = merge_parents(sides, conflicts);
    const std::set<Id> spared = merge_deletions(sides, parents, conflicts);
    ValueMerger values{sides, spared, conflicts};

    world.is_plain_data = images.ours.is_plain_data;
    const SharedRecordPtr& theirs_record = images.theirs.record;
    world.record = images.ours.record ? images.ours.record : theirs_record;
    world.record = theirs_record ? world.record->joined_with(*theirs_record) : world.record;
    world.entities = entities_in_order(sides, parents);
    merge_header(sides, values, world);
    fill_tables(sides, parents, merge_parts(sides, parents, values, conflicts), world);
    if (Table links = merge_siblings(sides, parents, conflicts); links.size() != 0) {
        world.tables.push_back(std::move(links));
    }
    recount(world);

    Problems unheard{{}};
    world.may_dangle = true;
    drop_dangling(world, IdIndex{world.entities}, unheard);
    const IdMap new_ids = ids.settle(sides, world.entities, result.warnings);
    world.made_up_ids = still_made_up(sides, world.entities);
    renumber(world, new_ids);
    result.conflicts = conflicts.finish(new_ids);
    warn_of_old_changes(sides, world.scene_version, result.warnings);
    return result;
}

} // namespace keepsake
