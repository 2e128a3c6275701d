#include "scene/commit/staging.hpp"

#include "base/processor.hpp"
#include "schema/flat_rows.hpp"
#include "schema/object_reader.hpp"

#include <algorithm>

namespace keepsake::detail {

void* Staged::value(std::size_t row) const noexcept {
    return offset_by(values_.get(), row * type_->description->binding->size);
}

inline void Staged::pass_on_warning(ObjectReader& reader, std::size_t row, Problems& problems) const {
    if (std::optional<Warning> warning = reader.take_warning()) [[unlikely]] {
        problems.warn(std::move(*warning), table_->place(row));
    }
}

void Staged::build(HandleOf handle_of, Problems& problems) {
    const TypeDescription& description = *type_->description;
    const Codec& codec = *type_->codec;
    if (codec.plain && !table_->partial && description.pool != nullptr && description.pool->is_trivial) {
        return;
    }
    values_ = make_objects(description, table_->size());
    if (options_.short_form != nullptr) {
        return options_.short_form->read_rows(*table_, values_.get(), handle_of);
    }
    if (type_->table->layout->is_tag() && description.validators.empty()) {
        return;
    }

    if (!table_->partial && table_->pages.empty() && description.validators.empty() && is_flat(codec, SIZE_MAX)) {
        read_flat_rows(codec, table_->rows(), values_.get(), table_->size(), handle_of);
        return;
    }
    ObjectReader reader{handle_of, *shared_, {.partial = table_->partial, .run_validators = options_.run_validators}};
    for (std::size_t row = 0, count = table_->size(); row < count && !problems.stopped(); ++row) {
        if (!reader.read_row(codec, table_->row(row), value(row))) [[unlikely]] {
            problems.fail(reader.fault().error, table_->place(row, reader.fault().path));
        }
        pass_on_warning(reader, row, problems);
    }
}

void Staged::build_changes(LiveObject live, const IdTable& ids, HandleOf handle_of, Problems& problems) {
    const auto live_at = [&](std::size_t row) { return live(row < handles_.size() ? handles_[row] : entt::null); };
    std::size_t first = options_.short_form == nullptr && RowEdits::are_worth_it(*type_) ? 0 : table_->size();
    while (first < table_->size() && live_at(first) == nullptr) {
        ++first;
    }
    if (first == table_->size()) {
        return build(handle_of, problems);
    }
    values_ = make_objects(*type_->description, table_->size());
    edits_ = std::make_unique<RowEdits>(*type_, *table_, ids, *shared_);
    ObjectReader of_changes{handle_of, *shared_, {.run_validators = options_.run_validators}};
    ObjectReader reader{handle_of, *shared_, {.partial = table_->partial, .run_validators = options_.run_validators}};
    for (std::size_t row = 0; row < table_->size() && !problems.stopped(); ++row) {
        const void* object = live_at(row);
        if ((object == nullptr ||
             !edits_->build(row, object, value(row), of_changes, handle_of, options_.run_validators)) &&
            !reader.read_row(*type_->codec, table_->row(row), value(row))) {
            problems.fail(reader.fault().error, table_->place(row, reader.fault().path));
        }
        pass_on_warning(of_changes, row, problems);
        pass_on_warning(reader, row, problems);
    }
}

void Staged::make_objects_of_rows() {
    if (!values_) {
        values_ = make_objects(*type_->description, handles_.size());
        copy_bytes(values_.get(), table_->rows().data(), table_->rows().size());
    }
}

void Staged::edit_each(FunctionRef<void(entt::entity, void*)> edit) {
    make_objects_of_rows();
    for (std::size_t row = 0; row < handles_.size(); ++row) {
        edit(handles_[row], value(row));
    }
}

bool Staged::write_early(std::size_t row, void* component) {
    if (options_.short_form != nullptr ||
        !(is_edit(row) || type_->description->pool->is_trivial || type_->codec->only_runs)) {
        return false;
    }
    write_value(row, component);
    return true;
}

bool Staged::is_only_copied(entt::registry& registry) const {
    const PoolOps* ops = type_->description->pool;
    if (ops == nullptr || !ops->is_trivial || !options_.for_new_entities) {
        return false;
    }
    entt::sparse_set& pool = type_->description->assure_pool(registry);
    return pool.contiguous() && !ops->has_construct_listeners(pool);
}

void Staged::copy_into(entt::sparse_set& pool) const {
    append_as_blocks(*type_->description, pool, handles_, values_ ? values_.get() : table_->rows().data(),
                     handles_.size());
}

KEEPSAKE_FLATTEN bool Staged::append_new_ones(const entt::registry& registry, entt::sparse_set& pool,
                                              std::vector<entt::entity>& added) const {
    const TypeDescription& description = *type_->description;
    if (!description.pool->is_trivial || !pool.contiguous() || description.pool->has_construct_listeners(pool)) {
        return false;
    }
    const std::size_t size = description.binding->size;
    const void* first = values_ ? values_.get() : table_->rows().data();
    const EntityPool entities{registry};
    added.reserve(options_.for_new_entities || pool.size() < handles_.size() ? handles_.size() : 0);
    const auto is_new = [&](entt::entity entity) { return !pool.contains(entity) && entities.is_alive(entity); };
    for (auto start = handles_.begin(); (start = std::find_if(start, handles_.end(), is_new)) != handles_.end();) {
        const auto end = std::find_if_not(start, handles_.end(), is_new);
        const Handles run{start, end};
        append_as_blocks(description, pool, run,
                         offset_by(first, static_cast<std::size_t>(start - handles_.begin()) * size), run.size());
        added.insert(added.end(), start, end);
        start = end;
    }
    return true;
}

void Staged::write_value(std::size_t row, void* object) {
    if (!values_) {
        copy_bytes(object, table_->row(row).data(), type_->description->binding->size);
    } else if (options_.short_form != nullptr) {
        options_.short_form->overwrite(object, value(row));
    } else if (is_edit(row)) {
        edits_->write(row, object, value(row));
    } else {
        move_described(*type_->codec, object, value(row));
    }
}

void Staged::overwrite(entt::sparse_set& pool, std::size_t row) {
    if (const PoolOps& ops = *type_->description->pool; ops.page_size != 0) {
        write_value(row, pool.value(handles_[row]));
        ops.signal_update(pool, handles_[row]);
    }
}

void Staged::write_components(entt::registry& registry, bool undisturbed) {
    const TypeDescription& description = *type_->description;
    const PoolOps& ops = *description.pool;
    entt::sparse_set& pool = description.assure_pool(registry);
    if (!pool.contiguous() &&
        std::all_of(pool.begin(), pool.end(), [](entt::entity entity) { return entity == entt::tombstone; })) {
        pool.compact(); // Or the holes of the old world would stay for ever.
    }
    const auto is_new = [&](entt::entity entity) { return registry.valid(entity) && !pool.contains(entity); };
    // A listener of this very pool may add, remove or destroy anything between two rows.
    const bool all_new = !edits_ && !ops.has_construct_listeners(pool) &&
                         ((undisturbed && options_.for_new_entities) || std::ranges::all_of(handles_, is_new));
    if (all_new && ops.is_trivial && pool.contiguous()) {
        copy_into(pool);
        return;
    }
    if (pool.empty()) {
        pool.reserve(handles_.size());
    }
    std::vector<entt::entity> added;
    if (!all_new && !edits_ && append_new_ones(registry, pool, added)) {
        auto next_added = added.begin();
        for (std::size_t row = 0; row < handles_.size(); ++row) {
            if (next_added != added.end() && *next_added == handles_[row]) {
                ++next_added;
            } else if (pool.contains(handles_[row])) {
                overwrite(pool, row);
            }
        }
    } else {
        make_objects_of_rows();
        for (std::size_t row = 0; row < handles_.size(); ++row) {
            if (const entt::entity entity = handles_[row]; all_new || is_new(entity)) {
                // A listener has removed the one that it was to go onto.
                if (is_edit(row) && !edits_->build_whole(row, value(row))) {
                    continue;
                }
                ops.emplace(pool, entity, value(row));
                if (!options_.for_new_entities) {
                    added.push_back(entity);
                }
            } else if (pool.contains(entity)) {
                overwrite(pool, row);
            }
        }
    }
    // On a new entity, one that was there already is a listener's doing, and counts as added.
    if (!options_.for_new_entities) {
        added_ = std::move(added);
    }
}

void Staged::write_resource(entt::registry& registry) {
    const ResourceOps& ops = *type_->description->resource;
    if (void* present = ops.find(registry, type_->description->pool_id)) {
        write_value(0, present);
        if (is_edit(0)) {
            // What listeners have done to its other fields is undone too.
            write_value(0, present);
        }
    } else if (!is_edit(0) || edits_->build_whole(0, value(0))) {
        ops.emplace(registry, type_->description->pool_id, value(0));
    }
}

} // namespace keepsake::detail
