#include "merge/values.hpp"

#include "base/value_tools.hpp"
#include "snapshot/references.hpp"

#include <algorithm>
#include <utility>

namespace keepsake::detail {
namespace {

bool same(const Value* left, const Value* right) {
    return left == nullptr || right == nullptr ? left == right : *left == *right;
}

bool refers_to(const Value* value, IdTest test) {
    if (value == nullptr) {
        return false;
    }
    bool found = value->kind() == Value::Kind::reference && test(*value->get_if<Id>());
    for_each_child(*value, [&](const Value& child, const PathStepView&) { found = found || refers_to(&child, test); });
    return found;
}

/// The member that says how to read the other: the `type` of a variant, or the `versions` of an archive.
const Value* shape_of(const Value& value) {
    return value.size() != 2           ? nullptr
           : value.contains("value")   ? value.find("type")
           : value.contains("archive") ? value.find("versions")
                                       : nullptr;
}

/// The members of objects, or the entries of maps or sets, side by side. Ours come first, and in their order.
class Entries {
public:
    struct Entry {
        Value key;
        Fields fields{};
    };

    /// Nothing for values that have no entries, or whose entries do not correspond. Only the base may be absent.
    static std::optional<Entries> of(const Fields& fields) {
        const auto is_like_ours = [&](const Value& other) {
            return other.kind() == fields.ours->kind() && same(shape_of(other), shape_of(*fields.ours));
        };
        if (fields.ours == nullptr || fields.theirs == nullptr || !is_like_ours(*fields.theirs) ||
            (fields.base != nullptr && !is_like_ours(*fields.base))) {
            return std::nullopt;
        }
        Entries entries{fields.ours->kind()};
        const bool sound = entries.add(*fields.ours, &Fields::ours) && entries.add(*fields.theirs, &Fields::theirs) &&
                           (fields.base == nullptr || entries.add(*fields.base, &Fields::base));
        return sound ? std::optional{std::move(entries)} : std::nullopt;
    }

    /// Visits the spot, the fields and, but in an object, the key of each.
    template <class Visit>
    void for_each(const Spot& spot, Visit visit) const {
        for (const Entry& entry : list_) {
            visit(kind_ == Value::Kind::object ? spot.field(*entry.key.get_if<std::string>()) : spot.entry(entry.key),
                  entry, kind_ == Value::Kind::object ? nullptr : &entry.key);
        }
    }

private:
    struct Less {
        bool operator()(const Value& left, const Value& right) const { return std::is_lt(compare(left, right)); }
    };

    explicit Entries(Value::Kind kind) : kind_{kind} {}

    /// False for a value without entries, or with a key twice.
    bool add(const Value& container, const Value* Fields::* side) {
        const auto put = [&](const Value& key, const Value& value) {
            const auto [at, is_new] = positions_.try_emplace(key, list_.size());
            Entry& entry = is_new ? list_.emplace_back(Entry{key}) : list_[at->second];
            return std::exchange(entry.fields.*side, &value) == nullptr;
        };
        const auto put_pair = [&](const auto& pair) { return put(pair.first, pair.second); };
        if (const auto* object = container.get_if<Value::Object>()) {
            return std::ranges::all_of(*object, put_pair);
        }
        if (const auto* map = container.get_if<Value::Map>()) {
            return std::ranges::all_of(map->entries, put_pair);
        }
        const auto* set = container.get_if<Value::Set>();
        return set != nullptr &&
               std::ranges::all_of(set->elements, [&](const Value& element) { return put(element, element); });
    }

