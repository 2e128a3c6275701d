#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "delta/entity_changes.hpp"
#include "delta/loose_rows.hpp"
#include "format/delta/delta_formats.hpp"
#include "format/document/data_document.hpp"
#include "format/document/marks.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/value_to_row.hpp"

#include <charconv>
#include <set>

namespace keepsake::detail {
namespace {

class DocumentReader {
public:
    DocumentReader(const Value& document, Problems& problems) : document_{document}, problems_{problems} {}

    DeltaData read() {
        delta_.to.version = get<std::uint64_t>(document_, "version", 0);
        delta_.from.version = get<std::uint64_t>(document_, "baseVersion", 0);
        delta_.scene_name = get<std::string>(document_, "sceneName", "");
        const Result<std::optional<Date>> time = timestamp_of(document_["timestamp"]);
        time ? static_cast<void>(delta_.time = time->value_or(Date{})) : fail(time.error(), "timestamp");
        warn_of_unknown(document_, {"version", "timestamp", "sceneName", "baseVersion", "entityChanges",
                                    "componentChanges", "sceneDataChanges", "keepsake"});
        if (is_ours_) {
            const Trail::Step step{trail_, "keepsake"};
            read_our_part(document_["keepsake"]);
        }
        each(document_, "entityChanges", [&](const Value& entry) { read_entity(entry); });
        each(document_, "componentChanges", [&](const Value& entry) { read_component(entry); });
        each(document_, "sceneDataChanges", [&](const Value& entry) {
            entry.contains("resource") ? read_resource(entry) : read_value(entry, Section::data);
        });
        for (const auto& [child, link] : foreign_links_) {
            if (!removed_.contains(child) || added_.contains(child)) {
                delta_.links.push_back(link);
            }
        }
        for (const auto& [key, change] : properties_) {
            rows_.add(std::get<Id>(key), change);
        }
        delta_.rows = rows_.finish();
        return std::move(delta_);
    }

private:
    [[nodiscard]] Place place(std::string_view key) const {
        Place place{0, no_id, "delta", trail_.path()};
        if (!key.empty()) {
            place.path.emplace_back(std::string{key});
        }
        return place;
    }

    void fail(Error error, std::string_view key = {}) { problems_.fail(std::move(error), place(key)); }

    void warn_of_unknown(const Value& object, std::initializer_list<std::string_view> keys) {
        for_each_child(object, [&](const Value&, const PathStepView& step) {
            if (const auto key = std::get<std::string_view>(step); std::ranges::find(keys, key) == keys.end()) {
                problems_.warn_once(key,
                                    {ErrorCode::unknown_field, concat("unknown key ", quote(key), " is dropped",
                                                                      suggestion(key, keys, std::identity{}))},
                                    place(key));
            }
        });
    }

    template <class T>
    T get(const Value& object, std::string_view key, std::optional<T> otherwise = std::nullopt) {
        const Result<T> value = object[key].is_null() && otherwise ? Result<T>{*otherwise} : object[key].as<T>();
        if (!value.has_value()) {
            fail(value.error(), key);
        }
        return value.value_or({});
    }

    Id optional_id(const Value& object, std::string_view key) {
        return Id{get<std::uint64_t>(object, key, bits_of(no_id))};
    }
    Id entity_of(const Value& entry) { return Id{get<std::uint64_t>(entry, "entityId")}; }

    template <class Visit>
    void each(const Value& object, std::string_view key, Visit visit, Value::Kind kind = Value::Kind::object) {
        const Value& list = object[key];
        if (list.kind() != Value::Kind::array && !list.is_null()) {
            fail(mismatch("an array", list), key);
        }
        const Trail::Step step{trail_, key};
        for (std::size_t i = 0; i < list.size() && !problems_.stopped(); ++i) {
            const Trail::Step element{trail_, i};
            list[i].kind() == kind ? visit(list[i])
                                   : fail(mismatch(kind == Value::Kind::object ? "an object" : "an array", list[i]));
        }
    }

