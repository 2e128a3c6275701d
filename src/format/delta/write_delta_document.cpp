#include "base/date_tools.hpp"
#include "base/text.hpp"
#include "delta/entity_changes.hpp"
#include "delta/loose_rows.hpp"
#include "format/delta/delta_formats.hpp"
#include "format/document/write_encoded.hpp"
#include "format/document/write_row.hpp"
#include "format/json/json_writer.hpp"
#include "format/msgpack/msgpack_writer.hpp"

namespace keepsake::detail {
namespace {

std::string hex64(std::uint64_t number) {
    return concat(hex(static_cast<std::uint32_t>(number >> 32), 8), hex(static_cast<std::uint32_t>(number), 8));
}

/// MessagePack wants the count of an object's members before the first of them.
std::size_t count_true(std::initializer_list<bool> conditions) {
    return static_cast<std::size_t>(std::ranges::count(conditions, true));
}

template <class Writer>
class DeltaDocumentWriter {
public:
    DeltaDocumentWriter(const DeltaData& delta, const Limits& limits, Writer& out)
        : delta_{delta}, limits_{limits}, out_{out} {}

    void write() {
        out_.begin_object(8);
        member("version", delta_.to.version);
        member("timestamp", multiply_add({delta_.time.seconds, delta_.time.nanoseconds / 1'000'000}, 1000).value_or(0));
        member("sceneName", delta_.scene_name);
        member("baseVersion", delta_.from.version);

        out_.plain_key("entityChanges");
        write_entities();

        out_.plain_key("componentChanges");
        out_.begin_array(count_rows(Role::component));
        write_rows(Role::component);
        out_.end_array();

        const auto data_count =
            static_cast<std::size_t>(std::ranges::count(delta_.values, Section::data, &ValueChange::section));
        out_.plain_key("sceneDataChanges");
        out_.begin_array(data_count + count_rows(Role::resource));
        write_values(true);
        write_rows(Role::resource);
        out_.end_array();

        out_.plain_key("keepsake");
        write_our_part(delta_.values.size() - data_count);
        out_.end_object();
    }

    /// A delta's references have no guids.
    std::string operator()(Id /*id*/) const { return {}; }

private:
    /// One side of a RowChanges, with the text that is the same for each of its rows.
    struct RowSource {
        const Table& table;
        Bytes head = {};
        std::optional<Stencil> stencil = {};
    };

    [[nodiscard]] bool has_room() const noexcept { return out_.size() <= limits_.max_input_bytes; }

    void member(std::string_view key, const Value& value) {
        out_.plain_key(key);
        write_value(out_, value, *this);
    }
    void text_member(std::string_view key, std::string_view text) {
        out_.plain_key(key);
        out_.string(text);
    }
    void id_member(std::string_view key, Id id) {
        out_.plain_key(key);
        id == no_id ? out_.null() : out_.number(bits_of(id));
    }
    void flag_member(std::string_view key, bool is_set) {
        if (is_set) {
            member(key, true);
        }
    }

    void write_our_part(std::size_t scene_changes) {
        out_.begin_object(
            1 + count_true({delta_.stream != 0, delta_.has_old_values, !delta_.links.empty(), scene_changes != 0}));
        member("sceneVersion", delta_.scene_version);
        if (delta_.stream != 0) {
            member("stream", concat(hex64(delta_.stream), "-", hex(delta_.from.mark, 8), "-", hex(delta_.to.mark, 8)));
        }
        flag_member("oldValues", delta_.has_old_values);
        if (!delta_.links.empty()) {
            out_.plain_key("links");
            write_array(out_, delta_.links, [&](const Link& link) { write_link(link); });
        }
        if (scene_changes != 0) {
            out_.plain_key("sceneChanges");
            out_.begin_array(scene_changes);
            write_values(false);
            out_.end_array();
        }
        out_.end_object();
    }

    void write_link(const Link& link) {
        out_.begin_object(3 + count_true({link.ordered, delta_.has_old_values}));
        id_member("entityId", link.child);
        id_member("parentId", link.after.parent);
        if (link.ordered) {
            id_member("previousId", link.after.previous);
        }
        member("moved", link.moved);
        if (delta_.has_old_values) {
            out_.plain_key("old");
            out_.begin_object(2);
            id_member("parentId", link.before.parent);
            id_member("previousId", link.before.previous);
            out_.end_object();
        }
        out_.end_object();
    }

