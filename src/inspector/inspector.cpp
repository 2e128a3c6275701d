#include "inspector/entity_tree.hpp"
#include "inspector/properties_panel.hpp"
#include "inspector/scene_panels.hpp"
#include "inspector/slot_panel.hpp"
#include "inspector/widgets.hpp"

#include <keepsake/detail/fatal.hpp>
#include <keepsake/inspector.hpp>

namespace keepsake {

using detail::panels::Panel;

namespace {

/// ImGui keeps no binary interface from one release to the next, and its own check is an assertion, which release
/// builds leave out. This must come before any other call of ImGui.
void require_same_imgui() {
    const auto refuse = [](const std::string& other) {
        detail::fatal("the inspector was built with Dear ImGui " IMGUI_VERSION ", but the game has " + other +
                      ". Build it with the game's: add Keepsake as a subproject, and set KEEPSAKE_IMGUI_TARGET");
    };
    if (std::string_view{ImGui::GetVersion()} != IMGUI_VERSION) {
        refuse(ImGui::GetVersion());
    }
    if (!IMGUI_CHECKVERSION()) {
        refuse("another branch or imconfig.h of it");
    }
}

} // namespace

struct Inspector::State {
    State(Scene& scene, InspectorOptions options) : session{scene, std::move(options)} {}

    /// The panel, and beneath it the message of what was last done in it.
    void draw_alone(Panel panel) {
        require_same_imgui();
        begin_drawing();
        const float message = session.message_panel == panel ? message_height() : 0;
        draw_panel(panel, message);
        if (message > 0) {
            draw_message(panel);
        }
        session.run_waiting();
    }

    void draw_all() {
        begin_drawing();
        if (session.options.timeline != nullptr) {
            draw_panel(Panel::timeline, 0);
        }
        const float message = message_height();
        const float below = message + 2 * ImGui::GetStyle().CellPadding.y;
        if (ImGui::BeginTable("columns", 2, ImGuiTableFlags_Resizable | ImGuiTableFlags_BordersInnerV)) {
            ImGui::TableSetupColumn("tree", ImGuiTableColumnFlags_WidthStretch, 0.38F);
            ImGui::TableSetupColumn("tabs", ImGuiTableColumnFlags_WidthStretch, 0.62F);
            ImGui::TableNextColumn();
            draw_panel(Panel::entities, below);
            ImGui::TableNextColumn();
            draw_tabs(below);
            ImGui::EndTable();
        }
        if (message > 0) {
            draw_message(session.message_panel);
        }
    }

    /// A command of the host's, whose message goes to that panel.
    detail::panels::Session& command(Panel panel) {
        session.finish_typing();
        session.finish_step();
        session.panel = panel;
        return session;
    }

    detail::panels::Session session;
    detail::panels::EntityTree tree{session};
    detail::panels::PropertiesPanel properties{session};
    detail::panels::ValueEditor scene_editor{session};
    detail::panels::SlotPanel slots{session};
    bool was_open = false;

private:
    void begin_drawing() {
        session.typing.finish_if_hidden();
        session.run_waiting();
    }

    void draw_tabs(float below) {
        if (!ImGui::BeginTabBar("tabs")) {
            return;
        }
        const bool is_new_selection = std::exchange(shown_selection_, session.selection) != session.selection;
        const auto tab = [&](const char* title, Panel panel, bool comes_forward = false) {
            if (ImGui::BeginTabItem(title, nullptr, comes_forward ? ImGuiTabItemFlags_SetSelected : 0)) {
                draw_panel(panel, below);
                ImGui::EndTabItem();
            }
        };
        tab("Properties", Panel::properties, is_new_selection && session.selected());
        tab("Scene", Panel::scene_data);
        if (session.options.history != nullptr) {
            tab("History", Panel::history);
        }
        if (session.options.slots != nullptr) {
            tab("Slots", Panel::slots);
        }
        ImGui::EndTabBar();
    }

    /// It leaves `below` free.
    void draw_panel(Panel panel, float below) {
        session.panel = panel;
        ImGui::PushID(this);
        ImGui::PushID(static_cast<int>(panel));
        if (panel == Panel::timeline) {
            draw_timeline_panel(session);
        } else {
            if (ImGui::BeginChild("panel", {0, -below})) {
                draw_content(panel);
            }
            ImGui::EndChild();
        }
        ImGui::PopID();
        ImGui::PopID();
    }

    void draw_content(Panel panel) {
        if (panel == Panel::entities) {
            tree.draw();
        } else if (panel == Panel::properties) {
            properties.draw();
        } else if (panel == Panel::scene_data) {
            draw_scene_panel(session, scene_editor);
        } else if (panel == Panel::history) {
            draw_history_panel(session);
        } else {
            slots.draw();
        }
    }

