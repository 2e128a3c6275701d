#include "clipboard.hpp"

#include "subtrees.hpp"
#include "values.hpp"

#include <algorithm>

namespace editor {
namespace {

/// `=2` names a state of the prefab in the record of the file that it came from.
ks::Result<void> forget_saved_state(ks::Entity entity) {
    ks::Value link = entity.has(prefab_type) ? entity.read(prefab_type).value_or({}) : ks::Value{};
    auto* listed = link.contains("overrides") ? link["overrides"].get_if<ks::Value::Set>() : nullptr;
    if (listed == nullptr ||
        std::erase_if(listed->elements, [](const ks::Value& path) { return text_of(path).starts_with('='); }) == 0) {
        return {};
    }
    const ks::Result<ks::EditReport> written = entity.write(prefab_type, link);
    return written ? ks::Result<void>{} : written.error();
}

} // namespace

ks::Result<Clip> copy_entities(const Instances& instances, const Map& map, std::span<const ks::Entity> entities) {
    if (entities.empty()) {
        return ks::Error{ks::ErrorCode::invalid_argument, "nothing is selected"};
    }
    std::unordered_set<ks::Entity> copied;
    for (const ks::Entity entity : entities) {
        if (!copied.contains(entity)) {
            const std::vector<ks::Entity> subtree = with_all_below(entity);
            copied.insert(subtree.begin(), subtree.end());
        }
    }
    const ks::Scene& scene = entities.front().scene();
    ks::Bytes bytes;
    const ks::Result<ks::SaveReport> saved =
        scene.save(bytes, {.metadata = false,
                           .entities = [&](ks::Entity entity) { return copied.contains(entity); },
                           .scene_data = false});
    ks::Scene clip{scene.schema()};
    if (const ks::Result<ks::LoadReport> loaded = saved ? clip.load(bytes) : saved.error(); !loaded) {
        return loaded.error();
    }
    clip.set_name("");

    Instances in_clip{clip, instances};
    for (const ks::Entity entity : copied) {
        const ks::Entity copy = clip.find(entity.id());
        ks::Result<void> done = instances.unlink_stray(entity, copy, copied);
        const std::size_t index = map.index_of(entity.id());
        if (const Marker* marker = index != Marker::none ? &map.markers()[index] : nullptr;
            done && marker != nullptr && marker->parent != Marker::none && map.children_are_offsets() &&
            !copied.contains(map.markers()[marker->parent].entity)) {
            done = write_position(in_clip, copy, *marker->looks->position, marker->world);
        }
        if (done = done ? forget_saved_state(copy) : done; !done) {
            return done.error();
        }
    }
    const ks::Result<ks::SaveReport> written = clip.save(bytes, {.format = ks::Format::json, .pretty = true});
    if (!written) {
        return written.error();
    }
    const auto dangles = [](const ks::Warning& warning) {
        return warning.code == ks::ErrorCode::dangling_reference &&
               warning.message.find(prefab_type) == std::string::npos;
    };
    return Clip{std::string{ks::ByteView{bytes}.text()}, copied.size(), std::ranges::any_of(saved->warnings, dangles)};
}

ks::Result<std::vector<ks::Entity>> paste_entities(ks::Scene& scene, std::string_view text) {
    const ks::Result<ks::LoadReport> loaded =
        scene.load(text, {.strategy = ks::Strategy::merge, .scene_data = false, .source = "the clipboard"});
    if (!loaded) {
        return loaded.error();
    }
    std::vector<ks::Entity> roots = loaded->entities;
    std::erase_if(roots, [](ks::Entity entity) { return static_cast<bool>(entity.parent()); });
    if (roots.empty()) {
        return ks::Error{ks::ErrorCode::not_found, "the clipboard: this scene has no entities"};
    }
    return roots;
}

} // namespace editor
