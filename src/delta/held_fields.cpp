#include "delta/held_fields.hpp"

#include "layout/value_codec.hpp"
#include "snapshot/value_to_row.hpp"

#include <algorithm>

namespace keepsake::detail {

namespace {

std::size_t index_of_path(const FlatFields& flat_fields, const FieldPath& path) {
    std::size_t index = 0;
    while (index < flat_fields.size() && flat_fields[index].path != path) {
        ++index;
    }
    return index;
}

bool leads_to(const FieldPath& outer, const FieldPath& inner) {
    return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

bool covers(const RowChange& change, const FieldKey& field) {
    return change.fields.empty() ||
           std::ranges::any_of(change.fields, [&](const FieldPath& path) { return leads_to(path, field.path); });
}

std::optional<Bytes> part_of_value(const Layout& layout, const Value& value) {
    Bytes bytes;
    bool fits = true;
    {
        ByteWriter out{bytes};
        const auto report = [&](const Fault&, ValueToRow::Severity, std::string_view) { fits = false; };
        ValueToRow{out, {}, report}.write(layout, value);
    }
    return fits ? std::optional{std::move(bytes)} : std::nullopt;
}

} // namespace

const Layout* layout_of(const Splice& splice) {
    if (splice.type->is_dynamic()) {
        return splice.type->layout;
    }
    const FlatFields flat_fields{*splice.type->layout};
    const std::size_t index = index_of_path(flat_fields, splice.field.path);
    return index < flat_fields.size() ? flat_fields[index].layout : nullptr;
}

std::optional<Bytes> bytes_of(const Splice& splice, HeldField held) {
    if (splice.type->is_dynamic() || !held.row.type->same_rows(*splice.type)) {
        const Value row = RowMixer{}.value_of(held.row, held.change);
        const Value* field = find_field(row, splice.field.path);
        return field != nullptr ? part_of_value(*layout_of(splice), *field) : std::nullopt;
    }
    const FlatFields flat_fields{*splice.type->layout};
    std::vector<ByteView> parts;
    flat_fields.split(held.row.bytes, held.change.sparse ? &flat_fields.mask_of(held.change.fields) : nullptr, parts);
    const ByteView field = parts[index_of_path(flat_fields, splice.field.path)];
    return field.size() == held.row.bytes.size() ? std::move(held.row.bytes) : to_bytes(field);
}

std::optional<HeldField> held_in_data(const Value& scene_data, const Splice& splice) {
    const Value* value = scene_data.find(splice.field.name);
    return value != nullptr ? std::optional{HeldField{dynamic_row(*splice.type, *value)}} : std::nullopt;
}

std::pair<const Table*, std::size_t> SnapshotFields::locate(const FieldKey& field) {
    for (const Table& table : world_.tables) {
        if (table.type->role != field.role || table.type->name != field.name) {
            continue;
        }
        const IdIndex::Position row =
            field.id == no_id ? 0 : indexes_.try_emplace(&table, table.ids).first->second.find(field.id);
        if (row != IdIndex::absent) {
            return {&table, row};
        }
    }
    return {};
}

std::optional<HeldField> SnapshotFields::find(const Splice& splice) {
    const auto [table, row] = locate(splice.field);
    if (table == nullptr) {
        return splice.field.role != Role::component ? held_in_data(world_.data, splice) : std::nullopt;
    }
    return HeldField{splice.type->is_dynamic() ? loose_row(*table, row)
                                               : LooseRow{table->type, to_bytes(table->row(row))}};
}

bool SnapshotFields::agrees_with(SnapshotFields& other, const FieldKey& field) {
    const auto [ours, our_row] = locate(field);
    const auto [theirs, their_row] = other.locate(field);
    if (ours == nullptr || theirs == nullptr) {
        return field.role == Role::component && ours == theirs;
    }
    return ours->type->same_rows(*theirs->type) && same_bytes(ours->row(our_row), theirs->row(their_row)) &&
           same_bytes(ours->unknown_fields_of(our_row), theirs->unknown_fields_of(their_row));
}

void DeltaFields::for_each_change(const FieldKey& field, FunctionRef<void(const RowChanges&, std::size_t)> visit) {
    for (const RowChanges& changes : delta_.rows) {
        if (changes.type().role != field.role || changes.type().name != field.name) {
            continue;
        }
        const IdColumn& ids = changes.after.ids;
        const IdIndex::Position row =
            field.id == no_id ? 0 : indexes_.try_emplace(&ids, ids).first->second.find(field.id);
        if (row != IdIndex::absent) {
            visit(changes, row);
        }
    }
}

const ValueChange* DeltaFields::change_of_data(const FieldKey& field) const {
    const auto found = std::ranges::find_if(delta_.values, [&](const ValueChange& change) {
        return !field.role && change.section == Section::data && change.key == field.name;
    });
    return found != delta_.values.end() ? &*found : nullptr;
}

bool DeltaFields::replaces(const FieldKey& field) {
    bool replaced = change_of_data(field) != nullptr ||
                    indexes_.try_emplace(&delta_.removed, delta_.removed).first->second.contains(field.id);
    for_each_change(field,
                    [&](const RowChanges& changes, std::size_t) { replaced = replaced || covers(changes, field); });
    return replaced;
}

bool DeltaFields::touches(const FieldKey& field) {
    bool touched = replaces(field);
    for_each_change(field, [&](const RowChanges& changes, std::size_t) {
        touched = touched || std::ranges::any_of(changes.fields,
                                                 [&](const FieldPath& path) { return leads_to(field.path, path); });
    });
    return touched;
}

std::optional<HeldField> DeltaFields::find(const Splice& splice) {
    const bool is_after = side_ == DeltaSide::after;
    std::optional<HeldField> held;
    if (const ValueChange* change = change_of_data(splice.field)) {
        if (const std::optional<Value>& value = is_after ? change->after : change->before) {
            held = HeldField{dynamic_row(*splice.type, *value)};
        }
    }
    for_each_change(splice.field, [&](const RowChanges& changes, std::size_t row) {
        const Table& table = is_after ? changes.after : changes.before;
        if (table.type && !(is_after && changes.operation == RowOperation::removed) && covers(changes, splice.field)) {
            held = HeldField{loose_row(table, row), changes};
        }
    });
    return held;
}

} // namespace keepsake::detail
