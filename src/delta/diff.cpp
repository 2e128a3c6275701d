#include "delta/diff.hpp"

#include "base/date_tools.hpp"
#include "base/processor.hpp"
#include "base/value_tools.hpp"
#include "delta/loose_rows.hpp"
#include "delta/map_ids.hpp"
#include "delta/reference_finder.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/references.hpp"

#include <algorithm>
#include <array>
#include <list>
#include <numeric>
#include <set>

namespace keepsake::detail {
namespace {

struct RowAt {
    const Table* table = nullptr;
    std::size_t row = 0;

    [[nodiscard]] Id id() const noexcept { return table->ids[row]; }
    [[nodiscard]] bool is_plain() const noexcept {
        return table->unknown_fields.empty() || table->unknown_fields_of(row).empty();
    }
};

/// Brings the ids and rows of a table into the cache, some steps before they are read.
class RowFetcher {
public:
    static constexpr std::size_t ahead = 16;

    explicit RowFetcher(const Table& table) noexcept : table_{table} {}

    void fetch(std::size_t step, std::size_t row) noexcept {
        prefetch(ids_, row * id_width_);
        if (row_size_ == 0) {
            return;
        }
        if (row < first_ || row >= end_) {
            const ByteView rows = table_.rows_from(row);
            rows_ = rows.data();
            first_ = row;
            end_ = row + rows.size() / row_size_;
        }
        const std::byte* start = fetched_[step % ahead] = rows_ + (row - first_) * row_size_;
        prefetch(start);
        prefetch(start, row_size_ - 1);
    }

    /// The row of fixed size that was fetched `ahead` steps before.
    [[nodiscard]] const std::byte* fetched(std::size_t step) const noexcept { return fetched_[step % ahead]; }

private:
    const Table& table_;
    const std::byte* ids_ = table_.ids.bytes().data();
    std::size_t id_width_ = table_.ids.width();
    std::size_t row_size_ = table_.has_fixed_rows() ? table_.type->row_size() : 0;
    /// The rows from `first_` to `end_` lie side by side here.
    const std::byte* rows_ = nullptr;
    std::size_t first_ = 0;
    std::size_t end_ = 0;
    std::array<const std::byte*, ahead> fetched_{};
};

IdColumn ids_at(const IdColumn& ids, const Positions& positions) {
    IdColumn chosen;
    chosen.resize(static_cast<std::size_t>(std::ranges::lower_bound(positions, ids.size()) - positions.begin()));
    for (std::size_t i = 0, count = chosen.size(); i < count; ++i) {
        chosen.set(i, ids[positions[i]]);
    }
    return chosen;
}

/// An entity that is on both sides has only changed places.
void find_arrivals_and_departures(const IdColumn& leaving, const IdColumn& coming, DeltaData& delta) {
    const IdIndex index{leaving};
    std::vector<std::uint8_t> stays(leaving.size());
    coming.for_each([&](std::size_t, Id id) {
        const IdIndex::Position former = index.find(id);
        former != IdIndex::absent ? void(stays[former] = 1) : delta.added.push_back(id);
    });
    leaving.for_each([&](std::size_t position, Id id) {
        if (stays[position] == 0) {
            delta.removed.push_back(id);
        }
    });
}

/// Those that `fields` does not cover yet.
void add_fields_with_references(const Value& value, FieldPath& path, FieldPaths& fields) {
    if (!has_reference(value) || std::ranges::find(fields, path) != fields.end()) {
        return;
    }
    const auto* members = value.get_if<Value::Object>();
    if (members == nullptr) {
        return fields.push_back(path);
    }
    for (const auto& [key, member] : *members) {
        path.push_back(key);
        add_fields_with_references(member, path, fields);
        path.pop_back();
    }
}

/// The changes of one role and name.
class PairDiffer {
public:
    PairDiffer(const TablePair& pair, const DiffRequest& request, const IdIndex& removed_entities,
               const ReferenceFinder& comers_and_goers, RowChangesBuilder& out)
        : pair_{pair}, request_{request}, removed_entities_{removed_entities}, comers_and_goers_{comers_and_goers},
          out_{out} {}

