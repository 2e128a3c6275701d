#include "base/byte_edits.hpp"
#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "delta/splices.hpp"
#include "snapshot/id_index.hpp"

#include <algorithm>
#include <set>
#include <span>

namespace keepsake::detail {
namespace {

class Composer {
public:
    Composer(const DeltaData& first, const DeltaData& second) : first_{first}, second_{second} {}

    Result<DeltaData> run() {
        both_.stream = first_.stream;
        both_.from = first_.from;
        both_.to = second_.to;
        both_.time = second_.time;
        both_.scene_name = second_.scene_name;
        both_.scene_version = second_.scene_version;
        both_.has_old_values = first_.has_old_values;
        both_.names = second_.names;
        both_.names.insert(first_.names.begin(), first_.names.end());
        both_.warnings = first_.warnings;
        std::ranges::copy(second_.warnings, std::back_inserter(both_.warnings));
        join_entities();
        join_links();
        join_values();
        const Result<void> joined = join_rows();
        return joined ? Result<DeltaData>{std::move(both_)} : joined.error();
    }

private:
    /// Rows of either delta.
    struct Group {
        const RowChanges* changes = nullptr;
        bool is_first = false;
    };

    /// A row of one of a type's groups.
    struct Cell {
        Id id = no_id;
        std::uint32_t group = 0;
        std::uint32_t row = 0;
    };

    /// Added by the first and removed by the second.
    [[nodiscard]] bool is_fleeting(Id id) const { return added_first_.contains(id) && removed_second_.contains(id); }

    void join_entities() {
        both_.removed = first_.removed;
        second_.removed.for_each([&](std::size_t, Id id) {
            if (!is_fleeting(id)) {
                both_.removed.push_back(id);
            }
        });
        first_.added.for_each([&](std::size_t, Id id) {
            if (!is_fleeting(id)) {
                both_.added.push_back(id);
            }
        });
        second_.added.for_each([&](std::size_t, Id id) { both_.added.push_back(id); });
    }

    void join_links() {
        std::map<Id, Link> links;
        for (const Link& link : first_.links) {
            if (both_.has_old_values || !removed_second_.contains(link.child)) {
                links.emplace(link.child, link);
            }
        }
        for (const Link& link : second_.links) {
            Link& known = links.try_emplace(link.child, link).first->second;
            known.ordered = link.ordered || (known.ordered && known.after.parent == link.after.parent);
            known.after = link.ordered || !known.ordered ? link.after : known.after;
            known.moved = known.moved || link.moved;
        }
        for (const auto& [child, link] : links) {
            if (!is_fleeting(child) || added_second_.contains(child) || removed_first_.contains(child)) {
                both_.links.push_back(link);
            }
        }
    }

    void join_values() {
        std::map<std::pair<Section, std::string_view>, ValueChange> values;
        for (const DeltaData* delta : {&first_, &second_}) {
            for (const ValueChange& change : delta->values) {
                ValueChange& known = values.try_emplace({change.section, change.key}, change).first->second;
                known.after = change.after;
                known.implied =
                    (known.implied && change.implied) || (both_.has_old_values && known.before == known.after);
            }
        }
        for (auto& [key, change] : values) {
            if (change.after || !change.implied) {
                both_.values.push_back(std::move(change));
            }
        }
    }

    /// The update that a removal and an addition come to.
    LooseChange replacement(LooseChange removal, const LooseRow& added) {
        const bool had_unknown =
            !removal.unknown_keys.empty() ||
            (removal.before.type && (removal.before.type->is_dynamic() || added.type->is_dynamic()));
        if (!had_unknown || added.type->role == Role::property ||
            (removal.before.type && !same_versions(*removal.before.type, *added.type))) {
            return {{RowOperation::updated}, added, std::move(removal.before)};
        }
        const Value after = mixer_.value_of(added);
        const Value before = removal.before.type ? mixer_.value_of(removal.before) : Value{};
        std::set<FieldPath> fields;
        for (const std::string& key : removal.unknown_keys) {
            fields.insert({key});
        }
        for (const Value* side : {&before, &after}) {
            for_each_child(*side, [&](const Value&, const PathStepView& key) {
                if (const auto* name = std::get_if<std::string_view>(&key)) {
                    fields.insert({std::string{*name}});
                }
            });
        }
        return {{RowOperation::updated, {fields.begin(), fields.end()}},
                dynamic_row(*added.type, after),
                removal.before.type ? dynamic_row(*removal.before.type, before) : LooseRow{}};
    }

