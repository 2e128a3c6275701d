#include "history/tick_step.hpp"

#include "base/value_tools.hpp"
#include "format/packed/snapshot_bytes.hpp"
#include "layout/layout_codec.hpp"
#include "layout/value_codec.hpp"

#include <algorithm>
#include <map>

namespace keepsake::detail {
namespace {

enum StepFlags : std::uint8_t { new_aliases = 1, new_metadata = 2, new_unknown_keys = 4 };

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

void edit_table(Table& table, const Edit& edit, Table changed) {
    if (table.has_fixed_rows() && table.unknown_fields.empty() && changed.unknown_fields.empty()) {
        const std::size_t row_size = table.type->row_size();
        edit_ids(table.ids, edit, changed.ids);
        table.owned.resize(edit.size * row_size);
        for (std::size_t index = 0; index < changed.size(); ++index) {
            copy_bytes(table.owned.data() + edit.positions[index] * row_size, changed.row(index).data(), row_size);
        }
    } else {
        TableBuilder builder{table.type};
        for (std::size_t row = 0, index = 0; row < edit.size; ++row) {
            index < changed.size() && edit.positions[index] == row ? builder.copy_row(changed, index++)
                                                                   : builder.copy_row(table, row);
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

void write_scene_values(const SnapshotData& before, const SnapshotData& after, const Positions& entities,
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
    for_each_child(after.data, [&](const Value& value, const PathStepView& step) {
        if (const auto key = std::get<std::string_view>(step); !identical(before.data.find(key), value)) {
            changed.data[key] = value;
        }
    });
}

void read_scene_values(SnapshotData& world, SnapshotData& changed, ByteReader& in) {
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
}

void take_tables(std::vector<Table>& tables, std::vector<Table>& changed, ByteReader& in) {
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
        if (in.get<std::uint8_t>() == 0) {
            std::for_each(first, last, [](const auto& table) { *table.second = {}; });
            kept.erase(first, last);
        } else if (first == last || rows == edits.end() || name.first == Role::resource ||
                   !first->second->type->same_rows(*rows->second->type)) {
            in.fail();
        } else if (const Edit edit = read_edit(first->second->size(), rows->second->size(), in); in.ok()) {
            edit_table(*first->second, edit, std::exchange(*edits.extract(rows).mapped(), {}));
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
    write_scene_values(before, after, comparison.entities, changed, out);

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

    for (const TablePair& pair : comparison.pairs) {
        if (pair.aligned && pair.positions.empty() && pair.before[0]->gaps == pair.after[0]->gaps) {
            continue;
        }
        const TableType& type = *(pair.after.empty() ? pair.before : pair.after).front()->type;
        // Where nearly all rows differ, the whole table is no larger, and far quicker to copy.
        const bool in_place = pair.aligned && type.role != Role::resource &&
                              pair.positions.size() <= pair.after[0]->size() - pair.after[0]->size() / 16;
        out.put(type.role);
        out.put_string(type.name);
        out.put(in_place);
        if (!in_place) {
            for (const Table* table : pair.after) {
                changed.tables.push_back(*table);
            }
            continue;
        }
        const Table& table = *pair.after.front();
        write_edit(table.size(), pair.positions, table.gaps, out);
        TableBuilder rows{table.type};
        for (const std::size_t row : pair.positions) {
            if (row < table.size()) {
                rows.copy_row(table, row);
            }
        }
        changed.tables.push_back(rows.finish());
        changed.tables.back().unknown_versions = table.unknown_versions;
    }

    Bytes packed;
    pack_snapshot(changed, compress, packed);
    Bytes step;
    ByteWriter whole{step};
    whole.put_string(out.since(0));
    whole.put_bytes(packed);
    return to_bytes(whole.since(0));
}

Result<void> take_step(SnapshotData& world, ByteView step, const Limits& limits) {
    ByteReader whole{step};
    ByteReader in{whole.string()};
    Result<SnapshotData> changed = unpack_snapshot(whole.bytes(whole.left()), limits);
    if (!changed) {
        return changed.error();
    }
    world.name = std::move(changed->name);
    read_scene_values(world, *changed, in);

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

    take_tables(world.tables, changed->tables, in);
    return in.ok() ? Result<void>{} : Error{ErrorCode::malformed, "its changes do not fit the tick before it"};
}

} // namespace keepsake::detail