    Value::Kind kind_;
    std::vector<Entry> list_;
    std::map<Value, std::size_t, Less> positions_;
};

Value empty_like(const Value& container) {
    switch (container.kind()) {
    case Value::Kind::map:
        return Value::Map{};
    case Value::Kind::set:
        return Value::Set{};
    default:
        return Value::Object{};
    }
}

void append(Value& container, const Value& key, Value value) {
    if (auto* map = container.get_if<Value::Map>()) {
        map->entries.emplace_back(key, std::move(value));
    } else if (auto* set = container.get_if<Value::Set>()) {
        set->elements.push_back(std::move(value));
    } else {
        container[*key.get_if<std::string>()] = std::move(value);
    }
}

/// An entry whose key is a reference counts as a whole.
void walk_differences(const Spot& spot, const Value* before, const Value* after, const Value* key,
                      DifferenceVisitor visit) {
    if (same(before, after)) {
        return;
    }
    const bool opens = after != nullptr && !after->empty() && !refers_to(key, [](Id) { return true; });
    if (const std::optional<Entries> entries = opens ? Entries::of({before, after, after}) : std::nullopt) {
        entries->for_each(spot, [&](const Spot& inner, const Entries::Entry& entry, const Value* inner_key) {
            walk_differences(inner, entry.fields.base, entry.fields.ours, inner_key, visit);
        });
    } else {
        visit(spot, before, after, key);
    }
}

} // namespace

void for_each_difference(const Spot& spot, const Value* before, const Value* after, DifferenceVisitor visit) {
    walk_differences(spot, before, after, nullptr, visit);
}

std::set<Id> new_targets(const Value* before, const Value* after, const Value* key) {
    std::set<Id> targets;
    const auto add = [&](Id id) {
        targets.insert(id);
        return false;
    };
    refers_to(after, add);
    refers_to(before, [&](Id id) {
        targets.erase(id);
        return false;
    });
    refers_to(after != nullptr ? key : nullptr, add);
    return targets;
}

bool left_alone(const Sides& sides, const Side& side, const Value* before, const Value* after, const Value* key) {
    const auto is_deleted = [&](Id id) { return sides.deleted(side, id); };
    if (same(before, after) || refers_to(key, is_deleted)) {
        return true;
    }
    if (after == nullptr || !refers_to(before, is_deleted)) {
        return false;
    }
    Problems unheard{{}};
    Value nulled = *before;
    ReferenceMapper{[&](Id id) { return is_deleted(id) ? no_id : id; }, unheard}.edit(nulled, {});
    return nulled == *after;
}

bool ValueMerger::accepts(const Spot& spot, const Fields& fields, const Value* key) {
    const auto is_deleted = [&](Id id) { return sides_.deleted(sides_.ours, id); };
    bool sound = true;
    const auto check = [&](const Spot& at, const Value* before, const Value* after, const Value* its_key) {
        if (std::ranges::any_of(new_targets(before, after, its_key), is_deleted)) {
            conflicts_.add(ConflictKind::reference_to_deleted, at,
                           {before, at.path == spot.path ? fields.ours : nullptr, after});
            sound = false;
        }
    };
    if (refers_to(fields.theirs, is_deleted) || refers_to(key, is_deleted)) {
        walk_differences(spot, fields.base, fields.theirs, key, check);
    }
    return sound;
}

const Value* ValueMerger::choose(const Spot& spot, const Fields& fields, const Value* key) {

    if (left_alone(sides_, sides_.theirs, fields.base, fields.theirs, key)) {
        return fields.ours;
    }
    if (left_alone(sides_, sides_.ours, fields.base, fields.ours, key)) {
        return accepts(spot, fields, key) || fields.ours == nullptr ? fields.theirs : fields.ours;
    }
    conflicts_.add(fields.ours == nullptr     ? ConflictKind::deleted_by_us
                   : fields.theirs == nullptr ? ConflictKind::deleted_by_them
                                              : ConflictKind::changed_twice,
                   spot, fields);
    return fields.ours;
}

std::optional<Value> ValueMerger::merge(const Spot& spot, const Fields& fields, const Value* key) {
    const auto is_disputed = [&](Id id) { return spared_.contains(id) || sides_.deleted(sides_.ours, id); };
    const Value* chosen = nullptr;
    if (same(fields.base, fields.theirs) || same(fields.ours, fields.theirs)) {
        chosen = fields.ours;
    } else if (same(fields.base, fields.ours) && !refers_to(fields.base, is_disputed) &&
               !refers_to(fields.theirs, is_disputed) && !refers_to(key, is_disputed)) {
        chosen = fields.theirs;
    } else if (const std::optional<Entries> entries = Entries::of(fields)) {
        Value merged = empty_like(*fields.ours);
        entries->for_each(spot, [&](const Spot& inner, const Entries::Entry& entry, const Value* inner_key) {
            if (std::optional<Value> value = merge(inner, entry.fields, inner_key)) {
                append(merged, entry.key, std::move(*value));
            }
        });
        return merged;
    } else {
        chosen = choose(spot, fields, key);
    }
    return chosen != nullptr ? std::optional{*chosen} : std::nullopt;
}

} // namespace keepsake::detail
