#include "format/document/document_writer.hpp"

#include "base/date_tools.hpp"
#include "base/processor.hpp"
#include "base/tasks.hpp"
#include "format/document/keys.hpp"
#include "format/document/outline.hpp"
#include "format/document/write_encoded.hpp"
#include "format/document/write_row.hpp"
#include "format/json/json_writer.hpp"
#include "format/msgpack/msgpack_writer.hpp"
#include "layout/value_codec.hpp"

#include <keepsake/guid.hpp>

namespace keepsake::detail {
namespace {

/// The tables that `componentTypeRegistry` or `resourceTypeRegistry` lists, by name and version.
std::vector<const Table*> listed_tables(const SnapshotData& world, Role role) {
    std::vector<const Table*> tables = world.sorted_tables();
    // A typed table without rows only holds gaps, which mean nothing here.
    std::erase_if(tables, [&](const Table* table) {
        return table->type->role != role || (table->size() == 0 && !table->type->is_dynamic());
    });
    return tables;
}

/// A key of the scene data, or a resource.
struct SceneDatum {
    std::string_view key;
    const Value* value = nullptr;
    const Table* resource = nullptr;
};

/// By key. A resource takes the place of scene data under its name.
std::vector<SceneDatum> scene_data(const SnapshotData& world) {
    std::vector<SceneDatum> data;
    for (const Table& table : world.tables) {
        if (table.type->role == Role::resource) {
            data.push_back({table.type->name, nullptr, &table});
        }
    }
    if (const auto* object = world.data.get_if<Value::Object>()) {
        for (const auto& [key, value] : *object) {
            data.push_back({key, &value});
        }
    }
    std::ranges::stable_sort(data, {}, &SceneDatum::key);
    data.erase(std::ranges::unique(data, {}, &SceneDatum::key).begin(), data.end());
    return data;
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
        const SnapshotData& world = source_.world;
        const std::vector<const Table*> resources = listed_tables(world, Role::resource);
        const std::vector<SceneDatum> data = scene_data(world);
        const Members unknown = beside(world.unknown_keys, top_keys);
        const std::array has{!resources.empty(), !data.empty(), world.time.has_value(), !world.metadata.empty()};

        out_.begin_object(4 + static_cast<std::size_t>(std::ranges::count(has, true)) + unknown.size());
        out_.plain_key("name");
        out_.string(source_.world.name);
        out_.plain_key("version");
        out_.number(source_.world.scene_version);
        out_.plain_key("entities");
        write_entities();
        write_registry("componentTypeRegistry", listed_tables(world, Role::component));
        if (!resources.empty()) {
            write_registry("resourceTypeRegistry", resources);
        }
        if (!data.empty()) {
            write_scene_data(data);
        }
        if (world.time) {
            out_.plain_key("timestamp");
            write_value(out_, timestamp(*world.time), *this);
        }
        if (!world.metadata.empty()) {
            out_.plain_key("metadata");
            write_value(out_, world.metadata, *this);
        }
        write_members(unknown);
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

    /// One entry for the tables of each name and version.
    void write_registry(std::string_view key, const std::vector<const Table*>& tables) {
        std::vector<std::span<const Table* const>> entries;
        for (const Table* const& table : tables) {
            const TableType* previous = entries.empty() ? nullptr : entries.back().front()->type.get();
            if (previous != nullptr && previous->name == table->type->name &&
                previous->version == table->type->version) {
                entries.back() = {entries.back().data(), entries.back().size() + 1};
            } else {
                entries.emplace_back(&table, 1);
            }
        }
        out_.plain_key(key);
        write_array(out_, entries, [&](std::span<const Table* const> alike) {
            Value entry =
                Value::Object{{"typeName", alike.front()->type->name}, {"version", alike.front()->type->version}};
            for (const Table* table : alike) {
                for (const auto& [name, version] : table->nested_versions()) {
                    entry["types"][name] = version;
                }
            }
            write_value(out_, entry, *this);
        });
    }

    void write_scene_data(const std::vector<SceneDatum>& data) {
        const auto write_datum = [&](const SceneDatum& datum) {
            std::optional<Stencil> none;
            datum.resource != nullptr ? write_row(*datum.resource, 0, none) : write_value(out_, *datum.value, *this);
        };
        out_.plain_key("sceneData");
        if (std::ranges::all_of(data, is_ordinary_key, &SceneDatum::key)) {
            out_.begin_object(data.size());
            for (const SceneDatum& datum : data) {
                out_.key(datum.key);
                write_datum(datum);
            }
            out_.end_object();
            return;
        }
        write_marked(out_, "Object", [&] {
            write_array(out_, data, [&](const SceneDatum& datum) {
                out_.begin_array(2);
                out_.string(datum.key);
                write_datum(datum);
                out_.end_array();
            });
        });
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
        write_row(table, cell.row, stencils_[cell.table]);
        if (!unknown.empty()) {
            write_members(unknown);
        }
        out_.end_object();
    }

    void write_row(const Table& table, std::size_t row, std::optional<Stencil>& stencil) {
        table.type->is_dynamic() && table.unknown_fields.empty() ? write_dynamic(table.row(row))
                                                                 : rows_.write(table, row, stencil);
    }

    KEEPSAKE_NOINLINE void write_dynamic(ByteView row) {
        ByteReader in{row};
        write_encoded(out_, in, *this);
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
