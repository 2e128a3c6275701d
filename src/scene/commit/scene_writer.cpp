#include "scene/commit/scene_writer.hpp"

#include "base/tasks.hpp"
#include "scene/commit/handle_set.hpp"
#include "scene/engine_sync.hpp"
#include "scene/hierarchy.hpp"
#include "snapshot/row_value.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

Value object_or_empty(const Value& value) {
    return value.is_null() ? Value{Value::Object{}} : value;
}

void add_missing(Value& into, const Value& from) {
    const auto* members = from.get_if<Value::Object>();
    if (members == nullptr || !(into.is_null() || into.kind() == Value::Kind::object)) {
        return;
    }
    for (const auto& [key, value] : *members) {
        if (!into.contains(key)) {
            into[key] = value;
        }
    }
}

} // namespace

SceneWriter::SceneWriter(SceneState& state, const SnapshotData& world, const IdTable& ids, HandlesOf handles_of)
    : state_{state}, world_{world}, ids_{ids}, handles_of_{std::move(handles_of)} {
    for (const Table& table : world.tables) {
        if (const StoredType* type = known(table)) {
            tables_[type].push_back(&table);
        }
    }
}

std::span<const Table* const> SceneWriter::tables_of(const StoredType& type) const {
    const auto found = tables_.find(&type);
    return found != tables_.end() ? found->second : std::span<const Table* const>{};
}

void SceneWriter::stage(const StoredType& type, const Table& table, std::vector<entt::entity> handles,
                        const Staged::Options& options, Problems& problems) {
    stage(type, table, std::move(handles), options, [&](Id id) { return ids_.handle_of(id); }, problems);
}

void SceneWriter::stage(const StoredType& type, const Table& table, std::vector<entt::entity> handles,
                        Staged::Options options, Staged::HandleOf handle_of, Problems& problems) {
    if (table.size() != 0) {
        ShortForm* form = state_.short_form;
        options.short_form =
            form != nullptr && table.type->same_rows(*form->row_type()) && &form->type() == &type ? form : nullptr;
        Staged& staged = staged_.emplace_back(type, table, std::move(handles), shared_, options);
        const auto live = [&, pool = state_.pool_of(type)](entt::entity entity) -> void* {
            if (type.description->resource != nullptr) {
                return state_.resource_of(type);
            }
            return pool != nullptr && pool->contains(entity) && stays_(entity) ? pool->value(entity) : nullptr;
        };
        const bool edits = stays_ && !(writes_values_whole_ && (type.table->layout->content & has_values) != 0);
        edits ? staged.build_changes(live, ids_, handle_of, problems) : staged.build(handle_of, problems);
    }
}

void SceneWriter::write_staged() {
    shared_.commit();
    for (Staged& staged : staged_) {
        if (staged.type().description->resource != nullptr) {
            write_resource(staged);
        }
    }
    write_components(true);
}

void SceneWriter::stage_all(Problems& problems, bool only_checks) {
    for (const StoredType& type : state_.schema.types()) {
        if (only_checks && type.takes_home_scene) {
            continue;
        }
        for (const Table* table : tables_of(type)) {
            const bool is_resource = type.table->role == Role::resource;
            stage(type, *table, is_resource ? std::vector<entt::entity>{} : handles_of_(table->ids),
                  {.for_new_entities = true, .run_validators = true}, problems);
        }
    }
}

void SceneWriter::reset_missing_resources(Mode mode) {
    for (const StoredType& type : state_.schema.types()) {
        const TypeDescription& description = *type.description;
        if (description.resource == nullptr || !tables_of(type).empty() || state_.resource_of(type) == nullptr) {
            continue;
        }
        if (mode == Mode::restore) {
            description.resource->erase(state_.registry(), description.pool_id);
        } else {
            // The game may hold a reference to it, and will not expect a load to take it away.
            const Objects fresh = make_objects(description, 1);
            move_described(*type.codec, state_.resource_of(type), fresh.get());
        }
    }
}

void SceneWriter::write_values(Mode mode) {
    if (mode == Mode::merge) {
        add_missing(state_.values.data, world_.data);
    } else {
        state_.values.data = object_or_empty(world_.data);
        reset_missing_resources(mode);
    }
    for (const Table& table : world_.tables) {
        if (table.type->role == Role::resource && known(table) == nullptr &&
            !state_.values.data.contains(table.type->name)) {
            add_missing(state_.values.data, Value::Object{{table.type->name, row_value(table, 0)}});
            state_.unknown.keep_resource_type(table);
        }
    }
}

