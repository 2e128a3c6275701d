#include "prefab/level_overrides.hpp"

#include "base/checksum.hpp"
#include "prefab/instances.hpp"
#include "snapshot/references.hpp"

#include <algorithm>
#include <charconv>

namespace keepsake::detail {

namespace {

constexpr std::size_t digits_of_a_sum = 16;

/// The rows of a table that override anything, for the links that have a name.
LevelOverrides::OfType overriding_rows(const Table& table, Instances& instances, std::span<const Id> names,
                                       std::string& sums) {
    const OverridePieces pieces{*table.type};
    const std::string addition = LevelOverrides::addition_of(*table.type);
    LevelOverrides::OfType found;
    TableBuilder rows{table.type};
    std::vector<ByteView> own;
    std::vector<ByteView> inherited;
    instances.index().for_each_match(table.ids, [&](std::size_t row, std::size_t link) {
        if (names[link] == no_id) {
            return;
        }
        const PartKind& kind = instances.kind(link);
        FlatFields::Mask mask(pieces.size(), 1);
        if (const std::size_t position = kind.base_part().find(*table.type); position == nowhere) {
            OverrideSums::append(OverrideSums::sum(names[link], addition), sums);
        } else {
            instances.note_present(link, position);
            mask = pieces.overridden(kind.overrides);
            pieces.split(table.row(row), own);
            pieces.split(instances.inherited(link, kind.base_part().rows[position]), inherited);
            for (std::size_t piece = 0; piece < mask.size(); ++piece) {
                mask[piece] = same_bytes(own[piece], inherited[piece]) ? mask[piece] : '\1';
            }
        }
        if (any_set(mask)) {
            rows.add_row(table.row(row), names[link]);
            found.masks += mask;
        }
    });
    found.rows = rows.finish();
    return found;
}

void sum_pieces(const LevelOverrides::OfType& overrides, std::string& sums) {
    const OverridePieces pieces{*overrides.rows.type};
    std::vector<ByteView> values;
    overrides.rows.ids.for_each([&](std::size_t row, Id name) {
        pieces.split(overrides.rows.row(row), values);
        for (std::size_t piece = 0; piece < values.size(); ++piece) {
            if (overrides.masks[row * pieces.size() + piece] != 0) {
                OverrideSums::append(OverrideSums::sum(name, pieces.path(piece), values[piece]), sums);
                OverrideSums::append(OverrideSums::sum(name, LevelOverrides::any_value_of(pieces.path(piece))), sums);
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

OverrideSums::OverrideSums(const std::optional<std::string>& text) : are_known_{text.has_value()} {
    for (std::size_t at = 0; text && at + digits_of_a_sum <= text->size(); at += digits_of_a_sum) {
        std::from_chars(text->data() + at, text->data() + at + digits_of_a_sum, sums_.emplace_back(), 16);
    }
    std::ranges::sort(sums_);
}

std::uint64_t OverrideSums::sum(Id name, std::string_view path, ByteView value) noexcept {
    const std::array words{bits_of(name), checksum(path), checksum(value)};
    return checksum({words.data(), sizeof words});
}

void OverrideSums::append(std::uint64_t sum, std::string& text) {
    for (std::size_t digit = digits_of_a_sum; digit-- != 0;) {
        text += "0123456789abcdef"[(sum >> (4 * digit)) & 15U];
    }
}

bool OverrideSums::has(Id name, std::string_view path, ByteView value) const {
    return !sums_.empty() && std::ranges::binary_search(sums_, sum(name, path, value));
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
            prefabs_.push_back(checksum(kind.name));
        }
    });
    index_ = IdIndex{known};

    Problems unheard{{}};
    ReferenceMapper to_names{[&](Id id) { return names.name_of(id) != no_id ? names.name_of(id) : stranger_in_level; },
                             unheard};
    for (const Table& table : level.tables) {
        if (table.type->role != Role::resource && is_inheritable(*table.type) && !table.type->is_dynamic()) {
            if (OfType found = overriding_rows(table, instances, by_link, sums_); found.rows.size() != 0) {
                to_names.edit(found.rows);
                sum_pieces(found, sums_);
                types_[table.type.get()] = std::move(found);
            }
        }
    }
    instances.for_each_absent([&](std::size_t link, std::size_t position) {
        if (by_link[link] != no_id) {
            const TableTypePtr& type = instances.kind(link).base_part().rows[position].type;
            OfType& found = types_[type.get()];
            found.rows.type = type;
            found.absent.push_back(by_link[link]);
            OverrideSums::append(OverrideSums::sum(by_link[link], absence_of(*type)), sums_);
        }
    });
}

} // namespace keepsake::detail