    void read_our_part(const Value& ours) {
        delta_.scene_version = get<std::uint32_t>(ours, "sceneVersion", 0);
        delta_.has_old_values = get<bool>(ours, "oldValues", false);
        const auto stream = get<std::string>(ours, "stream", "");
        const auto parse = [&](std::size_t at, auto& number) {
            const char* end = stream.data() + at + 2 * sizeof number;
            return std::from_chars(stream.data() + at, end, number, 16).ptr == end;
        };
        if (!stream.empty() && !(stream.size() == 34 && parse(0, delta_.stream) && parse(17, delta_.from.mark) &&
                                 parse(26, delta_.to.mark))) {
            fail(mismatch("16, 8 and 8 hex digits between hyphens", ours["stream"]), "stream");
        }
        each(ours, "links", [&](const Value& entry) {
            const auto seat = [&](const Value& object) {
                return Seat{optional_id(object, "parentId"), optional_id(object, "previousId")};
            };
            delta_.links.push_back({entity_of(entry), seat(entry), seat(entry["old"]), get<bool>(entry, "moved", true),
                                    entry.contains("previousId")});
        });
        each(ours, "sceneChanges", [&](const Value& entry) {
            constexpr std::array sections{Section::metadata, Section::unknown_keys, Section::scene};
            const auto section = std::ranges::find(sections, get<std::string>(entry, "section"), name_of);
            section != sections.end()
                ? read_value(entry, *section)
                : fail(mismatch(R"("metadata", "document" or "scene")", entry["section"]), "section");
        });
    }

    /// Without a type for a property at its default.
    LooseRow property_row(const PropertyKey& known, const Value* value) {
        if (value == nullptr || value->is_null() || *value == known.unset) {
            return {};
        }
        LooseRow row{property_type(known.property)};
        const auto report = [&](const Fault& fault, ValueToRow::Severity, std::string_view) {
            fail(fault.error, known.key);
        };
        ByteWriter out{row.bytes};
        if (!row.type->layout->is_tag()) {
            ValueToRow{out, {}, report}.write(*row.type->layout, *value);
        } else if (*value != false) {
            fail(mismatch("true or false", *value), known.key);
        }
        return {row.type, to_bytes(out.since(0))};
    }

    void read_properties(Id id, Value after, const Value& before, bool is_new) {
        if (const auto* text = std::as_const(after)["guid"].get_if<std::string>();
            text != nullptr && !is_ours_ && !text->empty()) {
            const std::string uuid = Guid::from_text(*text).to_string();
            after["guidText"] = uuid != *text ? Value{*text} : Value{};
            after["guid"] = uuid;
        }
        for (const PropertyKey& known : property_keys()) {
            const Value* given = after.find(known.key);
            LooseChange change{{},
                               property_row(known, given),
                               delta_.has_old_values ? property_row(known, before.find(known.key)) : LooseRow{}};
            const bool had_it = delta_.has_old_values ? change.before.type != nullptr : !is_new && given != nullptr;
            change.operation = !change.after.type ? RowOperation::removed
                               : had_it           ? RowOperation::updated
                                                  : RowOperation::added;
            if (change.after.type || had_it) {
                change.after.type = change.after.type
                                        ? change.after.type
                                        : removal_type(Role::property, property_type(known.property)->name);
                properties_.insert_or_assign({known.property, id, removed_.contains(id) && !added_.contains(id)},
                                             std::move(change));
            }
        }
    }

