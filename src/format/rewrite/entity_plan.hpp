#pragma once

#include "format/rewrite/text_writer.hpp"
#include "snapshot/id_column.hpp"

#include <map>
#include <set>

namespace keepsake::detail {

/// Where each entity goes in the rewritten text.
class EntityPlan {
public:
    /// `written_ids` are those that a reader gives the written entities, in the order of the text.
    EntityPlan(const Counterparts& documents, const IdColumn& written_ids);

    /// Whether the new content has this entity.
    [[nodiscard]] bool has(std::uint64_t id) const;
    /// Whether entities came, went or moved.
    [[nodiscard]] bool changes_hierarchy() const noexcept { return changes_hierarchy_; }
    /// Whether any nested entity was written with its parent's id.
    [[nodiscard]] bool states_parents() const noexcept { return states_parents_; }

    /// What goes into the top-level array: the roots, and children that stay there by naming their parent.
    [[nodiscard]] std::vector<Counterparts> top_level() const;
    /// What goes into the array of an entity of the new content.
    [[nodiscard]] std::vector<Counterparts> nested_in(const TextNode& after) const;

private:
    struct Entry {
        Counterparts nodes;
        bool is_top_level = false;
    };

    void add_written(const TextNode& entity, bool is_top_level, const IdColumn& ids, std::size_t& next);
    void add_canonical(const TextNode& entity, const TextNode* Counterparts::* side);
    void keep_flat_children(const Counterparts& parent);
    [[nodiscard]] std::vector<Counterparts> counterparts(const std::vector<TextNode>& after) const;

    const TextNode& after_;
    std::map<std::uint64_t, Entry> entries_;
    std::vector<std::uint64_t> written_top_level_;
    /// In the new content: the children that stay at the top level.
    std::set<const TextNode*> flat_;
    bool changes_hierarchy_ = false;
    bool states_parents_ = false;
};

/// The id of an entity as we write it.
[[nodiscard]] inline std::uint64_t id_in(const TextNode& entity) {
    return entity.number("id").value_or(0);
}

/// The fewest entities that must be given their id for a reader to find them all as they are. `ids` are those of the
/// document's entities, in the order of its text.
[[nodiscard]] std::set<std::uint64_t> ids_to_state(const TextNode& document, std::span<const std::uint64_t> ids);

} // namespace keepsake::detail