    void run() {
        for (const Table* table : pair_.after) {
            relinked_.emplace_back(table, request_.structure_only ? Positions{} : comers_and_goers_.in(*table));
        }
        if (pair_.aligned) {
            walk_positions();
        } else {
            for (const auto& [tables, rows] :
                 {std::pair{&pair_.before, &leaving_}, std::pair{&pair_.after, &coming_}}) {
                for (const Table* table : *tables) {
                    for (std::size_t row = 0; row < table->size(); ++row) {
                        rows->push_back({table, row});
                    }
                }
            }
        }
        match_by_id();
    }

private:
    /// A stretch of a row of fixed size: a leaf that changed, or neighbours that did not.
    struct Stretch {
        std::size_t offset = 0;
        std::size_t size = 0;
        bool changed = false;
    };

    void walk_positions() {
        const Table* before = pair_.before.front();
        const Table* after = pair_.after.front();
        const Positions& relinked = relinked_.front().second;
        Positions both;
        if (!relinked.empty()) {
            std::ranges::set_union(pair_.positions, relinked, std::back_inserter(both));
        }
        const std::span<const std::size_t> positions{relinked.empty() ? pair_.positions : both};
        const auto in_both = std::ranges::lower_bound(positions, std::min(before->size(), after->size()));
        leaving_.reserve(positions.size());
        coming_.reserve(positions.size());
        walk_shared({positions.begin(), in_both});
        for (const std::size_t row : std::span{in_both, positions.end()}) {
            row < before->size() ? leaving_.push_back({before, row}) : coming_.push_back({after, row});
        }
    }

    /// The positions that both tables have. Each is a miss of the cache, so they are fetched a batch ahead.
    void walk_shared(std::span<const std::size_t> positions) {
        const Table* before = pair_.before.front();
        const Table* after = pair_.after.front();
        const bool may_repeat = after->has_fixed_rows() && after->type->row_size() != 0 &&
                                before->unknown_fields.empty() && after->unknown_fields.empty() &&
                                relinked_.front().second.empty();
        RowFetcher old_rows{*before};
        RowFetcher new_rows{*after};
        for (std::size_t i = 0; i < positions.size() + RowFetcher::ahead; ++i) {
            if (i >= RowFetcher::ahead) {
                const std::size_t row = positions[i - RowFetcher::ahead];
                if (const Id id = after->ids[row]; id != before->ids[row]) {
                    leaving_.push_back({before, row});
                    coming_.push_back({after, row});
                } else if (!may_repeat || !repeat_last(old_rows.fetched(i), new_rows.fetched(i), id)) {
                    update({before, row}, {after, row});
                }
            }
            if (i < positions.size()) {
                old_rows.fetch(i, positions[i]);
                new_rows.fetch(i, positions[i]);
            }
        }
    }

    void match_by_id() {
        if (leaving_.empty() && coming_.empty()) {
            return;
        }
        IdColumn ids;
        ids.resize(leaving_.size());
        for (std::size_t i = 0; i < leaving_.size(); ++i) {
            ids.set(i, leaving_[i].id());
        }
        const IdIndex index{ids};
        for (const RowAt& row : coming_) {
            if (const IdIndex::Position former = index.find(row.id()); former != IdIndex::absent) {
                update(std::exchange(leaving_[former], {}), row);
            } else {
                add(row);
            }
        }
        for (const RowAt& row : leaving_) {
            if (row.table != nullptr && (request_.keep_old_values || !removed_entities_.contains(row.id()))) {
                remove(row);
            }
        }
    }

