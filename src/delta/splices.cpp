#include "delta/splices.hpp"

#include "base/byte_edits.hpp"
#include "base/checksum.hpp"
#include "base/text.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/row_check.hpp"
#include "snapshot/row_value.hpp"

#include <algorithm>

namespace keepsake::detail {

namespace {

bool holds_reference(const Layout& layout, ByteView bytes) {
    ByteReader in{bytes};
    if (layout.kind == Kind::value) {
        return skip_value(in, SIZE_MAX).has_references;
    }
    return (layout.content & has_references) != 0 ||
           ((layout.content & has_values) != 0 && has_reference(read_as_value(layout, in)));
}

class Splicer {
public:
    Splicer(DeltaData& delta, FunctionRef<bool(const Splice&)> may) : delta_{delta}, may_{may} {}

    void run() {
        for (RowChanges& changes : delta_.rows) {
            if (changes.operation == RowOperation::updated && changes.type().role != Role::property &&
                !changes.fields.empty() && changes.before.type->same_rows(changes.type())) {
                cut_rows(changes);
            }
        }
        std::erase_if(delta_.rows, [](const RowChanges& changes) { return changes.after.size() == 0; });
        std::ranges::move(rests_.finish(), std::back_inserter(delta_.rows));
        std::erase_if(delta_.values, [&](const ValueChange& change) {
            return change.section == Section::data && change.before && change.after &&
                   cut({{std::nullopt, change.key}, make_dynamic_type(Role::resource, "data", 1, {})}, dynamic_layout(),
                       encode_value(*change.before), encode_value(*change.after));
        });
        std::ranges::sort(delta_.splices, {}, &Splice::field);
    }

private:
    /// False if the field is to stay whole.
    bool cut(Splice splice, const Layout& layout, ByteView before, ByteView after) {
        const std::size_t most = std::min(before.size(), after.size()) / 2;
        std::optional<Bytes> edits = most >= least_edited_size / 2 ? find_edits(before, after, most) : std::nullopt;
        if (!edits) {
            return false;
        }
        splice.has_references = holds_reference(layout, before) || holds_reference(layout, after);
        if (!may_(splice)) {
            return false;
        }
        splice.before = {checksum(before), reversed_edits(before, *edits)};
        splice.after = {checksum(after), std::move(*edits)};
        delta_.splices.push_back(std::move(splice));
        return true;
    }

    void cut_rows(RowChanges& changes) {
        std::vector<bool> is_large;
        for (std::size_t row = 0; changes.after.rows().size() >= least_edited_size && row < changes.after.size();
             ++row) {
            if (changes.after.row(row).size() >= least_edited_size) {
                is_large.resize(changes.after.size());
                is_large[row] = true;
                LooseChange rest{
                    {RowOperation::updated, {}, true, changes.implied}, {changes.after.type}, {changes.before.type}};
                changes.type().is_dynamic() ? cut_values(changes, row, rest) : cut_leaves(changes, row, rest);
                if (!rest.fields.empty()) {
                    rests_.add(changes.after.ids[row], rest);
                }
            }
        }
        if (!is_large.empty()) {
            keep_rows(changes.after, [&](std::size_t row) { return !is_large[row]; });
            keep_rows(changes.before, [&](std::size_t row) { return !is_large[row]; });
        }
    }

    static Splice splice_of(const RowChanges& changes, std::size_t row, const FieldPath& path) {
        return {{changes.type().role, changes.type().name, changes.after.ids[row], path}, changes.after.type};
    }

    void cut_leaves(const RowChanges& changes, std::size_t row, LooseChange& rest) {
        const FlatFields& flat_fields = flat_fields_.of(changes.after.type);
        const FlatFields::Mask& changed = flat_fields.mask_of(changes.fields);
        std::vector<ByteView> before;
        std::vector<ByteView> after;
        flat_fields.split(changes.before.row(row), changes.sparse ? &changed : nullptr, before);
        flat_fields.split(changes.after.row(row), changes.sparse ? &changed : nullptr, after);
        for (std::size_t i = 0; i < flat_fields.size(); ++i) {
            const auto& [path, layout, offset] = flat_fields[i];
            if (changed[i] != 0 && !cut(splice_of(changes, row, path), *layout, before[i], after[i])) {
                rest.fields.push_back(path);
                rest.before.bytes.insert(rest.before.bytes.end(), before[i].begin(), before[i].end());
                rest.after.bytes.insert(rest.after.bytes.end(), after[i].begin(), after[i].end());
            }
        }
    }

