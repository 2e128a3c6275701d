#include "scene/engine_sync.hpp"

#include <algorithm>

namespace keepsake::detail {

std::vector<entt::entity> EngineSync::living_in(const entt::sparse_set& pool) {
    std::vector<entt::entity> entities;
    std::ranges::copy_if(handles_in(pool), std::back_inserter(entities),
                         [](entt::entity entity) { return entity != entt::tombstone; });
    return entities;
}

bool EngineSync::reads_links() const {
    const auto* memory = links_ ? state_.find_feature<Memory>() : nullptr;
    return links_ && !state_.committing && (memory == nullptr || memory->holds == 0);
}

const void* EngineSync::component_of(const EngineComponent& engine, entt::entity entity) const {
    const entt::sparse_set* pool = state_.registry().storage(engine.fallback.pool_id);
    return pool != nullptr && pool->contains(entity) ? pool->value(entity) : nullptr;
}

std::vector<entt::entity> EngineSync::holders_of(const EngineComponent& engine) const {
    const entt::sparse_set* pool = state_.registry().storage(engine.fallback.pool_id);
    return pool != nullptr ? living_in(*pool) : std::vector<entt::entity>{};
}

entt::entity EngineSync::engine_parent(entt::entity entity) const {
    const void* component = component_of(*links_, entity);
    const entt::entity parent =
        component != nullptr ? links_->parent(state_.scene.entity(entity), component) : entt::null;
    return state_.registry().valid(parent) ? parent : entt::null;
}

entt::entity EngineSync::parent(entt::entity entity) const {
    return reads_links() ? engine_parent(entity) : Hierarchy{state_.registry()}.parent(entity);
}

void EngineSync::take_order(Hierarchy& mirror, entt::entity entity) {
    const void* component = links_->children && mirror.has_children(entity) ? component_of(*links_, entity) : nullptr;
    if (component == nullptr) {
        return;
    }
    listed_.clear();
    mirrored_.clear();
    links_->children(state_.scene.entity(entity), component, listed_);
    mirror.children(entity, mirrored_);
    if (listed_ == mirrored_) {
        return;
    }
    // Those that name the parent and are not in its list come last.
    std::for_each(listed_.rbegin(), listed_.rend(), [&](entt::entity child) {
        if (mirror.parent(child) == entity) {
            mirror.attach(child, entity, 0);
        }
    });
}

entt::entity EngineSync::take_links() {
    if (!reads_links()) {
        return entt::null;
    }
    Hierarchy mirror{state_.registry()};
    // All leave before any joins, or two that have changed places would look like a cycle.
    for (const entt::entity entity : handles_in(mirror.linked())) {
        if (const entt::entity above = mirror.parent(entity); above != entt::null && above != engine_parent(entity)) {
            mirror.detach(entity);
        }
    }
    entt::entity in_cycle = entt::null;
    const std::vector<entt::entity> holders = holders_of(*links_);
    for (const entt::entity entity : holders) {
        if (mirror.parent(entity) == entt::null && !take_parent(mirror, entity)) {
            in_cycle = entity;
        }
    }
    std::ranges::for_each(holders, [&](entt::entity entity) { take_order(mirror, entity); });
    return in_cycle;
}

bool EngineSync::take_parent(Hierarchy& mirror, entt::entity entity) {
    const entt::entity above = engine_parent(entity);
    if (above == mirror.parent(entity)) {
        return true;
    }
    if (above != entt::null && mirror.is_within(above, entity)) {
        return false;
    }
    above == entt::null ? mirror.detach(entity) : mirror.attach(entity, above);
    return true;
}

bool EngineSync::take_listed_children(Hierarchy& mirror, entt::entity entity) {
    listed_.clear();
    mirror.children(entity, listed_);
    if (const void* component = component_of(*links_, entity)) {
        links_->children(state_.scene.entity(entity), component, listed_);
    }
    const bool are_taken = std::ranges::all_of(
        listed_, [&](entt::entity child) { return !state_.registry().valid(child) || take_parent(mirror, child); });
    take_order(mirror, entity);
    return are_taken;
}

void EngineSync::take_family(entt::entity entity) {
    if (!reads_links() || entity == entt::null) {
        return;
    }
    Hierarchy mirror{state_.registry()};
    bool is_sound = !links_->children || take_listed_children(mirror, entity);
    for (; is_sound && entity != entt::null; entity = mirror.parent(entity)) {
        is_sound = take_parent(mirror, entity);
    }
    if (!is_sound) {
        take_links();
    }
}

void EngineSync::take_children(entt::entity entity) {
    if (!reads_links()) {
        return;
    }
    if (Hierarchy mirror{state_.registry()}; !links_->children || !take_listed_children(mirror, entity)) {
        take_links();
    }
}

std::vector<entt::entity> EngineSync::subtree(entt::entity top) {
    Hierarchy mirror{state_.registry()};
    if (!reads_links()) {
        return mirror.subtree(top);
    }
    take_family(top);
    take_family(mirror.parent(top));
    std::vector<entt::entity> entities{top};
    for (std::size_t next = 0; next < entities.size(); ++next) {
        if (!links_->children || !take_listed_children(mirror, entities[next])) {
            take_links();
            break;
        }
        mirror.children(entities[next], entities);
    }
    return mirror.subtree(top);
}

void EngineSync::hold(bool on) {
    if (links_) {
        std::size_t& holds = state_.feature<Memory>().holds;
        on ? void(take_links()) : void();
        holds = on ? holds + 1 : holds - 1;
    }
}

void EngineSync::give_links(Handles entities) {
    link(entities);
    if (links_ && !links_->fill && ids_ && identify_unlinked(entities)) {
        link(entities);
    }
}

void EngineSync::link(Handles entities) {
    // Not a member, because the game's listeners may come back here.
    std::vector<entt::entity> children;
    for (const entt::entity entity : links_ ? entities : Handles{}) {
        if (!state_.registry().valid(entity)) {
            continue;
        }
        const Hierarchy mirror{state_.registry()};
        children.clear();
        if (links_->children) {
            mirror.children(entity, children);
        }
        if (mirror.parent(entity) != entt::null || !children.empty() || component_of(*links_, entity) != nullptr) {
            links_->link(state_.scene.entity(entity), mirror.parent(entity), children);
        }
    }
}

void EngineSync::give_copies(Handles copies, entt::entity parent) {
    give_ids(copies);
    if (links_) {
        std::vector<entt::entity> linked(copies.begin(), copies.end());
        linked.push_back(parent);
        give_links(linked);
    }
}

void EngineSync::fill(const TypeDescription& type, entt::entity entity, void* component, bool is_copy) {
    if (!state_.registry().valid(entity)) {
        return;
    }
    const bool clears = is_copy || !type.reads_engine_members;
    if (const auto* guid = state_.registry().try_get<Guid>(entity);
        ids_ && ids_->fallback.pool_id == type.pool_id && (guid != nullptr || clears)) {
        ids_->fill(component, guid != nullptr ? *guid : Guid{});
    }
    if (const Hierarchy mirror{state_.registry()}; links_ && links_->fallback.pool_id == type.pool_id && links_->fill &&
                                                   (clears || mirror.linked().contains(entity))) {
        mirrored_.clear();
        if (links_->children) {
            mirror.children(entity, mirrored_);
        }
        links_->fill(state_.scene.entity(entity), component, mirror.parent(entity), mirrored_);
    }
}

bool EngineSync::add_copy(const TypeDescription& type, entt::sparse_set& pool, entt::entity entity,
                          const void* source) {
    const auto add = keeps_id_in(type.pool_id)      ? ids_->add_copy
                     : keeps_links_in(type.pool_id) ? links_->add_copy
                                                    : nullptr;
    if (add != nullptr) {
        add(pool, entity, source, [&](void* copy) { fill(type, entity, copy, true); });
    }
    return add != nullptr;
}

void EngineSync::begin_operation(bool keeps_world) {
    if (!links_ && !ids_) {
        return;
    }
    take_links();
    take_ids();
    Memory& memory = state_.feature<Memory>();
    memory.is_in_operation = true;
    memory.had_guid.clear();
    if (const Handles had = handles_in(state_.registry().storage<Guid>()); ids_ && keeps_world) {
        memory.had_guid.push(had.begin(), had.end());
    }
}

bool EngineSync::is_in_operation() const {
    const auto* memory = links_ || ids_ ? state_.find_feature<Memory>() : nullptr;
    return memory != nullptr && memory->is_in_operation;
}

void EngineSync::adopt_news() {
    if (!is_in_operation()) {
        return;
    }
    if (ids_) {
        adopt_ids();
    }
    if (!links_) {
        return;
    }
    Hierarchy mirror{state_.registry()};
    std::vector<entt::entity> news = holders_of(*links_);
    std::erase_if(news, [&](entt::entity entity) { return mirror.linked().contains(entity); });
    std::ranges::for_each(news, [&](entt::entity entity) { take_parent(mirror, entity); });
    std::ranges::for_each(news, [&](entt::entity entity) { take_order(mirror, entity); });
}

void EngineSync::give_all_links() {
    if (links_) {
        const Hierarchy mirror{state_.registry()};
        std::vector<entt::entity> entities = holders_of(*links_);
        std::erase_if(entities, [&](entt::entity entity) { return mirror.linked().contains(entity); });
        entities.insert(entities.begin(), mirror.linked().rbegin(), mirror.linked().rend());
        give_links(entities);
    }
}

void EngineSync::end_operation() {
    if (!is_in_operation()) {
        return;
    }
    drop_operation();
    if (ids_) {
        // Ids first, since links may go by them.
        give_ids(identified());
    }
    give_all_links();
}

void EngineSync::drop_operation() noexcept {
    if (is_in_operation()) {
        state_.feature<Memory>().is_in_operation = false;
    }
}

} // namespace keepsake::detail
