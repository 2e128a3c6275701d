// The part of EngineSync that keeps guids and the engine's ids alike.

#include "base/guid_tools.hpp"
#include "scene/engine_sync.hpp"

#include <algorithm>
#include <unordered_set>

namespace keepsake::detail {

Guid EngineSync::engine_guid(entt::entity entity) const {
    const void* component = component_of(*ids_, entity);
    return component != nullptr ? ids_->get(component) : Guid{};
}

Guid EngineSync::guid(entt::entity entity) const {
    const auto* mirrored = std::as_const(state_).registry().try_get<Guid>(entity);
    return ids_ && (!state_.committing || mirrored == nullptr) ? engine_guid(entity)
           : mirrored != nullptr                               ? *mirrored
                                                               : Guid{};
}

void EngineSync::set_mirrored_guid(entt::entity entity, const Guid& guid) {
    auto& guids = state_.registry().storage<Guid>();
    if (!guid) {
        guids.remove(entity);
    } else if (!guids.contains(entity)) {
        guids.emplace(entity, guid);
    } else {
        guids.get(entity) = guid;
    }
}

void EngineSync::take_ids(Handles entities) {
    for (const entt::entity entity : ids_ ? entities : Handles{}) {
        set_mirrored_guid(entity, guid(entity));
    }
}

void EngineSync::take_ids() {
    if (ids_ && !state_.committing) {
        std::vector<entt::entity> without = living_in(state_.registry().storage<Guid>());
        std::erase_if(without, [&](entt::entity entity) { return component_of(*ids_, entity) != nullptr; });
        take_ids(without);
        take_ids(holders_of(*ids_));
    }
}

void EngineSync::give_id(entt::entity entity) {
    if (!ids_ || !state_.registry().valid(entity)) {
        return;
    }
    const auto* mirrored = state_.registry().try_get<Guid>(entity);
    if (const Guid wanted = mirrored != nullptr ? *mirrored : Guid{}; wanted != engine_guid(entity)) {
        ids_->put(state_.scene.entity(entity), wanted);
    }
    // The engine's id may have fewer bits.
    if (state_.registry().valid(entity)) {
        set_mirrored_guid(entity, engine_guid(entity));
    }
}

void EngineSync::adopt_ids() {
    const auto& guids = state_.registry().storage<Guid>();
    std::vector<entt::entity> news = holders_of(*ids_);
    std::erase_if(news, [&, &had = state_.feature<Memory>().had_guid](entt::entity entity) {
        return guids.contains(entity) || had.contains(entity) || !engine_guid(entity);
    });
    if (news.empty()) {
        return;
    }
    // An older save may have been merged twice.
    std::unordered_set<Guid> taken(guids.begin(), guids.end());
    GuidSource random;
    for (const entt::entity entity : news) {
        const Guid own = engine_guid(entity);
        set_mirrored_guid(entity, taken.insert(own).second ? own : random.next());
    }
}

entt::entity EngineSync::find(const Guid& guid) const {
    const entt::sparse_set* pool = ids_ && guid ? state_.registry().storage(ids_->fallback.pool_id) : nullptr;
    if (pool == nullptr) {
        return entt::null;
    }
    const auto found = std::ranges::find_if(*pool, [&](entt::entity entity) {
        return entity != entt::tombstone && ids_->get(pool->value(entity)) == guid;
    });
    return found != pool->end() ? *found : entt::null;
}

std::vector<entt::entity> EngineSync::identified() const {
    std::vector<entt::entity> entities = living_in(state_.registry().storage<Guid>());
    std::ranges::copy_if(holders_of(*ids_), std::back_inserter(entities),
                         [&](entt::entity entity) { return !state_.registry().all_of<Guid>(entity); });
    return entities;
}

void EngineSync::give_ids(Handles entities) {
    if (!ids_) {
        return;
    }
    entt::registry& registry = state_.registry();
    // All leave before any comes back, since two may have changed ids.
    std::vector<std::pair<Guid, std::function<void(const Guid&)>>> away;
    for (const entt::entity entity : ids_->take_out && ids_->is_heard(registry) ? entities : Handles{}) {
        const Guid* wanted = registry.valid(entity) ? registry.try_get<Guid>(entity) : nullptr;
        if (const Guid guid = wanted != nullptr ? narrow(*wanted) : Guid{};
            guid && component_of(*ids_, entity) != nullptr && guid != engine_guid(entity)) {
            away.emplace_back(guid, ids_->take_out(state_.scene.entity(entity)));
        }
    }
    for (const auto& [guid, put_back] : away) {
        put_back(guid);
    }
    std::ranges::for_each(entities, [&](entt::entity entity) { give_id(entity); });
}

void EngineSync::give_ids_early(Handles entities) {
    if (!ids_) {
        return;
    }
    const entt::registry& registry = state_.registry();
    const bool stands_alone =
        ids_->holds_no_more &&
        state_.schema.clone_plans().find(ids_->fallback.pool_id, ids_->fallback.type_id)->description->role ==
            TypeRole::runtime;
    std::vector<entt::entity> ready;
    std::ranges::copy_if(entities, std::back_inserter(ready), [&](entt::entity entity) {
        return registry.valid(entity) && registry.all_of<Guid>(entity) &&
               (stands_alone || component_of(*ids_, entity) != nullptr);
    });
    give_ids(ready);
}

void EngineSync::give_all_ids_early() {
    if (ids_) {
        give_ids_early(living_in(state_.registry().storage<Guid>()));
    }
}

bool EngineSync::identify_unlinked(Handles entities) {
    const Hierarchy mirror{state_.registry()};
    std::vector<entt::entity> nameless;
    std::vector<entt::entity> children;
    std::vector<entt::entity> listed;
    for (const entt::entity entity : entities) {
        const void* component = state_.registry().valid(entity) ? component_of(*links_, entity) : nullptr;
        if (component == nullptr) {
            continue;
        }
        if (mirror.parent(entity) != engine_parent(entity)) {
            nameless.push_back(mirror.parent(entity));
        }
        if (links_->children) {
            children.clear();
            listed.clear();
            mirror.children(entity, children);
            links_->children(state_.scene.entity(entity), component, listed);
            nameless.insert(nameless.end(), listed != children ? children.begin() : children.end(), children.end());
        }
    }
    bool has_given = false;
    for (GuidSource random; const entt::entity entity : nameless) {
        if (state_.registry().valid(entity) && !engine_guid(entity)) {
            set_mirrored_guid(entity, random.next());
            give_id(entity);
            has_given = true;
        }
    }
    return has_given;
}

} // namespace keepsake::detail
