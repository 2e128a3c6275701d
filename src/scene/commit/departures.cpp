#include "scene/commit/departures.hpp"

#include "scene/commit/entity_swap.hpp"
#include "scene/engine_sync.hpp"
#include "scene/hierarchy.hpp"
#include "schema/object_references.hpp"

#include <algorithm>

namespace keepsake::detail {

namespace {

bool may_hold_links(const StoredType& type) {
    const PoolOps* pool = type.description->pool;
    return pool != nullptr && pool->page_size != 0 && (type.table->layout->content & has_references) != 0 &&
           !is_built_in(type.table->name);
}

} // namespace

bool Departures::may_be_heard() const {
    entt::registry& registry = state_.registry();
    if (std::ranges::any_of(removals_, [&](const Removal& removal) {
            return state_.pool_of(*removal.type) != nullptr && !is_built_in(removal.type->table->name) &&
                   !is_quiet(state_.schema, *state_.pool_of(*removal.type));
        })) {
        return true;
    }
    if (doomed_.empty()) {
        return false;
    }
    for (auto [name, pool] : registry.storage()) {
        // The level's own listener is always there.
        if (const entt::sparse_set& held = pool;
            !held.empty() && type_of(held) != entt::type_id<Placed>() && !is_quiet(state_.schema, pool) &&
            std::ranges::any_of(doomed_, [&](entt::entity entity) { return held.contains(entity); })) {
            return true;
        }
    }
    return !registry.on_destroy<entt::entity>().empty();
}

void Departures::note_links(const StoredType& type, entt::entity owner, const void* component) {
    for_each_reference(*type.codec, component, [&](entt::entity target) {
        if (leaving_.contains(target)) {
            set_free_.insert(owner);
        }
    });
}

void Departures::write_early(Staged& staged, Stays stays, Written& written) {
    const StoredType& type = staged.type();
    entt::sparse_set* pool = state_.pool_of(type);
    const bool has_links = may_hold_links(type);
    for (std::size_t row = 0; row < staged.entities().size(); ++row) {
        const entt::entity entity = staged.entities()[row];
        void* component = pool != nullptr && pool->contains(entity) && stays(entity) ? pool->value(entity) : nullptr;
        std::set<entt::entity> known;
        if (component != nullptr && has_links) {
            note_links(type, entity, component);
            for_each_reference(*type.codec, component, [&](entt::entity target) { known.insert(target); });
        }
        const bool is_written = component != nullptr && staged.write_early(row, component);
        if (is_written) {
            written.emplace_back(&type, entity);
        }
        if (has_links) {
            for_each_reference(*type.codec, is_written ? component : staged.built(row), [&](entt::entity target) {
                if (!known.contains(target)) {
                    set_free_.insert(target);
                }
            });
        }
    }
}

void Departures::cut(const StoredType& type, entt::entity owner, Stays stays) {
    if (entt::sparse_set* pool = state_.pool_of(type); pool != nullptr && pool->contains(owner)) {
        cut_references(*type.codec, pool->value(owner), [&](entt::entity target, ReferenceSeat seat) {
            // A listener may count on any other field, but a chain of one type must end in a null.
            return set_free_.contains(target) && stays(target) &&
                   (seat == ReferenceSeat::content || pool->contains(target));
        });
    }
}

Departures::Written Departures::shield(std::span<Staged> staged, Stays stays, Stays must_stay) {
    leaving_.push(doomed_.begin(), doomed_.end());
    std::vector<Removal> linked;
    for (const Removal& removal : removals_) {
        if (state_.pool_of(*removal.type) != nullptr && may_hold_links(*removal.type)) {
            linked.push_back(removal);
            if (!leaving_.contains(removal.entity)) {
                leaving_.push(removal.entity);
            }
        }
    }
    for (const auto& [type, entity] : linked) {
        if (const entt::sparse_set& pool = *state_.pool_of(*type); pool.contains(entity)) {
            note_links(*type, entity, pool.value(entity));
        }
    }
    Written written;
    for (Staged& rows : staged) {
        if (const PoolOps* pool = rows.type().description->pool; pool != nullptr && pool->page_size != 0) {
            write_early(rows, stays, written);
        }
    }

    for (const StoredType& type : state_.schema.types()) {
        for (const entt::entity entity : !set_free_.empty() && may_hold_links(type) ? doomed_ : Handles{}) {
            cut(type, entity, must_stay);
        }
    }
    for (const auto& [type, entity] : linked) {
        cut(*type, entity, must_stay);
    }
    Hierarchy hierarchy{state_.registry()};
    std::vector<entt::entity> children;
    std::ranges::for_each(doomed_, [&](entt::entity entity) { hierarchy.children(entity, children); });
    std::erase_if(children, std::not_fn(must_stay));
    std::set<entt::entity> unlinked(children.begin(), children.end());
    for (const entt::entity child : children) {
        unlinked.insert(hierarchy.parent(child));
        hierarchy.detach(child);
    }
    EngineSync{state_}.give_links(std::vector(unlinked.begin(), unlinked.end()));
    return written;
}

} // namespace keepsake::detail
