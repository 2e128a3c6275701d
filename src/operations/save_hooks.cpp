#include "operations/save_hooks.hpp"

#include "scene/capture/capture.hpp"
#include "scene/engine_sync.hpp"
#include "schema/object_reader.hpp"
#include "schema/object_row.hpp"

namespace keepsake::detail {
namespace {

/// A copy, because hooks may change the pool.
std::vector<entt::entity> holders_of(const SceneState& state, const StoredType& type) {
    const entt::sparse_set* pool = state.pool_of(type);
    return pool != nullptr ? std::vector(pool->rbegin(), pool->rend()) : std::vector<entt::entity>{};
}

/// Gives the row of the edited copy to `out`. False if a hook refuses the entity, or on a fault.
bool run_on_copy(const SceneState& state, const StoredType& type, entt::entity entity, ByteWriter& out,
                 Problems& problems) {
    const auto id_of = [&](entt::entity handle) { return state.ids.id_of(handle); };
    const auto handle_of = [&](Id id) { return state.ids.handle_of(id); };

    // The hooks get copies of shared objects too, under the same keys.
    SharedArrival copies{&state.shared};
    copies.keep_apart();
    ObjectReader reader{handle_of, copies, {.run_validators = false}};
    const auto fail = [&](const Fault& fault) {
        problems.fail(fault.error, {nowhere, id_of(entity), type.table->name, fault.path});
        return false;
    };
    // Through a row, which copies even a type that has no copy constructor.
    const Objects copy = make_objects(*type.description, 1);
    const auto write = [&](const void* object) {
        const std::optional<Fault> fault = write_object_row(type, object, id_of, copies.keys(), problems.limits(), out);
        return !fault || fail(*fault);
    };
    const std::size_t start = out.size();
    if (!write(state.pool_of(type)->value(entity))) {
        return false;
    }
    if (!reader.read_row(*type.codec, out.since(start), copy.get())) {
        return fail(reader.fault());
    }
    out.truncate(start);
    const auto keeps = [&](const SaveHook& hook) { return hook(state.scene.entity(entity), copy.get()); };
    return std::ranges::all_of(type.description->on_save, keeps) && write(copy.get());
}

} // namespace

SaveHooks::SaveHooks(SceneState& state, const SaveOptions& options, entt::sparse_set& left_out, Problems& problems) {
    for (const StoredType& type : state.schema.types()) {
        if (type.description->on_save.empty() || !is_listed(options.components, type.table->name)) {
            continue;
        }
        TableBuilder rows{type.table};
        for (const entt::entity entity : holders_of(state, type)) {
            if (entity == entt::tombstone || !state.pool_of(type)->contains(entity) || left_out.contains(entity) ||
                problems.failed()) {
                continue;
            }
            if (run_on_copy(state, type, entity, rows.out(), problems)) {
                rows.end_row(state.ids.id_of(entity));
                continue;
            }
            rows.abandon_row();
            if (state.registry().valid(entity)) {
                for (const entt::entity refused : EngineSync{state}.subtree(entity)) {
                    take_slot(left_out, refused);
                }
            }
        }
        copies_.push_back(rows.finish());
    }
    // Hooks may have made more of them.
    for (const entt::entity transient : copies_.empty() ? entt::sparse_set{} : state.transients()) {
        take_slot(left_out, transient);
    }
}

void SaveHooks::write(SnapshotData& world) const {
    for (const Table& copies : copies_) {
        const auto table = std::ranges::find(world.tables, copies.type, &Table::type);
        if (table == world.tables.end()) {
            continue;
        }
        const IdIndex index{copies.ids};
        TableBuilder edited{copies.type};
        table->ids.for_each([&](std::size_t row, Id id) {
            edited.out().put_bytes(index.contains(id) ? copies.row(index.find(id)) : table->row(row));
            edited.end_row(id);
        });
        Table rows = edited.finish();
        table->owned = std::move(rows.owned);
        table->ends = std::move(rows.ends);
    }
}

void run_before_load(SceneState& state, FunctionRef<bool(entt::entity)> touched) {
    for (const StoredType& type : state.schema.types()) {
        for (const UnloadHook& hook : type.description->before_load) {
            const Objects blank = make_objects(*type.description, type.description->pool->page_size == 0 ? 1 : 0);
            for (const entt::entity entity : holders_of(state, type)) {
                if (entt::sparse_set& pool = *state.pool_of(type);
                    entity != entt::tombstone && pool.contains(entity) && touched(entity)) {
                    hook(state.scene.entity(entity), blank ? blank.get() : pool.value(entity));
                }
            }
        }
    }
}

} // namespace keepsake::detail
