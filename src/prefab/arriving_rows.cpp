#include "prefab/arriving_rows.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "layout/value_codec.hpp"
#include "prefab/base_record.hpp"
#include "prefab/override_values.hpp"
#include "snapshot/row_value.hpp"

namespace keepsake::detail {

struct RowFollower::Steps {
    Steps(const TableType& type, OverrideEditor& editor) : pieces{type}, is_back{editor.removing(pieces.absence())} {
        for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
            adding.push_back(editor.adding(pieces.path(piece)));
        }
    }

    OverridePieces pieces;
    OverrideEditor::Step is_back;
    std::vector<OverrideEditor::Step> adding;
};

namespace {

/// The objects in a value, without anything else.
Value skeleton_of(const Value& value) {
    Value skeleton = Value::Object{};
    for (const auto& [key, member] : *value.get_if<Value::Object>()) {
        if (member.kind() == Value::Kind::object) {
            skeleton[key] = skeleton_of(member);
        }
    }
    return skeleton;
}

} // namespace

RowFollower::RowFollower(SnapshotData& world, const ArrivingInstances& arriving, Form form, const Catalog& catalog,
                         MigrationLog& log, Problems& problems)
    : world_{world}, arriving_{arriving}, form_{form}, catalog_{catalog}, log_{log}, problems_{problems},
      states_(instances_.size()), has_own_data_(instances_.size()) {
    for (std::size_t link = 0; link < states_.size(); ++link) {
        states_[link] = instances_.kind_number(link);
    }
}

const BaseRow* RowFollower::note_present(std::size_t link, const TableType& type, const Steps& steps) {
    const PartKind& kind = instances_.kind(link);
    if (type.role == Role::component && !kind.overrides.empty()) {
        editor_.take(states_[link], steps.is_back);
    }
    const std::size_t position = kind.base_part().find(type);
    if (position == nowhere) {
        return nullptr;
    }
    present_.note(link, position);
    return &kind.base_part().rows[position];
}

Value RowFollower::saved_base(std::size_t link, const std::string& type) const {
    const ArrivingKind& kind = arriving_.of(link);
    if (!kind.saved || !kind.saved->base) {
        return {};
    }
    return saved_component(*kind.saved->base, kind.saved->index, type, [&](std::size_t part) {
        return instances_.part(link, kind.matches ? (*kind.matches)[part].index : part);
    });
}

void RowFollower::follow_bytes(Table& table, const TableTypePtr& current) {
    const Steps steps{*current, editor_};
    const FlatFields::Mask everything(steps.pieces.size(), 1);
    PlansByKind<FlatFields::Mask> masks{arriving_.kinds.size()};
    TableBuilder builder{table.type};
    std::vector<ByteView> own_pieces;
    std::vector<ByteView> base_pieces;
    table.ids.for_each([&](std::size_t row, Id id) {
        const IdIndex::Position link = instances_.index().find(id);
        if (link == IdIndex::absent || !arriving_.of(link).follows) {
            return builder.copy_row(table, row);
        }
        const FlatFields::Mask& overridden =
            form_ != Form::listed ? everything : masks.of(instances_.kind_number(link), [&] {
                return steps.pieces.overridden(arriving_.of(link).saved->overrides);
            });
        const BaseRow* base = note_present(link, *current, steps);
        const ByteView unknown = table.unknown_fields_of(row);
        for (std::size_t piece = 0; piece < overridden.size(); ++piece) {
            if (overridden[piece] != 0) {
                editor_.take(states_[link], steps.adding[piece]);
            }
        }
        const bool is_own = any_set(overridden) || !unknown.empty();
        has_own_data_[link] = has_own_data_[link] || is_own;
        if (base == nullptr || overridden == everything) {
            // Unless it is the entity's own, the prefab has lost it.
            return is_own ? builder.copy_row(table, row) : void();
        }
        steps.pieces.split(table.row(row), own_pieces);
        steps.pieces.split(instances_.inherited(link, *base), base_pieces);
        for (std::size_t piece = 0; piece < overridden.size(); ++piece) {
            builder.out().put_bytes((overridden[piece] != 0 ? own_pieces : base_pieces)[piece]);
        }
        builder.add_unknown_fields(unknown);
        builder.end_row(id, table.origin(row));
    });
    Table followed = builder.finish();
    followed.unknown_versions = std::move(table.unknown_versions);
    followed.saved_version = table.saved_version;
    followed.gaps = followed.size() == table.size() ? std::move(table.gaps) : std::vector<Gap>{};
    table = std::move(followed);
}

