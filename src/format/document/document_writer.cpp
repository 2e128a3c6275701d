#include "format/document/document_writer.hpp"

#include "base/date_tools.hpp"
#include "base/processor.hpp"
#include "base/tasks.hpp"
#include "format/document/keys.hpp"
#include "format/document/outline.hpp"
#include "format/document/write_row.hpp"
#include "format/json/json_writer.hpp"
#include "format/msgpack/msgpack_writer.hpp"
#include "layout/value_codec.hpp"

#include <keepsake/guid.hpp>

namespace keepsake::detail {
namespace {

/// The entries of `componentTypeRegistry` or `resourceTypeRegistry`.
Value::Array type_registry(const SnapshotData& world, Role role) {
    Value::Array entries;
    const TableType* previous = nullptr;
    for (const Table* table : world.sorted_tables()) {
        const TableType& type = *table->type;
        // A typed table without rows only holds gaps, which mean nothing here.
        if (type.role != role || (table->size() == 0 && !type.is_dynamic())) {
            continue;
        }
        if (previous == nullptr || previous->name != type.name || previous->version != type.version) {
            entries.emplace_back(Value::Object{{"typeName", type.name}, {"version", type.version}});
        }
        for (const auto& [name, version] : table->nested_versions()) {
            entries.back()["types"][name] = version;
        }
        previous = &type;
    }
    return entries;
}

/// Scene data and resources together, by key.
Value scene_data(const SnapshotData& world) {
    Value data = world.data;
    for (const Table& table : world.tables) {
        if (table.type->role == Role::resource) {
            data[table.type->name] = row_value(table, 0);
        }
    }
    return sorted_by_key(std::move(data));
}

Value timestamp(const Date& time) {
    const std::optional<std::int64_t> milliseconds = multiply_add({time.seconds, time.nanoseconds / 1'000'000}, 1000);
    return milliseconds ? Value{*milliseconds} : Value{time};
}

using Members = std::vector<const Value::Object::Member*>;

/// The members that can stand beside the known keys of an object.
KEEPSAKE_NOINLINE Members beside(const Value& unknown, std::span<const std::string_view> known) {
    Members members;
    if (const auto* object = unknown.get_if<Value::Object>()) {
        for (const auto& member : *object) {
            if (std::ranges::find(known, member.first) == known.end() && is_utf8(member.first)) {
                members.push_back(&member);
            }
        }
    }
    return members;
}

/// What the writers of one document share.
struct DocumentSource {
    const SnapshotData& world;
    const Limits& limits;
    const Executor& executor;
    Outline outline{world};
    PropertyLookup names{world, Property::name};
    PropertyLookup tags{world, Property::tag};
    PropertyLookup orders{world, Property::update_order};
    PropertyLookup inactive{world, Property::inactive};
    PropertyLookup disabled{world, Property::disabled};
    PropertyLookup guids{world, Property::guid};
    PropertyLookup guid_texts{world, Property::guid_text};
    PropertyLookup unknown_keys{world, Property::unknown_keys};
};

template <class Writer>
class DocumentWriter {
public:
    DocumentWriter(const DocumentSource& source, Writer& out) : source_{source}, out_{out} {}

    void write() {
        Value::Object tail{{"componentTypeRegistry", type_registry(source_.world, Role::component)}};
        const auto add = [&](std::string_view key, Value value) {
            if (!value.empty()) {
                tail[key] = std::move(value);
            }
        };
        add("resourceTypeRegistry", type_registry(source_.world, Role::resource));
        add("sceneData", scene_data(source_.world));
        if (source_.world.time) {
            tail["timestamp"] = timestamp(*source_.world.time);
        }
        add("metadata", source_.world.metadata);
        Members members;
        for (const auto& member : tail) {
            members.push_back(&member);
        }
        std::ranges::copy(beside(source_.world.unknown_keys, top_keys), std::back_inserter(members));

        out_.begin_object(3 + members.size());
        out_.plain_key("name");
        out_.string(source_.world.name);
        out_.plain_key("version");
        out_.number(source_.world.scene_version);
        out_.plain_key("entities");
        write_entities();
        write_members(members);
        out_.end_object();
    }

    /// The guid in a reference. The id is enough, so a long spelling is not repeated for each.
    std::string operator()(Id id) const {
        constexpr std::uint64_t longest = 255;
        return source_.guid_texts.row(id).varint() <= longest ? guid_of(id) : std::string{};
    }

private:
    KEEPSAKE_NOINLINE std::string guid_of(Id id) const {
        const auto guid = source_.guids.row(id).template get<Guid>();
        const std::string_view text = source_.guid_texts.row(id).string().text();
        // The game may have given the entity another guid since the text was read.
        return !text.empty() && Guid::from_text(text) == guid ? std::string{text} : guid ? guid.to_string() : "";
    }

    void write_entities() {
        const std::span<const Outline::Position> roots = source_.outline.roots();
        out_.begin_array(roots.size());
        constexpr std::uint64_t bytes_per_entity = 100;
        if (!is_worth_sharing(source_.executor, source_.world.entities.size() * bytes_per_entity)) {
            write_trees(roots);
            out_.end_array();
            return;
        }
        // The first part goes where it belongs, and the others are appended to it.
        const Writer start = out_;
        std::array<Bytes, shared_parts> parts;
        run_in_parts(source_.executor, roots.size(), [&](std::size_t part, std::size_t first, std::size_t last) {
            if (part == 0) {
                write_trees(roots.first(last));
                return;
            }
            ByteWriter bytes{parts[part]};
            bytes.expect(roots.size() > shared_parts ? source_.world.entities.size() * bytes_per_entity : 0);
            Writer later = start.later_elements(bytes);
            DocumentWriter{source_, later}.write_trees(roots.subspan(first, last - first));
        });
        std::ranges::for_each(parts, [&](ByteView part) { out_.append(part); });
        out_.end_array();
    }

