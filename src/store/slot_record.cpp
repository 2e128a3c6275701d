#include "store/slot_record.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "layout/value_codec.hpp"

namespace keepsake::detail {
namespace {

bool is_sound(const Thumbnail& thumbnail) {
    const std::size_t size = thumbnail.pixels.size();
    return size != 0 && size % 4 == 0 && size / 4 == std::uint64_t{thumbnail.width} * thumbnail.height;
}

} // namespace

void add_slot_record(const SlotSaveOptions& slot, SnapshotData& world, Problems& problems) {
    Value& record = world.metadata[slot_key] = Value::Object{{"title", slot.title}};
    if (slot.metadata.kind() == Value::Kind::object) {
        record["metadata"] = slot.metadata;
    } else if (!slot.metadata.is_null()) {
        problems.fail(mismatch("an object", slot.metadata), {.subject = "the slot's metadata"});
    }
    if (const std::optional<Thumbnail>& thumbnail = slot.thumbnail; thumbnail && is_sound(*thumbnail)) {
        record["thumbnail"] =
            Value::Object{{"width", thumbnail->width}, {"height", thumbnail->height}, {"pixels", thumbnail->pixels}};
    } else if (thumbnail) {
        problems.fail({ErrorCode::invalid_argument,
                       concat("a thumbnail needs at least one pixel, and 4 bytes for each, but this one is ",
                              thumbnail->width, " by ", thumbnail->height, " and has ", thumbnail->pixels.size())});
    }
    const Limits& limits = problems.limits();
    if (std::optional<Fault> fault = find_unloadable(world.metadata, scene_value_levels(limits), limits)) {
        problems.fail(std::move(fault->error), {.subject = "metadata", .path = std::move(fault->path)});
    }
}

void mark_as_refused(SnapshotData& world) {
    world.metadata[slot_key]["refused"] = true;
}

bool is_marked_as_refused(const Value& metadata) {
    return metadata[slot_key]["refused"] == true;
}

SlotInfo describe_slot(std::string_view name, std::size_t backup, SaveInfo save) {
    SlotInfo info;
    info.refused = is_marked_as_refused(save.metadata);
    const Value record = save.metadata.take(slot_key);
    info.name = name;
    info.title = record["title"].as<std::string>().value_or({});
    info.time = save.time;
    info.scene_name = std::move(save.scene_name);
    info.scene_version = save.scene_version;
    info.entity_count = save.entity_count;
    info.backup = backup;
    if (!save.metadata.empty()) {
        info.metadata = std::move(save.metadata);
    }
    if (const auto* members = record["metadata"].get_if<Value::Object>()) {
        for (const auto& [key, value] : *members) {
            info.metadata[key] = value;
        }
    }
    const Value& picture = record["thumbnail"];
    Thumbnail thumbnail{picture["width"].as<std::uint32_t>().value_or(0),
                        picture["height"].as<std::uint32_t>().value_or(0), picture["pixels"].as<Bytes>().value_or({})};
    if (is_sound(thumbnail)) {
        info.thumbnail = std::move(thumbnail);
    }
    return info;
}

} // namespace keepsake::detail
