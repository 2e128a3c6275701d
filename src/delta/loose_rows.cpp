#include "delta/loose_rows.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/row_value.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

/// A document may spell a value in several ways, and with more digits than its field keeps.
bool may_be_spelling_of(const Value& spelled, const Value& held) {
    const Result<float> narrowed = spelled.as<float>();
    return spelled.kind() != held.kind() || spelled.kind() > Value::Kind::string ||
           (narrowed && !spelled.as<std::int64_t>() && held == *narrowed);
}

} // namespace

bool has_reference(const Value& value) {
    bool found = value.kind() == Value::Kind::reference;
    for_each_child(value, [&](const Value& child, const PathStepView&) { found = found || has_reference(child); });
    return found;
}

LooseRow loose_row(const Table& table, std::size_t row) {
    if (!table.unknown_fields_of(row).empty()) {
        return {dynamic_twin(table), encode_value(row_value(table, row))};
    }
    return {table.type, to_bytes(table.row(row))};
}

LooseChange loose_change(const RowChanges& changes, std::size_t row) {
    return {changes, loose_row(changes.after, row), changes.before.type ? loose_row(changes.before, row) : LooseRow{}};
}

LooseRow dynamic_row(const TableType& like, const Value& value) {
    return {make_dynamic_type(like.role, like.name, like.version, like.nested), encode_value(value)};
}

LooseRow dynamic_row(Role role, std::string_view name, const Value& value) {
    return {make_dynamic_type(role, std::string{name}, 1, {}), encode_value(value)};
}

Table table_of(const LooseRow& row, Id id) {
    TableBuilder builder{row.type};
    builder.out().put_bytes(row.bytes);
    builder.end_row(id);
    return builder.finish();
}

Value RowMixer::value_of(const LooseRow& row, const RowChange& change) {
    if (!change.sparse || row.type->is_dynamic()) {
        ByteReader in{row.bytes};
        Value value = read_as_value(*row.type->layout, in);
        return value.is_null() && row.type->role == Role::component ? Value::Object{} : std::move(value);
    }
    const FlatFields& flat_fields = flat_fields_.of(row.type);
    const FlatFields::Mask& held = flat_fields.mask_of(change.fields);
    Value value = Value::Object{};
    ByteReader in{row.bytes};
    for (std::size_t i = 0; i < flat_fields.size(); ++i) {
        if (held[i] == 0) {
            continue;
        }
        Value* field = &value;
        for (const std::string& key : flat_fields[i].path) {
            field = &(*field)[key];
        }
        *field = read_as_value(*flat_fields[i].layout, in);
    }
    return value;
}

Result<LooseRow> RowMixer::overlay(const LooseRow& under, const RowChange& under_change, const LooseRow& over,
                                   const RowChange& change) {
    const bool comparable = same_versions(*under.type, *over.type);
    if (!change.sparse && (change.fields.empty() || under_change.sparse || !comparable)) {
        return over;
    }
    if (!comparable) {
        return Error{ErrorCode::version_mismatch,
                     concat("the delta has only some fields of ", over.type->name, " at version ", over.type->version,
                            ", and they do not fit version ", under.type->version,
                            " or its nested types; encode it with whole_components")};
    }
    if (under.type->is_dynamic() || !under.type->same_rows(*over.type)) {
        Value value = value_of(under, under_change);
        const Value changed = value_of(over, change);
        for (const FieldPath& path : change.fields) {
            copy_field(changed, path, value);
        }
        return dynamic_row(*under.type, value);
    }
    const FlatFields& flat_fields = flat_fields_.of(under.type);
    const FlatFields::Mask& kept = flat_fields.mask_of(under_change.fields);
    const FlatFields::Mask& taken = flat_fields.mask_of(change.fields);
    std::vector<ByteView> below;
    std::vector<ByteView> above;
    flat_fields.split(under.bytes, under_change.sparse ? &kept : nullptr, below);
    flat_fields.split(over.bytes, change.sparse ? &taken : nullptr, above);
    LooseRow mixed{under.type};
    for (std::size_t i = 0; i < flat_fields.size(); ++i) {
        const ByteView part = taken[i] != 0 ? above[i] : below[i];
        mixed.bytes.insert(mixed.bytes.end(), part.begin(), part.end());
    }
    return mixed;
}

bool RowMixer::agrees(const LooseRow& present, const LooseChange& change) {
    if (!change.before.type || !same_versions(*present.type, *change.before.type)) {
        return true;
    }
    if (!change.sparse && present.type->same_rows(*change.before.type) && present.bytes == change.before.bytes) {
        return true;
    }
    const Value now = value_of(present);
    const Value old = value_of(change.before, change);
    const bool is_as_spelled = change.before.type->is_dynamic() && !present.type->is_dynamic();
    const auto same = [&](const FieldPath& path) {
        const Value* left = find_field(now, path);
        const Value* right = find_field(old, path);
        return left == nullptr || right == nullptr || *left == *right || has_reference(*left) ||
               has_reference(*right) || (is_as_spelled && may_be_spelling_of(*right, *left));
    };
    const bool are_objects = now.kind() == Value::Kind::object && old.kind() == Value::Kind::object;
    return std::ranges::all_of(!change.fields.empty() ? change.fields
                               : are_objects          ? differing_fields(old, now)
                                                      : FieldPaths{{}},
                               same);
}

RowChangesBuilder::Group::Group(RowChange common, const TableTypePtr& after_type, const TableTypePtr& before_type)
    : change{std::move(common)}, after{after_type, change.sparse} {
    if (before_type) {
        before.emplace(before_type, change.sparse);
    }
}

const TableType* RowChangesBuilder::intern(const TableTypePtr& type) {
    if (!type) {
        return nullptr;
    }
    return types_
        .try_emplace({type->role, type->name, type->version, type->nested, ByteView{type->signature}.text()}, type)
        .first->second.get();
}

RowChangesBuilder::Group& RowChangesBuilder::group(const RowChange& change, const TableTypePtr& after,
                                                   const TableTypePtr& before) {
    if (latest_ != nullptr && after == latest_after_ && before == latest_before_ && change == latest_->change) {
        return *latest_;
    }
    Group*& known = by_key_[{intern(after), intern(before), change}];
    known = known != nullptr ? known : &groups_.emplace_back(change, after, before);
    latest_ = known;
    latest_after_ = after;
    latest_before_ = before;
    return *known;
}

void RowChangesBuilder::add(Id id, const LooseChange& change) {
    Group& to = group(change, change.after.type, change.before.type);
    to.after.out().put_bytes(change.after.bytes);
    to.after.end_row(id);
    if (to.before) {
        to.before->out().put_bytes(change.before.bytes);
        to.before->end_row(id);
    }
}

std::vector<RowChanges> RowChangesBuilder::finish() {
    std::vector<RowChanges> all;
    for (Group& made : groups_) {
        RowChanges changes{std::move(made.change), made.after.finish(), made.before ? made.before->finish() : Table{}};
        if (changes.after.size() != 0) {
            all.push_back(std::move(changes));
        }
    }
    std::ranges::stable_sort(all, {}, [](const RowChanges& changes) {
        return std::tuple{changes.operation != RowOperation::removed, changes.type().role,
                          std::string_view{changes.type().name}};
    });
    return all;
}

} // namespace keepsake::detail
