#include "fonts.hpp"

#include <keepsake/file.hpp>

#include <stb_truetype.h>

#include <cmath>
#include <utility>

namespace gui {
namespace {

/// Latin-1, common punctuation, and what ImGui draws for a character that no font has.
constexpr ImWchar always_there[] = {0x20, 0xFF, 0x2013, 0x2026, 0xFFFD, 0xFFFD, 0};

} // namespace

void Fonts::update() {
    if (std::exchange(stale_, false)) {
        rebuild();
    }
}

bool Fonts::Face::may_look_for(ImWchar character) const {
    const bool is_surrogate = character >= 0xD800 && character <= 0xDFFF;
    return character >= first_extra && character <= last_extra && !is_surrogate && !looked_for[character];
}

void Fonts::Face::look_for(ImWchar character) {
    looked_for[character] = true;
    if (const auto file = find_system_font(character, bold)) {
        std::vector<ImWchar>& ranges = extra.try_emplace(*file, 1, ImWchar{0}).first->second;
        ranges.insert(ranges.end() - 1, 2, character);
    }
}

void Fonts::add(Face& face) {
    const auto file = find_system_font(U'a', face.bold);
    face.font = file ? add_file(*file, face.size, always_there, false) : nullptr;
    if (face.font == nullptr) {
        ImFontConfig config;
        // A pixel font, which is sharp at multiples of 13.
        config.SizePixels = 13 * std::round(face.size / 13);
        config.OversampleH = 1;
        config.PixelSnapH = true;
        face.font = ImGui::GetIO().Fonts->AddFontDefault(&config);
    }
    for (const auto& [extra, ranges] : face.extra) {
        add_file(extra, face.size, ranges.data(), true);
    }
}

ImFont* Fonts::add_file(const FontFile& file, float size, const ImWchar* ranges, bool merge) {
    const auto [place, is_new] = files_.try_emplace(file.path);
    keepsake::Bytes& bytes = place->second;
    if (is_new) {
        bytes = keepsake::read_file(file.path).value_or({});
    }
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
    const int offset = bytes.empty() ? -1 : stbtt_GetFontOffsetForIndex(data, file.index);
    stbtt_fontinfo info{};
    if (offset < 0 || stbtt_InitFont(&info, data, offset) == 0) {
        return nullptr;
    }
    ImFontConfig config;
    config.FontData = bytes.data();
    config.FontDataSize = static_cast<int>(bytes.size());
    config.FontNo = static_cast<decltype(config.FontNo)>(file.index);
    // ImGui sizes a font by its line, whose share of empty space differs from one font to the next.
    config.SizePixels = std::round(stbtt_ScaleForMappingEmToPixels(&info, size) / stbtt_ScaleForPixelHeight(&info, 1));
    config.GlyphRanges = ranges;
    config.MergeMode = merge;
    // Whole pixels, because SDL's software renderer does not filter.
    config.OversampleH = 1;
    config.PixelSnapH = true;
    config.RasterizerMultiply = 1.15F;
    return add_without_copy(config);
}

} // namespace gui