    /// Turns `known` into both changes in a row. Its `after` has no type if they cancel out.
    Result<void> join(LooseChange& known, const LooseChange& next) {
        using enum RowOperation;
        if (known.sparse && next.operation != added && known.before.type) {
            Result<LooseRow> before = mixer_.overlay(next.before, next, known.before, known);
            if (!before) {
                return before.error();
            }
            known.before = std::move(*before);
        }
        if (next.operation == removed) {
            RowChange removal = next;
            // An update of a row that is not typed may have taken such fields away already.
            for (const FieldPath& path : known.after.type->is_dynamic() ? known.fields : FieldPaths{}) {
                removal.unknown_keys.push_back(path.front());
            }

            known = known.operation == added ? LooseChange{}
                                             : LooseChange{std::move(removal), next.after, std::move(known.before)};
            return {};
        }
        // A document without old values does not say whether a property is new.
        if ((known.operation == removed) != (next.operation == added) && next.after.type->role != Role::property) {
            return wrong_base(
                concat("its changes of ", next.after.type->name, " do not follow those of the first delta"));
        }
        if (known.operation == removed) {
            known = replacement(std::move(known), next.after);
        } else if (Result<LooseRow> after = mixer_.overlay(known.after, known, next.after, next); !after) {
            return after.error();
        } else {
            const bool same_type = known.after.type->same_rows(*next.after.type);
            const bool takes_all =
                known.fields.empty() || next.fields.empty() || !same_versions(*known.after.type, *next.after.type);
            known.after = std::move(*after);
            known.sparse = known.sparse && next.sparse;
            known.implied = known.implied && next.implied;
            if (!takes_all && next.fields != known.fields) {
                std::set<FieldPath> listed{known.fields.begin(), known.fields.end()};
                std::ranges::copy_if(next.fields, std::back_inserter(known.fields),
                                     [&](const FieldPath& path) { return listed.insert(path).second; });
            }
            known.fields = takes_all ? FieldPaths{} : std::move(known.fields);
            if (!same_type && !known.fields.empty()) {
                // The paths of a dynamic row need not be leaves of a layout.
                for (LooseRow* row : {&known.after, &known.before}) {
                    *row = row->type && !row->type->is_dynamic() ? dynamic_row(*row->type, mixer_.value_of(*row, known))
                                                                 : std::move(*row);
                }
            }
        }
        if (known.before.type && known.before.type->same_rows(*known.after.type) &&
            known.before.bytes == known.after.bytes) {
            known.implied = true;
            known.after.type =
                (known.after.type->layout->content & (has_references | has_values)) != 0 ? known.after.type : nullptr;
        }
        return {};
    }

    /// What goes with its entity, or before it, is settled: an entity that comes under the same id is another.
    [[nodiscard]] bool settles(const Group& group, Id id) const {
        return group.changes->operation == RowOperation::removed &&
               (removed_second_.contains(id) || (group.is_first && removed_first_.contains(id)));
    }

    /// Adds what the cells of one entity come to, from the last settlement before their end on.
    Result<void> join_cells(std::span<const Group> groups, std::span<const Cell> cells, RowChangesBuilder& out) {
        LooseChange known;
        for (const Cell& cell : cells) {
            LooseChange change = loose_change(*groups[cell.group].changes, cell.row);
            if (!known.after.type) {
                known = std::move(change);
            } else if (Result<void> joined = join(known, change); !joined) {
                return joined;
            }
            if (&cell != &cells.back() && settles(groups[cell.group], cell.id)) {
                known = {};
            }
        }
        if (known.after.type) {
            out.add(cells.front().id, known);
        }
        return {};
    }

    /// The settled rows come first, and then the others in the order in which they first changed.
    Result<void> join_type(std::span<const Group> groups, RowChangesBuilder& out) {
        const auto for_each_cell = [&](FunctionRef<void(const Cell&)> visit) {
            for (std::uint32_t group = 0; group < groups.size(); ++group) {
                groups[group].changes->after.ids.for_each([&](std::size_t row, Id id) {
                    if (!groups[group].is_first || both_.has_old_values || !removed_second_.contains(id)) {
                        visit({id, group, static_cast<std::uint32_t>(row)});
                    }
                });
            }
        };
        std::vector<Cell> by_id;
        for_each_cell([&](const Cell& cell) { by_id.push_back(cell); });
        std::ranges::stable_sort(by_id, {}, &Cell::id);
        const auto cells_of = [&](Id id) {
            return std::span<const Cell>{std::ranges::equal_range(by_id, id, {}, &Cell::id)};
        };

        Result<void> joined;
        for_each_cell([&](const Cell& cell) {
            if (joined && settles(groups[cell.group], cell.id)) {
                const std::span<const Cell> cells = cells_of(cell.id);
                joined =
                    join_cells(groups, {cells.begin(), std::ranges::find(cells, cell.group, &Cell::group) + 1}, out);
            }
        });
        for_each_cell([&](const Cell& cell) {
            if (const std::span<const Cell> cells = cells_of(cell.id);
                joined && cells.front().group == cell.group && !settles(groups[cells.back().group], cell.id)) {
                joined = join_cells(groups, cells, out);
            }
        });
        return joined;
    }

