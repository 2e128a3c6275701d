#pragma once

#include "scene/scene_state.hpp"

// The parts of instances, for those who pair them with the parts of the same instance elsewhere.

namespace keepsake::detail {

/// The entities of all instances, roots included.
[[nodiscard]] Handles instance_entities(const entt::registry& registry);
[[nodiscard]] bool is_of_an_instance(const entt::registry& registry, entt::entity entity);
/// Empty for a root, and for an entity of no instance.
[[nodiscard]] std::string_view part_path(const entt::registry& registry, entt::entity entity);
/// The paths of the parts that a root's prefab has, whether or not they are alive.
void for_each_part_path(const entt::registry& registry, entt::entity root, FunctionRef<void(std::string_view)> visit);

[[nodiscard]] bool is_link_type(const TableType& type) noexcept;
/// For links in any form; it passes over those that are not sound. `root` is `no_id` if the world lacks it.
void for_each_part(const SnapshotData& world, FunctionRef<void(Id part, Id root, std::string_view path)> visit);

/// Whether any entity of an instance is Placed.
[[nodiscard]] bool has_placed_instances(const entt::registry& registry);

/// The live parts of Placed instances, by root and path.
class PlacedParts {
public:
    /// Only those for which `is_free` is true. They have the paths of today's prefabs if `follow` is set.
    PlacedParts(const SceneState& state, FunctionRef<bool(entt::entity)> is_free, bool follow = false);

    [[nodiscard]] bool empty() const noexcept { return parts_.empty(); }
    /// Each is given once, and of a part and its clones the oldest first. Null if there is none left.
    [[nodiscard]] entt::entity take(entt::entity root, std::string_view path);

private:
    struct Part {
        entt::entity root;
        std::string_view path;
        Id id;
        entt::entity handle;
    };

    std::vector<Part> parts_;
};

/// `matches` has a live entity or null for each entity of the world. This adds the parts of the roots that it has.
void match_placed_parts(const SceneState& state, const SnapshotData& world, const IdIndex& index,
                        const entt::sparse_set& ignored, std::span<entt::entity> matches);

} // namespace keepsake::detail
