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

Image image_of(const Snapshot& snapshot) {
    std::optional<Image> copy;
    const Image& image = made_comparable(SnapshotAccess::image(snapshot), copy);
    return copy ? std::move(*copy) : Image{image};
}

Result<void> check_kinds(const Three<Image>& images) {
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
void merge_header(const Sides& sides, ValueMerger& values, Image& image) {
    const Three<const Image&> from{sides.base.image(), sides.ours.image(), sides.theirs.image()};
    const auto merge_object = [&](const char* subject, auto read) {
        const auto object = [&](const Image& side) {
            Value value = read(side);
            return value.is_null() ? Value::Object{} : std::move(value);
        };
        const Three<Value> objects{object(from.base), object(from.ours), object(from.theirs)};
        Value merged =
            values.merge({no_id, subject}, {&objects.base, &objects.ours, &objects.theirs}).value_or(Value{});
        return merged.empty() ? Value{} : std::move(merged);
    };
    const Value scene = merge_object(
        "scene", [](const Image& side) { return Value::Object{{"name", side.name}, {"version", side.scene_version}}; });
    image.name = scene["name"].as<std::string>().value();
    image.scene_version = scene["version"].as<std::uint32_t>().value();
    image.unknown_keys = merge_object("document", [](const Image& side) { return side.unknown_keys; });
    image.metadata = merge_object("metadata", [](const Image& side) {
        Value metadata = side.metadata;
        for (const std::string_view key : count_keys) {
            if (Value* count = metadata.find(key)) {
                *count = 0; // They are counted anew.
            }
        }
        return metadata;
    });
    image.time = from.ours.time == from.base.time     ? from.theirs.time
                 : from.theirs.time == from.base.time ? from.ours.time
                                                      : std::max(from.ours.time, from.theirs.time);
}

/// Those counts that the metadata has.
void recount(Image& image) {
    Value metadata = image.metadata;
    count_in_metadata(image);
    for (const std::string_view key : count_keys) {
        if (Value* count = metadata.find(key)) {
            *count = image.metadata.take(key);
        }
    }
    image.metadata = std::move(metadata);
}

/// No migration will ever see what a side changed at a version that the result has left behind.
void warn_of_old_changes(const Sides& sides, std::uint32_t version, std::vector<Warning>& warnings) {
    for (const auto& [side, whose] : {std::pair{&sides.ours, "our"}, std::pair{&sides.theirs, "their"}}) {
        const Image& image = side->image();
        if (image.scene_version != version && !diff_by_id(sides.base.image(), image, false).empty()) {
            warnings.push_back(
                {ErrorCode::version_mismatch, concat(whose, " changes were made at scene version ", image.scene_version,
                                                     ", and are not migrated to version ", version, " of the result")});
        }
    }
}

IdColumn entities_in_order(const Sides& sides, const IdMap& alive) {
    IdColumn entities;
    for (const Side* side : {&sides.ours, &sides.theirs}) {
        side->image().entities.for_each([&](std::size_t, Id id) {
            if (alive.contains(id) && (side == &sides.ours || !sides.ours.has(id))) {
                entities.push_back(id);
            }
        });
    }
    return entities;
}

} // namespace

Result<MergeReport> merge(const Snapshot& base, const Snapshot& ours, const Snapshot& theirs) {
    Three<Image> images{image_of(base), image_of(ours), image_of(theirs)};
    if (const Result<void> alike = check_kinds(images); !alike) {
        return alike.error();
    }
    MergeReport result;
    Image& image = SnapshotAccess::overwrite(result.snapshot);
    // Sides that agree in everything made the same additions, with or without guids.
    if (diff_by_id(images.ours, images.theirs, false).empty()) {
        image = std::move(images.ours);
        return result;
    }

    const MergeIds ids{images.base, images.ours, images.theirs};
    const Sides sides{{Side{images.base}, Side{images.ours}, Side{images.theirs}}};
    Conflicts conflicts{sides};
    IdMap parents = merge_parents(sides, conflicts);
    const std::set<Id> spared = merge_deletions(sides, parents, conflicts);
    ValueMerger values{sides, spared, conflicts};

    image.is_plain_data = images.ours.is_plain_data;
    image.entities = entities_in_order(sides, parents);
    merge_header(sides, values, image);
    fill_tables(sides, merge_parts(sides, parents, values, conflicts), image);
    if (Table links = merge_siblings(sides, parents, conflicts); links.size() != 0) {
        image.tables.push_back(std::move(links));
    }
    recount(image);

    Problems unheard{{}};
    image.may_dangle = true;
    drop_dangling(image, IdIndex{image.entities}, unheard);
    const IdMap new_ids = ids.settle(sides, image.entities, result.warnings);
    renumber(image, new_ids);
    result.conflicts = conflicts.finish(new_ids);
    warn_of_old_changes(sides, image.scene_version, result.warnings);
    return result;
}

} // namespace keepsake
