#include "world/redirect.hpp"

#include "base/unwind.hpp"
#include "delta/reference_finder.hpp"
#include "level/absences.hpp"
#include "operations/level_entities.hpp"
#include "scene/capture/capture.hpp"
#include "scene/commit/entity_swap.hpp"
#include "scene/commit/scene_writer.hpp"
#include "scene/engine_sync.hpp"
#include "schema/object_references.hpp"
#include "schema/object_row.hpp"
#include "snapshot/references.hpp"
#include "world/shared_holders.hpp"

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

/// Only the fields that differ. False, with nothing written, if a converter refuses one.
bool write_rows(SceneState& state, Table rows) {
    const StoredType& type = *state.schema.find(rows.type->role, rows.type->name);
    if (rows.type->role == Role::resource && !state.unknown.fields(type, entt::null).empty()) {
        rows.unknown_fields.push_back({0, to_bytes(state.unknown.fields(type, entt::null))});
    } else if (rows.type->role != Role::resource) {
        // A listener of an earlier type may have removed one.
        keep_rows(rows,
                  [&](std::size_t row) { return state.pool_of(type)->contains(state.ids.handle_of(rows.ids[row])); });
    }
    const SnapshotData nothing;
    SceneWriter writer{state, nothing, state.ids, {}};
    writer.edit_in_place([](entt::entity) { return true; });
    Problems problems{{}};
    writer.stage(type, rows, state.ids.handles_of(rows.ids), {}, problems);
    if (!problems.failed()) {
        writer.write_staged();
    }
    return !problems.failed();
}

/// As an undo does: a listener that destroys what its component lists must not find those that stay.
void cut_from_the_rest(SceneState& state, Handles entities, const HandleSet& going) {
    for (const StoredType& type : state.schema.types()) {
        entt::sparse_set* pool = state.pool_of(type);
        if (pool == nullptr || (type.table->layout->content & has_references) == 0 || is_quiet(state.schema, *pool)) {
            continue;
        }
        for (const entt::entity entity : entities) {
            if (pool->contains(entity)) {
                cut_references(*type.codec, pool->value(entity), [&](entt::entity target, ReferenceSeat seat) {
                    return !going.contains(target) && (seat == ReferenceSeat::content || pool->contains(target));
                });
            }
        }
    }
}

/// Hears what listeners do to other entities.
struct SideEffects {
    const Directory& directory;
    std::vector<entt::entity> created = {};
    bool has_lost_a_member = false;

    void note_creation(entt::registry& /*registry*/, entt::entity entity) { created.push_back(entity); }
    void note_destruction(entt::registry& /*registry*/, entt::entity entity) {
        const Resident* resident = directory.residents().find(entity);
        has_lost_a_member =
            has_lost_a_member || (resident != nullptr && resident->standing == Resident::Standing::member);
    }
};

/// Returns whether all that were to stay have.
bool destroy(SceneState& state, Directory& directory, Handles entities) {
    entt::registry& registry = state.registry();
    SideEffects effects{directory};
    const entt::scoped_connection creations =
        registry.on_construct<entt::entity>().connect<&SideEffects::note_creation>(effects);
    const entt::scoped_connection destructions =
        registry.on_destroy<entt::entity>().connect<&SideEffects::note_destruction>(effects);
    directory.is_sending_away = true;
    const AtExit done{[&] { directory.is_sending_away = false; }};
    auto& losses = state.feature<LevelLosses>();
    losses.replace(LostKeysPtr{losses.lost()}, [&] {
        for (std::vector doomed(entities.rbegin(), entities.rend()); !doomed.empty();
             doomed = std::exchange(effects.created, {})) {
            for (const entt::entity entity : doomed) {
                if (registry.valid(entity)) {
                    registry.destroy(entity);
                }
            }
        }
    });
    return !effects.has_lost_a_member;
}

