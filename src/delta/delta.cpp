#include "base/text.hpp"
#include "delta/diff.hpp"
#include "delta/matching.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/comparable.hpp"
#include "snapshot/renumber.hpp"

#include <keepsake/delta.hpp>

#include <algorithm>
#include <array>

namespace keepsake {
namespace detail {

bool DeltaData::empty() const noexcept {
    return added.empty() && removed.empty() && std::ranges::all_of(rows, &RowChanges::implied) &&
           std::ranges::none_of(links, &Link::moved) && std::ranges::all_of(values, &ValueChange::implied) &&
           std::ranges::all_of(splices, &Splice::implied);
}

std::size_t DeltaData::memory() const {
    std::size_t total = sizeof(DeltaData) + added.bytes().size() + removed.bytes().size() + links.size() * sizeof(Link);
    for (const RowChanges& changes : rows) {
        total += changes.after.memory() + changes.before.memory() +
                 changes.fields.size() * (sizeof(FieldPath) + 2 * sizeof(std::string));
    }
    for (const ValueChange& change : values) {
        total += sizeof change + change.key.size();
        for (const std::optional<Value>* value : {&change.before, &change.after}) {
            const Bytes encoded = *value ? encode_value(**value) : Bytes{};
            ByteReader in{encoded};
            total += encoded.size() + skip_value(in, SIZE_MAX).count * sizeof(Value);
        }
    }
    for (const Splice& splice : splices) {
        total += sizeof splice + splice.after.edits.size() + splice.before.edits.size() +
                 splice.field.path.size() * sizeof(std::string);
    }
    return total;
}

void DeltaData::for_each_entity(FunctionRef<void(Id)> visit) const {
    const auto each = [&](std::size_t, Id id) { visit(id); };
    added.for_each(each);
    removed.for_each(each);
    for (const RowChanges& changes : rows) {
        if (changes.type().role != Role::resource) {
            changes.after.ids.for_each(each);
        }
    }
    for (const Link& link : links) {
        visit(link.child);
    }
    for (const Splice& splice : splices) {
        if (splice.field.id != no_id) {
            visit(splice.field.id);
        }
    }
}

Problems::Messages DeltaData::word(const Problems& problems) const {
    return problems.finish(
        [&](Id id) {
            const auto name = names.find(id);
            return name != names.end() ? std::string_view{name->second} : std::string_view{};
        },
        nullptr);
}

const DeltaData& DeltaAccess::data(const Delta& delta) noexcept {
    static const DeltaData nothing;
    return delta.data_ ? *delta.data_ : nothing;
}

Delta DeltaAccess::make(DeltaData data) {
    Delta delta;
    delta.data_ = std::make_shared<const DeltaData>(std::move(data));
    return delta;
}

TableTypePtr removal_type(Role role, std::string_view name) {
    static const Layout nothing{
        .kind = Kind::structure, .name = "removed", .fixed_size = 1, .fixed_depth = 1, .content = has_structs};
    return make_table_type(role, std::string{name}, 1, nothing, nullptr);
}

Error wrong_base(std::string_view finding) {
    return {ErrorCode::wrong_base, concat("the delta does not fit this world: ", finding)};
}

std::string_view name_of(Section section) noexcept {
    constexpr std::array<std::string_view, 4> names{"sceneData", "metadata", "document", "scene"};
    return names[static_cast<std::size_t>(section)];
}

DeltaData invert(const DeltaData& delta) {
    DeltaData inverse = delta;
    std::swap(inverse.from, inverse.to);
    std::swap(inverse.added, inverse.removed);
    inverse.warnings.clear();
    for (RowChanges& changes : inverse.rows) {
        std::swap(changes.before, changes.after);
        if (changes.operation == RowOperation::added) {
            changes.operation = RowOperation::removed;
            changes.after.type = removal_type(changes.before.type->role, changes.before.type->name);
            changes.after.ids = changes.before.ids;
        } else if (changes.operation == RowOperation::removed) {
            changes.operation = RowOperation::added;
            changes.before = {};
        }
    }
    std::ranges::stable_partition(inverse.rows,
                                  [](const RowChanges& changes) { return changes.operation == RowOperation::removed; });
    for (Link& link : inverse.links) {
        std::swap(link.before, link.after);
    }
    for (ValueChange& change : inverse.values) {
        std::swap(change.before, change.after);
        if (change.section == Section::scene && change.after) {
            inverse.scene_name =
                change.key == "name" ? change.after->as<std::string>().value_or("") : inverse.scene_name;
            inverse.scene_version = change.after->as<std::uint32_t>().value_or(inverse.scene_version);
        }
    }
    for (Splice& splice : inverse.splices) {
        std::swap(splice.before, splice.after);
    }
    return inverse;
}

void drop_old_values(DeltaData& delta) {
    delta.has_old_values = false;
    const IdIndex removed{delta.removed};
    const IdIndex added{delta.added};
    for (RowChanges& changes : delta.rows) {
        changes.before = {};
        if (changes.operation == RowOperation::removed) {
            keep_rows(changes.after, [&](std::size_t row) { return !removed.contains(changes.after.ids[row]); });
        }
    }
    std::erase_if(delta.rows, [](const RowChanges& changes) { return changes.after.size() == 0; });
    std::erase_if(delta.links,
                  [&](const Link& link) { return removed.contains(link.child) && !added.contains(link.child); });
    for (Link& link : delta.links) {
        link.before = {};
    }
    for (ValueChange& change : delta.values) {
        change.before.reset();
    }
    for (Splice& splice : delta.splices) {
        splice.before.edits = Bytes{};
    }
}

} // namespace detail

using namespace detail;

bool Delta::empty() const noexcept {
    return DeltaAccess::data(*this).empty();
}

std::uint64_t Delta::version() const noexcept {
    return DeltaAccess::data(*this).to.version;
}

std::uint64_t Delta::base_version() const noexcept {
    return DeltaAccess::data(*this).from.version;
}

Date Delta::time() const noexcept {
    return DeltaAccess::data(*this).time;
}

std::string_view Delta::scene_name() const noexcept {
    return DeltaAccess::data(*this).scene_name;
}

std::span<const Warning> Delta::warnings() const noexcept {
    return DeltaAccess::data(*this).warnings;
}

bool Delta::has_old_values() const noexcept {
    return DeltaAccess::data(*this).has_old_values;
}

Result<Delta> Delta::then(const Delta& next) const {
    if (!data_ || !next.data_) {
        return data_ ? *this : next;
    }
    if (has_old_values() != next.has_old_values()) {
        return without_old_values().then(next.without_old_values());
    }
    Result<DeltaData> both = compose(*data_, *next.data_);
    return both ? Result<Delta>{DeltaAccess::make(std::move(*both))} : both.error();
}

Result<Delta> Delta::inverse() const {
    if (!has_old_values() && !empty()) {
        return Error{ErrorCode::invalid_argument, "a delta has an inverse only if it was made with keep_old_values"};
    }
    if (!empty()) {
        return DeltaAccess::make(invert(*data_));
    }
    // Even one that changes nothing may lead from one version to another.
    DeltaData back = DeltaAccess::data(*this);
    std::swap(back.from, back.to);
    return DeltaAccess::make(std::move(back));
}

Delta Delta::without_old_values() const {
    if (!has_old_values()) {
        return *this;
    }
    DeltaData lean = *data_;
    drop_old_values(lean);
    return DeltaAccess::make(std::move(lean));
}

Result<Delta> diff(const Snapshot& before, const Snapshot& after, const DiffOptions& options) {
    std::optional<SnapshotData> old_copy;
    std::optional<SnapshotData> new_copy;
    const SnapshotData& old_world = made_comparable(SnapshotAccess::content(before, old_copy), old_copy);
    const SnapshotData* new_world = &made_comparable(SnapshotAccess::content(after, new_copy), new_copy);
    if (old_world.is_plain_data != new_world->is_plain_data) {
        return Error{ErrorCode::wrong_kind, "a scene cannot be compared with plain data"};
    }
    FreshIds fresh;
    fresh.avoid(old_world);
    fresh.avoid(*new_world);
    const IdMap new_ids = share_lineage(old_world, *new_world)
                              ? match_by_guid(old_world, *new_world, fresh)
                              : ids_of_older(match_entities(Profiles{old_world}, Profiles{*new_world}), fresh);
    if (!new_ids.empty()) {
        renumber(new_copy ? *new_copy : new_copy.emplace(*new_world), new_ids);
        new_world = &*new_copy;
    }
    return DeltaAccess::make(diff_by_id(old_world, *new_world, options.keep_old_values));
}

} // namespace keepsake
