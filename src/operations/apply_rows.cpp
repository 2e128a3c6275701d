#include "operations/apply_rows.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "delta/update_value.hpp"
#include "layout/value_codec.hpp"
#include "migrate/fit.hpp"
#include "scene/commit/casualties.hpp"
#include "schema/object_row.hpp"
#include "snapshot/references.hpp"
#include "snapshot/row_value.hpp"

namespace keepsake::detail {
namespace {

/// Where a byte of a row of fixed size lies in the object.
std::size_t offset_in_object(const Codec& codec, std::size_t in_row) {
    for (const Step& run : codec.steps) {
        if (in_row < run.size) {
            return run.offset + in_row;
        }
        in_row -= run.size;
    }
    return in_row;
}

} // namespace

void RowApplier::prepare(const RowChanges& changes) {
    const TableType& saved = changes.type();
    const Catalog& catalog = state_.schema.catalog();
    const TableTypePtr current =
        saved.role == Role::property ? changes.after.type : Catalog::find(catalog.of(saved.role), saved.name);
    if (!current) {
        if (!catalog.retired.contains(saved.name)) {
            prepare_unknown(changes);
        }
    } else if (const ShortForm* form = state_.short_form; (base_ == Base::own || base_ == Base::edit) &&
                                                          form != nullptr && changes.after.type == form->row_type()) {
        prepare_short(form->type(), changes);
    } else if (const StoredType& type = *state_.schema.find(saved.role, current->name);
               std::optional<Patch> patch = as_patch(type, changes)) {
        patches_.push_back(std::move(*patch));
    } else {
        prepare_known(type, changes);
    }
}

/// For updates that nothing could refuse, of components that are all there.
std::optional<RowApplier::Patch> RowApplier::as_patch(const StoredType& type, const RowChanges& changes) {
    const entt::sparse_set* pool = state_.pool_of(type);
    const Layout& layout = *type.table->layout;
    if (changes.operation != RowOperation::updated || pool == nullptr || !type.codec->only_runs ||
        !changes.type().same_rows(*type.table) || (base_ != Base::own && (layout.content & has_ranges) != 0) ||
        (base_ == Base::unknown && changes.before.type)) {
        return std::nullopt;
    }
    Patch patch{&type, &changes.after, {}, std::vector<entt::entity>(changes.after.size())};
    bool all_there = true;
    changes.after.ids.for_each([&](std::size_t row, Id id) {
        patch.handles[row] = entities_.find(id);
        all_there = pool->contains(patch.handles[row]) && !entities_.is_added(id) && all_there;
    });
    if (!all_there) {
        return std::nullopt;
    }
    const FlatFields flat_fields{layout};
    const FlatFields::Mask& mask = flat_fields.mask_of(changes.fields);
    std::size_t sparse_offset = 0;
    for (std::size_t i = 0; i < flat_fields.size(); ++i) {
        const Copy copy{changes.sparse ? sparse_offset : flat_fields[i].offset,
                        offset_in_object(*type.codec, flat_fields[i].offset), flat_fields[i].layout->fixed_size};
        if (mask[i] == 0) {
            continue;
        }
        // A struct that is one leaf may have padding inside.
        if (offset_in_object(*type.codec, flat_fields[i].offset + copy.size - 1) != copy.to + copy.size - 1 ||
            flat_fields[i].layout->kind == Kind::structure) {
            return std::nullopt;
        }
        sparse_offset += copy.size;
        if (Copy* last = patch.copies.empty() ? nullptr : &patch.copies.back();
            last != nullptr && last->from + last->size == copy.from && last->to + last->size == copy.to) {
            last->size += copy.size;
        } else {
            patch.copies.push_back(copy);
        }
    }
    return patch;
}

entt::entity RowApplier::owner_of(const RowChanges& changes, std::size_t row) const {
    return changes.type().role == Role::resource ? entt::null : entities_.require_entity(changes.after.ids[row]);
}

bool RowApplier::is_there(const StoredType& type, Id id, entt::entity owner) const {
    if (type.description->resource != nullptr) {
        return state_.resource_of(type) != nullptr;
    }
    const entt::sparse_set* pool = state_.pool_of(type);
    return pool != nullptr && !entities_.is_added(id) && pool->contains(owner);
}

LooseRow RowApplier::live_row(const StoredType& type, entt::entity owner, const Place& place) {
    const void* object = owner == entt::null ? state_.resource_of(type) : state_.pool_of(type)->value(owner);

    const auto id_of = [&](entt::entity handle) { return *held_.insert(state_.ids.id_of(handle)).first; };
    LooseRow row{type.table};
    if (ByteWriter out{row.bytes};
        std::optional<Fault> fault = write_object_row(type, object, id_of, state_.shared, problems_.limits(), out)) {
        problems_.stop(std::move(fault->error), place);
        return {};
    }
    return row;
}

void RowApplier::prepare_known(const StoredType& type, const RowChanges& changes) {
    const bool is_update = changes.operation == RowOperation::updated;
    const bool same_rows = changes.type().same_rows(*type.table);
    std::optional<ValueUpdater> updater;
    if (is_update && !same_rows) {
        updater.emplace(changes, *type.table, log_, problems_);
    }
    TableBuilder whole{changes.after.type};
    bool replaces_some = false;
    TableBuilder updated{updater ? updater->result_type() : type.table};
    for (std::size_t row = 0; row < changes.after.size() && !problems_.failed(); ++row) {
        const Id id = changes.after.ids[row];
        if (changes.operation == RowOperation::removed && entities_.is_removed(id)) {
            // It goes with its entity, but must have the old values all the same.
            const entt::entity doomed = entities_.find_present(id);
            if (const entt::sparse_set* pool = state_.pool_of(type); pool != nullptr && pool->contains(doomed)) {
                expected_.check_row(changes, row, true,
                                    [&] { return live_row(type, doomed, changes.after.place(row)); });
            }
            continue;
        }
        const entt::entity owner = owner_of(changes, row);
        const bool there = is_there(type, id, owner);
        const auto live = [&] { return live_row(type, owner, changes.after.place(row)); };
        if (!expected_.check_row(changes, row, there, live)) {
            return;
        }
        if (changes.operation == RowOperation::removed) {
            removals_.push_back({&type, owner});
        } else if (!is_update || !there || (same_rows && changes.fields.empty())) {
            whole.copy_row(changes.after, row);
            replaces_some = replaces_some || (there && !is_update);
        } else if (const LooseRow present = live(); !present.type) {
            return;
        } else if (same_rows) {
            updated.out().put_bytes(
                mixer_.overlay(present, {}, {type.table, to_bytes(changes.after.row(row))}, changes).value().bytes);
            updated.end_row(id);
        } else {
            Value value = mixer_.value_of(present);
            merge_missing(value, decode_value(state_.unknown.fields(type, owner)));
            if (updater->update(row, value)) {
                encode_value(value, updated.out());
                updated.end_row(id);
            }
        }
    }
    stage(type, whole.finish(), !same_rows || replaces_some);
    stage(type, updated.finish(), !same_rows);
}

/// Such rows are whole, and none can be refused.
void RowApplier::prepare_short(const StoredType& type, const RowChanges& changes) {
    std::vector<entt::entity> handles;
    changes.after.ids.for_each([&](std::size_t, Id id) { handles.push_back(entities_.require_entity(id)); });
    scene_writer_.stage(
        type, changes.after, std::move(handles), {}, [&](Id id) { return entities_.target_of(id); }, problems_);
}

void RowApplier::stage(const StoredType& type, Table table, bool replaces_unknown_fields) {
    if (table.size() == 0 || problems_.failed()) {
        return;
    }
    fit_table(table, type.table, base_ != Base::own, log_, problems_, base_ == Base::edit);
    check_references(table);
    if (problems_.failed()) {
        return;
    }
    std::vector<entt::entity> handles;
    table.ids.for_each([&](std::size_t, Id id) { handles.push_back(id == no_id ? entt::null : entities_.find(id)); });
    const Table& kept = scene_writer_.keep(std::move(table));
    if (replaces_unknown_fields) {
        unknown_fields_.emplace_back(&type, &kept, handles);
    }
    scene_writer_.stage(
        type, kept, std::move(handles), {.run_validators = base_ != Base::own},
        [&](Id id) { return entities_.target_of(id); }, problems_);
}

void RowApplier::prepare_unknown(const RowChanges& changes) {
    const TableType& type = changes.type();
    if (changes.operation == RowOperation::added) {
        problems_.warn_once(
            type.name,
            {ErrorCode::unknown_type, concat("unknown type ", quote(type.name), " is kept for the next save",
                                             state_.schema.suggest(type.role, type.name))},
            {nowhere, changes.after.ids[0]}, changes.after.size());
    }
    for (std::size_t row = 0; row < changes.after.size() && !problems_.failed(); ++row) {
        const Id id = changes.after.ids[row];
        if (changes.operation == RowOperation::removed && entities_.is_removed(id)) {
            continue;
        }
        const entt::entity owner = owner_of(changes, row);
        LooseRow present;
        if (const Value* resource = type.role == Role::resource ? state_.values.data.find(type.name) : nullptr) {
            present = dynamic_row(type, *resource);
        } else if (owner != entt::null && !entities_.is_added(id)) {
            present = state_.unknown.component(owner, type.name);
        }
        if (!expected_.check_row(changes, row, present.type != nullptr, [&] { return present; })) {
            return;
        }
        UnknownChange& unknown = unknown_.emplace_back(UnknownChange{owner, type.name, {}});
        if (changes.operation == RowOperation::removed) {
            continue;
        }
        const LooseRow given = loose_row(changes.after, row);
        const Result<LooseRow> next = present.type ? mixer_.overlay(present, {}, given, changes) : given;
        next ? check_references(unknown.row = table_of(*next, id))
             : problems_.fail(next.error(), changes.after.place(row));
    }
}

void RowApplier::check_references(Table& table) {
    if (ReferenceMapper mapper{[this](Id id) { return checked_target(id); }, problems_};
        base_ != Base::own && mapper.concerns(table)) {
        mapper.edit(table);
    }
}

void RowApplier::check_references(Value& value, const Place& place) {
    ReferenceMapper{[this](Id id) { return checked_target(id); }, problems_}.edit(value, place);
}

void RowApplier::commit(const Patch& patch) {
    entt::sparse_set& pool = *state_.pool_of(*patch.type);
    for (std::size_t row = 0; row < patch.handles.size(); ++row) {
        if (pool.contains(patch.handles[row])) [[likely]] {
            void* component = pool.value(patch.handles[row]);
            const std::byte* bytes = patch.rows->row(row).data();
            for (const auto& [from, to, size] : patch.copies) {
                copy_bytes(offset_by(component, to), bytes + from, size);
            }
        }
    }
}

void RowApplier::commit(const UnknownChange& unknown) {
    if (unknown.entity != entt::null) {
        state_.unknown.forget_component(unknown.entity, unknown.type);
        if (unknown.row.type) {
            state_.unknown.keep_components(unknown.row, {&unknown.entity, 1});
        }
    } else if (unknown.row.type) {
        const Value resource = row_value(unknown.row, 0);
        set_field(state_.values.data, {unknown.type}, &resource);
        state_.unknown.keep_resource_type(unknown.row);
    } else {
        state_.values.data.erase(unknown.type);
    }
}

std::vector<Warning> RowApplier::commit_departures(FunctionRef<void()> destroy_entities) {
    std::optional<Casualties> casualties;
    if (Departures departures{state_, entities_.doomed(), removals_}; departures.may_be_heard()) {
        const auto must_stay = [this](entt::entity entity) {
            return entities_.stays(entity) && entities_.is_shared(entity);
        };
        std::ranges::for_each(patches_, [&](const Patch& patch) { commit(patch); });
        departures.shield(
            scene_writer_.staged(), [&](entt::entity entity) { return entities_.stays(entity); }, must_stay);
        casualties.emplace(state_, must_stay, Casualties::Keep::copies);
    }
    for (const auto& [type, owner] : removals_) {
        if (entt::sparse_set* pool = state_.pool_of(*type)) {
            pool->remove(owner);
        }
    }
    destroy_entities();
    std::vector<Warning> warnings;
    if (casualties) {
        casualties->revive(scene_writer_, removals_);
        for (const auto& [entity, id] : casualties->entities()) {
            warnings.push_back(casualty_warning(id, state_.registry().valid(entity)));
        }
    }
    return warnings;
}

void RowApplier::commit() {
    for (const Patch& patch : patches_) {
        commit(patch);
    }
    for (const auto& [type, owner] : removals_) {
        if (owner == entt::null) {
            type->description->resource->erase(state_.registry(), type->description->pool_id);
            state_.unknown.forget_fields(*type, owner);
        }
    }
    for (const auto& [type, table, handles] : unknown_fields_) {
        for (const entt::entity owner : handles) {
            state_.unknown.forget_fields(*type, owner);
        }
        state_.unknown.keep_fields(*type, *table, handles);
    }
    for (const UnknownChange& unknown : unknown_) {
        commit(unknown);
    }
    scene_writer_.write_staged();
    for (const Patch& patch : patches_) {
        entt::sparse_set& pool = *state_.pool_of(*patch.type);
        for (const entt::entity entity : patch.handles) {
            if (pool.contains(entity)) {
                patch.type->description->pool->signal_update(pool, entity);
            }
        }
    }
}

} // namespace keepsake::detail