void SceneWriter::write_resource(Staged& staged) {
    staged.write_resource(state_.registry());
    state_.unknown.keep_fields(staged.type(), staged.table(), {});
}

void SceneWriter::write_parents(const Table* parents) {
    if (parents == nullptr) {
        return;
    }
    IdColumn parent_ids;
    parent_ids.borrow(parents->rows(), sizeof(Id));
    const std::vector<entt::entity> above = handles_of_(parent_ids);
    const std::vector<entt::entity> children = handles_of_(parents->ids);
    Hierarchy hierarchy{state_.registry()};
    for (std::size_t row = 0; row < children.size(); ++row) {
        hierarchy.attach(children[row], above[row]);
    }
}

std::vector<const Staged*> SceneWriter::copy_at_once() {
    std::vector<const Staged*> chosen;
    if (!state_.executor) {
        return chosen;
    }
    std::vector<entt::sparse_set*> pools;
    std::vector<std::uint64_t> sizes;
    std::uint64_t total = 0;
    for (const Staged& staged : staged_) {
        // Two tasks must not share a pool.
        const auto is_same_type = [&](const Staged& other) { return &other.type() == &staged.type(); };
        if (staged.is_only_copied(state_.registry()) && std::ranges::count_if(staged_, is_same_type) == 1) {
            chosen.push_back(&staged);
            pools.push_back(state_.pool_of(staged.type()));
            total += sizes.emplace_back(staged.table().rows().size() + staged.table().size() * sizeof(Id));
        }
    }
    if (!is_worth_sharing(state_.executor, total)) {
        return {};
    }
    run_tasks(state_.executor, sizes, [&](std::size_t i) { chosen[i]->copy_into(*pools[i]); });
    return chosen;
}

std::vector<const Staged*> SceneWriter::fill_engine_members() {
    std::vector<const Staged*> written;
    EngineSync engine{state_};
    if (!engine.is_in_operation()) {
        return written;
    }
    for (Staged& staged : staged_) {
        if (engine.has_identity() && staged.type().table->is(Property::guid)) {
            staged.write_components(state_.registry(), false);
            written.push_back(&staged);
        }
    }
    engine.give_all_ids_early();
    for (Staged& staged : staged_) {
        if (const TypeDescription& type = *staged.type().description;
            type.pool != nullptr && engine.keeps_members_of(type.pool_id)) {
            staged.edit_each(
                [&](entt::entity entity, void* component) { engine.fill(type, entity, component, false); });
        }
    }
    // The listeners of other components may look for the id, or hand out one of their own.
    for (Staged& staged : staged_) {
        if (const TypeDescription& type = *staged.type().description;
            type.pool != nullptr && engine.keeps_id_in(type.pool_id)) {
            staged.write_components(state_.registry(), false);
            written.push_back(&staged);
        }
    }
    return written;
}

void SceneWriter::write_components(bool onto_old_entities) {
    entt::registry& registry = state_.registry();
    // Until a listener has run, nothing can have got in the way of a new entity's components.
    bool undisturbed = !onto_old_entities && registry.storage<entt::entity>().on_construct().empty();
    const std::vector<const Staged*> early = fill_engine_members();
    undisturbed = undisturbed && early.empty();
    // Pools with listeners go first, so that saved values win over what the listeners add. Among them, those that a
    // group owns go last: then entities join the group in the order that was saved.
    enum class Turn : std::uint8_t { heard, owned, quiet };
    for (const Turn turn : {Turn::heard, Turn::owned, Turn::quiet}) {
        const std::vector<const Staged*> copied =
            turn == Turn::quiet && undisturbed ? copy_at_once() : std::vector<const Staged*>{};
        for (Staged& staged : staged_) {
            const TypeDescription& type = *staged.type().description;
            if (type.pool == nullptr || std::ranges::find(copied, &staged) != copied.end() ||
                std::ranges::count(early, &staged) != 0) {
                continue;
            }
            const bool heard = type.pool->has_construct_listeners(type.assure_pool(registry));
            if (turn == (type.is_owned(registry) ? Turn::owned : heard ? Turn::heard : Turn::quiet)) {
                staged.write_components(registry, undisturbed);
                undisturbed = undisturbed && !heard;
            }
        }
    }
}

