// The part of Fonts that depends on ImGui's atlas. Since 1.92 that loads each glyph when it is first drawn; before,
// it is built whole.

#include "fonts.hpp"
#include "imgui_versions.hpp"

#if IMGUI_VERSION_NUM >= 19200
// For ImFontLoader.
#include <imgui_internal.h>
#endif

#include <cmath>

namespace gui {
namespace {

SDL_Texture* make_atlas_texture(SDL_Renderer* renderer, const void* pixels, int width, int height) {
    SDL_Texture* texture = SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC, width, height);
    SDL_UpdateTexture(texture, nullptr, pixels, width * 4);
    SDL_SetTextureBlendMode(texture, SDL_BLENDMODE_BLEND);
    SDL_SetTextureScaleMode(texture, SDL_ScaleModeLinear);
    return texture;
}

} // namespace

ImFont* Fonts::add_without_copy(ImFontConfig config) {
    ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
#if IMGUI_VERSION_NUM >= 19190
    config.FontDataOwnedByAtlas = false;
    return atlas.AddFont(&config);
#else
    ImFont* font = atlas.AddFont(&config);
    // Said only now, or the atlas would copy the file.
    atlas.ConfigData.back().FontDataOwnedByAtlas = false;
    return font;
#endif
}

#if IMGUI_VERSION_NUM >= 19200

namespace {

void release_texture(ImTextureData& texture) {
    SDL_DestroyTexture(sdl_texture(texture.TexID));
    texture.SetTexID(ImTextureID_Invalid);
    texture.SetStatus(ImTextureStatus_Destroyed);
}

} // namespace

Fonts::Fonts(SDL_Renderer* renderer) : renderer_{renderer} {
    ImGuiIO& io = ImGui::GetIO();
    io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures;
    io.Fonts->UserData = this;
    update();
}

Fonts::~Fonts() {
    // The atlas points into files_.
    ImGui::GetIO().Fonts->ClearFonts();
    for (ImTextureData* texture : ImGui::GetPlatformIO().Textures) {
        release_texture(*texture);
    }
}

void Fonts::rebuild() {
    // Each face ends in a source without glyphs, which is thus asked for just the characters that its files lack.
    static ImFontLoader last_resort;
    last_resort.Name = "last resort";
    last_resort.FontBakedLoadGlyph = [](ImFontAtlas* atlas, ImFontConfig* source, ImFontBaked*, void*,
                                        ImWchar character, auto... /*results*/) {
        Fonts& fonts = *static_cast<Fonts*>(atlas->UserData);
        for (Face& face : fonts.faces_) {
            if (face.font == source->DstFont && face.may_look_for(character)) {
                const std::size_t files = face.extra.size();
                face.look_for(character);
                fonts.stale_ = fonts.stale_ || face.extra.size() != files;
            }
        }
        return false;
    };
    ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
    atlas.ClearFonts();
    for (Face& face : faces_) {
        add(face);
        ImFontConfig config;
        config.MergeMode = true;
        config.FontLoader = &last_resort;
        atlas.AddFont(&config);
    }
}

void Fonts::prepare(ImDrawData& drawn) {
    for (ImTextureData* texture : *drawn.Textures) {
        if (texture->Status == ImTextureStatus_WantCreate) {
            texture->SetTexID(
                texture_id(make_atlas_texture(renderer_, texture->GetPixels(), texture->Width, texture->Height)));
            texture->SetStatus(ImTextureStatus_OK);
        } else if (texture->Status == ImTextureStatus_WantUpdates) {
            const ImTextureRect& changed = texture->UpdateRect;
            const SDL_Rect area{changed.x, changed.y, changed.w, changed.h};
            SDL_UpdateTexture(sdl_texture(texture->TexID), &area, texture->GetPixelsAt(area.x, area.y),
                              texture->GetPitch());
            texture->SetStatus(ImTextureStatus_OK);
        } else if (texture->Status == ImTextureStatus_WantDestroy) {
            release_texture(*texture);
        }
    }
}

#else

Fonts::Fonts(SDL_Renderer* renderer) : renderer_{renderer} {
    update();
}

Fonts::~Fonts() {
    SDL_DestroyTexture(sdl_texture(ImGui::GetIO().Fonts->TexID));
}

// ImGui does not tell which characters it lacked. So each one not yet looked for has a stand-in glyph, whose texture
// coordinate is its negated code, and prepare() picks those out of what a frame drew.
void Fonts::rebuild() {
    ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
    SDL_DestroyTexture(sdl_texture(atlas.TexID));
    atlas.Clear();
    for (Face& face : faces_) {
        add(face);
    }
    unsigned char* pixels = nullptr;
    int width = 0;
    int height = 0;
    atlas.GetTexDataAsRGBA32(&pixels, &width, &height);
    atlas.SetTexID(texture_id(make_atlas_texture(renderer_, pixels, width, height)));

    for (std::size_t index = 0; index < faces_.size(); ++index) {
        ImFont& font = *faces_[index].font;
        std::vector<ImWchar> missing;
        for (ImWchar character = first_extra; character <= last_extra; ++character) {
            if (faces_[index].may_look_for(character) && font.FindGlyphNoFallback(character) == nullptr) {
                missing.push_back(character);
            }
        }
        // BuildLookupTable adds a tab unless that is the last glyph.
        font.Glyphs.pop_back();
        const float size = font.FontSize;
        const auto v = static_cast<float>(index);
        for (const ImWchar character : missing) {
            const float u = -static_cast<float>(character);
            font.AddGlyph(nullptr, character, 0, 0, size, size, u, v, u, v, size);
        }
        font.BuildLookupTable();
    }
}

void Fonts::prepare(ImDrawData& drawn) {
    for (ImDrawList* list : lists_of(drawn)) {
        for (ImDrawVert& vertex : list->VtxBuffer) {
            if (-vertex.uv.x >= first_extra && -vertex.uv.x <= last_extra) {
                Face& face = faces_[vertex.uv.y > 0.5F ? 1 : 0];
                if (const auto character = static_cast<ImWchar>(std::lround(-vertex.uv.x));
                    face.may_look_for(character)) {
                    face.look_for(character);
                    stale_ = true;
                }
                vertex.uv = {};
                vertex.col = 0;
            }
        }
    }
}

#endif

} // namespace gui
