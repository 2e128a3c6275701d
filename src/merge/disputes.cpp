#include "merge/disputes.hpp"

#include "merge/parts.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

bool is_alike_on(const Sides& sides, const Side& one, const Side& other, Id id) {
    return one.has(id) && other.has(id) && one.parent(id) == other.parent(id) &&
           std::ranges::all_of(sides.keys(id),
                               [&](const PartKey& key) { return same_part(one.find(id, key), other.find(id, key)); });
}

/// The entities to which a side gave a child, or made a reference, that neither the base nor the other side has.
std::set<Id> newly_needed(const Sides& sides, const Side& side, const Side& other) {
    std::set<Id> needed;
    const auto add = [&](const Spot&, const Value* before, const Value* after, const Value* key) {
        needed.merge(new_targets(before, after, key));
    };
    for (const Id id : side.ids()) {
        if (side.parent(id) != sides.base.parent(id) && side.parent(id) != other.parent(id)) {
            needed.insert(side.parent(id));
        }
        for (const PartKey& key : sides.keys(id)) {
            const Part* part = side.find(id, key);
            if (!same_part(part, sides.base.find(id, key)) && !same_part(part, other.find(id, key))) {
                const PartValues values{key, {sides.base.find(id, key), part, nullptr}};
                for_each_difference({}, values.fields().base, values.fields().ours, add);
            }
        }
    }
    for_each_difference({}, &sides.base.world().metadata, &side.world().metadata, add);
    for_each_difference({}, &sides.base.world().unknown_keys, &side.world().unknown_keys, add);
    return needed;
}

/// Its properties and components. Nothing if the side lacks it.
std::optional<Value> whole_entity(const Side& side, Id id) {
    if (!side.has(id)) {
        return std::nullopt;
    }
    std::vector<PartKey> keys;
    side.add_keys(id, keys);
    Value entity = Value::Object{};
    for (const PartKey& key : keys) {
        const PropertyKey* property = property_key(key);
        entity[property != nullptr ? property->key : key.second] = side.find(id, key)->value();
    }
    return entity;
}

void report_ambiguous(const Sides& sides, Id id, Id their_id, Conflicts& conflicts) {
    const Three<std::optional<Value>> values{whole_entity(sides.base, id), whole_entity(sides.ours, id),
                                             whole_entity(sides.theirs, their_id)};
    const auto field = [](const std::optional<Value>& value) { return value ? &*value : nullptr; };
    conflicts.add(ConflictKind::ambiguous_identity, Spot{id},
                  {field(values.base), field(values.ours), field(values.theirs)});
}

} // namespace

std::set<Id> find_disputes(const Sides& sides, const Doubts& doubts, Conflicts& conflicts) {
    std::set<Id> disputed;
    const auto check = [&](const std::set<Id>& doubtful, const Side& side, const Side& other) {
        const std::set<Id> needed = doubtful.empty() ? std::set<Id>{} : newly_needed(sides, other, side);
        for (const Id id : doubtful) {
            if (needed.contains(id) ||
                !(is_alike_on(sides, other, sides.base, id) || is_alike_on(sides, other, side, id))) {
                disputed.insert(id);
            }
        }
    };
    check(doubts.ours, sides.ours, sides.theirs);
    check(doubts.theirs, sides.theirs, sides.ours);
    for (const Id id : disputed) {
        report_ambiguous(sides, id, id, conflicts);
    }
    for (const auto& [ours, theirs] : doubts.rivals) {
        report_ambiguous(sides, ours, theirs, conflicts);
    }
    return disputed;
}

} // namespace keepsake::detail