    void add(RowAt row) {
        if (!pair_.aligned && pair_.after.size() != 1) {
            added_ = nullptr;
        }
        if (!row.is_plain()) {
            out_.add(row.id(), {{}, loose_row(*row.table, row.row)});
            return;
        }
        added_ = added_ != nullptr ? added_ : &out_.group({}, row.table->type, nullptr);
        added_->after.add_row(row.table->row(row.row), row.id());
    }

    void remove(RowAt row) {
        removal_ = removal_ ? removal_ : removal_type(row.table->type->role, row.table->type->name);
        RowChange change{RowOperation::removed};
        if (!row.is_plain()) {
            for_each_child(decode_value(row.table->unknown_fields_of(row.row)),
                           [&](const Value&, const PathStepView& key) {
                               change.unknown_keys.emplace_back(std::get<std::string_view>(key));
                           });
        }
        out_.add(
            row.id(),
            {std::move(change), {removal_}, request_.keep_old_values ? loose_row(*row.table, row.row) : LooseRow{}});
    }

    [[nodiscard]] bool is_relinked(RowAt row) const {
        const Positions& rows =
            std::ranges::find(relinked_, row.table, &std::pair<const Table*, Positions>::first)->second;
        return !rows.empty() && std::ranges::binary_search(rows, row.row);
    }

    void update(RowAt before, RowAt after) {
        if (request_.structure_only) {
            return;
        }
        const TableType& type = *after.table->type;
        const bool comparable =
            (pair_.aligned || before.table->type->same_rows(type)) && before.is_plain() && after.is_plain();
        const bool relinked = !comers_and_goers_.empty() && is_relinked(after);
        const ByteView old_row = before.table->row(before.row);
        const ByteView new_row = after.table->row(after.row);
        if (comparable && !relinked && same_bytes(old_row, new_row)) {
            return;
        }
        if (comparable && type.layout->kind == Kind::structure) {
            update_fields(old_row, new_row, after, relinked);
        } else {
            update_values(loose_row(*before.table, before.row), loose_row(*after.table, after.row), after.id(),
                          relinked);
        }
    }

    void update_fields(ByteView old_row, ByteView new_row, RowAt after, bool relinked) {
        const TableTypePtr& type = after.table->type;
        if (type != flat_fields_of_) {
            flat_fields_.emplace(*(flat_fields_of_ = type)->layout);
            by_mask_.clear();
            last_ = by_mask_.end();
            last_stretches_.clear();
        }
        const FlatFields& flat_fields = *flat_fields_;
        if (!relinked && repeat_last(old_row.data(), new_row.data(), after.id())) {
            return;
        }
        flat_fields.split(old_row, nullptr, old_parts_);
        flat_fields.split(new_row, nullptr, new_parts_);
        // One more character says whether the change is only implied.
        mask_.assign(flat_fields.size() + 1, 1);
        for (std::size_t i = 0; i < flat_fields.size(); ++i) {
            const bool differs = !same_bytes(old_parts_[i], new_parts_[i]);
            mask_[i] =
                differs || (relinked && (flat_fields[i].layout->content & (has_references | has_values)) != 0) ? 1 : 0;
            mask_.back() = differs ? 0 : mask_.back();
        }
        if (last_ == by_mask_.end() || last_->first != mask_) {
            last_ = by_mask_.try_emplace(mask_).first;
            note_stretches();
        }
        if (last_->second == nullptr) {
            last_->second =
                &out_.group({RowOperation::updated, flat_fields.paths_of(mask_), request_.sparse, mask_.back() != 0},
                            type, request_.keep_old_values ? type : nullptr);
        }
        write(last_->second->after, new_row, new_parts_, after.id());
        if (request_.keep_old_values) {
            write(*last_->second->before, old_row, old_parts_, after.id());
        }
    }

