#pragma once

#include "scene/entt_adapter.hpp"

#include <keepsake/detail/function_ref.hpp>

#include <entt/container/dense_map.hpp>
#include <entt/entity/registry.hpp>

#include <span>
#include <vector>

namespace keepsake::detail {

/// An entity's place in the hierarchy. Linked, so that leaving a parent of any size takes constant time.
struct HierarchyNode {
    entt::entity parent = entt::null;
    entt::entity first_child = entt::null;
    entt::entity last_child = entt::null;
    entt::entity previous = entt::null;
    entt::entity next = entt::null;

    /// Its pool has this listener, so even a raw registry.destroy leaves the links sound.
    static void on_destroy(entt::registry& registry, entt::entity entity);
};

/// Distinct entities in an order. Unlike a sparse set, a short one is cheap to make.
class EntityList {
public:
    explicit EntityList(std::vector<entt::entity> entities);

    [[nodiscard]] Handles all() const noexcept { return entities_; }
    [[nodiscard]] std::size_t size() const noexcept { return entities_.size(); }
    [[nodiscard]] entt::entity operator[](std::size_t position) const noexcept { return entities_[position]; }
    /// size() if it is not there.
    [[nodiscard]] std::size_t position_of(entt::entity entity) const {
        const auto found = positions_.find(entity);
        return found != positions_.end() ? found->second : size();
    }

private:
    std::vector<entt::entity> entities_;
    entt::dense_map<entt::entity, std::size_t> positions_;
};

class Hierarchy {
public:
    explicit Hierarchy(entt::registry& registry) : nodes_{pool_with_listener<HierarchyNode>(registry)} {}

    /// The entities that have, or had, a parent or a child.
    [[nodiscard]] const entt::sparse_set& linked() const noexcept { return nodes_; }
    [[nodiscard]] entt::entity parent(entt::entity entity) const;
    [[nodiscard]] bool has_children(entt::entity entity) const;
    [[nodiscard]] bool is_within(entt::entity entity, entt::entity ancestor) const;
    /// Appends them to `out`.
    void children(entt::entity parent, std::vector<entt::entity>& out) const;
    /// The entity and all below it, level by level.
    [[nodiscard]] std::vector<entt::entity> subtree(entt::entity top) const;

    void detach(entt::entity child);
    /// The caller rules out a cycle. An index past the end appends.
    void attach(entt::entity child, entt::entity parent, std::size_t index = SIZE_MAX);
    /// Right behind a child of the new parent.
    void attach_after(entt::entity child, entt::entity sibling);
    /// Links new entities as `originals` are linked in `source`, once for each run of that many `copies`.
    /// `originals` are a whole subtree, with its top first.
    void copy_links(const entt::registry& source, const EntityList& originals, std::span<const entt::entity> copies);

    /// Cuts the links between the entities that go and those that stay, and lets `remove` take the former out of the
    /// pool without a listener unlinking each.
    static void remove_many(entt::registry& registry, FunctionRef<bool(entt::entity)> goes,
                            FunctionRef<void(entt::sparse_set&)> remove);

private:
    HierarchyNode& node(entt::entity entity) {
        return nodes_.contains(entity) ? nodes_.get(entity) : nodes_.emplace(entity);
    }

    entt::storage_for_t<HierarchyNode>& nodes_;
};

} // namespace keepsake::detail