    void write_entities() {
        const EntityChanges entities{delta_};
        // ESEngine takes a parent only from an update, and appends, so siblings go in their order.
        IdColumn updated;
        for (const Link* link : seating_order(delta_.links)) {
            if (entities.is_added(link->child) || !entities.is_removed(link->child)) {
                updated.push_back(link->child);
            }
        }
        entities.for_each_update([&](Id id, const Link* link) {
            if (link == nullptr || !link->moved) {
                updated.push_back(id);
            }
        });
        out_.begin_array(delta_.removed.size() + delta_.added.size() + updated.size());
        for (std::size_t i = 0; i < delta_.removed.size() && has_room(); ++i) {
            write_removed(delta_.removed[i], entities.of(delta_.removed[i]));
        }
        for (std::size_t i = 0; i < delta_.added.size() && has_room(); ++i) {
            write_added(delta_.added[i], entities.of(delta_.added[i]));
        }
        for (std::size_t i = 0; i < updated.size() && has_room(); ++i) {
            EntityChange entity = entities.of(updated[i]);
            write_updated(updated[i],
                          entities.is_added(updated[i]) ? EntityChange{{}, {}, entity.link} : std::move(entity));
        }
        out_.end_array();
    }

    /// `more` is the count of the members that the caller adds.
    void begin_entity(Operation operation, Id id, std::size_t more) {
        const auto name = delta_.names.find(id);
        out_.begin_object(2 + count_true({name != delta_.names.end()}) + more);
        text_member("operation", to_string(operation));
        id_member("entityId", id);
        if (name != delta_.names.end()) {
            text_member("entityName", name->second);
        }
    }

    void write_removed(Id id, const EntityChange& entity) {
        begin_entity(Operation::entity_removed, id, count_true({delta_.has_old_values}));
        if (delta_.has_old_values) {
            member("old", entity.before);
        }
        out_.end_object();
    }

    void write_added(Id id, const EntityChange& entity) {
        std::array<const Value*, property_count> values{};
        std::size_t count = 0;
        const std::span<const PropertyKey> keys = property_keys();
        for (std::size_t i = 0; i < keys.size(); ++i) {
            const Value* given = entity.after.find(keys[i].key);
            values[i] = given != nullptr || keys[i].unset.is_null() ? given : &keys[i].unset;
            count += count_true({values[i] != nullptr});
        }
        out_.begin_object(4);
        text_member("operation", to_string(Operation::entity_added));
        id_member("entityId", id);
        member("entityName", *values.front());
        out_.plain_key("entityData");
        out_.begin_object(3 + count);
        id_member("id", id);
        for (std::size_t i = 0; i < keys.size(); ++i) {
            if (values[i] != nullptr) {
                member(keys[i].key, *values[i]);
            }
        }
        member("children", Value::Array{});
        member("components", Value::Array{});
        out_.end_object();
        out_.end_object();
    }

    void write_updated(Id id, EntityChange entity) {
        begin_entity(Operation::entity_updated, id, 1 + count_true({!entity.before.empty()}));
        if (entity.link != nullptr && entity.link->after.parent != no_id) {
            entity.after["parentId"] = bits_of(entity.link->after.parent);
        }
        member("entityData", entity.after);
        if (!entity.before.empty()) {
            member("old", entity.before);
        }
        out_.end_object();
    }

    /// Those of the scene data, or else all the others.
    void write_values(bool of_data) {
        for (const ValueChange& change : delta_.values) {
            if ((change.section == Section::data) != of_data) {
                continue;
            }
            out_.begin_object(3 + count_true({change.before.has_value(), change.implied}));
            text_member(of_data ? "operation" : "section", of_data ? "scene_data_updated" : name_of(change.section));
            text_member("key", change.key);
            change.after ? member("value", *change.after) : member("deleted", true);
            if (change.before) {
                member("old", *change.before);
            }
            flag_member("implied", change.implied);
            out_.end_object();
        }
    }

    [[nodiscard]] std::size_t count_rows(Role role) const {
        std::size_t count = 0;
        for (const RowChanges& changes : delta_.rows) {
            count += changes.type().role == role ? changes.after.size() : 0;
        }
        return count;
    }

