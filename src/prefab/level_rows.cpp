// LevelOverrides::lay_under: the rows of a save on their way over those of the level.

#include "prefab/instances.hpp"
#include "prefab/level_overrides.hpp"
#include "prefab/scene_prefabs.hpp"
#include "snapshot/references.hpp"
#include "snapshot/whole_row.hpp"

namespace keepsake::detail {

namespace {

/// The instances of a save that the level knows.
struct LevelLinks {
    const Table& table;
    Instances instances;
    /// By link; `no_id` for the others.
    std::vector<Id> names;
    OverrideEditor editor;
    std::vector<OverrideEditor::State> states;
};

/// Rows that were fitted have a mark for each field. This takes out those of the level that have all their fields.
Table take_whole_rows(Table& partial, const LevelLinks& links) {
    TableBuilder builder{partial.type};
    std::vector<bool> is_taken(partial.size());
    links.instances.index().for_each_match(partial.ids, [&](std::size_t row, std::size_t link) {
        if (links.names[link] == no_id) {
            return;
        }
        if (ByteReader in{partial.row(row)};
            !partial.type->layout->is_tag() && !write_whole_row(*partial.type->layout, in, builder.out())) {
            return builder.abandon_row();
        }
        is_taken[row] = true;
        builder.add_unknown_fields(partial.unknown_fields_of(row));
        builder.end_row(partial.ids[row], partial.origin(row));
    });
    Table whole = builder.finish();
    whole.unknown_versions = partial.unknown_versions;
    whole.saved_version = partial.saved_version;
    if (whole.size() != 0) {
        keep_rows(partial, [&](std::size_t row) { return !is_taken[row]; });
    }
    return whole;
}

/// Gives the rows of one type what the level overrides today, and takes from them what it no longer does.
class LevelRows {
public:
    /// `authored` is null if the level overrides nothing of the type.
    LevelRows(LevelLinks& links, const TableTypePtr& type, const LevelOverrides::OfType* authored,
              const LevelOverrides::Save& save)
        : links_{links}, type_{type}, save_{save}, has_row_(links.names.size()) {
        for (std::size_t piece = 0; piece < pieces_.size(); ++piece) {
            adding_.push_back(links.editor.adding(pieces_.path(piece)));
            removing_.push_back(links.editor.removing(pieces_.path(piece)));
            any_value_.push_back(LevelOverrides::any_value_of(pieces_.path(piece)));
        }
        if (authored != nullptr) {
            const auto id_of = [&](Id name) {
                return save.names.id_of(name) != no_id ? save.names.id_of(name) : save.stand_in_for(name);
            };
            authored_ = authored->rows;
            ReferenceMapper{id_of, unheard_}.edit(authored_);
            masks_ = authored->masks;
            by_name_ = IdIndex{authored_.ids};
            absent_ = IdIndex{authored->absent};
        }
    }

    void follow(Table& table) {
        std::vector<std::size_t> link_of_row(table.size(), nowhere);
        TableBuilder picked{table.type};
        links_.instances.index().for_each_match(table.ids, [&](std::size_t row, std::size_t link) {
            has_row_[link] = true;
            if (links_.names[link] != no_id && !table.partial) {
                link_of_row[row] = link;
                picked.add_row(table.row(row), table.ids[row]);
            }
        });
        Table named = picked.finish();
        if (named.size() == 0) {
            return;
        }
        const auto name_of = [&](Id id) {
            return save_.names.name_of(id) != no_id ? save_.names.name_of(id) : LevelOverrides::stranger_in_save;
        };
        ReferenceMapper{name_of, unheard_}.edit(named);

        TableBuilder builder{table.type};
        for (std::size_t row = 0, next = 0; row < table.size(); ++row) {
            link_of_row[row] == nowhere ? builder.copy_row(table, row)
                                        : follow_row(table, row, link_of_row[row], named.row(next++), builder);
        }
        Table followed = builder.finish();
        followed.unknown_versions = std::move(table.unknown_versions);
        followed.saved_version = table.saved_version;
        followed.gaps = followed.size() == table.size() ? std::move(table.gaps) : std::vector<Gap>{};
        table = std::move(followed);
    }

    /// The rows that the save lacks, though the play has not removed them.
    [[nodiscard]] Table missing_rows() {
        TableBuilder builder{type_};
        const OverrideEditor::Step is_back = links_.editor.removing(pieces_.absence());
        for (std::size_t link = 0; link < has_row_.size(); ++link) {
            const Id name = links_.names[link];
            if (name == no_id || has_row_[link] || absent_.contains(name)) {
                continue;
            }
            const BaseRow* base = base_of(link);
            // Where the save's level is not known, a component that it lacks counts as removed, as on any Placed
            // entity.
            const bool comes = base != nullptr ? save_.sums.has(name, pieces_.absence())
                                               : by_name_.contains(name) && !save_.sums.has(name, addition_) &&
                                                     (save_.knows_its_level || type_->role == Role::property);
            if (comes) {
                links_.editor.take(links_.states[link], is_back);
                is_own_.assign(pieces_.size(), 0);
                write_row(link, base, builder.out());
                builder.end_row(links_.table.ids[link]);
            }
        }
        return builder.finish();
    }

private:
    [[nodiscard]] const BaseRow* base_of(std::size_t link) const {
        const BasePart& part = links_.instances.kind(link).base_part();
        const std::size_t position = part.find(*type_);
        return position != nowhere ? &part.rows[position] : nullptr;
    }

