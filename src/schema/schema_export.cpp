
#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "format/schema_file/model.hpp"
#include "layout/forms.hpp"
#include "schema/compiled_schema.hpp"
#include "schema/object_writer.hpp"
#include "snapshot/row_value.hpp"

#include <algorithm>
#include <set>

namespace keepsake::detail {

namespace {

/// Sets a member unless the list is empty. The order of the list means nothing, so it is sorted.
void put_list(Value& object, std::string_view key, Value::Array list) {
    std::ranges::sort(list, [](const Value& left, const Value& right) { return std::is_lt(compare(left, right)); });
    if (!list.empty()) {
        object[key] = std::move(list);
    }
}

void put_names(Value& object, std::string_view key, const std::vector<std::string>& names) {
    put_list(object, key, {names.begin(), names.end()});
}

void put_migrations(Value& object, const std::vector<Migration>& migrations) {
    Value::Array steps;
    for (const Migration& step : migrations) {
        steps.emplace_back(Value::Array{step.from, step.to});
    }
    put_list(object, "migrations", std::move(steps));
}

/// Nothing if a converter refuses it. References are null: no entity is there to name.
std::optional<Value> field_value(const Step& field, const void* object) {
    Bytes row;
    bool written = false;
    {
        ByteWriter out{row};
        const Limits limits;
        const auto no_entity = [](entt::entity) { return no_id; };
        SharedKeys shared;
        ObjectWriter writer{out, no_entity, shared, limits};
        const auto write = [&](const void* stored) { written = writer.write(*field.codec, stored); };
        if (field.accessor == nullptr) {
            write(offset_by(object, field.offset));
        } else if (!field.accessor->read(object, {}, write)) {
            written = false;
        }
    }
    ByteReader in{row};
    return written ? std::optional{read_as_value(*field.codec->layout, in)} : std::nullopt;
}

class Exporter {
public:
    explicit Exporter(const Schema& schema) : schema_{CompiledSchema::of(schema)} {}

    Value types() {
        for (const auto& [name, type] : schema_.catalog().plain_data) {
            if (is_built_in(name)) {
                continue;
            }
            if (name == type->name) {
                types_[name] = declare_versioned(*type->layout);
            }
        }
        return types_.empty() ? Value::Object{} : sorted_by_key(std::move(types_));
    }

private:
    Value declare_versioned(const Layout& layout) {
        const Catalog& catalog = schema_.catalog();
        Value type;
        type["role"] = layout.kind == Kind::value                 ? "dictionary"
                       : catalog.components.contains(layout.name) ? "component"
                       : catalog.resources.contains(layout.name)  ? "resource"
                                                                  : "struct";
        type["version"] = layout.version;
        put_names(type, "formerly", layout.former_names);
        put_migrations(type, layout.migrations);
        if (layout.kind == Kind::structure) {
            const Codec& codec = *schema_.codec_of(layout);
            std::vector<std::string> unsaved = layout.dropped_keys;
            std::erase_if(unsaved, [&](const std::string& key) { return contains(codec.type->retired, key); });
            put_names(type, "retired", codec.type->retired);
            put_names(type, "unsaved", unsaved);
            type["fields"] = fields_of(codec);
        }
        return type;
    }

    Value fields_of(const Codec& codec) {
        // A default that differs between two objects, such as a random guid, is none, and would unsettle the file.
        const Objects one = make_objects(*codec.type, 1);
        const Objects other = make_objects(*codec.type, 1);
        Value fields = Value::Object{};
        for (std::size_t i = 0; i < codec.fields.size(); ++i) {
            const Field& field = codec.layout->fields[i];
            Value& entry = fields[field.key];
            entry["type"] = refer_to(*field.layout);
            if (std::optional<Value> first = field_value(codec.fields[i], one.get());
                first && first == field_value(codec.fields[i], other.get())) {
                entry["default"] = std::move(*first);
            }
            if (field.range) {
                entry[field.range->clamp ? "clamp" : "range"] = Value::Array{field.range->min, field.range->max};
            }
            put_names(entry, "formerly", field.former_keys);
        }
        return fields;
    }

    static Value declare_enum(const Layout& layout) {
        Value type = Value::Object{{"role", "enum"}, {"number", kind_name(layout.number)}};
        put_names(type, "formerly", layout.former_names);
        put_names(type, "retired", layout.dropped_keys);
        if (layout.is_flags) {
            type["flags"] = true;
        }
        Value& values = type["values"] = Value::Object{};
        for (const Enumerator& value : layout.enumerators) {
            ByteReader bits{{&value.bits, sizeof value.bits}};
            values[value.name]["number"] = read_number(layout.number, bits);
            put_names(values[value.name], "formerly", value.former_names);
        }
        return type;
    }

    Value declare_base(const Layout& layout) {
        Value type = Value::Object{{"role", "base"}};
        Value::Array derived = parts_of(layout);
        derived.resize(derived.size() - (form_of(layout) == Form::open_base ? 1 : 0));
        put_list(type, "derived", std::move(derived));
        return type;
    }

    Value::Array parts_of(const Layout& layout) {
        Value::Array parts;
        for (const Field& part : layout.fields) {
            parts.push_back(refer_to(*part.layout));
        }
        return parts;
    }

    /// Enums and base classes are declared when a field first uses them.
    Value refer_to(const Layout& layout) {
        if (!layout.name.empty()) {
            if (layout.kind != Kind::structure && !types_.contains(layout.name)) {
                const Layout& closed = inner_layout(layout);
                Value type = closed.kind == Kind::enumeration ? declare_enum(closed) : declare_base(closed);
                if (form_of(layout) != Form::plain) {
                    type["open"] = true;
                }
                types_[layout.name] = std::move(type);
            }
            return simple_kind(layout.name) ? Value{Value::Object{{"named", layout.name}}} : Value{layout.name};
        }
        if (form_of(layout) == Form::shared) {
            return Value::Object{{"shared", refer_to(inner_layout(layout))}};
        }
        const std::string kind = kind_name(layout.kind);
        switch (layout.kind) {
        case Kind::duration:
        case Kind::date:
            return Value::Object{{kind, kind_name(layout.number)},
                                 {"tick", Value::Array{layout.tick_numerator, layout.tick_denominator}}};
        case Kind::array:
            return Value::Object{{"array", refer_to(layout.element())}, {"length", layout.length}};
        case Kind::list:
        case Kind::set:
        case Kind::optional:
            return Value::Object{{kind, refer_to(layout.element())}};
        case Kind::map:
        case Kind::tuple:
        case Kind::variant:
            return Value::Object{{kind, parts_of(layout)}};
        default:
            return kind;
        }
    }

    const CompiledSchema& schema_;
    Value types_;
};

Value export_schema(const Schema& schema) {
    const Catalog& catalog = CompiledSchema::of(schema).catalog();
    Value content;
    content[schema_file_key] = schema_file_version;
    content["scene"]["version"] = catalog.scene_version;
    put_migrations(content["scene"], catalog.scene_migrations);
    content["types"] = Exporter{schema}.types();
    for (const auto& [name, migrations] : catalog.retired) {
        put_migrations(content["retired"][name] = Value::Object{}, migrations);
    }
    for (const auto& [guid, name, version] : schema.archive_versions().all()) {
        content["archives"][guid.to_string()] = Value::Object{{"name", name}, {"version", version}};
    }
    return content;
}

} // namespace

} // namespace keepsake::detail

keepsake::Result<keepsake::SchemaFile> keepsake::SchemaFile::of(const Schema& schema) {
    return detail::SchemaModel::file_of(detail::export_schema(schema));
}
