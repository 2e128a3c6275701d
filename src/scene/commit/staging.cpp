#include "scene/commit/staging.hpp"

#include "base/processor.hpp"
#include "schema/flat_rows.hpp"
#include "schema/object_reader.hpp"

#include <algorithm>

namespace keepsake::detail {

// The pool lends its index to a bare sparse set, which takes entities without constructing anything for them.
KEEPSAKE_FLATTEN void append_as_blocks(const TypeDescription& type, entt::sparse_set& pool,
                                       std::span<const entt::entity> entities, const void* objects,
                                       std::size_t object_count) {
    const std::size_t end = pool.size() + entities.size();
    std::size_t position = pool.size();
    entt::sparse_set bare;
    bare.swap(pool);
    if (end > bare.capacity()) {
        bare.reserve(std::max(end, bare.size() * 2));
    }
    bare.push(entities.begin(), entities.end());
    bare.swap(pool);

    const std::size_t page_size = type.pool->page_size;
    const std::size_t stride = type.binding->size;
    pool.reserve(end);
    for (std::size_t next = 0; page_size != 0 && position < end;) {
        const std::size_t page_end = std::min(end, (position / page_size + 1) * page_size);
        void* to = offset_by(type.pool->page(pool, position / page_size), position % page_size * stride);
        while (position < page_end) {
            const std::size_t count = std::min(page_end - position, object_count - next);
            std::memcpy(to, offset_by(objects, next * stride), count * stride);
            to = offset_by(to, count * stride);
            position += count;
            next = next + count == object_count ? 0 : next + count;
        }
    }
}

std::vector<entt::entity> handles_of(const IdColumn& column, const IdTable& ids) {
    const bool are_handles = ids.empty() && column.width() == sizeof(entt::entity);
    if (const std::byte* first = column.bytes().data();
        are_handles && reinterpret_cast<std::uintptr_t>(first) % alignof(entt::entity) == 0) {
        // Spares filling the vector with zeros first.
        return {reinterpret_cast<const entt::entity*>(first),
                reinterpret_cast<const entt::entity*>(first) + column.size()};
    }
    std::vector<entt::entity> handles(column.size());
    if (are_handles) {
        copy_bytes(handles.data(), column.bytes().data(), column.bytes().size());
    } else {
        column.for_each([&](std::size_t row, Id id) { handles[row] = ids.handle_of(id); });
    }
    return handles;
}

void* Staged::value(std::size_t row) const noexcept {
    return offset_by(values_.get(), row * type_->description->binding->size);
}

void Staged::build(HandleOf handle_of, Problems& problems) {
    const TypeDescription& description = *type_->description;
    const Codec& codec = *type_->codec;
    if (codec.plain && !table_->partial && description.pool != nullptr && description.pool->is_trivial) {
        return;
    }
    values_ = make_objects(description, table_->size());
    if (type_->table->layout->is_tag() && description.validators.empty()) {
        return;
    }

    if (!table_->partial && table_->pages.empty() && description.validators.empty() && is_flat(codec, SIZE_MAX)) {
        read_flat_rows(codec, table_->rows(), values_.get(), table_->size(), handle_of);
        return;
    }
    ObjectReader reader{handle_of, {.partial = table_->partial, .run_validators = options_.run_validators}};
    for (std::size_t row = 0, count = table_->size(); row < count && !problems.stopped(); ++row) {
        if (!reader.read_row(codec, table_->row(row), value(row))) [[unlikely]] {
            problems.fail(reader.fault().error, table_->place(row, reader.fault().path));
        }
    }
}

bool Staged::is_only_copied(entt::registry& registry) const {
    const PoolOps* ops = type_->description->pool;
    if (ops == nullptr || !ops->is_trivial || !options_.for_new_entities) {
        return false;
    }
    entt::sparse_set& pool = ops->assure(registry);
    return pool.contiguous() && !ops->has_construct_listeners(pool);
}

void Staged::copy_into(entt::sparse_set& pool) const {
    append_as_blocks(*type_->description, pool, handles_, values_ ? values_.get() : table_->rows().data(),
                     handles_.size());
}

void Staged::write_components(entt::registry& registry, bool undisturbed) {
    const TypeDescription& description = *type_->description;
    const PoolOps& ops = *description.pool;
    entt::sparse_set& pool = ops.assure(registry);
    if (!pool.contiguous() &&
        std::all_of(pool.begin(), pool.end(), [](entt::entity entity) { return entity == entt::tombstone; })) {
        pool.compact(); // Or the holes of the old world would stay for ever.
    }
    const auto is_new = [&](entt::entity entity) { return registry.valid(entity) && !pool.contains(entity); };
    // A listener of this very pool may add, remove or destroy anything between two rows.
    const bool all_new = !ops.has_construct_listeners(pool) &&
                         ((undisturbed && options_.for_new_entities) || std::ranges::all_of(handles_, is_new));
    if (all_new && ops.is_trivial && pool.contiguous()) {
        copy_into(pool);
        return;
    }
    if (!values_) {
        values_ = make_objects(description, handles_.size());
        copy_bytes(values_.get(), table_->rows().data(), table_->rows().size());
    }
    if (pool.empty()) {
        pool.reserve(handles_.size());
    }

    // In a loop of its own, where the cache misses overlap, which leaves the look-ups below cheap.
    const auto present =
        all_new ? 0 : std::ranges::count_if(handles_, [&](entt::entity entity) { return pool.contains(entity); });
    std::vector<entt::entity> added;
    added.reserve(handles_.size() - static_cast<std::size_t>(present));
    for (std::size_t row = 0; row < handles_.size(); ++row) {
        const entt::entity entity = handles_[row];
        const bool has_it = !all_new && pool.contains(entity);
        if (all_new || (!has_it && registry.valid(entity))) {
            ops.emplace(pool, entity, value(row));
            added.push_back(entity);
        } else if (has_it && ops.page_size != 0) {
            move_described(*type_->codec, pool.value(entity), value(row));
            ops.signal_update(pool, entity);
        }
    }
    // On a new entity, one that was there already is a listener's doing, and counts as added.
    if (!options_.for_new_entities) {
        handles_ = std::move(added);
    }
}

void Staged::write_resource(entt::registry& registry) {
    const ResourceOps& ops = *type_->description->resource;
    if (void* present = ops.find(registry)) {
        move_described(*type_->codec, present, value(0));
    } else {
        ops.emplace(registry, value(0));
    }
}

} // namespace keepsake::detail