    void note_stretches() {
        last_stretches_.clear();
        if (!flat_fields_of_->has_fixed_rows() || request_.sparse || mask_.back() != 0) {
            return;
        }
        for (std::size_t i = 0; i < flat_fields_->size(); ++i) {
            const Stretch leaf{(*flat_fields_)[i].offset, (*flat_fields_)[i].layout->fixed_size, mask_[i] != 0};
            if (!leaf.changed && !last_stretches_.empty() && !last_stretches_.back().changed) {
                last_stretches_.back().size += leaf.size;
            } else {
                last_stretches_.push_back(leaf);
            }
        }
    }

    /// The rows of one type mostly change in the same fields, which for rows of fixed size is quick to confirm.
    bool repeat_last(const std::byte* old_row, const std::byte* new_row, Id id) {
        for (const auto& [offset, size, changed] : last_stretches_) {
            if (same_bytes(old_row + offset, new_row + offset, size) == changed) {
                return false;
            }
        }
        if (last_stretches_.empty()) {
            return false;
        }
        RowChangesBuilder::Group& group = *last_->second;
        group.after.add_row({new_row, flat_fields_of_->row_size()}, id);
        if (group.before) {
            group.before->add_row({old_row, flat_fields_of_->row_size()}, id);
        }
        return true;
    }

    void write(TableBuilder& to, ByteView row, std::span<const ByteView> parts, Id id) const {
        for (std::size_t i = 0; request_.sparse && i < parts.size(); ++i) {
            to.out().put_bytes(mask_[i] != 0 ? parts[i] : ByteView{});
        }
        to.out().put_bytes(request_.sparse ? ByteView{} : row);
        to.end_row(id);
    }

    void update_values(LooseRow before, LooseRow after, Id id, bool relinked) {
        const Value old_value = mixer_.value_of(before);
        const Value new_value = mixer_.value_of(after);
        const bool same_version = same_versions(*before.type, *after.type);
        LooseChange change{{.operation = RowOperation::updated, .implied = same_version && old_value == new_value}};
        if (change.implied && !relinked) {
            return;
        }
        if (same_version && after.type->role != Role::property && old_value.kind() == Value::Kind::object &&
            new_value.kind() == Value::Kind::object) {
            change.fields = differing_fields(old_value, new_value);
            if (FieldPath path; relinked) {
                add_fields_with_references(new_value, path, change.fields);
            }
            // Such paths need not be leaves of a layout.
            before = before.type->is_dynamic() ? std::move(before) : dynamic_row(*before.type, old_value);
            after = after.type->is_dynamic() ? std::move(after) : dynamic_row(*after.type, new_value);
        }
        change.after = std::move(after);
        change.before = request_.keep_old_values ? std::move(before) : LooseRow{};
        out_.add(id, change);
    }

    const TablePair& pair_;
    const DiffRequest& request_;
    const IdIndex& removed_entities_;
    const ReferenceFinder& comers_and_goers_;
    RowChangesBuilder& out_;

    std::vector<std::pair<const Table*, Positions>> relinked_;
    std::vector<RowAt> leaving_;
    std::vector<RowAt> coming_;
    RowChangesBuilder::Group* added_ = nullptr;
    TableTypePtr removal_;
    RowMixer mixer_;

