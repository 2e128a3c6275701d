#include "prefab/base_record.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "layout/value_codec.hpp"
#include "migrate/rows_as_values.hpp"
#include "prefab/override_paths.hpp"
#include "schema/object_reader.hpp"
#include "schema/object_row.hpp"
#include "snapshot/row_value.hpp"

#include <entt/entity/entity.hpp>

namespace keepsake::detail {

namespace {

/// A reference would be taken for one to the save's entities, so `{"ks.part": index}` stands for it.
constexpr std::string_view part_key = "ks.part";

/// `replace` says whether it has dealt with a value; if not, it is asked of those inside.
void replace_within(Value& value, FunctionRef<bool(Value&)> replace) {
    if (!replace(value)) {
        for_each_child(value, [&](const Value& child, const PathStepView&) {
            replace_within(const_cast<Value&>(child), replace);
        });
    }
}

Value without_references(Value fields) {
    replace_within(fields, [](Value& value) {
        const auto* part = value.get_if<Id>();
        if (part != nullptr) {
            value = Value::Object{{std::string{part_key}, bits_of(*part)}};
        }
        return part != nullptr;
    });
    return fields;
}

Value versions_of(const TableType& type) {
    Value versions;
    if (type.version != 1) {
        versions[type.name] = type.version;
    }
    for (const auto& [name, version] : type.nested) {
        versions[name] = version;
    }
    return versions;
}

/// Sets or, with null, takes away a type's versions.
void set_versions(Value& record, const std::string& type, Value versions) {
    if (!versions.is_null()) {
        record["versions"][type] = std::move(versions);
    } else if (Value* all = record.find("versions")) {
        all->erase(type);
    }
}

Value value_of(const BaseRow& row) {
    ByteReader in{row.bytes};
    return read_as_value(*row.type->layout, in);
}

bool is_object_or_null(const Value& value) {
    return value.is_null() || value.kind() == Value::Kind::object;
}

std::optional<BasePart> read_part(const Value& entry, std::size_t index) {
    Result<std::string> path = entry["path"].as<std::string>();
    const std::size_t parent = index == 0 ? nowhere : entry["parent"].as<std::size_t>().value_or(nowhere);
    if (!path || path->empty() != (index == 0) || (index != 0 && parent >= index) ||
        !is_object_or_null(entry["components"])) {
        return std::nullopt;
    }
    return BasePart{*path,
                    entry["key"].as<std::string>().value_or(*path),
                    entry["namesakes"].as<std::uint32_t>().value_or(1),
                    Guid::parse(entry["guid"].as<std::string>().value_or("")).value_or(Guid{}),
                    Id{entry["id"].as<std::uint64_t>().value_or(bits_of(no_id))},
                    entry["name"].as<std::string>().value_or(""),
                    parent};
}

/// Through an object, which gives the fields that are absent their defaults.
std::optional<BaseRow> whole_row(const StoredType& type, const Value& fields, const ConverterScenes& scenes) {
    Bytes partial;
    ByteWriter out{partial};
    bool fits = true;
    const auto report = [&](const Fault&, ValueToRow::Severity severity, std::string_view) {
        fits = fits && severity != ValueToRow::Severity::error;
    };
    static_cast<void>(ValueToRow{out, {.partial = true}, report}.write_row(*type.table->layout, fields));
    const Objects object = make_objects(*type.description, 1);
    const auto handle_of = [](Id part) { return static_cast<entt::entity>(bits_of(part)); };
    const auto id_of = [](entt::entity part) { return Id{entt::to_integral(part)}; };
    SharedArrival shared{scenes};
    BaseRow row{type.table, {}};
    if (ByteWriter whole{row.bytes};
        !fits ||
        !(type.table->layout->is_tag() ||
          ObjectReader{handle_of, shared, {.partial = true, .run_validators = false}}.read_row(
              *type.codec, out.since(0), object.get())) ||
        write_object_row(type, object.get(), id_of, shared.keys(), {}, whole)) {
        return std::nullopt;
    }
    return row;
}

} // namespace

Value record_of(const std::vector<BasePart>& parts) {
    Value record = Value::Object{{"parts", Value::Array{}}};
    for (const BasePart& part : parts) {
        Value entry = Value::Object{{"path", part.path}, {"name", part.name}};
        const auto put_if = [&](bool is_set, std::string_view key, Value value) {
            if (is_set) {
                entry[key] = std::move(value);
            }
        };
        put_if(part.parent != nowhere, "parent", part.parent);
        put_if(part.key != part.path, "key", part.key);
        put_if(part.namesakes != 1, "namesakes", part.namesakes);
        put_if(part.file_id != no_id, "id", bits_of(part.file_id));
        if (part.guid) {
            entry["guid"] = part.guid.to_string();
        }
        for (const BaseRow& row : part.rows) {
            entry[row.type->role == Role::property ? "properties" : "components"][row.type->name] =
                without_references(value_of(row));
            set_versions(record, row.type->name, versions_of(*row.type));
        }
        record["parts"].push_back(std::move(entry));
    }
    return record;
}

BasePtr read_base(Value record) {
    const Value& entries = std::as_const(record)["parts"];
    if (entries.kind() != Value::Kind::array || entries.empty() ||
        !is_object_or_null(std::as_const(record)["versions"])) {
        return nullptr;
    }
    std::vector<BasePart> parts;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        std::optional<BasePart> part = read_part(entries[index], index);
        if (!part) {
            return nullptr;
        }
        parts.push_back(std::move(*part));
    }
    // A true reference has no place here, and would pass for a part.
    replace_within(record, [](Value& value) {
        if (value.kind() == Value::Kind::reference) {
            value = {};
        }
        return false;
    });
    return std::make_shared<PrefabBase>(PrefabBase::Origin::save, std::move(parts), std::move(record));
}

