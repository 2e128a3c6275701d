#include "inspector/field_text.hpp"
#include "inspector/scene_panels.hpp"
#include "inspector/widgets.hpp"

namespace keepsake::detail::panels {
namespace {

void draw_scene_name(Session& session, ValueEditor& editor) {
    static const Value declaration =
        Value::Object{{"fields", Value::Object{{"name", Value::Object{{"type", "string"}}}}}};
    Scene& scene = session.scene;
    const auto read = [&scene]() -> Result<Value> { return Value::Object{{"name", scene.name()}}; };
    const auto write = [&scene](const Value& fields) -> Result<void> {
        scene.set_name(text_in(fields["name"]));
        return {};
    };
    editor.draw({"", " of the scene", read, write},
                {FieldType::Kind::structure, &declaration, &declaration, &declaration}, *read());
}

void draw_data(Session& session, ValueEditor& editor) {
    const IdScope scope{"data"};
    if (!section("Scene data").is_open) {
        return;
    }
    const auto write = [&session](Value data) -> Result<void> {
        for (const auto& [key, member] : members_in(data)) {
            if (session.types.scene_knows("resource", key) && !session.scene.data().contains(key)) {
                return Error{ErrorCode::duplicate,
                             "a save keeps the resource " + display_text(key) + " under that name"};
            }
        }
        session.scene.data() = std::move(data);
        return {};
    };
    // The resources that the scene's schema lacks are among the data, and a schema file may describe them.
    editor.draw({"data", "", [&session]() -> Result<Value> { return session.scene.data(); }, write}, {},
                session.scene.data(), [&](const std::string& key) {
                    return session.types.find("resource", key, session.scene.resource_version(key));
                });
}

Result<void> write_resource(Session& session, const std::string& name, const Value& fields) {
    const Result<EditReport> report = session.scene.write_resource(name, fields);
    if (!report) {
        return report.error();
    }
    session.note(report->warnings);
    return {};
}

void draw_resource(Session& session, ValueEditor& editor, const std::string& name) {
    const IdScope scope{"resource " + name};
    ImGui::Spacing();
    const Section heading = section(display_text(name), "resource", !session.options.read_only);
    if (heading.wants_removal) {
        session.later([&session, name] {
            session.edit({"Remove " + display_text(name)}, [&]() -> Result<void> {
                session.scene.remove_resource(name);
                return {};
            });
        });
    }
    if (heading.is_open) {
        editor.draw_read({display_text(name), "", [&session, name] { return session.scene.read_resource(name); },
                          [&session, name](const Value& fields) { return write_resource(session, name, fields); }},
                         session.types.find("resource", name, session.scene.resource_version(name)), name);
    }
}

void draw_add_resource(Session& session) {
    std::vector<std::string> names = session.types.names("resource");
    std::erase_if(names, [&](const std::string& name) {
        return !session.types.scene_knows("resource", name) || session.scene.resource_version(name) != 0;
    });
    if (names.empty() || session.options.read_only) {
        return;
    }
    ImGui::Spacing();
    if (ImGui::Button("Add resource", {ImGui::GetContentRegionAvail().x, 0})) {
        ImGui::OpenPopup("add resource");
    }
    ImGui::SetNextWindowSize({16 * ImGui::GetFontSize(), 0});
    if (!ImGui::BeginPopup("add resource")) {
        return;
    }
    for (const std::string& name : names) {
        const IdScope scope{name};
        if (choice(display_text(name), false)) {
            session.later([&session, name] {
                session.edit({"Add " + display_text(name)},
                             [&] { return write_resource(session, name, Value::Object{}); });
            });
        }
    }
    ImGui::EndPopup();
}

void draw_metadata(Scene& scene, ValueEditor& editor) {
    const IdScope scope{"metadata"};
    ImGui::Spacing();
    if (section("Metadata").is_open) {
        const auto write = [&scene](Value metadata) -> Result<void> {
            scene.metadata() = std::move(metadata);
            return {};
        };
        editor.draw({"metadata", "", [&scene]() -> Result<Value> { return scene.metadata(); }, write}, {},
                    scene.metadata());
    }
}

/// An audit walks the pools that it finds, so it is not made anew for each frame.
void draw_audit(Session& session) {
    constexpr int frames_between_audits = 120;
    if (const int frame = ImGui::GetFrameCount(); !session.audited_frame ||
                                                  frame - *session.audited_frame >= frames_between_audits ||
                                                  frame < *session.audited_frame) {
        session.audit = session.scene.audit();
        session.audited_frame = frame;
    }
    if (session.audit.empty()) {
        return;
    }
    const IdScope scope{"audit"};
    if (section("Not saved", std::to_string(session.audit.size())).is_open) {
        for (const Warning& finding : session.audit) {
            wrapped_text(warning_colour, finding.message);
            ImGui::Spacing();
        }
    }
    ImGui::Spacing();
}

} // namespace

void draw_scene_panel(Session& session, ValueEditor& editor) {
    draw_scene_name(session, editor);
    ImGui::Spacing();
    draw_audit(session);
    draw_data(session, editor);
    for (const std::string& name : session.scene.resources()) {
        draw_resource(session, editor, name);
    }
    draw_metadata(session.scene, editor);
    draw_add_resource(session);
}

} // namespace keepsake::detail::panels
