// The half of <keepsake/lookup.hpp> that changes a snapshot.

#include "base/guid_tools.hpp"
#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "layout/value_codec.hpp"
#include "operations/inherited_values.hpp"
#include "snapshot/row_value.hpp"
#include "snapshot/value_to_row.hpp"

#include <keepsake/lookup.hpp>

namespace keepsake {
namespace {

using namespace detail;

/// Gives an entity this row of a property, or none.
void replace_property(SnapshotData& world, Property property, Id entity, const std::optional<Bytes>& row) {
    TableBuilder rows{property_type(property)};
    if (const Table* old = world.find(property)) {
        for (std::size_t i = 0; i < old->size(); ++i) {
            if (old->ids[i] != entity) {
                rows.copy_row(*old, i);
            }
        }
    }
    if (row) {
        rows.add_row(*row, entity);
    }
    std::erase_if(world.tables, [&](const Table& table) { return table.type->is(property); });
    if (Table table = rows.finish(); table.size() != 0) {
        world.tables.push_back(std::move(table));
    }
}

/// Sets one value, and gathers what there is to say of it.
class ValueSetter {
public:
    ValueSetter(SnapshotData& world, const Value& value) : world_{world}, value_{value} {}

    Result<SetValueReport> set(SnapshotPart part) {
        if (const Result<void> sound = check_references(); !sound) {
            return sound.error();
        }
        const Reached reached = follow_steps(part.value, part.rest);
        if (reached.rest.empty() && *reached.value == value_) {
            return SetValueReport{};
        }
        const Result<void> done = part.property ? set_property(part, reached) : set_field(part, reached);
        return done ? Result<SetValueReport>{SetValueReport{std::move(warnings_), true}} : done.error();
    }

private:
    Result<void> check_references() const {
        const IdIndex entities{world_.entities};
        Id missing = no_id;
        Value copy = value_;
        map_references(copy, [&](Id id) {
            missing = entities.contains(id) ? missing : id;
            return id;
        });
        return missing == no_id ? Result<void>{}
                                : Error{ErrorCode::dangling_reference,
                                        concat("the value refers to entity ", missing, ", which is not there")};
    }

    Result<void> set_property(const SnapshotPart& part, const Reached& reached) {
        const Property property = *part.property;
        if (!reached.rest.empty()) {
            return dead_end(reached);
        }
        if (property == Property::guid) {
            return Error{ErrorCode::invalid_argument, "a guid is its entity's identity, and cannot be set"};
        }
        if (property == Property::inactive || property == Property::disabled) {
            const Result<bool> is_on = value_.as<bool>();
            if (!is_on.has_value()) {
                return is_on.error();
            }
            replace_property(world_, property, part.entity, *is_on ? std::nullopt : std::optional{Bytes{}});
            return {};
        }
        Bytes row;
        Result<void> fits =
            fit(row, [&](ValueToRow& writer) { writer.write(*property_type(property)->layout, value_); });
        if (fits) {
            const bool is_default = value_ == Value{0} || value_ == Value{""};
            replace_property(world_, property, part.entity, is_default ? std::nullopt : std::optional{row});
        }
        return fits;
    }

    Result<void> set_field(SnapshotPart& part, const Reached& reached) {
        const auto* key = reached.rest.size() == 1 ? std::get_if<std::string>(&reached.rest.front()) : nullptr;
        const auto* index = reached.rest.size() == 1 ? std::get_if<std::size_t>(&reached.rest.front()) : nullptr;
        if (reached.rest.empty()) {
            warn_of_other_kind(part, *reached.value);
            *reached.value = value_;
        } else if (auto* map = reached.value->get_if<Value::Map>(); map != nullptr && reached.rest.size() == 1) {
            warnings_.push_back({ErrorCode::unknown_field, "the map had no such key, so it is added"});
            (*map)[key != nullptr ? Value{*key} : Value{*index}] = value_;
        } else if (key != nullptr && reached.value->kind() == Value::Kind::object) {
            warnings_.push_back({ErrorCode::unknown_field, "added, because " + dead_end(reached).message});
            (*reached.value)[*key] = value_;
        } else {
            return dead_end(reached);
        }
        const Limits limits;
        if (std::optional<Fault> fault = part.table == nowhere
                                             ? find_unloadable_object(part.value, limits)
                                             : find_unloadable(part.value, limits.max_nesting, limits)) {
            return std::move(fault->error);
        }
        if (part.table == nowhere) {
            world_.data = std::move(part.value);
            return {};
        }
        if (part.rest.empty() && value_.kind() != Value::Kind::object) {
            return mismatch("an object of fields", value_);
        }
        if (!world_.tables[part.table].type->is_dynamic()) {
            return set_row_with_layout(part);
        }
        replace_row(part, encode_value(part.value), {});
        return {};
    }

    /// Without a layout, the old value is all that tells a field's type. Scene data has no types.
    void warn_of_other_kind(const SnapshotPart& part, const Value& old) {
        if (part.table != nowhere && world_.tables[part.table].type->is_dynamic() && !old.is_null() &&
            !value_.is_null() && old.kind() != value_.kind()) {
            warnings_.push_back(
                {ErrorCode::type_mismatch,
                 concat(describe(value_), " is another kind of value than the old one, ", describe(old))});
        }
    }

