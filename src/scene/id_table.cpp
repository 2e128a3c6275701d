#include "scene/id_table.hpp"

#include "base/only_owner.hpp"

namespace keepsake::detail {

AliasMap& IdTable::change() {
    if (!is_only_owner(map_)) {
        map_ = map_ ? std::make_shared<AliasMap>(*map_) : std::make_shared<AliasMap>(sizeof(entt::entity));
    }
    return const_cast<AliasMap&>(*map_);
}

void IdTable::add(std::span<const Alias> aliases) {
    if (!aliases.empty()) {
        change().add(aliases);
    }
}

std::vector<IdMove> IdTable::bind(std::span<const Alias> pairs) {
    std::vector<IdMove> moves;
    const auto watch = [&](entt::entity handle) {
        if (handle != entt::null) {
            moves.push_back({handle, id_of(handle)});
        }
    };
    const auto holds = [&](const Alias& pair) {
        const entt::entity handle = as_handle(pair.handle);
        return pair.handle == AliasMap::no_handle
                   ? !has_alias(handle_of(pair.id))
                   : id_of(handle) == pair.id && (bits_of(pair.id) == pair.handle || has_alias(handle));
    };
    for (const Alias& pair : pairs) {
        for (const entt::entity handle : {as_handle(pair.handle), handle_of(pair.id)}) {
            if (holds(pair)) {
                break;
            }
            watch(handle);
            if (has_alias(handle)) {
                // The handle that has had to do without this id may get it back.
                watch(as_handle(bits_of(id_of(handle))));
                watch(as_handle(map_->origin_of(id_of(handle))));
            }
        }
    }
    for (const Alias& pair : moves.empty() ? std::span<const Alias>{} : pairs) {
        if (!holds(pair)) {
            pair.handle == AliasMap::no_handle ? change().forget(pair.id) : change().bind(pair);
            drop_if_empty();
        }
    }
    for (IdMove& move : moves) {
        move.to = id_of(move.handle);
    }
    std::erase_if(moves, [](const IdMove& move) { return move.from == move.to; });
    return moves;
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
