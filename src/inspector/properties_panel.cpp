#include "inspector/properties_panel.hpp"

#include "inspector/field_text.hpp"
#include "inspector/override_panel.hpp"
#include "inspector/widgets.hpp"

namespace keepsake::detail::panels {
namespace {

/// An entity's own properties, as a schema file would describe them.
FieldType own_properties_type() {
    static const Value declaration = [] {
        Value type;
        const auto add = [&](std::string_view key, const char* kind) { type["fields"][key]["type"] = kind; };
        add("name", "string");
        add("active", "bool");
        add("enabled", "bool");
        add("tag", "int64");
        add("update order", "int32");
        add("guid", "guid");
        return type;
    }();
    return {FieldType::Kind::structure, &declaration, &declaration, &declaration};
}

Value own_properties(const InspectorHost& host, Entity entity) {
    const InheritableProperties properties = host.properties(entity);
    return Value::Object{{"name", entity.name()},
                         {"active", properties.active},
                         {"enabled", properties.enabled},
                         {"tag", properties.tag},
                         {"update order", properties.update_order},
                         {"guid", entity.guid() ? entity.guid().to_string() : ""}};
}

Result<void> set_own_properties(InspectorHost& host, Entity entity, const Value& properties) {
    const Value old = own_properties(host, entity);
    if (properties["guid"] != old["guid"]) {
        const Guid guid = Guid::parse(text_in(properties["guid"])).value_or({});
        if (const Entity other = entity.scene().find(guid); other && other != entity) {
            return Error{ErrorCode::duplicate, entity_title(other) + " has that guid already", other.id()};
        }
        entity.set_guid(guid);
        return {};
    }
    if (properties["name"] != old["name"]) {
        entity.set_name(text_in(properties["name"]));
        return {};
    }
    return host.set_properties(entity, {properties["active"] == true, properties["enabled"] == true,
                                        properties["tag"].as<std::int64_t>().value_or(0),
                                        properties["update order"].as<std::int32_t>().value_or(0)});
}

/// What overrides call a row of those. The name and the guid are always the entity's own.
std::optional<std::string> property_path(const ValuePath& path) {
    for (const auto& [key, name] : {std::pair{"active", "@inactive"}, std::pair{"enabled", "@disabled"},
                                    std::pair{"tag", "@tag"}, std::pair{"update order", "@updateOrder"}}) {
        if (!path.empty() && path.front().key == key) {
            return name;
        }
    }
    return std::nullopt;
}

/// The same for a row of a component. A container is overridden as a whole.
std::string field_path(std::string type, const ValuePath& path) {
    for (auto step = path.begin(); step != path.end() && step->kind == PathStep::Kind::member; ++step) {
        type += '.' + step->key;
    }
    return type;
}

bool shows_component(const InspectorHost& host, Entity entity, const std::string& type) {
    return entity && host.version(entity, type) != 0;
}

Result<void> write_component(Session& session, Id id, const std::string& type, const Value& fields) {
    const Result<Entity> entity = session.entity(id);
    const std::optional<SchemaFile>& file = session.options.schema_file;
    const Result<EditReport> report =
        entity ? session.host->write(*entity, type, fields, {.schema_file = file ? &*file : nullptr}) : entity.error();
    if (!report) {
        return report.error();
    }
    session.note(report->warnings);
    return {};
}

} // namespace

void PropertiesPanel::draw() {
    const Entity entity = session_.selected();
    if (!entity) {
        wrapped_text(faint_colour(), "Select an entity to see its properties.");
        return;
    }
    instance_ = session_.host->instance(entity);
    draw_own_properties(entity);
    if (instance_) {
        draw_overrides(session_, entity, *instance_);
    }
    for (const std::string& type : session_.host->components(entity)) {
        draw_component(entity, type);
    }
    if (!session_.options.read_only) {
        draw_add_component(entity);
    }
}

void PropertiesPanel::draw_own_properties(Entity entity) {
    const Id id = entity.id();
    const bool takes_focus = std::exchange(wants_focus_, false);
    if (!section(entity_title(entity), (entity.has<Transient>() ? "never saved, " : "") + id_text(id)).is_open) {
        return;
    }
    const auto read = [&session = session_, id]() -> Result<Value> {
        const Result<Entity> found = session.entity(id);
        return found ? Result<Value>{own_properties(*session.host, *found)} : found.error();
    };
    const auto write = [&session = session_, id](const Value& properties) {
        return set_own_properties(*session.host, session.scene.find(id), properties);
    };
    if (takes_focus) {
        session_.typing.focus_next();
    }
    Subject subject{"", " of " + entity_title(entity), read, write};
    if (instance_ && instance_->is_known) {
        subject.override_at = [facts = *instance_](const ValuePath& path) {
            const std::optional<std::string> name = property_path(path);
            return name ? override_at(facts, *name) : name;
        };
    }
    editor_.draw(std::move(subject), own_properties_type(), own_properties(*session_.host, entity));
}

void PropertiesPanel::draw_component(Entity entity, const std::string& type) {
    const IdScope scope{"component " + type};
    const Id id = entity.id();
    const std::uint32_t version = session_.host->version(entity, type);
    const FieldType described = session_.types.find("component", type, version);
    const std::string note = !described.is_loose()     ? ""
                             : type.starts_with("ks.") ? "built in"
                             : version == 1            ? "no schema"
                                                       : "no schema for version " + std::to_string(version);
    ImGui::Spacing();
    const Section heading = section(display_text(type), note, !session_.options.read_only);
    if (heading.wants_removal) {
        const Edit removal{"Remove " + display_text(type) + " from " + entity_title(entity)};
        session_.later([&session = session_, removal, id, type] {
            session.edit(removal, [&]() -> Result<void> {
                const Result<Entity> found = session.entity(id);
                if (!found || !session.host->remove(*found, type)) {
                    return found ? Error{ErrorCode::not_found, display_text(type) + " is no longer there", id}
                                 : found.error();
                }
                return {};
            });
        });
    }
    if (heading.is_open) {
        const auto read = [&session = session_, id, type]() -> Result<Value> {
            const Result<Entity> found = session.entity(id);
            return found ? session.host->read(*found, type) : found.error();
        };
        const auto write = [&session = session_, id, type](const Value& fields) {
            return write_component(session, id, type, fields);
        };
        Subject subject{display_text(type), " of " + entity_title(entity), read, write};
        if (instance_ && !type.starts_with("ks.")) {
            subject.lacks_prefab = !instance_->is_known;
            if (instance_->is_known) {
                subject.override_at = [facts = *instance_, type](const ValuePath& path) {
                    return override_at(facts, field_path(type, path));
                };
            }
        }
        editor_.draw_read(std::move(subject), described, type);
    }
}

void PropertiesPanel::gather_types() {
    addable_.clear();
    for (std::string& name : session_.types.names("component")) {
        addable_.emplace(std::move(name), no_id);
    }
    for (const auto [handle] : session_.scene.registry().storage<entt::entity>().each()) {
        const Entity entity = session_.scene.entity(handle);
        for (std::string& name : entity.components()) {
            // A write makes the newest version in the scene, so that is the one to copy.
            const auto [entry, is_new] = addable_.try_emplace(std::move(name), entity.id());
            if (const Entity model = session_.scene.find(entry->second);
                !is_new && model && model.version(entry->first) < entity.version(entry->first)) {
                entry->second = entity.id();
            }
        }
    }
}

void PropertiesPanel::draw_add_component(Entity entity) {
    ImGui::Spacing();
    if (ImGui::Button("Add component", {ImGui::GetContentRegionAvail().x, 0})) {
        search_.clear();
        gather_types();
        ImGui::OpenPopup("add component");
    }
    if (!ImGui::BeginPopup("add component")) {
        return;
    }
    const float width = prepare_search_field();
    const float line = ImGui::GetTextLineHeightWithSpacing();
    const bool is_entered =
        text_input("##search", "Search, or name a new type", search_, ImGuiInputTextFlags_EnterReturnsTrue);
    std::vector<std::pair<std::string, const char*>> offers;
    for (const auto& [name, model] : addable_) {
        if (mentions(name, search_) && !shows_component(*session_.host, entity, name)) {
            offers.emplace(name == search_ ? offers.begin() : offers.end(), name,
                           model == no_id ? "" : "as in the scene");
        }
    }
    if (!search_.empty() && !addable_.contains(search_)) {
        offers.emplace_back(search_, "new type");
    }
    std::size_t chosen = is_entered && !search_.empty() ? 0 : offers.size();
    ImGui::BeginChild("types", {width, line * static_cast<float>(std::clamp<std::size_t>(addable_.size() + 1, 3, 12))});
    visible_rows(0, offers.size(), line, [&](std::size_t index) {
        const IdScope scope{index};
        if (choice(display_text(offers[index].first), index == 0 && !search_.empty(), offers[index].second)) {
            chosen = index;
        }
    });
    ImGui::EndChild();
    if (chosen < offers.size()) {
        add_component(entity, offers[chosen].first);
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
}

void PropertiesPanel::add_component(Entity entity, const std::string& type) {
    const auto known = addable_.find(type);
    const Entity model = session_.scene.find(known != addable_.end() ? known->second : no_id);
    const Value fields = model.has(type) ? session_.host->read(model, type).value_or(Value::Object{})
                                         : session_.types.new_component(type);
    const Edit addition{"Add " + display_text(type) + " to " + entity_title(entity)};
    session_.later([&session = session_, addition, id = entity.id(), type, fields] {
        session.edit(addition, [&]() -> Result<void> {
            // The name may be a former one, and a write would then reset what is there.
            if (shows_component(*session.host, session.scene.find(id), type)) {
                return Error{ErrorCode::duplicate, "the entity has " + display_text(type) + " already", id};
            }
            return write_component(session, id, type, fields);
        });
    });
}

} // namespace keepsake::detail::panels