    Result<void> join_rows() {
        std::map<std::pair<Role, std::string_view>, std::vector<Group>> types;
        for (const bool is_first : {true, false}) {
            for (const RowChanges& changes : (is_first ? first_ : second_).rows) {
                types[{changes.type().role, changes.type().name}].push_back({&changes, is_first});
            }
        }
        RowChangesBuilder out;
        for (const auto& [key, groups] : types) {
            if (Result<void> joined = join_type(groups, out); !joined) {
                return joined;
            }
        }
        both_.rows = out.finish();
        return {};
    }

    const DeltaData& first_;
    const DeltaData& second_;
    const IdIndex added_first_{first_.added};
    const IdIndex removed_first_{first_.removed};
    const IdIndex added_second_{second_.added};
    const IdIndex removed_second_{second_.removed};
    RowMixer mixer_;
    DeltaData both_;
};

/// Resolves the splices of fields that the other delta has whole. `side` is where the delta meets that one.
Result<void> resolve_against(DeltaData& delta, DeltaSide side, const DeltaData& other) {
    DeltaFields fields{other, side == DeltaSide::after ? DeltaSide::before : DeltaSide::after};
    const auto is_touched = [&](const Splice& splice) { return fields.touches(splice.field); };
    if (side == DeltaSide::after && !delta.has_old_values) {
        std::erase_if(delta.splices, [&](const Splice& splice) { return fields.replaces(splice.field); });
    } else if (Result<void> resolved =
                   resolve_splices(delta, side, [&](const Splice& splice) { return fields.find(splice); });
               !resolved) {
        return resolved;
    }
    const auto left = std::ranges::find_if(delta.splices, is_touched);
    return left != delta.splices.end() ? splice_misfit(*left) : Result<void>{};
}

Result<DeltaData> compose_spliced(DeltaData first, DeltaData second) {
    Result<void> resolved = resolve_against(second, DeltaSide::before, first);
    resolved = resolved ? resolve_against(first, DeltaSide::after, second) : resolved;
    Result<DeltaData> both = resolved ? compose_rows(first, second) : resolved.error();
    if (!both) {
        return both;
    }
    std::map<FieldKey, Splice> splices;
    for (const Splice& splice : first.splices) {
        splices.emplace(splice.field, splice);
    }
    for (const Splice& next : second.splices) {
        const auto [entry, is_new] = splices.try_emplace(next.field, next);
        Splice& splice = entry->second;
        if (is_new) {
            continue;
        }
        if (splice.after.checksum != next.before.checksum || !splice.type->same_rows(*next.type)) {
            return splice_misfit(next);
        }
        const bool is_undone = splice.before.checksum == next.after.checksum;
        splice.after = {next.after.checksum, is_undone ? Bytes{} : joined_edits(splice.after.edits, next.after.edits)};
        splice.before.edits = is_undone ? Bytes{} : joined_edits(next.before.edits, splice.before.edits);
        splice.has_references = splice.has_references || next.has_references;
        splice.limits = splice.limits ? splice.limits : next.limits;
    }
    for (auto& [field, splice] : splices) {
        both->splices.push_back(std::move(splice));
    }
    return both;
}

} // namespace

Result<DeltaData> compose_rows(const DeltaData& first, const DeltaData& second) {
    return Composer{first, second}.run();
}

Result<DeltaData> compose(const DeltaData& first, const DeltaData& second) {
    if (first.stream != second.stream || (first.stream != 0 && first.to != second.from)) {
        return Error{ErrorCode::wrong_base,
                     first.stream != second.stream
                         ? "the deltas come from different trackers"
                         : concat("a delta from version ", second.from.version,
                                  " does not follow this one, which leads to version ", first.to.version)};
    }
    return first.splices.empty() && second.splices.empty() ? compose_rows(first, second)
                                                           : compose_spliced(first, second);
}

} // namespace keepsake::detail
