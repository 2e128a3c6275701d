#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "delta/entity_changes.hpp"
#include "delta/loose_rows.hpp"
#include "format/delta/delta_document.hpp"
#include "format/delta/delta_formats.hpp"
#include "format/delta/property_log.hpp"
#include "format/document/data_document.hpp"
#include "format/document/marks.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/value_to_row.hpp"

#include <charconv>
#include <map>
#include <set>

namespace keepsake::detail {
namespace {

/// Gives a delta document its meaning, entry by entry.
class DeltaDocumentReader {
public:
    DeltaDocumentReader(DeltaDocument& document, Problems& problems) : document_{document}, problems_{problems} {}

    DeltaData read() {
        const Bytes head = encode_value(document_.head());
        const ObjectView top{ValueView{head}};
        delta_.to.version = get<std::uint64_t>(top, "version", 0);
        delta_.from.version = get<std::uint64_t>(top, "baseVersion", 0);
        delta_.scene_name = get<std::string>(top, "sceneName", "");
        const Result<std::optional<Date>> time = timestamp_of(top["timestamp"].value());
        time ? static_cast<void>(delta_.time = time->value_or(Date{})) : fail(time.error(), "timestamp");
        warn_of_unknown(top, {"version", "timestamp", "sceneName", "baseVersion", "entityChanges", "componentChanges",
                              "sceneDataChanges", "keepsake"});
        if (is_ours_) {
            const Trail::Step step{trail_, "keepsake"};
            read_our_part(ObjectView{top["keepsake"]});
        }
        each_entry(top, "entityChanges", [&](const ObjectView& entry) { read_entity(entry); });
        each_entry(top, "componentChanges", [&](const ObjectView& entry) { read_component(entry); });
        each_entry(top, "sceneDataChanges", [&](const ObjectView& entry) {
            entry.contains("resource") ? read_resource(entry) : read_value(entry, Section::data);
        });
        const IdIndex added{delta_.added};
        const IdIndex removed{delta_.removed};
        for (const auto& [child, link] : foreign_links_) {
            if (!removed.contains(child) || added.contains(child)) {
                delta_.links.push_back(link);
            }
        }
        properties_.finish(added, removed, rows_);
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

    void warn_of_unknown(const ObjectView& object, std::initializer_list<std::string_view> keys) {
        for (const auto& [key, member] : object.members()) {
            if (std::ranges::find(keys, key) == keys.end()) {
                problems_.warn_once(key,
                                    {ErrorCode::unknown_field, concat("unknown key ", quote(key), " is dropped",
                                                                      suggestion(key, keys, std::identity{}))},
                                    place(key));
            }
        }
    }

    template <class T>
    T get(const ObjectView& object, std::string_view key, std::optional<T> otherwise = std::nullopt) {
        const ValueView member = object[key];
        if (member.is_null() && otherwise) {
            return std::move(*otherwise);
        }
        Result<T> value = member.value().as<T>();
        if (!value.has_value()) {
            fail(value.error(), key);
            return {};
        }
        return std::move(*value);
    }

    Id optional_id(const ObjectView& object, std::string_view key) {
        return Id{get<std::uint64_t>(object, key, bits_of(no_id))};
    }
    Id entity_of(const ObjectView& entry) { return Id{get<std::uint64_t>(entry, "entityId")}; }

    /// Visits the elements of a list, which must be objects or else arrays. A long one is the document's to read.
    void each(const ObjectView& object, std::string_view key, Mark wanted, bool is_long,
              FunctionRef<void(ValueView)> visit) {
        const ValueView list = object[key];
        if (list.mark() != Mark::array) {
            if (!list.is_null()) {
                fail(mismatch("an array", list.value()), key);
            }
            return;
        }
        const Trail::Step step{trail_, key};
        std::size_t index = 0;
        const auto take = [&](ValueView element) {
            const Trail::Step inner{trail_, index++};
            element.mark() == wanted
                ? visit(element)
                : fail(mismatch(wanted == Mark::object ? "an object" : "an array", element.value()));
            return !problems_.stopped();
        };
        ByteReader in = list.content();
        for (std::size_t left = in.count(); left != 0 && !problems_.stopped(); --left) {
            take(ValueView::take(in));
        }
        if (is_long && !problems_.stopped()) {
            document_.read_list(key, take);
        }
    }

    void each_entry(const ObjectView& object, std::string_view key, FunctionRef<void(const ObjectView&)> visit) {
        each(object, key, Mark::object, true, [&](ValueView entry) { visit(ObjectView{entry}); });
    }

    void read_our_part(const ObjectView& ours) {
        delta_.scene_version = get<std::uint32_t>(ours, "sceneVersion", 0);
        delta_.has_old_values = get<bool>(ours, "oldValues", false);
        const auto stream = get<std::string>(ours, "stream", "");
        const auto parse = [&](std::size_t at, auto& number) {
            const char* end = stream.data() + at + 2 * sizeof number;
            return std::from_chars(stream.data() + at, end, number, 16).ptr == end;
        };
        if (!stream.empty() && !(stream.size() == 34 && parse(0, delta_.stream) && parse(17, delta_.from.mark) &&
                                 parse(26, delta_.to.mark))) {
            fail(mismatch("16, 8 and 8 hex digits between hyphens", ours["stream"].value()), "stream");
        }
        each_entry(ours, "links", [&](const ObjectView& entry) {
            const auto seat = [&](const ObjectView& object) {
                return Seat{optional_id(object, "parentId"), optional_id(object, "previousId")};
            };
            delta_.links.push_back({entity_of(entry), seat(entry), seat(ObjectView{entry["old"]}),
                                    get<bool>(entry, "moved", true), entry.contains("previousId")});
        });
        each_entry(ours, "sceneChanges", [&](const ObjectView& entry) {
            constexpr std::array sections{Section::metadata, Section::unknown_keys, Section::scene};
            const auto section = std::ranges::find(sections, get<std::string>(entry, "section"), name_of);
            section != sections.end()
                ? read_value(entry, *section)
                : fail(mismatch(R"("metadata", "document" or "scene")", entry["section"].value()), "section");
        });
    }

    /// Without a type for a property at its default.
    LooseRow property_row(const PropertyKey& known, const Value& value) {
        if (value.is_null() || value == known.unset) {
            return {};
        }
        LooseRow row{property_type(known.property)};
        const auto report = [&](const Fault& fault, ValueToRow::Severity, std::string_view) {
            fail(fault.error, known.key);
        };
        if (!row.type->layout->is_tag()) {
            ByteWriter out{row.bytes};
            ValueToRow{out, {}, report}.write(*row.type->layout, value);
        } else if (value != false) {
            fail(mismatch("true or false", value), known.key);
        }
        return row;
    }

    /// Members of `implied` take the place of those of `after`.
    void read_properties(Id id, const ObjectView& after, Value::Object implied, const ObjectView& before, bool is_new) {
        if (const std::string_view text = after["guid"].text(); !is_ours_ && !text.empty()) {
            const std::string uuid = Guid::from_text(text).to_string();
            implied["guidText"] = uuid != text ? Value{text} : Value{};
            implied["guid"] = uuid;
        }
        for (const PropertyKey& known : property_keys()) {
            const Value* preset = implied.find(known.key);
            const ValueView* given = after.find(known.key);
            const LooseRow row = preset != nullptr  ? property_row(known, *preset)
                                 : given != nullptr ? property_row(known, given->value())
                                                    : LooseRow{};
            const LooseRow old = delta_.has_old_values ? property_row(known, before[known.key].value()) : LooseRow{};
            const bool had_it =
                delta_.has_old_values ? old.type != nullptr : !is_new && (preset != nullptr || given != nullptr);
            if (row.type || had_it) {
                properties_.note(known.property, id,
                                 !row.type ? RowOperation::removed
                                 : had_it  ? RowOperation::updated
                                           : RowOperation::added,
                                 row, old);
            }
        }
    }

    void read_entity(const ObjectView& entry) {
        warn_of_unknown(entry, {"operation", "entityId", "entityName", "entityData", "old"});
        const Id id = entity_of(entry);
        const std::string_view operation = entry["operation"].text();
        const bool is_new = operation == "entity_added";
        const ValueView given = entry["entityData"];
        if (given.mark() != Mark::object && !given.is_null()) {
            return fail(mismatch("an object", given.value()), "entityData");
        }
        const ObjectView data{given};
        Value::Object implied;
        if (auto name = get<std::string>(entry, "entityName", ""); !name.empty()) {
            if (is_new && !data.contains("name")) {
                implied["name"] = name;
            }
            // It only labels the entity's changes, and each of them gets a copy.
            constexpr std::size_t longest_label = 1024;
            if (name.size() <= longest_label) {
                delta_.names.insert_or_assign(delta_.names.end(), id, std::move(name));
            }
        }
        const ObjectView old{entry["old"]};
        if (operation == "entity_removed") {
            delta_.removed.push_back(id);
            return read_properties(id, ObjectView{{}}, {}, old, false);
        }
        if (!is_new && operation != "entity_updated") {
            return fail(mismatch(R"("entity_added", "entity_removed" or "entity_updated")", entry["operation"].value()),
                        "operation");
        }
        if (is_new) {
            delta_.added.push_back(id);
        }
        const Trail::Step step{trail_, "entityData"};
        warn_of_unknown(data, {"id", "name", "tag", "active", "enabled", "updateOrder", "guid", "guidText",
                               "unknownKeys", "parentId", "components", "children"});
        if (data["children"].size() != 0) {
            fail({ErrorCode::malformed, "each child needs an entity_added of its own"}, "children");
        }
        each(data, "components", Mark::object, false,
             [&](ValueView component) { add_component(id, {{}, row_of(Role::component, ObjectView{component})}); });
        if (const Id parent = optional_id(data, "parentId"); !is_ours_ && (parent != no_id || !is_new)) {
            claim_parent(id, parent);
        }
        read_properties(id, data, std::move(implied), old, is_new);
    }

    /// By the entries so far. Only a `Hierarchy` asks, so the sets catch up here.
    bool is_gone(Id id) {
        for (; removed_seen_ < delta_.removed.size(); ++removed_seen_) {
            removed_.insert(delta_.removed[removed_seen_]);
        }
        for (; !removed_.empty() && added_seen_ < delta_.added.size(); ++added_seen_) {
            added_.insert(delta_.added[added_seen_]);
        }
        return removed_.contains(id) && !added_.contains(id);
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
        claim_parent(id, optional_id(ObjectView{ValueView{change.after.bytes}}, "parentId"));
        Id previous = no_id;
        for (const Value& number : *children) {
            const Result<std::uint64_t> child = number.as<std::uint64_t>();
            if (!child) {
                fail(child.error(), "componentData");
            }
            if (child && !is_gone(Id{*child})) {
                foreign_links_[Id{*child}] = {Id{*child}, {id, std::exchange(previous, Id{*child})}, {}, true};
            }
        }
        return true;
    }

    /// Null after an error.
    TableTypePtr type_of(Role role, const ObjectView& component) {
        constexpr std::array<std::string_view, 3> keys{"type", "version", "types"};
        spelling_.assign(1, static_cast<char>(role));
        for (const std::string_view key : keys) {
            spelling_ += component[key].bytes().text();
        }
        TableTypePtr& known = types_[spelling_];
        if (!known) {
            Value head;
            for (const std::string_view key : keys) {
                head[key] = component[key].value();
            }
            const Result<TableTypePtr> type = type_of_document(role, head);
            type ? static_cast<void>(known = *type) : fail(type.error());
        }
        return known;
    }

    LooseRow row_of(Role role, const ObjectView& component, ValueView data) {
        return {type_of(role, component), data.is_null() ? encode_value(Value::Object{}) : to_bytes(data.bytes())};
    }
    LooseRow row_of(Role role, const ObjectView& component) { return row_of(role, component, component["data"]); }

    const TableTypePtr& removal_of(Role role, const std::string& name) {
        if (!removal_ || removal_->role != role || removal_->name != name) {
            removal_ = removal_type(role, name);
        }
        return removal_;
    }

    void add_component(Id id, const LooseChange& change) {
        if (change.after.type && !take_hierarchy(id, change)) {
            rows_.add(id, change);
        }
    }

    FieldPath read_path(ValueView keys) {
        FieldPath path;
        bool are_keys = true;
        ByteReader in = keys.content();
        for (std::size_t left = in.count(); left != 0; --left) {
            const ValueView key = ValueView::take(in);
            const std::string& text = path.emplace_back(key.value().as<std::string>().value_or(""));
            are_keys = are_keys && (key.mark() == Mark::string || key.value() == text);
        }
        if (path.empty() || path.size() > problems_.limits().max_nesting || !are_keys) {
            fail(mismatch("the keys that lead to a field", keys.value()));
        }
        return path;
    }

    LooseChange read_change(const ObjectView& entry, RowOperation operation, Role role, const std::string& name) {
        LooseChange change{{operation, {}, get<bool>(entry, "sparse", false), get<bool>(entry, "implied", false)}};
        each(entry, "fields", Mark::array, false, [&](ValueView keys) { change.fields.push_back(read_path(keys)); });
        if (!is_name(name) || (operation != RowOperation::updated && !change.fields.empty()) ||
            (change.sparse && change.fields.empty())) {
            fail({ErrorCode::malformed, is_name(name) ? R"("fields" is for an update, and "sparse" needs it)"
                                                      : "a type's name has 1 to 255 bytes of UTF-8"});
        }
        const auto row = [&](std::string_view key) {
            const Trail::Step step{trail_, key};
            const ObjectView object{entry[key]};
            LooseRow read = row_of(role, object, key == "resource" ? entry["value"] : object["data"]);
            if (read.type && read.type->name != name) {
                fail(mismatch(quote(name), object["type"].value()), "type");
            }
            return read;
        };
        change.after = operation == RowOperation::removed ? LooseRow{removal_of(role, name)}
                                                          : row(role == Role::resource ? "resource" : "componentData");
        change.before = delta_.has_old_values && operation != RowOperation::added ? row("old") : LooseRow{};
        if (!change.fields.empty() && change.before.type && change.after.type &&
            !same_versions(*change.before.type, *change.after.type)) {
            fail({ErrorCode::malformed, R"(an update with "fields" cannot change the version)"});
        }
        return problems_.failed() ? LooseChange{} : std::move(change);
    }

    void read_component(const ObjectView& entry) {
        warn_of_unknown(
            entry, {"operation", "entityId", "componentType", "componentData", "fields", "sparse", "implied", "old"});
        constexpr std::array<std::string_view, 3> operations{"component_added", "component_updated",
                                                             "component_removed"};
        const auto found = std::ranges::find(operations, entry["operation"].value().as<std::string>().value_or(""));
        if (found == operations.end()) {
            return fail(mismatch(R"("component_added", "component_removed" or "component_updated")",
                                 entry["operation"].value()),
                        "operation");
        }
        const Id id = entity_of(entry);
        add_component(id, read_change(entry, static_cast<RowOperation>(found - operations.begin()), Role::component,
                                      get<std::string>(entry, "componentType")));
    }

    void read_resource(const ObjectView& entry) {
        const RowOperation operation = get<bool>(entry, "deleted", false) ? RowOperation::removed
                                       : get<bool>(entry, "added", false) ? RowOperation::added
                                                                          : RowOperation::updated;
        if (const LooseChange change = read_change(entry, operation, Role::resource, get<std::string>(entry, "key"));
            change.after.type) {
            rows_.add(no_id, change);
        }
    }

    void read_value(const ObjectView& entry, Section section) {
        warn_of_unknown(entry, {"operation", "section", "key", "value", "deleted", "old", "implied"});
        const auto copy = [&](std::string_view key) {
            return entry.contains(key) ? std::optional{entry[key].value()} : std::nullopt;
        };
        const bool deleted = get<bool>(entry, "deleted", false);
        if (!deleted && !entry.contains("value")) {
            fail({ErrorCode::malformed, R"(it needs a "value", or "deleted": true)"});
        }
        delta_.values.push_back({section, get<std::string>(entry, "key"), deleted ? std::nullopt : copy("value"),
                                 delta_.has_old_values ? copy("old") : std::nullopt,
                                 get<bool>(entry, "implied", false)});
    }

    DeltaDocument& document_;
    Problems& problems_;
    /// Else it is ESEngine's, which tells the hierarchy in other ways.
    const bool is_ours_ = document_.head().contains("keepsake");
    Trail trail_;
    DeltaData delta_;
    RowChangesBuilder rows_;
    PropertyLog properties_{delta_};
    /// By their role, and the bytes that spell them.
    std::map<std::string, TableTypePtr> types_;
    std::string spelling_;
    TableTypePtr removal_;
    std::map<Id, Link> foreign_links_;
    std::set<Id> added_;
    std::set<Id> removed_;
    std::size_t added_seen_ = 0;
    std::size_t removed_seen_ = 0;
};

} // namespace

DeltaData read_delta_document(ByteView input, Decoded& source, Problems& problems) {
    const std::unique_ptr<DeltaDocument> document = DeltaDocument::open(input, source, problems);
    if (document && kind_of_document(document->head()) != FileKind::delta) {
        problems.stop(wrong_document(FileKind::delta, document->head()));
    }
    return problems.failed() ? DeltaData{} : DeltaDocumentReader{*document, problems}.read();
}

} // namespace keepsake::detail
