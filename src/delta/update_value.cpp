#include "delta/update_value.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

void lay_over(const Layout& layout, Value& value, Value&& update) {
    auto* members = update.get_if<Value::Object>();
    if (layout.kind != Kind::structure || members == nullptr || value.kind() != Value::Kind::object) {
        value = std::move(update);
        return;
    }
    for (auto& [key, member] : *members) {
        const Field* field = layout.find_field(key);
        lay_over(field != nullptr ? *field->layout : dynamic_layout(), value[key], std::move(member));
    }
}

/// The path under today's keys.
FieldPath renamed(const Layout* layout, FieldPath path) {
    for (std::string& key : path) {
        while (layout->kind == Kind::optional) {
            layout = &layout->element();
        }
        const auto field = std::ranges::find_if(
            layout->fields, [&](const Field& known) { return known.key == key || contains(known.former_keys, key); });
        if (layout->kind != Kind::structure || field == layout->fields.end()) {
            break;
        }
        key = field->key;
        layout = field->layout;
    }
    return path;
}

} // namespace

ValueUpdater::ValueUpdater(const RowChanges& changes, const TableType& current, MigrationLog& log, Problems& problems)
    : changes_{changes}, current_{current}, log_{log}, problems_{problems},
      is_old_{changes.type().version != current.version} {
    NestedVersions nested = changes.type().nested;
    for (const Layout* inner : structs_within(*current.layout)) {
        std::uint32_t saved = changes.type().version_of(inner->name);
        for (const std::string& former : inner->former_names) {
            saved = std::max(saved, changes.type().version_of(former));
            nested.erase(former);
        }
        is_old_ = is_old_ || saved != inner->version;
        nested[inner->name] = inner->version;
    }
    result_type_ = make_dynamic_type(current.role, current.name, current.version, std::move(nested));
}

bool ValueUpdater::update(std::size_t row, Value& value) {
    if (is_old_ && changes_.sparse) {
        problems_.fail({ErrorCode::version_mismatch,
                        concat("the delta has only some fields of it at version ", changes_.type().version,
                               ", which cannot be migrated to version ", current_.version,
                               " or its nested types; encode it with whole_components")},
                       changes_.after.place(row));
        return false;
    }
    Value given = mixer_.value_of(loose_row(changes_.after, row), changes_);
    if (!is_old_ && !changes_.fields.empty()) {
        for (const FieldPath& path : changes_.fields) {
            set_field(value, renamed(current_.layout, path), find_field(given, path));
        }
        return true;
    }
    const auto report = [&](Fault fault, ValueToRow::Severity severity, std::string_view) {
        report_fault(std::move(fault), severity, changes_.after, row, problems_);
    };
    const bool usable = ValueMigrator{changes_.type(), false, log_, report}.migrate_row(*current_.layout, given);
    lay_over(*current_.layout, value, std::move(given));
    return usable;
}

} // namespace keepsake::detail