bool RowFollower::migrate(RowsAsValues& rows, const Table& table, const TableType& current, std::size_t row,
                          std::size_t link, Value& own, Value& inherited) {
    const PartKind& saved = *arriving_.of(link).saved;
    const std::string& name = table.type->name;
    if ((!rows.are_old() && !is_filled(link)) || own.kind() != Value::Kind::object) {
        if (instances_.kind(link).base_part().find(current) == nowhere) {
            inherited = saved_base(link, name);
            inherited = !inherited.is_null() && migrate_quietly(*saved_type(*saved.base, name), current, inherited)
                            ? inherited
                            : Value{};
        }
        return rows.take(row, own);
    }
    const Overrides stuck = is_filled(link) ? saved.overrides : paths_in(own, saved.overrides, name);

    // The migration sees the whole component. What it then has in common with the migrated prefab is no override.
    Value base = saved_base(link, name);
    const TableTypePtr base_type = base.is_null() ? nullptr : saved_type(*saved.base, name);
    if (base_type && (is_filled(link) || base_type->version == table.type->version)) {
        if (!is_filled(link)) {
            fill_from_base(own, base, saved.overrides, name);
        }
        if (!rows.take(row, own)) {
            return false;
        }
        if (migrate_quietly(*base_type, current, base)) {
            strip_inherited(current.layout, own, base, stuck, name);
            inherited = std::move(base);
        }
        return true;
    }

    // Without the prefab's values, what a migration makes up for absent fields shows in what it makes of none at all.
    base = skeleton_of(own);
    const std::size_t mismatches = null_mismatches();
    if (!rows.take(row, own)) {
        return false;
    }
    if (null_mismatches() != mismatches && instances_.kind(link).base_part().find(current) != nowhere &&
        !is_filled(link)) {
        problems_.warn_once(concat("absent fields of ", name),
                            {ErrorCode::ambiguous,
                             concat("a migration reads a field that the file leaves to the prefab ", quote(saved.name),
                                    ", so what it works out from that field follows today's prefab, or may be wrong")},
                            table.place(row));
        if (migrate_quietly(*dynamic_twin(table), current, base)) {
            strip_inherited(current.layout, own, base, stuck, name);
        }
    }
    return true;
}

void RowFollower::follow_values(Table& table, const TableType& current) {
    const Steps steps{current, editor_};
    const FlatFields& fields = steps.pieces.fields();
    RowsAsValues rows{table, current, log_, problems_};
    instances_.index().for_each_match(table.ids, [&](std::size_t row, std::size_t link) {
        if (!arriving_.of(link).follows) {
            return;
        }
        Value own = row_value(table, row);
        Value former;
        if (!migrate(rows, table, current, row, link, own, former)) {
            return;
        }
        const PartKind& saved = *arriving_.of(link).saved;
        const bool is_own = !own.empty() || !is_filled(link) || saved.overrides.contains(table.type->name) ||
                            saved_base(link, table.type->name).is_null();
        const BaseRow* base = note_present(link, current, steps);
        if (!is_own && base == nullptr) {
            return;
        }
        has_own_data_[link] = has_own_data_[link] || is_own;
        for (std::size_t piece = 0; is_own && piece < steps.adding.size(); ++piece) {
            if (fields.size() == 0 || find_field(own, fields[piece].path) != nullptr) {
                editor_.take(states_[link], steps.adding[piece]);
            }
        }
        // So that a scene without the prefab knows which of its components are only partly the entity's own.
        for_each_child(own, [&](const Value&, const PathStepView& key) {
            if (const auto* text = std::get_if<std::string_view>(&key);
                text != nullptr && current.layout->find_field(*text) == nullptr) {
                editor_.take(states_[link], editor_.adding(concat(current.name, ".", *text)));
            }
        });
        if (base != nullptr) {
            ByteReader in{instances_.inherited(link, *base)};
            lay_under(*current.layout, own, read_as_value(*current.layout, in));
        } else if (!former.is_null()) {
            // The prefab has lost the component, which stays as it was.
            lay_under(*current.layout, own, former);
        }
        rows.put(row, own);
    });
    rows.finish(new_tables_);
}

