#include "history/tick_step.hpp"

#include "base/byte_edits.hpp"
#include "base/value_tools.hpp"
#include "format/packed/snapshot_bytes.hpp"
#include "history/row_splices.hpp"
#include "layout/layout_codec.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/row_check.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace keepsake::detail {
namespace {

enum StepFlags : std::uint8_t { new_aliases = 1, new_metadata = 2, new_unknown_keys = 4, with_edits = 8 };

/// How a step has the tables of a type.
enum class TableForm : std::uint8_t { whole, rows, rows_and_splices };

/// The new size of a column, which positions the step has for it, and all its gaps.
void write_edit(std::size_t size, const Positions& positions, std::span<const Gap> gaps, ByteWriter& out) {
    const auto end = std::ranges::lower_bound(positions, size);
    out.put_varint(size);
    std::size_t next = 0;
    for (const std::size_t position : std::span{positions.begin(), end}) {
        out.put_varint(position - std::exchange(next, position + 1));
    }
    out.put_varint(gaps.size());
    out.put_bytes({gaps.data(), gaps.size_bytes()});
}

struct Edit {
    std::size_t size = 0;
    Positions positions;
    std::vector<Gap> gaps;
};

/// Fails the reader unless the positions fill all that the column grows by.
Edit read_edit(std::size_t old_size, std::size_t count, ByteReader& in) {
    Edit edit{static_cast<std::size_t>(std::min<std::uint64_t>(in.varint(), old_size + count + 1)), {}, {}};
    std::size_t grown = 0;
    for (std::size_t next = 0; edit.positions.size() < count && in.ok(); next = edit.positions.back() + 1) {
        const std::uint64_t skipped = in.varint();
        if (skipped >= edit.size - next) {
            in.fail();
        }
        grown += edit.positions.emplace_back(next + static_cast<std::size_t>(skipped)) >= old_size ? 1U : 0U;
    }
    for (std::size_t left = in.count(sizeof(Gap)); left != 0; --left) {
        const auto gap = in.get<Gap>();
        if (gap.position > edit.size + edit.gaps.size() ||
            (!edit.gaps.empty() && gap.position <= edit.gaps.back().position)) {
            in.fail();
        }
        edit.gaps.push_back(gap);
    }
    if (edit.size > old_size + grown) {
        in.fail();
    }
    return edit;
}

void edit_ids(IdColumn& ids, const Edit& edit, const IdColumn& changed) {
    ids.resize(edit.size);
    changed.for_each([&](std::size_t index, Id id) { ids.set(edit.positions[index], id); });
}

/// Whether each row that is spliced leaves its place, so that no row is multiplied.
bool moves_rows(const Edit& edit, std::span<const RowSplice> splices) {
    return std::ranges::all_of(splices, [&](const RowSplice& splice) {
        return splice.position < edit.size && !std::ranges::binary_search(edit.positions, splice.position) &&
               (splice.source >= edit.size || std::ranges::binary_search(edit.positions, splice.source) ||
                std::ranges::binary_search(splices, splice.source, {}, &RowSplice::position));
    });
}

void edit_table(Table& table, const Edit& edit, Table changed, std::span<const RowSplice> splices) {
    if (splices.empty() && changed.size() == 0 && edit.size == table.size()) {
        table.gaps = edit.gaps;
        return;
    }
    if (splices.empty() && table.has_fixed_rows() && table.unknown_fields.empty() && changed.unknown_fields.empty()) {
        const std::size_t row_size = table.type->row_size();
        edit_ids(table.ids, edit, changed.ids);
        table.owned.resize(edit.size * row_size);
        for (std::size_t index = 0; index < changed.size(); ++index) {
            copy_bytes(table.owned.data() + edit.positions[index] * row_size, changed.row(index).data(), row_size);
        }
    } else {
        TableBuilder builder{table.type};
        builder.out().expect(table.rows().size() + changed.rows().size() + table.rows().size() / 64);
        for (std::size_t row = 0, index = 0; row < edit.size; ++row) {
            if (!splices.empty() && splices.front().position == row) {
                const std::size_t source = splices.front().source;
                write_edited(table.row(source), splices.front().edits, builder.out());
                builder.add_unknown_fields(table.unknown_fields_of(source));
                builder.end_row(table.ids[source]);
                splices = splices.subspan(1);
            } else {
                index < changed.size() && edit.positions[index] == row ? builder.copy_row(changed, index++)
                                                                       : builder.copy_row(table, row);
            }
        }
        changed.unknown_versions.merge(table.unknown_versions);
        table = builder.finish();
        table.unknown_versions = table.unknown_fields.empty() ? NestedVersions{} : std::move(changed.unknown_versions);
    }
    table.gaps = edit.gaps;
}

/// The free list changes at its front.
std::size_t common_end(const IdColumn& left, const IdColumn& right) {
    std::size_t count = left.width() == right.width() && same_bytes(left.bytes(), right.bytes()) ? left.size() : 0;
    while (count < std::min(left.size(), right.size()) &&
           left[left.size() - 1 - count] == right[right.size() - 1 - count]) {
        ++count;
    }
    return count;
}

/// An entity that comes may have a derived id, which a file lists among the aliases.
bool same_aliases(const SnapshotData& before, const SnapshotData& after, const Positions& entities) {
    const AliasMap* map = after.handles.alias_map.get();
    return before.handles.alias_map.get() == map && std::ranges::none_of(entities, [&](std::size_t position) {
               const Id id = map != nullptr && position < after.entities.size() ? after.entities[position] : no_id;
               return id != no_id && map->handle_of(id) != bits_of(id) && !map->has_alias(map->handle_of(id));
           });
}

/// To the byte, unlike ==, which would miss the sign of a zero.
bool identical(const Value* left, const Value& right) {
    return left != nullptr && encode_value(*left) == encode_value(right);
}

/// By key.
using ValueEdits = std::vector<std::pair<std::string_view, Bytes>>;

/// Returns the large values that change little, which it leaves out.
ValueEdits write_scene_values(const SnapshotData& before, const SnapshotData& after, const Positions& entities,
                              SnapshotData& changed, ByteWriter& out) {
    const bool aliases = !same_aliases(before, after, entities);
    const bool metadata = !identical(&before.metadata, after.metadata);
    const bool unknown_keys = !identical(&before.unknown_keys, after.unknown_keys);
    out.put(static_cast<std::uint8_t>((aliases ? new_aliases : 0) | (metadata ? new_metadata : 0) |
                                      (unknown_keys ? new_unknown_keys : 0)));
    changed.handles.aliases = aliases ? list_aliases(after) : std::vector<Alias>{};
    changed.metadata = metadata ? after.metadata : Value{};
    changed.unknown_keys = unknown_keys ? after.unknown_keys : Value{};

    std::vector<std::string_view> deleted;
    for_each_child(before.data, [&](const Value&, const PathStepView& key) {
        if (!after.data.contains(std::get<std::string_view>(key))) {
            deleted.push_back(std::get<std::string_view>(key));
        }
    });
    out.put_varint(deleted.size());
    for (const std::string_view key : deleted) {
        out.put_string(key);
    }
    ValueEdits edited;
    for_each_child(after.data, [&](const Value& value, const PathStepView& step) {
        const auto key = std::get<std::string_view>(step);
        const Value* former = before.data.find(key);
        const Bytes old_bytes = former != nullptr ? encode_value(*former) : Bytes{};
        const Bytes new_bytes = encode_value(value);
        if (same_bytes(old_bytes, new_bytes)) {
            return;
        }
        std::optional<Bytes> edits = new_bytes.size() >= least_edited_size
                                         ? find_edits(old_bytes, new_bytes, new_bytes.size() / 2)
                                         : std::nullopt;
        edits ? void(edited.emplace_back(key, std::move(*edits))) : void(changed.data[key] = value);
    });
    return edited;
}

void take_value_edits(Value& data, ByteReader& in, const Limits& limits) {
    std::set<std::string_view> keys;
    for (std::size_t left = in.count(); left != 0; --left) {
        const std::string_view key = in.string().text();
        const ByteView edits = in.string();
        Value* value = keys.insert(key).second ? data.find(key) : nullptr;
        const Bytes old_bytes = value != nullptr ? encode_value(*value) : Bytes{};
        const Bytes new_bytes =
            value != nullptr && edits_fit(edits, old_bytes.size()) ? edited(old_bytes, edits) : Bytes{};
        ByteReader checked{new_bytes};
        if (Expansion expansion;
            value == nullptr || !check_part(dynamic_layout(), checked, limits, expansion) || checked.left() != 0) {
            return in.fail();
        }
        *value = decode_value(new_bytes);
    }
}

void write_tables(const TablePair& pair, std::span<const RowSplice> splices, SnapshotData& changed, ByteWriter& out) {
    if (pair.aligned && pair.positions.empty() && pair.before[0]->gaps == pair.after[0]->gaps) {
        return;
    }
    const TableType& type = *(pair.after.empty() ? pair.before : pair.after).front()->type;
    // Where nearly all rows differ, the whole table is no larger, and far quicker to copy.
    const auto is_mostly_kept = [&](const Table& table) {
        const auto changed_size = [&] {
            std::size_t size = 0;
            for (const std::size_t row : pair.positions) {
                size += row < table.size() ? table.row(row).size() : 0;
            }
            return size;
        };
        return pair.positions.size() <= table.size() - table.size() / 16 ||
               (!table.has_fixed_rows() && changed_size() < table.rows().size() / 2);
    };
    const TableForm form = !splices.empty() ? TableForm::rows_and_splices
                           : pair.aligned && type.role != Role::resource && is_mostly_kept(*pair.after[0])
                               ? TableForm::rows
                               : TableForm::whole;
    out.put(type.role);
    out.put_string(type.name);
    out.put(form);
    if (form == TableForm::whole) {
        for (const Table* table : pair.after) {
            changed.tables.push_back(*table);
        }
        return;
    }
    const Table& table = *pair.after.front();
    Positions unspliced;
    if (!splices.empty()) {
        std::ranges::copy_if(pair.positions, std::back_inserter(unspliced), [&](std::size_t row) {
            return !std::ranges::binary_search(splices, row, {}, &RowSplice::position);
        });
    }
    const Positions& positions = splices.empty() ? pair.positions : unspliced;
    write_edit(table.size(), positions, table.gaps, out);
    if (!splices.empty()) {
        write_row_splices(splices, out);
    }
    TableBuilder rows{table.type};
    for (const std::size_t row : positions) {
        if (row < table.size()) {
            rows.copy_row(table, row);
        }
    }
    if (type.role != Role::resource) {
        changed.tables.push_back(rows.finish());
        changed.tables.back().unknown_versions = table.unknown_versions;
    }
}

/// Returns the flags.
std::uint8_t read_scene_values(SnapshotData& world, SnapshotData& changed, ByteReader& in) {
    const auto flags = in.get<std::uint8_t>();
    if ((flags & new_aliases) != 0) {
        world.handles.aliases = std::move(changed.handles.aliases);
    }
    if ((flags & new_metadata) != 0) {
        world.metadata = std::move(changed.metadata);
    }
    if ((flags & new_unknown_keys) != 0) {
        world.unknown_keys = std::move(changed.unknown_keys);
    }
    for (std::size_t left = in.count(); left != 0; --left) {
        world.data.erase(in.string().text());
    }
    for_each_child(changed.data, [&](const Value& value, const PathStepView& key) {
        world.data[std::get<std::string_view>(key)] = value;
    });
    return flags;
}

/// `limits` are those to check edited rows by; null for our own.
void take_rows(Table& table, Table changed, TableForm form, ByteReader& in, const Limits* limits) {
    const Edit edit = read_edit(table.size(), changed.size(), in);
    std::vector<RowSplice> splices =
        form == TableForm::rows_and_splices ? read_row_splices(table, in) : std::vector<RowSplice>{};
    if (!in.ok() || !moves_rows(edit, splices)) {
        return in.fail();
    }
    const bool is_checked = limits != nullptr && !splices.empty();
    splice_in_place(table, splices);
    edit_table(table, edit, std::move(changed), splices);
    if (Expansion expansion; is_checked && !check_rows(table, *limits, expansion)) {
        in.fail();
    }
}

void take_tables(std::vector<Table>& tables, std::vector<Table>& changed, ByteReader& in, const Limits* limits) {
    using ByName = std::multimap<std::pair<Role, std::string>, Table*>;
    const auto by_name = [&](std::vector<Table>& all) {
        ByName index;
        for (Table& table : in.left() != 0 ? all : std::span<Table>{}) {
            index.emplace(std::pair{table.type->role, table.type->name}, &table);
        }
        return index;
    };
    ByName kept = by_name(tables);
    ByName edits = by_name(changed);
    while (in.left() != 0) {
        const std::pair<Role, std::string> name{in.get<Role>(), read_name(in)};
        const auto [first, last] = kept.equal_range(name);
        const auto rows = edits.find(name);
        if (const auto form = in.get<TableForm>(); form == TableForm::whole) {
            std::for_each(first, last, [](const auto& table) { *table.second = {}; });
            kept.erase(first, last);
        } else if (first == last || form > TableForm::rows_and_splices ||
                   (name.first == Role::resource) != (rows == edits.end()) ||
                   (rows != edits.end() && !first->second->type->same_rows(*rows->second->type))) {
            in.fail();
        } else {
            Table& table = *first->second;
            take_rows(table, rows != edits.end() ? std::exchange(*edits.extract(rows).mapped(), {}) : Table{}, form, in,
                      limits);
            if (name.first == Role::resource && table.size() != 1) {
                in.fail();
            }
        }
    }
    std::ranges::move(changed, std::back_inserter(tables));
    std::erase_if(tables, [](const Table& table) { return !table.type; });
}

} // namespace

