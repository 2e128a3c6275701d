#include "migrate/migrate_table.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/row_value.hpp"
#include "snapshot/value_to_row.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

/// As row_value, but into the last row's object: allocating its members would cost more than most migrations.
void read_row(const Table& table, std::size_t row, Value& value) {
    auto* object = value.get_if<Value::Object>();
    if (object == nullptr || table.type->is_dynamic() || !table.unknown_fields.empty()) {
        value = row_value(table, row);
        return;
    }
    object->clear();
    ByteReader in{table.row(row)};
    for (const Field& field : table.type->layout->fields) {
        (*object)[field.key] = read_as_value(*field.layout, in);
    }
}

} // namespace

namespace {

/// Whether the unknown fields could hold a struct.
bool has_nested_objects(const Table& table) {
    return std::ranges::any_of(table.unknown_fields, [](const UnknownRowFields& unknown) {
        bool found = false;
        for_each_child(decode_value(unknown.fields), [&](const Value& field, const PathStepView&) {
            found = found || field.kind() >= Value::Kind::array;
        });
        return found;
    });
}

bool has_null_at(const Value& row, const Path& path) {
    const Value* part = &row;
    for (auto step = path.begin(); step != path.end() && part != nullptr; ++step) {
        const auto* map = part->get_if<Value::Map>();
        const auto* set = part->get_if<Value::Set>();
        const auto* list = set != nullptr ? &set->elements : part->get_if<Value::Array>();
        if (const auto* key = std::get_if<std::string>(&*step)) {
            part = part->find(*key);
        } else if (const std::size_t index = *std::get_if<std::size_t>(&*step); map != nullptr) {
            part = index < map->entries.size() ? &map->entries[index].second : nullptr;
        } else {
            part = list != nullptr && index < list->size() ? &(*list)[index] : nullptr;
        }
    }
    return part != nullptr && part->is_null();
}

} // namespace

Table migrate_table(const Table& saved, const TableTypePtr& current, MigrationLog& log, Problems& problems,
                    bool is_edit) {
    const Layout& layout = *current->layout;
    TableBuilder builder{current, true};
    // Said once for the table, rather than for each row.
    if (const auto path = find_path(layout.migrations, current->name, saved.type->version, current->version);
        !path && saved.size() != 0) {
        // Plain data has its version at the top of the document.
        problems.fail(path.error(), saved.stands_alone && saved.origin(0) != nowhere
                                        ? Place{0, no_id, {}, {"version"}}
                                        : Place{saved.origin(0), saved.ids[0]});
        return builder.finish();
    }

    std::size_t row = 0;
    bool fits = true;
    const auto report = [&](Fault fault, ValueToRow::Severity severity, std::string_view topic) {
        const bool is_error = severity == ValueToRow::Severity::error;
        fits = fits && !is_error;
        if (is_error || topic.empty()) {
            report_fault(std::move(fault), severity, saved, row, problems);
        } else {
            problems.warn_once(current->name + std::string{topic}, std::move(fault.error),
                               saved.place(row, std::move(fault.path)));
        }
    };
    TableType source = *saved.type;
    source.nested = saved.nested_versions();
    const bool as_spelled = !saved.origins.empty() && !saved.edited && source.version == current->version &&
                            source.nested == current->nested;
    ValueMigrator migrator{source, saved.edited, log, report};
    // A null that the game's own code made, as by reading a field that is not there, stays an error.
    std::pair<std::size_t, Value> unmigrated{nowhere, {}};
    const auto is_saved_null = [&](const Path& path) {
        if (unmigrated.first != row) {
            unmigrated = {row, row_value(saved, row)};
        }
        return source.is_dynamic() && !saved.edited && !is_edit && has_null_at(unmigrated.second, path);
    };
    ValueToRow to_row{builder.out(),
                      {.partial = true, .from_document = as_spelled, .is_saved_null = std::cref(is_saved_null)},
                      report};
    for (Value value; row < saved.size() && !problems.stopped(); ++row) {
        fits = true;
        read_row(saved, row, value);
        if (!migrator.migrate_row(layout, value)) {
            continue;
        }
        const Value unknown = to_row.write_row(layout, value);
        if (!fits) {
            builder.abandon_row();
            continue;
        }
        if (!unknown.is_null()) {
            builder.add_unknown_fields(encode_value(unknown));
        }
        builder.end_row(saved.ids[row], saved.origin(row));
    }

    Table migrated = builder.finish();
    migrated.gaps = saved.gaps;
    migrated.stands_alone = saved.stands_alone;
    migrated.saved_version = saved.saved_version != 0 ? saved.saved_version : source.version;
    if (!migrated.unknown_fields.empty()) {
        // Structs that the type itself has are saved at today's versions from now on.
        migrated.unknown_versions = source.nested;
        migrated.unknown_versions.erase(source.name);
        for (const Layout* known : structs_within(layout)) {
            if (const std::uint32_t version = source.version_of(known->name);
                version < known->version && has_nested_objects(migrated)) {
                problems.warn({ErrorCode::ambiguous,
                               concat("its unknown fields are kept as they are, though one that holds a ", known->name,
                                      " will now pass for version ", known->version, " instead of ", version)},
                              migrated.place(migrated.unknown_fields.front().row));
            }
            migrated.unknown_versions.erase(known->name);
        }
    }
    return migrated;
}

} // namespace keepsake::detail
