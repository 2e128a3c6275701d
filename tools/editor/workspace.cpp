#include "workspace.hpp"

#include "imgui_versions.hpp"
#include "theme.hpp"

#include <keepsake/text.hpp>

#include <imgui.h>

#include <algorithm>
#include <string>
#include <utility>

namespace editor {
namespace {

constexpr float gap = 5;
constexpr float least_panel = 90;

/// The gap between two panels. Returns how far it was dragged.
float splitter(const char* name, ImVec2 at, ImVec2 size) {
    const bool is_upright = size.x == gap;
    ImGui::SetCursorPos(at);
    ImGui::InvisibleButton(name, {std::max(size.x, 1.0F), std::max(size.y, 1.0F)});
    const bool is_lit = ImGui::IsItemHovered() || ImGui::IsItemActive();
    if (is_lit) {
        ImGui::SetMouseCursor(is_upright ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
    }
    const ImVec2 from = ImGui::GetItemRectMin();
    const ImVec2 to = ImGui::GetItemRectMax();
    ImGui::GetWindowDrawList()->AddRectFilled(is_upright ? ImVec2{from.x + 2, from.y} : ImVec2{from.x, from.y + 2},
                                              is_upright ? ImVec2{to.x - 2, to.y} : ImVec2{to.x, to.y - 2},
                                              is_lit ? gui::colour::accent : gui::colour::line);
    const ImVec2 mouse = ImGui::GetMousePos();
    return !ImGui::IsItemActive() ? 0 : is_upright ? mouse.x - from.x - 2 : mouse.y - from.y - 2;
}

template <class Draw>
void panel(const char* name, ImVec2 at, ImVec2 size, Draw draw) {
    ImGui::SetCursorPos(at);
    if (gui::begin_padded_child(name, size)) {
        draw();
    }
    ImGui::EndChild();
}

template <class Draw>
void tab(const char* label, bool comes_forward, Draw draw) {
    if (ImGui::BeginTabItem(label, nullptr, comes_forward ? ImGuiTabItemFlags_SetSelected : 0)) {
        if (ImGui::BeginChild("content")) {
            draw();
        }
        ImGui::EndChild();
        ImGui::EndTabItem();
    }
}

} // namespace

Workspace::Workspace(OpenFile& file, const std::optional<ks::SchemaFile>& schema)
    : inspector{file.scene(),
                {.history = &file.history(),
                 .schema_file = schema,
                 .assign_guids = true,
                 .on_change = [this] { changed(); }}},
      problems{file, schema}, map{file.scene(), schema}, file_{file} {}

void Workspace::changed() {
    map.invalidate();
    problems.invalidate();
}

void Workspace::jump_to(ks::Entity entity) {
    if (entity) {
        inspector.select(entity);
        view.centre_on_selection();
    }
}

void Workspace::rename() {
    // As if newly selected, which brings its tab forward.
    last_selected_ = {};
    inspector.focus_name();
}

ks::Result<void> Workspace::draw(Layout& layout) {
    problems.update();
    const ImVec2 room = ImGui::GetContentRegionAvail();
    const auto within = [](float wanted, float most) {
        return std::floor(std::max(least_panel, std::min(wanted, most)));
    };
    const float left = within(layout.left, room.x * 0.35F);
    const float right = within(layout.right, room.x * 0.5F);
    const float bottom = within(layout.bottom, room.y * 0.7F);
    const ImVec2 middle{std::max(1.0F, room.x - left - right - 2 * gap), std::max(1.0F, room.y - bottom - gap)};

    panel("entities", {0, 0}, {left, room.y}, [&] { inspector.draw_entities(); });
    panel("right", {room.x - right, 0}, {right, room.y}, [&] { draw_right_tabs(); });
    panel("lower", {left + gap, middle.y + gap}, {middle.x, bottom}, [&] { draw_lower_tabs(); });
    ImGui::SetCursorPos({left + gap, 0});
    ks::Result<void> moved = draw_view_panel(middle);

    if (const float by = splitter("left edge", {left, 0}, {gap, room.y}); by != 0) {
        layout.left = left + by;
    }
    if (const float by = splitter("right edge", {room.x - right - gap, 0}, {gap, room.y}); by != 0) {
        layout.right = right - by;
    }
    if (const float by = splitter("lower edge", {left + gap, middle.y}, {middle.x, gap}); by != 0) {
        layout.bottom = bottom - by;
    }
    return moved;
}

ks::Result<void> Workspace::draw_view_panel(ImVec2 size) {
    ImGui::BeginChild("view", size, false, ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
    if (ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem) &&
        ImGui::IsMouseClicked(ImGuiMouseButton_Left)) {
        inspector.finish_edit();
    }
    map.update();
    const View::Outcome outcome = view.draw(map, inspector.selected());
    ImGui::EndChild();
    if (outcome.picked) {
        inspector.select(*outcome.picked);
    }
    if (!outcome.moved) {
        return {};
    }
    const auto& [entity, position, to] = *outcome.moved;
    if (ks::Result<void> written = write_position(entity, position, to); !written) {
        return written;
    }
    changed();
    inspector.refresh();
    return file_.history().commit("Move " + (entity.name().empty() ? "entity" : ks::printable(entity.name())));
}

void Workspace::draw_lower_tabs() {
    if (ImGui::BeginTabBar("tabs")) {
        const std::size_t count = problems.problems().size();
        const std::string label = count == 0 ? "Problems" : "Problems (" + std::to_string(count) + ")";
        tab((label + "###problems").c_str(), false, [&] { jump_to(problems.draw()); });
        tab("History", false, [&] { inspector.draw_history(); });
        ImGui::EndTabBar();
    }
}

void Workspace::draw_right_tabs() {
    const ks::Entity selected = inspector.selected();
    const bool is_new = std::exchange(last_selected_, selected) != selected && selected;
    if (ImGui::BeginTabBar("tabs")) {
        tab("Entity", is_new, [&] { inspector.draw_properties(); });
        tab("Scene", false, [&] { inspector.draw_scene_data(); });
        ImGui::EndTabBar();
    }
}

} // namespace editor
