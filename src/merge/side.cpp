#include "merge/side.hpp"

#include "base/value_tools.hpp"
#include "delta/loose_rows.hpp"
#include "snapshot/row_value.hpp"

#include <algorithm>
#include <numeric>

namespace keepsake::detail {

Value Part::value() const {
    if (content != nullptr) {
        return *content;
    }
    const TableType& type = *table->type;
    if (type.role == Role::property && type.layout->is_tag()) {
        return false; // Of `active` or `enabled`.
    }
    Value read = row_value(*table, row);
    return read.is_null() && type.role == Role::component ? Value::Object{} : std::move(read);
}

bool comparable(const Part& left, const Part& right) {
    if (left.table == nullptr || right.table == nullptr) {
        return left.table == right.table;
    }
    return same_versions(*left.table->type, *right.table->type);
}

bool same_part(const Part* left, const Part* right) {
    if (left == nullptr || right == nullptr || !comparable(*left, *right)) {
        return left == right;
    }
    const bool same_row =
        left->content == nullptr && right->content == nullptr && left->table->type->same_rows(*right->table->type) &&
        same_bytes(left->table->row(left->row), right->table->row(right->row)) &&
        same_bytes(left->table->unknown_fields_of(left->row), right->table->unknown_fields_of(right->row));
    return same_row || left->value() == right->value();
}

Side::Side(const SnapshotData& world)
    : world_{world}, index_{world.entities}, made_up_{world.made_up_ids}, starts_(world.entities.size() + 2),
      parents_{world, Property::parent} {
    ids_.reserve(world.entities.size() + 1);
    world.entities.for_each([&](std::size_t, Id id) { ids_.push_back(id); });
    ids_.push_back(no_id);
    std::ranges::sort(ids_);
    for_each_child(world.data, [&](const Value& value, const PathStepView& key) {
        scene_parts_[{Role::resource, std::get<std::string_view>(key)}].content = &value;
    });
    std::vector<const Table*> tables;
    for (const Table* table : world.sorted_tables()) {
        if (table->type->is(Property::parent)) {
            table->ids.for_each([&](std::size_t, Id id) { children_.push_back(id); });
        } else if (table->type->role == Role::resource) {
            table->ids.for_each([&](std::size_t row, Id) { scene_parts_[key_of(*table->type)] = {table, row}; });
        } else {
            tables.push_back(table);
        }
    }
    std::ranges::stable_sort(children_, {}, [&](Id child) { return parent(child); });

    // Counts go two places on, so that filling leaves each entity's end where the next one starts.
    for (const Table* table : tables) {
        table->ids.for_each([&](std::size_t, Id id) { ++starts_[index_.find(id) + 2]; });
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    parts_.resize(starts_.back());
    for (const Table* table : tables) {
        table->ids.for_each([&](std::size_t row, Id id) { parts_[starts_[index_.find(id) + 1]++] = {table, row}; });
    }
}

std::span<const Part> Side::parts_of(Id entity) const {
    const IdIndex::Position at = index_.find(entity);
    return at != IdIndex::absent ? std::span{parts_}.subspan(starts_[at], starts_[at + 1] - starts_[at])
                                 : std::span<const Part>{};
}

const Part* Side::find(Id id, const PartKey& key) const {
    if (id == no_id) {
        return find_in(scene_parts_, key);
    }
    const auto found =
        std::ranges::equal_range(parts_of(id), key, {}, [](const Part& part) { return key_of(*part.table->type); });
    return found.empty() ? nullptr : &found.front();
}

void Side::add_keys(Id id, std::vector<PartKey>& keys) const {
    if (id == no_id) {
        std::ranges::transform(scene_parts_, std::back_inserter(keys), [](const auto& entry) { return entry.first; });
    }
    for (const Part& part : parts_of(id)) {
        keys.push_back(key_of(*part.table->type));
    }
}

std::string Side::name(Id id) const {
    const Part* part = find(id, key_of(Property::name));
    return part != nullptr ? part->value().as<std::string>().value_or("") : "";
}

Id Side::parent(Id id) const {
    return parents_.has(id) ? parents_.row(id).get<Id>() : no_id;
}

std::span<const Id> Side::children(Id id) const {
    return std::ranges::equal_range(children_, id, {}, [&](Id child) { return parent(child); });
}

std::vector<PartKey> Sides::keys(Id id) const {
    std::vector<PartKey> keys;
    for (const Side* side : {&base, &ours, &theirs}) {
        side->add_keys(id, keys);
    }
    std::ranges::sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    return keys;
}

} // namespace keepsake::detail
