#include "hud.hpp"

#include "imgui_versions.hpp"

#include <imgui.h>

#include <algorithm>
#include <cfloat>
#include <vector>

namespace aquarium {
namespace {

constexpr ImU32 panel = IM_COL32(6, 26, 52, 200);
constexpr ImU32 bright = IM_COL32(240, 250, 255, 255);
constexpr ImU32 dim = IM_COL32(160, 200, 222, 255);
constexpr ImU32 gold = IM_COL32(255, 208, 80, 255);

struct KeyHint {
    const char* key;
    const char* action;
    bool host_only;
};

constexpr KeyHint key_hints[] = {{"Arrows", "Steer", false}, {"R", "Hold to rewind", true}, {"F5", "Quick-save", true},
                                 {"F9", "Quick-load", true}, {"L", "Load menu", true},      {"N", "New game", true},
                                 {"F1", "Inspector", false}};

void draw_keys(ImDrawList& list, bool is_guest) {
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    list.AddRectFilled({0, screen.y - 32}, screen, panel);
    const float y = screen.y - 16 - ImGui::GetFontSize() / 2;
    float x = 20;
    for (const auto& [key, action, host_only] : key_hints) {
        if (is_guest && host_only) {
            continue;
        }
        const float width = ImGui::CalcTextSize(key).x;
        list.AddRectFilled({x - 6, screen.y - 26}, {x + width + 6, screen.y - 6}, IM_COL32(52, 92, 128, 255), 4);
        list.AddText({x, y}, bright, key);
        list.AddText({x + width + 13, y}, dim, action);
        x += width + ImGui::CalcTextSize(action).x + 42;
    }
}

void draw_score(ImDrawList& list, ImFont* large, const ks::Scene& scene, const Submarine& own) {
    std::vector<const Submarine*> others;
    for (auto [boat, submarine] : scene.with<Submarine>()) {
        if (&submarine != &own) {
            others.push_back(&submarine);
        }
    }
    list.AddRectFilled({14, 28}, {330, 94 + 20 * static_cast<float>(others.size())}, panel, 8);
    list.AddText({28, 36}, dim, "Score");
    list.AddText(large, gui::size_of(large), {28, 54}, gold, std::to_string(own.score).c_str());
    list.AddText({140, 36}, dim, "Pearls left");
    list.AddText(large, gui::size_of(large), {140, 54}, bright, std::to_string(count<Pearl>(scene)).c_str());
    list.AddText({240, 36}, dim, "Hull");
    for (int plate = 0; plate < full_hull; ++plate) {
        const float x = 240 + 26 * static_cast<float>(plate);
        list.AddRectFilled({x, 62}, {x + 22, 78},
                           plate < own.hull ? IM_COL32(110, 226, 160, 255) : IM_COL32(60, 80, 104, 255), 3);
    }
    float y = 88;
    for (const Submarine* other : others) {
        const std::string name = other->player == host_player ? "Host" : "Guest " + std::to_string(other->player);
        list.AddText({28, y}, dim, (name + ": " + std::to_string(other->score)).c_str());
        y += 20;
    }
}

/// `anchor` is the share of the text's width that lies left of `at`.
void draw_plate(ImDrawList& list, ImFont* font, ImVec2 at, float anchor, const std::string& text,
                ImU32 ground = panel) {
    if (text.empty()) {
        return;
    }
    const float wrap = std::max(ImGui::GetIO().DisplaySize.x - 120, 200.0F);
    const ImVec2 size = font->CalcTextSizeA(gui::size_of(font), FLT_MAX, wrap, text.c_str());
    const float x = std::floor(at.x - size.x * anchor);
    list.AddRectFilled({x - 14, at.y - 8}, {x + size.x + 14, at.y + size.y + 8}, ground, 8);
    list.AddText(font, gui::size_of(font), {x, at.y}, bright, text.c_str(), nullptr, wrap);
}

const char* headline(const ks::Scene& scene, const Hud& hud, const Submarine* own) {
    if (hud.rewinding) {
        return "«  Rewinding";
    }
    if (own == nullptr || hud.is_covered) {
        return "";
    }
    if (own->hull == 0) {
        return hud.is_guest ? "Wrecked! A new boat is on its way" : "Wrecked! Hold R to take that back";
    }
    if (count<Pearl>(scene) == 0) {
        return "All the pearls are found!";
    }
    return tick_of(scene) < 4 * ticks_per_second ? "Find the pearls, catch fish, and mind the mines" : "";
}

} // namespace

void draw_hud(const gui::Window& window, const ks::Scene& scene, const Hud& hud) {
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const Submarine* own = hud.boat.try_get<Submarine>();
    if (hud.rewinding) {
        gui::add_outline(list, {3, 3}, {screen.x - 3, screen.y - 35}, gold, 6);
    }
    if (own != nullptr) {
        draw_score(list, window.title_font(), scene, *own);
    }
    draw_keys(list, hud.is_guest);
    draw_plate(list, window.title_font(), {screen.x / 2, 132}, 0.5F, headline(scene, hud, own));
    draw_plate(list, ImGui::GetFont(), {screen.x - 28, 36}, 1, hud.status);
    // Over the menus, since it may say why a load failed.
    draw_plate(*ImGui::GetForegroundDrawList(), ImGui::GetFont(), {screen.x / 2, screen.y - 84}, 0.5F, hud.message,
               hud.is_error ? IM_COL32(150, 36, 48, 240) : IM_COL32(6, 26, 52, 240));
}

std::string minutes_and_seconds(std::uint64_t seconds) {
    return std::to_string(seconds / 60) + (seconds % 60 < 10 ? ":0" : ":") + std::to_string(seconds % 60);
}

} // namespace aquarium