    void follow_row(const Table& table, std::size_t row, std::size_t link, ByteView named, TableBuilder& builder) {
        const Id name = links_.names[link];
        const BaseRow* base = base_of(link);
        is_own_ = pieces_.overridden(links_.instances.kind(link).overrides);
        pieces_.split(named, saved_);
        for (std::size_t piece = 0; piece < is_own_.size(); ++piece) {
            const bool is_overridden = is_own_[piece] != 0 || base == nullptr;
            // Where the play has gone back to the prefab, the level has no say either.
            const bool is_plays = is_overridden ? !save_.sums.has(name, pieces_.path(piece), saved_[piece])
                                                : save_.sums.has(name, any_value_[piece]);
            is_own_[piece] = is_plays ? 1 : 0;
        }
        // If the save's level lacked it too, the play has added it.
        const bool is_taken_away = absent_.contains(name) && !save_.sums.has(name, pieces_.absence());
        const bool has_source = base != nullptr || by_name_.contains(name);
        if (!any_set(is_own_) && table.unknown_fields_of(row).empty() && (is_taken_away || !has_source)) {
            for (const OverrideEditor::Step step : removing_) {
                links_.editor.take(links_.states[link], step);
            }
        } else if (!has_source) {
            builder.copy_row(table, row);
        } else {
            pieces_.split(table.row(row), saved_);
            write_row(link, base, builder.out());
            builder.add_unknown_fields(table.unknown_fields_of(row));
            builder.end_row(table.ids[row], table.origin(row));
        }
    }

    /// Each piece is the save's if it is its own, else the level's if that overrides it, and else the prefab's.
    void write_row(std::size_t link, const BaseRow* base, ByteWriter& out) {
        const IdIndex::Position row = by_name_.find(links_.names[link]);
        if (row != IdIndex::absent) {
            pieces_.split(authored_.row(row), level_);
        }
        if (base != nullptr) {
            pieces_.split(links_.instances.inherited(link, *base), inherited_);
        }
        for (std::size_t piece = 0; piece < pieces_.size(); ++piece) {
            const bool is_levels =
                row != IdIndex::absent && (base == nullptr || masks_[row * pieces_.size() + piece] != 0);
            out.put_bytes((is_own_[piece] != 0 ? saved_ : is_levels ? level_ : inherited_)[piece]);
            if (is_own_[piece] == 0) {
                links_.editor.take(links_.states[link], (is_levels ? adding_ : removing_)[piece]);
            }
        }
    }

    LevelLinks& links_;
    TableTypePtr type_;
    const LevelOverrides::Save& save_;
    const OverridePieces pieces_{*type_};
    const std::string addition_ = LevelOverrides::addition_of(*type_);
    std::vector<OverrideEditor::Step> adding_;
    std::vector<OverrideEditor::Step> removing_;
    std::vector<std::string> any_value_;
    Problems unheard_{{}};

    /// With the save's ids in their references.
    Table authored_;
    std::string_view masks_;
    IdIndex by_name_;
    IdIndex absent_;

    std::vector<bool> has_row_;
    FlatFields::Mask is_own_;
    std::vector<ByteView> saved_;
    std::vector<ByteView> level_;
    std::vector<ByteView> inherited_;
};

} // namespace

void LevelOverrides::lay_under(SceneState& state, SnapshotData& world, const Save& save) const {
    Table* table = world.shorthand ? find_short_links(world) : nullptr;
    if (table == nullptr || kinds_.empty()) {
        return;
    }
    const std::shared_ptr<const Kinds> kinds = LinkShorthand::of(world)->kinds;
    LevelLinks links{*table, Instances{world, *table, *kinds}, {}, OverrideEditor{*kinds}, {}};
    table->ids.for_each([&](std::size_t link, Id id) {
        const PartKind& kind = links.instances.kind(link);
        const Id name = save.names.name_of(id);
        const bool is_known =
            knows(name) && kind_of(name)->name == kind.name && kind.base->origin() == PrefabBase::Origin::library;
        links.names.push_back(is_known ? name : no_id);
        links.states.push_back(links.instances.kind_number(link));
    });

    std::vector<Table> added;
    for (const StoredType& stored : state.schema.types()) {
        const TableType& type = *stored.table;
        if (type.role == Role::resource || !is_inheritable(type) ||
            (type.role == Role::component && !save.wants(type.name))) {
            continue;
        }
        const auto authored = types_.find(&type);
        LevelRows rows{links, stored.table, authored != types_.end() ? &authored->second : nullptr, save};
        for (Table& saved : world.tables) {
            if (saved.type->role == type.role && saved.type->name == type.name) {
                if (saved.partial) {
                    rows.follow(added.emplace_back(take_whole_rows(saved, links)));
                }
                rows.follow(saved);
            }
        }
        added.push_back(rows.missing_rows());
    }
    auto& prefabs = state.feature<ScenePrefabs>();
    set_kinds(*table,
              links.editor.number_all(links.states, [&](PartKind kind) { return prefabs.add(std::move(kind)); }));
    world.shorthand = prefabs.shorthand();
    std::erase_if(added, [](const Table& rows) { return rows.size() == 0; });
    std::ranges::move(added, std::back_inserter(world.tables));
}

} // namespace keepsake::detail
