#include "world/redirect.hpp"

#include "delta/reference_finder.hpp"
#include "scene/capture/capture.hpp"
#include "scene/commit/scene_writer.hpp"
#include "scene/engine_sync.hpp"
#include "schema/object_row.hpp"
#include "snapshot/references.hpp"

namespace keepsake::detail {
namespace {

/// The tables of all components and resources that could hold a reference, those of Transient entities too.
SnapshotData capture_holders(SceneState& state) {
    // What is too deep for this cannot be committed either.
    Problems problems{{.thorough = true, .limits = {.max_nesting = 4 * Limits{}.max_nesting}}};
    std::vector<const StoredType*> components;
    std::vector<Table> resources;
    for (const StoredType& type : state.schema.types()) {
        if ((type.table->layout->content & (has_references | has_values)) == 0 || type.table->role == Role::property ||
            is_built_in(type.table->name)) {
            continue;
        }
        if (type.description->resource == nullptr) {
            components.push_back(&type);
        } else if (const void* resource = state.resource_of(type)) {
            if (TableBuilder row{type.table}; !write_object_row(
                    type, resource, [&](entt::entity handle) { return state.ids.id_of(handle); }, state.shared,
                    problems.limits(), row.out())) {
                row.end_row(no_id);
                resources.push_back(row.finish());
            }
        }
    }
    SnapshotData world;
    capture_pools(state, components, {}, world, problems);
    std::ranges::move(resources, std::back_inserter(world.tables));
    return world;
}

/// The references that are in no object of the game's.
void map_loose_references(SceneState& state, FunctionRef<Id(Id)> map) {
    Problems unheard{{}};
    for (Value* value : {&state.values.data, &state.values.metadata, &state.values.unknown_keys}) {
        ReferenceMapper{map, unheard}.edit(*value, {});
    }
    state.unknown.map_references(map, nullptr, true);
}

/// `new_id` must leave all but the `sought` as they are.
void rewrite_references(SceneState& state, const IdColumn& sought, FunctionRef<Id(Id)> new_id) {
    map_loose_references(state, new_id);

    ReferenceFinder finder;
    finder.add(sought);
    const SnapshotData holders = capture_holders(state);
    const SnapshotData nothing;
    SceneWriter writer{state, nothing, state.ids, {}};
    writer.edit_in_place([](entt::entity) { return true; });
    // A converter that refuses leaves its component as it was, with a reference that the directory still knows.
    Problems problems{{.thorough = true}};
    for (const Table& table : holders.tables) {
        TableBuilder found{table.type};
        for (const std::size_t row : finder.in(table)) {
            found.copy_row(table, row);
        }
        Table rows = found.finish();
        if (rows.size() == 0) {
            continue;
        }
        Problems unheard{{}};
        ReferenceMapper{new_id, unheard}.edit(rows);
        const StoredType& type = *state.schema.find(table.type->role, table.type->name);
        if (table.type->role == Role::resource && !state.unknown.fields(type, entt::null).empty()) {
            rows.unknown_fields.push_back({0, to_bytes(state.unknown.fields(type, entt::null))});
        }
        std::vector<entt::entity> owners = state.ids.handles_of(rows.ids);
        writer.stage(type, writer.keep(std::move(rows)), std::move(owners), {}, problems);
    }
    if (!problems.failed()) {
        writer.write_staged();
    }
}

} // namespace

void Redirections::apply(SceneState& state) const {
    if (targets_.empty()) {
        return;
    }
    const auto new_id = [&](Id id) {
        const std::uint64_t handle = bits_of(state.ids.handle_of(id));
        const std::uint64_t target = targets_.find(handle);
        return target == NumberMap::absent ? id : target == handle ? no_id : state.ids.id_of(as_handle(target));
    };
    IdColumn sought;
    targets_.for_each(
        [&](std::uint64_t handle, std::uint64_t) { sought.push_back(state.ids.id_of(as_handle(handle))); });
    rewrite_references(state, sought, new_id);
}

void sweep_ghosts(SceneState& state, Directory& directory) {
    NumberMap unused = directory.residents().ghosts;
    const auto note = [&](Id id) {
        unused.erase(bits_of(state.ids.handle_of(id)));
        return id;
    };
    map_loose_references(state, note);
    Problems unheard{{}};
    SnapshotData holders = capture_holders(state);
    for (Table& table : holders.tables) {
        table.own();
        ReferenceMapper{note, unheard}.edit(table);
    }
    unused.for_each([&](std::uint64_t ghost, std::uint64_t) { directory.forget_ghost(as_handle(ghost)); });
    directory.note_sweep();
}

void send_away(SceneState& state, Directory& directory, Handles entities) {
    entt::registry& registry = state.registry();
    IdColumn sought;
    HandleSet going;
    for (const entt::entity entity : entities) {
        going.add(entity);
        if (const Resident* known = directory.residents().find(entity); known != nullptr && known->id != no_id) {
            Resident resident = *known;
            resident.standing = Resident::Standing::departed;
            directory.enter(resident);
            sought.push_back(state.ids.id_of(entity));
        }
    }
    EngineSync engine{state};
    Hierarchy hierarchy{registry};
    std::vector<entt::entity> relinked;
    for (const entt::entity entity : engine.has_hierarchy() ? entities : Handles{}) {
        std::vector<entt::entity> family{entity};
        hierarchy.children(entity, family);
        for (const entt::entity child : family) {
            if (const entt::entity parent = hierarchy.parent(child);
                parent != entt::null && going.contains(parent) != going.contains(child)) {
                hierarchy.detach(child);
                relinked.insert(relinked.end(), {parent, child});
            }
        }
    }
    engine.give_links(relinked);
    // First, so that their listeners find the references among them as they were.
    auto& losses = state.feature<LevelLosses>();
    losses.replace(LostKeysPtr{losses.lost()}, [&] {
        std::for_each(entities.rbegin(), entities.rend(), [&](entt::entity entity) {
            if (registry.valid(entity)) {
                registry.destroy(entity);
            }
        });
    });
    if (directory.wants_sweeping()) {
        sweep_ghosts(state, directory);
    }
    rewrite_references(state, sought, [&](Id id) {
        const entt::entity handle = state.ids.handle_of(id);
        const Resident* resident = going.contains(handle) ? directory.residents().find(handle) : nullptr;
        if (resident == nullptr || resident->standing != Resident::Standing::departed) {
            return id;
        }
        // The twin of a member gives way to that.
        const entt::entity member = directory.handle_of(resident->id);
        const entt::entity target = registry.valid(member) ? member : directory.ghost_of(resident->id);
        return target != entt::null ? state.ids.id_of(target) : id;
    });
}

} // namespace keepsake::detail