void SceneWriter::write_unknown() {
    for (const Table& table : world_.tables) {
        if (table.type->role != Role::component) {
            continue;
        }
        if (const StoredType* type = known(table); type == nullptr) {
            state_.unknown.keep_components(table, handles_of_(table.ids));
        } else if (!table.unknown_fields.empty()) {
            state_.unknown.keep_fields(*type, table, handles_of_(table.ids));
        }
    }
}

bool SceneWriter::write_order() {
    std::vector<PoolOrder> orders;
    for (const StoredType& type : state_.schema.types()) {
        const std::span<const Table* const> tables = tables_of(type);
        const entt::sparse_set* pool = state_.pool_of(type);
        if (type.description->pool == nullptr) {
            continue;
        }
        if (!tables.empty()) {
            // Rows that lie in the other tables, as those of prefab instances do, have left gaps in this one.
            const Table& table = **std::ranges::max_element(
                tables, {}, [](const Table* rows) { return rows->size() + rows->gaps.size() * 2; });
            const Handles present = handles_in(type.description->assure_pool(state_.registry()));
            if (ids_.holds_handles(table.ids) && table.gaps.empty() &&
                same_bytes(table.ids.bytes(), {present.data(), present.size_bytes()}) &&
                !type.description->is_owned(state_.registry())) {
                continue;
            }
            std::vector<entt::entity> handles = handles_of_(table.ids);
            orders.push_back({&type, table.gaps.empty() ? std::move(handles) : with_gaps(handles, table.gaps)});
        } else if (pool != nullptr) {
            orders.push_back({&type, {}});
        }
    }
    return arrange_pools(state_, orders, reseated_);
}

void SceneWriter::run_hooks() {

    for (const StoredType& stored : state_.schema.types()) {
        const TypeDescription& type = *stored.description;
        if (type.on_load.empty()) {
            continue;
        }
        // A component that was taken out and put back has been through its listeners as if it were new.
        entt::storage<std::uint32_t> arrived;
        const auto note = [&](std::span<const entt::entity> entities, std::uint32_t saved_version) {
            for (const entt::entity entity : entities) {
                if (!arrived.contains(entity)) {
                    arrived.emplace(entity, saved_version != 0 ? saved_version : type.version);
                }
            }
        };
        for (const Staged& staged : staged_) {
            if (&staged.type() == &stored) {
                note(staged.added(), staged.table().saved_version);
            }
        }
        note(reseated_[&stored], 0);

        entt::sparse_set& pool = type.assure_pool(state_.registry());
        const Objects blank = make_objects(type, type.pool->page_size == 0 ? 1 : 0);
        for (const entt::entity entity : std::span{arrived.data(), arrived.size()}) {
            for (const LoadHook& hook : type.on_load) {
                // An earlier hook may have removed it.
                if (pool.contains(entity)) {
                    hook(state_.scene.entity(entity), blank ? blank.get() : pool.value(entity), arrived.get(entity));
                }
            }
        }
    }
}

bool SceneWriter::write(const Options& options) {
    shared_.commit();
    // Listeners may need a resource to be there. Those that are there wait, so that what listeners do to them is
    // undone.
    std::vector<Staged*> waiting;
    if (options.scene_data && options.mode != Mode::merge) {
        state_.unknown.forget_resources();
    }
    for (Staged& staged : staged_) {
        if (const ResourceOps* resource = staged.type().description->resource;
            resource != nullptr && state_.resource_of(staged.type()) == nullptr) {
            write_resource(staged);
        } else if (resource != nullptr && options.mode != Mode::merge) {
            waiting.push_back(&staged);
        }
    }
    write_components(options.onto_old_entities);
    const bool in_order = options.mode != Mode::merge && world_.handles.slot_bits == slot_bits && write_order();
    write_unknown();
    for (Staged* staged : waiting) {
        write_resource(*staged);
    }
    if (options.scene_data) {
        write_values(options.mode);
    }
    return in_order;
}

} // namespace keepsake::detail
