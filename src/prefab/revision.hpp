#pragma once

#include "prefab/base.hpp"
#include "scene/hierarchy.hpp"
#include "scene/scene_state.hpp"

#include <keepsake/prefabs.hpp>

#include <set>
#include <unordered_map>

namespace keepsake::detail {

/// What a prefab is made from.
struct PrefabSource {
    Entity root;
    PrefabOptions options = {};
    /// The ids of its entities are those of a file, and so tell which part is which.
    bool is_from_file = false;
    /// For a copy that was edited: the part that each entity was. Others go by their links to this very prefab.
    std::unordered_map<entt::entity, const BasePart*> former_parts = {};
};

/// One state of a prefab, to spawn from. It never changes.
class PrefabRevision {
public:
    /// What a part has that no save holds.
    struct Unsaved {
        /// Described components that may have other members too.
        std::vector<const StoredType*> members;
        /// The pools of the other components.
        std::vector<entt::id_type> pools;
        /// The positions in the subtree of the Transient children that it owns.
        std::vector<std::size_t> transients;
    };

    /// Copies the subtree.
    static Result<std::shared_ptr<const PrefabRevision>> make(const Schema& schema, std::string_view name,
                                                              const PrefabSource& source);

    PrefabRevision(const Schema& schema, std::string_view name, const PrefabOptions& options)
        : scene_{schema}, name_{name}, options_{options} {}

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] const PrefabOptions& options() const noexcept { return options_; }
    /// The prefabs that are nested in it, as its links have them.
    [[nodiscard]] const std::set<std::pair<std::string, BasePtr>>& nested() const noexcept { return nested_; }

    [[nodiscard]] const BasePtr& base() const noexcept { return base_; }
    /// In the revision's own scene, where it has a link only if it is nested.
    [[nodiscard]] Entity entity(std::size_t part) const noexcept { return scene_.entity(entities_[part]); }
    [[nodiscard]] const Unsaved& unsaved(std::size_t part) const noexcept { return unsaved_[part]; }
    [[nodiscard]] const EntityList& subtree() const noexcept { return *subtree_; }
    /// For each entity of the subtree, the part that it is; `nowhere` for a Transient one and those below it.
    [[nodiscard]] std::span<const std::size_t> parts_of_subtree() const noexcept { return parts_of_subtree_; }

private:
    [[nodiscard]] std::vector<BasePart> outline(Entity copy);
    void give_keys(std::vector<BasePart>& parts, const PrefabSource& source);
    void keep_nested_links();
    Result<void> read_rows(std::vector<BasePart>& parts);
    void find_unsaved(std::vector<BasePart>& parts);

    Scene scene_;
    std::string name_;
    PrefabOptions options_;
    std::set<std::pair<std::string, BasePtr>> nested_;
    std::optional<EntityList> subtree_;
    BasePtr base_;
    std::vector<entt::entity> entities_;
    std::vector<std::size_t> parts_of_subtree_;
    std::vector<Unsaved> unsaved_;
};

using RevisionPtr = std::shared_ptr<const PrefabRevision>;

} // namespace keepsake::detail
