#include "scene/hierarchy.hpp"

#include "base/processor.hpp"
#include "base/unwind.hpp"

#include <array>

namespace keepsake::detail {

void HierarchyNode::on_destroy(entt::registry& registry, entt::entity entity) {
    Hierarchy hierarchy{registry};
    hierarchy.detach(entity);
    for (const HierarchyNode& node = registry.get<HierarchyNode>(entity); node.first_child != entt::null;) {
        hierarchy.detach(node.first_child);
    }
}

EntityList::EntityList(std::vector<entt::entity> entities) : entities_{std::move(entities)} {
    positions_.reserve(size());
    for (std::size_t position = 0; position < size(); ++position) {
        positions_.emplace(entities_[position], position);
    }
}

entt::entity Hierarchy::parent(entt::entity entity) const {
    return nodes_.contains(entity) ? nodes_.get(entity).parent : entt::null;
}

bool Hierarchy::has_children(entt::entity entity) const {
    return nodes_.contains(entity) && nodes_.get(entity).first_child != entt::null;
}

bool Hierarchy::is_within(entt::entity entity, entt::entity ancestor) const {
    const bool may_be_below = has_children(ancestor);
    while (may_be_below && entity != entt::null && entity != ancestor) {
        entity = parent(entity);
    }
    return entity == ancestor;
}

void Hierarchy::children(entt::entity parent, std::vector<entt::entity>& out) const {
    entt::entity child = nodes_.contains(parent) ? nodes_.get(parent).first_child : entt::null;
    for (; child != entt::null; child = nodes_.get(child).next) {
        out.push_back(child);
    }
}

std::vector<entt::entity> Hierarchy::subtree(entt::entity top) const {
    std::vector<entt::entity> entities{top};
    for (std::size_t i = 0; i < entities.size(); ++i) {
        children(entities[i], entities);
    }
    return entities;
}

void Hierarchy::detach(entt::entity child) {
    if (parent(child) == entt::null) {
        return;
    }
    HierarchyNode& own = nodes_.get(child);
    HierarchyNode& above = nodes_.get(own.parent);
    (own.previous != entt::null ? nodes_.get(own.previous).next : above.first_child) = own.next;
    (own.next != entt::null ? nodes_.get(own.next).previous : above.last_child) = own.previous;
    own.parent = own.previous = own.next = entt::null;
}

void Hierarchy::attach_after(entt::entity child, entt::entity sibling) {
    detach(child);
    HierarchyNode& own = node(child);
    HierarchyNode& before = nodes_.get(sibling);
    own.parent = before.parent;
    own.previous = sibling;
    own.next = std::exchange(before.next, child);
    (own.next != entt::null ? nodes_.get(own.next).previous : nodes_.get(own.parent).last_child) = child;
}

void Hierarchy::attach(entt::entity child, entt::entity parent, std::size_t index) {
    detach(child);
    HierarchyNode& own = node(child);
    HierarchyNode& above = node(parent);
    own.parent = parent;
    own.next = index == SIZE_MAX ? entt::null : above.first_child;
    for (; index != 0 && own.next != entt::null; --index) {
        own.next = nodes_.get(own.next).next;
    }
    entt::entity& before_next = own.next != entt::null ? nodes_.get(own.next).previous : above.last_child;
    own.previous = std::exchange(before_next, child);
    (own.previous != entt::null ? nodes_.get(own.previous).next : above.first_child) = child;
}

void Hierarchy::remove_many(entt::registry& registry, FunctionRef<bool(entt::entity)> goes,
                            FunctionRef<void(entt::sparse_set&)> remove) {
    Hierarchy hierarchy{registry};
    for (const auto& [entity, node] : hierarchy.nodes_.each()) {
        if (node.parent != entt::null && goes(node.parent) != goes(entity)) {
            hierarchy.detach(entity);
        }
    }
    hierarchy.nodes_.on_destroy().disconnect<&HierarchyNode::on_destroy>();
    remove(hierarchy.nodes_);
    hierarchy.nodes_.on_destroy().connect<&HierarchyNode::on_destroy>();
}

KEEPSAKE_FLATTEN void Hierarchy::copy_links(const entt::registry& source, const EntityList& originals,
                                            std::span<const entt::entity> copies) {
    const std::size_t size = originals.size();
    if (size == 1) {
        return;
    }
    std::vector<std::array<std::size_t, 5>> links(size);
    for (std::size_t i = 0; i < size; ++i) {
        const HierarchyNode& node = source.get<HierarchyNode>(originals[i]);
        links[i] = {originals.position_of(node.parent), originals.position_of(node.first_child),
                    originals.position_of(node.last_child), originals.position_of(node.previous),
                    originals.position_of(node.next)};
    }
    const auto link = [&] {
        for (; !copies.empty(); copies = copies.subspan(size)) {
            const auto copy = [&](std::size_t position) { return position < size ? copies[position] : entt::null; };
            for (std::size_t i = 0; i < size; ++i) {
                const auto& [above, first, last, previous, next] = links[i];
                nodes_.emplace(copies[i], copy(above), copy(first), copy(last), copy(previous), copy(next));
            }
        }
    };
    on_exception(link, [&] {
        // No node may name an entity that has none.
        for (const entt::entity copy : copies.first(size)) {
            if (nodes_.contains(copy)) {
                nodes_.get(copy) = {};
            }
        }
    });
}

} // namespace keepsake::detail