Bytes make_step(const SnapshotData& before, const SnapshotData& after, const Comparison& comparison, bool compress) {
    // What differs is a snapshot of its own, so that the packed format can hold it.
    SnapshotData changed;
    changed.name = after.name;
    changed.scene_version = after.scene_version;
    changed.handles.slot_bits = after.handles.slot_bits;

    Bytes index;
    ByteWriter out{index};
    const ValueEdits value_edits = write_scene_values(before, after, comparison.entities, changed, out);
    std::vector<std::vector<RowSplice>> splices;
    bool any_edits = !value_edits.empty();
    for (const TablePair& pair : comparison.pairs) {
        splices.push_back(pair.aligned ? find_row_splices(pair) : std::vector<RowSplice>{});
        any_edits = any_edits || !splices.back().empty();
    }
    if (any_edits) {
        out.since(0).front() |= std::byte{with_edits};
        out.put_varint(value_edits.size());
        for (const auto& [key, edits] : value_edits) {
            out.put_string(key);
            out.put_string(edits);
        }
    }

    write_edit(after.entities.size(), comparison.entities, after.handles.gaps, out);
    for (const std::size_t position : comparison.entities) {
        if (position < after.entities.size()) {
            changed.entities.push_back(after.entities[position]);
        }
    }
    const IdColumn& free_list = after.handles.free_list;
    const std::size_t kept = common_end(before.handles.free_list, free_list);
    out.put_varint(kept);
    changed.handles.free_list.assign(free_list.bytes().first((free_list.size() - kept) * free_list.width()),
                                     free_list.width());

    for (std::size_t i = 0; i < comparison.pairs.size(); ++i) {
        write_tables(comparison.pairs[i], splices[i], changed, out);
    }

    Bytes packed;
    pack_snapshot(changed, compress, packed);
    Bytes step;
    ByteWriter whole{step};
    whole.put_string(out.since(0));
    whole.put_bytes(packed);
    return to_bytes(whole.since(0));
}