    [[nodiscard]] const std::string& message_text() const {
        return session.error ? session.error->message : session.notice;
    }

    [[nodiscard]] float message_height() const {
        if (message_text().empty()) {
            return 0;
        }
        const float width = std::max(ImGui::GetContentRegionAvail().x - ImGui::GetFrameHeight(), 1.0F);
        const float text = ImGui::CalcTextSize(message_text().c_str(), nullptr, false, width).y;
        return text + ImGui::GetFrameHeightWithSpacing() - ImGui::GetFontSize();
    }

    void draw_message(Panel panel) {
        using namespace detail::panels;
        const IdScope scope{static_cast<std::size_t>(panel)};
        const bool is_dismissed = square_button(cross, "Dismiss");
        ImGui::SameLine(0, 0);
        wrapped_text(session.error ? error_colour : warning_colour, message_text());
        if (is_dismissed) {
            session.report({});
        }
    }

    Id shown_selection_ = no_id;
};

Inspector::Inspector(Scene& scene, InspectorOptions options)
    : state_{std::make_unique<State>(scene, std::move(options))} {}
Inspector::Inspector(Inspector&& other) noexcept = default;
Inspector& Inspector::operator=(Inspector&& other) noexcept = default;
Inspector::~Inspector() = default;

void Inspector::draw(bool* open) {
    require_same_imgui();
    if (open == nullptr || *open) {
        if (ImGui::Begin("Inspector", open, ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse)) {
            // Not SetNextWindowSize, which would overrule the host's.
            ImGui::SetWindowSize({42 * ImGui::GetFontSize(), 36 * ImGui::GetFontSize()}, ImGuiCond_FirstUseEver);
            state_->draw_all();
        }
        ImGui::End();
    }
    state_->session.typing.finish_if_hidden();
    state_->session.run_waiting();
    // Without the window, nothing could resume the game.
    const bool is_open = open == nullptr || *open;
    if (std::exchange(state_->was_open, is_open) && !is_open) {
        finish_edit();
        resume();
    }
}

void Inspector::draw_entities() {
    state_->draw_alone(Panel::entities);
}

void Inspector::draw_properties() {
    state_->draw_alone(Panel::properties);
}

void Inspector::draw_scene_data() {
    state_->draw_alone(Panel::scene_data);
}

void Inspector::draw_history() {
    state_->draw_alone(Panel::history);
}

void Inspector::draw_timeline() {
    state_->draw_alone(Panel::timeline);
}

void Inspector::draw_slots() {
    state_->draw_alone(Panel::slots);
}

Entity Inspector::selected() const {
    return state_->session.selected();
}

void Inspector::select(Entity entity) {
    state_->session.select(entity, true);
}

std::vector<Entity> Inspector::selection() const {
    return state_->session.selected_entities();
}

void Inspector::set_selection(std::span<const Entity> entities) {
    state_->session.select(entities, true);
}

void detail::InspectorHost::serve(Inspector& inspector) {
    inspector.state_->session.host = this;
}

void Inspector::create_entity() {
    detail::panels::create_entity(state_->command(Panel::entities), no_id);
}

void Inspector::clone_selected() {
    if (const std::vector<Id> ids = state_->session.selected_ids(); !ids.empty()) {
        clone_entities(state_->command(Panel::entities), ids);
    }
}

void Inspector::destroy_selected() {
    if (const std::vector<Id> ids = state_->session.selected_ids(); !ids.empty()) {
        destroy_entities(state_->command(Panel::entities), ids);
    }
}

void Inspector::undo() {
    undo_step(state_->command(Panel::entities));
}

void Inspector::redo() {
    redo_step(state_->command(Panel::entities));
}

void Inspector::pause() {
    pause_timeline(state_->session);
}

void Inspector::resume() {
    state_->session.finish_step();
    state_->session.pause.reset();
}

void Inspector::focus_search() {
    state_->tree.focus_search();
}

void Inspector::focus_name() {
    state_->properties.focus_name();
}

void Inspector::finish_edit() {
    state_->session.finish_typing();
    state_->session.finish_step();
}

void Inspector::refresh() {
    detail::panels::Session& session = state_->session;
    session.typing.drop();
    session.drop_step();
    session.report({});
    ++session.revision;
    ++session.shape_revision;
    resume();
    refresh_slots();
}

void Inspector::refresh_slots() {
    state_->slots.refresh();
}

bool Inspector::paused() const {
    return paused_tick().has_value();
}

std::optional<std::uint64_t> Inspector::paused_tick() const {
    const std::optional<detail::panels::Pause>& held = state_->session.pause;
    return held ? std::optional{held->tick()} : std::nullopt;
}

const std::optional<Error>& Inspector::error() const {
    return state_->session.error;
}

} // namespace keepsake