    /// Without recursion, so that the depth of a hierarchy costs no stack.
    void write_trees(std::span<const Outline::Position> roots) {
        struct Level {
            std::span<const Outline::Position> rest;
            Id parent;
        };
        std::vector<Level> levels{{roots, no_id}};
        while (!levels.empty() && out_.size() <= source_.limits.max_input_bytes) {
            Level& level = levels.back();
            if (level.rest.empty()) {
                levels.pop_back();
                if (!levels.empty()) {
                    out_.end_array();
                    end_entity(levels.back().parent);
                }
                continue;
            }
            const Outline::Position entity = level.rest.front();
            level.rest = level.rest.subspan(1);
            begin_entity(entity, level.parent != no_id);
            levels.push_back({source_.outline.children(entity), source_.world.entities[entity]});
        }
    }

    /// All but the children, and what follows them.
    KEEPSAKE_FLATTEN void begin_entity(Outline::Position entity, bool has_parent) {
        const Id id = source_.world.entities[entity];
        const std::string guid = source_.guids.has(id) ? guid_of(id) : std::string{};
        const bool has_unknown = source_.unknown_keys.has(id);
        if (has_unknown) {
            ByteReader row = source_.unknown_keys.row(id);
            unknown_ = decode_value(row);
        }
        const Value& unknown = unknown_;
        const Members members = has_unknown ? beside(unknown["entity"], entity_keys) : Members{};

        out_.begin_object(8 + (guid.empty() ? 0U : 1U) + (has_parent ? 1U : 0U) + members.size());
        out_.plain_key("id");
        out_.number(bits_of(id));
        if (!guid.empty()) {
            out_.plain_key("guid");
            out_.string(guid);
        }
        if (has_unknown || source_.names.has(id) || source_.tags.has(id) || source_.inactive.has(id) ||
            source_.disabled.has(id) || source_.orders.has(id)) {
            write_properties(id, members);
        } else {
            out_.repeat(default_properties_, [&] { write_properties(id, {}); });
        }
        write_array(out_, source_.outline.components(entity), [&](Outline::Cell cell) {
            const Table& table = *source_.outline.component_tables()[cell.table];
            write_component(table, cell,
                            has_unknown ? beside(unknown["components"][table.type->name], component_keys) : Members{});
        });
        out_.plain_key("children");
        out_.begin_array(source_.outline.children(entity).size());
    }

    /// Up to the key of the components.
    KEEPSAKE_NOINLINE void write_properties(Id id, const Members& unknown) {
        out_.plain_key("name");
        out_.string(source_.names.row(id).string().text());
        out_.plain_key("tag");
        out_.number(source_.tags.row(id).template get<std::int64_t>());
        out_.plain_key("active");
        out_.boolean(!source_.inactive.has(id));
        out_.plain_key("enabled");
        out_.boolean(!source_.disabled.has(id));
        out_.plain_key("updateOrder");
        out_.number(source_.orders.row(id).template get<std::int32_t>());
        write_members(unknown);
        out_.plain_key("components");
    }

    void end_entity(Id parent) {
        if (parent != no_id) {
            out_.plain_key("parentId");
            out_.number(bits_of(parent));
        }
        out_.end_object();
    }

    void write_component(const Table& table, Outline::Cell cell, const Members& unknown) {
        out_.begin_object(3 + unknown.size());
        out_.repeat(component_heads_[cell.table], [&] {
            out_.plain_key("type");
            out_.string(table.type->name);
            out_.plain_key("version");
            out_.number(table.type->version);
            out_.plain_key("data");
        });
        rows_.write(table, cell.row, stencils_[cell.table]);
        if (!unknown.empty()) {
            write_members(unknown);
        }
        out_.end_object();
    }

    KEEPSAKE_NOINLINE void write_members(const Members& members) {
        for (const auto* member : members) {
            out_.key(member->first);
            write_value(out_, member->second, *this);
        }
    }

    const DocumentSource& source_;
    Writer& out_;
    /// Of the entity that is being written, if it has any.
    Value unknown_;
    Bytes default_properties_;
    std::vector<Bytes> component_heads_ = std::vector<Bytes>(source_.outline.component_tables().size());
    std::vector<std::optional<Stencil>> stencils_{component_heads_.size()};
    RowPrinter<Writer> rows_{out_, *this};
};

} // namespace

void write_json(const SnapshotData& world, bool pretty, const Limits& limits, ByteWriter& out,
                const Executor& executor) {
    JsonWriter json{out, pretty};
    DocumentWriter{DocumentSource{world, limits, executor}, json}.write();
    if (pretty) {
        out.put('\n');
    }
}

void write_msgpack(const SnapshotData& world, const Limits& limits, ByteWriter& out, const Executor& executor) {
    MsgpackWriter msgpack{out};
    DocumentWriter{DocumentSource{world, limits, executor}, msgpack}.write();
}

} // namespace keepsake::detail
