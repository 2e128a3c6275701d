#include "base/date_tools.hpp"
#include "base/text.hpp"
#include "delta/entity_changes.hpp"
#include "delta/loose_rows.hpp"
#include "format/delta/delta_formats.hpp"

namespace keepsake::detail {
namespace {

Value id_value(Id id) {
    return id == no_id ? Value{} : Value{bits_of(id)};
}

std::string hex64(std::uint64_t number) {
    return concat(hex(static_cast<std::uint32_t>(number >> 32), 8), hex(static_cast<std::uint32_t>(number), 8));
}

class DocumentBuilder {
public:
    explicit DocumentBuilder(const DeltaData& delta) : delta_{delta} {}

    Value build() {
        add_entities();
        for (const ValueChange& change : delta_.values) {
            add_value(change);
        }
        for (const RowChanges& changes : delta_.rows) {
            for (std::size_t row = 0; changes.type().role != Role::property && row < changes.after.size(); ++row) {
                add_row(loose_change(changes, row), changes.after.ids[row]);
            }
        }
        Value document = Value::Object{
            {"version", delta_.to.version},
            {"timestamp", multiply_add({delta_.time.seconds, delta_.time.nanoseconds / 1'000'000}, 1000).value_or(0)},
            {"sceneName", delta_.scene_name},
            {"baseVersion", delta_.from.version}};
        document["entityChanges"] = std::move(entities_);
        document["componentChanges"] = std::move(components_);
        document["sceneDataChanges"] = std::move(scene_data_);
        document["keepsake"] = our_part();
        return document;
    }

private:
    [[nodiscard]] Value our_part() {
        Value ours = Value::Object{{"sceneVersion", delta_.scene_version}};
        if (delta_.stream != 0) {
            ours["stream"] = concat(hex64(delta_.stream), "-", hex(delta_.from.mark, 8), "-", hex(delta_.to.mark, 8));
        }
        if (delta_.has_old_values) {
            ours["oldValues"] = true;
        }
        for (const Link& link : delta_.links) {
            Value entry = Value::Object{{"entityId", id_value(link.child)}, {"parentId", id_value(link.after.parent)}};
            if (link.ordered) {
                entry["previousId"] = id_value(link.after.previous);
            }
            entry["moved"] = link.moved;
            if (delta_.has_old_values) {
                entry["old"] = Value::Object{{"parentId", id_value(link.before.parent)},
                                             {"previousId", id_value(link.before.previous)}};
            }
            ours["links"].push_back(std::move(entry));
        }
        if (!scene_.empty()) {
            ours["sceneChanges"] = std::move(scene_);
        }
        return ours;
    }

    Value& add_entity(Operation operation, Id id) {
        Value& entry =
            entities_.emplace_back(Value::Object{{"operation", to_string(operation)}, {"entityId", bits_of(id)}});
        if (const auto name = delta_.names.find(id); name != delta_.names.end()) {
            entry["entityName"] = name->second;
        }
        return entry;
    }

    void add_update(Id id, const EntityChange& entity, bool is_new) {
        Value& entry = add_entity(Operation::entity_updated, id);
        entry["entityData"] = is_new ? Value::Object{} : entity.after;
        if (entity.link != nullptr && entity.link->after.parent != no_id) {
            entry["entityData"]["parentId"] = bits_of(entity.link->after.parent);
        }
        if (!is_new && !entity.before.empty()) {
            entry["old"] = entity.before;
        }
    }

    void add_entities() {
        std::map<Id, EntityChange> entities = entity_changes(delta_);
        delta_.removed.for_each([&](std::size_t, Id id) {
            Value& entry = add_entity(Operation::entity_removed, id);
            if (delta_.has_old_values) {
                entry["old"] = entities[id].before;
            }
        });
        delta_.added.for_each([&](std::size_t, Id id) {
            Value data = Value::Object{{"id", bits_of(id)}};
            for (const auto& [property, key, unset] : property_keys()) {
                if (const Value* value = entities[id].after.find(key); value != nullptr || !unset.is_null()) {
                    data[key] = value != nullptr ? *value : unset;
                }
            }
            data["components"] = data["children"] = Value::Array{};
            Value& entry = add_entity(Operation::entity_added, id);
            entry["entityName"] = data["name"];
            entry["entityData"] = std::move(data);
        });
        // ESEngine takes a parent only from an update, and appends, so siblings go in their order.
        const IdIndex added{delta_.added};
        const IdIndex removed{delta_.removed};
        const auto update = [&](Id id) {
            const auto entity = entities.extract(id);
            if (added.contains(id) ? entity.mapped().link != nullptr && entity.mapped().link->moved
                                   : !removed.contains(id) && entity.mapped().is_update()) {
                add_update(id, entity.mapped(), added.contains(id));
            }
        };
        for (const Link* link : seating_order(delta_.links)) {
            update(link->child);
        }
        while (!entities.empty()) {
            update(entities.begin()->first);
        }
    }

    void add_value(const ValueChange& change) {
        const bool is_data = change.section == Section::data;
        Value& entry = (is_data ? scene_data_ : scene_).emplace_back();
        entry[is_data ? "operation" : "section"] = is_data ? "scene_data_updated" : name_of(change.section);
        entry["key"] = change.key;
        entry[change.after ? "value" : "deleted"] = change.after.value_or(true);
        if (change.before) {
            entry["old"] = *change.before;
        }
        if (change.implied) {
            entry["implied"] = true;
        }
    }

    Value component_data(const LooseRow& row, const RowChange& change) {
        Value data = Value::Object{{"type", row.type->name}, {"version", row.type->version}};
        for (const auto& [name, version] : row.type->nested) {
            data["types"][name] = version;
        }
        data["data"] = mixer_.value_of(row, change);
        return data;
    }

    void add_row(const LooseChange& change, Id id) {
        const TableType& type = *change.after.type;
        const bool is_removal = change.operation == RowOperation::removed;
        Value entry;
        if (type.role == Role::component) {
            entry["operation"] = is_removal                                ? "component_removed"
                                 : change.operation == RowOperation::added ? "component_added"
                                                                           : "component_updated";
            entry["entityId"] = bits_of(id);
            entry["componentType"] = type.name;
            if (!is_removal) {
                entry["componentData"] = component_data(change.after, change);
            }
        } else {
            Value resource = is_removal ? Value::Object{} : component_data(change.after, change);
            entry = Value::Object{{"operation", "scene_data_updated"}, {"key", type.name}};
            entry[is_removal ? "deleted" : "value"] = is_removal ? Value{true} : resource.take("data");
            entry["resource"] = std::move(resource);
            if (change.operation == RowOperation::added) {
                entry["added"] = true;
            }
        }
        for (const FieldPath& path : change.fields) {
            entry["fields"].push_back(Value::Array{path.begin(), path.end()});
        }
        if (change.sparse) {
            entry["sparse"] = true;
        }
        if (change.implied) {
            entry["implied"] = true;
        }
        if (change.before.type) {
            entry["old"] = component_data(change.before, change);
        }
        (type.role == Role::component ? components_ : scene_data_).push_back(std::move(entry));
    }

    const DeltaData& delta_;
    Value::Array entities_;
    Value::Array components_;
    Value::Array scene_data_;
    Value::Array scene_;
    RowMixer mixer_;
};

} // namespace

Value delta_document(const DeltaData& delta) {
    return DocumentBuilder{delta}.build();
}

} // namespace keepsake::detail
