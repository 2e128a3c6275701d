#include "load_menu.hpp"

#include "hud.hpp"
#include "imgui_input.hpp"
#include "imgui_versions.hpp"

#include <imgui.h>

#include <algorithm>
#include <ctime>

namespace aquarium {
namespace {

const ImVec2 picture_size{192, 108};

std::string local_time(ks::Date date) {
    const auto seconds = static_cast<std::time_t>(date.seconds);
    const std::tm* parts = std::localtime(&seconds);
    std::array<char, 64> text{};
    return {text.data(), parts != nullptr ? std::strftime(text.data(), text.size(), "%Y-%m-%d %H:%M:%S", parts) : 0};
}

void describe_slot(const ks::SlotInfo& slot, ImFont* large) {
    gui::push_font(large);
    ImGui::TextUnformatted((slot.title.empty() ? slot.name : slot.title).c_str());
    ImGui::PopFont();
    if (slot.error) {
        ImGui::TextWrapped("Cannot be read: %s", slot.error->message.c_str());
        return;
    }
    ImGui::Text("Score %d, after %s", slot.metadata["score"].as<int>().value_or(0),
                minutes_and_seconds(slot.metadata["seconds"].as<std::uint64_t>().value_or(0)).c_str());
    ImGui::TextDisabled("%s", slot.time ? local_time(*slot.time).c_str() : "");
    if (slot.backup != 0) {
        ImGui::TextUnformatted("The newest save is damaged; this is a backup.");
    }
}

} // namespace

LoadMenu::LoadMenu(gui::Window& window, std::vector<ks::SlotInfo> slots) : window_{window}, slots_{std::move(slots)} {
    for (const ks::SlotInfo& slot : slots_) {
        pictures_.emplace_back(slot.thumbnail ? window.make_texture(*slot.thumbnail) : nullptr,
                               gui::Window::free_texture);
    }
}

std::optional<std::string> LoadMenu::draw() {
    const std::size_t before = cursor_;
    if (gui::is_pressed(SDLK_DOWN, true) && cursor_ + 1 < slots_.size()) {
        ++cursor_;
    } else if (gui::is_pressed(SDLK_UP, true) && cursor_ > 0) {
        --cursor_;
    }

    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({screen.x / 2, screen.y / 2}, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSizeConstraints({640, 0}, {640, std::max(screen.y - 180, 160.0F)});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {20, 16});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 10);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {14, 12});
    ImGui::Begin("Load menu", nullptr,
                 ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize);
    ImGui::TextDisabled(slots_.empty() ? "There are no saves yet. Esc goes back."
                                       : "Load a game: click one, or use the arrows and Enter. Esc goes back.");
    std::optional<std::string> chosen;
    for (std::size_t row = 0; row < slots_.size(); ++row) {
        ImGui::PushID(static_cast<int>(row));
        const ImVec2 corner = ImGui::GetCursorPos();
        if (ImGui::Selectable("##slot", row == cursor_, 0, {0, picture_size.y}) ||
            (row == cursor_ && gui::is_pressed(SDLK_RETURN, true))) {
            chosen = slots_[row].name;
        }
        if (const ImVec2 moved = ImGui::GetIO().MouseDelta; ImGui::IsItemHovered() && (moved.x != 0 || moved.y != 0)) {
            cursor_ = row;
        } else if (row == cursor_ && cursor_ != before) {
            ImGui::SetScrollHereY();
        }
        ImGui::SetCursorPos(corner);
        if (pictures_[row]) {
            ImGui::Image(gui::texture_id(pictures_[row].get()), picture_size);
        } else {
            ImGui::Dummy(picture_size);
        }
        ImGui::SameLine();
        ImGui::BeginGroup();
        describe_slot(slots_[row], window_.title_font());
        ImGui::EndGroup();
        ImGui::PopID();
    }
    ImGui::End();
    ImGui::PopStyleVar(3);
    return chosen;
}

} // namespace aquarium