    void write_rows(Role role) {
        for (const RowChanges& changes : delta_.rows) {
            RowSource after{changes.after};
            RowSource before{changes.before};
            const std::size_t more =
                count_true({!changes.fields.empty(), changes.sparse, changes.implied, changes.before.type != nullptr});
            for (std::size_t row = 0; changes.type().role == role && row < changes.after.size() && has_room(); ++row) {
                role == Role::component ? begin_component(changes, after, row, more)
                                        : begin_resource(changes, after, row, more);
                end_row(changes, before, row);
            }
        }
    }

    void begin_component(const RowChanges& changes, RowSource& after, std::size_t row, std::size_t more) {
        constexpr std::array operations{Operation::component_added, Operation::component_updated,
                                        Operation::component_removed};
        const auto operation = static_cast<std::size_t>(changes.operation);
        const bool is_removal = changes.operation == RowOperation::removed;
        out_.begin_object((is_removal ? 3 : 4) + more);
        out_.repeat(entry_heads_[operation], [&] {
            text_member("operation", to_string(operations[operation]));
            out_.plain_key("entityId");
        });
        out_.number(bits_of(changes.after.ids[row]));
        text_member("componentType", changes.type().name);
        if (!is_removal) {
            out_.plain_key("componentData");
            write_component(changes, after, row);
        }
    }

    void begin_resource(const RowChanges& changes, RowSource& after, std::size_t row, std::size_t more) {
        const bool is_new = changes.operation == RowOperation::added;
        out_.begin_object(4 + count_true({is_new}) + more);
        text_member("operation", "scene_data_updated");
        text_member("key", changes.type().name);
        if (changes.operation == RowOperation::removed) {
            member("deleted", true);
            member("resource", Value::Object{});
            return;
        }
        out_.plain_key("value");
        write_data(changes, after, row);
        out_.plain_key("resource");
        out_.begin_object(2 + count_true({!changes.type().nested.empty()}));
        write_type(changes.type());
        out_.end_object();
        flag_member("added", is_new);
    }

    void end_row(const RowChanges& changes, RowSource& before, std::size_t row) {
        if (!changes.fields.empty()) {
            out_.plain_key("fields");
            write_array(out_, changes.fields, [&](const FieldPath& path) {
                write_array(out_, path, [&](const std::string& key) { out_.string(key); });
            });
        }
        flag_member("sparse", changes.sparse);
        flag_member("implied", changes.implied);
        if (changes.before.type) {
            out_.plain_key("old");
            write_component(changes, before, row);
        }
        out_.end_object();
    }

    void write_component(const RowChange& change, RowSource& source, std::size_t row) {
        out_.begin_object(3 + count_true({!source.table.type->nested.empty()}));
        out_.repeat(source.head, [&] {
            write_type(*source.table.type);
            out_.plain_key("data");
        });
        write_data(change, source, row);
        out_.end_object();
    }

    void write_type(const TableType& type) {
        text_member("type", type.name);
        member("version", type.version);
        if (!type.nested.empty()) {
            Value versions;
            for (const auto& [name, version] : type.nested) {
                versions[name] = version;
            }
            member("types", versions);
        }
    }

    void write_data(const RowChange& change, RowSource& source, std::size_t row) {
        if (!change.sparse && source.table.type->layout->kind == Kind::structure) {
            rows_.write(source.table, row, source.stencil);
        } else if (ByteReader in{source.table.row(row)};
                   source.table.type->is_dynamic() && ByteReader{in}.get<Mark>() != Mark::null) {
            write_encoded(out_, in, *this);
        } else {
            write_value(out_, mixer_.value_of(loose_row(source.table, row), change), *this);
        }
    }

    const DeltaData& delta_;
    const Limits& limits_;
    Writer& out_;
    /// By RowOperation.
    std::array<Bytes, 3> entry_heads_;
    RowPrinter<Writer> rows_{out_, *this};
    RowMixer mixer_;
};

} // namespace

void write_delta_document(const DeltaData& delta, const DeltaEncodeOptions& options, ByteWriter& out) {
    if (options.format == Format::msgpack) {
        MsgpackWriter msgpack{out};
        DeltaDocumentWriter{delta, options.limits, msgpack}.write();
        return;
    }
    JsonWriter json{out, options.pretty};
    DeltaDocumentWriter{delta, options.limits, json}.write();
    if (options.pretty) {
        out.put('\n');
    }
}

} // namespace keepsake::detail
