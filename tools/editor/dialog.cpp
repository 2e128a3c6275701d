#include "dialog.hpp"

#include "imgui_input.hpp"
#include "theme.hpp"

#include <SDL.h>
#include <imgui.h>

#include <algorithm>
#include <cctype>
#include <cmath>

namespace editor {
namespace {

float width_of(const Choice& choice) {
    return std::max(84.0F, ImGui::CalcTextSize(choice.label.c_str()).x + 24);
}

} // namespace

bool begin_modal(const std::string& title, float width) {
    const std::string name = title + "###modal";
    if (!ImGui::IsPopupOpen(name.c_str())) {
        ImGui::OpenPopup(name.c_str());
    }
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({screen.x / 2, screen.y * 0.45F}, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSize({std::min(width, screen.x - 20), 0});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {16, 14});
    const bool is_open =
        ImGui::BeginPopupModal(name.c_str(), nullptr, ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
    ImGui::PopStyleVar();
    return is_open;
}

const Choice* draw_choices(const std::vector<Choice>& choices) {
    float row = -ImGui::GetStyle().ItemSpacing.x;
    for (const Choice& choice : choices) {
        row += width_of(choice) + ImGui::GetStyle().ItemSpacing.x;
    }
    ImGui::Dummy({0, 6});
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(0.0F, ImGui::GetContentRegionAvail().x - row));
    const Choice* chosen = nullptr;
    for (const Choice& choice : choices) {
        const bool is_first = &choice == &choices.front();
        ImGui::PushStyleColor(ImGuiCol_Button, ImGui::GetColorU32(is_first ? ImGuiCol_ButtonActive : ImGuiCol_Button));
        const char* label = choice.label.c_str();
        if (ImGui::Button(label, {width_of(choice), 0}) ||
            (ImGui::GetIO().KeyAlt && gui::is_pressed(std::tolower(static_cast<unsigned char>(*label))))) {
            chosen = &choice;
        }
        ImGui::PopStyleColor();
        const ImVec2 from{ImGui::GetItemRectMin().x + std::floor((width_of(choice) - ImGui::CalcTextSize(label).x) / 2),
                          ImGui::GetItemRectMax().y - 5};
        ImGui::GetWindowDrawList()->AddRectFilled(from, {from.x + ImGui::CalcTextSize(label, label + 1).x, from.y + 1},
                                                  gui::colour::faint);
        ImGui::SameLine();
    }
    ImGui::NewLine();
    // The key that opened the dialog is no answer to it.
    if (ImGui::IsWindowAppearing()) {
        return nullptr;
    }
    if (gui::is_pressed(SDLK_RETURN) || gui::is_pressed(SDLK_KP_ENTER)) {
        return &choices.front();
    }
    return gui::is_pressed(SDLK_ESCAPE) ? &choices.back() : chosen;
}

bool draw_progress(const std::string& title, const char* stage, float fraction, bool is_over) {
    if (!begin_modal(title, 440)) {
        return false;
    }
    ImGui::TextDisabled("%s…", stage);
    ImGui::ProgressBar(fraction, {-1, 10}, "");
    const bool closes = draw_choices({{"Cancel"}}) != nullptr || is_over;
    if (closes) {
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
    return closes;
}

const Choice* draw_dialog(const Dialog& dialog) {
    if (!begin_modal(dialog.title, std::clamp(ImGui::CalcTextSize(dialog.text.c_str()).x + 40, 440.0F, 760.0F))) {
        return nullptr;
    }
    ImGui::TextWrapped("%s", dialog.text.c_str());
    const Choice* chosen = draw_choices(dialog.choices);
    if (chosen != nullptr) {
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
    return chosen;
}

} // namespace editor
