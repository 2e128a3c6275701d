#include "workspace.hpp"

#include "imgui_versions.hpp"
#include "theme.hpp"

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

Workspace::Workspace(ks::Scene& scene, OpenFile* file, PrefabLibrary& library,
                     const std::optional<ks::SchemaFile>& schema, bool read_only)
    : level{scene, file, library, schema}, inspector{scene,
                                                     {.history = file != nullptr ? &file->history() : nullptr,
                                                      .schema_file = schema,
                                                      .read_only = read_only,
                                                      .assign_guids = true,
                                                      .on_change = [this] { changed(); }}},
      problems{scene, file, {schema, library.outlines()}}, map{scene, level, schema}, scene_{scene},
      history_{file != nullptr ? &file->history() : nullptr}, library_{library}, library_revision_{library.revision()},
      read_only_{read_only} {
    level.serve(inspector);
}

void Workspace::take_place_of(Workspace& earlier) {
    std::vector<ks::Entity> selection;
    for (const ks::Entity entity : earlier.inspector.selection()) {
        selection.push_back(scene_.find(entity.id()));
    }
    inspector.set_selection(selection);
    view = earlier.view;
    level.places_new_entities = earlier.level.places_new_entities;
    if (const std::optional<bool> are_offsets = earlier.map.offsets_if_known()) {
        map.set_children_are_offsets(*are_offsets);
    }
}

void Workspace::changed() {
    map.invalidate();
    problems.invalidate();
    if (const ks::Result<void> followed = history_ != nullptr ? library_.follow(*history_) : ks::Result<void>{};
        !followed) {
        failure = {"Cannot undo or redo in the prefab", followed.error()};
    }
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

void Workspace::draw(Layout& layout) {
    if (std::exchange(library_revision_, library_.revision()) != library_.revision()) {
        map.invalidate_all();
        problems.use_prefabs(library_.outlines());
    }
    problems.update();
    const ImVec2 room = ImGui::GetContentRegionAvail();
    const auto within = [](float wanted, float most) {
        return std::floor(std::max(least_panel, std::min(wanted, most)));
    };
    const float left = within(layout.left, room.x * 0.35F);
    const float right = within(layout.right, room.x * 0.5F);
    const float bottom = within(layout.bottom, room.y * 0.7F);
    const ImVec2 middle{std::max(1.0F, room.x - left - right - 2 * gap), std::max(1.0F, room.y - bottom - gap)};
    const bool has_prefabs = !library_.prefabs().empty() && !read_only_;
    const float prefabs = has_prefabs ? within(layout.prefabs, room.y * 0.7F) : -gap;
    const float tree = std::max(1.0F, room.y - prefabs - gap);

    panel("entities", {0, 0}, {left, tree}, [&] { inspector.draw_entities(); });
    if (has_prefabs) {
        panel("prefabs", {0, tree + gap}, {left, prefabs}, [&] { palette.draw(library_); });
        if (const float by = splitter("prefab edge", {0, tree}, {left, gap}); by != 0) {
            layout.prefabs = prefabs - by;
        }
    }
    panel("right", {room.x - right, 0}, {right, room.y}, [&] { draw_right_tabs(); });
    panel("lower", {left + gap, middle.y + gap}, {middle.x, bottom}, [&] { draw_lower_tabs(); });
    ImGui::SetCursorPos({left + gap, 0});
    draw_view_panel(middle);

    if (const float by = splitter("left edge", {left, 0}, {gap, room.y}); by != 0) {
        layout.left = left + by;
    }
    if (const float by = splitter("right edge", {room.x - right - gap, 0}, {gap, room.y}); by != 0) {
        layout.right = right - by;
    }
    if (const float by = splitter("lower edge", {left + gap, middle.y}, {middle.x, gap}); by != 0) {
        layout.bottom = bottom - by;
    }
}

void Workspace::draw_view_panel(ImVec2 size) {
    ImGui::BeginChild("view", size, false, ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
    if (ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem) &&
        ImGui::IsMouseClicked(ImGuiMouseButton_Left)) {
        inspector.finish_edit();
    }
    map.update();
    const View::Outcome outcome = view.draw(map, inspector.selection(), palette.ghost(library_));
    ImGui::EndChild();
    if (outcome.selected) {
        inspector.set_selection(*outcome.selected);
    }
    if (outcome.moved) {
        move_selection(*outcome.moved);
    }
    if (outcome.placed) {
        place(palette.chosen(), *outcome.placed);
    }
}

void Workspace::draw_lower_tabs() {
    if (ImGui::BeginTabBar("tabs")) {
        const std::size_t count = problems.problems().size();
        const std::string label = count == 0 ? "Problems" : "Problems (" + std::to_string(count) + ")";
        tab((label + "###problems").c_str(), false, [&] { jump_to(problems.draw()); });
        if (history_ != nullptr) {
            tab("History", false, [&] { inspector.draw_history(); });
        }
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
