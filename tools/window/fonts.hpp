#pragma once

#include "system_fonts.hpp"

#include <keepsake/bytes.hpp>

#include <SDL.h>
#include <imgui.h>

#include <array>
#include <bitset>
#include <map>
#include <string>
#include <vector>

namespace gui {

/// ImGui's fonts, which gain each character beyond Latin-1 in the frame after it is first drawn.
class Fonts {
public:
    explicit Fonts(SDL_Renderer* renderer);
    Fonts(const Fonts&) = delete;
    Fonts& operator=(const Fonts&) = delete;
    ~Fonts();

    /// Call it between frames.
    void update();
    /// Call it before rendering a frame: it notes the characters that were missing, and uploads new glyphs.
    void prepare(ImDrawData& drawn);

    [[nodiscard]] bool stale() const { return stale_; }
    [[nodiscard]] ImFont* title() const { return faces_[1].font; }

private:
    static constexpr ImWchar first_extra = 0x100;
    static constexpr ImWchar last_extra = 0xFFFC;

    struct Face {
        /// Of the em square, in pixels.
        float size = 0;
        bool bold = false;
        ImFont* font = nullptr;
        std::bitset<0x10000> looked_for = {};
        /// Each file's characters, as ImGui's ranges: first and last in pairs, then a zero.
        std::map<FontFile, std::vector<ImWchar>> extra = {};

        [[nodiscard]] bool may_look_for(ImWchar character) const;
        /// Adds it to `extra`, if the system has a font for it.
        void look_for(ImWchar character);
    };

    void add(Face& face);
    ImFont* add_file(const FontFile& file, float size, const ImWchar* ranges, bool merge);
    // In font_atlas.cpp.
    void rebuild();
    static ImFont* add_without_copy(ImFontConfig config);

    SDL_Renderer* renderer_;
    std::array<Face, 2> faces_{Face{.size = 13.75F}, Face{.size = 26, .bold = true}};
    std::map<std::string, keepsake::Bytes> files_;
    bool stale_ = true;
};

} // namespace gui
