#pragma once

#include "prefab/base.hpp"
#include "scene/scene_state.hpp"

namespace keepsake::detail {

/// One state of a prefab, to spawn from. It never changes.
class PrefabRevision {
public:
    /// What a part has that no save holds.
    struct Unsaved {
        /// Described components that may have other members too.
        std::vector<const StoredType*> members;
        /// The pools of the other components.
        std::vector<entt::id_type> pools;
    };

    /// Copies the subtree. Entities that are parts of this very prefab keep their keys. With `from_file`, their ids are
    /// noted.
    static Result<std::shared_ptr<const PrefabRevision>> make(const Schema& schema, std::string_view name, Entity root,
                                                              bool from_file);

    explicit PrefabRevision(const Schema& schema) : scene_{schema} {}

    [[nodiscard]] const BasePtr& base() const noexcept { return base_; }
    /// In the revision's own scene, where it has no link.
    [[nodiscard]] Entity entity(std::size_t part) const noexcept { return scene_.entity(entities_[part]); }
    [[nodiscard]] const Unsaved& unsaved(std::size_t part) const noexcept { return unsaved_[part]; }
    /// For each entity of the subtree, the part that it is; `nowhere` for a Transient one and those below it.
    [[nodiscard]] std::span<const std::size_t> parts_of_subtree() const noexcept { return parts_of_subtree_; }

private:
    [[nodiscard]] std::vector<BasePart> outline(std::string_view name, Entity original, Entity copy, bool from_file);
    Result<void> read_rows(std::vector<BasePart>& parts);
    void find_unsaved();

    Scene scene_;
    BasePtr base_;
    std::vector<entt::entity> entities_;
    std::vector<std::size_t> parts_of_subtree_;
    std::vector<Unsaved> unsaved_;
};

using RevisionPtr = std::shared_ptr<const PrefabRevision>;

struct PrefabLibrary {
    const Schema& schema;
    std::map<std::string, RevisionPtr, std::less<>> prefabs = {};

    /// Null if there is no such prefab.
    [[nodiscard]] RevisionPtr find(std::string_view name) const {
        const auto found = prefabs.find(name);
        return found != prefabs.end() ? found->second : nullptr;
    }
};

} // namespace keepsake::detail
