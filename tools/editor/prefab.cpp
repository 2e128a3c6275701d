#include "prefab.hpp"

#include "values.hpp"

#include <keepsake/scene.hpp>
#include <keepsake/schema_file.hpp>

#include <algorithm>

namespace editor {
namespace {

/// It has no parts if the record is not sound.
Prefab saved_state(const ks::Value& state) {
    Prefab prefab;
    for (const ks::Value& entry : elements_of(state["parts"])) {
        const ks::Value& properties = entry["properties"];
        PrefabPart part{.path = text_of(entry["path"]),
                        .name = text_of(entry["name"]),
                        .parent = entry["parent"].as<std::size_t>().value_or(PrefabPart::none),
                        .properties = {!properties.contains("inactive"), !properties.contains("disabled"),
                                       properties["tag"].as<std::int64_t>().value_or(0),
                                       properties["updateOrder"].as<std::int32_t>().value_or(0)}};
        if (part.path.empty() != prefab.parts.empty() ||
            (!prefab.parts.empty() && part.parent >= prefab.parts.size())) {
            return {};
        }
        for (const auto& [type, fields] : members_of(entry["components"])) {
            ks::Value versions = state["versions"][type];
            const std::uint32_t version = versions.take(type).as<std::uint32_t>().value_or(1);
            if (!type.starts_with("ks.")) {
                part.components[type] = {fields, version, std::move(versions)};
            }
        }
        prefab.parts.push_back(std::move(part));
    }
    return prefab;
}

} // namespace

const PrefabPart* Prefab::find(const std::string& path) const {
    const auto found = std::ranges::find(parts, path, &PrefabPart::path);
    return found != parts.end() ? &*found : nullptr;
}

std::map<std::string, std::vector<Prefab>> saved_prefabs(const ks::Value& scene_data) {
    std::map<std::string, std::vector<Prefab>> prefabs;
    for (const auto& [name, states] : members_of(scene_data["ks.Prefabs"]["prefabs"])) {
        for (const ks::Value& state : elements_of(states)) {
            prefabs[name].push_back(saved_state(state));
        }
    }
    return prefabs;
}

ks::Result<ks::Value> document_of(const ks::Scene& scene, ks::SaveOptions options) {
    options.format = ks::Format::json;
    options.metadata = options.scene_data = false;
    ks::Bytes bytes;
    const ks::Result<ks::SaveReport> saved = scene.save(bytes, options);
    return saved ? ks::from_json(bytes) : saved.error();
}

Component component_in(const ks::Value& document, const ks::Value& entry) {
    Component component{entry["data"], entry["version"].as<std::uint32_t>().value_or(1)};
    for (const ks::Value& type : elements_of(document["componentTypeRegistry"])) {
        if (type["typeName"] == entry["type"] && type["version"] == ks::Value{component.version}) {
            component.nested_versions = type["types"];
        }
    }
    return component;
}

ks::Result<ks::EditReport> write_component(ks::Entity entity, const std::string& type, const Component& component) {
    if (entity.has(type)) {
        return entity.write(type, component.fields);
    }
    // A write takes the versions of a new component from a schema file, so this one says just those.
    const auto described = [](const char* role, const ks::Value& version) {
        return ks::Value::Object{{"role", role}, {"version", version}, {"fields", ks::Value::Object{}}};
    };
    ks::Value content = ks::Value::Object{{"keepsakeSchema", 1}, {"scene", ks::Value::Object{{"version", 1}}}};
    content["types"][type] = described("component", component.version);
    for (const auto& [name, version] : members_of(component.nested_versions)) {
        content["types"][name] = described("struct", version);
        content["types"][type]["fields"][name]["type"] = name;
    }
    const ks::Result<ks::SchemaFile> versions = ks::SchemaFile::open(ks::to_json(content), {.source = type});
    return versions ? entity.write(type, component.fields, {.schema_file = &*versions}) : versions.error();
}

Properties inherit_properties(const Properties& own, const Properties& base, const ks::Value& listed) {
    // A file cannot tell a default from an absent property, so a default counts only if it is listed.
    return {own.active && (base.active || is_listed(listed, "@inactive")),
            own.enabled && (base.enabled || is_listed(listed, "@disabled")),
            own.tag != 0 || is_listed(listed, "@tag") ? own.tag : base.tag,
            own.update_order != 0 || is_listed(listed, "@updateOrder") ? own.update_order : base.update_order};
}

bool is_listed(const ks::Value& listed, const std::string& path) {
    return std::ranges::any_of(elements_of(listed), [&](const ks::Value& entry) { return text_of(entry) == path; });
}

} // namespace editor
