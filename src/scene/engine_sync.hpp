#pragma once

#include "scene/hierarchy.hpp"
#include "scene/scene_state.hpp"

// With Schema::hierarchy and Schema::identity the engine's components are the truth, and the game changes them without
// a signal. The scene's own links and guids are a mirror. It is taken from the engine before an operation reads it, and
// given back once the operation has changed it; so no other code needs to know of the engine's.

namespace keepsake::detail {

/// Each call does nothing, at next to no cost, for a schema that names neither.
class EngineSync {
public:
    explicit EngineSync(SceneState& state) noexcept
        : state_{state}, links_{state.schema.descriptions().hierarchy}, ids_{state.schema.descriptions().identity} {}

    [[nodiscard]] bool has_hierarchy() const noexcept { return links_.has_value(); }
    [[nodiscard]] bool has_identity() const noexcept { return ids_.has_value(); }
    [[nodiscard]] bool keeps_members_of(entt::id_type pool) const noexcept {
        return keeps_links_in(pool) || keeps_id_in(pool);
    }
    [[nodiscard]] bool keeps_id_in(entt::id_type pool) const noexcept { return ids_ && ids_->fallback.pool_id == pool; }
    [[nodiscard]] bool keeps_links_in(entt::id_type pool) const noexcept {
        return links_ && links_->fallback.pool_id == pool;
    }

    // These read the engine, unless the mirror is ahead of it, as while listeners run, or the game holds the hierarchy.

    [[nodiscard]] entt::entity parent(entt::entity entity) const;
    [[nodiscard]] Guid guid(entt::entity entity) const;
    /// Returns an entity that is its own ancestor and so counts as a root; null if there is none.
    entt::entity take_links();
    void take_ids();
    void take_ids(Handles entities);
    /// Searches the newest first. Null if no entity has it.
    [[nodiscard]] entt::entity find(const Guid& guid) const;
    /// What the engine's id would hold of it.
    [[nodiscard]] Guid narrow(const Guid& guid) const { return ids_ && guid ? ids_->narrow(guid) : guid; }
    /// The entity's ancestors and, if the engine lists them, its children. It may be null.
    void take_family(entt::entity entity);
    /// All of its children, which without such lists takes a walk over the engine's pool.
    void take_children(entt::entity entity);
    /// As Hierarchy::subtree. The family of the top's parent is taken too.
    [[nodiscard]] std::vector<entt::entity> subtree(entt::entity top);
    /// Until as many calls with false, links are not taken again.
    void hold(bool on);

    // These write to the engine.

    /// Any of them may be null or dead.
    void give_links(Handles entities);
    void give_id(entt::entity entity);
    /// Where listeners could keep an index of the ids, a component that gets another is removed and added again.
    void give_ids(Handles entities);
    /// Before any component is written, so that listeners find the ids. An id that shares a component waits for that.
    void give_ids_early(Handles entities);
    void give_copies(Handles copies, entt::entity parent);
    /// For a component that is about to be added. Unless it is a copy, what a save had for it stays where the mirror
    /// has nothing.
    void fill(const TypeDescription& type, entt::entity entity, void* component, bool is_copy);

    /// Adds a copy of the engine's component, if the game has not described it, with the members filled. False if
    /// `pool`
    /// is another, or that cannot be done.
    bool add_copy(const TypeDescription& type, entt::sparse_set& pool, entt::entity entity, const void* source);

    // A load, restore or delta.

    /// `keeps_world` says that an entity which has no guid afterwards is to lose its id.
    void begin_operation(bool keeps_world);
    [[nodiscard]] bool is_in_operation() const;
    /// Takes what listeners and the fields of older saves have given to the entities of which the mirror knows nothing.
    void adopt_news();
    /// give_ids_early() for all.
    void give_all_ids_early();
    void give_all_links();
    /// Before the hooks.
    void end_operation();
    /// For one that needs none of this, after an earlier one may have failed.
    void drop_operation() noexcept;

private:
    struct Memory {
        std::size_t holds = 0;
        bool is_in_operation = false;
        /// When the operation began.
        entt::sparse_set had_guid;
    };

    [[nodiscard]] static std::vector<entt::entity> living_in(const entt::sparse_set& pool);

    [[nodiscard]] bool reads_links() const;
    [[nodiscard]] const void* component_of(const EngineComponent& engine, entt::entity entity) const;
    [[nodiscard]] std::vector<entt::entity> holders_of(const EngineComponent& engine) const;
    [[nodiscard]] entt::entity engine_parent(entt::entity entity) const;
    [[nodiscard]] Guid engine_guid(entt::entity entity) const;
    /// False if the mirror would get a cycle.
    bool take_parent(Hierarchy& mirror, entt::entity entity);
    bool take_listed_children(Hierarchy& mirror, entt::entity entity);
    void take_order(Hierarchy& mirror, entt::entity entity);
    void set_mirrored_guid(entt::entity entity, const Guid& guid);
    void adopt_ids();
    /// Those with a guid or with the engine's component.
    [[nodiscard]] std::vector<entt::entity> identified() const;
    void link(Handles entities);
    /// Links that go by id cannot name an entity that has none, so each such entity gets one. Returns whether any did.
    bool identify_unlinked(Handles entities);

    SceneState& state_;
    const std::optional<EngineHierarchy>& links_;
    const std::optional<EngineIdentity>& ids_;
    std::vector<entt::entity> listed_;
    std::vector<entt::entity> mirrored_;
};

} // namespace keepsake::detail
