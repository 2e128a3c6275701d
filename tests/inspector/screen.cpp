#include "inspector/screen.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <map>
#include <span>
#include <utility>

namespace keepsake::test {
namespace {

std::span<ImDrawList* const> draw_lists() {
    const ImDrawData& data = *ImGui::GetDrawData();
#if IMGUI_VERSION_NUM >= 18980
    return {data.CmdLists.begin(), data.CmdLists.end()};
#else
    return {data.CmdLists, static_cast<std::size_t>(data.CmdListsCount)};
#endif
}

#if IMGUI_VERSION_NUM >= 18700
void set_up_input(ImGuiIO& io) {
    io.ConfigInputTrickleEventQueue = false;
}
void set_mouse(ImVec2 place) {
    ImGui::GetIO().AddMousePosEvent(place.x, place.y);
}
void set_button(ImGuiMouseButton button, bool is_down) {
    ImGui::GetIO().AddMouseButtonEvent(button, is_down);
}
void set_wheel(float notches) {
    ImGui::GetIO().AddMouseWheelEvent(0, notches);
}
void set_key(ImGuiKey key, bool is_down) {
    ImGui::GetIO().AddKeyEvent(key, is_down);
}
void set_modifier(bool is_ctrl, bool is_down) {
    ImGui::GetIO().AddKeyEvent(is_ctrl ? ImGuiMod_Ctrl : ImGuiMod_Shift, is_down);
}
#else
void set_up_input(ImGuiIO& io) {
    for (int key = 0; key < ImGuiKey_COUNT; ++key) {
        io.KeyMap[key] = key;
    }
}
void set_mouse(ImVec2 place) {
    ImGui::GetIO().MousePos = place;
}
void set_button(ImGuiMouseButton button, bool is_down) {
    ImGui::GetIO().MouseDown[button] = is_down;
}
void set_wheel(float notches) {
    ImGui::GetIO().MouseWheel = notches;
}
void set_key(ImGuiKey key, bool is_down) {
    ImGui::GetIO().KeysDown[key] = is_down;
}
void set_modifier(bool is_ctrl, bool is_down) {
    (is_ctrl ? ImGui::GetIO().KeyCtrl : ImGui::GetIO().KeyShift) = is_down;
}
#endif

constexpr float font_size = 13;

#if IMGUI_VERSION_NUM >= 19200
void set_up_font(ImGuiIO& io) {
    io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures;
    // With room for every glyph from the start, none moves within a frame.
    io.Fonts->TexMinHeight = 512;
    io.Fonts->AddFontDefault();
}
const ImVector<ImFontGlyph>& font_glyphs() {
    return ImGui::GetIO().Fonts->Fonts[0]->GetFontBaked(font_size)->Glyphs;
}
ImTextureID texture_of(const ImDrawCmd& command) {
    return command.TexRef._TexID;
}
#else
void set_up_font(ImGuiIO& io) {
    io.Fonts->Build();
}
const ImVector<ImFontGlyph>& font_glyphs() {
    return ImGui::GetIO().Fonts->Fonts[0]->Glyphs;
}
ImTextureID texture_of(const ImDrawCmd& command) {
    return command.TextureId;
}
#endif

/// The default font has only Latin-1.
std::string utf8(unsigned letter) {
    return letter < 0x80 ? std::string{static_cast<char>(letter)}
                         : std::string{static_cast<char>(0xc0 | letter >> 6), static_cast<char>(0x80 | (letter & 63))};
}

} // namespace

Screen::Screen(std::function<void()> draw) : draw_{std::move(draw)}, context_{ImGui::CreateContext()} {
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.DisplaySize = {width, height};
    io.DeltaTime = 1.0F / 60;
    io.MouseDoubleClickTime = 0;
    set_up_input(io);
    set_up_font(io);
}

Screen::~Screen() {
    ImGui::DestroyContext(context_);
}

void Screen::frames(int count) {
    for (int frame = 0; frame < count; ++frame) {
        ImGui::NewFrame();
        ImGui::SetNextWindowPos({0, 0});
        ImGui::SetNextWindowSize({width, height});
        draw_();
        ImGui::Render();
    }
    read_texts();
}

bool Screen::comes_to_show(std::string_view text) {
    for (int frame = 0; frame < 600 && !shows(text); frame += 3) {
        frames(3);
    }
    return shows(text);
}

void Screen::read_texts() {
    std::map<std::pair<float, float>, const ImFontGlyph*> glyphs;
    for (const ImFontGlyph& glyph : font_glyphs()) {
        if (glyph.Visible != 0) {
            glyphs[{glyph.U0, glyph.V0}] = &glyph;
        }
    }
    texts_.clear();
    for (const ImDrawList* list : draw_lists()) {
        for (const ImDrawCmd& command : list->CmdBuffer) {
            const std::span indices{list->IdxBuffer.Data + command.IdxOffset, command.ElemCount};
            for (std::size_t first = 0; first < indices.size(); first += 3) {
                // A letter is two triangles that start at its top left corner. This takes the first of them.
                const ImDrawVert& corner = list->VtxBuffer[indices[first]];
                const auto found = glyphs.find({corner.uv.x, corner.uv.y});
                if (found == glyphs.end() || indices[first + 1] != indices[first] + 1) {
                    continue;
                }
                const ImFontGlyph& glyph = *found->second;
                const ImVec2 pen{corner.pos.x - glyph.X0, corner.pos.y - glyph.Y0 + font_size / 2};
                if (pen.y < command.ClipRect.y || pen.y > command.ClipRect.w) {
                    continue;
                }
                const float gap = !texts_.empty() && texts_.back().start.y == pen.y ? pen.x - texts_.back().end : -1;
                if (gap == glyph.AdvanceX) {
                    texts_.back().letters += ' ';
                } else if (gap != 0) {
                    texts_.push_back({.letters = "", .start = pen});
                }
                texts_.back().letters += utf8(glyph.Codepoint);
                texts_.back().end = pen.x + glyph.AdvanceX;
            }
        }
    }
}

std::vector<std::string> Screen::texts() const {
    std::vector<std::string> all(texts_.size());
    std::ranges::transform(texts_, all.begin(), &Text::letters);
    return all;
}

bool Screen::shows(std::string_view text) const {
    return std::ranges::find(texts_, text, &Text::letters) != texts_.end();
}

ImVec2 Screen::find(std::string_view text, const std::function<bool(ImVec2)>& suits) const {
    for (const auto& [letters, start, end] : texts_) {
        if (const ImVec2 middle{std::floor((start.x + end) / 2), std::floor(start.y)};
            letters == text && suits(middle)) {
            return middle;
        }
    }
    ADD_FAILURE() << "\"" << text << "\" is not where it was sought, among " << testing::PrintToString(texts());
    return {-1, -1};
}

ImVec2 Screen::at(std::string_view text, std::size_t skipped) const {
    return find(text, [&](ImVec2) { return skipped-- == 0; });
}

ImVec2 Screen::beside(std::string_view label, std::string_view text) const {
    const ImVec2 left = at(label);
    return find(text, [&](ImVec2 place) { return place.x > left.x && std::abs(place.y - left.y) < 4; });
}

int Screen::vertex_count() {
    return ImGui::GetDrawData()->TotalVtxCount;
}

bool Screen::shows_texture(const void* texture) {
    return std::ranges::any_of(draw_lists(), [&](const ImDrawList* list) {
        return std::ranges::any_of(list->CmdBuffer, [&](const ImDrawCmd& command) {
            return std::bit_cast<std::uintptr_t>(texture_of(command)) == std::bit_cast<std::uintptr_t>(texture);
        });
    });
}

void Screen::move_to(ImVec2 place, int count) {
    set_mouse(place);
    frames(count);
}

void Screen::press(ImVec2 place, ImGuiMouseButton button) {
    move_to(place);
    set_button(button, true);
    frames(1);
}

void Screen::release() {
    for (ImGuiMouseButton button = 0; button < ImGuiMouseButton_COUNT; ++button) {
        set_button(button, false);
    }
    frames(4);
}

void Screen::click(ImVec2 place, ImGuiMouseButton button) {
    press(place, button);
    release();
}

void Screen::drag(ImVec2 from, ImVec2 to) {
    press(from);
    for (const float part : {0.25F, 0.5F, 0.75F, 1.0F}) {
        move_to({from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part});
    }
    release();
}

void Screen::scroll(ImVec2 place, float notches_down) {
    move_to(place);
    set_wheel(-notches_down);
    frames();
}

void Screen::type(const char* text) {
    ImGui::GetIO().AddInputCharactersUTF8(text);
    frames();
}

void Screen::key(ImGuiKey key) {
    set_key(key, true);
    frames(1);
    set_key(key, false);
    frames();
}

void Screen::hold(Modifier modifier, bool is_down) {
    set_modifier(modifier == Modifier::ctrl, is_down);
    frames(1);
}

void Screen::enter(ImVec2 field, const char* text) {
    click(field);
    type(text);
    key(ImGuiKey_Enter);
}

} // namespace keepsake::test
