#include "scene/commit/casualties.hpp"

#include "base/text.hpp"
#include "scene/hierarchy.hpp"
#include "schema/object_row.hpp"

#include <ranges>

namespace keepsake::detail {

Casualties::Casualties(SceneState& state, std::function<bool(entt::entity)> stays, Keep keep)
    : state_{state}, stays_{std::move(stays)} {
    entt::registry& registry = state.registry();
    connections_.emplace_back() = registry.on_destroy<entt::entity>().connect<&Casualties::on_entity>(*this);
    if (keep == Keep::nothing) {
        return;
    }
    // The latest listener hears first, so these find each component as it was.
    connections_.emplace_back() =
        pool_with_listener<HierarchyNode>(registry).on_destroy().connect<&Casualties::on_node>(*this);
    if (!std::as_const(registry).view<const Replicated>().empty()) {
        connections_.emplace_back() = registry.on_destroy<Replicated>().connect<&Casualties::on_replicated>(*this);
    }
    watch(nullptr);
    for (const StoredType& type : state.schema.types()) {
        if (const entt::sparse_set* pool = state.pool_of(type); pool != nullptr && !pool->empty()) {
            watch(&type);
        }
    }
}

void Casualties::Watched::listen(bool on) const {
    SceneState& state = owner->state_;
    type != nullptr ? type->description->pool->watch(*state.pool_of(*type), watcher, on)
                    : state.unknown.watch(watcher, on);
}

void Casualties::watch(const StoredType* type) {
    Watched& watched = watched_.emplace_back(this, type);
    watched.watcher = {[](const RemovalWatcher& self, entt::registry&, entt::entity entity) {
                           auto& subject = *static_cast<Watched*>(const_cast<void*>(self.subject));
                           subject.owner->on_component(subject, entity);
                       },
                       &watched};
    watched.listen(true);
}

void Casualties::on_entity(entt::registry& /*registry*/, entt::entity entity) {
    if (stays_(entity)) {
        lost_.emplace_back(entity, state_.ids.id_of(entity));
    }
}

void Casualties::on_replicated(entt::registry& /*registry*/, entt::entity entity) {
    replicated_.push_back(entity);
}

void Casualties::on_node(entt::registry& registry, entt::entity entity) {
    if (stays_(entity)) {
        const auto& node = registry.get<HierarchyNode>(entity);
        entt::entity previous = node.previous;
        while (previous != entt::null && !stays_(previous)) {
            previous = registry.get<HierarchyNode>(previous).previous;
        }
        Hierarchy{registry}.children(entity, seats_.emplace_back(Seat{entity, node.parent, previous}).children);
    }
}

void Casualties::on_component(Watched& watched, entt::entity entity) {
    if (!stays_(entity)) {
        return;
    }
    if (unknown_.empty() || unknown_.back().first != entity) {
        unknown_.emplace_back(entity, state_.unknown.parts_of(entity));
    }
    if (watched.type != nullptr) {
        TableBuilder& rows = watched.rows ? *watched.rows : watched.rows.emplace(watched.type->table);
        const auto id_of = [&](entt::entity handle) { return state_.ids.id_of(handle); };
        write_object_row(*watched.type, state_.pool_of(*watched.type)->value(entity), id_of, state_.shared, {},
                         rows.out())
            ? rows.abandon_row()
            : rows.end_row(id_of(entity));
    }
}

void Casualties::reseat(const entt::sparse_set& revived) {
    const entt::registry& registry = state_.registry();
    Hierarchy hierarchy{state_.registry()};
    for (const auto& [entity, parent, previous, children] : std::views::reverse(seats_)) {
        if (!revived.contains(entity)) {
            continue;
        }
        if (registry.valid(parent) && !hierarchy.is_within(parent, entity)) {
            previous != entt::null&& hierarchy.parent(previous) == parent ? hierarchy.attach_after(entity, previous)
                                                                          : hierarchy.attach(entity, parent, 0);
        }
        for (const entt::entity child : children) {
            if (registry.valid(child) && hierarchy.parent(child) == entt::null && !hierarchy.is_within(entity, child)) {
                hierarchy.attach(child, entity);
            }
        }
    }
}

void Casualties::revive(SceneWriter& writer, std::span<const Removal> removals) {
    connections_.clear();
    std::ranges::for_each(watched_, [](const Watched& watched) { watched.listen(false); });
    entt::sparse_set revived;
    for (const auto& [entity, id] : lost_) {
        if (const EntityPool pool{state_.registry()}; !pool.is_alive(holder_of_slot(pool.all(), entity))) {
            create_entities(state_.registry(), {&entity, 1});
            revived.push(entity);
        }
    }
    reseat(revived);
    for (const entt::entity entity : replicated_) {
        if (revived.contains(entity)) {
            state_.registry().emplace_or_replace<Replicated>(entity);
        }
    }
    if (revived.empty()) {
        return;
    }
    std::set<std::pair<const StoredType*, entt::entity>> removed;
    for (const auto& [type, entity] : removals) {
        removed.emplace(type, entity);
    }
    auto settled = removed;
    for (const Staged& staged : writer.staged()) {
        std::ranges::for_each(staged.entities(), [&](entt::entity entity) { settled.emplace(&staged.type(), entity); });
    }
    Problems unheard{{.thorough = true}};
    for (Watched& watched : watched_) {
        if (watched.rows) {
            Table rows = watched.rows->finish();
            keep_rows(rows, [&, ids = rows.ids](std::size_t row) {
                const entt::entity entity = state_.ids.handle_of(ids[row]);
                return revived.contains(entity) && !settled.contains({watched.type, entity});
            });
            std::vector<entt::entity> handles = state_.ids.handles_of(rows.ids);
            writer.stage(*watched.type, writer.keep(std::move(rows)), std::move(handles), {}, unheard);
        }
    }
    // The first look at each had all of it.
    for (const auto& [entity, parts] : unknown_) {
        if (revived.remove(entity)) {
            for (const auto& [table, known] : parts) {
                if (known == nullptr) {
                    state_.unknown.keep_components(table, {&entity, 1});
                } else if (!removed.contains({known, entity})) {
                    state_.unknown.keep_fields(*known, table, {&entity, 1});
                }
            }
        }
    }
}

Warning casualty_warning(Id id, bool is_back) {
    return {ErrorCode::not_saved,
            concat("entity ", id, ": a listener destroyed it, though it was to stay; ",
                   is_back ? "it is back without what is unsaved" : "another entity has taken its handle"),
            id};
}

} // namespace keepsake::detail
