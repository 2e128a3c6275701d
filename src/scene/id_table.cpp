#include "scene/id_table.hpp"

#include <atomic>

namespace keepsake::detail {

AliasMap& IdTable::change() {
    if (map_.use_count() == 1) {
        // use_count() does not order this after the reads of a thread that has just let a snapshot go.
        std::atomic_thread_fence(std::memory_order_acquire);
    } else {
        map_ = map_ ? std::make_shared<AliasMap>(*map_) : std::make_shared<AliasMap>(sizeof(entt::entity));
    }
    return const_cast<AliasMap&>(*map_);
}

void IdTable::add(std::span<const Alias> aliases) {
    if (!aliases.empty()) {
        change().add(aliases);
    }
}

void IdTable::bind(Id id, entt::entity handle) {
    const bool is_own = bits_of(id) == bits_of(handle);
    if (id_of(handle) != id || (!is_own && !map_->has_alias(bits_of(handle)))) {
        change().bind({id, bits_of(handle)});
        drop_if_empty();
    }
}

void IdTable::forget(Id id) {
    if (map_ && map_->has_alias(map_->handle_of(id))) {
        change().forget(id);
        drop_if_empty();
    }
}

std::vector<entt::entity> IdTable::handles_of(const IdColumn& ids) const {
    const bool are_handles = holds_handles(ids);
    if (const std::byte* first = ids.bytes().data();
        are_handles && reinterpret_cast<std::uintptr_t>(first) % alignof(entt::entity) == 0) {
        // Spares filling the vector with zeros first.
        return {reinterpret_cast<const entt::entity*>(first),
                reinterpret_cast<const entt::entity*>(first) + ids.size()};
    }
    std::vector<entt::entity> handles(ids.size());
    if (are_handles) {
        copy_bytes(handles.data(), ids.bytes().data(), ids.bytes().size());
    } else if (map_ && !ids.aliases() && ids.width() == sizeof(entt::entity)) {
        copy_bytes(handles.data(), ids.bytes().data(), ids.bytes().size());
        ids.for_each_concerned(*map_, [&](std::size_t row) { handles[row] = handle_of(ids[row]); });
    } else {
        ids.for_each([&](std::size_t row, Id id) { handles[row] = handle_of(id); });
    }
    return handles;
}

} // namespace keepsake::detail