    TableTypePtr flat_fields_of_;
    std::optional<FlatFields> flat_fields_;
    std::map<FlatFields::Mask, RowChangesBuilder::Group*> by_mask_;
    std::map<FlatFields::Mask, RowChangesBuilder::Group*>::iterator last_ = by_mask_.end();
    /// Of the last mask; empty if it cannot be confirmed that way.
    std::vector<Stretch> last_stretches_;
    FlatFields::Mask mask_;
    std::vector<ByteView> old_parts_;
    std::vector<ByteView> new_parts_;
};

void diff_values(Section section, const Value& before, const Value& after, const DiffRequest& request,
                 const ReferenceFinder& comers_and_goers, std::vector<ValueChange>& out) {
    std::set<std::string_view> keys;
    for (const Value* side : {&before, &after}) {
        for_each_child(*side,
                       [&](const Value&, const PathStepView& key) { keys.insert(std::get<std::string_view>(key)); });
    }
    for (const std::string_view key : keys) {
        const Value* old_value = before.find(key);
        const Value* new_value = after.find(key);
        const bool in_both = old_value != nullptr && new_value != nullptr;
        const bool same = in_both && (request.structure_only || *old_value == *new_value);
        const bool is_count = section == Section::metadata && (key == "entityCount" || key == "componentTypeCount");
        if (!is_count &&
            (!same || (!request.structure_only && !comers_and_goers.empty() && comers_and_goers.in(*new_value)))) {
            const auto copy = [](const Value* value) {
                return value != nullptr ? std::optional{*value} : std::nullopt;
            };
            out.push_back({section, std::string{key}, copy(new_value),
                           copy(request.keep_old_values ? old_value : nullptr), same});
        }
    }
}

std::vector<Link> links_of(const TablePair& parents, const DeltaData& delta, const DiffRequest& request) {
    // ESEngine unparents an entity whose update does not name its parent.
    IdColumn updated;
    for (const RowChanges& changes : delta.rows) {
        if (changes.type().role == Role::property) {
            changes.after.ids.for_each([&](std::size_t, Id id) { updated.push_back(id); });
        }
    }
    if (parents.aligned && parents.positions.empty() && updated.empty()) {
        return {};
    }
    const auto only = [](const std::vector<const Table*>& tables) { return tables.empty() ? nullptr : tables.front(); };
    const ChangedFamilies families = changed_families(only(parents.before), only(parents.after), updated);
    const IdIndex is_updated{updated};
    std::vector<Link> links =
        diff_links(&families.before, &families.after, [&](Id id) { return is_updated.contains(id); });
    const IdIndex added{delta.added};
    const IdIndex removed{delta.removed};
    std::erase_if(links, [&](const Link& link) {
        return removed.contains(link.child) ? !request.keep_old_values
                                            : request.structure_only && !added.contains(link.child);
    });
    for (Link& link : links) {
        link.before = request.keep_old_values ? link.before : Seat{};
    }
    return links;
}

/// The rows of a short table that may have changed, spelled out in `storage`.
TablePair spelled_out(const TablePair& pair, const SnapshotData& before, const SnapshotData& after,
                      const ReferenceFinder& comers_and_goers, std::list<Table>& storage) {
    Positions suspects;
    if (pair.aligned) {
        std::ranges::set_union(pair.positions, comers_and_goers.in(*pair.after.front()), std::back_inserter(suspects));
    }
    TablePair full;
    for (const auto& [world, side] : {std::pair{&before, &TablePair::before}, std::pair{&after, &TablePair::after}}) {
        for (const Table* table : pair.*side) {
            Positions rows(suspects.begin(), std::ranges::lower_bound(suspects, table->size()));
            if (!pair.aligned) {
                rows.resize(table->size());
                std::iota(rows.begin(), rows.end(), std::size_t{0});
            }
            (full.*side)
                .push_back(world->is_short(*table) ? &storage.emplace_back(world->shorthand->spelled_out(*table, rows))
                                                   : table);
        }
    }
    return full;
}

} // namespace

DeltaData make_delta(const SnapshotData& before, const SnapshotData& after, const Comparison& comparison,
                     const DiffRequest& request) {
    DeltaData delta;
    delta.time = now_in_milliseconds();
    delta.scene_name = after.name;
    delta.scene_version = after.scene_version;
    delta.has_old_values = request.keep_old_values;
    find_arrivals_and_departures(ids_at(before.entities, comparison.entities),
                                 ids_at(after.entities, comparison.entities), delta);

    // A reference to an entity that was not there was sent as null, and must be sent again when that comes back.
    ReferenceFinder comers_and_goers;
    comers_and_goers.add(delta.added);
    comers_and_goers.add(request.keep_old_values ? delta.removed : IdColumn{});

    const IdIndex removed{delta.removed};
    const IdIndex added{request.structure_only ? delta.added : IdColumn{}};
    const TablePair* parents = nullptr;
    RowChangesBuilder rows;
    for (const TablePair& pair : comparison.pairs) {
        const Table& any = *(pair.before.empty() ? pair.after : pair.before).front();
        if (any.type->is(Property::parent)) {
            parents = &pair;
        } else if (!request.keeps_short_rows && (before.is_short(any) || after.is_short(any))) {
            std::list<Table> storage;
            PairDiffer{spelled_out(pair, before, after, comers_and_goers, storage), request, removed, comers_and_goers,
                       rows}
                .run();
        } else if (!pair.aligned || !pair.positions.empty() || !comers_and_goers.empty()) {
            PairDiffer{pair, request, removed, comers_and_goers, rows}.run();
        }
    }
    delta.rows = rows.finish();
    for (RowChanges& changes : delta.rows) {
        // A property that comes or goes is an update of its entity.
        if (request.structure_only && changes.type().role == Role::property) {
            const IdColumn ids = changes.after.ids;
            const auto is_structure = [&](std::size_t row) {
                return added.contains(ids[row]) || removed.contains(ids[row]);
            };
            keep_rows(changes.after, is_structure);
            if (changes.before.type) {
                keep_rows(changes.before, is_structure);
            }
        }
    }
    std::erase_if(delta.rows, [](const RowChanges& changes) { return changes.after.size() == 0; });
    if (parents != nullptr) {
        delta.links = links_of(*parents, delta, request);
    }

    const auto identity = [](const SnapshotData& world) {
        return Value::Object{{"name", world.name}, {"version", world.scene_version}};
    };
    diff_values(Section::data, before.data, after.data, request, comers_and_goers, delta.values);
    diff_values(Section::metadata, before.metadata, after.metadata, request, comers_and_goers, delta.values);
    diff_values(Section::unknown_keys, before.unknown_keys, after.unknown_keys, request, comers_and_goers,
                delta.values);
    if (before.name != after.name || before.scene_version != after.scene_version) {
        diff_values(Section::scene, identity(before), identity(after), request, comers_and_goers, delta.values);
    }
    return delta;
}

void null_dangling(DeltaData& delta, FunctionRef<bool(Id)> is_there_after) {
    const IdIndex added{delta.added};
    const IdIndex removed{delta.removed};
    Problems problems{{}};
    Problems unheard{{}};
    ReferenceMapper after{[&](Id id) { return is_there_after(id) ? id : no_id; }, problems};
    ReferenceMapper before{
        [&](Id id) { return removed.contains(id) || (is_there_after(id) && !added.contains(id)) ? id : no_id; },
        unheard};
    for (RowChanges& changes : delta.rows) {
        for (const auto& [table, mapper] : {std::pair{&changes.after, &after}, std::pair{&changes.before, &before}}) {
            if (table->type && (changes.sparse || mapper->may_change(*table))) {
                map_rows(*table, changes, *mapper);
            }
        }
    }
    for (ValueChange& change : delta.values) {
        if (change.after) {
            after.edit(*change.after, {.subject = std::string{name_of(change.section)}, .path = {change.key}});
        }
        if (change.before) {
            before.edit(*change.before, {});
        }
    }
    delta.warnings = delta.word(problems).warnings;
}

DeltaData diff_by_id(const SnapshotData& before, const SnapshotData& after, bool keep_old_values) {
    DeltaData delta = make_delta(before, after, compare_snapshots(before, after), {.keep_old_values = keep_old_values});
    delta.from.version = 1;
    delta.to.version = delta.empty() ? 1 : 2;
    const PropertyLookup old_names{before, Property::name};
    const PropertyLookup new_names{after, Property::name};
    delta.for_each_entity([&](Id id) {
        if (new_names.has(id) || old_names.has(id)) {
            delta.names.try_emplace(id, (new_names.has(id) ? new_names : old_names).row(id).string().text());
        }
    });
    return delta;
}

} // namespace keepsake::detail