    void read_entity(const Value& entry) {
        warn_of_unknown(entry, {"operation", "entityId", "entityName", "entityData", "old"});
        const Id id = entity_of(entry);
        const Value& operation = entry["operation"];
        const bool is_new = operation == "entity_added";
        Value data = entry["entityData"].is_null() ? Value::Object{} : entry["entityData"];
        if (data.kind() != Value::Kind::object) {
            return fail(mismatch("an object", data), "entityData");
        }
        if (auto name = get<std::string>(entry, "entityName", ""); !name.empty()) {
            if (is_new && !data.contains("name")) {
                data["name"] = name;
            }
            // It only labels the entity's changes, and each of them gets a copy.
            constexpr std::size_t longest_label = 1024;
            if (name.size() <= longest_label) {
                delta_.names[id] = std::move(name);
            }
        }
        if (operation == "entity_removed") {
            delta_.removed.push_back(id);
            removed_.insert(id);
            return read_properties(id, Value::Object{}, entry["old"], false);
        }
        if (!is_new && operation != "entity_updated") {
            return fail(mismatch(R"("entity_added", "entity_removed" or "entity_updated")", operation), "operation");
        }
        if (is_new) {
            delta_.added.push_back(id);
            added_.insert(id);
        }
        const Trail::Step step{trail_, "entityData"};
        warn_of_unknown(data, {"id", "name", "tag", "active", "enabled", "updateOrder", "guid", "guidText",
                               "unknownKeys", "parentId", "components", "children"});
        if (!data["children"].empty()) {
            fail({ErrorCode::malformed, "each child needs an entity_added of its own"}, "children");
        }
        each(data, "components",
             [&](const Value& component) { add_component(id, {{}, row_of(Role::component, component)}); });
        if (const Id parent = optional_id(data, "parentId"); !is_ours_ && (parent != no_id || !is_new)) {
            claim_parent(id, parent);
        }
        read_properties(id, std::move(data), entry["old"], is_new);
    }

    void claim_parent(Id child, Id parent) {
        if (Link& link = foreign_links_[child]; link.child == no_id || link.after.parent != parent) {
            link = {child, {parent}, {}, true, false};
        }
    }

    /// ESEngine 2.11.2 repeats the hierarchy as a component. It also has the order of the children.
    bool take_hierarchy(Id id, const LooseChange& change) {
        if (is_ours_ || change.after.type->name != "Hierarchy") {
            return false;
        }
        if (change.operation == RowOperation::removed) {
            claim_parent(id, no_id);
            return true;
        }
        const Value data = decode_value(change.after.bytes);
        const auto* children = data["childIds"].get_if<Value::Array>();
        if (data.size() != 2 || children == nullptr || !data.contains("parentId")) {
            return false;
        }
        claim_parent(id, optional_id(data, "parentId"));
        Id previous = no_id;
        for (const Value& number : *children) {
            const Result<std::uint64_t> child = number.as<std::uint64_t>();
            if (!child) {
                fail(child.error(), "componentData");
            }
            if (child && (!removed_.contains(Id{*child}) || added_.contains(Id{*child}))) {
                foreign_links_[Id{*child}] = {Id{*child}, {id, std::exchange(previous, Id{*child})}, {}, true};
            }
        }
        return true;
    }

    LooseRow row_of(Role role, const Value& object) {
        const Result<TableTypePtr> type = type_of_document(role, object);
        if (!type) {
            fail(type.error());
        }
        return {type.value_or(nullptr), encode_value(object["data"].is_null() ? Value::Object{} : object["data"])};
    }

    void add_component(Id id, const LooseChange& change) {
        if (change.after.type && !take_hierarchy(id, change)) {
            rows_.add(id, change);
        }
    }