    Result<void> set_row_with_layout(const SnapshotPart& part) {
        const Table& table = world_.tables[part.table];
        Bytes row;
        Value unknown;
        if (Result<void> fits =
                fit(row, [&](ValueToRow& writer) { unknown = writer.write_row(*table.type->layout, part.value); });
            !fits) {
            return fits;
        }
        // The row may carry fields that its layout lacks, but a new one is more likely a slip.
        const ByteView carried = table.unknown_fields_of(part.row);
        Value known = carried.empty() ? Value{} : decode_value(carried);
        for (const Fault& fault : unknown_fields_) {
            if (!follow_steps(known, fault.path).rest.empty()) {
                return Error{ErrorCode::unknown_field, concat("the file's layout of ", excerpt(table.type->name),
                                                              " has no field ", to_string(fault.path).substr(1))};
            }
        }
        if (table.type->layout->is_tag()) {
            row.clear();
        }
        replace_row(part, row, unknown.is_null() ? Bytes{} : encode_value(unknown));
        Value stored = row_value(world_.tables[part.table], part.row);
        if (const Reached now = follow_steps(stored, part.rest);
            now.rest.empty() && value_.kind() == Value::Kind::number && *now.value != value_) {
            warnings_.push_back({ErrorCode::ambiguous, concat("its field holds it as ", describe(*now.value))});
        }
        return {};
    }

    /// Runs `write` on a writer of `row`, and gives the first misfit.
    Result<void> fit(Bytes& row, FunctionRef<void(ValueToRow&)> write) {
        std::optional<Error> misfit;
        const auto report = [&](Fault fault, ValueToRow::Severity severity, std::string_view /*topic*/) {
            if (severity == ValueToRow::Severity::error && !misfit) {
                misfit = std::move(fault.error);
                misfit->message += fault.path.empty() ? "" : concat(" (at ", to_string(fault.path), ")");
            } else if (fault.error.code == ErrorCode::unknown_field) {
                unknown_fields_.push_back(std::move(fault));
            } else {
                warnings_.push_back(std::move(fault.error));
            }
        };
        ByteWriter out{row};
        ValueToRow writer{out, {}, report};
        write(writer);
        return misfit ? Result<void>{std::move(*misfit)} : Result<void>{};
    }

    void replace_row(const SnapshotPart& part, ByteView row, ByteView unknown_fields) {
        Table& table = world_.tables[part.table];
        TableBuilder rows{table.type};
        for (std::size_t i = 0; i < table.size(); ++i) {
            if (i == part.row) {
                rows.add_unknown_fields(unknown_fields);
                rows.add_row(row, table.ids[i]);
            } else {
                rows.copy_row(table, i);
            }
        }
        Table edited = rows.finish();
        edited.stands_alone = table.stands_alone;
        edited.gaps = std::move(table.gaps);
        edited.unknown_versions = std::move(table.unknown_versions);
        table = std::move(edited);
    }

    SnapshotData& world_;
    const Value& value_;
    std::vector<Warning> warnings_;
    std::vector<Fault> unknown_fields_;
};

SnapshotData copy_to_edit(const Snapshot& snapshot) {
    std::optional<SnapshotData> spelled_out;
    SnapshotData world = SnapshotAccess::content(snapshot, spelled_out);
    world.distrust();
    return world;
}

} // namespace

Result<SetValueReport> set_value(Snapshot& snapshot, std::string_view path, const Value& value) {
    const Result<TextPath> parsed = parse_text_path(path);
    if (!parsed) {
        return parsed.error();
    }
    SnapshotData world = copy_to_edit(snapshot);
    const SnapshotParts parts{world};
    Result<SnapshotPart> part = parts.find(*parsed);
    const Id entity = part ? part->entity : part.error().entity;
    if (const std::string prefab = part ? "" : InheritedValues{world, parts}.prefab_of(entity); !prefab.empty()) {
        part = Error{part.error().code, concat(part.error().message, "; a component that it only inherits from ",
                                               quote(prefab), " cannot be set")};
    }
    const auto placed = [&](const Error& error) {
        return Error{error.code, concat(printable(path), ": ", error.message), entity};
    };
    Result<SetValueReport> report = part ? ValueSetter{world, value}.set(std::move(*part)) : part.error();
    if (!report) {
        return placed(report.error());
    }
    std::ranges::transform(report->warnings, report->warnings.begin(), placed);
    if (report->changed) {
        SnapshotAccess::overwrite(snapshot) = std::move(world);
    }
    return report;
}

std::size_t assign_guids(Snapshot& snapshot) {
    SnapshotData world = copy_to_edit(snapshot);
    TableBuilder guids{property_type(Property::guid)};
    const Table* old = world.find(Property::guid);
    const std::size_t old_count = old != nullptr ? old->size() : 0;
    for (std::size_t row = 0; row < old_count; ++row) {
        guids.copy_row(*old, row);
    }
    const PropertyLookup known{world, Property::guid};
    GuidSource source;
    world.entities.for_each([&](std::size_t, Id id) {
        if (!known.has(id)) {
            guids.out().put(source.next());
            guids.end_row(id);
        }
    });
    Table table = guids.finish();
    const std::size_t added = table.size() - old_count;
    if (added != 0) {
        std::erase_if(world.tables, [](const Table& each) { return each.type->is(Property::guid); });
        world.tables.push_back(std::move(table));
        SnapshotAccess::overwrite(snapshot) = std::move(world);
    }
    return added;
}

} // namespace keepsake
