#include "prefab/level_overrides.hpp"

#include "base/checksum.hpp"
#include "prefab/instances.hpp"
#include "prefab/present_rows.hpp"
#include "snapshot/references.hpp"
#include "snapshot/whole_row.hpp"

#include <algorithm>

namespace keepsake::detail {

namespace {

/// Rows that were fitted have a mark for each field. This leaves out those that lack any.
Table whole_rows(const Table& partial) {
    TableBuilder builder{partial.type};
    partial.ids.for_each([&](std::size_t row, Id id) {
        ByteReader in{partial.row(row)};
        partial.type->layout->is_tag() || write_whole_row(*partial.type->layout, in, builder.out())
            ? builder.end_row(id)
            : builder.abandon_row();
    });
    return builder.finish();
}

/// Adds the rows of a table that override anything, for the links that have a name.
void add_overriding_rows(const Table& table, Instances& instances, PresentRows& present, std::span<const Id> names,
                         TableBuilder& rows, std::string& masks, OverrideSums& sums) {
    const OverridePieces pieces{*table.type};
    const std::string addition = LevelOverrides::addition_of(*table.type);
    std::vector<ByteView> own;
    std::vector<ByteView> inherited;
    instances.index().for_each_match(table.ids, [&](std::size_t row, std::size_t link) {
        if (names[link] == no_id) {
            return;
        }
        const PartKind& kind = instances.kind(link);
        FlatFields::Mask mask(pieces.size(), 1);
        if (const std::size_t position = kind.base_part().find(*table.type); position == nowhere) {
            sums.add(names[link], addition);
        } else {
            present.note(link, position);
            mask = pieces.overridden(kind.overrides);
            pieces.split(table.row(row), own);
            pieces.split(instances.inherited(link, kind.base_part().rows[position]), inherited);
            for (std::size_t piece = 0; piece < mask.size(); ++piece) {
                mask[piece] = same_bytes(own[piece], inherited[piece]) ? mask[piece] : '\1';
            }
        }
        if (any_set(mask)) {
            rows.add_row(table.row(row), names[link]);
            masks += mask;
        }
    });
}

void sum_pieces(const LevelOverrides::OfType& overrides, OverrideSums& sums) {
    const OverridePieces pieces{*overrides.rows.type};
    std::vector<ByteView> values;
    overrides.rows.ids.for_each([&](std::size_t row, Id name) {
        pieces.split(overrides.rows.row(row), values);
        for (std::size_t piece = 0; piece < values.size(); ++piece) {
            if (overrides.masks[row * pieces.size() + piece] != 0) {
                sums.add(name, pieces.path(piece), values[piece]);
                sums.add(name, LevelOverrides::any_value_of(pieces.path(piece)));
            }
        }
    });
}

} // namespace

NamedIds::NamedIds(const IdColumn& ids, const IdColumn& names) : ids_{ids}, names_{names}, is_shared_(ids.size()) {
    for (const IdIndex::Position repeat : by_name_.repeats()) {
        is_shared_[repeat] = is_shared_[by_name_.find(names[repeat])] = true;
    }
}

Id NamedIds::name_of(Id id) const {
    const IdIndex::Position position = by_id_.find(id);
    return position != IdIndex::absent && !is_shared_[position] ? names_[position] : no_id;
}

Id NamedIds::id_of(Id name) const {
    const IdIndex::Position position = by_name_.find(name);
    return position != IdIndex::absent && !is_shared_[position] ? ids_[position] : no_id;
}

OverrideSums::Sum OverrideSums::sum(Id name, std::string_view path, ByteView value) noexcept {
    const std::array words{checksum(path), checksum(value)};
    return {name, checksum({words.data(), sizeof words})};
}

void OverrideSums::add(Id name, std::string_view path, ByteView value) {
    sums_.push_back(sum(name, path, value));
}

void OverrideSums::add(const OverrideSums& others) {
    sums_.insert(sums_.end(), others.sums_.begin(), others.sums_.end());
}

void OverrideSums::sort() {
    std::ranges::sort(sums_);
}

bool OverrideSums::has(Id name, std::string_view path, ByteView value) const {
    return !sums_.empty() && std::ranges::binary_search(sums_, sum(name, path, value));
}

bool OverrideSums::agree_on(Id name, const OverrideSums& others) const {
    return std::ranges::equal(std::ranges::equal_range(sums_, name, {}, &Sum::first),
                              std::ranges::equal_range(others.sums_, name, {}, &Sum::first));
}

LevelOverrides::LevelOverrides(const SnapshotData& level, const NamedIds& names, FunctionRef<bool(Id name)> wanted) {
    const auto links = std::ranges::find_if(level.tables, [&](const Table& table) { return level.is_short(table); });
    if (links == level.tables.end()) {
        return;
    }
    Instances instances{level, *links, *LinkShorthand::of(level)->kinds};
    std::vector<Id> by_link(instances.size(), no_id);
    IdColumn known;
    links->ids.for_each([&](std::size_t link, Id id) {
        const PartKind& kind = instances.kind(link);
        // Without its prefab, nobody can tell an instance's overrides from its defaults.
        if (const Id name = names.name_of(id);
            name != no_id && kind.base->origin() == PrefabBase::Origin::library && wanted(name)) {
            known.push_back(by_link[link] = name);
            kinds_.push_back((*LinkShorthand::of(level)->kinds)[instances.kind_number(link)]);
        }
    });
    index_ = IdIndex{known};

    Problems unheard{{}};
    ReferenceMapper to_names{[&](Id id) { return names.name_of(id) != no_id ? names.name_of(id) : stranger_in_level; },
                             unheard};
    std::map<const TableType*, TableBuilder> builders;
    PresentRows present{instances};
    for (const Table& table : level.tables) {
        if (table.type->role != Role::resource && is_inheritable(*table.type) && !table.type->is_dynamic()) {
            const std::optional<Table> whole = table.partial ? std::optional{whole_rows(table)} : std::nullopt;
            add_overriding_rows(whole ? *whole : table, instances, present, by_link,
                                builders.try_emplace(table.type.get(), table.type).first->second,
                                types_[table.type.get()].masks, sums_);
        }
    }
    for (auto& [type, rows] : builders) {
        OfType& found = types_[type];
        found.rows = rows.finish();
        to_names.edit(found.rows);
        sum_pieces(found, sums_);
    }
    present.for_each_absent([&](std::size_t link, std::size_t position) {
        if (by_link[link] != no_id) {
            const TableTypePtr& type = instances.kind(link).base_part().rows[position].type;
            OfType& found = types_[type.get()];
            found.rows.type = type;
            found.absent.push_back(by_link[link]);
            sums_.add(by_link[link], absence_of(*type));
        }
    });
    sums_.sort();
}

} // namespace keepsake::detail
