#include "operations/placed_shared.hpp"

#include "layout/forms.hpp"
#include "schema/object_row.hpp"
#include "snapshot/row_value.hpp"

#include <set>

namespace keepsake::detail {

namespace {

/// The saved key, then the live one.
using KeyPairs = std::vector<std::pair<std::uint64_t, std::uint64_t>>;

/// Not within containers, where the same place is no sign of the same object.
void pair_keys(const Value& saved, const Value& live, KeyPairs& pairs) {
    const auto* members = saved.get_if<Value::Object>();
    if (members == nullptr || live.kind() != Value::Kind::object) {
        return;
    }
    if (const std::uint64_t key = key_of_shared(saved); key != 0 && key_of_shared(live) != 0) {
        pairs.emplace_back(key, key_of_shared(live));
    }
    for (const auto& [name, member] : *members) {
        pair_keys(member, live[name], pairs);
    }
}

} // namespace

void match_shared_objects(const SceneState& state, SnapshotData& world, const IdIndex& index,
                          std::span<const entt::entity> matches, const Limits& limits) {
    const auto id_of = [&](entt::entity handle) { return state.ids.id_of(handle); };
    KeyPairs pairs;
    for (const Table& table : world.tables) {
        const StoredType* type = !matches.empty() && (table.type->layout->content & has_shared) != 0
                                     ? state.schema.find(Role::component, table.type->name)
                                     : nullptr;
        const entt::sparse_set* pool =
            type != nullptr && table.type->role == Role::component ? state.pool_of(*type) : nullptr;
        for (std::size_t row = 0; pool != nullptr && row < table.size(); ++row) {
            const IdIndex::Position position = index.find(table.ids[row]);
            Bytes bytes;
            if (ByteWriter out{bytes};
                position != IdIndex::absent && pool->contains(matches[position]) &&
                !write_object_row(*type, pool->value(matches[position]), id_of, state.shared, limits, out)) {
                ByteReader in{out.since(0)};
                pair_keys(row_value(table, row), read_as_value(*type->table->layout, in), pairs);
            }
        }
    }
    std::erase_if(pairs, [&](const auto& pair) { return state.shared.find(pair.first).owner != nullptr; });
    if (pairs.empty()) {
        return;
    }
    std::set<std::uint64_t> taken;
    map_shared_keys(world, [&](std::uint64_t key) { return *taken.insert(key).first; });
    std::map<std::uint64_t, std::uint64_t> live_keys;
    for (const auto& [saved, live] : pairs) {
        if (!live_keys.contains(saved) && taken.insert(live).second) {
            live_keys.emplace(saved, live);
        }
    }
    map_shared_keys(world, [&](std::uint64_t key) { return live_keys.contains(key) ? live_keys.at(key) : key; });
}

} // namespace keepsake::detail