    /// `given` is the new row, in the shape of a component.
    LooseChange read_change(const Value& entry, RowOperation operation, Role role, const std::string& name,
                            const Value& given, std::string_view given_key) {
        LooseChange change{{operation, {}, get<bool>(entry, "sparse", false), get<bool>(entry, "implied", false)}};
        each(
            entry, "fields",
            [&](const Value& keys) {
                FieldPath& path = change.fields.emplace_back();
                for (std::size_t i = 0; i < keys.size(); ++i) {
                    path.push_back(keys[i].as<std::string>().value_or(""));
                }
                if (path.empty() || path.size() > problems_.limits().max_nesting ||
                    keys != Value::Array{path.begin(), path.end()}) {
                    fail(mismatch("the keys that lead to a field", keys));
                }
            },
            Value::Kind::array);
        if (!is_name(name) || (operation != RowOperation::updated && !change.fields.empty()) ||
            (change.sparse && change.fields.empty())) {
            fail({ErrorCode::malformed, is_name(name) ? R"("fields" is for an update, and "sparse" needs it)"
                                                      : "a type's name has 1 to 255 bytes of UTF-8"});
        }
        const auto row = [&](const Value& object, std::string_view key) {
            const Trail::Step step{trail_, key};
            LooseRow read = row_of(role, object);
            if (read.type && read.type->name != name) {
                fail(mismatch(quote(name), object["type"]), "type");
            }
            return read;
        };
        change.after = operation == RowOperation::removed ? LooseRow{removal_type(role, name)} : row(given, given_key);
        change.before =
            delta_.has_old_values && operation != RowOperation::added ? row(entry["old"], "old") : LooseRow{};
        if (!change.fields.empty() && change.before.type && change.after.type &&
            !same_versions(*change.before.type, *change.after.type)) {
            fail({ErrorCode::malformed, R"(an update with "fields" cannot change the version)"});
        }
        return problems_.failed() ? LooseChange{} : std::move(change);
    }

    void read_component(const Value& entry) {
        warn_of_unknown(
            entry, {"operation", "entityId", "componentType", "componentData", "fields", "sparse", "implied", "old"});
        constexpr std::array<std::string_view, 3> operations{"component_added", "component_updated",
                                                             "component_removed"};
        const auto found = std::ranges::find(operations, entry["operation"].as<std::string>().value_or(""));
        if (found == operations.end()) {
            return fail(
                mismatch(R"("component_added", "component_removed" or "component_updated")", entry["operation"]),
                "operation");
        }
        const Id id = entity_of(entry);
        add_component(id,
                      read_change(entry, static_cast<RowOperation>(found - operations.begin()), Role::component,
                                  get<std::string>(entry, "componentType"), entry["componentData"], "componentData"));
    }

    void read_resource(const Value& entry) {
        const RowOperation operation = get<bool>(entry, "deleted", false) ? RowOperation::removed
                                       : get<bool>(entry, "added", false) ? RowOperation::added
                                                                          : RowOperation::updated;
        Value given = entry["resource"].kind() == Value::Kind::object ? entry["resource"] : Value{};
        given["data"] = entry["value"];
        if (const LooseChange change =
                read_change(entry, operation, Role::resource, get<std::string>(entry, "key"), given, "resource");
            change.after.type) {
            rows_.add(no_id, change);
        }
    }

    void read_value(const Value& entry, Section section) {
        warn_of_unknown(entry, {"operation", "section", "key", "value", "deleted", "old", "implied"});
        const auto copy = [&](std::string_view key) {
            return entry.contains(key) ? std::optional{entry[key]} : std::nullopt;
        };
        const bool deleted = get<bool>(entry, "deleted", false);
        if (!deleted && !entry.contains("value")) {
            fail({ErrorCode::malformed, R"(it needs a "value", or "deleted": true)"});
        }
        delta_.values.push_back({section, get<std::string>(entry, "key"), deleted ? std::nullopt : copy("value"),
                                 delta_.has_old_values ? copy("old") : std::nullopt,
                                 get<bool>(entry, "implied", false)});
    }

    const Value& document_;
    Problems& problems_;
    /// Else it is ESEngine's, which tells the hierarchy in other ways.
    const bool is_ours_ = document_.contains("keepsake");
    Trail trail_;
    DeltaData delta_;
    RowChangesBuilder rows_;
    std::set<Id> added_;
    std::set<Id> removed_;
    std::map<Id, Link> foreign_links_;
    /// The last word on each counts. The flag marks those that go with their entity.
    std::map<std::tuple<Property, Id, bool>, LooseChange> properties_;
};

} // namespace

DeltaData read_delta_document(const Value& document, Problems& problems) {
    return DocumentReader{document, problems}.read();
}

} // namespace keepsake::detail
