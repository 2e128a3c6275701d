#include "operations/level_stage.hpp"

#include "base/value_tools.hpp"
#include "format/decode.hpp"
#include "format/encode.hpp"
#include "prefab/placed_parts.hpp"
#include "prefab/prefab.hpp"
#include "prefab/prefab_record.hpp"
#include "snapshot/references.hpp"

namespace keepsake::detail {
namespace {

constexpr std::string_view narrowed_key = "only";

std::optional<LevelKeys> listed_keys(const SnapshotData& stage) {
    if (!stage.metadata.contains(narrowed_key)) {
        return std::nullopt;
    }
    LevelKeys keys;
    for_each_child(stage.metadata[narrowed_key],
                   [&](const Value& key, const PathStepView&) { keys.insert(key.as<std::string>().value_or("")); });
    return keys;
}

/// Those with one of the keys, and their parts that have no key.
std::set<Id> entities_under(const SnapshotData& stage, const LevelKeys& keys) {
    std::set<Id> keyed;
    std::set<Id> found;
    const PlacedKeys placed{stage};
    for (const auto& [id, key] : placed.entries()) {
        keyed.insert(id);
        if (keys.contains(key)) {
            found.insert(id);
        }
    }
    for_each_part(stage, [&](Id part, Id root, std::string_view) {
        if (!keyed.contains(part) && found.contains(root)) {
            found.insert(part);
        }
    });
    return found;
}

} // namespace

StageKeys keys_of_stage(ByteView stage, const Limits& limits) {
    Problems problems{{.limits = limits}};
    const Decoded decoded = read_save(stage, {}, problems);
    const SnapshotData& world = decoded.world;
    if (problems.failed()) {
        return {};
    }
    if (std::optional<LevelKeys> listed = listed_keys(world)) {
        return {std::move(*listed), true};
    }
    StageKeys found;
    const auto links = std::ranges::find_if(world.tables, [](const Table& table) { return is_link_type(*table.type); });
    const IdIndex instances = links != world.tables.end() ? IdIndex{links->ids} : IdIndex{};
    const PlacedKeys placed{world};
    for (const auto& [id, key] : placed.entries()) {
        if (instances.contains(id)) {
            found.keys.emplace(key);
        }
    }
    return found;
}

Bytes narrow_stage(ByteView stage, const LevelKeys& keys, const Limits& limits) {
    Problems problems{{.limits = limits}};
    Decoded decoded = read_save(stage, {}, problems);
    SnapshotData& world = decoded.world;
    SnapshotData linked = world;
    if (!problems.failed()) {
        read_link_key(linked, problems);
    }
    if (problems.failed()) {
        return {};
    }
    // The ids in it are its prefabs' own.
    const Value prefabs = take_record(world, prefab_record_type);

    IdMap roots;
    for_each_part(linked,
                  [&](Id part, Id root, std::string_view) { roots.emplace(part, root != no_id ? root : part); });
    const std::set<Id> own = entities_under(linked, keys);
    std::set<Id> kept_roots;
    const auto keep = [&](Id id) {
        kept_roots.insert(id_after(roots, id));
        return id;
    };
    std::ranges::for_each(own, keep);
    keep_entities(linked, [&](Id id) { return own.contains(id); });
    ReferenceMapper{keep, problems}.edit_all(linked);

    keep_entities(world, [&](Id id) { return kept_roots.contains(id_after(roots, id)); });
    drop_dangling(world, IdIndex{world.entities}, problems);
    if (!prefabs.is_null()) {
        add_record(world, prefab_record_type, prefabs);
    }
    world.metadata[narrowed_key] = Value::Array{keys.begin(), keys.end()};
    Bytes narrowed;
    static_cast<void>(
        write_save(world, {.format = Format::packed, .compress = true, .limits = limits}, problems, narrowed));
    return narrowed;
}

std::optional<std::set<Id>> narrowed_to(const SnapshotData& stage) {
    const std::optional<LevelKeys> keys = listed_keys(stage);
    return keys ? std::optional{entities_under(stage, *keys)} : std::nullopt;
}

} // namespace keepsake::detail