void RowFollower::follow_unknown(Table& table) {
    const std::string& name = table.type->name;
    TableBuilder builder{dynamic_twin(table)};
    std::vector<bool> is_taken(table.size());
    instances_.index().for_each_match(table.ids, [&](std::size_t row, std::size_t link) {
        if (const Value base = arriving_.of(link).follows && is_filled(link) ? saved_base(link, name) : Value{};
            !base.is_null()) {
            const Overrides& stuck = arriving_.of(link).saved->overrides;
            Value own = row_value(table, row);
            strip_inherited(nullptr, own, base, stuck, name);
            is_taken[row] = true;
            if (own.empty() && !stuck.contains(name)) {
                return;
            }
            encode_value(own, builder.out());
            builder.end_row(table.ids[row], table.origin(row));
        }
        has_own_data_[link] = true;
    });
    if (std::ranges::find(is_taken, true) != is_taken.end()) {
        keep_rows(table, [&](std::size_t row) { return !is_taken[row]; });
        new_tables_.push_back(builder.finish());
    }
}

void RowFollower::add_absent(FunctionRef<bool(std::string_view)> wants) {
    struct Fate {
        TableBuilder* rows = nullptr;
        /// For one that a scene migration has removed.
        std::optional<OverrideEditor::Step> removal = {};
    };
    std::map<std::pair<Role, std::string_view>, TableBuilder> builders;
    const auto fates_of = [&](std::size_t link) {
        const PartKind& kind = instances_.kind(link);
        std::vector<Fate> fates;
        for (const BaseRow& row : kind.base_part().rows) {
            const TableType& type = *row.type;
            const bool is_component = type.role == Role::component;
            const std::string absence = absence_of(type);
            if (!arriving_.of(link).follows || kind.overrides.contains(absence) ||
                (is_component && !wants(type.name))) {
                fates.emplace_back();
            } else if (is_component && is_filled(link) && !saved_base(link, type.name).is_null()) {
                fates.push_back({nullptr, editor_.adding(absence)});
            } else {
                fates.push_back({&builders.try_emplace({type.role, type.name}, row.type).first->second});
            }
        }
        return fates;
    };
    PlansByKind<std::vector<Fate>> plans{arriving_.kinds.size()};
    present_.for_each_absent([&](std::size_t link, std::size_t position) {
        const Fate& fate = plans.of(instances_.kind_number(link), [&] { return fates_of(link); })[position];
        if (fate.removal) {
            editor_.take(states_[link], *fate.removal);
        } else if (fate.rows != nullptr) {
            fate.rows->add_row(instances_.inherited(link, instances_.kind(link).base_part().rows[position]),
                               arriving_.links.ids[link]);
        }
    });
    for (auto& [key, builder] : builders) {
        new_tables_.push_back(builder.finish());
    }
}

void RowFollower::run(FunctionRef<bool(std::string_view)> wants) {
    for (Table& table : world_.tables) {
        const Role role = table.type->role;
        if (role == Role::resource || (role == Role::property && !is_inheritable(*table.type)) ||
            (role == Role::component && catalog_.retired.contains(table.type->name))) {
            continue;
        }
        const TableTypePtr current =
            role == Role::property ? table.type : Catalog::find(catalog_.components, table.type->name);
        if (!current || !is_inheritable(*current)) {
            follow_unknown(table);
        } else if (table.type->same_rows(*current) && (form_ != Form::filled || role == Role::property)) {
            follow_bytes(table, current);
        } else {
            follow_values(table, *current);
        }
    }
    add_absent(wants);
    std::ranges::move(new_tables_, std::back_inserter(world_.tables));
}

} // namespace keepsake::detail