Value saved_component(const PrefabBase& base, std::size_t part, std::string_view type,
                      FunctionRef<Id(std::size_t)> id_of) {
    Value fields = base.record()["parts"][part]["components"][type];
    replace_within(fields, [&](Value& value) {
        const Value* target = value.size() == 1 ? value.find(part_key) : nullptr;
        if (target != nullptr) {
            const std::size_t index = target->as<std::size_t>().value_or(nowhere);
            value = index < base.parts().size() ? id_of(index) : no_id;
        }
        return target != nullptr;
    });
    return fields.kind() == Value::Kind::object ? std::move(fields) : Value{};
}

TableTypePtr saved_type(const PrefabBase& base, const std::string& type) {
    NestedVersions nested;
    if (const auto* versions = base.record()["versions"][type].get_if<Value::Object>()) {
        for (const auto& [name, version] : *versions) {
            nested.emplace(name, version.as<std::uint32_t>().value_or(1));
        }
    }
    const auto own = nested.extract(type);
    return make_dynamic_type(Role::component, type, own ? own.mapped() : 1, std::move(nested));
}

std::vector<std::string> saved_components(const PrefabBase& base, std::size_t part) {
    std::vector<std::string> names;
    if (const auto* components = base.record()["parts"][part]["components"].get_if<Value::Object>()) {
        for (const auto& [name, fields] : *components) {
            if (is_name(name) && !is_built_in(name)) {
                names.push_back(name);
            }
        }
    }
    return names;
}

BasePtr fitted_base(const PrefabBase& saved, const CompiledSchema& schema, const ConverterScenes& scenes) {
    std::vector<BasePart> parts = saved.parts();
    Value record = saved.record();
    for (std::size_t index = 0; index < parts.size(); ++index) {
        std::vector<BaseRow>& rows = parts[index].rows = {};
        for (const std::string& name : saved_components(saved, index)) {
            const TableTypePtr current = Catalog::find(schema.catalog().components, name);
            if (!current) {
                continue;
            }
            Value& components = record["parts"][index]["components"];
            components.erase(name);
            Value fields = saved_component(saved, index, name, [](std::size_t part) { return Id{part}; });
            std::optional<BaseRow> row = migrate_quietly(*saved_type(saved, name), *current, fields)
                                             ? whole_row(*schema.find(Role::component, current->name), fields, scenes)
                                             : std::nullopt;
            if (row && std::ranges::count(rows, current, &BaseRow::type) == 0) {
                components[current->name] = without_references(std::move(fields));
                set_versions(record, current->name, versions_of(*current));
                rows.push_back(std::move(*row));
            }
        }
        for (const Property property : prefab_properties) {
            const TableTypePtr& type = property_type(property);
            const Value* value = saved.record()["parts"][index]["properties"].find(type->name);
            if (std::optional<Bytes> bytes = value == nullptr         ? std::nullopt
                                             : type->layout->is_tag() ? Bytes{}
                                                                      : exact_row(*type->layout, *value)) {
                rows.push_back({type, std::move(*bytes)});
            }
        }
    }
    return std::make_shared<PrefabBase>(PrefabBase::Origin::save, std::move(parts), std::move(record));
}

BasePtr guessed_base(const PartKind& kind, const CompiledSchema& schema, const ConverterScenes& scenes) {
    BasePart part{kind.part, kind.part};
    for (const StoredType& type : schema.types()) {
        if (type.table->role == Role::component && is_inheritable(*type.table) &&
            has_path(kind.overrides, type.table->name)) {
            if (std::optional<BaseRow> row = whole_row(type, Value::Object{}, scenes)) {
                part.rows.push_back(std::move(*row));
            }
        }
    }
    return std::make_shared<PrefabBase>(PrefabBase::Origin::guess, std::vector{std::move(part)});
}

} // namespace keepsake::detail