/// Writing rows would build their containers again, without the unsaved members of the elements.
void retarget_in_place(SceneState& state, const Table& rows, FunctionRef<Id(Id)> new_id) {
    const StoredType& type = *state.schema.find(rows.type->role, rows.type->name);
    const auto new_target = [&](entt::entity target) {
        const Id id = target != entt::null ? new_id(state.ids.id_of(target)) : no_id;
        return id != no_id ? state.ids.handle_of(id) : target;
    };
    for (const entt::entity owner : state.ids.handles_of(rows.ids)) {
        retarget_references(*type.codec,
                            owner == entt::null ? state.resource_of(type) : state.pool_of(type)->value(owner),
                            state.shared.scenes, new_target);
    }
}

/// `new_id` must leave all but the `sought` as they are.
bool rewrite_references(SceneState& state, const IdColumn& sought, FunctionRef<Id(Id)> new_id) {
    map_loose_references(state, new_id);
    ReferenceFinder finder;
    finder.add(sought);
    bool are_all_written = SharedHolders{state}.rewrite(finder, new_id);
    const SnapshotData holders = capture_holders(state);
    // All are read before any listener runs.
    std::vector<Table> changed;
    for (const Table& table : holders.tables) {
        TableBuilder found{table.type};
        for (const std::size_t row : finder.in(table)) {
            found.copy_row(table, row);
        }
        if (Table rows = found.finish(); rows.size() != 0) {
            Problems unheard{{}};
            ReferenceMapper{new_id, unheard}.edit(changed.emplace_back(std::move(rows)));
            retarget_in_place(state, changed.back(), new_id);
        }
    }
    for (const Table& rows : changed) {
        if (write_rows(state, rows)) {
            continue;
        }
        for (std::size_t row = 0; row < rows.size(); ++row) {
            TableBuilder one{rows.type};
            one.copy_row(rows, row);
            are_all_written = write_rows(state, one.finish()) && are_all_written;
        }
    }
    return are_all_written;
}

} // namespace

bool Redirections::apply(SceneState& state) const {
    if (targets_.empty()) {
        return true;
    }
    const auto new_id = [&](Id id) {
        const std::uint64_t handle = bits_of(state.ids.handle_of(id));
        const std::uint64_t target = targets_.find(handle);
        return target == NumberMap::absent ? id : target == handle ? no_id : state.ids.id_of(as_handle(target));
    };
    IdColumn sought;
    targets_.for_each(
        [&](std::uint64_t handle, std::uint64_t) { sought.push_back(state.ids.id_of(as_handle(handle))); });
    return rewrite_references(state, sought, new_id);
}

void sweep_ghosts(SceneState& state, Directory& directory) {
    NumberMap unused = directory.residents().ghosts;
    const auto note = [&](Id id) {
        unused.erase(bits_of(state.ids.handle_of(id)));
        return id;
    };
    map_loose_references(state, note);
    SharedHolders{state}.for_each_reference([&](Id id) { note(id); });
    Problems unheard{{}};
    SnapshotData holders = capture_holders(state);
    for (Table& table : holders.tables) {
        table.own();
        ReferenceMapper{note, unheard}.edit(table);
    }
    unused.for_each([&](std::uint64_t ghost, std::uint64_t) { directory.forget_ghost(as_handle(ghost)); });
    directory.note_sweep();
}

bool send_away(SceneState& state, Directory& directory, Handles entities) {
    entt::registry& registry = state.registry();
    IdColumn sought;
    HandleSet going;
    auto& absences = state.feature<LevelAbsences>();
    const bool is_missed = absences.is_counted && !std::as_const(registry).view<const Placed>().empty();
    for (const entt::entity entity : entities) {
        going.add(entity);
        if (const std::optional<LevelName> name = is_missed ? level_name(registry, entity) : std::nullopt) {
            absences.away.insert(*name);
        }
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
    cut_from_the_rest(state, entities, going);
    const bool is_sound = destroy(state, directory, entities);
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
    return is_sound;
}

} // namespace keepsake::detail
