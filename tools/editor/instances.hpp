#pragma once

#include "field_overrides.hpp"
#include "prefab.hpp"

#include <keepsake/scene.hpp>
#include <keepsake/schema_file.hpp>

#include <optional>
#include <unordered_set>

namespace editor {

/// Shows and edits the prefab instances of a verbatim scene as whole entities, though it holds only their overrides.
/// Inherited values come from the library or, failing that, from the prefabs that a save holds.
class Instances : public ks::detail::InspectorHost {
public:
    /// The prefabs must outlive it, and may change between calls.
    Instances(ks::Scene& scene, const PrefabsByName& prefabs, std::optional<ks::SchemaFile> schema);
    /// For another scene, with the prefabs that `like` has.
    Instances(ks::Scene& scene, const Instances& like);

    /// An entity's ks.Prefab. It lasts until the prefabs change.
    struct Link {
        ks::Value fields;
        std::string name;
        std::string path;
        /// Null if the prefab, or this part of it, is not known.
        const Prefab* prefab = nullptr;
        const PrefabPart* base = nullptr;

        [[nodiscard]] bool lists(const std::string& entry) const { return is_listed(fields["overrides"], entry); }
    };
    /// Nothing for an entity that has all its data.
    [[nodiscard]] std::optional<Link> link_of(ks::Entity entity) const;

    // instances.cpp: reading.
    [[nodiscard]] std::vector<std::string> components(ks::Entity entity) const override;
    [[nodiscard]] std::uint32_t version(ks::Entity entity, const std::string& type) const override;
    [[nodiscard]] ks::Result<ks::Value> read(ks::Entity entity, const std::string& type) const override;
    [[nodiscard]] Properties properties(ks::Entity entity) const override;
    [[nodiscard]] std::optional<ks::detail::InstanceFacts> instance(ks::Entity entity) const override;
    /// Null unless it is a part whose root is there.
    [[nodiscard]] static ks::Entity root_of(ks::Entity part);
    /// Whether it is a part of an instance, other than the root.
    [[nodiscard]] static bool is_inner_part(ks::Entity entity);
    /// The one of its own components that an override such as `Fish.goal.x` lies in; empty if there is none.
    [[nodiscard]] static std::string type_in(ks::Entity entity, const std::string& path);

    // instance_edits.cpp: overrides.
    ks::Result<ks::EditReport> write(ks::Entity entity, const std::string& type, const ks::Value& fields,
                                     const ks::EditOptions& options) override;
    bool remove(ks::Entity entity, const std::string& type) override;
    void destroy(ks::Entity entity) override;
    ks::Result<void> set_properties(ks::Entity entity, const Properties& wanted) override;
    ks::Result<void> revert(ks::Entity entity, const std::string& path) override;

    // instance_parts.cpp: whole instances. On failure they may have done a part of their work.
    /// A new root with the prefab's name, its parts, and no overrides.
    ks::Result<ks::Entity> spawn(const std::string& prefab);
    /// Makes an entity of each part that the file leaves to the prefab, so that it can be overridden. Returns them.
    ks::Result<std::vector<ks::Entity>> add_parts(ks::Entity root);
    /// Gives `target` all that `part` inherits. It is `part`, or a copy of it in any scene.
    ks::Result<void> write_inherited(ks::Entity part, ks::Entity target) const;
    /// For a copy of a part: unless the part's root is among `copied`, it becomes a plain entity.
    ks::Result<void> unlink_stray(ks::Entity part, ks::Entity copy, const std::unordered_set<ks::Entity>& copied) const;

private:
    /// Null if the entity does not have that component from its prefab.
    [[nodiscard]] const Component* inherited(ks::Entity entity, const Link& link, const std::string& type) const;
    [[nodiscard]] const Prefab* saved_state(const Link& link) const;
    /// With references to the instance's own parts.
    [[nodiscard]] static ks::Value fields_for(ks::Entity entity, const Link& link, const Component& base);
    /// By their paths.
    [[nodiscard]] static std::map<std::string, ks::Entity> parts_of(ks::Entity root);

    ks::Scene& scene_;
    const PrefabsByName& prefabs_;
    std::optional<ks::SchemaFile> schema_;
    std::map<std::string, std::vector<Prefab>> saved_;
};

} // namespace editor
