#pragma once

#include "scene/scene_state.hpp"
#include "schema/built_in.hpp"

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <string>

namespace keepsake::detail {

/// One state of a prefab. It never changes, so instances can be held against the one that made them.
class PrefabRevision {
public:
    struct Part {
        std::string key;
        /// In the revision's own scene.
        Entity entity;
        /// Null for the root.
        const Part* parent = nullptr;
        /// The saved fields of its described components, by type.
        std::map<std::string, Value, std::less<>> components = {};
        /// Those that are not at their default, as rows.
        std::map<Property, Bytes> properties = {};
    };

    /// Copies the subtree.
    static Result<std::shared_ptr<const PrefabRevision>> make(const Schema& schema, std::string_view name, Entity root);
    PrefabRevision(const Schema& schema, std::string_view name) : name_{name}, scene_{schema} {}

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] const Scene& scene() const noexcept { return scene_; }
    /// The root first, and each parent before its children.
    [[nodiscard]] const std::deque<Part>& parts() const noexcept { return parts_; }
    /// Null if there is none.
    [[nodiscard]] const Part* find(std::string_view key) const;

    /// The entities of an instance, by part.
    using Instance = std::map<std::string, Id, std::less<>>;
    /// A component's fields with their references leading to the instance's parts, or null where those are gone.
    [[nodiscard]] Value for_instance(Value fields, const Instance& instance) const;

private:
    void add_parts(Entity root);
    Result<void> read_values();

    std::string name_;
    Scene scene_;
    std::deque<Part> parts_;
    std::map<std::string_view, Part*> by_key_;
    std::map<Id, Part*> by_id_;
};

struct PrefabLibrary {
    const Schema& schema;
    std::map<std::string, std::shared_ptr<const PrefabRevision>, std::less<>> prefabs = {};
};

/// Null if the scene has no library, or that has no such prefab.
[[nodiscard]] std::shared_ptr<const PrefabRevision> find_prefab(const SceneState& state, std::string_view name);

/// The properties that follow the prefab unless they are overridden. A part's name is what it is known by.
inline constexpr std::array prefab_properties{Property::tag, Property::update_order, Property::inactive,
                                              Property::disabled};

/// Ties the parts that a load, a restore or a delta has brought to today's prefabs, and gives the new ones the
/// components and members that are not saved.
void respawn_unsaved(SceneState& state, std::span<const entt::entity> parts);

} // namespace keepsake::detail
