#include "theme.hpp"

#include "imgui_versions.hpp"

#include <initializer_list>

namespace gui {

void apply_theme(ImGuiStyle& style) {
    ImGui::StyleColorsDark(&style);
    style.WindowPadding = {10, 10};
    style.FramePadding = {7, 4};
    style.ItemSpacing = {8, 5};
    style.ItemInnerSpacing = {5, 4};
    style.IndentSpacing = 16;
    style.ScrollbarSize = 12;
    style.GrabMinSize = 8;
    style.WindowRounding = 6;
    style.PopupRounding = 5;
    style.FrameRounding = 4;
    style.GrabRounding = 3;
    style.TabRounding = 4;
    // Lines from a texture need filtering, which SDL's software renderer lacks.
    style.AntiAliasedLinesUseTex = false;

    const auto paint = [&](ImU32 colour, std::initializer_list<ImGuiCol> parts) {
        for (const ImGuiCol part : parts) {
            style.Colors[part] = ImGui::ColorConvertU32ToFloat4(colour);
        }
    };
    paint(colour::text, {ImGuiCol_Text});
    paint(colour::faint, {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabActive});
    paint(colour::panel, {ImGuiCol_WindowBg});
    paint(colour::backdrop, {ImGuiCol_MenuBarBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgCollapsed});
    paint(colour::line, {ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_TableBorderStrong, ImGuiCol_TableBorderLight,
                         ImGuiCol_ResizeGrip, ImGuiCol_Button});
    paint(colour::accent, {ImGuiCol_CheckMark, ImGuiCol_SliderGrabActive, ImGuiCol_SeparatorActive,
                           ImGuiCol_ResizeGripActive, nav_cursor, ImGuiCol_PlotLines, ImGuiCol_PlotHistogram});
    paint(with_alpha(colour::accent, 150),
          {ImGuiCol_SliderGrab, ImGuiCol_SeparatorHovered, ImGuiCol_ResizeGripHovered});
    paint(with_alpha(colour::accent, 90), {ImGuiCol_TextSelectedBg});
    paint(colour::warning, {ImGuiCol_DragDropTarget});
    paint(IM_COL32(33, 38, 48, 255), {ImGuiCol_PopupBg, ImGuiCol_Tab, tab_dimmed, ImGuiCol_TableHeaderBg});
    paint(IM_COL32(40, 46, 58, 255), {ImGuiCol_FrameBg, checked_box});
    paint(IM_COL32(52, 61, 77, 255), {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_HeaderHovered});
    paint(IM_COL32(41, 68, 92, 255), {ImGuiCol_Header, tab_selected, tab_dimmed_selected, ImGuiCol_TitleBgActive});
    paint(IM_COL32(50, 86, 116, 255), {ImGuiCol_ButtonHovered, ImGuiCol_TabHovered});
    paint(IM_COL32(56, 108, 146, 255), {ImGuiCol_HeaderActive, ImGuiCol_ButtonActive});
    paint(IM_COL32(68, 77, 94, 255), {ImGuiCol_ScrollbarGrab});
    paint(IM_COL32(90, 101, 121, 255), {ImGuiCol_ScrollbarGrabHovered});
    paint(IM_COL32(255, 255, 255, 7), {ImGuiCol_TableRowBgAlt});
    paint(IM_COL32(6, 8, 12, 160), {ImGuiCol_ModalWindowDimBg});
    paint(0, {ImGuiCol_ScrollbarBg});
}

} // namespace gui