bool has_edits(ByteView step) noexcept {
    return (ByteReader{ByteReader{step}.string()}.get<std::uint8_t>() & with_edits) != 0;
}

Result<void> take_step(SnapshotData& world, ByteView step, const Limits& limits, bool is_trusted) {
    ByteReader whole{step};
    ByteReader in{whole.string()};
    Result<SnapshotData> changed = unpack_snapshot(whole.bytes(whole.left()), limits);
    if (!changed) {
        return changed.error();
    }
    world.name = std::move(changed->name);
    if ((read_scene_values(world, *changed, in) & with_edits) != 0) {
        take_value_edits(world.data, in, limits);
    }

    const Edit entities = read_edit(world.entities.size(), changed->entities.size(), in);
    IdColumn free_list = std::move(changed->handles.free_list);
    const IdColumn& former = world.handles.free_list;
    if (const std::uint64_t kept = in.varint(); in.ok() && kept <= former.size()) {
        edit_ids(world.entities, entities, changed->entities);
        world.handles.gaps = entities.gaps;
        for (std::size_t i = former.size() - static_cast<std::size_t>(kept); i < former.size(); ++i) {
            free_list.push_back(former[i]);
        }
        world.handles.free_list = std::move(free_list);
    } else {
        in.fail();
    }

    take_tables(world.tables, changed->tables, in, is_trusted ? nullptr : &limits);
    return in.ok() ? Result<void>{} : Error{ErrorCode::malformed, "its changes do not fit the tick before it"};
}

} // namespace keepsake::detail
