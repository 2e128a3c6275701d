#include "merge/side.hpp"

#include "base/value_tools.hpp"
#include "delta/loose_rows.hpp"
#include "snapshot/row_value.hpp"

#include <algorithm>

namespace keepsake::detail {

Value Part::value() const {
    if (content) {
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
        !left->content && !right->content && left->table->type->same_rows(*right->table->type) &&
        same_bytes(left->table->row(left->row), right->table->row(right->row)) &&
        same_bytes(left->table->unknown_fields_of(left->row), right->table->unknown_fields_of(right->row));
    return same_row || left->value() == right->value();
}

Side::Side(const SnapshotData& world) : world_{world} {
    world.entities.for_each([&](std::size_t, Id id) { parts_.try_emplace(id); });
    Parts& of_scene = parts_[no_id];
    for_each_child(world.data, [&](const Value& value, const PathStepView& key) {
        of_scene[{Role::resource, std::get<std::string_view>(key)}].content = value;
    });
    for (const Table& table : world.tables) {
        table.ids.for_each([&](std::size_t row, Id id) {
            if (table.type != property_type(Property::parent)) {
                parts_[id][key_of(*table.type)] = {&table, row};
                return;
            }
            const auto parent = ByteReader{table.row(row)}.get<Id>();
            parents_.emplace(id, parent);
            children_[parent].push_back(id);
        });
    }
}

const Part* Side::find(Id id, const PartKey& key) const {
    const Parts* parts = find_in(parts_, id);
    return parts != nullptr ? find_in(*parts, key) : nullptr;
}

std::string Side::name(Id id) const {
    const Part* part = find(id, key_of(Property::name));
    return part != nullptr ? part->value().as<std::string>().value_or("") : "";
}

Id Side::parent(Id id) const {
    const Id* found = find_in(parents_, id);
    return found != nullptr ? *found : no_id;
}

std::span<const Id> Side::children(Id id) const {
    const std::vector<Id>* found = find_in(children_, id);
    return found != nullptr ? *found : std::span<const Id>{};
}

std::vector<PartKey> Sides::keys(Id id) const {
    std::vector<PartKey> keys;
    for (const Side* side : {&base, &ours, &theirs}) {
        if (const Parts* parts = find_in(side->all(), id)) {
            std::ranges::transform(*parts, std::back_inserter(keys), &Parts::value_type::first);
        }
    }
    std::ranges::sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    return keys;
}

} // namespace keepsake::detail
