#include "migrate/open_components.hpp"

#include "layout/value_codec.hpp"
#include "snapshot/row_value.hpp"

namespace keepsake::detail {

void lay_under(const Layout& layout, Value& saved, const Value& base) {
    if (layout.kind != Kind::structure || saved.kind() != Value::Kind::object) {
        return;
    }
    for (const Field& field : layout.fields) {
        if (Value* own = saved.find(field.key)) {
            lay_under(*field.layout, *own, base[field.key]);
        } else if (const Value* given = base.find(field.key)) {
            saved[field.key] = *given;
        }
    }
}

OpenComponents::OpenComponents(SnapshotData& world, const Catalog& catalog,
                               FunctionRef<bool(const Table&, const TableType& current, Id)> wanted, MigrationLog& log,
                               Problems& problems)
    : world_{world} {
    for (Table& table : world.tables) {
        const TableTypePtr current =
            table.type->role == Role::component ? Catalog::find(catalog.components, table.type->name) : nullptr;
        if (!current) {
            continue;
        }
        const TableTypePtr saved = dynamic_twin(table);
        NestedVersions others = saved->nested;
        for (const Layout* known : structs_within(*current->layout)) {
            others.erase(known->name);
            for (const std::string& former : known->former_names) {
                others.erase(former);
            }
        }
        std::size_t row = 0;
        const auto report = [&](Fault fault, ValueToRow::Severity severity, std::string_view) {
            report_fault(std::move(fault), severity, table, row, problems);
        };
        ValueMigrator migrator{*saved, table.edited, log, report};
        std::vector<bool> taken(table.size());
        for (; row < table.size() && !problems.stopped(); ++row) {
            if (!wanted(table, *current, table.ids[row])) {
                continue;
            }
            taken[row] = true;
            if (Value fields = row_value(table, row); migrator.migrate_row(*current->layout, fields)) {
                const std::uint32_t version = table.saved_version != 0 ? table.saved_version : saved->version;
                entities[table.ids[row]].try_emplace(
                    current->name, Component{current, std::move(fields), version, table.origin(row), others});
            }
        }
        if (std::ranges::find(taken, true) != taken.end()) {
            keep_rows(table, [&](std::size_t index) { return !taken[index]; });
        }
    }
}

void OpenComponents::close() {
    std::map<std::tuple<std::string_view, std::uint32_t, NestedVersions>, TableBuilder> builders;
    for (const auto& [id, components] : entities) {
        for (const auto& [name, component] : components) {
            const auto key = std::tuple{std::string_view{name}, component.saved_version, component.other_versions};
            auto builder = builders.find(key);
            if (builder == builders.end()) {
                NestedVersions nested = component.type->nested;
                nested.insert(component.other_versions.begin(), component.other_versions.end());
                builder = builders
                              .try_emplace(key, make_dynamic_type(Role::component, name, component.type->version,
                                                                  std::move(nested)))
                              .first;
            }
            encode_value(component.fields, builder->second.out());
            builder->second.end_row(id, component.origin);
        }
    }
    for (auto& [key, builder] : builders) {
        Table& table = world_.tables.emplace_back(builder.finish());
        table.edited = true;
        table.saved_version = std::get<1>(key);
        world_.may_dangle = true;
    }
}

} // namespace keepsake::detail