    void cut_values(const RowChanges& changes, std::size_t row, LooseChange& rest) {
        const Value before = decode_value(changes.before.row(row));
        const Value after = decode_value(changes.after.row(row));
        Value old_rest = Value::Object{};
        Value new_rest = Value::Object{};
        for (const FieldPath& path : changes.fields) {
            const Value* old_field = find_field(before, path);
            const Value* new_field = find_field(after, path);
            if (old_field == nullptr || new_field == nullptr ||
                !cut(splice_of(changes, row, path), dynamic_layout(), encode_value(*old_field),
                     encode_value(*new_field))) {
                rest.fields.push_back(path);
                set_field(old_rest, path, old_field);
                set_field(new_rest, path, new_field);
            }
        }
        rest.before.bytes = encode_value(old_rest);
        rest.after.bytes = encode_value(new_rest);
    }

    DeltaData& delta_;
    FunctionRef<bool(const Splice&)> may_;
    /// What stays whole of the large rows.
    RowChangesBuilder rests_;
    FlatFieldsCache flat_fields_;
};

/// The field on the other side; nothing if the bytes or the edits are not what the splice says.
std::optional<Bytes> other_side(const Splice& splice, DeltaSide known, ByteView bytes) {
    const Splice::Way& way = known == DeltaSide::before ? splice.after : splice.before;
    if (checksum(bytes) != splice.to(known).checksum || !edits_fit(way.edits, bytes.size())) {
        return std::nullopt;
    }
    Bytes other = edited(bytes, way.edits);
    ByteReader in{other};
    Expansion expansion;
    const bool is_sound =
        checksum(other) == way.checksum &&
        (!splice.limits || (check_part(*layout_of(splice), in, *splice.limits, expansion) && in.left() == 0));
    return is_sound ? std::optional{std::move(other)} : std::nullopt;
}

LooseRow sparse_row(const Splice& splice, Bytes field) {
    if (!splice.type->is_dynamic()) {
        return {splice.type, std::move(field)};
    }
    Value row;
    const Value value = decode_value(field);
    set_field(row, splice.field.path, &value);
    return {splice.type, encode_value(row)};
}

} // namespace

void make_splices(DeltaData& delta, FunctionRef<bool(const Splice&)> may) {
    Splicer{delta, may}.run();
}

Error splice_misfit(const Splice& splice) {
    const FieldKey& field = splice.field;
    std::string place =
        concat(field.id != no_id ? concat("entity ", field.id, ", ") : "sceneData.", printable(field.name));
    for (const std::string& key : field.path) {
        place += concat(".", printable(key));
    }
    return wrong_base(concat("it changes a part of ", place, ", and the rest of that is not as it was there"));
}

Result<void> resolve_splices(DeltaData& delta, DeltaSide known, FieldSource source) {
    std::vector<Splice> left;
    RowChangesBuilder rows;
    DeltaData whole{.stream = delta.stream,
                    .from = delta.to,
                    .to = delta.to,
                    .time = delta.time,
                    .scene_name = delta.scene_name,
                    .scene_version = delta.scene_version,
                    .has_old_values = delta.has_old_values};
    for (const Splice& splice : delta.splices) {
        std::optional<HeldField> held = source(splice);
        if (!held) {
            left.push_back(splice);
            continue;
        }
        std::optional<Bytes> before = bytes_of(splice, std::move(*held));
        std::optional<Bytes> after = before ? other_side(splice, known, *before) : std::nullopt;
        if (!after) {
            return splice_misfit(splice);
        }
        if (known == DeltaSide::after) {
            std::swap(before, after);
        }
        if (!splice.field.role) {
            whole.values.push_back({Section::data, splice.field.name, decode_value(*after),
                                    delta.has_old_values ? std::optional{decode_value(*before)} : std::nullopt,
                                    splice.implied()});
        } else {
            rows.add(splice.field.id, {{RowOperation::updated, {splice.field.path}, true, splice.implied()},
                                       sparse_row(splice, std::move(*after)),
                                       delta.has_old_values ? sparse_row(splice, std::move(*before)) : LooseRow{}});
        }
    }
    if (left.size() == delta.splices.size()) {
        return {};
    }
    // Composing gathers the fields of each row.
    whole.rows = rows.finish();
    Result<DeltaData> both = compose_rows(delta, whole);
    if (!both) {
        return both.error();
    }
    delta = std::move(*both);
    delta.splices = std::move(left);
    return {};
}

Result<void> resolve_all_splices(DeltaData& delta, FieldSource world) {
    const Result<void> resolved = resolve_splices(delta, DeltaSide::before, world);
    return resolved && !delta.splices.empty() ? splice_misfit(delta.splices.front()) : resolved;
}

} // namespace keepsake::detail
