#pragma once

#include <SDL.h>
#include <imgui.h>

#include <bit>
#include <cstdint>
#include <span>
#include <type_traits>

// One spelling for what differs between releases of Dear ImGui, from 1.86 on. The larger differences are in
// imgui_input.cpp and font_atlas.cpp.

namespace gui {

/// ImTextureID is a pointer before 1.91.4, and an integer since.
template <class TextureId = ImTextureID>
TextureId texture_id(void* texture) {
    if constexpr (std::is_pointer_v<TextureId>) {
        return static_cast<TextureId>(texture);
    } else {
        return static_cast<TextureId>(std::bit_cast<std::uintptr_t>(texture));
    }
}

template <class TextureId>
SDL_Texture* sdl_texture(TextureId id) {
    if constexpr (std::is_pointer_v<TextureId>) {
        return static_cast<SDL_Texture*>(id);
    } else {
        return std::bit_cast<SDL_Texture*>(static_cast<std::uintptr_t>(id));
    }
}

inline std::span<ImDrawList* const> lists_of(const ImDrawData& drawn) {
#if IMGUI_VERSION_NUM >= 18980
    return {drawn.CmdLists.begin(), drawn.CmdLists.end()};
#else
    return {drawn.CmdLists, static_cast<std::size_t>(drawn.CmdListsCount)};
#endif
}

/// The size that the font was added with.
inline float size_of(const ImFont* font) {
#if IMGUI_VERSION_NUM >= 19200
    return font->LegacySize;
#else
    return font->FontSize;
#endif
}

inline void push_font(ImFont* font) {
#if IMGUI_VERSION_NUM >= 19200
    ImGui::PushFont(font, size_of(font));
#else
    ImGui::PushFont(font);
#endif
}

inline void add_outline(ImDrawList& list, ImVec2 from, ImVec2 to, ImU32 colour, float thickness) {
#if IMGUI_VERSION_NUM >= 19280
    list.AddRect(from, to, colour, 0.0F, thickness);
#else
    list.AddRect(from, to, colour, 0.0F, ImDrawFlags_None, thickness);
#endif
}

inline void add_polyline(ImDrawList& list, std::span<const ImVec2> points, ImU32 colour, float thickness) {
#if IMGUI_VERSION_NUM >= 19280
    list.AddPolyline(points.data(), static_cast<int>(points.size()), colour, thickness);
#else
    list.AddPolyline(points.data(), static_cast<int>(points.size()), colour, ImDrawFlags_None, thickness);
#endif
}

/// A child with a window's padding and no border.
inline bool begin_padded_child(const char* name, ImVec2 size) {
#if IMGUI_VERSION_NUM >= 19000
    return ImGui::BeginChild(name, size, ImGuiChildFlags_AlwaysUseWindowPadding);
#else
    return ImGui::BeginChild(name, size, false, ImGuiWindowFlags_AlwaysUseWindowPadding);
#endif
}

#if IMGUI_VERSION_NUM >= 19140
inline constexpr ImGuiSelectableFlags keeps_popup_open = ImGuiSelectableFlags_NoAutoClosePopups;
inline constexpr ImGuiCol nav_cursor = ImGuiCol_NavCursor;
inline constexpr ImGuiCol tab_selected = ImGuiCol_TabSelected;
inline constexpr ImGuiCol tab_dimmed = ImGuiCol_TabDimmed;
inline constexpr ImGuiCol tab_dimmed_selected = ImGuiCol_TabDimmedSelected;
#else
inline constexpr ImGuiSelectableFlags keeps_popup_open = ImGuiSelectableFlags_DontClosePopups;
inline constexpr ImGuiCol nav_cursor = ImGuiCol_NavHighlight;
inline constexpr ImGuiCol tab_selected = ImGuiCol_TabActive;
inline constexpr ImGuiCol tab_dimmed = ImGuiCol_TabUnfocused;
inline constexpr ImGuiCol tab_dimmed_selected = ImGuiCol_TabUnfocusedActive;
#endif

#if IMGUI_VERSION_NUM >= 19280
inline constexpr ImGuiCol checked_box = ImGuiCol_CheckboxSelectedBg;
#else
inline constexpr ImGuiCol checked_box = ImGuiCol_FrameBg;
#endif

} // namespace gui
