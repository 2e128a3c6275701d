#include "format/rewrite/entity_plan.hpp"

#include "format/rewrite/matching.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

void add_referenced_ids(const TextNode& node, std::set<std::uint64_t>& ids) {
    if (const TextNode* target = node.reference(); target != nullptr && target->number("id")) {
        ids.insert(*target->number("id"));
    }
    for (const TextNode& item : node.items) {
        if (item.has_references) {
            add_referenced_ids(item, ids);
        }
    }
}

void list_in_text_order(const std::vector<TextNode>& entities, std::vector<const TextNode*>& list) {
    for (const TextNode& entity : entities) {
        list.push_back(&entity);
        list_in_text_order(entity.list("children"), list);
    }
}

std::set<std::uint64_t> longest_rising(const std::vector<std::uint64_t>& ids) {
    // The last index of the best run of each length, and for each index the one before it in its run.
    std::vector<std::size_t> ends;
    std::vector<std::size_t> previous;
    for (const std::uint64_t id : ids) {
        const auto place = std::ranges::lower_bound(ends, id, {}, [&](std::size_t index) { return ids[index]; });
        const std::size_t index = previous.size();
        previous.push_back(place == ends.begin() ? nowhere : place[-1]);
        (place == ends.end() ? ends.emplace_back() : *place) = index;
    }
    std::set<std::uint64_t> run;
    for (std::size_t index = ends.empty() ? nowhere : ends.back(); index != nowhere; index = previous[index]) {
        run.insert(ids[index]);
    }
    return run;
}

} // namespace

EntityPlan::EntityPlan(const Counterparts& documents, const IdColumn& written_ids) : after_{*documents.after} {
    std::size_t next = 0;
    for (const TextNode& entity : documents.written->list("entities")) {
        add_written(entity, true, written_ids, next);
    }
    for (const auto side : {&Counterparts::before, &Counterparts::after}) {
        for (const TextNode& entity : (documents.*side)->list("entities")) {
            add_canonical(entity, side);
        }
    }
    bool has_hierarchy_components = false;
    for (const auto& [id, entry] : entries_) {
        const auto& [written, before, after] = entry.nodes;
        changes_hierarchy_ = changes_hierarchy_ || before == nullptr || after == nullptr ||
                             !std::ranges::equal(before->list("children"), after->list("children"), {}, id_in, id_in);
        has_hierarchy_components =
            has_hierarchy_components || (written != nullptr && before != nullptr &&
                                         written->list("components").size() != before->list("components").size());
    }
    // ESEngine's Hierarchy components are not kept up to date: they give way to nesting.
    if (!changes_hierarchy_ || !has_hierarchy_components) {
        for (const auto& [id, entry] : entries_) {
            keep_flat_children(entry.nodes);
        }
    }
}

void EntityPlan::add_written(const TextNode& entity, bool is_top_level, const IdColumn& ids, std::size_t& next) {
    const std::uint64_t id = bits_of(ids[next++]);
    entries_[id] = {{&entity}, is_top_level};
    if (is_top_level) {
        written_top_level_.push_back(id);
    }
    states_parents_ = states_parents_ || (!is_top_level && entity.find("parentId") != nullptr);
    for (const TextNode& child : entity.list("children")) {
        add_written(child, false, ids, next);
    }
}

void EntityPlan::add_canonical(const TextNode& entity, const TextNode* Counterparts::* side) {
    entries_[id_in(entity)].nodes.*side = &entity;
    for (const TextNode& child : entity.list("children")) {
        add_canonical(child, side);
    }
}

/// A reader puts children that name their parent after the nested ones, so only the last ones can stay as they are.
void EntityPlan::keep_flat_children(const Counterparts& parent) {
    if (parent.after == nullptr) {
        return;
    }
    const std::vector<TextNode>& children = parent.after->list("children");
    const std::uint64_t parent_id = id_in(*parent.after);
    std::size_t next_place = nowhere;
    for (std::size_t i = children.size(); i-- != 0;) {
        const Entry& entry = entries_.find(id_in(children[i]))->second;
        const TextNode* before = entry.nodes.before;
        if (!entry.is_top_level || before->number("parentId") != parent_id || before->start > next_place) {
            return;
        }
        next_place = before->start;
        flat_.insert(&children[i]);
    }
}

bool EntityPlan::has(std::uint64_t id) const {
    const auto found = entries_.find(id);
    return found != entries_.end() && found->second.nodes.after != nullptr;
}

std::vector<Counterparts> EntityPlan::counterparts(const std::vector<TextNode>& after) const {
    std::vector<Counterparts> entities;
    for (const TextNode& entity : after) {
        if (!flat_.contains(&entity)) {
            entities.push_back(entries_.find(id_in(entity))->second.nodes);
        }
    }
    return entities;
}

std::vector<Counterparts> EntityPlan::top_level() const {
    std::vector<Counterparts> kept;
    for (const std::uint64_t id : written_top_level_) {
        const Counterparts& nodes = entries_.find(id)->second.nodes;
        if (nodes.after != nullptr && (nodes.after->find("parentId") == nullptr || flat_.contains(nodes.after))) {
            kept.push_back(nodes);
        }
    }
    return interleave(kept, counterparts(after_.list("entities")));
}

std::vector<Counterparts> EntityPlan::nested_in(const TextNode& after) const {
    return counterparts(after.list("children"));
}

std::set<std::uint64_t> ids_to_state(const TextNode& document, std::span<const std::uint64_t> ids) {
    // A reader numbers the others from 0 in the order of the text, and passes over each id that the text mentions.
    std::vector<const TextNode*> entities;
    list_in_text_order(document.list("entities"), entities);
    std::set<std::uint64_t> mentioned;
    add_referenced_ids(document, mentioned);
    for (const TextNode* entity : entities) {
        if (const std::optional<std::uint64_t> parent = entity->number("parentId")) {
            mentioned.insert(*parent);
        }
    }
    const std::set<std::uint64_t> all{ids.begin(), ids.end()};
    std::uint64_t first_free = 0;
    while (all.contains(first_free) || mentioned.contains(first_free)) {
        ++first_free;
    }
    std::set<std::uint64_t> stated;
    std::vector<std::uint64_t> countable;
    for (std::size_t i = 0; i < entities.size(); ++i) {
        if (entities[i]->number("id")) {
            continue;
        }
        stated.insert(ids[i]);
        if (ids[i] < first_free && !mentioned.contains(ids[i])) {
            countable.push_back(ids[i]);
        }
    }
    for (const std::uint64_t id : longest_rising(countable)) {
        stated.erase(id);
    }
    return stated;
}

} // namespace keepsake::detail
