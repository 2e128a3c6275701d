#pragma once

// Prefabs as plain values, since the editor lacks the game's types that ks::Prefabs needs.

#include <keepsake/detail/inspector_host.hpp>
#include <keepsake/save.hpp>
#include <keepsake/value.hpp>

#include <map>
#include <string>
#include <vector>

namespace ks = keepsake;

namespace editor {

using Properties = ks::detail::InheritableProperties;

inline const std::string prefab_type = "ks.Prefab";
/// In a prefab's fields, `{"ks.part": index}` stands for a reference to one of its parts.
inline const std::string part_key = "ks.part";

struct Component {
    ks::Value fields;
    std::uint32_t version = 1;
    /// By name, the versions of its nested types that are not 1.
    ks::Value nested_versions = {};
};

struct PrefabPart {
    static constexpr std::size_t none = SIZE_MAX;

    /// As ks.Prefab spells it; empty for the root.
    std::string path = {};
    std::string name = {};
    std::size_t parent = none;
    std::map<std::string, Component> components = {};
    Properties properties = {};
    /// Its entity in the prefab's file. None if it is wholly left to a nested prefab.
    ks::Id source = ks::no_id;
    /// A nested prefab that it needs and that is not open, or that contains itself.
    std::string lacks = {};
};

struct Prefab {
    /// The root first, and each parent before its children.
    std::vector<PrefabPart> parts;
    /// Which of the library's files it is from.
    std::size_t file = 0;

    /// Null if there is none.
    [[nodiscard]] const PrefabPart* find(const std::string& path) const;
};

using PrefabsByName = std::map<std::string, Prefab>;

/// The states of each prefab that a save holds in its resource `ks.Prefabs`.
std::map<std::string, std::vector<Prefab>> saved_prefabs(const ks::Value& scene_data);

/// The scene as a JSON document holds it.
ks::Result<ks::Value> document_of(const ks::Scene& scene, ks::SaveOptions options = {});
/// One of the `components` of an entity in that document.
Component component_in(const ks::Value& document, const ks::Value& entry);

/// Adds a component at its own versions, whatever others of its type have, or sets the fields of the one that is there.
ks::Result<ks::EditReport> write_component(ks::Entity entity, const std::string& type, const Component& component);

/// What a part has, given its own properties, its prefab's, and its list of overrides.
Properties inherit_properties(const Properties& own, const Properties& base, const ks::Value& listed);
/// Whether ks.Prefab's `overrides` has it.
bool is_listed(const ks::Value& listed, const std::string& path);

} // namespace editor
